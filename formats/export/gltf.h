// What the two halves of the glTF export share: its binary data (gltf_data.c) and its description (gltf.c).
#pragma once

#include "formats/export/presence.h"
#include "formats/export/spool.h"

// A run of the binary chunk.
typedef struct GltfSpan {
    uint64_t offset;
    size_t count; // of elements
} GltfSpan;

// A shape, or a cloth as it is in frame 0. Each span of no elements is absent.
typedef struct GltfPrimitive {
    GltfSpan positions, normals, uvs, indices;
    Bounds bounds;
} GltfPrimitive;

// glTF cannot hide a node, so a body that is disabled is scaled to nothing.
typedef struct GltfVanishing {
    size_t node;
    GltfSpan times, scales;
    float time_bounds[2];
} GltfVanishing;

// The binary chunk is `fixed`, the spool's tracks, the key times, the morph weights' indices and values, and
// `scale_keys`. A moving body has a track of places and one of rotations. A cloth has one track, each of whose
// items is its points' displacements from frame 0 and then its normals'.
typedef struct Gltf {
    Stage stage;
    Spool spool;
    Presence presence;
    Text fixed, scale_keys;
    ARRAY(GltfVanishing) vanishings;
    ARRAY(GltfPrimitive) primitives; // the stage's shapes, and then its cloths
    uint32_t frame_count;
    size_t moving_count;
    uint32_t target_count; // of each cloth: one for each frame but the first
    uint64_t times_offset, weights_offset, size;
} Gltf;

// Fills in all but the stage, which is left at frame 0 again.
bool gltf_bake(Gltf *gltf, Error *error);
void gltf_free(Gltf *gltf);
bool gltf_write_data(Gltf *gltf, OutputFile *file, Error *error);
bool gltf_too_large(const Gltf *gltf, uint64_t size, Error *error);

static inline float gltf_key_time(const Gltf *gltf, uint32_t frame) {
    return (float)(frame / gltf->stage.job->options.fps);
}
