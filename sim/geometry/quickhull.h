// The exact convex hull of points on a lattice. Every decision is made in whole numbers, so no compiler or
// processor has a say in the result.
#pragma once

#include "sim/geometry/geometry.h"

// No coordinate is further than 2 to this power from 0.
enum { LATTICE_BITS = 24 };

typedef struct LatticePoint {
    int32_t x, y, z;
} LatticePoint;

typedef ARRAY(Triangle) HullTriangles;

bool lattice_is_coplanar(LatticePoint a, LatticePoint b, LatticePoint c, LatticePoint d);

// Triangles that cover the hull; none if the points lie in one plane. A flat face may have corners inside it.
// False when memory runs out.
bool quickhull(const LatticePoint *points, uint32_t count, HullTriangles *triangles);
