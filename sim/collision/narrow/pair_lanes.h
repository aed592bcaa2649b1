// Eight pairs, one to a lane. For *_wide.c files.
#pragma once

#include "sim/collision/narrow/shape_pair.h"

typedef struct PairLanes {
    Wide4 orientation_a, orientation_b;
    Wide3 offset, motion;
    Wide margin, slop;
    float *a[LANES], *b[LANES]; // the geometries, as rows
} PairLanes;

_Static_assert(offsetof(NarrowPair, margin) == offsetof(NarrowPair, motion) + sizeof(Vec3), "read as one row");
_Static_assert(offsetof(Geometry, half_length) == offsetof(Geometry, radius) + sizeof(float),
               "read as one row");

// One field of eight records, as floats.
#define WIDE_OF(records, field)                                                                                \
    ((Wide){(float)(records)[0]->field, (float)(records)[1]->field, (float)(records)[2]->field,                \
            (float)(records)[3]->field, (float)(records)[4]->field, (float)(records)[5]->field,                \
            (float)(records)[6]->field, (float)(records)[7]->field})

// The four floats that start `offset` bytes into each row.
WIDE_INLINE Wide4 pair_lanes_sizes(float *const rows[LANES], size_t offset) {
    return wide_load_rows(rows, offset / sizeof(float));
}

WIDE_INLINE void pair_lanes_load(PairLanes *lanes, const PairBatch *batch) {
    float *const *rows = (float *const *)batch->pairs;
    const NarrowPair *const *p = batch->pairs;
#pragma GCC unroll 8
    for (int lane = 0; lane < LANES; lane++) {
        lanes->a[lane] = (float *)p[lane]->a;
        lanes->b[lane] = (float *)p[lane]->b;
    }
    lanes->orientation_a = pair_lanes_sizes(rows, offsetof(NarrowPair, orientation_a));
    lanes->orientation_b = pair_lanes_sizes(rows, offsetof(NarrowPair, orientation_b));
    Wide4 motion = pair_lanes_sizes(rows, offsetof(NarrowPair, motion));
    lanes->motion = wide3_from4(motion);
    lanes->margin = motion.w;
    lanes->offset = (Wide3){WIDE_OF(p, offset.x), WIDE_OF(p, offset.y), WIDE_OF(p, offset.z)};
    lanes->slop = WIDE_OF(p, slop);
}
