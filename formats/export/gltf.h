// What the two halves of the glTF export share: its binary data (gltf_data.c) and its description
// (gltf_json.h).
#pragma once

#include "formats/export/keys.h"
#include "formats/export/presence.h"
#include "formats/export/spool.h"

enum { TYPE_UNSIGNED_SHORT = 5123, TYPE_UNSIGNED = 5125, TYPE_FLOAT = 5126 };

// A run of the binary chunk.
typedef struct GltfSpan {
    uint64_t offset;
    size_t count; // of elements
} GltfSpan;

// A shape, a cloth as it is in frame 0, or a character before its bones move it. Each span of no elements is
// absent.
typedef struct GltfPrimitive {
    GltfSpan positions, normals, uvs, indices;
    Bounds bounds;
    const SlotArray *slots;
} GltfPrimitive;

typedef struct GltfArray {
    GltfSpan span;
    size_t size;
    uint32_t width;
    int type;
    bool of_vertices, bounded;
    Bounds bounds;
} GltfArray;

// Engines take so many morph targets in a mesh.
enum { GLTF_MOST_TARGETS = 256 };

// Its arrays among those of the rigs.
typedef struct GltfCharacter {
    size_t first_array, first_key_array, set_count;
    uint32_t morph_count, morphs[GLTF_MOST_TARGETS]; // those of its rig that show in some frame
} GltfCharacter;

// glTF cannot hide a node, so a body that is disabled is scaled to nothing.
typedef struct GltfVanishing {
    size_t node;
    GltfSpan times, scales;
    float time_bounds[2];
} GltfVanishing;

// The frames that one mesh of each cloth plays. A longer bake has several such meshes, which are shown in turn.
// Each starts with the frame that the one before it ends with, and every frame but frame 0 has a target.
typedef struct GltfSegment {
    uint32_t first_frame, last_frame, target_count;
    uint64_t weights_offset; // of the indices of the weights that are 1, and then of those ones
    GltfVanishing showing;   // unless it is the only segment
} GltfSegment;

// The binary chunk is `fixed`, the spool's tracks and `tail`, which has the times, weights and scales. A moving
// body has a track of places and one of rotations. A cloth has one track, each of whose items is its points'
// displacements from frame 0 and then its normals'.
typedef struct Gltf {
    Stage stage;
    Spool spool;
    Presence presence;
    Keys keys;
    Text fixed, tail;
    ARRAY(GltfSegment) segments;
    GltfSpan times[KEYS_LEVELS]; // of 1, 2, 4 and so on keys in a frame
    ARRAY(GltfVanishing) vanishings;
    ARRAY(GltfPrimitive) primitives; // the stage's shapes, its cloths and its characters
    ARRAY(GltfSpan) images;          // of bytes
    ARRAY(GltfCharacter) characters;
    ARRAY(GltfArray) rig_arrays;
    size_t rig_track_count; // those that are keys
    uint32_t frame_count;
    size_t moving_count;
    uint32_t target_count; // of each cloth: one for each frame but the first
    uint64_t size;
} Gltf;

// Fills in all but the stage, which is left at frame 0 again.
bool gltf_bake(Gltf *gltf, Error *error);
bool gltf_bake_characters(Gltf *gltf, Error *error);
void gltf_free(Gltf *gltf);
bool gltf_write_data(Gltf *gltf, OutputFile *file, Error *error);
bool gltf_too_large(const Gltf *gltf, uint64_t size, Error *error);

static inline float gltf_key_time(const Gltf *gltf, double frame) {
    return (float)(frame / gltf->stage.job->options.fps);
}
