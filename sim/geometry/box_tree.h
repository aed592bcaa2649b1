// A bounding volume tree over an array of finite boxes, eight children to a node. An item is an index into it.
// Rigid meshes, the broad phase, cloth and pictures all use it.
#pragma once

#include "sim/geometry/box_node.h"
#include "sim/tasks/radix_sort.h"

// The build keeps a tree shallow enough that a walk never has more nodes waiting than this.
enum { BOX_TREE_STACK = 256 };

// For each set of lanes, their numbers, LANE_BITS to each.
enum { LANE_BITS = 3 };
extern const uint32_t LANE_ORDERS[1 << LANES];

// The arena owns the nodes. False when memory runs out.
bool box_tree_build(BoxTree *tree, const Bounds *boxes, uint32_t count, Arena *arena);

// A balanced tree is for things that deform but keep their neighbours: it keeps its shape, and its boxes are
// set and refitted. items[rank] is lane rank % 8 of leaf rank / 8; with NULL, an item is its rank. The root is
// never a leaf. Every box starts empty, and may stay so. False when memory runs out.
bool box_tree_build_balanced(BoxTree *tree, const uint32_t *items, uint32_t count, Arena *arena);
// Reorders indices into `places` so that each aligned run of a power of two lies close together.
void box_tree_order(uint32_t *items, size_t count, const Vec3 *places);
// Brings the branches up to date with the leaves.
void box_tree_refit(const BoxTree *tree);

typedef enum BoxLevel { BOX_ITEMS, BOX_LEAVES } BoxLevel;
// Replaces `found` with a balanced tree's items, or the numbers of its leaves, that meet a box, by rising rank.
// A box that is not finite meets none. False when memory runs out.
WIDE_DECLARE(bool, box_tree_query_ranked, (const BoxTree *tree, Bounds box, BoxLevel level, IndexArray *found));

// Appends the items whose boxes meet a box, in an order fixed by the tree. False when memory runs out.
WIDE_DECLARE(bool, box_tree_query_box, (const BoxTree *tree, Bounds box, IndexArray *found));

// Returns the fraction of the travel beyond which nothing more is wanted; below 0 to stop.
typedef float BoxVisitor(void *context, uint32_t item);
// Visits the items on a box's path, roughly the nearest first, up to the fraction `limit`, which it returns
// as the visitor left it. The path is widened by what rounding could take from it.
WIDE_DECLARE(float, box_tree_walk_path,
             (const BoxTree *tree, Bounds box, Vec3 travel, float limit, BoxVisitor *visit, void *context));

// A run of the sorted items, and the node that it becomes.
typedef struct BoxSpan {
    uint32_t begin, end, depth, slot;
    uint32_t first_child, child_count; // no children: a leaf
} BoxSpan;

// Working memory for building again and again. Starts zeroed but for `sorter.tasks`, which may be NULL.
typedef struct BoxTreeBuilder {
    RadixSorter sorter;
    KeyArray keys, run;
    ARRAY(BoxSpan) spans; // one for each node of the planned tree
    ARRAY(struct BoxStatistics) statistics;
} BoxTreeBuilder;

// A build in two halves, between which the caller finds room for `builder->spans.count` nodes.
// `items` chooses `count` of the boxes; NULL takes the first `count`.
bool box_tree_plan(BoxTreeBuilder *builder, const Bounds *boxes, const uint32_t *items, uint32_t count);
BoxTree box_tree_fill(const BoxTreeBuilder *builder, const Bounds *boxes, BoxNode *nodes);
void box_tree_builder_free(BoxTreeBuilder *builder);

static inline Bounds box_tree_bounds(const BoxTree *tree) {
    return tree->node_count ? box_node_bounds(tree->nodes) : BOUNDS_EMPTY;
}

// These two are for balanced trees.
static inline Bounds box_tree_get(const BoxTree *tree, uint32_t rank) {
    return box_node_lane(box_tree_leaf(tree, rank / LANES), rank % LANES);
}

static inline void box_tree_set(const BoxTree *tree, uint32_t rank, Bounds box) {
    BoxNode *leaf = box_tree_leaf(tree, rank / LANES);
    assert(rank % LANES < leaf->count);
    box_node_set_lane(leaf, rank % LANES, box);
}
