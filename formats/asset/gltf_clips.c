// glTF's animations.
#include "formats/asset/gltf.h"

// False for a channel that moves nothing that is read, such as one that an extension points at a light.
static bool find_target(GltfReader *reader, const json_t *target, RigChannel *channel) {
    static const char *const PATHS[] = {"translation", "rotation", "scale", "weights", NULL};
    uint32_t node = gltf_index(reader, target, "node", "nodes");
    if (node == NO_INDEX) return false;
    channel->kind = (ChannelKind)gltf_choice(reader, target, "path", PATHS, CHANNEL_KIND_COUNT);
    channel->target = reader->node_of[node];
    channel->width = channel->kind == CHANNEL_ROTATION ? 4 : 3;
    if (channel->kind == CHANNEL_KIND_COUNT) return gltf_refuse(reader, "its target has no 'path'");
    if (channel->kind != CHANNEL_WEIGHTS) return true;
    if (reader->object_of[node] == NO_INDEX) return false;
    const ModelObject *object = &reader->model->objects[reader->object_of[node]];
    channel->target = object->first_morph;
    channel->width = object->mesh->target_count;
    return channel->width > 0;
}

static bool read_keys(GltfReader *reader, const json_t *sampler, RigChannel *channel) {
    static const char *const CURVES[] = {"STEP", "LINEAR", "CUBICSPLINE", NULL};
    channel->curve = (ChannelCurve)gltf_choice(reader, sampler, "interpolation", CURVES, CURVE_LINEAR);
    GltfValues times = gltf_accessor(reader, sampler, "input", 1, GLTF_FLOATS),
               values = gltf_accessor(reader, sampler, "output",
                                      channel->kind == CHANNEL_WEIGHTS ? 1 : channel->width, GLTF_FLOATS);
    channel->key_count = times.count;
    channel->times = times.items;
    channel->values = values.items;
    if (!times.count || !times.items) return gltf_refuse(reader, "its sampler is missing, or has no keys");
    if ((uint64_t)values.count * values.width != channel_value_count(channel))
        return gltf_refuse(reader, "its %u keys need %zu numbers, but have %zu", times.count,
                           (size_t)channel_value_count(channel), (size_t)values.count * values.width);
    for (uint32_t i = 1; i < times.count; i++)
        if (channel->times[i] < channel->times[i - 1])
            return gltf_refuse(reader, "key %u is earlier than the one before it", i);
    return true;
}

static void read_clip(GltfReader *reader, uint32_t index, ModelClip *clip) {
    gltf_set_place(reader, "animations[%u]", index);
    const json_t *entry = gltf_entry(reader, "animations", index);
    uint32_t count = gltf_count(reader, entry, "channels");
    RigChannel *channels = gltf_allocate(reader, count, sizeof *channels);
    *clip = (ModelClip){.name = gltf_name(reader, entry, "clip", index), .channels = channels};
    for (uint32_t i = 0; channels && gltf_is_sound(reader) && i < count; i++) {
        gltf_set_place(reader, "animations[%u].channels[%u]", index, i);
        const json_t *listed = json_array_get(json_object_get(entry, "channels"), i),
                     *sampler = json_array_get(json_object_get(entry, "samplers"),
                                               gltf_whole(reader, listed, "sampler", NO_INDEX));
        RigChannel *channel = &channels[clip->channel_count];
        if (!find_target(reader, json_object_get(listed, "target"), channel) ||
            !read_keys(reader, sampler, channel))
            continue;
        clip->duration = float_max(clip->duration, channel->times[channel->key_count - 1]);
        clip->channel_count++;
    }
}

void gltf_read_clips(GltfReader *reader) {
    gltf_set_place(reader, "animations");
    uint32_t count = reader->model->clip_count = gltf_count(reader, reader->root, "animations");
    ModelClip *clips = gltf_allocate(reader, count, sizeof *clips);
    reader->model->clips = clips;
    for (uint32_t i = 0; clips && gltf_is_sound(reader) && i < count; i++) read_clip(reader, i, &clips[i]);
}
