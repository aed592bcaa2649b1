// Wavefront OBJ: vertices with their colours, UVs, normals, polygons, lines, groups and the names of materials.
// Other statements are passed over.
#include "formats/asset/mesh.h"
#include "formats/asset/scan.h"

#include <string.h>

typedef struct ObjReader {
    MeshFile *mesh;
    Error *error;
    uint32_t line;
    ARRAY(float) uvs;
    IndexArray uv_corners;     // NO_INDEX on a face that lacks a UV
    IndexArray open_groups[2]; // of `g` and of `o`
    float brightest;
    ARRAY(Vec3) normals;
    MeshGroupArray named[2]; // by whole names, of `g` and of `o`
    MeshGroupArray painted;  // by `usemtl`
} ObjReader;

// After the place comes a weight, which is ignored, or a colour.
static bool read_vertex(ObjReader *reader, Span rest) {
    float values[3];
    if (!scan_three(&rest, reader->line, values, reader->error)) return false;
    if (!ARRAY_PUSH(reader->mesh->vertices, (Vec3){values[0], values[1], values[2]}))
        return error_no_memory(reader->error);
    int more = 0;
    for (Span ahead = rest, word; scan_word(&ahead, &word);) more++;
    if (more < 3) return true;
    if (!scan_three(&rest, reader->line, values, reader->error)) return false;
    float grey = vec3_largest((Vec3){values[0], values[1], values[2]});
    reader->brightest = float_max(reader->brightest, grey);
    return ARRAY_PUSH(reader->mesh->vertex_greys, grey) || error_no_memory(reader->error);
}

static bool read_uv(ObjReader *reader, Span rest) {
    for (int i = 0; i < 2; i++) {
        Span word;
        double value = 0;
        if ((scan_word(&rest, &word) || i == 0) && !scan_number(word, reader->line, &value, reader->error))
            return false;
        if (!ARRAY_PUSH(reader->uvs, (float)value)) return error_no_memory(reader->error);
    }
    return true;
}

// Only looks have a use for normals, and they can do without. So one that is wrong counts as none.
static bool read_normal(ObjReader *reader, Span rest) {
    float values[3] = {0};
    Error error = {0};
    bool sound = scan_three(&rest, reader->line, values, &error);
    error_clear(&error);
    return ARRAY_PUSH(reader->normals, sound ? (Vec3){values[0], values[1], values[2]} : (Vec3){0}) ||
           error_no_memory(reader->error);
}

// `word` is what follows the second slash.
static bool add_corner_normal(ObjReader *reader, Span word) {
    MeshFile *mesh = reader->mesh;
    double value, count = (double)reader->normals.count;
    if (!word.length || !scan_is_number(word, &value) || fabs(value) < 1 || fabs(value) > count) return true;
    while (mesh->corner_normals.count + 1 < mesh->corners.count)
        if (!ARRAY_PUSH(mesh->corner_normals, (Vec3){0})) return error_no_memory(reader->error);
    return ARRAY_PUSH(mesh->corner_normals,
                      reader->normals.items[(size_t)(value < 0 ? count + value : value - 1)]) ||
           error_no_memory(reader->error);
}

// Takes the part up to a slash off the word. Indices count from 1, or back from the last one so far.
static bool read_index(ObjReader *reader, Span *word, size_t count, IndexArray *indices) {
    const char *slash = memchr(word->text, '/', word->length);
    Span part = {word->text, slash ? (size_t)(slash - word->text) : word->length};
    *word = slash ? (Span){slash + 1, word->length - part.length - 1} : (Span){word->text, 0};
    double value;
    if (!scan_number(part, reader->line, &value, reader->error)) return false;
    double index = value < 0 ? (double)count + value : value - 1;
    if (index < 0 || index != floor(index))
        return error_set(reader->error, ERROR_INPUT, "line %u: there is no index %.*s; they count from 1",
                         reader->line, scan_shown(part), part.text);
    return ARRAY_PUSH(*indices, (uint32_t)index) || error_no_memory(reader->error);
}

