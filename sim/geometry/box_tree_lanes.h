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

WIDE_INLINE WideMask box_node_overlaps(const BoxNode *node, WideBounds box) {
    return wide_less_equal(node->low.x, box.high.x) & wide_less_equal(box.low.x, node->high.x) &
           wide_less_equal(node->low.y, box.high.y) & wide_less_equal(box.low.y, node->high.y) &
           wide_less_equal(node->low.z, box.high.z) & wide_less_equal(box.low.z, node->high.z);
}

// The lowest lane of a mask's bits, which must not be 0.
WIDE_INLINE uint32_t first_lane(uint32_t bits) { return (uint32_t)__builtin_ctz(bits); }
