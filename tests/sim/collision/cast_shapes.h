// Seeded shapes of every kind, and slow, obvious answers about them, for the tests of distances and casts.
#pragma once

#include "sim/collision/cast.h"
#include "sim/collision/distance.h"
#include "tests/sim/collision/random_shapes.h"

enum { CONVEX_KINDS = GEOMETRY_CONVEX + 1 };

// About a metre across. A mesh is closed and concave, and a heightfield is larger and has holes.
Geometry some_geometry(uint64_t *seed, GeometryKind kind, Arena *arena);
PlacedShape some_placing(uint64_t *seed, const Geometry *geometry, DVec3 near, float spread);

// The least signed distance between any of their convex pieces. A closed mesh counts as its triangles alone.
double slow_gap(PlacedShape a, PlacedShape b);
// How far a point in a convex geometry's frame is outside it. Only the sign and values near 0 are exact.
double slow_height(const Geometry *geometry, DVec3 point);
// Whether a point is inside a closed mesh, by the solid angle that its triangles fill.
bool slow_encloses(PlacedShape mesh, DVec3 point);
// The triangles of a surface about `origin`, or else the whole shape. The caller frees the array.
typedef ARRAY(ConvexShape) PieceArray;
PieceArray slow_pieces(PlacedShape shape, DVec3 origin);
