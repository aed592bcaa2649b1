// Follows glTF's URIs, buffers, views and accessors to their numbers.
#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "formats/asset/gltf.h"
#include "formats/asset/number.h"
#include "formats/path.h"

enum {
    TYPE_BYTE = 5120,
    TYPE_UNSIGNED_BYTE,
    TYPE_SHORT,
    TYPE_UNSIGNED_SHORT,
    TYPE_UNSIGNED = 5125,
    TYPE_FLOAT
};

static int base64_digit(char c) {
    if (c >= 'A' && c <= 'Z') return c - 'A';
    if (c >= 'a' && c <= 'z') return c - 'a' + 26;
    if (c >= '0' && c <= '9') return c - '0' + 52;
    return c == '+' || c == '-' ? 62 : c == '/' || c == '_' ? 63 : -1;
}

// In place. Returns the count of bytes.
static size_t decode_base64(GltfReader *reader, char *text) {
    size_t size = 0;
    uint32_t bits = 0, held = 0;
    for (const char *next = text; *next && *next != '='; next++) {
        int digit = base64_digit(*next);
        if (digit < 0 && isspace((unsigned char)*next)) continue;
        if (digit < 0) return gltf_refuse(reader, "character %td of a data URI is not base 64", next - text);
        bits = (bits << 6 | (uint32_t)digit) & UINT16_MAX;
        held += 6;
        if (held >= 8) text[size++] = (char)(bits >> (held -= 8));
    }
    return size;
}

SourceImage gltf_follow_uri(GltfReader *reader, const char *uri) {
    static const char DATA[] = "data:", ENCODING[] = ";base64,";
    bool inside = strncasecmp(uri, DATA, strlen(DATA)) == 0;
    const char *comma = strchr(uri, ','), *encoding = inside ? strstr(uri, ENCODING) : NULL;
    if (inside && !comma) gltf_refuse(reader, "a data URI has no comma");
    if (!inside && strstr(uri, "://"))
        gltf_refuse(reader, "'%.80s' is no path to a file; nothing is fetched from a network", uri);
    if (inside && comma) uri = comma + 1;
    char *text = gltf_allocate(reader, strlen(uri) + 1, 1);
    if (!text) return (SourceImage){0};
    size_t size = path_unescape(memcpy(text, uri, strlen(uri) + 1));
    if (!inside) return (SourceImage){.path = text};
    return (SourceImage){.bytes = (const uint8_t *)text, .size = encoding ? decode_base64(reader, text) : size};
}

static GltfBytes read_companion(GltfReader *reader, uint32_t buffer, const char *path) {
    Bytes bytes;
    Error error = {0};
    if (!reader->source.read(reader->source.context, path, &bytes, &error)) {
        if (error.kind == ERROR_RUN) error_no_memory(reader->error);
        gltf_refuse(reader, "buffers[%u] is in %s: %s", buffer, path, error_message(&error));
        error_clear(&error);
        return (GltfBytes){0};
    }
    if (!ARRAY_PUSH(reader->files, bytes)) {
        bytes_free(&bytes);
        error_no_memory(reader->error);
    }
    gltf_spend(reader, bytes.size / (2 * sizeof(float)));
    return (GltfBytes){(const uint8_t *)bytes.data, bytes.size};
}

// Each is read when it is first needed.
static GltfBytes buffer_at(GltfReader *reader, uint32_t index) {
    if (reader->buffers[index].first) return reader->buffers[index];
    const json_t *entry = gltf_entry(reader, "buffers", index);
    const char *uri = json_string_value(json_object_get(entry, "uri"));
    SourceImage found = uri ? gltf_follow_uri(reader, uri) : (SourceImage){0};
    GltfBytes buffer = found.path          ? read_companion(reader, index, found.path)
                       : uri || index != 0 ? (GltfBytes){found.bytes, found.size}
                                           : reader->binary;
    uint32_t stated = gltf_whole(reader, entry, "byteLength", 0);
    if (!buffer.first) gltf_refuse(reader, "buffers[%u] has no data", index);
    if (buffer.size < stated)
        gltf_refuse(reader, "buffers[%u] is cut short: it has %zu of its %u bytes", index, buffer.size, stated);
    return reader->buffers[index] = gltf_is_sound(reader) ? buffer : (GltfBytes){0};
}

GltfBytes gltf_view(GltfReader *reader, uint32_t index, uint32_t *stride) {
    const json_t *entry = gltf_entry(reader, "bufferViews", index);
    uint32_t buffer = gltf_index(reader, entry, "buffer", "buffers");
    size_t offset = gltf_whole(reader, entry, "byteOffset", 0),
           size = gltf_whole(reader, entry, "byteLength", 0);
    if (stride) *stride = gltf_whole(reader, entry, "byteStride", 0);
    if (buffer == NO_INDEX) gltf_refuse(reader, "a buffer view, or its buffer, is missing");
    GltfBytes whole = buffer != NO_INDEX && gltf_is_sound(reader) ? buffer_at(reader, buffer) : (GltfBytes){0};
    if (offset + size > whole.size)
        gltf_refuse(reader, "bufferViews[%u] ends at byte %zu, past the %zu of its buffer", index,
                    offset + size, whole.size);
    return whole.first && gltf_is_sound(reader) ? (GltfBytes){whole.first + offset, size} : (GltfBytes){0};
}

// How some elements are stored, and what they are wanted as.
typedef struct Packing {
    uint32_t accessor, type, width;
    bool normalized;
    GltfNumbers numbers;
} Packing;

