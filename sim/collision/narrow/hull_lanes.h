// Asks one question of eight hulls, one to a lane. For *_wide.c files.
//
// A hull that many lanes share is taken vertex by vertex, or face by face, for all of them at once. Any other
// spreads its own across the lanes. Both ways give the same bits, and break a tie alike.
#pragma once

#include "sim/collision/narrow/solid.h"

// Folding the lanes into one answer costs as much as trying this many vertices or faces.
enum { FOLD_COST = 24 };

// The lanes in `bits` that have the first one's hull, if they are enough to take its `count` items together.
WIDE_INLINE uint32_t hulls_shared(const Hull *const hulls[LANES], uint32_t bits, uint32_t count) {
    const Hull *first = hulls[first_lane(bits)];
    uint32_t same = 0;
#pragma GCC unroll 8
    for (int lane = 0; lane < LANES; lane++) same |= (uint32_t)(hulls[lane] == first) << lane;
    same &= bits;
    return (uint32_t)__builtin_popcount(same) * (count + FOLD_COST) > LANES * count ? same : 0;
}

WIDE_INLINE WideMask lanes_of_bits(uint32_t bits) {
    return -(wide_int_splat((int32_t)bits) >> WIDE_LANE_NUMBERS & 1);
}

WIDE_INLINE void largest_offer_item(Largest *largest, Wide values, uint32_t index) {
    largest->indices = wide_int_select(wide_greater(values, largest->values), wide_int_splat((int32_t)index),
                                       largest->indices);
    largest->values = wide_max(values, largest->values);
}

WIDE_INLINE void largest_set_lane(Largest *largest, int lane, Extreme own) {
    WideMask here = wide_int_equal(WIDE_LANE_NUMBERS, wide_int_splat(lane));
    largest->values = wide_select(here, wide_splat(own.value), largest->values);
    largest->indices = wide_int_select(here, wide_int_splat((int32_t)own.index), largest->indices);
}

// As hull_extent, in the lanes of `wanted`. Adding zero leaves one sign of it.
WIDE_INLINE Wide hulls_extent(const Hull *const hulls[LANES], Wide3 directions, WideMask wanted) {
    uint32_t bits = wide_mask_bits(wanted);
    const Hull *hull = hulls[first_lane(bits)];
    uint32_t shared = hulls_shared(hulls, bits, hull->vertex_count);
    Wide extents = wide_splat(-INFINITY);
    for (uint32_t i = 0; shared && i < hull->vertex_count; i++)
        extents = wide_max(wide3_dot(wide3_splat(hull->vertices[i]), directions), extents);
    FOR_EACH_BIT(lane, bits & ~shared)
    extents = wide_select(wide_int_equal(WIDE_LANE_NUMBERS, wide_int_splat(lane)),
                          wide_splat(hull_extent(hulls[lane], wide3_lane(directions, lane))), extents);
    return extents + 0.0F;
}

// As hull_furthest_vertex. The lanes that are not wanted get the first vertex.
WIDE_INLINE Largest hulls_furthest_vertex(const Hull *const hulls[LANES], Wide3 directions, WideMask wanted) {
    uint32_t bits = wide_mask_bits(wanted);
    const Hull *hull = hulls[first_lane(bits)];
    uint32_t shared = hulls_shared(hulls, bits, hull->vertex_count);
    Largest largest = largest_start();
    for (uint32_t column = 0; shared && column < LANES; column++)
        for (uint32_t i = column; i < hull->vertex_count; i += LANES)
            largest_offer_item(&largest, wide3_dot(wide3_splat(hull->vertices[i]), directions), i);
    largest.indices &= lanes_of_bits(shared);
    FOR_EACH_BIT(lane, bits & ~shared)
    largest_set_lane(&largest, lane, hull_furthest_vertex(hulls[lane], wide3_lane(directions, lane)));
    largest.values += 0.0F;
    return largest;
}
