// One lane of eight vectors, for any file.
#pragma once

#include "sim/math/isa.h"
#include "sim/math/vector.h"

static inline Vec3 wide3_lane(Wide3 a, int lane) { return (Vec3){a.x[lane], a.y[lane], a.z[lane]}; }

static inline void wide3_set_lane(Wide3 *a, int lane, Vec3 value) {
    a->x[lane] = value.x;
    a->y[lane] = value.y;
    a->z[lane] = value.z;
}
