// Writes a glTF 2.0 binary.
//
// Accessors come in this order: those of the primitives, the key times, those of each segment of the cloths,
// each moving body's places and rotations, each cloth's targets, with places and normals for each, the
// times and scales of each body that vanishes, and the arrays of the rigs.
// Buffer views are listed in the same order by the same code; see add_accessors.
#include "formats/export/gltf_json.h"

enum {
    GLB_MAGIC = 0x46546c67,
    GLB_VERSION = 2,
    CHUNK_JSON = 0x4e4f534a,
    CHUNK_BINARY = 0x004e4942,
    GLB_ALIGNMENT = 4
};
enum { TARGET_VERTICES = 34962, TARGET_INDICES = 34963 };

void describe_comma(Description *out, size_t index) {
    text_stream_drain(&out->stream);
    if (index) text_add_char(&out->stream.text, ',');
}

void describe_floats(Text *text, const char *key, const void *floats, size_t count) {
    text_format(text, ",\"%s\":[", key);
    for (size_t i = 0; i < count; i++) {
        if (i) text_add_char(text, ',');
        text_add_number(text, (double)((const float *)floats)[i], TEXT_EXACT_DOUBLE);
    }
    text_add_char(text, ']');
}

static uint64_t mesh_key(StagePart part) { return (uint64_t)part.shape << 32 | part.paint; }

// A heightfield that is all holes has nothing to show.
static bool is_visible(StagePart part) { return part.mesh->shape.triangles.count > 0; }

static bool collect_keys(Description *out) {
    const Stage *stage = out->stage;
    for (size_t i = 0; i < stage->bodies.count; i++)
        for (uint32_t k = 0; k < stage_part_count(stage, stage->bodies.items[i]); k++) {
            StagePart part = stage_part(stage, stage->bodies.items[i], k);
            if (is_visible(part) && !ARRAY_PUSH(out->meshes, mesh_key(part))) return false;
        }
    palette_sort_keys(&out->meshes);
    return ARRAY_RESIZE(out->first_accessors, out->gltf->primitives.count);
}

// Returns its index. A `target` of 0 is data for animation.
static size_t add_view(Description *out, uint64_t offset, uint64_t size, int target, size_t stride) {
    if (!out->listing_views) return out->views++;
    describe_comma(out, out->views);
    text_format(&out->stream.text, "{\"buffer\":0,\"byteOffset\":%zu,\"byteLength\":%zu", (size_t)offset,
                (size_t)size);
    if (target) text_format(&out->stream.text, ",\"target\":%d", target);
    if (stride) text_format(&out->stream.text, ",\"byteStride\":%zu", stride);
    text_add_char(&out->stream.text, '}');
    return out->views++;
}

// `width` is the numbers in an element; `bounds`, unless NULL, has that many lowest and then that many highest.
static void add_accessor(Description *out, size_t view, GltfSpan span, size_t width, int type,
                         const void *bounds) {
    static const char *const TYPES[] = {NULL, "SCALAR", "VEC2", "VEC3", "VEC4", [16] = "MAT4"};
    if (out->listing_views) return;
    describe_comma(out, out->accessors++);
    text_format(&out->stream.text,
                "{\"bufferView\":%zu,\"byteOffset\":%zu,\"count\":%zu,\"type\":\"%s\",\"componentType\":%d",
                view, (size_t)span.offset, span.count, TYPES[width], type);
    if (bounds) {
        describe_floats(&out->stream.text, "min", bounds, width);
        describe_floats(&out->stream.text, "max", (const float *)bounds + width, width);
    }
    text_add_char(&out->stream.text, '}');
}

// An accessor with a view of its own.
static void add_array(Description *out, GltfSpan span, size_t width, int target, const void *bounds) {
    if (!span.count) return;
    size_t view = add_view(out, span.offset, span.count * width * sizeof(float), target, 0);
    add_accessor(out, view, (GltfSpan){0, span.count}, width,
                 target == TARGET_INDICES ? TYPE_UNSIGNED : TYPE_FLOAT, bounds);
}

