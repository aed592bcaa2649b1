// A character in a glTF export: a skinned mesh, and its rig with a key at every frame.
//
// Its nodes are the mesh, the pose of the whole, and the rig's. Its arrays are the joints and weights of each
// set of four, the inverse binds, the morphs, the keys of each channel that moves a node, and those of the
// morphs.
#include <string.h>

#include "formats/export/gltf_json.h"

enum { SET = 4, OWN_NODES = 2 };

static const SceneCharacter *character_at(const Stage *stage, size_t index) {
    return &stage->scene->characters.items[stage->characters.items[index]];
}

static const Rig *rig_at(const Stage *stage, size_t index) {
    return &stage->scene->rigs.items[character_at(stage, index)->rig];
}

static uint32_t count_sets(const Rig *rig, uint32_t vertex_count) {
    uint32_t most = 0;
    for (uint32_t i = 0; i < vertex_count; i++)
        most = count_max(most, rig->weight_starts[i + 1] - rig->weight_starts[i]);
    return (most + SET - 1) / SET;
}

// Zeroed room in the binary chunk, until the next is made; or NULL.
static void *add_array(Gltf *gltf, size_t count, uint32_t width, int type, bool of_vertices) {
    size_t size = count * width * (type == TYPE_UNSIGNED_SHORT ? sizeof(uint16_t) : sizeof(float));
    char *room = text_room(&gltf->fixed, size);
    if (!room || !ARRAY_PUSH(gltf->rig_arrays, (GltfArray){.span = {gltf->fixed.count, count},
                                                           .size = size,
                                                           .width = width,
                                                           .type = type,
                                                           .of_vertices = of_vertices}))
        return NULL;
    gltf->fixed.count += size;
    return memset(room, 0, size);
}

static int compare_weights(const void *left, const void *right) {
    const RigWeight *a = left, *b = right;
    return a->weight != b->weight ? (a->weight < b->weight) - (a->weight > b->weight)
                                  : (a->node > b->node) - (a->node < b->node);
}

// The heaviest come first, as many players take only four.
static bool add_set(Gltf *gltf, const Rig *rig, uint32_t vertex_count, uint32_t set, bool joints) {
    void *items = add_array(gltf, vertex_count, SET, joints ? TYPE_UNSIGNED_SHORT : TYPE_FLOAT, true);
    for (size_t vertex = 0; items && vertex < vertex_count; vertex++) {
        RigWeight sorted[RIG_MOST_WEIGHTS] = {0};
        uint32_t count = rig->weight_starts[vertex + 1] - rig->weight_starts[vertex];
        memcpy(sorted, rig->weights + rig->weight_starts[vertex], count * sizeof *sorted);
        qsort(sorted, count, sizeof *sorted, compare_weights);
        for (uint32_t k = 0; k < SET; k++)
            if (joints)
                ((uint16_t *)items)[SET * vertex + k] = (uint16_t)sorted[SET * set + k].node;
            else
                ((float *)items)[SET * vertex + k] = sorted[SET * set + k].weight;
    }
    return items != NULL;
}

static bool add_binds(Gltf *gltf, const Rig *rig) {
    float *to = add_array(gltf, rig->node_count, 16, TYPE_FLOAT, false);
    for (uint32_t i = 0; to && i < rig->node_count; i++, to += 16) {
        const Affine *bind = &rig->nodes[i].inverse_bind;
        const Vec3 columns[] = {bind->linear.x, bind->linear.y, bind->linear.z, bind->shift};
        for (size_t k = 0; k < COUNT_OF(columns); k++) memcpy(to + 4 * k, &columns[k], sizeof(Vec3));
        to[15] = 1;
    }
    return to != NULL;
}

