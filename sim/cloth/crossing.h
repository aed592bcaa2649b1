// Whether an edge passes through a triangle.
#pragma once

#include "sim/math/vector.h"

// Nearer than this, in metres, is touching: floats cannot tell the side.
#define CLOTH_TOUCHING 4e-6F

// Gives the share of the way along the edge, and the weights of the triangle's last two corners, in x, y and z.
// Both ends must be over `least` metres from its plane.
static inline bool edge_crosses_by(const Vec3 edge[2], const Vec3 triangle[3], float least, Vec3 *where) {
    Vec3 first = vec3_sub(triangle[1], triangle[0]), second = vec3_sub(triangle[2], triangle[0]);
    Vec3 normal = vec3_cross(first, second), from = vec3_sub(edge[0], triangle[0]);
    float start = vec3_dot(from, normal), end = vec3_dot(vec3_sub(edge[1], triangle[0]), normal);
    float squared = vec3_length_squared(normal);
    if (start * end >= 0 || float_min(start * start, end * end) <= least * least * squared) return false;
    float share = start / (start - end);
    Vec3 point = vec3_add_scaled(from, vec3_sub(edge[1], edge[0]), share);
    *where = (Vec3){share, vec3_dot(vec3_cross(point, second), normal) / squared,
                    vec3_dot(vec3_cross(first, point), normal) / squared};
    // A little over the rim, so that no edge slips between two triangles.
    return float_min(float_min(where->y, where->z), 1 - where->y - where->z) >= -1e-5F;
}

static inline bool edge_crosses(const Vec3 edge[2], const Vec3 triangle[3], Vec3 *where) {
    return edge_crosses_by(edge, triangle, CLOTH_TOUCHING, where);
}