static bool read_face(ObjReader *reader, Span rest) {
    MeshFile *mesh = reader->mesh;
    size_t first = mesh->corners.count;
    for (Span word; scan_word(&rest, &word);) {
        if (!read_index(reader, &word, mesh->vertices.count, &mesh->corners)) return false;
        if (word.length && word.text[0] == '/')
            word = (Span){word.text + 1, word.length - 1};
        else if (word.length && !read_index(reader, &word, reader->uvs.count / 2, &reader->uv_corners))
            return false;
        if (!add_corner_normal(reader, word)) return false;
    }
    IndexArray *uv_corners = &reader->uv_corners;
    if (uv_corners->count < mesh->corners.count) uv_corners->count = first;
    while (uv_corners->count < mesh->corners.count)
        if (!ARRAY_PUSH(*uv_corners, NO_INDEX)) return error_no_memory(reader->error);
    if (mesh_close_face(mesh, reader->error)) return true;
    return reader->error->kind == ERROR_INPUT &&
           error_set(reader->error, ERROR_INPUT, "line %u: %s", reader->line, error_message(reader->error));
}

static bool read_line(ObjReader *reader, Span rest) {
    IndexArray *lines = &reader->mesh->lines;
    size_t first = lines->count;
    for (Span word; scan_word(&rest, &word);) {
        if (lines->count >= first + 2 && !ARRAY_PUSH(*lines, lines->items[lines->count - 1]))
            return error_no_memory(reader->error);
        if (!read_index(reader, &word, reader->mesh->vertices.count, lines)) return false;
    }
    lines->count -= lines->count % 2;
    return true;
}

static void close_groups(MeshFile *mesh, IndexArray *open) {
    for (size_t i = 0; i < open->count; i++)
        mesh->groups.items[open->items[i]].face_end = mesh_face_count(mesh);
    open->count = 0;
}

static const char *keep_name(ObjReader *reader, Span name) {
    name = scan_trim(name);
    char *copy = arena_allocate(&reader->mesh->arena, name.length + 1, 1);
    return copy ? memcpy(copy, name.text, name.length) : NULL;
}

static bool open_group(ObjReader *reader, Span name, IndexArray *open) {
    MeshFile *mesh = reader->mesh;
    const char *kept = keep_name(reader, name);
    return (kept && ARRAY_PUSH(*open, (uint32_t)mesh->groups.count) &&
            ARRAY_PUSH(mesh->groups, (MeshGroup){.name = kept, .first_face = mesh_face_count(mesh)})) ||
           error_no_memory(reader->error);
}

// The format has several names on a line, but exporters also write one name with spaces. Both are kept.
static bool read_groups(ObjReader *reader, Span rest, IndexArray *open) {
    Span whole = scan_trim(rest), word;
    close_groups(reader->mesh, open);
    while (scan_word(&rest, &word))
        if (word.length != whole.length && !open_group(reader, word, open)) return false;
    return whole.length == 0 || open_group(reader, whole, open);
}

static void end_run(const ObjReader *reader, MeshGroupArray *runs) {
    if (!runs->count) return;
    MeshGroup *last = &runs->items[runs->count - 1];
    last->face_end = mesh_face_count(reader->mesh);
    runs->count -= last->face_end == last->first_face;
}

static bool begin_run(ObjReader *reader, Span name, MeshGroupArray *runs) {
    end_run(reader, runs);
    const char *kept = keep_name(reader, name);
    return (kept && ARRAY_PUSH(*runs, (MeshGroup){kept, mesh_face_count(reader->mesh), 0})) ||
           error_no_memory(reader->error);
}

static bool read_library(ObjReader *reader, Span rest) {
    const char *kept = keep_name(reader, rest);
    return (kept && ARRAY_PUSH(reader->mesh->libraries, kept)) || error_no_memory(reader->error);
}

static bool read_statement(ObjReader *reader, Span line) {
    // Some exporters number their materials with a hash.
    Span whole = line, first;
    if (scan_word(&whole, &first) && scan_equals(first, "usemtl"))
        return begin_run(reader, whole, &reader->painted);
    const char *comment = memchr(line.text, '#', line.length);
    if (comment) line.length = (size_t)(comment - line.text);
    Span word;
    if (!scan_word(&line, &word)) return true;
    if (scan_equals(word, "v")) return read_vertex(reader, line);
    if (scan_equals(word, "f")) return read_face(reader, line);
    if (scan_equals(word, "l")) return read_line(reader, line);
    if (scan_equals(word, "vt")) return read_uv(reader, line);
    if (scan_equals(word, "vn")) return read_normal(reader, line);
    if (scan_equals(word, "mtllib")) return read_library(reader, line);
    bool object = scan_equals(word, "o");
    return !(object || scan_equals(word, "g")) || (read_groups(reader, line, &reader->open_groups[object]) &&
                                                   begin_run(reader, line, &reader->named[object]));
}

static int compare_runs(const void *a, const void *b) {
    return strcmp(((const MeshGroup *)a)->name, ((const MeshGroup *)b)->name);
}