static bool add_morph(Gltf *gltf, const RigMorph *morph, uint32_t vertex_count) {
    Vec3 *offsets = add_array(gltf, vertex_count, 3, TYPE_FLOAT, true);
    if (!offsets) return false;
    GltfArray *array = &gltf->rig_arrays.items[gltf->rig_arrays.count - 1];
    array->bounded = true;
    array->bounds = BOUNDS_EMPTY;
    for (uint32_t i = 0; i < morph->count; i++) offsets[morph->vertices[i]] = morph->offsets[i];
    for (uint32_t i = 0; i < vertex_count; i++) array->bounds = bounds_include(array->bounds, offsets[i]);
    return true;
}

static void store_key(float *key, const RigChannel *channel, const RigPose *pose, bool first) {
    Transform local = pose->locals[channel->target];
    Quat before = local.rotation;
    if (channel->kind == CHANNEL_ROTATION && !first) memcpy(&before, key - channel->width, sizeof before);
    if (quat_dot(before, local.rotation) < 0) local.rotation = quat_scale(local.rotation, -1);
    memcpy(key,
           channel->kind == CHANNEL_ROTATION ? (const void *)&local.rotation
           : channel->kind == CHANNEL_SCALE  ? &local.scale
                                             : &local.translation,
           channel->width * sizeof *key);
}

// A face has dozens of shapes in each of its meshes, and a clip plays few of them.
static bool choose_morphs(const Gltf *gltf, size_t index, GltfCharacter *baked, Error *error) {
    const Stage *stage = &gltf->stage;
    const Rig *rig = rig_at(stage, index);
    bool *shows = memory_allocate(rig->morph_count, sizeof *shows);
    if (!shows) return error_no_memory(error);
    for (size_t frame = 0; rig->morph_count && frame < gltf->frame_count; frame++) {
        const RigPose *pose = poser_pose(&stage->poser, stage->scene, stage->characters.items[index],
                                         export_frame_step(stage->job, (double)frame));
        for (uint32_t k = 0; k < rig->morph_count; k++)
            shows[k] |= pose->morph_weights[k] != 0 && rig->morphs[k].count > 0;
    }
    for (uint32_t k = 0; k < rig->morph_count; k++)
        if (shows[k] && baked->morph_count++ < GLTF_MOST_TARGETS) baked->morphs[baked->morph_count - 1] = k;
    free(shows);
    return baked->morph_count <= GLTF_MOST_TARGETS ||
           error_set(
               error, ERROR_INPUT,
               "'%s' plays %u morph targets, and a mesh of a .glb may have %d; export fewer steps, or a .usda",
               character_at(stage, index)->name, baked->morph_count, GLTF_MOST_TARGETS);
}

static void store_weights(float *weights, const GltfCharacter *baked, const RigPose *pose) {
    for (uint32_t k = 0; k < baked->morph_count; k++) weights[k] = pose->morph_weights[baked->morphs[k]];
}

static bool add_keys(Gltf *gltf, size_t index, const GltfCharacter *baked) {
    const Stage *stage = &gltf->stage;
    const Rig *rig = rig_at(stage, index);
    size_t first = gltf->rig_arrays.count, frames = gltf->frame_count;
    for (const RigChannel *channel = rig->channels; channel < rig->channels + rig->channel_count; channel++)
        if (channel->kind != CHANNEL_WEIGHTS && !add_array(gltf, frames, channel->width, TYPE_FLOAT, false))
            return false;
    if (baked->morph_count && !add_array(gltf, frames * baked->morph_count, 1, TYPE_FLOAT, false)) return false;
    for (size_t frame = 0; frame < frames; frame++) {
        const RigPose *pose = poser_pose(&stage->poser, stage->scene, stage->characters.items[index],
                                         export_frame_step(stage->job, (double)frame));
        size_t array = first;
        for (const RigChannel *channel = rig->channels; channel < rig->channels + rig->channel_count; channel++)
            if (channel->kind != CHANNEL_WEIGHTS)
                store_key((float *)(gltf->fixed.items + gltf->rig_arrays.items[array++].span.offset) +
                              frame * channel->width,
                          channel, pose, frame == 0);
        if (baked->morph_count)
            store_weights((float *)(gltf->fixed.items + gltf->rig_arrays.items[array].span.offset) +
                              frame * baked->morph_count,
                          baked, pose);
    }
    return true;
}