// Sparse, as all but one of each frame's weights are 0.
static void add_weights(Description *out, const GltfSegment *segment) {
    size_t size = segment->target_count * sizeof(float),
           frames = segment->last_frame - segment->first_frame + 1;
    size_t indices = add_view(out, segment->weights_offset, size, 0, 0),
           values = add_view(out, segment->weights_offset + size, size, 0, 0);
    if (out->listing_views) return;
    describe_comma(out, out->accessors++);
    text_format(&out->stream.text,
                "{\"count\":%zu,\"type\":\"SCALAR\",\"componentType\":%d,\"sparse\":{\"count\":%u,"
                "\"indices\":{\"bufferView\":%zu,\"componentType\":%d},\"values\":{\"bufferView\":%zu}}}",
                frames * segment->target_count, TYPE_FLOAT, segment->target_count, indices, TYPE_UNSIGNED,
                values);
}

static void add_vanishing(Description *out, const GltfVanishing *vanishing) {
    add_array(out, vanishing->times, 1, 0, vanishing->time_bounds);
    add_array(out, vanishing->scales, 3, 0, NULL);
}

// Its times and weights, and unless it is the only one its times and scales.
static void add_segment(Description *out, const GltfSegment *segment) {
    const Gltf *gltf = out->gltf;
    const float bounds[] = {gltf_key_time(gltf, segment->first_frame),
                            gltf_key_time(gltf, segment->last_frame)};
    GltfSpan times = {gltf->times[0].offset + segment->first_frame * sizeof(float),
                      segment->last_frame - segment->first_frame + 1};
    add_array(out, times, 1, 0, bounds);
    add_weights(out, segment);
    add_vanishing(out, &segment->showing);
}

static uint32_t key_count(const Gltf *gltf, size_t track) {
    return gltf->keys.counts[gltf->stage.bodies.items[gltf->stage.static_count + track / 2]];
}

// Frame 0 has but one key.
static void add_keys(Description *out, size_t track_index) {
    const Gltf *gltf = out->gltf;
    Track track = gltf->spool.tracks.items[track_index];
    size_t count = key_count(gltf, track_index), size = track.item_size / count;
    GltfSpan keys = {gltf->fixed.count + track.start + (count - 1) * size, (gltf->frame_count - 1) * count + 1};
    add_array(out, keys, size / sizeof(float), 0, NULL);
}

static void add_targets(Description *out, size_t track_index) {
    Gltf *gltf = out->gltf;
    Track track = gltf->spool.tracks.items[track_index];
    size_t half = track.item_size / 2, count = half / sizeof(Vec3);
    size_t view = add_view(out, gltf->fixed.count + track.start, (uint64_t)track.item_size * gltf->frame_count,
                           TARGET_VERTICES, sizeof(Vec3));
    for (uint32_t frame = 1; !out->listing_views && !out->stream.failed && frame < gltf->frame_count; frame++) {
        const Vec3 *displacements = spool_item(&gltf->spool, track_index, frame, out->stream.error);
        out->stream.failed = !displacements;
        Bounds bounds = BOUNDS_EMPTY;
        for (size_t i = 0; displacements && i < count; i++) bounds = bounds_include(bounds, displacements[i]);
        add_accessor(out, view, (GltfSpan){frame * track.item_size, count}, 3, TYPE_FLOAT, &bounds);
        add_accessor(out, view, (GltfSpan){frame * track.item_size + half, count}, 3, TYPE_FLOAT, NULL);
    }
}

