// A frame seen from a cloth's origin.
#pragma once

#include "sim/math/vector.h"

typedef struct Placement {
    Mat3 rotation;
    Vec3 position;
} Placement;

static inline Vec3 placement_apply(GLOBAL const Placement *placement, Vec3 point) {
    return vec3_add(placement->position, mat3_apply(placement->rotation, point));
}
