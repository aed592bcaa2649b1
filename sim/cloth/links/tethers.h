// Tethers: for each particle, the greatest distance that it may be from the nearest pin of its nearest islands.
#pragma once

#include "sim/cloth/mesh.h"

enum { TETHER_MOST_ISLANDS = 4 };

// A lane with no tether has an infinite length.
typedef struct TetherBlock {
    WideInt anchors; // indices into the held particles
    Wide lengths;
} TetherBlock;

typedef struct Tethers {
    uint32_t users; // cloths with the same mesh and pins share their tethers
    uint32_t per_particle, count;
    TetherBlock blocks[]; // per_particle for each block of particles
} Tethers;

typedef struct TetherAnchor {
    uint32_t particle;
    uint32_t holder; // neighbours are one island only if this is equal

} TetherAnchor;

// With one user. NULL when memory runs out.
Tethers *tethers_create(const ClothMesh *mesh, TetherKind kind, const TetherAnchor *anchors, uint32_t count);
// The last user frees them. NULL is allowed.
void tethers_release(Tethers *tethers);
