// Which axis points up. The two conventions differ by a quarter turn about X: (x, y, z) with Z up is (x, z, -y)
// with Y up.
#pragma once

#include "sim/math/vector.h"

typedef enum UpAxis { UP_Y, UP_Z, UP_AXIS_COUNT } UpAxis;

static inline Vec3 up_direction(UpAxis up) { return up == UP_Z ? (Vec3){0, 0, 1} : (Vec3){0, 1, 0}; }
static inline double up_height(UpAxis up, DVec3 point) { return up == UP_Z ? point.z : point.y; }

// A point or a direction of one convention, in another. It is exact.
static inline DVec3 up_convert_far(UpAxis from, UpAxis to, DVec3 v) {
    return from == to ? v : to == UP_Z ? (DVec3){v.x, -v.z, v.y} : (DVec3){v.x, v.z, -v.y};
}

static inline Vec3 up_convert(UpAxis from, UpAxis to, Vec3 v) {
    return vec3_from(up_convert_far(from, to, dvec3_from(v)));
}

// The same as a turn.
static inline Quat up_turn(UpAxis from, UpAxis to) {
    const float half = 0.70710678F;
    return from == to ? QUAT_IDENTITY : (Quat){to == UP_Z ? half : -half, 0, 0, half};
}
