#include <string.h>

#include "formats/export/gltf.h"

// The weights are a square of frames, counted in 32 bits; and the key times, as floats, must go on rising.
enum { MOST_CLOTH_FRAMES = UINT16_MAX, MOST_FRAMES = 1 << 22 };

static GltfSpan add_span(Gltf *gltf, const void *elements, size_t count, size_t size) {
    GltfSpan span = {gltf->fixed.count, count};
    text_add_bytes(&gltf->fixed, elements, count * size);
    return span;
}

static bool add_primitive(Gltf *gltf, const Tessellation *mesh) {
    GltfPrimitive primitive = {.bounds = tessellation_bounds(mesh)};
    primitive.positions = add_span(gltf, mesh->positions.items, mesh->positions.count, sizeof(Vec3));
    primitive.normals = add_span(gltf, mesh->normals.items, mesh->normals.count, sizeof(Vec3));
    primitive.indices = add_span(gltf, mesh->triangles.items, 3 * mesh->triangles.count, sizeof(uint32_t));
    return ARRAY_PUSH(gltf->primitives, primitive);
}

// glTF has one UV for a vertex, with v running down. Returns whether every corner keeps its own.
static bool add_uvs(Gltf *gltf, const ClothSurface *surface, GltfSpan *span) {
    typedef float Uv[2];
    Uv *uvs = memory_allocate(surface->vertex_count, sizeof *uvs);
    gltf->fixed.failed |= !uvs;
    if (!uvs) return true;
    bool kept = true;
    for (int pass = 0; pass < 2; pass++)
        for (size_t i = surface->corner_count; i-- > 0;) {
            Uv uv = {surface->corner_uvs[2 * i], 1 - surface->corner_uvs[2 * i + 1]};
            float *shared = uvs[surface->corners[i]];
            if (pass == 0) memcpy(shared, uv, sizeof uv);
            kept &= shared[0] == uv[0] && shared[1] == uv[1];
        }
    *span = add_span(gltf, uvs, surface->vertex_count, sizeof *uvs);
    free(uvs);
    return kept;
}

static bool add_primitives(Gltf *gltf) {
    Stage *stage = &gltf->stage;
    bool warned = false;
    for (size_t i = 0; i < stage->shapes.count; i++)
        if (!add_primitive(gltf, &stage->shapes.items[i])) return false;
    for (size_t i = 0; i < stage->cloths.count; i++) {
        uint32_t cloth = stage->cloths.items[i];
        if (!add_primitive(gltf, stage_cloth_mesh(stage, cloth))) return false;
        const ClothSurface *surface = stage_surface(stage, cloth);
        if (!surface->corner_uvs ||
            add_uvs(gltf, surface, &gltf->primitives.items[gltf->primitives.count - 1].uvs) || warned)
            continue;
        text_add_printable(stage->job->warnings, stage->scene->cloths.items[cloth].name);
        text_add(stage->job->warnings, " has vertices with several UVs, of which glTF keeps the first; .usda, "
                                       ".pc2, .mdd and .obj keep them all\n");
        warned = true;
    }
    return !gltf->fixed.failed;
}

static bool add_tracks(Gltf *gltf) {
    const Stage *stage = &gltf->stage;
    for (size_t i = 0; i < gltf->moving_count; i++)
        if (!spool_add_track(&gltf->spool, sizeof(Vec3)) || !spool_add_track(&gltf->spool, sizeof(Quat)))
            return false;
    for (size_t i = 0; gltf->target_count && i < stage->cloths.count; i++)
        if (!spool_add_track(&gltf->spool,
                             2 * sizeof(Vec3) * stage_surface(stage, stage->cloths.items[i])->vertex_count))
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
        WorldPose pose = stage->poses[stage->bodies.items[stage->static_count + i]];
        Pose keys = {vec3_from(pose.position), pose.orientation};
        text_add_bytes(&gltf->spool.frames, &keys, sizeof keys);
    }
    for (size_t i = 0; gltf->target_count && i < stage->cloths.count; i++) {
        const Tessellation *mesh = stage_cloth_mesh(stage, stage->cloths.items[i]);
        const GltfPrimitive *start = &gltf->primitives.items[stage->shapes.count + i];
        add_displacements(gltf, mesh->positions.items, start->positions);
        add_displacements(gltf, mesh->normals.items, start->normals);
    }
}

