// Wavefront OBJ: vertices with their colours, UVs, polygons and groups. Other statements are passed over.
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
        if (word.length && word.text[0] != '/' &&
            !read_index(reader, &word, reader->uvs.count / 2, &reader->uv_corners))
            return false;
    }
    IndexArray *uv_corners = &reader->uv_corners;
    if (uv_corners->count < mesh->corners.count) uv_corners->count = first;
    while (uv_corners->count < mesh->corners.count)
        if (!ARRAY_PUSH(*uv_corners, NO_INDEX)) return error_no_memory(reader->error);
    if (mesh_close_face(mesh, reader->error)) return true;
    return reader->error->kind == ERROR_INPUT &&
           error_set(reader->error, ERROR_INPUT, "line %u: %s", reader->line, error_message(reader->error));
}

static void close_groups(MeshFile *mesh, IndexArray *open) {
    for (size_t i = 0; i < open->count; i++)
        mesh->groups.items[open->items[i]].face_end = mesh_face_count(mesh);
    open->count = 0;
}

static bool open_group(ObjReader *reader, Span name, IndexArray *open) {
    MeshFile *mesh = reader->mesh;
    char *copy = arena_allocate(&mesh->arena, name.length + 1, 1);
    return (copy && ARRAY_PUSH(*open, (uint32_t)mesh->groups.count) &&
            ARRAY_PUSH(mesh->groups, (MeshGroup){.name = memcpy(copy, name.text, name.length),
                                                 .first_face = mesh_face_count(mesh)})) ||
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

static bool read_statement(ObjReader *reader, Span line) {
    const char *comment = memchr(line.text, '#', line.length);
    if (comment) line.length = (size_t)(comment - line.text);
    Span word;
    if (!scan_word(&line, &word)) return true;
    if (scan_equals(word, "v")) return read_vertex(reader, line);
    if (scan_equals(word, "f")) return read_face(reader, line);
    if (scan_equals(word, "vt")) return read_uv(reader, line);
    bool object = scan_equals(word, "o");
    return !(object || scan_equals(word, "g")) || read_groups(reader, line, &reader->open_groups[object]);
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
    fine = fine && finish(&reader);
    ARRAY_FREE(reader.uvs);
    ARRAY_FREE(reader.uv_corners);
    ARRAY_FREE(reader.open_groups[0]);
    ARRAY_FREE(reader.open_groups[1]);
    return fine;
}
