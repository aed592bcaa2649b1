// glTF's tree of nodes, with its skins and the objects of its scene.
#include "formats/asset/gltf.h"

enum { MATRIX_NUMBERS = 16 };

// Column after column.
static Affine affine_of(const float *m) {
    return (Affine){{{m[0], m[1], m[2]}, {m[4], m[5], m[6]}, {m[8], m[9], m[10]}}, {m[12], m[13], m[14]}};
}

static Transform read_transform(GltfReader *reader, const json_t *entry) {
    float matrix[MATRIX_NUMBERS];
    if (gltf_floats(reader, entry, "matrix", matrix, COUNT_OF(matrix))) {
        Affine whole = affine_of(matrix);
        return transform_from_affine(&whole);
    }
    Transform own = {.rotation = QUAT_IDENTITY, .scale = {1, 1, 1}};
    gltf_floats(reader, entry, "translation", &own.translation, 3);
    gltf_floats(reader, entry, "rotation", &own.rotation, 4);
    gltf_floats(reader, entry, "scale", &own.scale, 3);
    if (!isnormal(quat_dot(own.rotation, own.rotation))) gltf_refuse(reader, "its 'rotation' is no rotation");
    own.rotation = quat_normalize(own.rotation);
    return own;
}

// The tree, in the file's own numbers. A parent counts from 1, and 0 is none.
typedef struct Family {
    uint32_t count, *parents, *waiting;
} Family;

static const json_t *children_of(GltfReader *reader, uint32_t node) {
    return json_object_get(gltf_entry(reader, "nodes", node), "children");
}

static void find_parents(GltfReader *reader, Family family) {
    for (uint32_t i = 0; i < family.count; i++) {
        gltf_set_place(reader, "nodes[%u]", i);
        for (uint32_t k = gltf_count(reader, gltf_entry(reader, "nodes", i), "children"); k-- > 0;) {
            uint32_t child =
                gltf_as_index(reader, json_array_get(children_of(reader, i), k), "children", "nodes");
            if (child == NO_INDEX) return;
            if (family.parents[child]) gltf_refuse(reader, "its child nodes[%u] has a parent already", child);
            family.parents[child] = i + 1;
        }
    }
}

// Depth first, with a stack of its own, as a chain may be as long as the file.
static void order_nodes(GltfReader *reader, Family family, RigNode *nodes, uint32_t *ends) {
    uint32_t waiting = 0, placed = 1;
    for (uint32_t i = family.count; i-- > 0;)
        if (!family.parents[i]) family.waiting[waiting++] = i;
    while (waiting && gltf_is_sound(reader)) {
        uint32_t index = family.waiting[--waiting], parent = family.parents[index];
        gltf_set_place(reader, "nodes[%u]", index);
        const json_t *entry = gltf_entry(reader, "nodes", index), *children = children_of(reader, index);
        reader->node_of[index] = placed;
        nodes[placed++] =
            (RigNode){gltf_name(reader, entry, "node", index), parent ? reader->node_of[parent - 1] : 0,
                      read_transform(reader, entry), AFFINE_IDENTITY};
        for (size_t k = json_array_size(children); k-- > 0;)
            family.waiting[waiting++] = (uint32_t)json_number_value(json_array_get(children, k));
    }
    for (uint32_t i = 0; gltf_is_sound(reader) && i < family.count; i++) {
        gltf_set_place(reader, "nodes[%u]", i);
        if (!reader->node_of[i])
            gltf_refuse(reader, "the nodes above it are each other's children, in a cycle");
    }
    for (uint32_t i = placed; i-- > 0;) {
        ends[i] = count_max(ends[i], i + 1);
        if (i) ends[nodes[i].parent] = count_max(ends[nodes[i].parent], ends[i]);
    }
}

static void read_skin(GltfReader *reader, const json_t *entry, ModelSkin *skin) {
    uint32_t count = gltf_count(reader, entry, "joints");
    GltfValues matrices = gltf_accessor(reader, entry, "inverseBindMatrices", MATRIX_NUMBERS, GLTF_FLOATS);
    if (!count) gltf_refuse(reader, "it has no joints");
    if (matrices.items && matrices.count < count)
        gltf_refuse(reader, "it has %u joints, but %u matrices", count, matrices.count);
    uint32_t *nodes = gltf_allocate(reader, count, sizeof *nodes);
    Affine *binds = gltf_allocate(reader, count, sizeof *binds);
    *skin = (ModelSkin){count, nodes, binds};
    for (uint32_t i = 0; nodes && binds && i < count; i++) {
        uint32_t joint =
            gltf_as_index(reader, json_array_get(json_object_get(entry, "joints"), i), "joints", "nodes");
        nodes[i] = joint == NO_INDEX ? 0 : reader->node_of[joint];
        binds[i] = matrices.items ? affine_of((const float *)matrices.items + (size_t)i * MATRIX_NUMBERS)
                                  : AFFINE_IDENTITY;
    }
}

static void read_skins(GltfReader *reader) {
    gltf_set_place(reader, "skins");
    uint32_t count = reader->model->skin_count = gltf_count(reader, reader->root, "skins");
    ModelSkin *skins = gltf_allocate(reader, count, sizeof *skins);
    reader->model->skins = skins;
    for (uint32_t i = 0; skins && i < count; i++) {
        gltf_set_place(reader, "skins[%u]", i);
        read_skin(reader, gltf_entry(reader, "skins", i), &skins[i]);
    }
}

