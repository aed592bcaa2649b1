// Tests of one box against a node's eight, for *_wide.c files.
#pragma once

#include "sim/geometry/box_tree.h"
#include "sim/math/wide_vector.h"

typedef struct WideBounds {
    Wide3 low, high;
} WideBounds;

WIDE_INLINE WideBounds wide_bounds_splat(Bounds box) {
    return (WideBounds){wide3_splat(box.low), wide3_splat(box.high)};
}

// Lane i takes the Bounds at rows[i].
WIDE_INLINE WideBounds wide_bounds_load(float *const rows[LANES]) {
    Wide4 front = wide_load_rows(rows, 0), back = wide_load_rows(rows, 2);
    return (WideBounds){wide3_from4(front), {back.y, back.z, back.w}};
}

WIDE_INLINE WideMask wide_bounds_contain(WideBounds outer, WideBounds inner) {
    Wide3 room = wide3_min(wide3_sub(inner.low, outer.low), wide3_sub(outer.high, inner.high));
    return wide_greater_equal(wide_min(wide_min(room.x, room.y), room.z), WIDE_ZERO);
}

WIDE_INLINE Bounds wide_bounds_join(WideBounds boxes, WideMask lanes) {
    WideBounds none = wide_bounds_splat(BOUNDS_EMPTY);
    Wide3 low = wide3_select(lanes, boxes.low, none.low), high = wide3_select(lanes, boxes.high, none.high);
    return (Bounds){{wide_smallest(low.x), wide_smallest(low.y), wide_smallest(low.z)},
                    {wide_largest(high.x), wide_largest(high.y), wide_largest(high.z)}};
}

WIDE_INLINE Bounds box_node_join(const BoxNode *node) {
    return wide_bounds_join((WideBounds){node->low, node->high}, wide_int_splat(-1));
}

WIDE_INLINE WideMask box_node_overlaps(const BoxNode *node, WideBounds box) {
    return wide_less_equal(node->low.x, box.high.x) & wide_less_equal(box.low.x, node->high.x) &
           wide_less_equal(node->low.y, box.high.y) & wide_less_equal(box.low.y, node->high.y) &
           wide_less_equal(node->low.z, box.high.z) & wide_less_equal(box.low.z, node->high.z);
}

// The lanes of the set bits, in front.
WIDE_INLINE WideInt lanes_in(uint32_t bits) {
    return (wide_int_splat((int32_t)LANE_ORDERS[bits]) >> WIDE_LANE_NUMBERS * LANE_BITS) & (LANES - 1);
}

// The lowest lane of a mask's bits, which must not be 0.
WIDE_INLINE uint32_t lowest_lane(uint32_t bits) { return (uint32_t)__builtin_ctz(bits); }
