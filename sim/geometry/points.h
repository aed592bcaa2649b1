// What hulls and meshes both ask of a set of points.
#pragma once

#include "sim/geometry/geometry.h"

// Fails unless every coordinate is finite and small enough to be squared.
bool points_check(const Vec3 *points, size_t count, Error *error);
// Sets the geometry's bounds and reach.
void points_measure(Geometry *geometry, const Vec3 *points, size_t count);

// Twice the triangle's area, along its normal.
static inline DVec3 points_area(Vec3 a, Vec3 b, Vec3 c) {
    return dvec3_cross(dvec3_sub(dvec3_from(b), dvec3_from(a)), dvec3_sub(dvec3_from(c), dvec3_from(a)));
}
