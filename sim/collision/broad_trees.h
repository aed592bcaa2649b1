// The trees that serve every query, and find the pairs of the `auto` method.
//
// A moving proxy stays in its leaf of the settled tree, which is only refitted, until it leaves that leaf's
// neighbourhood. It then joins the fast ones, whose small tree is built anew whenever one of them moves. Once
// that has cost as much as building the settled tree, all are settled again.
#pragma once

#include "sim/collision/broad_method.h"

typedef enum Layer { LAYER_STATIC, LAYER_SETTLED, LAYER_FAST, LAYER_COUNT } Layer;

// What the broad phase adds to a node.
typedef struct NodeNotes {
    WideInt aggregates; // the one that all proxies under a lane share, or NO_INDEX
    Bounds home;        // a leaf's neighbourhood
    uint32_t aggregate; // the one that all its lanes share, or NO_INDEX
} NodeNotes;

typedef struct BroadLayer {
    BoxTree tree;
    ARRAY(BoxNode) nodes;
    ARRAY(NodeNotes) notes;
    ARRAY(uint8_t) moved;   // for each node, a bit for each lane that moved in this round
    ARRAY(uint8_t) escaped; // the same, for lanes that left the leaf
    IndexArray active;      // the leaves with a moved lane
} BroadLayer;

// Starts zeroed.
typedef struct BroadTrees {
    BroadLayer layers[LAYER_COUNT];
    BoxTreeBuilder builder;
    uint32_t *slots;  // of each proxy in its tree: the leaf times LANES, plus the lane
    uint8_t *is_fast; // for each proxy
    IndexArray fast, list;
    size_t debt; // fast proxies built into trees since all were last settled
} BroadTrees;

// Builds the static tree, and takes up the moved boxes. False when memory runs out.
bool broad_trees_start(BroadTrees *trees, const BroadRound *round);
bool broad_trees_update(BroadTrees *trees, const BroadRound *round);
void broad_trees_find_pairs(const BroadTrees *trees, const BroadRound *round);
void broad_trees_free(BroadTrees *trees);

// Takes the moved boxes into a range of a layer's active leaves, but for those that have escaped.
WIDE_DECLARE(void, broad_trees_refit_leaves, (BroadLayer * layer, TaskRange range, const Bounds *boxes));
// Finds the pairs that belong to a range of a layer's active leaves.
WIDE_DECLARE(void, broad_trees_pair_leaves,
             (const BroadTrees *trees, Layer layer, TaskRange range, BroadWorker *worker));
