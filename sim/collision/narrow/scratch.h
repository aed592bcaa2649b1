// One thread's working memory for the narrow phase.
#pragma once

#include "sim/collision/narrow.h"

typedef ARRAY(ManifoldPoint) PointArray;

// A point against a mesh or heightfield, before it has joined a patch.
typedef struct SurfaceContact {
    ManifoldPoint point;
    Vec3 normal;
    uint32_t material, patch;
} SurfaceContact;

// A cube's hull, stretched to the box that it last stood for.
typedef struct BoxHull {
    Hull hull;
    Vec3 half_size;
    Vec3 vertices[8];
    HullFace faces[6];
} BoxHull;

// A pair that has been cropped or turned round to suit its test.
typedef struct AdaptedPair {
    NarrowPair pair;
    Geometry part;
    uint32_t index;
    bool swapped;
} AdaptedPair;

// A pair of the call as its test is to see it, and which of the tests that is.
typedef struct RoutedPair {
    const NarrowPair *pair;
    uint32_t route;
    Vec3 axis; // of a lost one, as its old features had it
} RoutedPair;

struct NarrowScratch {
    Hull cube;
    ARRAY(AdaptedPair) adapted;
    ARRAY(RoutedPair) routed;
    BoxHull boxes[2];
    Arena arena;
    IndexArray order;           // the call's pairs, route by route
    IndexArray lost;            // those with a hull whose features are no longer the nearest
    IndexArray triangles, rows; // near a shape; the rows are a heightfield's
    PointArray points;
    ARRAY(SurfaceContact) contacts;
    ARRAY(float) outlines;
    ARRAY(Wide) heights;      // of a hull's vertices over eight ridges
    Bearing bearing;          // of the pair in hand, in the frame of its points
    ManifoldArray *manifolds; // the call's output
    bool out_of_memory;       // since the call began
};

// Passes on the result of an ARRAY macro, and remembers a failure for the end of the call.
static inline bool scratch_check(NarrowScratch *scratch, bool ok) {
    if (!ok) scratch->out_of_memory = true;
    return ok;
}

static inline void scratch_add_point(NarrowScratch *scratch, Vec3 position, float separation) {
    scratch_check(scratch, ARRAY_PUSH(scratch->points, (ManifoldPoint){position, separation}));
}
