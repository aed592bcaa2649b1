// Writes USD text. Frame k is at time code k. Each shape is written once, as a class that the parts refer to.
#include <string.h>

#include "formats/export/keys.h"
#include "formats/export/presence.h"
#include "formats/export/sidecars.h"
#include "formats/export/spool.h"
#include "formats/export/usd_materials.h"
#include "formats/export/usd_prims.h"

#define BINDING_SCHEMA "prepend apiSchemas = [\"MaterialBindingAPI\"]"

typedef struct Usd {
    Stage stage;
    Spool spool;
    Keys keys;
    Presence presence;
    TextStream stream;
    size_t next_track;
    bool in_world; // and past the shapes, which cannot refer to materials
} Usd;

// Prints an attribute's value from `size` bytes.
typedef void ValuePrinter(Usd *usd, const void *value, size_t size);

static void separate(Usd *usd, size_t index) {
    text_stream_drain(&usd->stream);
    if (index) text_add_bytes(&usd->stream.text, ", ", 2);
}

static void add_tuple(Usd *usd, const float *floats, size_t count) {
    text_add_char(&usd->stream.text, '(');
    for (size_t i = 0; i < count; i++) {
        separate(usd, i);
        text_add_number(&usd->stream.text, (double)floats[i], TEXT_EXACT_FLOAT);
    }
    text_add_char(&usd->stream.text, ')');
}

static void add_tuples(Usd *usd, const float *floats, size_t count, size_t width) {
    text_add_char(&usd->stream.text, '[');
    for (size_t i = 0; i < count; i++) {
        separate(usd, i);
        add_tuple(usd, floats + i * width, width);
    }
    text_add_char(&usd->stream.text, ']');
}

static void print_vectors(Usd *usd, const void *value, size_t size) {
    add_tuples(usd, value, size / sizeof(Vec3), 3);
}

static void print_place(Usd *usd, const void *value, size_t size) {
    double coordinates[3];
    memcpy(coordinates, value, size);
    text_add_char(&usd->stream.text, '(');
    for (size_t i = 0; i < COUNT_OF(coordinates); i++) {
        separate(usd, i);
        text_add_number(&usd->stream.text, coordinates[i], usd->stage.decimals);
    }
    text_add_char(&usd->stream.text, ')');
}

// USD takes the angle from w alone, which as a float cannot tell a thousandth of a radian from none.
static void print_orientation(Usd *usd, const void *value, size_t size) {
    enum { W_DECIMALS = 13, AXIS_DECIMALS = 8 };
    Quat q;
    memcpy(&q, value, size);
    DVec3 axis = dvec3_from(quat_vector(q));
    double w = (double)q.w, length = sqrt(w * w + dvec3_dot(axis, axis));
    const double numbers[] = {w, axis.x, axis.y, axis.z};
    text_add_char(&usd->stream.text, '(');
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        separate(usd, i);
        text_add_number(&usd->stream.text, numbers[i] / length, i ? AXIS_DECIMALS : W_DECIMALS);
    }
    text_add_char(&usd->stream.text, ')');
}

static void begin_line(Usd *usd, int depth, const char *start) {
    text_format(&usd->stream.text, "\n%*s%s", 4 * depth, "", start);
}

static void add_attribute(Usd *usd, int depth, const char *declaration, ValuePrinter *print, const void *value,
                          size_t size) {
    begin_line(usd, depth, declaration);
    text_add(&usd->stream.text, " = ");
    print(usd, value, size);
}

// Of the next track in the spool, which has `count` keys for each frame.
static void add_keys(Usd *usd, const char *declaration, ValuePrinter *print, uint32_t count) {
    size_t track = usd->next_track++, size = usd->spool.tracks.items[track].item_size / count;
    begin_line(usd, 2, declaration);
    text_add(&usd->stream.text, ".timeSamples = {");
    for (uint32_t frame = 0; !usd->stream.failed && frame < usd->spool.frame_count; frame++) {
        const char *values = spool_item(&usd->spool, track, frame, usd->stream.error);
        usd->stream.failed = !values;
        for (uint32_t key = frame ? 0 : count - 1; values && key < count; key++) {
            text_add(&usd->stream.text, "\n            ");
            text_add_number(&usd->stream.text, frame - 1.0 + (key + 1.0) / count, KEYS_LEVELS);
            text_add(&usd->stream.text, ": ");
            print(usd, values + key * size, size);
            text_add_char(&usd->stream.text, ',');
        }
    }
    begin_line(usd, 2, "}");
}

