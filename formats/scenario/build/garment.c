// Puts a cloth on its character, and finds which character each vertex follows, and by which weights.
#include <string.h>

#include "formats/path.h"
#include "formats/scenario/build/characters.h"

uint32_t build_find_character(const Builder *builder, const Instance *instance, const Node *holder) {
    const Node *name = node_find(holder, "body");
    const Named *named = name && builder->characters.count ? names_peek(builder, instance, name->text) : NULL;
    return named && named->roles & ROLE_CHARACTER ? named->index : NO_INDEX;
}

bool build_is_same_file(Reader *reader, const Node *one, const Node *other) {
    return path_is_same_file(reader_path(reader, one), reader_path(reader, other));
}

static bool names_character(const Node *holder, const CharacterSpec *character) {
    const Node *name = node_find(holder, "body");
    return name && character->name && strcmp(name->text, character->name) == 0;
}

// Of several with its file, the one that it is attached or pinned to, or else the first.
static const CharacterSpec *find_wearer(Builder *builder, const ClothSpec *spec) {
    const CharacterSpec *wearer = NULL;
    for (uint32_t i = 0; i < builder->kit->characters.count; i++) {
        const CharacterSpec *character = &builder->kit->characters.items[i];
        if (character->node->damaged ||
            !build_is_same_file(builder->reader, PLACE(spec->mesh, file), PLACE(character, file)))
            continue;
        bool named =
            spec->attach && !spec->attach->node->damaged && names_character(spec->attach->node, character);
        for (uint32_t k = 0; k < spec->pins.count; k++)
            named |= !spec->pins.items[k].node->damaged && names_character(spec->pins.items[k].node, character);
        if (named) return character;
        if (!wearer) wearer = character;
    }
    return wearer;
}

const ClothSpec *build_fit_garment(Builder *builder, const Entry *entry, WorldPose *pose) {
    const ClothSpec *spec = entry->spec;
    Reader *reader = builder->reader;
    if (!spec->mesh || spec->mesh->node->damaged || !spec->mesh->part || !model_is_path(spec->mesh->file) ||
        GIVEN(spec, position) || TURN_GIVEN(spec))
        return spec;
    const CharacterSpec *wearer = find_wearer(builder, spec);
    FileUse file = {PLACE(spec->mesh, file), entry->name};
    const Model *model = wearer ? build_read_model(builder, file) : NULL;
    uint32_t node =
        model ? build_find_mesh_node(builder, file, model, node_find(spec->mesh->node, "node")) : NO_INDEX;
    ClothSpec *fitted = reader_allocate(reader, 1, sizeof *fitted);
    ClothMeshSpec *mesh = reader_allocate(reader, 1, sizeof *mesh);
    if (node == NO_INDEX || !fitted || !mesh) return spec;
    Pose own = build_pose_of_node(builder, model, node);
    Vec3 scale = wearer->scale;
    *pose =
        build_compose(POSE_OF(wearer), (WorldPose){dvec3_from(vec3_mul(own.position, scale)), own.orientation});
    *fitted = *spec;
    *mesh = *spec->mesh;
    fitted->mesh = mesh;
    if (GIVEN(mesh, scale)) return fitted;
    mesh->scale = scale;
    if ((scale.x != scale.y || scale.x != scale.z) && !vec3_is_zero(quat_vector(own.orientation)))
        reader_warn(
            reader, PLACE(wearer, scale),
            "'%s' is turned in its file, so this scale stretches it along other axes than its character",
            entry->name);
    return fitted;
}

// A pin holds whatever is welded to its vertices.
static bool follow_pin(const ClothSurface *surface, IndexSet pinned, uint32_t character, uint32_t *followed,
                       bool *held) {
    Arena scratch = {0};
    IndexArray near = {0};
    BoxTree tree;
    Bounds *boxes = arena_allocate(&scratch, pinned.count, sizeof *boxes);
    for (uint32_t i = 0; boxes && i < pinned.count; i++)
        boxes[i] = bounds_grow((Bounds){surface->vertices[pinned.items[i]], surface->vertices[pinned.items[i]]},
                               surface->weld);
    bool fine = boxes && box_tree_build(&tree, boxes, pinned.count, &scratch);
    Isa isa = isa_fastest();
    for (uint32_t i = 0; fine && i < surface->vertex_count; i++) {
        near.count = 0;
        fine = WIDE_PICK(isa, box_tree_query_box)(&tree, (Bounds){surface->vertices[i], surface->vertices[i]},
                                                  &near);
        if (!near.count) continue;
        followed[i] = character;
        held[i] = true;
    }
    ARRAY_FREE(near);
    arena_free(&scratch);
    return fine;
}

static uint32_t find_bone(const Rig *rig, const char *name) {
    for (uint32_t i = 1; i < rig->node_count; i++)
        if (strcmp(rig->nodes[i].name, name) == 0) return i;
    return NO_INDEX;
}

