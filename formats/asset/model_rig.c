// Makes the rig that deforms some of a model's objects.
#include <string.h>

#include "formats/asset/model.h"

typedef struct Rigger {
    const Model *model;
    Arena *arena;
    ARRAY(RigNode) nodes;
    ARRAY(bool) bound;  // for each of those: its inverse bind is taken
    uint32_t *node_of;  // for each of the model's nodes, or NO_INDEX
    uint32_t *morph_of; // likewise
    uint32_t **bones;   // for each skin, the node of each joint; NULL until it is needed
    ARRAY(RigMorph) morphs;
    IndexArray starts, moved;
    ARRAY(RigWeight) weights;
    ARRAY(Vec3) offsets;
    Arena scratch;
} Rigger;

// Every skin's joints stay, as a garment may give weight to one that the body does not.
static bool keep_nodes(Rigger *rigger, IndexArray objects) {
    const Model *model = rigger->model;
    uint32_t *wanted = rigger->node_of;
    for (uint32_t i = 0; i < model->skin_count; i++)
        for (uint32_t k = 0; k < model->skins[i].count; k++) wanted[model->skins[i].nodes[k]] = true;
    for (size_t i = 0; i < objects.count; i++)
        if (!model->objects[objects.items[i]].skin) wanted[model->objects[objects.items[i]].node] = true;
    for (uint32_t i = model->rig.node_count; i-- > 1;) wanted[model->rig.nodes[i].parent] |= wanted[i];
    for (uint32_t i = 0; i < model->rig.node_count; i++) {
        RigNode node = model->rig.nodes[i];
        rigger->node_of[i] = wanted[i] || !i ? (uint32_t)rigger->nodes.count : NO_INDEX;
        if (rigger->node_of[i] == NO_INDEX) continue;
        if (i) node.parent = rigger->node_of[node.parent];
        node.name = arena_copy_text(rigger->arena, node.name);
        if (!node.name || !ARRAY_PUSH(rigger->nodes, node) || !ARRAY_PUSH(rigger->bound, false)) return false;
    }
    return true;
}

static bool is_same(const Affine *a, const Affine *b) {
    return vec3_is_zero(vec3_sub(a->linear.x, b->linear.x)) &&
           vec3_is_zero(vec3_sub(a->linear.y, b->linear.y)) &&
           vec3_is_zero(vec3_sub(a->linear.z, b->linear.z)) && vec3_is_zero(vec3_sub(a->shift, b->shift));
}

// A node has one inverse bind, so for another it gets a child in the same place. NO_INDEX when memory runs out.
static uint32_t bind_node(Rigger *rigger, uint32_t source, const Affine *inverse) {
    uint32_t index = rigger->node_of[source];
    RigNode *node = &rigger->nodes.items[index];
    if (!rigger->bound.items[index]) node->inverse_bind = *inverse;
    rigger->bound.items[index] = true;
    if (is_same(&node->inverse_bind, inverse)) return index;
    RigNode child = {node->name, index, {{0, 0, 0}, QUAT_IDENTITY, {1, 1, 1}}, *inverse};
    return ARRAY_PUSH(rigger->nodes, child) ? (uint32_t)rigger->nodes.count - 1 : NO_INDEX;
}

static bool bind_skin(Rigger *rigger, const ModelSkin *skin) {
    uint32_t **bones = &rigger->bones[skin - rigger->model->skins];
    if (*bones) return true;
    *bones = arena_allocate(&rigger->scratch, skin->count, sizeof **bones);
    for (uint32_t i = 0; *bones && i < skin->count; i++) {
        (*bones)[i] = bind_node(rigger, skin->nodes[i], &skin->inverse_binds[i]);
        if ((*bones)[i] == NO_INDEX) return false;
    }
    return *bones != NULL;
}

static bool add_weights(Rigger *rigger, const ModelObject *object) {
    uint32_t own = object->skin ? 0 : bind_node(rigger, object->node, &AFFINE_IDENTITY);
    if (own == NO_INDEX) return false;
    const uint32_t *bones = object->skin ? rigger->bones[object->skin - rigger->model->skins] : NULL;
    for (uint32_t p = 0; p < object->mesh->primitive_count; p++)
        for (uint32_t vertex = 0; vertex < object->mesh->primitives[p].vertex_count; vertex++) {
            RigWeight weights[RIG_MOST_WEIGHTS];
            weights[0] = (RigWeight){own, 1};
            uint32_t count = bones ? model_vertex_weights(&object->mesh->primitives[p], vertex, weights) : 1;
            for (uint32_t k = 0; k < count; k++)
                if (!ARRAY_PUSH(rigger->weights,
                                (RigWeight){bones ? bones[weights[k].node] : own, weights[k].weight}))
                    return false;
            if (!ARRAY_PUSH(rigger->starts, (uint32_t)rigger->weights.count)) return false;
        }
    return true;
}