static void add_samples(Usd *usd, const char *declaration, ValuePrinter *print) {
    add_keys(usd, declaration, print, 1);
}

// `starts` is NULL for triangles.
static void add_faces(Usd *usd, const uint32_t *starts, size_t face_count, const uint32_t *corners) {
    begin_line(usd, 2, "uniform token subdivisionScheme = \"none\"");
    begin_line(usd, 2, "int[] faceVertexCounts = [");
    for (size_t i = 0; i < face_count; i++) {
        separate(usd, i);
        text_add_integer(&usd->stream.text, starts ? starts[i + 1] - starts[i] : 3);
    }
    text_add_char(&usd->stream.text, ']');
    begin_line(usd, 2, "int[] faceVertexIndices = [");
    for (size_t i = 0; i < (starts ? starts[face_count] : 3 * face_count); i++) {
        separate(usd, i);
        text_add_integer(&usd->stream.text, corners[i]);
    }
    text_add_char(&usd->stream.text, ']');
}

static void add_uvs(Usd *usd, const void *uvs, size_t count, const char *interpolation) {
    if (!count) return;
    begin_line(usd, 2, "texCoord2f[] primvars:st = ");
    add_tuples(usd, uvs, count, 2);
    text_format(&usd->stream.text, " (interpolation = \"%s\")", interpolation);
}

// A mesh of several slots has a subset for each. A cloth's are of its faces, and others' of their triangles.
static void add_subsets(Usd *usd, const DrawnMesh *mesh, const ClothSurface *surface) {
    if (mesh->slots.count < 2) return;
    begin_line(usd, 2, "uniform token subsetFamily:materialBind:familyType = \"nonOverlapping\"");
    for (size_t i = 0; i < mesh->slots.count; i++) {
        LookSlot slot = mesh->slots.items[i];
        uint32_t paint = palette_paint(slot.material, 0);
        bool binds = usd->in_world && slot.material != NO_INDEX;
        text_format(&usd->stream.text, "\n        def GeomSubset \"slot_%zu\"%s\n        {", i,
                    binds ? " (" BINDING_SCHEMA ")" : "");
        begin_line(usd, 3, "uniform token elementType = \"face\"");
        begin_line(usd, 3, "uniform token familyName = \"materialBind\"");
        begin_line(usd, 3, "int[] indices = [");
        for (uint32_t k = 0, count = 0; k < (surface ? surface->face_count : slot.count); k++) {
            if (surface && surface->face_materials[k] != slot.material) continue;
            separate(usd, count++);
            text_add_integer(&usd->stream.text, surface ? k : slot.first + k);
        }
        text_add_char(&usd->stream.text, ']');
        if (binds) usd_add_binding(&usd->stream.text, &usd->stage, 3, paint);
        begin_line(usd, 2, "}");
    }
}

// Whether one material covers it.
static bool is_bound(const DrawnMesh *mesh, uint32_t paint) {
    return mesh->slots.count == 1 && palette_paint(mesh->slots.items->material, paint) & PAINT_MATERIAL;
}

static void add_paint(Usd *usd, int depth, const DrawnMesh *mesh, uint32_t own) {
    uint32_t paint = is_bound(mesh, own) ? palette_paint(mesh->slots.items->material, own) : own;
    Vec3 color = stage_material(&usd->stage, paint).color;
    add_attribute(usd, depth, "color3f[] primvars:displayColor", print_vectors, &color, sizeof color);
    if (is_bound(mesh, own)) usd_add_binding(&usd->stream.text, &usd->stage, depth, paint);
}

