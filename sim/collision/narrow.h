// The narrow phase: where two shapes touch, or are about to.
#pragma once

#include "sim/geometry/geometry.h"

enum { MANIFOLD_POINTS = 4, NARROW_CACHE_WORDS = 28 };

// What a pair remembers from its last test, to make the next one quick. Starts zeroed; holds no pointers.
// It serves only the shapes that it was first used with.
typedef struct NarrowCache {
    uint32_t words[NARROW_CACHE_WORDS];
    // With the shape at this place on a mesh, no triangle was this near but those that the words list.
    Pose place;
    float clear;
} NarrowCache;

// The points of a pair's last manifold that bear a load, from a's origin.
typedef struct Bearing {
    bool soft; // it lists none: they share a spring evenly, and so must spread evenly over all that overlaps
    uint32_t count;
    Vec3 points[MANIFOLD_POINTS];
} Bearing;

// `a` is the shape of smaller reach, and results are about its origin, so that they are as exact on a floor of
// kilometres as on a table. All vectors are along the world's axes.
typedef struct NarrowPair {
    const Geometry *a, *b;
    Quat orientation_a, orientation_b;
    DVec3 offset;      // from a's origin to b's
    Vec3 motion;       // how far b is expected to move against a in the coming step
    float margin;      // points further apart than this are left out
    float slop;        // an overlap this shallow is a graze, which must not stop `motion` along the surface
    float least_depth; // unless it is 0, whatever overlaps by less may be left out
    NarrowCache *cache;
    float give;    // a shape may have sunk this far into what bears it, and grazes an edge that is no higher
    float brevity; // the share by which the coming step is shorter than a usual one
    Bearing bearing;
} NarrowPair;

typedef struct ManifoldPoint {
    Vec3 position;    // on a's surface, from a's origin; b's surface is at position + separation * normal
    float separation; // negative when they overlap
} ManifoldPoint;

// The points of one friction patch.
typedef struct Manifold {
    ManifoldPoint points[MANIFOLD_POINTS];
    Vec3 normal; // from a towards b
    uint32_t count;
    uint32_t cell_material; // the heightfield's material index there, else 0
} Manifold;

typedef ARRAY(Manifold) ManifoldArray;

// That of its deepest point.
static inline float manifold_separation(const Manifold *manifold) {
    float least = INFINITY;
    for (uint32_t i = 0; i < manifold->count; i++) least = float_min(least, manifold->points[i].separation);
    return least;
}

// A pair's manifolds: none, one for convex shapes, and as many as a mesh or heightfield needs.
typedef struct NarrowResult {
    uint32_t first, count;
    float clearance; // but for a graze, the shapes are at least this far apart; 0 where that is not known
} NarrowResult;

// Working memory for one thread.
typedef struct NarrowScratch NarrowScratch;
NarrowScratch *narrow_scratch_create(void);
void narrow_scratch_destroy(NarrowScratch *scratch);

// Tests pairs of any kinds in any order, appending to `manifolds`, perhaps with gaps, and filling one result a
// pair. A pair's result depends on that pair alone, not on the others. False when memory runs out.
WIDE_DECLARE(bool, narrow_collide,
             (NarrowScratch * scratch, const NarrowPair *pairs, uint32_t count, NarrowResult *results,
              ManifoldArray *manifolds));