// A flag for each of the model's nodes. A file with no scenes shows all.
static const bool *find_scene(GltfReader *reader) {
    const Rig *rig = &reader->model->rig;
    gltf_set_place(reader, "scene");
    uint32_t chosen = gltf_index(reader, reader->root, "scene", "scenes");
    const json_t *scene = gltf_entry(reader, "scenes", chosen == NO_INDEX ? 0 : chosen);
    bool *shown = gltf_allocate(reader, rig->node_count, sizeof *shown);
    if (!shown) return NULL;
    shown[0] = !scene;
    for (uint32_t k = gltf_count(reader, scene, "nodes"); k-- > 0;) {
        uint32_t root =
            gltf_as_index(reader, json_array_get(json_object_get(scene, "nodes"), k), "nodes", "nodes");
        if (root != NO_INDEX) shown[reader->node_of[root]] = true;
    }
    for (uint32_t i = 1; i < rig->node_count; i++) shown[i] |= shown[rig->nodes[i].parent];
    return shown;
}

static void read_objects(GltfReader *reader, uint32_t count) {
    Model *model = reader->model;
    const bool *shown = find_scene(reader);
    ModelObject *objects = gltf_allocate(reader, count, sizeof *objects);
    model->objects = objects;
    for (uint32_t i = 0; shown && objects && gltf_is_sound(reader) && i < count; i++) {
        gltf_set_place(reader, "nodes[%u]", i);
        const json_t *entry = gltf_entry(reader, "nodes", i);
        uint32_t mesh = gltf_index(reader, entry, "mesh", "meshes"),
                 skin = gltf_index(reader, entry, "skin", "skins");
        reader->object_of[i] = mesh == NO_INDEX ? NO_INDEX : model->object_count;
        if (mesh == NO_INDEX) continue;
        ModelObject object = {reader->node_of[i], model->rig.morph_count, &reader->meshes[mesh],
                              skin == NO_INDEX || !reader->meshes[mesh].joint_end ? NULL : &model->skins[skin],
                              shown[reader->node_of[i]]};
        if (object.skin && object.mesh->joint_end > object.skin->count)
            gltf_refuse(reader, "meshes[%u] gives weight to joint %u, but skins[%u] has %u", mesh,
                        object.mesh->joint_end - 1, skin, object.skin->count);
        gltf_spend(reader, object.mesh->target_count * (sizeof(RigMorph) / sizeof(float)));
        model->rig.morph_count += object.mesh->target_count;
        objects[model->object_count++] = object;
    }
}

// A node's own weights come before its mesh's.
static void read_rest_weights(GltfReader *reader, uint32_t count) {
    Model *model = reader->model;
    RigMorph *morphs = gltf_allocate(reader, model->rig.morph_count, sizeof *morphs);
    float *weights = gltf_allocate(reader, model->rig.morph_count, sizeof *weights);
    model->rig.morphs = morphs;
    for (uint32_t i = 0; morphs && weights && i < count; i++) {
        if (reader->object_of[i] == NO_INDEX) continue;
        gltf_set_place(reader, "nodes[%u]", i);
        const ModelObject *object = &model->objects[reader->object_of[i]];
        const json_t *holders[] = {gltf_entry(reader, "meshes", (uint32_t)(object->mesh - reader->meshes)),
                                   gltf_entry(reader, "nodes", i)};
        for (size_t k = 0; object->mesh->target_count && k < COUNT_OF(holders); k++)
            gltf_floats(reader, holders[k], "weights", weights + object->first_morph,
                        object->mesh->target_count);
    }
    for (uint32_t i = 0; morphs && weights && i < model->rig.morph_count; i++)
        morphs[i].rest_weight = weights[i];
}

void gltf_read_nodes(GltfReader *reader) {
    Model *model = reader->model;
    gltf_set_place(reader, "nodes");
    uint32_t count = gltf_count(reader, reader->root, "nodes");
    gltf_spend(reader, count * ((sizeof(RigNode) + 3 * sizeof(Affine)) / sizeof(float)));
    Family family = {count, gltf_allocate(reader, count, sizeof(uint32_t)),
                     gltf_allocate(reader, count, sizeof(uint32_t))};
    reader->node_of = gltf_allocate(reader, count, sizeof *reader->node_of);
    reader->object_of = gltf_allocate(reader, count, sizeof *reader->object_of);
    uint32_t *ends = gltf_allocate(reader, count + 1, sizeof *ends);
    RigNode *nodes = gltf_allocate(reader, count + 1, sizeof *nodes);
    if (!family.parents || !family.waiting || !ends || !nodes) return;
    nodes[0] =
        (RigNode){"", NO_INDEX, {{0, 0, 0}, up_turn(UP_Y, reader->source.up), {1, 1, 1}}, AFFINE_IDENTITY};
    model->rig = (Rig){.node_count = count + 1, .nodes = nodes};
    model->ends = ends;
    find_parents(reader, family);
    order_nodes(reader, family, nodes, ends);
    read_skins(reader);
    read_objects(reader, count);
    read_rest_weights(reader, count);
    if (gltf_is_sound(reader) && !rig_pose_create(&model->rest, &model->rig, &model->arena))
        error_no_memory(reader->error);
}