static void add_shapes(Usd *usd) {
    text_add(&usd->stream.text, "\nclass Scope \"Shapes\"\n{");
    for (size_t i = 0; i < usd->stage.shapes.count; i++) {
        const DrawnMesh *drawn = &usd->stage.shapes.items[i];
        const Tessellation *mesh = &drawn->shape;
        Bounds bounds = tessellation_bounds(mesh);
        text_format(&usd->stream.text, "\n    def Mesh \"shape_%zu\"\n    {", i);
        add_faces(usd, NULL, mesh->triangles.count, (const uint32_t *)mesh->triangles.items);
        add_attribute(usd, 2, "float3[] extent", print_vectors, &bounds, sizeof bounds);
        add_attribute(usd, 2, "point3f[] points", print_vectors, mesh->positions.items,
                      mesh->positions.count * sizeof(Vec3));
        add_attribute(usd, 2, "normal3f[] normals", print_vectors, mesh->normals.items,
                      mesh->normals.count * sizeof(Vec3));
        text_add(&usd->stream.text, " (interpolation = \"vertex\")");
        add_uvs(usd, drawn->uvs.items, drawn->uvs.count, "vertex");
        add_subsets(usd, drawn, NULL);
        begin_line(usd, 1, "}");
    }
    text_add(&usd->stream.text, "\n}\n");
}

// With NULL, the pose is in the spool's next two tracks, with so many keys for each frame.
static void add_pose(Usd *usd, int depth, const WorldPose *pose, uint32_t key_count) {
    static const char TRANSLATE[] = "double3 xformOp:translate", ORIENT[] = "quatd xformOp:orient";
    if (pose) {
        add_attribute(usd, depth, TRANSLATE, print_place, &pose->position, sizeof pose->position);
        add_attribute(usd, depth, ORIENT, print_orientation, &pose->orientation, sizeof pose->orientation);
    } else {
        add_keys(usd, TRANSLATE, print_place, key_count);
        add_keys(usd, ORIENT, print_orientation, key_count);
    }
    begin_line(usd, depth, "uniform token[] xformOpOrder = [\"xformOp:translate\", \"xformOp:orient\"]");
}

static void add_visibility(Usd *usd, PresenceChanges changes) {
    if (!changes.count) return;
    begin_line(usd, 2, "token visibility.timeSamples = {");
    if (!presence_starts_hidden(changes)) begin_line(usd, 3, "0: \"inherited\",");
    for (size_t i = 0; i < changes.count; i++) {
        begin_line(usd, 3, "");
        text_format(&usd->stream.text, "%u: \"%s\",", changes.items[i].frame,
                    i % 2 ? "inherited" : "invisible");
    }
    begin_line(usd, 2, "}");
}

static void add_part(Usd *usd, uint32_t number, StagePart part) {
    Text *text = &usd->stream.text;
    text_format(text, "\n        def Mesh \"part_%u\" (%sprepend references = </Shapes/shape_%u>)\n        {",
                number, is_bound(part.mesh, part.paint) ? BINDING_SCHEMA "; " : "", part.shape);
    add_paint(usd, 3, part.mesh, part.paint);
    if (part.paint & PAINT_TRIGGER)
        text_format(text, "\n            float[] primvars:displayOpacity = [%g]", TRIGGER_OPACITY);
    if (!vec3_is_zero(part.pose.position) || !vec3_is_zero(quat_vector(part.pose.orientation)))
        add_pose(usd, 3, &(WorldPose){dvec3_from(part.pose.position), part.pose.orientation}, 1);
    for (size_t i = 0; part.mesh->slots.count > 1 && i < part.mesh->slots.count; i++) {
        uint32_t paint = palette_paint(part.mesh->slots.items[i].material, part.paint);
        if (!(paint & PAINT_MATERIAL)) continue;
        text_format(text, "\n            over \"slot_%zu\" (" BINDING_SCHEMA ")\n            {", i);
        usd_add_binding(text, &usd->stage, 4, paint);
        begin_line(usd, 3, "}");
    }
    begin_line(usd, 2, "}");
}

