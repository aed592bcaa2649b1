// Writes USD text. Frame k is at time code k. Each shape is written once, as a class that the parts refer to.
#include <string.h>
#include <unictype.h>
#include <unistr.h>

#include "formats/export/keys.h"
#include "formats/export/presence.h"
#include "formats/export/spool.h"

typedef struct Usd {
    Stage stage;
    Spool spool;
    Keys keys;
    Presence presence;
    TextStream stream;
    size_t next_track;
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

// USD takes Unicode's identifiers. Any other name is made into one that ends in two underscores and a number,
// as no other does. The name itself becomes the prim's display name.
static void begin_prim(Usd *usd, const char *type, const char *name, size_t number) {
    Text *text = &usd->stream.text, printable = {0};
    bool changed = !*name || strstr(name, "__");
    text_format(text, "\n\n    def %s \"", type);
    for (const char *next = name, *end = name + strlen(name); next < end;) {
        ucs4_t code;
        size_t length = (size_t)u8_mbtouc(&code, (const uint8_t *)next, (size_t)(end - next));
        bool allowed = uc_is_property_xid_continue(code),
             needs_lead = next == name && allowed && code != '_' && !uc_is_property_xid_start(code);
        if (needs_lead || !allowed) text_add_char(text, '_');
        if (allowed) text_add_bytes(text, next, length);
        changed |= needs_lead || !allowed;
        next += length;
    }
    if (changed) {
        text_format(text, "__%zu\" (\n        displayName = \"", number);
        text_add_printable(&printable, name);
        for (const char *next = text_string(&printable); *next; next++) {
            if (*next == '"' || *next == '\\') text_add_char(text, '\\');
            text_add_char(text, *next);
        }
    }
    text_add(text, changed ? "\"\n    )\n    {" : "\"\n    {");
    text->failed |= printable.failed;
    text_free(&printable);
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

static void add_color(Usd *usd, int depth, uint32_t color) {
    Vec3 linear = color_linear(color);
    add_attribute(usd, depth, "color3f[] primvars:displayColor", print_vectors, &linear, sizeof linear);
}

static void add_shapes(Usd *usd) {
    text_add(&usd->stream.text, "\nclass Scope \"Shapes\"\n{");
    for (size_t i = 0; i < usd->stage.shapes.count; i++) {
        const Tessellation *mesh = &usd->stage.shapes.items[i];
        Bounds bounds = tessellation_bounds(mesh);
        text_format(&usd->stream.text, "\n    def Mesh \"shape_%zu\"\n    {", i);
        add_faces(usd, NULL, mesh->triangles.count, (const uint32_t *)mesh->triangles.items);
        add_attribute(usd, 2, "float3[] extent", print_vectors, &bounds, sizeof bounds);
        add_attribute(usd, 2, "point3f[] points", print_vectors, mesh->positions.items,
                      mesh->positions.count * sizeof(Vec3));
        add_attribute(usd, 2, "normal3f[] normals", print_vectors, mesh->normals.items,
                      mesh->normals.count * sizeof(Vec3));
        text_add(&usd->stream.text, " (interpolation = \"vertex\")\n    }");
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

static void add_body(Usd *usd, uint32_t index) {
    const Stage *stage = &usd->stage;
    const SceneBody *body = &stage->scene->bodies.items[index];
    begin_prim(usd, "Xform", body->name, index);
    add_pose(usd, 2, body->kind == BODY_STATIC ? &stage->poses[index] : NULL, usd->keys.counts[index]);
    add_visibility(usd, presence_changes(&usd->presence, index));
    for (uint32_t i = 0; i < body->part_count; i++) {
        uint32_t part = body->first_part + i;
        Pose pose = stage_part_pose(stage, part);
        text_format(&usd->stream.text,
                    "\n        def Mesh \"part_%u\" (prepend references = </Shapes/shape_%u>)\n        {", i,
                    stage->part_shapes[part]);
        add_color(usd, 3, stage->scene->parts.items[part].color);
        if (body->trigger)
            text_format(&usd->stream.text, "\n            float[] primvars:displayOpacity = [%g]",
                        TRIGGER_OPACITY);
        if (!vec3_is_zero(pose.position) || !vec3_is_zero(quat_vector(pose.orientation)))
            add_pose(usd, 3, &(WorldPose){dvec3_from(pose.position), pose.orientation}, 1);
        begin_line(usd, 2, "}");
    }
    begin_line(usd, 1, "}");
}

static void add_cloth(Usd *usd, uint32_t index) {
    const Scene *scene = usd->stage.scene;
    const ClothSurface *surface = stage_surface(&usd->stage, index);
    begin_prim(usd, "Mesh", scene->cloths.items[index].name, scene->bodies.count + index);
    begin_line(usd, 2, "uniform bool doubleSided = 1");
    add_faces(usd, surface->face_starts, surface->face_count, surface->corners);
    add_color(usd, 2, scene->cloths.items[index].color);
    if (surface->corner_uvs) {
        begin_line(usd, 2, "texCoord2f[] primvars:st = ");
        add_tuples(usd, surface->corner_uvs, surface->corner_count, 2);
        text_add(&usd->stream.text, " (interpolation = \"faceVarying\")");
    }
    add_samples(usd, "float3[] extent", print_vectors);
    add_samples(usd, "point3f[] points", print_vectors);
    begin_line(usd, 2, "normal3f[] normals (interpolation = \"vertex\")");
    add_samples(usd, "normal3f[] normals", print_vectors);
    add_samples(usd, "vector3f[] velocities", print_vectors);
    begin_line(usd, 1, "}");
}

// The first frame also declares the tracks, which are in the order in which they are printed.
static void spool_value(Usd *usd, const void *value, size_t size) {
    if (usd->spool.frames_ended == 0 && !spool_add_track(&usd->spool, size)) usd->spool.frames.failed = true;
    if (value) text_add_bytes(&usd->spool.frames, value, size);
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
        const Tessellation *mesh = stage_cloth_mesh(stage, stage->cloths.items[i]);
        Bounds bounds = tessellation_bounds(mesh);
        size_t size = mesh->positions.count * sizeof(Vec3);
        spool_value(usd, &bounds, sizeof bounds);
        spool_value(usd, mesh->positions.items, size);
        spool_value(usd, mesh->normals.items, size);
        spool_value(usd, NULL, size);
        for (uint32_t vertex = 0; vertex < mesh->positions.count; vertex++) {
            Vec3 velocity = stage_cloth_velocity(stage, stage->cloths.items[i], vertex);
            text_add_bytes(&usd->spool.frames, &velocity, sizeof velocity);
        }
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
    for (size_t i = 0; i < stage->bodies.count; i++) add_body(usd, stage->bodies.items[i]);
    for (size_t i = 0; i < stage->cloths.count; i++) add_cloth(usd, stage->cloths.items[i]);
    text_add(&usd->stream.text, "\n}\n");
    return text_stream_flush(&usd->stream) && file_commit(&usd->stream.file, usd->stream.error);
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