// Runs twice, so that the two lists cannot disagree: first for the buffer views, and then for the accessors.
static void add_accessors(Description *out, bool listing_views) {
    const Gltf *gltf = out->gltf;
    out->listing_views = listing_views;
    out->views = 0;
    text_format(&out->stream.text, ",\"%s\":[", listing_views ? "bufferViews" : "accessors");
    for (size_t i = 0; i < gltf->primitives.count; i++) {
        const GltfPrimitive *primitive = &gltf->primitives.items[i];
        out->first_accessors.items[i] = (uint32_t)out->accessors;
        add_array(out, primitive->positions, 3, TARGET_VERTICES, &primitive->bounds);
        add_array(out, primitive->normals, 3, TARGET_VERTICES, NULL);
        for (size_t k = 0; k < primitive->slots->count; k++) {
            LookSlot slot = primitive->slots->items[k];
            add_array(
                out,
                (GltfSpan){primitive->indices.offset + slot.first * sizeof(Triangle), 3 * (size_t)slot.count},
                1, TARGET_INDICES, NULL);
        }
        add_array(out, primitive->uvs, 2, TARGET_VERTICES, NULL);
    }
    const float time_bounds[] = {0, gltf_key_time(gltf, gltf->frame_count - 1)};
    out->times_accessor = out->accessors;
    for (size_t level = 0; level < KEYS_LEVELS; level++) add_array(out, gltf->times[level], 1, 0, time_bounds);
    out->first_segment_accessor = out->accessors;
    for (size_t i = 0; i < gltf->segments.count; i++) add_segment(out, &gltf->segments.items[i]);
    out->first_key_accessor = out->accessors;
    for (size_t i = 0; i < 2 * gltf->moving_count; i++) add_keys(out, i);
    for (size_t i = 2 * gltf->moving_count; i < gltf->spool.tracks.count; i++) add_targets(out, i);
    out->first_scale_accessor = out->accessors;
    for (size_t i = 0; i < gltf->vanishings.count; i++) add_vanishing(out, &gltf->vanishings.items[i]);
    out->first_rig_accessor = out->accessors;
    for (size_t i = 0; i < gltf->rig_arrays.count; i++) {
        const GltfArray *array = &gltf->rig_arrays.items[i];
        add_accessor(
            out, add_view(out, array->span.offset, array->size, array->of_vertices ? TARGET_VERTICES : 0, 0),
            (GltfSpan){0, array->span.count}, array->width, array->type,
            array->bounded ? &array->bounds : NULL);
    }
    out->first_image_view = out->views;
    for (size_t i = 0; i < gltf->images.count; i++)
        add_view(out, gltf->images.items[i].offset, gltf->images.items[i].count, 0, 0);
    text_add_char(&out->stream.text, ']');
}

// The slots of a mesh share its vertices.
void describe_primitive(Description *out, size_t primitive, size_t slot, uint32_t paint) {
    const GltfPrimitive *own = &out->gltf->primitives.items[primitive];
    size_t first = out->first_accessors.items[primitive];
    describe_comma(out, slot);
    text_format(
        &out->stream.text, "{\"material\":%zu,\"indices\":%zu,\"attributes\":{\"POSITION\":%zu,\"NORMAL\":%zu",
        palette_find_key(&out->stage->palette.paints, palette_paint(own->slots->items[slot].material, paint)),
        first + 2 + slot, first, first + 1);
    if (own->uvs.count) text_format(&out->stream.text, ",\"TEXCOORD_0\":%zu", first + 2 + own->slots->count);
}

// Of each cloth.
static size_t mesh_count(const Gltf *gltf) { return gltf->segments.count ? gltf->segments.count : 1; }

// To the open primitive of a cloth's mesh.
static void list_targets(Description *out, size_t cloth, size_t mesh) {
    const Gltf *gltf = out->gltf;
    if (!gltf->segments.count) return;
    const GltfSegment *segment = &gltf->segments.items[mesh];
    size_t first = cloth * gltf->target_count + segment->last_frame - segment->target_count;
    size_t accessor = out->first_key_accessor + 2 * (gltf->moving_count + first);
    text_add(&out->stream.text, ",\"targets\":[");
    for (uint32_t target = 0; target < segment->target_count; target++, accessor += 2) {
        describe_comma(out, target);
        text_format(&out->stream.text, "{\"POSITION\":%zu,\"NORMAL\":%zu}", accessor, accessor + 1);
    }
    text_add_char(&out->stream.text, ']');
}

