// STL, as text or binary. Every triangle has vertices of its own.
#include "formats/asset/mesh.h"
#include "formats/asset/scan.h"

#include <string.h>

enum { COUNT_AT = 80, HEADER_BYTES = 84, TRIANGLE_BYTES = 50, POINT_BYTES = 12 };

static bool add_corner(MeshFile *mesh, Vec3 point, Error *error) {
    return (ARRAY_PUSH(mesh->corners, (uint32_t)mesh->vertices.count) && ARRAY_PUSH(mesh->vertices, point)) ||
           error_no_memory(error);
}

static bool read_binary(MeshFile *mesh, const Bytes *bytes, size_t count, Error *error) {
    if (!ARRAY_RESERVE(mesh->vertices, 3 * count) || !ARRAY_RESERVE(mesh->corners, 3 * count))
        return error_no_memory(error);
    for (size_t i = 0; i < count; i++) {
        // The normal comes first, and is left to the order of the corners.
        const char *from = bytes->data + HEADER_BYTES + i * TRIANGLE_BYTES + POINT_BYTES;
        for (int corner = 0; corner < 3; corner++, from += POINT_BYTES)
            if (!add_corner(mesh,
                            (Vec3){bytes_float(from, false), bytes_float(from + 4, false),
                                   bytes_float(from + 8, false)},
                            error))
                return false;
        if (!mesh_close_face(mesh, error)) return false;
    }
    return true;
}

static bool read_text(MeshFile *mesh, const char *text, Error *error) {
    Lines lines = {.next = text};
    bool ended = false;
    for (Span line, word; scan_line(&lines, &line);) {
        while (scan_word(&line, &word)) {
            float values[3];
            if (scan_equals(word, "solid") || scan_equals(word, "endsolid")) {
                ended = scan_equals(word, "endsolid");
                break; // its name follows
            }
            if (scan_equals(word, "endloop") && !mesh_close_face(mesh, error)) return false;
            if (!scan_equals(word, "vertex")) continue;
            if (!scan_three(&line, lines.number, values, error) ||
                !add_corner(mesh, (Vec3){values[0], values[1], values[2]}, error))
                return false;
            ended = false;
        }
    }
    if (mesh->corners.count &&
        (!ended || mesh->corners.count != mesh->face_starts.items[mesh_face_count(mesh)]))
        return error_set(error, ERROR_INPUT, "it is cut short: the last 'endloop' or 'endsolid' is missing");
    return true;
}

// A binary file may start with "solid" too, so its size tells. Some exporters pad it.
bool mesh_read_stl(MeshFile *mesh, Bytes *bytes, Error *error) {
    size_t size = bytes->size;
    uint64_t count = size >= HEADER_BYTES ? bytes_unsigned(bytes->data + COUNT_AT, 4, false) : 0;
    uint64_t needed = HEADER_BYTES + count * TRIANGLE_BYTES;
    if (needed <= size && size - needed < TRIANGLE_BYTES) return read_binary(mesh, bytes, count, error);
    if (bytes_decode_text(bytes, error)) return read_text(mesh, bytes->data, error);
    return error->kind == ERROR_INPUT &&
           error_set(
               error, ERROR_INPUT,
               "it is neither text nor a whole binary STL: %llu triangles take %llu bytes, but it has %zu",
               (unsigned long long)count, (unsigned long long)needed, size);
}