// Before its weights. A target that rests at 0 and that the clip leaves alone is left out.
static bool add_morphs(Rigger *rigger, const ModelObject *object, const ModelClip *clip) {
    bool played = false;
    for (uint32_t i = 0; clip && object->mesh->target_count && i < clip->channel_count; i++)
        played |= clip->channels[i].kind == CHANNEL_WEIGHTS && clip->channels[i].target == object->first_morph;
    for (uint32_t k = 0; k < object->mesh->target_count; k++) {
        RigMorph morph = rigger->model->rig.morphs[object->first_morph + k];
        if (!played && morph.rest_weight == 0) continue;
        rigger->morph_of[object->first_morph + k] = (uint32_t)rigger->morphs.count;
        rigger->moved.count = rigger->offsets.count = 0;
        for (uint32_t p = 0, vertex = (uint32_t)rigger->starts.count - 1; p < object->mesh->primitive_count;
             p++) {
            const ModelPrimitive *primitive = &object->mesh->primitives[p];
            for (uint32_t i = 0; i < primitive->vertex_count; i++, vertex++)
                if (primitive->targets[k] && !vec3_is_zero(primitive->targets[k][i]) &&
                    !(ARRAY_PUSH(rigger->moved, vertex) &&
                      ARRAY_PUSH(rigger->offsets, primitive->targets[k][i])))
                    return false;
        }
        morph.count = (uint32_t)rigger->moved.count;
        morph.vertices = arena_copy(rigger->arena, rigger->moved.items, morph.count, sizeof(uint32_t));
        morph.offsets = arena_copy(rigger->arena, rigger->offsets.items, morph.count, sizeof(Vec3));
        if (!morph.vertices || !morph.offsets || !ARRAY_PUSH(rigger->morphs, morph)) return false;
    }
    return true;
}

static bool keep_channels(const Rigger *rigger, const ModelClip *clip, Rig *rig) {
    RigChannel *channels = arena_allocate(rigger->arena, clip->channel_count, sizeof *channels);
    rig->channels = channels;
    rig->duration = clip->duration;
    for (uint32_t i = 0; channels && i < clip->channel_count; i++) {
        RigChannel channel = clip->channels[i];
        channel.target = (channel.kind == CHANNEL_WEIGHTS ? rigger->morph_of : rigger->node_of)[channel.target];
        if (channel.target == NO_INDEX) continue;
        channel.times = arena_copy(rigger->arena, channel.times, channel.key_count, sizeof(float));
        channel.values =
            arena_copy(rigger->arena, channel.values, channel_value_count(&channel), sizeof(float));
        if (!channel.times || !channel.values) return false;
        channels[rig->channel_count++] = channel;
    }
    return channels != NULL;
}

static bool make_rig(Rigger *rigger, IndexArray objects, const ModelClip *clip, Vec3 scale, Rig *rig) {
    const Model *model = rigger->model;
    rigger->node_of = arena_allocate(&rigger->scratch, model->rig.node_count, sizeof(uint32_t));
    rigger->morph_of = arena_allocate(&rigger->scratch, model->rig.morph_count, sizeof(uint32_t));
    rigger->bones = arena_allocate(&rigger->scratch, model->skin_count, sizeof *rigger->bones);
    if (!rigger->node_of || !rigger->morph_of || !rigger->bones || !keep_nodes(rigger, objects) ||
        !ARRAY_PUSH(rigger->starts, 0))
        return false;
    memset(rigger->morph_of, UINT8_MAX, model->rig.morph_count * sizeof(uint32_t));
    for (size_t i = 0; i < objects.count; i++)
        if (model->objects[objects.items[i]].skin && !bind_skin(rigger, model->objects[objects.items[i]].skin))
            return false;
    for (uint32_t i = 0; i < model->skin_count; i++)
        for (uint32_t k = 0; k < model->skins[i].count; k++)
            if (!rigger->bound.items[rigger->node_of[model->skins[i].nodes[k]]])
                bind_node(rigger, model->skins[i].nodes[k], &model->skins[i].inverse_binds[k]);
    for (size_t i = 0; i < objects.count; i++)
        if (!add_morphs(rigger, &model->objects[objects.items[i]], clip) ||
            !add_weights(rigger, &model->objects[objects.items[i]]))
            return false;
    // The root scales before it turns Y to Z, and the scale is meant along the scenario's axes.
    Transform *root = &rigger->nodes.items[0].rest;
    root->scale = root->rotation.x == 0 ? scale : (Vec3){scale.x, scale.z, scale.y};
    Arena *arena = rigger->arena;
    *rig =
        (Rig){.node_count = (uint32_t)rigger->nodes.count,
              .morph_count = (uint32_t)rigger->morphs.count,
              .nodes = arena_copy(arena, rigger->nodes.items, rigger->nodes.count, sizeof(RigNode)),
              .morphs = arena_copy(arena, rigger->morphs.items, rigger->morphs.count, sizeof(RigMorph)),
              .weight_starts = arena_copy(arena, rigger->starts.items, rigger->starts.count, sizeof(uint32_t)),
              .weights = arena_copy(arena, rigger->weights.items, rigger->weights.count, sizeof(RigWeight))};
    return rig->nodes && rig->morphs && rig->weight_starts && rig->weights &&
           (!clip || keep_channels(rigger, clip, rig));
}

bool model_make_rig(const Model *model, IndexArray objects, const ModelClip *clip, Vec3 scale, Arena *arena,
                    Rig *rig) {
    Rigger rigger = {.model = model, .arena = arena};
    bool made = make_rig(&rigger, objects, clip, scale, rig);
    ARRAY_FREE(rigger.nodes);
    ARRAY_FREE(rigger.bound);
    ARRAY_FREE(rigger.morphs);
    ARRAY_FREE(rigger.starts);
    ARRAY_FREE(rigger.moved);
    ARRAY_FREE(rigger.weights);
    ARRAY_FREE(rigger.offsets);
    arena_free(&rigger.scratch);
    return made;
}
