// Loads, stores and boxes of particles, for the cloth's 8-lane kernels.
#pragma once

#include "sim/cloth/lengths_wide.h"
#include "sim/cloth/points.h"

WIDE_INLINE Wide3 points_load(Points points, size_t first) {
    return (Wide3){wide_load(points.x + first), wide_load(points.y + first), wide_load(points.z + first)};
}

WIDE_INLINE void points_store(Points points, size_t first, Wide3 value) {
    wide_store(points.x + first, value.x);
    wide_store(points.y + first, value.y);
    wide_store(points.z + first, value.z);
}

WIDE_INLINE Wide3 points_pick(Points points, WideInt indices) {
    return (Wide3){wide_gather(points.x, indices), wide_gather(points.y, indices),
                   wide_gather(points.z, indices)};
}

// Indices that run on or are all alike, as most do on a grid, cost one load.
WIDE_INLINE Wide3 points_gather(Points points, const WideInt *indices) {
    int32_t first = (*indices)[0];
    WideInt steps = *indices - first;
    if (wide_all(wide_int_equal(steps, WIDE_LANE_NUMBERS))) return points_load(points, (size_t)first);
    if (wide_all(wide_int_equal(steps, wide_int_splat(0))))
        return wide3_splat(points_get(points, (uint32_t)first));
    return points_pick(points, *indices);
}

// Records hold four floats for each particle, so that any eight come in eight loads.
WIDE_INLINE void records_find(float *rows[LANES], float *records, const uint32_t *particles) {
#pragma GCC unroll 8
    for (int lane = 0; lane < LANES; lane++) rows[lane] = records + (size_t)particles[lane] * 4;
}

WIDE_INLINE void records_find_block(float *rows[LANES], float *records, size_t first) {
#pragma GCC unroll 8
    for (size_t lane = 0; lane < LANES; lane++) rows[lane] = records + (first + lane) * 4;
}

// The least lane of each of the three. Folding them together takes fewer shuffles than one by one.
WIDE_INLINE Vec3 wide3_smallest(Wide3 a) {
    Wide xy = wide_min(__builtin_shufflevector(a.x, a.y, 0, 8, 1, 9, 4, 12, 5, 13),
                       __builtin_shufflevector(a.x, a.y, 2, 10, 3, 11, 6, 14, 7, 15));
    Wide z = wide_min(a.z, __builtin_shufflevector(a.z, a.z, 1, 0, 3, 2, 5, 4, 7, 6));
    Wide all = wide_min(__builtin_shufflevector(xy, z, 0, 1, 8, 9, 4, 5, 12, 13),
                        __builtin_shufflevector(xy, z, 2, 3, 10, 11, 6, 7, 14, 15));
    all = wide_min(all, __builtin_shufflevector(all, all, 4, 5, 6, 7, 0, 1, 2, 3));
    return (Vec3){all[0], all[1], all[2]};
}

// The box around the chosen lanes' boxes.
WIDE_INLINE Bounds wide_bounds(WideMask lanes, Wide3 low, Wide3 high) {
    Wide3 none = wide3_splat(vec3_splat(INFINITY));
    return (Bounds){wide3_smallest(wide3_select(lanes, low, none)),
                    vec3_negate(wide3_smallest(wide3_select(lanes, wide3_negate(high), none)))};
}

WIDE_INLINE WideMask wide_bounds_overlap(Wide3 low, Wide3 high, Bounds box) {
    Wide3 under = wide3_sub(wide3_splat(box.low), high), over = wide3_sub(low, wide3_splat(box.high));
    Wide3 gap = wide3_max(under, over);
    return wide_less_equal(wide_max(gap.x, wide_max(gap.y, gap.z)), WIDE_ZERO);
}

// Takes the lowest set bit out of a mask, and returns its number.
WIDE_INLINE int next_lane(uint32_t *bits) {
    int lane = __builtin_ctz(*bits);
    *bits &= *bits - 1;
    return lane;
}
