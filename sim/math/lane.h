// Stored lanes, and single lanes of them, for any file.
#pragma once

#include "sim/math/isa.h"
#include "sim/math/vector.h"

static inline Vec3 wide3_lane(Wide3 a, int lane) {
    return (Vec3){WIDE_LANE(a.x, lane), WIDE_LANE(a.y, lane), WIDE_LANE(a.z, lane)};
}

static inline void wide3_set_lane(GLOBAL Lanes3 *a, int lane, Vec3 value) {
    a->x[lane] = value.x;
    a->y[lane] = value.y;
    a->z[lane] = value.z;
}

#define OWN3(lanes) ((Wide3){OWN((lanes).x), OWN((lanes).y), OWN((lanes).z)})

static inline void own3_set(GLOBAL Lanes3 *lanes, Wide3 value) {
    OWN(lanes->x) = value.x;
    OWN(lanes->y) = value.y;
    OWN(lanes->z) = value.z;
}
