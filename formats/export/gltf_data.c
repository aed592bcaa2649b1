#include <string.h>

#include "formats/export/gltf.h"

static GltfSpan add_span(Gltf *gltf, const void *elements, size_t count, size_t size) {
    GltfSpan span = {gltf->fixed.count, count};
    text_add_bytes(&gltf->fixed, elements, count * size);
    return span;
}

// In glTF, v runs down.
static bool add_primitive(Gltf *gltf, const DrawnMesh *drawn) {
    const Tessellation *mesh = &drawn->shape;
    GltfPrimitive primitive = {.bounds = tessellation_bounds(mesh), .slots = &drawn->slots};
    primitive.positions = add_span(gltf, mesh->positions.items, mesh->positions.count, sizeof(Vec3));
    primitive.normals = add_span(gltf, mesh->normals.items, mesh->normals.count, sizeof(Vec3));
    primitive.indices = add_span(gltf, mesh->triangles.items, 3 * mesh->triangles.count, sizeof(uint32_t));
    primitive.uvs = (GltfSpan){gltf->fixed.count, drawn->uvs.count};
    for (size_t i = 0; i < drawn->uvs.count; i++)
        add_span(gltf, &(Uv){drawn->uvs.items[i].u, 1 - drawn->uvs.items[i].v}, 1, sizeof(Uv));
    return ARRAY_PUSH(gltf->primitives, primitive);
}

static bool add_primitives(Gltf *gltf) {
    Stage *stage = &gltf->stage;
    const Scene *scene = stage->scene;
    for (size_t i = 0; i < stage->shapes.count; i++)
        if (!add_primitive(gltf, &stage->shapes.items[i])) return false;
    for (size_t i = 0; i < stage->cloths.count; i++)
        if (!add_primitive(gltf, stage_cloth_mesh(stage, stage->cloths.items[i]))) return false;
    for (size_t i = 0; i < stage->characters.count; i++)
        if (!add_primitive(gltf, &stage->skins[scene->characters.items[stage->characters.items[i]].rig]))
            return false;
    for (size_t i = 0; i < stage->palette.images.count; i++) {
        LookImage image = scene->images.items[stage->palette.images.items[i]];
        if (!ARRAY_PUSH(gltf->images, add_span(gltf, image.bytes, image.size, 1))) return false;
        add_span(gltf, "\0\0", (sizeof(float) - image.size % sizeof(float)) % sizeof(float), 1);
    }
    return !gltf->fixed.failed;
}

static bool add_tracks(Gltf *gltf) {
    const Stage *stage = &gltf->stage;
    for (size_t i = 0; i < gltf->moving_count; i++) {
        uint32_t count = gltf->keys.counts[stage->bodies.items[stage->static_count + i]];
        if (!spool_add_track(&gltf->spool, count * sizeof(Vec3)) ||
            !spool_add_track(&gltf->spool, count * sizeof(Quat)))
            return false;
    }
    for (size_t i = 0; gltf->target_count && i < stage->cloths.count; i++)
        if (!spool_add_track(&gltf->spool, 2 * sizeof(Vec3) *
                                               gltf->primitives.items[stage->shapes.count + i].positions.count))
            return false;
    return true;
}

static void add_displacements(Gltf *gltf, const Vec3 *present, GltfSpan start) {
    for (size_t i = 0; i < start.count; i++) {
        Vec3 first;
        memcpy(&first, gltf->fixed.items + start.offset + i * sizeof first, sizeof first);
        Vec3 displacement = vec3_sub(present[i], first);
        text_add_bytes(&gltf->spool.frames, &displacement, sizeof displacement);
    }
}

static void add_frame(Gltf *gltf) {
    Stage *stage = &gltf->stage;
    for (size_t i = 0; i < gltf->moving_count; i++) {
        uint32_t body = stage->bodies.items[stage->static_count + i], count = gltf->keys.counts[body];
        const WorldPose *poses = keys_of(&gltf->keys, body);
        for (uint32_t k = 0; k < count; k++) {
            Vec3 place = vec3_from(poses[k].position);
            text_add_bytes(&gltf->spool.frames, &place, sizeof place);
        }
        for (uint32_t k = 0; k < count; k++)
            text_add_bytes(&gltf->spool.frames, &poses[k].orientation, sizeof(Quat));
    }
    for (size_t i = 0; gltf->target_count && i < stage->cloths.count; i++) {
        const Tessellation *mesh = &stage_cloth_mesh(stage, stage->cloths.items[i])->shape;
        const GltfPrimitive *start = &gltf->primitives.items[stage->shapes.count + i];
        add_displacements(gltf, mesh->positions.items, start->positions);
        add_displacements(gltf, mesh->normals.items, start->normals);
    }
}

static uint64_t tail_end(const Gltf *gltf) { return gltf->fixed.count + gltf->spool.size + gltf->tail.count; }
static void add_float(Gltf *gltf, float value) { text_add_bytes(&gltf->tail, &value, sizeof value); }

// For the key times since `offset`: scales that are 1 and 0 by turns.
static GltfVanishing add_scales(Gltf *gltf, uint64_t offset, float last_time, bool starts_shown) {
    size_t count = (tail_end(gltf) - offset) / sizeof(float);
    GltfVanishing vanishing = {
        .times = {offset, count}, .scales = {tail_end(gltf), count}, .time_bounds = {0, last_time}};
    for (size_t i = 0; i < 3 * count; i++) add_float(gltf, (float)((i / 3 + starts_shown) % 2));
    return vanishing;
}

