// Makes characters: a mesh and a rig once for each entry, and a pose for each copy.
#include <string.h>

#include "formats/scenario/build/characters.h"
#include "formats/scenario/color.h"

bool build_find_clip(Builder *builder, const Model *model, const Node *holder, const ModelClip **clip) {
    const Node *name = node_find(holder, "clip");
    *clip = model->clip_count ? model->clips : NULL;
    if (!name) return true;
    Nearest nearest = {.word = name->text};
    for (*clip = model->clips; *clip < model->clips + model->clip_count; ++*clip) {
        if (strcmp((*clip)->name, name->text) == 0) return true;
        nearest_offer(&nearest, (*clip)->name);
    }
    Reader *reader = builder->reader;
    return reader_error(reader, name, "the file has no clip named '%s'%s", name->text,
                        nearest.best || !model->clip_count
                            ? nearest_hint(reader, &nearest)
                            : reader_format(reader, "; its first is '%s'", model->clips->name));
}

static bool mark_objects(Builder *builder, FileUse file, const Model *model, const Node *name, bool *marks,
                         bool value) {
    uint32_t node = name ? build_find_mesh_node(builder, file, model, name) : 0;
    if (node == NO_INDEX) return false;
    IndexArray objects = {0};
    bool listed = model_list_objects(model, node, &objects) || reader_no_memory(builder->reader);
    for (size_t i = 0; i < objects.count; i++) marks[objects.items[i]] = value;
    if (listed && name && value && !objects.count)
        listed = reader_error(builder->reader, name, "the node '%s' has no mesh at it or below it", name->text);
    ARRAY_FREE(objects);
    return listed;
}

// A garment that is modelled in the same file is no part of the skin.
static bool choose_objects(Builder *builder, FileUse file, const CharacterSpec *spec, const Model *model,
                           IndexArray *objects) {
    Reader *reader = builder->reader;
    bool *marks = reader_allocate(reader, model->object_count, sizeof *marks),
         fine = marks && (spec->parts.count || mark_objects(builder, file, model, NULL, marks, true));
    for (uint32_t i = 0; fine && i < spec->parts.count; i++)
        fine = mark_objects(builder, file, model, &node_find(spec->node, "node")->items[i], marks, true);
    for (uint32_t i = 0; fine && !spec->parts.count && i < builder->kit->cloth.count; i++) {
        const ClothMeshSpec *mesh = builder->kit->cloth.items[i].mesh;
        if (mesh && mesh->part && build_is_same_file(reader, PLACE(mesh, file), file.name))
            fine = mark_objects(builder, file, model, node_find(mesh->node, "node"), marks, false);
    }
    for (uint32_t i = 0; fine && i < model->object_count; i++)
        fine = !marks[i] || ARRAY_PUSH(*objects, i) || reader_no_memory(reader);
    return fine &&
           (objects->count || reader_error(reader, spec->node, "'%s' has no mesh for a skin", file.owner));
}

// A part that its bones mirror, as a left shoe made from a right one, would be inside out.
static bool turn_mirrored_faces(Builder *builder, const Rig *rig) {
    LookMesh *mesh = &builder->scene->look_meshes.items[rig->mesh];
    Triangle *triangles = build_copy_items(builder, mesh->triangles, mesh->triangle_count, sizeof *triangles);
    RigPose rest;
    if (!triangles || !rig_pose_create(&rest, rig, &builder->reader->arena))
        return reader_no_memory(builder->reader);
    for (Triangle *triangle = triangles; triangle < triangles + mesh->triangle_count; triangle++) {
        const uint32_t *corners = triangle->corners, *starts = rig->weight_starts + corners[0];
        Affine bones = rig_blend(&rest, rig->weights + starts[0], starts[1] - starts[0]);
        if (affine_mirrors(&bones)) *triangle = (Triangle){{corners[2], corners[1], corners[0]}};
    }
    mesh->triangles = triangles;
    return true;
}