// The garment's joints are matched with the character's by name.
static bool take_weights(Builder *builder, const Copy *copy, const Rig *own, const SceneCharacter *character,
                         const bool *held, SceneCloth *cloth) {
    Scene *scene = builder->scene;
    uint32_t count = scene->surfaces.items[cloth->surface].vertex_count;
    uint32_t *bones = reader_allocate(builder->reader, own->node_count, sizeof *bones),
             *starts = build_allocate(builder, count + 1, sizeof *starts);
    RigWeight *weights = build_allocate(builder, own->weight_starts[count], sizeof *weights);
    if (!bones || !starts || !weights) return false;
    for (uint32_t vertex = 0; vertex < count; vertex++) {
        starts[vertex + 1] = starts[vertex];
        for (uint32_t i = own->weight_starts[vertex]; !held[vertex] && i < own->weight_starts[vertex + 1];
             i++) {
            uint32_t joint = own->weights[i].node;
            if (!bones[joint])
                bones[joint] = find_bone(&scene->rigs.items[character->rig], own->nodes[joint].name);
            if (bones[joint] == NO_INDEX)
                return reader_error(builder->reader, node_place(copy->entry->node, "attach"),
                                    "'%s' has weights for the bone '%s', which '%s' lacks", copy->name,
                                    own->nodes[joint].name, character->name);
            weights[starts[vertex + 1]++] = (RigWeight){bones[joint], own->weights[i].weight};
        }
    }
    cloth->garment.weight_starts = starts;
    cloth->garment.weights = weights;
    return true;
}

static bool find_own_weights(Builder *builder, const Copy *copy, const SceneCharacter *character,
                             const bool *held, SceneCloth *cloth) {
    const ClothMeshSpec *spec = ((const ClothSpec *)copy->entry->spec)->mesh;
    if (!spec || !model_is_path(spec->file)) return true;
    FileUse file = {PLACE(spec, file), copy->name};
    const Model *model = build_read_model(builder, file);
    if (!model) return false;
    uint32_t node = spec->part ? build_find_mesh_node(builder, file, model, node_find(spec->node, "node")) : 0;
    IndexArray objects = {0};
    Arena scratch = {0};
    Rig own;
    bool fine = model_list_objects(model, node, &objects) || reader_no_memory(builder->reader), skinned = true;
    for (size_t i = 0; i < objects.count; i++) skinned &= model->objects[objects.items[i]].skin != NULL;
    if (fine && skinned)
        fine = model_make_rig(model, objects, NULL, vec3_splat(1), &scratch, &own)
                   ? take_weights(builder, copy, &own, character, held, cloth)
                   : reader_no_memory(builder->reader);
    ARRAY_FREE(objects);
    arena_free(&scratch);
    return fine;
}

static bool refuse_rivals(Reader *reader, const ClothSpec *spec, bool attached) {
    const Node *inertia =
        spec->attach && spec->attach->inertia ? spec->attach->inertia->node : node_find(spec->node, "inertia");
    if (spec->guide)
        return reader_error(reader, spec->guide->node,
                            "a cloth follows a character or a 'guide', but not both");
    if (spec->attach && !attached)
        return reader_error(reader, spec->attach->node,
                            "a cloth that is pinned to a character cannot be attached to a body");
    return !inertia ||
           reader_error(reader, inertia, "'inertia' needs a body: a cloth feels all of a character's motion");
}

bool build_garment(Builder *builder, const Copy *copy, const Entry *pins, SceneCloth *cloth) {
    const ClothSpec *spec = copy->entry->spec;
    Scene *scene = builder->scene;
    uint32_t wearer =
        spec->attach ? build_find_character(builder, copy->instance, spec->attach->node) : NO_INDEX;
    bool follows = wearer != NO_INDEX;
    for (uint32_t i = 0; i < cloth->pin_count; i++)
        follows |= build_find_character(builder, copy->instance, pins[i].node) != NO_INDEX;
    // After an error, the surface or the rig may be missing.
    if (!follows || !refuse_rivals(builder->reader, spec, wearer != NO_INDEX) || builder->reader->error_count)
        return true;
    const ClothSurface *surface = &scene->surfaces.items[cloth->surface];
    uint32_t *followed = build_allocate(builder, surface->vertex_count, sizeof *followed);
    bool *held = memory_allocate(surface->vertex_count, sizeof *held), fine = followed && held;
    for (uint32_t i = 0; fine && i < surface->vertex_count; i++) followed[i] = wearer;
    for (uint32_t i = 0; fine && i < cloth->pin_count; i++) {
        uint32_t character = build_find_character(builder, copy->instance, pins[i].node);
        fine = character == NO_INDEX || follow_pin(surface, cloth->pins[i].vertices, character, followed, held);
    }
    cloth->garment.followed = followed;
    if (fine && wearer != NO_INDEX)
        find_own_weights(builder, copy, &scene->characters.items[wearer], held, cloth);
    free(held);
    return fine || reader_no_memory(builder->reader);
}