// `segment` is of a cloth's.
static void add_mesh(Description *out, size_t index, size_t primitive, uint32_t paint, size_t segment) {
    describe_comma(out, index);
    text_add(&out->stream.text, "{\"primitives\":[");
    for (size_t slot = 0; slot < out->gltf->primitives.items[primitive].slots->count; slot++) {
        describe_primitive(out, primitive, slot, paint);
        text_add_char(&out->stream.text, '}');
        if (primitive >= out->stage->shapes.count)
            list_targets(out, primitive - out->stage->shapes.count, segment);
        text_add_char(&out->stream.text, '}');
    }
    text_add(&out->stream.text, "]}");
}

static void add_meshes(Description *out) {
    const Stage *stage = out->stage;
    size_t count = 0;
    text_add(&out->stream.text, ",\"meshes\":[");
    for (size_t i = 0; i < out->meshes.count; i++)
        add_mesh(out, count++, out->meshes.items[i] >> 32, (uint32_t)out->meshes.items[i], 0);
    for (size_t i = 0; i < stage->cloths.count; i++)
        for (size_t mesh = 0; mesh < mesh_count(out->gltf); mesh++)
            add_mesh(out, count++, stage->shapes.count + i,
                     stage->scene->cloths.items[stage->cloths.items[i]].color, mesh);
    out->first_character_mesh = count;
    describe_character_meshes(out);
    text_add_char(&out->stream.text, ']');
}

void describe_node(Description *out, size_t index, const char *name, const Pose *pose) {
    describe_comma(out, index);
    text_add(&out->stream.text, "{\"name\":");
    text_add_json(&out->stream.text, name);
    if (!pose) return;
    describe_floats(&out->stream.text, "translation", &pose->position, 3);
    describe_floats(&out->stream.text, "rotation", &pose->orientation, 4);
}

static void add_part_mesh(Description *out, StagePart part) {
    if (is_visible(part))
        text_format(&out->stream.text, ",\"mesh\":%zu", palette_find_key(&out->meshes, mesh_key(part)));
}

// A body's one part is its own node's mesh if it is not moved in the body; otherwise its parts are children.
static uint32_t child_count(const Stage *stage, uint32_t body) {
    if (stage_part_count(stage, body) != 1) return stage_part_count(stage, body);
    Pose pose = stage_part(stage, body, 0).pose;
    return !vec3_is_zero(pose.position) || !vec3_is_zero(quat_vector(pose.orientation));
}

// A cloth's one mesh is its own node's; several are those of its children.
static void add_cloth_node(Description *out, size_t cloth) {
    const Stage *stage = out->stage;
    size_t meshes = mesh_count(out->gltf);
    describe_node(out, stage->bodies.count + cloth, stage->scene->cloths.items[stage->cloths.items[cloth]].name,
                  NULL);
    if (meshes == 1) text_format(&out->stream.text, ",\"mesh\":%zu", out->meshes.count + cloth);
    for (size_t i = 0; meshes > 1 && i < meshes; i++)
        text_format(&out->stream.text, "%s%zu", i ? "," : ",\"children\":[",
                    out->first_segment_node + cloth * meshes + i);
    text_add(&out->stream.text, meshes > 1 ? "]}" : "}");
}

