#include "formats/export/obj.h"

#include <unistd.h>

#include "formats/export/receipt.h"
#include "formats/export/sidecars.h"

enum { NORMAL_DECIMALS = 5, FEWEST_DIGITS = 4 };
#define UV_OF_VERTEX (NO_INDEX - 1)

typedef struct Obj {
    Stage *stage;
    TextStream *stream;
    bool one_object;
    uint64_t vertices, uvs; // written before the present mesh
    uint32_t paint;         // in use
} Obj;

static void end_line(Obj *obj) {
    text_add_char(&obj->stream->text, '\n');
    text_stream_drain(obj->stream);
}

static void add_name(Obj *obj, const char *name) {
    text_add(&obj->stream->text, obj->one_object ? "g " : "o ");
    stage_add_word(&obj->stream->text, name);
    end_line(obj);
    obj->paint = NO_INDEX;
}

// Only a file with some material has paints at all.
static void use_paint(Obj *obj, uint32_t paint) {
    if (paint == obj->paint || !palette_has_materials(&obj->stage->palette)) return;
    obj->paint = paint;
    text_add(&obj->stream->text, "usemtl ");
    sidecars_add_paint_name(&obj->stream->text, obj->stage, paint);
    end_line(obj);
}

static void add_numbers(Obj *obj, const char *keyword, const double *numbers, size_t count, int decimals) {
    text_add(&obj->stream->text, keyword);
    for (size_t i = 0; i < count; i++) {
        text_add_char(&obj->stream->text, ' ');
        text_add_number(&obj->stream->text, numbers[i], decimals);
    }
    end_line(obj);
}

// A cache moves the vertices, so its mesh has no normals: they would stay as they were.
static void add_vertex(Obj *obj, DVec3 place, Vec3 normal) {
    add_numbers(obj, "v", (const double[]){place.x, place.y, place.z}, 3, obj->stage->decimals);
    if (!obj->one_object)
        add_numbers(obj, "vn", (const double[]){(double)normal.x, (double)normal.y, (double)normal.z}, 3,
                    NORMAL_DECIMALS);
}

// `first_uv` is that of the first corner, or NO_INDEX; or UV_OF_VERTEX, where each vertex has its own.
static void add_face(Obj *obj, const uint32_t *corners, uint32_t count, uint32_t first_uv) {
    Text *text = &obj->stream->text;
    text_add_char(text, 'f');
    for (uint32_t i = 0; i < count; i++) {
        text_add_char(text, ' ');
        text_add_integer(text, obj->vertices + corners[i] + 1);
        if (first_uv != NO_INDEX || !obj->one_object) text_add_char(text, '/');
        if (first_uv != NO_INDEX)
            text_add_integer(text, obj->uvs + (first_uv == UV_OF_VERTEX ? corners[i] : first_uv + i) + 1);
        if (obj->one_object) continue;
        text_add_char(text, '/');
        text_add_integer(text, obj->vertices + corners[i] + 1);
    }
    end_line(obj);
}

static void add_cloth(Obj *obj, uint32_t cloth) {
    Stage *stage = obj->stage;
    const ClothSurface *surface = stage_surface(stage, cloth);
    const Tessellation *mesh = &stage_cloth_mesh(stage, cloth)->shape;
    const float *uvs = surface->corner_uvs;
    add_name(obj, stage->scene->cloths.items[cloth].name);
    for (uint32_t i = 0; i < surface->vertex_count; i++)
        add_vertex(obj, stage_cloth_point(stage, cloth, i), mesh->normals.items[i]);
    for (size_t i = 0; uvs && i < surface->corner_count; i++)
        add_numbers(obj, "vt", (const double[]){(double)uvs[2 * i], (double)uvs[2 * i + 1]}, 2,
                    TEXT_EXACT_FLOAT);
    for (uint32_t i = 0; i < surface->face_count; i++) {
        uint32_t start = surface->face_starts[i];
        use_paint(obj, palette_paint(surface->face_materials ? surface->face_materials[i] : NO_INDEX,
                                     stage->scene->cloths.items[cloth].color));
        add_face(obj, surface->corners + start, surface->face_starts[i + 1] - start, uvs ? start : NO_INDEX);
    }
    obj->vertices += surface->vertex_count;
    obj->uvs += uvs ? surface->corner_count : 0;
}

// After its vertices.
static void add_triangles(Obj *obj, const DrawnMesh *mesh, uint32_t paint) {
    for (size_t i = 0; i < mesh->uvs.count; i++)
        add_numbers(obj, "vt", (const double[]){(double)mesh->uvs.items[i].u, (double)mesh->uvs.items[i].v}, 2,
                    TEXT_EXACT_FLOAT);
    for (const LookSlot *slot = mesh->slots.items; slot < mesh->slots.items + mesh->slots.count; slot++)
        for (uint32_t i = slot->first; i < slot->first + slot->count; i++) {
            use_paint(obj, palette_paint(slot->material, paint));
            add_face(obj, mesh->shape.triangles.items[i].corners, 3, mesh->uvs.count ? UV_OF_VERTEX : NO_INDEX);
        }
    obj->vertices += mesh->shape.positions.count;
    obj->uvs += mesh->uvs.count;
}