static bool make_rig(Builder *builder, FileUse file, const CharacterSpec *spec, const Model *model,
                     const ModelClip *clip, IndexArray objects) {
    MeshFile mesh;
    Error error = {0};
    Rig rig;
    uint32_t look = NO_INDEX;
    if (model_make_mesh(model, objects, NULL, &mesh, &error) || build_refuse_file(builder, file, &error))
        look = build_look_mesh(
            builder, file, &mesh,
            (LookOptions){GIVEN(spec, color) ? NULL : build_face_materials(builder, file, &mesh), vec3_splat(1),
                          false});
    mesh_free(&mesh);
    if (look == NO_INDEX) return false;
    if (!model_make_rig(model, objects, clip, spec->scale, &builder->scene->arena, &rig))
        return reader_no_memory(builder->reader);
    rig.mesh = look;
    if (rig.node_count > LIMIT_BONES)
        return reader_error(builder->reader, file.name, "the bones of '%s' pass the limit of %d", file.owner,
                            LIMIT_BONES);
    return turn_mirrored_faces(builder, &rig) &&
           (ARRAY_PUSH(builder->scene->rigs, rig) || reader_no_memory(builder->reader));
}

// NO_INDEX after an error.
static uint32_t find_rig(Builder *builder, const char *name, const CharacterSpec *spec) {
    FileUse file = {PLACE(spec, file), name};
    const Model *model = spec->node->damaged ? NULL : build_read_model(builder, file);
    const ModelClip *clip;
    IndexArray objects = {0};
    uint32_t index = NO_INDEX;
    if (model && build_find_clip(builder, model, spec->node, &clip) &&
        build_scale_points(builder, spec->node, NULL, NULL, 0, spec->scale) &&
        choose_objects(builder, file, spec, model, &objects)) {
        if (!clip && spec->loop)
            reader_warn(builder->reader, PLACE(spec, loop), "the file has no clip to loop");
        const uint32_t choices[] = {clip ? (uint32_t)(clip - model->clips) : 0, GIVEN(spec, color)};
        Fingerprint print = FINGERPRINT_ADD(FINGERPRINT_ADD(fingerprint_of("rig"), choices), spec->scale);
        print = fingerprint_add(fingerprint_add_file(builder, print, file.name), objects.items,
                                objects.count * sizeof(uint32_t));
        index = build_recall(builder, print);
        if (index == NO_INDEX && make_rig(builder, file, spec, model, clip, objects) &&
            build_remember(builder, print, builder->scene->rigs.count - 1))
            index = (uint32_t)builder->scene->rigs.count - 1;
    }
    ARRAY_FREE(objects);
    return index;
}

const void *build_character_plan(Builder *builder, const Entry *entry, const MaterialScope *materials) {
    const CharacterSpec *spec = entry->spec;
    SceneCharacter *plan = reader_allocate(builder->reader, 1, sizeof *plan);
    if (plan)
        *plan = (SceneCharacter){.rig = find_rig(builder, entry->name, spec),
                                 .material =
                                     build_find_material(builder, materials, node_find(spec->node, "material")),
                                 .color = GIVEN(spec, color) ? spec->color : color_for_name(entry->name, false),
                                 .pose = POSE_OF(spec),
                                 .playback = {spec->speed, spec->lead_in, spec->loop}};
    return plan;
}

bool build_characters(Builder *builder) {
    Scene *scene = builder->scene;
    uint64_t vertices = 0;
    for (size_t i = 0; i < builder->characters.count; i++) {
        const Copy *copy = &builder->characters.items[i];
        SceneCharacter character = *(const SceneCharacter *)copy->plan;
        character.name = copy->name;
        character.pose = build_place(copy, character.pose);
        if (character.rig != NO_INDEX) vertices += scene_character_mesh(scene, &character)->vertex_count;
        if (vertices > LIMIT_PARTICLES)
            return reader_error(builder->reader, copy->entry->node,
                                "the vertices of all characters pass the limit of %d", LIMIT_PARTICLES);
        if (!ARRAY_PUSH(scene->characters, character)) return reader_no_memory(builder->reader);
    }
    return true;
}