static void add_segment_nodes(Description *out) {
    const Stage *stage = out->stage;
    size_t meshes = mesh_count(out->gltf);
    Text name = {0};
    for (size_t i = 0; meshes > 1 && i < stage->cloths.count * meshes; i++) {
        const GltfSegment *segment = &out->gltf->segments.items[i % meshes];
        name.count = 0;
        text_format(&name, "%s %u-%u", stage->scene->cloths.items[stage->cloths.items[i / meshes]].name,
                    segment->first_frame, segment->last_frame);
        describe_node(out, out->first_segment_node + i, text_string(&name), NULL);
        text_format(&out->stream.text, "%s,\"mesh\":%zu}", i % meshes ? ",\"scale\":[0,0,0]" : "",
                    out->meshes.count + i);
    }
    out->stream.text.failed |= name.failed;
    text_free(&name);
}

// The bodies, the cloths, the bodies' children, the cloths', and the characters.
static void add_nodes(Description *out) {
    const Stage *stage = out->stage;
    size_t roots = stage->bodies.count + stage->cloths.count, child = roots;
    text_add(&out->stream.text, ",\"nodes\":[");
    for (size_t i = 0; i < stage->bodies.count; i++) {
        const SceneBody *body = &stage->scene->bodies.items[stage->bodies.items[i]];
        WorldPose pose = stage->poses[stage->bodies.items[i]];
        uint32_t children = child_count(stage, stage->bodies.items[i]);
        describe_node(out, i, body->name, &(Pose){vec3_from(pose.position), pose.orientation});
        if (stage->sample->bodies[stage->bodies.items[i]].disabled)
            text_add(&out->stream.text, ",\"scale\":[0,0,0]");
        if (children < drawn_part_count(body)) add_part_mesh(out, stage_part(stage, stage->bodies.items[i], 0));
        for (uint32_t c = 0; c < children; c++)
            text_format(&out->stream.text, "%s%zu", c ? "," : ",\"children\":[", child++);
        text_add(&out->stream.text, children ? "]}" : "}");
    }
    out->first_segment_node = child;
    for (size_t i = 0; i < stage->cloths.count; i++) add_cloth_node(out, i);
    for (size_t i = 0; i < stage->bodies.count; i++)
        for (uint32_t c = 0; c < child_count(stage, stage->bodies.items[i]); c++) {
            StagePart part = stage_part(stage, stage->bodies.items[i], c);
            describe_node(out, roots, "part", &part.pose);
            add_part_mesh(out, part);
            text_add_char(&out->stream.text, '}');
        }
    add_segment_nodes(out);
    out->first_character_node =
        child + (mesh_count(out->gltf) > 1 ? stage->cloths.count * mesh_count(out->gltf) : 0);
    describe_character_nodes(out);
    text_add(&out->stream.text, "],\"scene\":0,\"scenes\":[{\"nodes\":[");
    for (size_t i = 0; i < roots; i++) {
        describe_comma(out, i);
        text_add_integer(&out->stream.text, i);
    }
    describe_character_roots(out, roots);
    text_add(&out->stream.text, "]}]");
}

void describe_sampler(Description *out, size_t index, size_t times, size_t values, bool steps) {
    describe_comma(out, index);
    text_format(&out->stream.text, "{\"input\":%zu,\"output\":%zu%s}", times, values,
                steps ? ",\"interpolation\":\"STEP\"" : "");
}

void describe_channel(Description *out, size_t index, size_t sampler, size_t node, const char *path) {
    describe_comma(out, index);
    text_format(&out->stream.text, "{\"sampler\":%zu,\"target\":{\"node\":%zu,\"path\":\"%s\"}}", sampler, node,
                path);
}

