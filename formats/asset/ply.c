// PLY, as text or binary of either byte order: vertices with their colours and UVs, and polygons.
#include "formats/asset/mesh.h"
#include "formats/asset/scan.h"

#include <string.h>

typedef struct PlyType {
    const char *name, *other_name;
    uint32_t size;
    bool is_signed, is_real;
} PlyType;

static const PlyType types[] = {
    {"char", "int8", 1, true, false},    {"uchar", "uint8", 1, false, false},
    {"short", "int16", 2, true, false},  {"ushort", "uint16", 2, false, false},
    {"int", "int32", 4, true, false},    {"uint", "uint32", 4, false, false},
    {"float", "float32", 4, true, true}, {"double", "float64", 8, true, true},
};

typedef enum PlyUse {
    USE_NONE,
    USE_X,
    USE_Y,
    USE_Z,
    USE_U,
    USE_V,
    USE_RED,
    USE_GREEN,
    USE_BLUE,
    USE_CORNERS,
    USE_CORNER_UVS,
    USE_COUNT
} PlyUse;

static const struct {
    const char *name;
    PlyUse use;
} uses[] = {
    {"x", USE_X},
    {"y", USE_Y},
    {"z", USE_Z},
    {"s", USE_U},
    {"t", USE_V},
    {"u", USE_U},
    {"v", USE_V},
    {"texture_u", USE_U},
    {"texture_v", USE_V},
    {"texture_s", USE_U},
    {"texture_t", USE_V},
    {"red", USE_RED},
    {"green", USE_GREEN},
    {"blue", USE_BLUE},
    {"diffuse_red", USE_RED},
    {"diffuse_green", USE_GREEN},
    {"diffuse_blue", USE_BLUE},
    {"vertex_indices", USE_CORNERS},
    {"vertex_index", USE_CORNERS},
    {"texcoord", USE_CORNER_UVS},
};

typedef struct PlyProperty {
    const PlyType *type, *count_type; // a list has both
    PlyUse use;
} PlyProperty;

typedef struct PlyElement {
    bool is_vertex, is_face;
    uint32_t count, first_property, property_count;
    bool has[USE_COUNT];
} PlyElement;

typedef struct PlyReader {
    MeshFile *mesh;
    Error *error;
    Lines lines; // in a binary file, `next` is the next byte
    Span line;   // what is left of it
    const char *end;
    bool binary, big_endian;
    ARRAY(PlyElement) elements;
    ARRAY(PlyProperty) properties;
    ARRAY(float) vertex_uvs;
} PlyReader;

static bool refuse_header(PlyReader *reader, const char *cause) {
    return error_set(reader->error, ERROR_INPUT, "line %u of the header: %s", reader->lines.number, cause);
}

static const PlyType *find_type(Span word) {
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (scan_equals(word, types[i].name) || scan_equals(word, types[i].other_name)) return &types[i];
    return NULL;
}

static bool declare_element(PlyReader *reader, const Span words[]) {
    double count;
    if (!number_read(words[2].text, words[2].length, '.', &count) || count < 0 || count != floor(count) ||
        count > UINT32_MAX)
        return refuse_header(reader, "an element needs a name and a count");
    PlyElement element = {.is_vertex = scan_equals(words[1], "vertex"),
                          .is_face = scan_equals(words[1], "face"),
                          .count = (uint32_t)count,
                          .first_property = (uint32_t)reader->properties.count};
    return ARRAY_PUSH(reader->elements, element) || error_no_memory(reader->error);
}

static bool declare_property(PlyReader *reader, const Span words[]) {
    if (reader->elements.count == 0) return refuse_header(reader, "a property comes before any element");
    PlyElement *element = &reader->elements.items[reader->elements.count - 1];
    bool list = scan_equals(words[1], "list");
    PlyProperty property = {.type = find_type(words[list ? 3 : 1]),
                            .count_type = list ? find_type(words[2]) : NULL};
    if (!property.type || (list && !property.count_type))
        return refuse_header(reader, "the property's type is unknown");
    for (size_t i = 0; i < COUNT_OF(uses); i++) {
        bool fits = uses[i].use >= USE_CORNERS ? list && element->is_face : !list && element->is_vertex;
        if (fits && scan_equals(words[list ? 4 : 2], uses[i].name) && !element->has[uses[i].use])
            property.use = uses[i].use;
    }
    element->has[property.use] = true;
    element->property_count++;
    return ARRAY_PUSH(reader->properties, property) || error_no_memory(reader->error);
}