// Keys stand half a frame early, so that a player's rounding cannot make them a frame late.
static bool add_vanishing(Gltf *gltf, size_t node) {
    PresenceChanges changes = presence_changes(&gltf->presence, gltf->stage.bodies.items[node]);
    if (!changes.count) return true;
    bool starts_shown = !presence_starts_hidden(changes);
    uint64_t offset = tail_end(gltf);
    float time = 0;
    add_float(gltf, time);
    for (size_t i = !starts_shown; i < changes.count; i++)
        add_float(gltf, time = gltf_key_time(gltf, changes.items[i].frame - 0.5));
    GltfVanishing vanishing = add_scales(gltf, offset, time, starts_shown);
    vanishing.node = node;
    return ARRAY_PUSH(gltf->vanishings, vanishing);
}

// Two segments change over at the frame that both have, so it does not matter which a player shows then.
static bool add_segment(Gltf *gltf, uint32_t first_frame) {
    uint32_t first_target = count_max(first_frame, 1);
    uint32_t last_frame = count_min(first_target + GLTF_MOST_TARGETS - 1, gltf->target_count);
    GltfSegment segment = {first_frame, last_frame, last_frame - first_target + 1, tail_end(gltf), {0}};
    for (uint32_t target = 0; target < segment.target_count; target++) {
        uint32_t index = (first_target + target - first_frame) * segment.target_count + target;
        text_add_bytes(&gltf->tail, &index, sizeof index);
    }
    for (uint32_t target = 0; target < segment.target_count; target++) add_float(gltf, 1);
    if (gltf->target_count > GLTF_MOST_TARGETS) {
        uint64_t offset = tail_end(gltf);
        float time = 0;
        add_float(gltf, time);
        if (first_frame > 0) add_float(gltf, time = gltf_key_time(gltf, first_frame));
        if (last_frame < gltf->target_count) add_float(gltf, time = gltf_key_time(gltf, last_frame));
        segment.showing = add_scales(gltf, offset, time, first_frame == 0);
    }
    return ARRAY_PUSH(gltf->segments, segment);
}

static bool add_times_and_segments(Gltf *gltf) {
    for (uint32_t level = 0, count = 1; count <= gltf->keys.most; level++, count *= 2) {
        gltf->times[level] = (GltfSpan){tail_end(gltf), (size_t)(gltf->frame_count - 1) * count + 1};
        for (size_t key = 0; key < gltf->times[level].count; key++)
            add_float(gltf, gltf_key_time(gltf, (double)key / count));
    }
    for (uint32_t frame = 0; frame < gltf->target_count;
         frame = gltf->segments.items[gltf->segments.count - 1].last_frame)
        if (!add_segment(gltf, frame)) return false;
    return !gltf->tail.failed;
}

bool gltf_too_large(const Gltf *gltf, uint64_t size, Error *error) {
    return error_set(
        error, ERROR_INPUT,
        "%s: it would take %.1f GB, and a .glb holds 4.29 GB; use --fps, --steps or --only, or export .usda",
        gltf->stage.job->options.output, (double)size / 1e9);
}

bool gltf_bake(Gltf *gltf, Error *error) {
    Stage *stage = &gltf->stage;
    const ExportJob *job = stage->job;
    uint32_t frames = gltf->frame_count = gltf->spool.frame_count = job->frame_count;
    if (frames > KEYS_MOST)
        return error_set(error, ERROR_INPUT,
                         "%s: %u frames are too many, as a .glb holds %d; use --fps or --steps",
                         job->options.output, frames, KEYS_MOST);
    gltf->moving_count = frames > 1 ? stage->bodies.count - stage->static_count : 0;
    gltf->target_count = stage->cloths.count ? frames - 1 : 0;
    if (!add_primitives(gltf)) return error_no_memory(error);
    if (!gltf_bake_characters(gltf, error) || !keys_plan(&gltf->keys, stage, error)) return false;
    if (!add_tracks(gltf) || !add_times_and_segments(gltf)) return error_no_memory(error);
    if (tail_end(gltf) > UINT32_MAX) return gltf_too_large(gltf, tail_end(gltf), error);

    if (!spool_open(&gltf->spool, job->options.output, error)) return false;
    for (uint32_t frame = 0; frame < frames; frame++) {
        if (!keys_go_to(&gltf->keys, stage, frame, error) ||
            !presence_note(&gltf->presence, stage, frame, error))
            return false;
        add_frame(gltf);
        if (!spool_end_frame(&gltf->spool, error)) return false;
    }
    for (size_t i = 0; i < stage->bodies.count; i++)
        if (!add_vanishing(gltf, i)) return error_no_memory(error);
    gltf->size = tail_end(gltf);
    return gltf->tail.failed ? error_no_memory(error) : stage_go_to(stage, 0, error);
}

void gltf_free(Gltf *gltf) {
    stage_free(&gltf->stage);
    spool_free(&gltf->spool);
    presence_free(&gltf->presence);
    text_free(&gltf->fixed);
    text_free(&gltf->tail);
    keys_free(&gltf->keys);
    ARRAY_FREE(gltf->segments);
    ARRAY_FREE(gltf->vanishings);
    ARRAY_FREE(gltf->primitives);
    ARRAY_FREE(gltf->images);
    ARRAY_FREE(gltf->characters);
    ARRAY_FREE(gltf->rig_arrays);
}

bool gltf_write_data(Gltf *gltf, OutputFile *file, Error *error) {
    return file_write(file, gltf->fixed.items, gltf->fixed.count, error) &&
           spool_copy(&gltf->spool, file, error) && file_write_text(file, &gltf->tail, error);
}