// Each channel has a sampler of its own, but for the cloths', which come last and share those of the segments.
static void add_animation(Description *out) {
    const Stage *stage = out->stage;
    const Gltf *gltf = out->gltf;
    size_t keyed = 2 * gltf->moving_count, scaled = gltf->vanishings.count, own = keyed + scaled;
    size_t segments = gltf->segments.count, each = segments > 1 ? 2 : 1,
           cloths = stage->cloths.count * segments * each;
    if (own + cloths + gltf->rig_track_count == 0) return;
    text_add(&out->stream.text, ",\"animations\":[{\"name\":\"topple\",\"samplers\":[");
    for (size_t i = 0; i < keyed; i++)
        describe_sampler(out, i, out->times_accessor + (size_t)__builtin_ctz(key_count(gltf, i)),
                         out->first_key_accessor + i, false);
    for (size_t i = 0, times = out->first_scale_accessor; i < scaled; i++, times += 2)
        describe_sampler(out, keyed + i, times, times + 1, true);
    for (size_t i = 0, times = out->first_segment_accessor; i < segments * each; i++, times += 2)
        describe_sampler(out, own + i, times, times + 1, i % each);
    describe_character_keys(out, own + segments * each, own + cloths, true);
    text_add(&out->stream.text, "],\"channels\":[");
    for (size_t i = 0; i < keyed; i++)
        describe_channel(out, i, i, stage->static_count + i / 2, i % 2 ? "rotation" : "translation");
    for (size_t i = 0; i < scaled; i++)
        describe_channel(out, keyed + i, keyed + i, gltf->vanishings.items[i].node, "scale");
    for (size_t i = 0; i < cloths; i++)
        describe_channel(out, own + i, own + i % (segments * each),
                         (segments > 1 ? out->first_segment_node : stage->bodies.count) + i / each,
                         i % each ? "scale" : "weights");
    describe_character_keys(out, own + segments * each, own + cloths, false);
    text_add(&out->stream.text, "]}]");
}

static bool write_file(Description *out) {
    struct {
        uint32_t magic, version, size, json_size, json_type;
    } head = {GLB_MAGIC, GLB_VERSION, 0, 0, CHUNK_JSON};
    text_add_bytes(&out->stream.text, &head, sizeof head);
    text_format(&out->stream.text,
                "{\"asset\":{\"version\":\"2.0\",\"generator\":\"topple\"},\"buffers\":[{\"byteLength\":%zu}]",
                (size_t)out->gltf->size);
    add_accessors(out, true);
    add_accessors(out, false);
    if (out->stage->palette.paints.count) {
        describe_materials(out);
        add_meshes(out);
    }
    add_nodes(out);
    describe_skins(out);
    add_animation(out);
    text_add_char(&out->stream.text, '}');
    while (!out->stream.text.failed && (out->stream.file.size + out->stream.text.count) % GLB_ALIGNMENT)
        text_add_char(&out->stream.text, ' ');
    if (!text_stream_flush(&out->stream)) return false;

    const uint32_t binary_head[] = {(uint32_t)out->gltf->size, CHUNK_BINARY};
    uint64_t size = out->stream.file.size + sizeof binary_head + out->gltf->size;
    if (size > UINT32_MAX) return gltf_too_large(out->gltf, size, out->stream.error);
    head.size = (uint32_t)size;
    head.json_size = (uint32_t)(out->stream.file.size - sizeof head);
    return file_write(&out->stream.file, binary_head, sizeof binary_head, out->stream.error) &&
           gltf_write_data(out->gltf, &out->stream.file, out->stream.error) &&
           file_write_at(&out->stream.file, 0, &head, sizeof head, out->stream.error) &&
           file_commit(&out->stream.file, out->stream.error);
}

bool export_glb(const ExportJob *job, Error *error) {
    Gltf gltf = {0};
    Description out = {.gltf = &gltf, .stage = &gltf.stage, .stream = {.error = error}};
    bool written = stage_create(&gltf.stage, job, CAST_ALL, error) && gltf_bake(&gltf, error) &&
                   (collect_keys(&out) || error_no_memory(error)) &&
                   file_create(&out.stream.file, job->options.output, error) && write_file(&out);
    if (written) {
        stage_warn_of_spin(&gltf.stage);
        stage_warn_of_distance(&gltf.stage);
    }
    text_stream_free(&out.stream);
    ARRAY_FREE(out.meshes);
    ARRAY_FREE(out.first_accessors);
    gltf_free(&gltf);
    return written;
}