bool gltf_bake_characters(Gltf *gltf, Error *error) {
    const Stage *stage = &gltf->stage;
    for (size_t i = 0; i < stage->characters.count; i++) {
        const Rig *rig = rig_at(stage, i);
        uint32_t vertices = stage->scene->look_meshes.items[rig->mesh].vertex_count,
                 sets = count_sets(rig, vertices);
        GltfCharacter baked = {.first_array = gltf->rig_arrays.count, .set_count = sets};
        if (!choose_morphs(gltf, i, &baked, error)) return false;
        uint64_t size =
            gltf->fixed.count + sizeof(Vec3) * vertices * baked.morph_count +
            gltf->frame_count * (sizeof(Quat) * rig->channel_count + sizeof(float) * baked.morph_count);
        if (size > UINT32_MAX) return gltf_too_large(gltf, size, error);
        bool fine = true;
        for (uint32_t k = 0; fine && k < 2 * sets; k++) fine = add_set(gltf, rig, vertices, k / 2, k % 2 == 0);
        fine = fine && add_binds(gltf, rig);
        for (uint32_t k = 0; fine && k < baked.morph_count; k++)
            fine = add_morph(gltf, &rig->morphs[baked.morphs[k]], vertices);
        baked.first_key_array = gltf->rig_arrays.count;
        if (!fine || (gltf->frame_count > 1 && !add_keys(gltf, i, &baked)) ||
            !ARRAY_PUSH(gltf->characters, baked))
            return error_no_memory(error);
        gltf->rig_track_count += gltf->rig_arrays.count - baked.first_key_array;
    }
    return true;
}

void describe_character_meshes(Description *out) {
    const Stage *stage = out->stage;
    Text *text = &out->stream.text;
    for (size_t i = 0; i < stage->characters.count; i++) {
        GltfCharacter baked = out->gltf->characters.items[i];
        size_t primitive = stage->shapes.count + stage->cloths.count + i,
               first = out->first_rig_accessor + baked.first_array;
        describe_comma(out, out->first_character_mesh + i);
        text_add(text, "{\"primitives\":[");
        for (size_t slot = 0; slot < out->gltf->primitives.items[primitive].slots->count; slot++) {
            describe_primitive(out, primitive, slot, character_at(stage, i)->color);
            for (size_t set = 0; set < baked.set_count; set++)
                text_format(text, ",\"JOINTS_%zu\":%zu,\"WEIGHTS_%zu\":%zu", set, first + 2 * set, set,
                            first + 2 * set + 1);
            for (size_t k = 0; k < baked.morph_count; k++)
                text_format(text, "%s{\"POSITION\":%zu}", k ? "," : "},\"targets\":[",
                            first + 2 * baked.set_count + 1 + k);
            text_add(text, baked.morph_count ? "]}" : "}}");
        }
        text_add_char(text, ']');
        const RigPose *pose = poser_pose(&stage->poser, stage->scene, stage->characters.items[i], stage->step);
        float weights[GLTF_MOST_TARGETS];
        store_weights(weights, &baked, pose);
        if (baked.morph_count) describe_floats(text, "weights", weights, baked.morph_count);
        text_add_char(text, '}');
    }
}

static void add_bones(Description *out, const Rig *rig, const RigPose *pose, size_t first) {
    Text *text = &out->stream.text;
    for (uint32_t i = 0; i < rig->node_count; i++) {
        Transform local = pose->locals[i];
        describe_node(out, first + i, i ? rig->nodes[i].name : "root",
                      &(Pose){local.translation, local.rotation});
        describe_floats(text, "scale", &local.scale, 3);
        size_t children = 0;
        for (uint32_t k = i + 1; k < rig->node_count; k++)
            if (rig->nodes[k].parent == i)
                text_format(text, "%s%zu", children++ ? "," : ",\"children\":[", first + k);
        text_add(text, children ? "]}" : "}");
    }
}