static void add_body(Usd *usd, uint32_t index) {
    const Stage *stage = &usd->stage;
    const SceneBody *body = &stage->scene->bodies.items[index];
    usd_begin_prim(&usd->stream.text,
                   (UsdPrim){.type = "Xform", .name = body->name, .number = index, .depth = 1});
    add_pose(usd, 2, body->kind == BODY_STATIC ? &stage->poses[index] : NULL, usd->keys.counts[index]);
    add_visibility(usd, presence_changes(&usd->presence, index));
    for (uint32_t i = 0; i < stage_part_count(stage, index); i++) add_part(usd, i, stage_part(stage, index, i));
    begin_line(usd, 1, "}");
}

// It takes the spool's next three tracks.
static void begin_deforming(Usd *usd, const char *name, size_t number, const DrawnMesh *mesh, uint32_t color) {
    usd_begin_prim(&usd->stream.text, (UsdPrim){"Mesh", name, number, 1, false, is_bound(mesh, color)});
    begin_line(usd, 2, "uniform bool doubleSided = 1");
    add_paint(usd, 2, mesh, color);
    add_samples(usd, "float3[] extent", print_vectors);
    add_samples(usd, "point3f[] points", print_vectors);
    begin_line(usd, 2, "normal3f[] normals (interpolation = \"vertex\")");
    add_samples(usd, "normal3f[] normals", print_vectors);
}

static void add_cloth(Usd *usd, uint32_t index) {
    const Scene *scene = usd->stage.scene;
    const SceneCloth *cloth = &scene->cloths.items[index];
    const ClothSurface *surface = stage_surface(&usd->stage, index);
    const DrawnMesh *mesh = &usd->stage.surfaces[cloth->surface];
    begin_deforming(usd, cloth->name, scene->bodies.count + index, mesh, cloth->color);
    add_faces(usd, surface->face_starts, surface->face_count, surface->corners);
    add_uvs(usd, surface->corner_uvs, surface->corner_uvs ? surface->corner_count : 0, "faceVarying");
    add_samples(usd, "vector3f[] velocities", print_vectors);
    add_subsets(usd, mesh, surface);
    begin_line(usd, 1, "}");
}

static void add_character(Usd *usd, uint32_t index) {
    const Scene *scene = usd->stage.scene;
    const SceneCharacter *character = &scene->characters.items[index];
    const DrawnMesh *mesh = &usd->stage.skins[character->rig];
    begin_deforming(usd, character->name, scene->bodies.count + scene->cloths.count + index, mesh,
                    character->color);
    add_faces(usd, NULL, mesh->shape.triangles.count, (const uint32_t *)mesh->shape.triangles.items);
    add_uvs(usd, mesh->uvs.items, mesh->uvs.count, "vertex");
    add_subsets(usd, mesh, NULL);
    begin_line(usd, 1, "}");
}

// The first frame also declares the tracks, which are in the order in which they are printed.
static void spool_value(Usd *usd, const void *value, size_t size) {
    if (usd->spool.frames_ended == 0 && !spool_add_track(&usd->spool, size)) usd->spool.frames.failed = true;
    if (value) text_add_bytes(&usd->spool.frames, value, size);
}

static void spool_mesh(Usd *usd, const Tessellation *mesh, size_t count) {
    Bounds bounds = tessellation_bounds(mesh);
    spool_value(usd, &bounds, sizeof bounds);
    spool_value(usd, mesh->positions.items, count * sizeof(Vec3));
    spool_value(usd, mesh->normals.items, count * sizeof(Vec3));
}