static void add_body(Obj *obj, uint32_t body) {
    const Stage *stage = obj->stage;
    add_name(obj, stage->scene->bodies.items[body].name);
    for (uint32_t p = 0; p < stage_part_count(stage, body); p++) {
        StagePart part = stage_part(stage, body, p);
        Quat turn = quat_mul(stage->poses[body].orientation, part.pose.orientation);
        for (uint32_t i = 0; i < part.mesh->shape.positions.count; i++)
            add_vertex(obj, stage_part_point(stage, body, &part, i),
                       quat_rotate(turn, part.mesh->shape.normals.items[i]));
        add_triangles(obj, part.mesh, part.paint);
    }
}

static void add_character(Obj *obj, uint32_t index) {
    const SceneCharacter *character = &obj->stage->scene->characters.items[index];
    const DrawnMesh *mesh = stage_character_mesh(obj->stage, index);
    add_name(obj, character->name);
    for (size_t i = 0; i < mesh->shape.positions.count; i++)
        add_vertex(obj, dvec3_from(mesh->shape.positions.items[i]), mesh->shape.normals.items[i]);
    add_triangles(obj, mesh, character->color);
}

bool obj_write(Stage *stage, bool one_object, const char *path, TextStream *stream) {
    Obj obj = {.stage = stage, .stream = stream, .one_object = one_object};
    text_add(&stream->text, "# Exported by topple\n");
    if (palette_has_materials(&stage->palette)) {
        text_add(&stream->text, "mtllib ");
        sidecars_add_library_name(&stream->text, path);
        end_line(&obj);
    }
    if (one_object) text_add(&stream->text, "s 1\n");
    for (size_t i = 0; i < stage->cloths.count; i++) add_cloth(&obj, stage->cloths.items[i]);
    for (size_t i = 0; i < stage->bodies.count; i++) {
        uint32_t body = stage->bodies.items[i];
        if (one_object || !stage->sample->bodies[body].disabled) add_body(&obj, body);
    }
    for (size_t i = 0; i < stage->characters.count; i++) add_character(&obj, stage->characters.items[i]);
    return text_stream_flush(stream);
}

// With no receipt for a file that the user has named.
static bool write_frame(Stage *stage, uint32_t frame, const char *path, Receipt *receipt, Error *error) {
    TextStream stream = {.error = error};
    bool written = stage_go_to(stage, frame, error) && file_create(&stream.file, path, error) &&
                   obj_write(stage, false, stage->job->options.output, &stream) &&
                   (receipt ? receipt_commit(receipt, &stream.file, error) : file_commit(&stream.file, error));
    text_stream_free(&stream);
    return written;
}

// NAME_0000.obj and so on, all equally long. NULL with the error set.
static const char *name_frame(const ExportJob *job, uint32_t frame, Text *path, Error *error) {
    const char *output = job->options.output, *ending = file_ending(output);
    int digits = snprintf(NULL, 0, "%u", job->frame_count - 1);
    path->count = 0;
    text_format(path, "%.*s_%0*u%s", (int)(ending - output), output,
                digits < FEWEST_DIGITS ? FEWEST_DIGITS : digits, frame, ending);
    if (path->failed) error_no_memory(error);
    return path->failed ? NULL : path->items;
}

// No frame is written unless all may be. A single one takes the output's own name, which leaves a sequence of
// none.
static bool write_frames(Stage *stage, Error *error) {
    const ExportJob *job = stage->job;
    const Provenance *inputs = &job->header->provenance;
    uint32_t numbered = job->frame_count > 1 ? job->frame_count : 0;
    Receipt receipt = {0};
    Text path = {0};
    text_format(&path, "%s.frames", job->options.output);
    bool fine = path.failed ? error_no_memory(error) : receipt_open(&receipt, path.items, error);
    for (uint32_t frame = 0; fine && frame < numbered; frame++)
        fine = name_frame(job, frame, &path, error) && provenance_spare(inputs, path.items, error) &&
               receipt_allows(&receipt, path.items,
                              "move or delete the old frames, or give the new ones another name", error);
    fine = fine && sidecars_write(stage, job->options.output, true, error);
    for (uint32_t frame = 0; fine && frame < numbered; frame++)
        fine = name_frame(job, frame, &path, error) && write_frame(stage, frame, path.items, &receipt, error);
    fine = fine && (numbered || write_frame(stage, 0, job->options.output, NULL, error));
    fine = fine && receipt_close(&receipt, inputs, error) && name_frame(job, numbered, &path, error);
    if (fine && access(path.items, F_OK) == 0)
        text_format(job->warnings,
                    "%s is no frame of this export, but is not as topple wrote it and was left alone\n",
                    path.items);
    receipt_free(&receipt);
    text_free(&path);
    return fine;
}

bool export_obj(const ExportJob *job, Error *error) {
    Stage stage;
    bool written = stage_create(&stage, job, CAST_ALL, error) && write_frames(&stage, error);
    stage_free(&stage);
    return written;
}
