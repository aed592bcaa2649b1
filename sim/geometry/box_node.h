// The nodes of a tree of boxes, as kernels on any device see them.
#pragma once

#include "sim/base/memory.h"
#include "sim/math/isa.h"
#include "sim/math/vector.h"

// A lane that is not in use holds BOUNDS_EMPTY.
typedef struct BoxNode {
    Lanes3 low, high;
    uint32_t children[LANES]; // items in a leaf, and nodes elsewhere
    uint32_t count;
    uint32_t slot; // its parent times LANES, plus its lane there; NO_INDEX for the root
    bool leaf;
} BoxNode;

// Node 0 is the root, and a node's children come after it, in a row. A zeroed tree is empty.
typedef struct BoxTree {
    GLOBAL BoxNode *nodes;
    uint32_t node_count;
    uint32_t first_leaf; // of a balanced tree, whose leaves come last; else 0
} BoxTree;

static inline Bounds box_node_lane(GLOBAL const BoxNode *node, uint32_t lane) {
    return (Bounds){{node->low.x[lane], node->low.y[lane], node->low.z[lane]},
                    {node->high.x[lane], node->high.y[lane], node->high.z[lane]}};
}

static inline void box_node_set_lane(GLOBAL BoxNode *node, uint32_t lane, Bounds box) {
    node->low.x[lane] = box.low.x;
    node->low.y[lane] = box.low.y;
    node->low.z[lane] = box.low.z;
    node->high.x[lane] = box.high.x;
    node->high.y[lane] = box.high.y;
    node->high.z[lane] = box.high.z;
}

static inline Bounds box_node_bounds(GLOBAL const BoxNode *node) {
    Bounds all = BOUNDS_EMPTY;
    for (uint32_t lane = 0; lane < node->count; lane++) all = bounds_join(all, box_node_lane(node, lane));
    return all;
}

// Writes a node's bounds into its lane of its parent.
static inline void box_tree_report(GLOBAL const BoxTree *tree, GLOBAL const BoxNode *node) {
    if (node->slot != NO_INDEX)
        box_node_set_lane(&tree->nodes[node->slot / LANES], node->slot % LANES, box_node_bounds(node));
}

// These two are for balanced trees.
static inline GLOBAL BoxNode *box_tree_leaf(GLOBAL const BoxTree *tree, uint32_t number) {
    assert(tree->first_leaf > 0 && number < tree->node_count - tree->first_leaf);
    return &tree->nodes[tree->first_leaf + number];
}

// As of the last refit.
static inline Bounds box_tree_leaf_bounds(GLOBAL const BoxTree *tree, uint32_t number) {
    uint32_t slot = box_tree_leaf(tree, number)->slot;
    return box_node_lane(&tree->nodes[slot / LANES], slot % LANES);
}