static size_t size_of(uint32_t type) { return type >= TYPE_UNSIGNED ? 4 : type >= TYPE_SHORT ? 2 : 1; }

static float float_at(const uint8_t *from, Packing packing) {
    if (packing.type == TYPE_FLOAT) return bytes_float(from, false);
    size_t size = size_of(packing.type);
    double value = (double)bytes_unsigned(from, size, false), range = (double)((uint64_t)1 << 8 * size);
    if (packing.type == TYPE_BYTE || packing.type == TYPE_SHORT) {
        if (value >= range / 2) value -= range;
        range /= 2;
    }
    return (float)(packing.normalized ? fmax(value / (range - 1), -1) : value);
}

// `holder` has the view and the offset. Element i goes to places[i], or with NULL to i.
static void unpack(GltfReader *reader, const json_t *holder, Packing packing, uint32_t count,
                   const uint32_t *places, void *to) {
    bool known = packing.type >= TYPE_BYTE && packing.type <= TYPE_FLOAT && packing.type != TYPE_UNSIGNED - 1;
    bool whole = packing.type == TYPE_UNSIGNED_BYTE || packing.type == TYPE_UNSIGNED_SHORT ||
                 packing.type == TYPE_UNSIGNED;
    if (!known || (packing.numbers == GLTF_WHOLES && !whole))
        gltf_refuse(reader, "accessors[%u] cannot have the 'componentType' %u", packing.accessor, packing.type);
    uint32_t stride;
    GltfBytes view = gltf_view(reader, gltf_index(reader, holder, "bufferView", "bufferViews"), &stride);
    size_t size = size_of(packing.type), element = size * packing.width, step = stride ? stride : element,
           offset = gltf_whole(reader, holder, "byteOffset", 0);
    if (step < element) gltf_refuse(reader, "the elements of accessors[%u] overlap", packing.accessor);
    if (count && offset + (count - 1) * step + element > view.size)
        gltf_refuse(reader, "accessors[%u] ends at byte %zu, past the %zu of its view", packing.accessor,
                    offset + (count - 1) * step + element, view.size);
    for (size_t i = 0; view.first && gltf_is_sound(reader) && i < count; i++)
        for (size_t k = 0; k < packing.width; k++) {
            const uint8_t *from = view.first + offset + i * step + k * size;
            size_t at = (places ? places[i] : i) * packing.width + k;
            if (packing.numbers == GLTF_WHOLES) {
                ((uint32_t *)to)[at] = (uint32_t)bytes_unsigned(from, size, false);
                continue;
            }
            float value = float_at(from, packing);
            bool usable = fabsf(value) <= (float)ASSET_LIMIT_NUMBER;
            if (!usable && packing.numbers == GLTF_FLOATS)
                gltf_refuse(reader, "element %zu of accessors[%u] is not a finite number below %g",
                            at / packing.width, packing.accessor, ASSET_LIMIT_NUMBER);
            ((float *)to)[at] = usable ? value : 0;
        }
}

static void unpack_sparse(GltfReader *reader, const json_t *sparse, Packing packing, GltfValues values) {
    const json_t *indices = json_object_get(sparse, "indices");
    uint32_t count = gltf_whole(reader, sparse, "count", 0);
    if (count > values.count) gltf_refuse(reader, "accessors[%u] replaces more than it has", packing.accessor);
    uint32_t *places = gltf_allocate(reader, count, sizeof *places);
    if (!places || !count) return;
    unpack(reader, indices,
           (Packing){packing.accessor, gltf_whole(reader, indices, "componentType", 0), 1, false, GLTF_WHOLES},
           count, NULL, places);
    for (uint32_t i = 0; i < count; i++)
        if (places[i] >= values.count)
            gltf_refuse(reader, "accessors[%u] replaces element %u, but has %u", packing.accessor, places[i],
                        values.count);
    unpack(reader, json_object_get(sparse, "values"), packing, count, places, values.items);
}

GltfValues gltf_accessor(GltfReader *reader, const json_t *object, const char *key, uint32_t width,
                         GltfNumbers numbers) {
    static const char *const TYPES[] = {"SCALAR", "VEC2", "VEC3", "VEC4", "MAT4", "MAT2", "MAT3", NULL};
    static const uint32_t WIDTHS[COUNT_OF(TYPES)] = {1, 2, 3, 4, 16};
    uint32_t index = gltf_index(reader, object, key, "accessors");
    const json_t *entry = gltf_entry(reader, "accessors", index);
    if (!entry) return (GltfValues){0};
    GltfValues values = {.count = gltf_whole(reader, entry, "count", 0),
                         .width = WIDTHS[gltf_choice(reader, entry, "type", TYPES, COUNT_OF(TYPES) - 1)]};
    if (!values.width || (width && values.width != width))
        gltf_refuse(reader, "accessors[%u] is of the wrong 'type' for '%s'", index, key);
    Packing packing = {index, gltf_whole(reader, entry, "componentType", 0), values.width,
                       json_is_true(json_object_get(entry, "normalized")), numbers};
    size_t total = (size_t)values.count * values.width;
    values.items = gltf_spend(reader, total) ? gltf_allocate(reader, total, sizeof(float)) : NULL;
    if (!values.items) return (GltfValues){0};
    if (json_object_get(entry, "bufferView")) unpack(reader, entry, packing, values.count, NULL, values.items);
    unpack_sparse(reader, json_object_get(entry, "sparse"), packing, values);
    return gltf_is_sound(reader) ? values : (GltfValues){0};
}
