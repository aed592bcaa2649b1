// The faces of the hull of some points, as rings of their indices. Their order follows from the points alone.
#pragma once

#include "sim/geometry/geometry.h"

// One edge of a ring, counter-clockwise seen from outside.
typedef struct FacetSide {
    uint32_t start, end;
    uint32_t facet, twin; // the twin is the side that runs the other way
} FacetSide;

typedef struct Facet {
    uint32_t first, count; // of its sides, which follow one another from the lowest index
    DVec3 area;            // twice the area, along the normal
} Facet;

// Starts zeroed.
typedef struct Facets {
    ARRAY(Facet) facets;
    ARRAY(FacetSide) sides;
} Facets;

// Rounds each coordinate as coarsely as a float rounds the largest on its axis, which puts all on one lattice.
void facets_snap_points(Vec3 *snapped, const Vec3 *points, size_t count);
// The exact hull of such points, which are all different and span a volume.
bool facets_from_points(Facets *facets, const Vec3 *points, uint32_t count, Error *error);
// Joins the facets that lie within `tolerance` of one plane, and drops the vertices that are then no corners.
// Leaves them as they are where the result would not be a polyhedron. False when memory runs out.
bool facets_merge(Facets *facets, const Vec3 *points, uint32_t count, double tolerance);
void facets_free(Facets *facets);
