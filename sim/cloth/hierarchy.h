// A tree of boxes with a fixed shape, eight to a node, for things that deform but keep their neighbours.
#pragma once

#include "sim/cloth/points.h"

typedef struct HierarchyNode {
    Wide3 low, high;
} HierarchyNode;

// Enough for 2^32 leaves.
enum { HIERARCHY_MOST_LEVELS = 11 };

// Leaf i is lane i % 8 of node i / 8; those nodes come first, then their parents, level by level.
typedef struct Hierarchy {
    HierarchyNode *nodes;
    uint32_t level_starts[HIERARCHY_MOST_LEVELS + 1], level_count;
    Bounds bounds;
} Hierarchy;

// Reorders indices into `places` so that each aligned run of a power of two lies close together.
void hierarchy_order(uint32_t *items, size_t count, const Vec3 *places);

// Every leaf starts empty. False when memory runs out.
bool hierarchy_create(Hierarchy *tree, uint32_t leaves, Arena *arena);
// After leaves have been set.
void hierarchy_refit(Hierarchy *tree);

static inline void hierarchy_set(Hierarchy *tree, size_t leaf, Bounds box) {
    HierarchyNode *node = &tree->nodes[leaf / LANES];
    size_t lane = leaf % LANES;
    node->low.x[lane] = box.low.x, node->low.y[lane] = box.low.y, node->low.z[lane] = box.low.z;
    node->high.x[lane] = box.high.x, node->high.y[lane] = box.high.y, node->high.z[lane] = box.high.z;
}

static inline Bounds hierarchy_get(const Hierarchy *tree, size_t leaf) {
    const HierarchyNode *node = &tree->nodes[leaf / LANES];
    size_t lane = leaf % LANES;
    return (Bounds){{node->low.x[lane], node->low.y[lane], node->low.z[lane]},
                    {node->high.x[lane], node->high.y[lane], node->high.z[lane]}};
}

// Replaces `found` with the leaves (level 0), or their nodes (level 1), that meet the box, in rising order.
// False when memory runs out.
WIDE_DECLARE(bool, hierarchy_query, (const Hierarchy *tree, Bounds box, uint32_t level, IndexArray *found));