static bool read_header(PlyReader *reader) {
    for (Span line; scan_line(&reader->lines, &line);) {
        Span words[5];
        for (size_t i = 0; i < COUNT_OF(words); i++) scan_word(&line, &words[i]);
        if (reader->lines.number == 1 && !scan_equals(words[0], "ply"))
            return error_set(reader->error, ERROR_INPUT, "it does not start with 'ply'");
        if (*words[0].text != 'c' && memmem(words[0].text, words[0].length, "\u00a0", strlen("\u00a0")))
            return refuse_header(reader, "there is a no-break space where a plain one is needed");
        if (scan_equals(words[0], "end_header")) return true;
        if (scan_equals(words[0], "element") && !declare_element(reader, words)) return false;
        if (scan_equals(words[0], "property") && !declare_property(reader, words)) return false;
        if (!scan_equals(words[0], "format")) continue;
        reader->big_endian = scan_equals(words[1], "binary_big_endian");
        reader->binary = reader->big_endian || scan_equals(words[1], "binary_little_endian");
        if (!reader->binary && !scan_equals(words[1], "ascii"))
            return refuse_header(reader, "the format is unknown");
    }
    return error_set(reader->error, ERROR_INPUT, "it has no 'end_header'");
}

static bool refuse_end(PlyReader *reader) {
    return error_set(reader->error, ERROR_INPUT, "it is cut short: there is less than its header counts");
}

// A value that nothing uses need not be a number: normals are often nan.
static bool read_value(PlyReader *reader, const PlyType *type, bool used, double *value) {
    *value = 0;
    if (!reader->binary) {
        Span word;
        while (!scan_word(&reader->line, &word))
            if (!scan_line(&reader->lines, &reader->line)) return refuse_end(reader);
        return !used || scan_number(word, reader->lines.number, value, reader->error);
    }
    if (reader->end - reader->lines.next < type->size) return refuse_end(reader);
    uint64_t bits = bytes_unsigned(reader->lines.next, type->size, reader->big_endian);
    double span = ldexp(1, 8 * (int)type->size);
    if (!type->is_real)
        *value = (double)bits - (type->is_signed && (double)bits >= span / 2 ? span : 0);
    else if (type->size == sizeof(float))
        *value = (double)bytes_float(reader->lines.next, reader->big_endian);
    else
        memcpy(value, &bits, sizeof *value);
    reader->lines.next += type->size;
    return !used || fabs(*value) <= ASSET_LIMIT_NUMBER ||
           error_set(reader->error, ERROR_INPUT, "it holds a value that is not a finite number below %g",
                     ASSET_LIMIT_NUMBER);
}

static bool read_whole(PlyReader *reader, const PlyType *type, uint32_t *whole) {
    double value;
    if (!read_value(reader, type, true, &value)) return false;
    if (value < 0 || value != floor(value))
        return error_set(reader->error, ERROR_INPUT, "%g stands where a count or an index should", value);
    *whole = (uint32_t)value;
    return true;
}

static bool read_list(PlyReader *reader, const PlyProperty *property) {
    MeshFile *mesh = reader->mesh;
    uint32_t count = 0, corner = 0;
    if (!read_whole(reader, property->count_type, &count)) return false;
    for (uint32_t i = 0; i < count; i++) {
        double value;
        if (property->use == USE_CORNERS) {
            if (!read_whole(reader, property->type, &corner)) return false;
            if (!ARRAY_PUSH(mesh->corners, corner)) return error_no_memory(reader->error);
        } else {
            if (!read_value(reader, property->type, property->use != USE_NONE, &value)) return false;
            if (property->use == USE_CORNER_UVS && !ARRAY_PUSH(mesh->corner_uvs, (float)value))
                return error_no_memory(reader->error);
        }
    }
    return property->use != USE_CORNERS || mesh_close_face(mesh, reader->error);
}

