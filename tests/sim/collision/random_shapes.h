// Seeded vectors, rotations and boxes for the property tests of the trees and the casts.
#pragma once

#include "sim/base/hash.h"
#include "sim/math/vector.h"

static inline float some_float(uint64_t *seed, float low, float high) {
    return (float)random_between(seed, low, high);
}

static inline Vec3 some_vector(uint64_t *seed, float low, float high) {
    float x = some_float(seed, low, high), y = some_float(seed, low, high), z = some_float(seed, low, high);
    return (Vec3){x, y, z};
}

static inline Vec3 some_direction(uint64_t *seed) {
    return vec3_normalize_or(some_vector(seed, -1, 1), (Vec3){0, 1, 0});
}

// One in four is along the axes, where faces lie flat on each other.
static inline Quat some_rotation(uint64_t *seed) {
    if (random_next(seed) % 4 == 0) return QUAT_IDENTITY;
    Vec3 axis = some_vector(seed, -1, 1);
    return quat_normalize((Quat){axis.x, axis.y, axis.z, some_float(seed, -1, 1)});
}

// On a grid of quarters, so that many boxes touch exactly.
static inline Vec3 some_grid_vector(uint64_t *seed, float low, float high) {
    Vec3 a = some_vector(seed, 4 * low, 4 * high);
    return (Vec3){roundf(a.x) / 4, roundf(a.y) / 4, roundf(a.z) / 4};
}

// Mostly small, with a few that are large or far away.
static inline Bounds some_box(uint64_t *seed, float spread) {
    uint64_t oddity = random_next(seed) % 100;
    Vec3 low = some_grid_vector(seed, -spread, spread);
    if (oddity == 0) low = vec3_scale(low, 1e5F);
    return (Bounds){low, vec3_add(low, some_grid_vector(seed, 0, oddity == 1 ? 30 : 1.5F))};
}

// Whether a box that is grown by `slack` meets another on its way.
static inline bool path_meets(Bounds box, Vec3 travel, Bounds other, double slack) {
    double entry = 0, exit = 1;
    for (int axis = 0; axis < 3; axis++) {
        double near = (double)vec3_component(other.low, axis) - vec3_component(box.high, axis) - slack;
        double far = (double)vec3_component(other.high, axis) - vec3_component(box.low, axis) + slack;
        double step = vec3_component(travel, axis);
        if (step == 0 && (near > 0 || far < 0)) return false;
        if (step == 0) continue;
        entry = fmax(entry, fmin(near / step, far / step));
        exit = fmin(exit, fmax(near / step, far / step));
    }
    return entry <= exit;
}
