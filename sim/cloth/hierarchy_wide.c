#include "sim/cloth/hierarchy.h"

#include "sim/cloth/points_wide.h"

static bool descend(const Hierarchy *tree, const Bounds *box, uint32_t level, uint32_t index,
                    uint32_t last_level, IndexArray *found) {
    const HierarchyNode *node = &tree->nodes[tree->level_starts[level] + index];
    uint32_t bits = wide_mask_bits(wide_bounds_overlap(node->low, node->high, *box));
    while (bits) {
        uint32_t child = index * LANES + (uint32_t)next_lane(&bits);
        if (!(level == last_level ? ARRAY_PUSH(*found, child)
                                  : descend(tree, box, level - 1, child, last_level, found)))
            return false;
    }
    return true;
}

bool WIDE(hierarchy_query)(const Hierarchy *tree, Bounds box, uint32_t level, IndexArray *found) {
    found->count = 0;
    // A box that is not finite would match the empty lanes too.
    if (!isfinite(vec3_length_squared(vec3_sub(box.high, box.low)))) return true;
    return descend(tree, &box, tree->level_count - 1, 0, level, found);
}
