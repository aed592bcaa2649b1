// What the files of the glTF reader share. The first mistake is kept, with its place; after it the calls here
// give their fallbacks or nothing, so a check is needed only before what they gave is used.
#pragma once

#include <jansson.h>

#include "formats/asset/model.h"

typedef struct GltfBytes {
    const uint8_t *first;
    size_t size;
} GltfBytes;

typedef struct GltfReader {
    Model *model;
    ModelSource source;
    Error *error;
    const json_t *root;
    char place[96];
    GltfBytes binary; // the chunk of a .glb
    GltfBytes *buffers;
    ARRAY(Bytes) files;
    uint64_t numbers;    // so far, towards the limit
    uint32_t *node_of;   // for each of the file's nodes, the model's
    uint32_t *object_of; // and its object, or NO_INDEX
    uint32_t *uv_sets;   // that each material's textures are read through
    const ModelMesh *meshes;
} GltfReader;

// gltf_values.c

static inline bool gltf_is_sound(const GltfReader *reader) { return reader->error->kind == ERROR_NONE; }
void gltf_set_place(GltfReader *reader, const char *format, ...) __attribute__((format(printf, 2, 3)));
// Returns false.
bool gltf_refuse(GltfReader *reader, const char *format, ...) __attribute__((format(printf, 2, 3)));
// From the model's arena.
void *gltf_allocate(GltfReader *reader, size_t count, size_t size);
// Counts numbers towards the limit.
bool gltf_spend(GltfReader *reader, uint64_t numbers);

// The count of a member that is a list; 0 if it is not there.
uint32_t gltf_count(GltfReader *reader, const json_t *object, const char *key);
// An entry of one of the file's lists, which must be an object.
const json_t *gltf_entry(GltfReader *reader, const char *list, uint32_t index);
uint32_t gltf_whole(GltfReader *reader, const json_t *object, const char *key, uint32_t fallback);
// An index into one of the file's lists. NO_INDEX for NULL.
uint32_t gltf_as_index(GltfReader *reader, const json_t *value, const char *key, const char *list);
static inline uint32_t gltf_index(GltfReader *reader, const json_t *object, const char *key, const char *list) {
    return gltf_as_index(reader, json_object_get(object, key), key, list);
}
// A list of `count` numbers. False, and the floats are left, if it is not there.
bool gltf_floats(GltfReader *reader, const json_t *object, const char *key, void *floats, size_t count);
float gltf_float(GltfReader *reader, const json_t *object, const char *key, float fallback);
// The place of a member's text among words that end with NULL; the fallback if it is not there.
uint32_t gltf_choice(GltfReader *reader, const json_t *object, const char *key, const char *const *words,
                     uint32_t fallback);
// Its name in the arena, or else KIND_INDEX; or with a NULL kind, NULL.
const char *gltf_name(GltfReader *reader, const json_t *object, const char *kind, uint32_t index);

// gltf_accessors.c

// What a URI stands for, in the arena.
SourceImage gltf_follow_uri(GltfReader *reader, const char *uri);
// `stride`, which may be NULL, gets 0 for a view that has none.
GltfBytes gltf_view(GltfReader *reader, uint32_t index, uint32_t *stride);

// Floats that must be finite, floats that are 0 where they are not, or uint32_t.
typedef enum GltfNumbers { GLTF_FLOATS, GLTF_MENDED_FLOATS, GLTF_WHOLES } GltfNumbers;

typedef struct GltfValues {
    void *items; // NULL if the member is not there
    uint32_t count, width;
} GltfValues;

// The elements of the accessor that a member names. A `width` of 0 takes any.
GltfValues gltf_accessor(GltfReader *reader, const json_t *object, const char *key, uint32_t width,
                         GltfNumbers numbers);

// The stages, in their order

void gltf_read_materials(GltfReader *reader);
void gltf_read_meshes(GltfReader *reader);
void gltf_read_nodes(GltfReader *reader);
void gltf_read_clips(GltfReader *reader);