void describe_character_nodes(Description *out) {
    const Stage *stage = out->stage;
    Text *text = &out->stream.text, name = {0};
    for (size_t i = 0, node = out->first_character_node; i < stage->characters.count; i++) {
        const SceneCharacter *character = character_at(stage, i);
        WorldPose pose = stage_convert_pose(stage, character->pose);
        describe_node(out, node, character->name, NULL);
        text_format(text, ",\"mesh\":%zu,\"skin\":%zu}", out->first_character_mesh + i, i);
        name.count = 0;
        text_format(&name, "%s rig", character->name);
        describe_node(out, node + 1, text_string(&name), &(Pose){vec3_from(pose.position), pose.orientation});
        describe_floats(text, "scale", (const Vec3[]){vec3_splat((float)stage->job->options.scale)}, 3);
        text_format(text, ",\"children\":[%zu]}", node + OWN_NODES);
        add_bones(out, rig_at(stage, i),
                  poser_pose(&stage->poser, stage->scene, stage->characters.items[i], stage->step),
                  node + OWN_NODES);
        node += OWN_NODES + rig_at(stage, i)->node_count;
    }
    text->failed |= name.failed;
    text_free(&name);
}

void describe_character_roots(Description *out, size_t first) {
    for (size_t i = 0, node = out->first_character_node; i < out->stage->characters.count; i++) {
        describe_comma(out, first + i);
        text_format(&out->stream.text, "%zu,%zu", node, node + 1);
        node += OWN_NODES + rig_at(out->stage, i)->node_count;
    }
}

void describe_skins(Description *out) {
    for (size_t i = 0, node = out->first_character_node; i < out->stage->characters.count; i++) {
        GltfCharacter baked = out->gltf->characters.items[i];
        text_format(&out->stream.text, "%s{\"inverseBindMatrices\":%zu,\"joints\":[", i ? "," : ",\"skins\":[",
                    out->first_rig_accessor + baked.first_array + 2 * baked.set_count);
        node += OWN_NODES;
        for (uint32_t k = 0; k < rig_at(out->stage, i)->node_count; k++)
            text_format(&out->stream.text, "%s%zu", k ? "," : "", node++);
        text_add(&out->stream.text, i + 1 < out->stage->characters.count ? "]}" : "]}]");
    }
}

void describe_character_keys(Description *out, size_t first_sampler, size_t first_channel, bool samplers) {
    static const char *const PATHS[CHANNEL_KIND_COUNT] = {"translation", "rotation", "scale", "weights"};
    size_t node = out->first_character_node, track = 0;
    for (size_t i = 0; out->gltf->rig_track_count && i < out->stage->characters.count; i++) {
        const Rig *rig = rig_at(out->stage, i);
        const GltfCharacter *baked = &out->gltf->characters.items[i];
        size_t accessor = out->first_rig_accessor + baked->first_key_array;
        for (uint32_t k = 0; k < rig->channel_count + (baked->morph_count > 0); k++) {
            ChannelKind kind = k < rig->channel_count ? rig->channels[k].kind : CHANNEL_WEIGHTS;
            if (kind == CHANNEL_WEIGHTS && k < rig->channel_count) continue;
            if (samplers)
                describe_sampler(out, first_sampler + track, out->times_accessor, accessor++, false);
            else
                describe_channel(out, first_channel + track, first_sampler + track,
                                 kind == CHANNEL_WEIGHTS ? node : node + OWN_NODES + rig->channels[k].target,
                                 PATHS[kind]);
            track++;
        }
        node += OWN_NODES + rig->node_count;
    }
}