static void spool_frame(Usd *usd) {
    Stage *stage = &usd->stage;
    for (size_t i = stage->static_count; i < stage->bodies.count; i++) {
        const WorldPose *poses = keys_of(&usd->keys, stage->bodies.items[i]);
        uint32_t count = usd->keys.counts[stage->bodies.items[i]];
        spool_value(usd, NULL, count * sizeof(DVec3));
        for (uint32_t k = 0; k < count; k++)
            text_add_bytes(&usd->spool.frames, &poses[k].position, sizeof(DVec3));
        spool_value(usd, NULL, count * sizeof(Quat));
        for (uint32_t k = 0; k < count; k++)
            text_add_bytes(&usd->spool.frames, &poses[k].orientation, sizeof(Quat));
    }
    for (size_t i = 0; i < stage->cloths.count; i++) {
        uint32_t count = stage_surface(stage, stage->cloths.items[i])->vertex_count;
        spool_mesh(usd, &stage_cloth_mesh(stage, stage->cloths.items[i])->shape, count);
        spool_value(usd, NULL, count * sizeof(Vec3));
        for (uint32_t vertex = 0; vertex < count; vertex++) {
            Vec3 velocity = stage_cloth_velocity(stage, stage->cloths.items[i], vertex);
            text_add_bytes(&usd->spool.frames, &velocity, sizeof velocity);
        }
    }
    for (size_t i = 0; i < stage->characters.count; i++) {
        const Tessellation *mesh = &stage_character_mesh(stage, stage->characters.items[i])->shape;
        spool_mesh(usd, mesh, mesh->positions.count);
    }
}

static bool bake(Usd *usd) {
    if (!keys_plan(&usd->keys, &usd->stage, usd->stream.error)) return false;
    for (uint32_t frame = 0; frame < usd->spool.frame_count; frame++) {
        if (!keys_go_to(&usd->keys, &usd->stage, frame, usd->stream.error) ||
            !presence_note(&usd->presence, &usd->stage, frame, usd->stream.error))
            return false;
        spool_frame(usd);
        if (!spool_end_frame(&usd->spool, usd->stream.error)) return false;
    }
    return true;
}

static bool write_file(Usd *usd) {
    const Stage *stage = &usd->stage;
    ExportOptions options = stage->job->options;
    const struct {
        const char *key;
        double value;
    } settings[] = {{"metersPerUnit", 1 / options.scale},
                    {"startTimeCode", 0},
                    {"endTimeCode", usd->spool.frame_count - 1},
                    {"timeCodesPerSecond", options.fps},
                    {"framesPerSecond", options.fps}};
    text_format(&usd->stream.text, "#usda 1.0\n(\n    defaultPrim = \"World\"\n    upAxis = \"%c\"",
                options.up == UP_Z ? 'Z' : 'Y');
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        text_format(&usd->stream.text, "\n    %s = ", settings[i].key);
        text_add_number(&usd->stream.text, settings[i].value, TEXT_EXACT_DOUBLE);
    }
    text_add(&usd->stream.text, "\n)\n");
    add_shapes(usd);
    text_add(&usd->stream.text, "\ndef Xform \"World\"\n{");
    usd->in_world = true;
    for (size_t i = 0; i < stage->bodies.count; i++) add_body(usd, stage->bodies.items[i]);
    for (size_t i = 0; i < stage->cloths.count; i++) add_cloth(usd, stage->cloths.items[i]);
    for (size_t i = 0; i < stage->characters.count; i++) add_character(usd, stage->characters.items[i]);
    usd_add_materials(&usd->stream.text, stage);
    text_add(&usd->stream.text, "\n}\n");
    return text_stream_flush(&usd->stream) && sidecars_write(stage, options.output, false, usd->stream.error) &&
           file_commit(&usd->stream.file, usd->stream.error);
}

bool export_usda(const ExportJob *job, Error *error) {
    Usd usd = {.spool = {.frame_count = job->frame_count}, .stream = {.error = error}};
    bool written = stage_create(&usd.stage, job, CAST_ALL, error) &&
                   file_create(&usd.stream.file, job->options.output, error) &&
                   spool_open(&usd.spool, job->options.output, error) && bake(&usd) && write_file(&usd);
    if (written) stage_warn_of_spin(&usd.stage);
    if (written && usd.stage.cloths.count) stage_warn_of_distance(&usd.stage);
    text_stream_free(&usd.stream);
    spool_free(&usd.spool);
    keys_free(&usd.keys);
    presence_free(&usd.presence);
    stage_free(&usd.stage);
    return written;
}
