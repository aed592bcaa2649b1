// Eight pairs, one to a lane. For *_wide.c files.
#pragma once

#include "sim/collision/narrow.h"
#include "sim/math/wide_vector.h"

typedef struct PairLanes {
    Wide4 orientation_a, orientation_b;
    Wide3 offset, motion;
    Wide margin, slop;
    float *a[LANES], *b[LANES]; // the geometries, as rows
} PairLanes;

_Static_assert(offsetof(NarrowPair, margin) == offsetof(NarrowPair, motion) + sizeof(Vec3), "read as one row");
_Static_assert(offsetof(Geometry, half_length) == offsetof(Geometry, radius) + sizeof(float),
               "read as one row");

// The four floats that start `offset` bytes into each row.
WIDE_INLINE Wide4 pair_lanes_sizes(float *const rows[LANES], size_t offset) {
    return wide_load_rows(rows, offset / sizeof(float));
}

WIDE_INLINE PairLanes pair_lanes_load(const NarrowPair *pairs, const uint32_t *chosen) {
    PairLanes lanes;
    float *rows[LANES], *short_rows[LANES], offsets[LANES][4];
    for (int lane = 0; lane < LANES; lane++) {
        const NarrowPair *pair = &pairs[chosen[lane]];
        Vec3 offset = vec3_from(pair->offset);
        memcpy(offsets[lane], (float[]){offset.x, offset.y, offset.z, pair->slop}, sizeof offsets[lane]);
        short_rows[lane] = offsets[lane];
        rows[lane] = (float *)pair;
        lanes.a[lane] = (float *)pair->a;
        lanes.b[lane] = (float *)pair->b;
    }
    lanes.orientation_a = pair_lanes_sizes(rows, offsetof(NarrowPair, orientation_a));
    lanes.orientation_b = pair_lanes_sizes(rows, offsetof(NarrowPair, orientation_b));
    Wide4 motion = pair_lanes_sizes(rows, offsetof(NarrowPair, motion)), offset = wide_load_rows(short_rows, 0);
    lanes.motion = wide3_from4(motion);
    lanes.margin = motion.w;
    lanes.offset = wide3_from4(offset);
    lanes.slop = offset.w;
    return lanes;
}