// Keys stand half a frame early, so that a player's rounding cannot make them a frame late.
static bool add_vanishing(Gltf *gltf, size_t node) {
    PresenceChanges changes = presence_changes(&gltf->presence, gltf->stage.bodies.items[node]);
    if (!changes.count) return true;
    size_t lead = !presence_starts_hidden(changes), count = lead + changes.count;
    uint64_t offset = gltf->size + gltf->scale_keys.count;
    float time = 0;
    for (size_t i = 0; i < count; i++) {
        if (i) time = (float)((changes.items[i - lead].frame - 0.5) / gltf->stage.job->options.fps);
        text_add_bytes(&gltf->scale_keys, &time, sizeof time);
    }
    for (size_t i = 0; i < count; i++) {
        Vec3 scale = vec3_splat((float)((i + lead) % 2));
        text_add_bytes(&gltf->scale_keys, &scale, sizeof scale);
    }
    GltfVanishing vanishing = {node, {offset, count}, {offset + count * sizeof time, count}, {0, time}};
    return !gltf->scale_keys.failed && ARRAY_PUSH(gltf->vanishings, vanishing);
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
    uint32_t most = stage->cloths.count ? MOST_CLOTH_FRAMES : MOST_FRAMES;
    if (frames > most)
        return error_set(error, ERROR_INPUT,
                         "%s: %u frames are too many, as a .glb %sholds %u; use --fps or --steps",
                         job->options.output, frames, stage->cloths.count ? "with cloth " : "", most);
    gltf->moving_count = frames > 1 ? stage->bodies.count - stage->static_count : 0;
    gltf->target_count = stage->cloths.count ? frames - 1 : 0;
    if (!add_primitives(gltf) || !add_tracks(gltf)) return error_no_memory(error);
    gltf->times_offset = gltf->fixed.count + gltf->spool.size;
    gltf->weights_offset = gltf->times_offset + frames * sizeof(float);
    gltf->size = gltf->weights_offset + gltf->target_count * (sizeof(uint32_t) + sizeof(float));
    if (gltf->size > UINT32_MAX) return gltf_too_large(gltf, gltf->size, error);

    if (!spool_open(&gltf->spool, job->options.output, error)) return false;
    for (uint32_t frame = 0; frame < frames; frame++) {
        if (!stage_go_to(stage, frame, error) || !presence_note(&gltf->presence, stage, frame, error))
            return false;
        add_frame(gltf);
        if (!spool_end_frame(&gltf->spool, error)) return false;
    }
    for (size_t i = 0; i < stage->bodies.count; i++)
        if (!add_vanishing(gltf, i)) return error_no_memory(error);
    gltf->size += gltf->scale_keys.count;
    return stage_go_to(stage, 0, error);
}

void gltf_free(Gltf *gltf) {
    stage_free(&gltf->stage);
    spool_free(&gltf->spool);
    presence_free(&gltf->presence);
    text_free(&gltf->fixed);
    text_free(&gltf->scale_keys);
    ARRAY_FREE(gltf->vanishings);
    ARRAY_FREE(gltf->primitives);
}

bool gltf_write_data(Gltf *gltf, OutputFile *file, Error *error) {
    const float one = 1;
    bool written =
        file_write(file, gltf->fixed.items, gltf->fixed.count, error) && spool_copy(&gltf->spool, file, error);
    for (uint32_t frame = 0; written && frame < gltf->frame_count; frame++) {
        float time = gltf_key_time(gltf, frame);
        written = file_write(file, &time, sizeof time, error);
    }
    // Each frame but the first gives all the weight to its own target.
    for (uint32_t target = 0; written && target < gltf->target_count; target++) {
        uint32_t index = (target + 1) * gltf->target_count + target;
        written = file_write(file, &index, sizeof index, error);
    }
    for (uint32_t target = 0; written && target < gltf->target_count; target++)
        written = file_write(file, &one, sizeof one, error);
    return written && file_write_text(file, &gltf->scale_keys, error);
}
