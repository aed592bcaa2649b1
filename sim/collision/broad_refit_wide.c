// Refits the trees' leaves to the boxes that have moved, a leaf's eight at a time.
#include "sim/collision/broad_trees.h"
#include "sim/geometry/box_tree_lanes.h"

void WIDE(broad_trees_refit_leaves)(BroadLayer *layer, TaskRange range, const Bounds *boxes) {
    for (uint32_t i = range.begin; i < range.end; i++) {
        uint32_t index = layer->active.items[i];
        BoxNode *leaf = &layer->nodes.items[index];
        float *rows[LANES];
#pragma GCC unroll 8
        for (uint32_t lane = 0; lane < LANES; lane++)
            rows[lane] = (float *)&boxes[leaf->children[lane < leaf->count ? lane : 0]];
        WideBounds box = wide_bounds_load(rows), none = wide_bounds_splat(BOUNDS_EMPTY);
        WideMask moved = -(wide_int_splat(layer->moved.items[index]) >> WIDE_LANE_NUMBERS & 1);
        WideMask home = wide_bounds_contain(wide_bounds_splat(layer->notes.items[index].home), box);
        leaf->low = wide3_select(moved, wide3_select(home, box.low, none.low), leaf->low);
        leaf->high = wide3_select(moved, wide3_select(home, box.high, none.high), leaf->high);
        layer->escaped.items[i] = (uint8_t)wide_mask_bits(moved & ~home);
        if (leaf->slot != NO_INDEX)
            box_node_set_lane(&layer->nodes.items[leaf->slot / LANES], leaf->slot % LANES, box_node_join(leaf));
    }
}
