// Shapes and calls that the narrow phase's tests share.
#pragma once

#include "sim/collision/distance.h"
#include "sim/collision/narrow.h"
#include "tests/sim/collision/random_shapes.h"

// Owns the shapes that are made with it, and holds the last call's result.
typedef struct Workbench {
    Arena arena;
    NarrowScratch *scratch;
    ManifoldArray manifolds;
    NarrowCache cache;
    float clearance; // of the last test
    uint64_t seed;
} Workbench;

Workbench workbench_open(uint64_t seed);
void workbench_close(Workbench *bench);

// A convex shape of the kind, about `size` across.
Geometry workbench_convex(Workbench *bench, GeometryKind kind, float size);

typedef float HeightFunction(float x, float z);
// A square of `cells` cells a side, centred on the origin.
Geometry workbench_field(Workbench *bench, uint32_t cells, float size, HeightFunction *height);
// The same triangles as a mesh in which none shares a vertex, each corner moved by up to `jitter`.
Geometry workbench_soup(Workbench *bench, const Geometry *surface, float jitter);
// The closed mesh of a box, or of a hull.
Geometry workbench_skin(Workbench *bench, const Geometry *polyhedron);

// Unturned, with a margin of 2 cm and a slop of 2 mm, and with the workbench's cache cleared.
NarrowPair workbench_pair(Workbench *bench, const Geometry *a, const Geometry *b, DVec3 offset);
// Replaces the workbench's manifolds. Returns the least separation, or infinity.
float workbench_collide(Workbench *bench, const NarrowPair *pair);
const Manifold *workbench_deepest(const Workbench *bench);
// How far the pair's motion would take its worst point past its plane.
float workbench_violation(const Workbench *bench, const NarrowPair *pair);

// The distance from a convex `a` to `b`, by trying each triangle if b is a surface.
Separation reference_separation(const NarrowPair *pair);