static bool list_materials(ObjReader *reader) {
    MeshFile *mesh = reader->mesh;
    end_run(reader, &reader->painted);
    MeshGroup *runs = reader->painted.items;
    size_t count = reader->painted.count, names = 0;
    if (!count) return true;
    qsort(runs, count, sizeof *runs, compare_runs);
    for (size_t i = 0; i < count; i++) names += !i || compare_runs(&runs[i - 1], &runs[i]) != 0;
    mesh->materials = mesh->own_materials = arena_allocate(&mesh->arena, names, sizeof *mesh->materials);
    if (!mesh->materials || !ARRAY_RESIZE(mesh->face_materials, mesh_face_count(mesh))) return false;
    for (size_t face = 0; face < mesh->face_materials.count; face++)
        mesh->face_materials.items[face] = NO_INDEX;
    for (size_t i = 0; i < count; i++) {
        if (!i || compare_runs(&runs[i - 1], &runs[i]) != 0)
            mesh->own_materials[mesh->material_count++].look = material_plain(runs[i].name);
        for (uint32_t face = runs[i].first_face; face < runs[i].face_end; face++)
            mesh->face_materials.items[face] = mesh->material_count - 1;
    }
    return true;
}

static bool finish_looks(ObjReader *reader) {
    MeshFile *mesh = reader->mesh;
    for (size_t i = 0; i < COUNT_OF(reader->named); i++) end_run(reader, &reader->named[i]);
    MeshGroupArray *objects = &reader->named[reader->named[1].count > 0];
    mesh->objects = *objects;
    *objects = (MeshGroupArray){0};
    while (mesh->corner_normals.count && mesh->corner_normals.count < mesh->corners.count)
        if (!ARRAY_PUSH(mesh->corner_normals, (Vec3){0})) return false;
    return list_materials(reader);
}

static bool finish(ObjReader *reader) {
    MeshFile *mesh = reader->mesh;
    for (size_t i = 0; i < COUNT_OF(reader->open_groups); i++) close_groups(mesh, &reader->open_groups[i]);
    // Some exporters write colours as bytes.
    for (size_t i = 0; reader->brightest >= 2 && i < mesh->vertex_greys.count; i++)
        mesh->vertex_greys.items[i] /= UINT8_MAX;
    if (reader->uvs.count == 0) return true;
    if (!ARRAY_RESIZE(mesh->corner_uvs, 2 * reader->uv_corners.count)) return error_no_memory(reader->error);
    for (size_t i = 0; i < reader->uv_corners.count; i++) {
        size_t index = reader->uv_corners.items[i];
        if (index != NO_INDEX && 2 * index >= reader->uvs.count)
            return error_set(reader->error, ERROR_INPUT, "a face names UV %zu, but there are only %zu",
                             index + 1, reader->uvs.count / 2);
        for (size_t k = 0; k < 2; k++)
            mesh->corner_uvs.items[2 * i + k] = index == NO_INDEX ? NAN : reader->uvs.items[2 * index + k];
    }
    return true;
}

// A backslash at the end of a statement joins the next line to it. A comment, which may end in a Windows
// folder, does not go on. Returns the number of lines that it joined.
static uint32_t join_lines(char *line) {
    for (uint32_t joined = 0;; joined++) {
        char *end = line + strcspn(line, "#\n");
        if (*end != '\n' || end == line || end[-1] != '\\') return joined;
        end[-1] = end[0] = ' ';
        line = end;
    }
}

bool mesh_read_obj(MeshFile *mesh, Bytes *bytes, Error *error) {
    if (!bytes_decode_text(bytes, error)) return false;
    ObjReader reader = {.mesh = mesh, .error = error};
    Lines lines = {.next = bytes->data};
    bool fine = true, continued = strstr(bytes->data, "\\\n");
    for (Span line; fine;) {
        reader.line = lines.number + 1;
        if (continued) lines.number += join_lines(bytes->data + (lines.next - bytes->data));
        if (!scan_line(&lines, &line)) break;
        fine = read_statement(&reader, line);
    }
    fine = fine && finish(&reader) && (finish_looks(&reader) || error_no_memory(error));
    ARRAY_FREE(reader.normals);
    ARRAY_FREE(reader.named[0]);
    ARRAY_FREE(reader.named[1]);
    ARRAY_FREE(reader.painted);
    ARRAY_FREE(reader.uvs);
    ARRAY_FREE(reader.uv_corners);
    ARRAY_FREE(reader.open_groups[0]);
    ARRAY_FREE(reader.open_groups[1]);
    return fine;
}
