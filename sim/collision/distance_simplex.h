// What the search for a distance hands to the search for a depth: points of core b less core a.
#pragma once

#include <assert.h>

#include "sim/collision/distance.h"

typedef struct SimplexPoint {
    DVec3 at;   // a point of b less a point of a
    DVec3 on_a; // that point of a
} SimplexPoint;

typedef struct Simplex {
    SimplexPoint points[4];
    double weights[4]; // of the point nearest the origin
    DVec3 nearest;
    uint32_t count;
} Simplex;

static inline SimplexPoint simplex_support(const ConvexShape *a, const ConvexShape *b, DVec3 direction) {
    DVec3 on_a = distance_support(a, dvec3_scale(direction, -1));
    return (SimplexPoint){dvec3_sub(distance_support(b, direction), on_a), on_a};
}

// The part of a triangle that is nearest the origin.
Simplex simplex_of_triangle(SimplexPoint p, SimplexPoint q, SimplexPoint r);
// Finds the simplex nearest the origin. False when it holds or touches the origin: the cores overlap.
bool simplex_search(const ConvexShape *a, const ConvexShape *b, Simplex *simplex);
// Adds the radii to what was found for the cores.
Separation simplex_separation(const ConvexShape *a, const ConvexShape *b, const Simplex *simplex, DVec3 normal,
                              double core_distance);

// For a simplex that the search left clear of the origin.
static inline Separation simplex_apart(const ConvexShape *a, const ConvexShape *b, const Simplex *simplex) {
    assert(simplex->count > 0 && simplex->count < COUNT_OF(simplex->points));
    double distance = dvec3_length(simplex->nearest);
    return simplex_separation(a, b, simplex, dvec3_scale(simplex->nearest, 1 / distance), distance);
}
