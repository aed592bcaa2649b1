#include <assert.h>

#include "sim/geometry/box_tree_lanes.h"

WIDE_INLINE uint32_t lanes_met(const BoxNode *node, WideBounds box) {
    return wide_mask_bits(box_node_overlaps(node, box) & wide_first_lanes((int32_t)node->count));
}

// Appends the children in the lanes of `hits` to a list with room for eight more, and returns its new count.
WIDE_INLINE size_t add_children(uint32_t *list, size_t count, const BoxNode *node, uint32_t hits) {
    wide_store((float *)list + count, wide_permute(wide_load((const float *)node->children), lanes_in(hits)));
    return count + (size_t)__builtin_popcount(hits);
}

// Nodes are taken eight at a time, and no branch depends on one, so that the processor can wait for all at
// once.
bool WIDE(box_tree_query_box)(const BoxTree *tree, Bounds box, IndexArray *found) {
    WideBounds wide = wide_bounds_splat(box);
    uint32_t stack[LANES * (BOX_TREE_STACK + LANES)], taken[LANES];
    stack[0] = 0;
    for (size_t waiting = tree->node_count > 0; waiting;) {
        assert(waiting <= (size_t)LANES * BOX_TREE_STACK);
        if (!ARRAY_RESERVE(*found, found->count + (size_t)LANES * LANES)) return false;
        size_t count = waiting < LANES ? waiting : LANES, items = found->count;
        waiting -= count;
        memcpy(taken, stack + waiting, sizeof taken);
        for (size_t i = 0; i < count; i++) {
            const BoxNode *node = &tree->nodes[taken[i]];
            uint32_t hits = lanes_met(node, wide);
            size_t met = add_children(stack + waiting, 0, node, hits), in_leaf = met * node->leaf;
            add_children(found->items, items, node, hits);
            waiting += met - in_leaf;
            items += in_leaf;
        }
        found->count = items;
    }
    return true;
}

static bool descend(const BoxTree *tree, const BoxNode *node, const WideBounds *box, BoxLevel level,
                    IndexArray *found) {
    bool last = level == BOX_LEAVES ? node->children[0] >= tree->first_leaf : node->leaf;
    uint32_t first = level == BOX_LEAVES ? tree->first_leaf : 0;
    for (uint32_t hits = wide_mask_bits(box_node_overlaps(node, *box)); hits; hits &= hits - 1) {
        uint32_t child = node->children[lowest_lane(hits)];
        if (!(last ? ARRAY_PUSH(*found, child - first) : descend(tree, &tree->nodes[child], box, level, found)))
            return false;
    }
    return true;
}

bool WIDE(box_tree_query_ranked)(const BoxTree *tree, Bounds box, BoxLevel level, IndexArray *found) {
    assert(tree->first_leaf > 0);
    found->count = 0;
    // It would meet the empty lanes too.
    if (!isfinite(vec3_length_squared(vec3_sub(box.high, box.low)))) return true;
    WideBounds wide = wide_bounds_splat(box);
    return descend(tree, tree->nodes, &wide, level, found);
}

// A moving box along one axis.
typedef struct Slab {
    float low, high, per_travel;
} Slab;

typedef struct Waiting {
    uint32_t child;
    float entry;
} Waiting;

// The padding keeps a box that runs along a face strictly inside it, and the floor on the travel avoids 0 / 0.
static Slab slab_of(float low, float high, float travel) {
    float padding = 0x1p-21F * (float_max(fabsf(low), fabsf(high)) + fabsf(travel)) + 1e-20F;
    return (Slab){low - padding, high + padding, fabsf(travel) > 1e-30F ? 1 / travel : 1e30F};
}

WIDE_INLINE void clip_to_slab(Slab slab, Wide low, Wide high, Wide *entry, Wide *exit) {
    Wide at_low = (low - slab.high) * slab.per_travel, at_high = (high - slab.low) * slab.per_travel;
    *entry = wide_max(*entry, slab.per_travel > 0 ? at_low : at_high);
    *exit = wide_min(*exit, slab.per_travel > 0 ? at_high : at_low);
}

// Writes the children that the path meets before `limit`, the nearest last, and counts them.
static uint32_t children_on_path(const BoxNode *node, const Slab slabs[3], float limit, Waiting *met) {
    Wide entry = WIDE_ZERO, exit = wide_splat(limit);
    clip_to_slab(slabs[0], node->low.x, node->high.x, &entry, &exit);
    clip_to_slab(slabs[1], node->low.y, node->high.y, &entry, &exit);
    clip_to_slab(slabs[2], node->low.z, node->high.z, &entry, &exit);
    uint32_t count = 0;
    for (uint32_t hits = wide_mask_bits(wide_less_equal(entry, exit)); hits; hits &= hits - 1) {
        uint32_t lane = lowest_lane(hits), at = count++;
        for (; at > 0 && met[at - 1].entry < entry[lane]; at--) met[at] = met[at - 1];
        met[at] = (Waiting){node->children[lane], entry[lane]};
    }
    return count;
}

float WIDE(box_tree_walk_path)(const BoxTree *tree, Bounds box, Vec3 travel, float limit, BoxVisitor *visit,
                               void *context) {
    const Slab slabs[3] = {slab_of(box.low.x, box.high.x, travel.x), slab_of(box.low.y, box.high.y, travel.y),
                           slab_of(box.low.z, box.high.z, travel.z)};
    Waiting stack[BOX_TREE_STACK];
    uint32_t waiting = 0;
    if (tree->node_count) stack[waiting++] = (Waiting){0, 0};
    while (waiting) {
        Waiting next = stack[--waiting];
        if (next.entry > limit) continue;
        const BoxNode *node = &tree->nodes[next.child];
        assert(waiting + node->count <= BOX_TREE_STACK);
        Waiting *met = stack + waiting;
        uint32_t count = children_on_path(node, slabs, limit, met);
        if (!node->leaf) {
            waiting += count;
            continue;
        }
        while (count > 0 && met[--count].entry <= limit)
            limit = float_min(limit, visit(context, met[count].child));
    }
    return limit;
}