// A face whose list of UVs does not suit its corners has none.
static bool settle_uvs(MeshFile *mesh, size_t before, Error *error) {
    if (mesh->corner_uvs.count != 2 * mesh->corners.count) mesh->corner_uvs.count = before;
    while (mesh->corner_uvs.count < 2 * mesh->corners.count)
        if (!ARRAY_PUSH(mesh->corner_uvs, NAN)) return error_no_memory(error);
    return true;
}

static bool read_item(PlyReader *reader, const PlyElement *element) {
    MeshFile *mesh = reader->mesh;
    float values[USE_COUNT] = {0};
    size_t uvs_before = mesh->corner_uvs.count;
    for (uint32_t i = 0; i < element->property_count; i++) {
        const PlyProperty *property = &reader->properties.items[element->first_property + i];
        double value = 0;
        if (!(property->count_type ? read_list(reader, property)
                                   : read_value(reader, property->type, property->use != USE_NONE, &value)))
            return false;
        if (property->use >= USE_RED && !property->type->is_real)
            value /= property->type->size == 2 ? UINT16_MAX : UINT8_MAX;
        if (property->use != USE_NONE) values[property->use] = (float)value;
    }
    if (!element->is_vertex)
        return !element->has[USE_CORNER_UVS] || settle_uvs(mesh, uvs_before, reader->error);
    bool kept = ARRAY_PUSH(mesh->vertices, (Vec3){values[USE_X], values[USE_Y], values[USE_Z]});
    if (kept && element->has[USE_RED])
        kept = ARRAY_PUSH(mesh->vertex_greys,
                          vec3_largest((Vec3){values[USE_RED], values[USE_GREEN], values[USE_BLUE]}));
    if (kept && element->has[USE_U])
        kept = ARRAY_PUSH(reader->vertex_uvs, values[USE_U]) && ARRAY_PUSH(reader->vertex_uvs, values[USE_V]);
    return kept || error_no_memory(reader->error);
}

static bool read_body(PlyReader *reader) {
    for (size_t i = 0; i < reader->elements.count; i++) {
        const PlyElement *element = &reader->elements.items[i];
        if (element->is_vertex && !(element->has[USE_X] && element->has[USE_Y] && element->has[USE_Z]))
            return error_set(reader->error, ERROR_INPUT, "its vertices lack x, y or z");
        for (uint32_t item = 0; element->property_count && item < element->count; item++)
            if (!read_item(reader, element)) return false;
    }
    for (Span word; !reader->binary && (reader->line.length || scan_line(&reader->lines, &reader->line));)
        if (scan_word(&reader->line, &word))
            return error_set(reader->error, ERROR_INPUT, "line %u: there is more than its header counts",
                             reader->lines.number);
    return true;
}

// A corner that names no vertex is left for mesh_read to refuse.
static bool spread_uvs(PlyReader *reader) {
    MeshFile *mesh = reader->mesh;
    if (mesh->corner_uvs.count || !reader->vertex_uvs.count) return true;
    for (size_t i = 0; i < 2 * mesh->corners.count; i++) {
        size_t index = 2 * (size_t)mesh->corners.items[i / 2] + i % 2;
        if (index < reader->vertex_uvs.count && !ARRAY_PUSH(mesh->corner_uvs, reader->vertex_uvs.items[index]))
            return error_no_memory(reader->error);
    }
    return true;
}

bool mesh_read_ply(MeshFile *mesh, Bytes *bytes, Error *error) {
    if (!strstr(bytes->data, "format binary") && !bytes_decode_text(bytes, error)) return false;
    PlyReader reader = {.mesh = mesh,
                        .error = error,
                        .lines = {.next = bytes->data},
                        .line = {"", 0},
                        .end = bytes->data + bytes->size};
    bool fine = read_header(&reader) && read_body(&reader) && spread_uvs(&reader);
    ARRAY_FREE(reader.elements);
    ARRAY_FREE(reader.properties);
    ARRAY_FREE(reader.vertex_uvs);
    return fine;
}
