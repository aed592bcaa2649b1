#include "sim/collision/box_tree_lanes.h"

bool WIDE(box_tree_query_box)(const BoxTree *tree, Bounds box, IndexArray *found) {
    WideBounds wide = wide_bounds_splat(box);
    uint32_t stack[BOX_TREE_STACK], waiting = 0;
    if (tree->node_count) stack[waiting++] = 0;
    while (waiting) {
        const BoxNode *node = &tree->nodes[stack[--waiting]];
        uint32_t hits = wide_mask_bits(box_node_overlaps(node, wide) & wide_first_lanes((int32_t)node->count));
        if (!node->leaf) {
            for (; hits; hits &= hits - 1) stack[waiting++] = node->children[first_lane(hits)];
            continue;
        }
        if (!ARRAY_RESERVE(*found, found->count + LANES)) return false;
        for (; hits; hits &= hits - 1) found->items[found->count++] = node->children[first_lane(hits)];
    }
    return true;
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
        uint32_t lane = first_lane(hits), at = count++;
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

typedef struct Gathering {
    IndexArray *found;
    bool failed;
} Gathering;

static float gather_item(void *context, uint32_t item) {
    Gathering *gathering = context;
    gathering->failed = !ARRAY_PUSH(*gathering->found, item);
    return gathering->failed ? -1 : 1;
}

bool WIDE(box_tree_query_path)(const BoxTree *tree, Bounds box, Vec3 travel, IndexArray *found) {
    Gathering gathering = {found, false};
    WIDE(box_tree_walk_path)(tree, box, travel, 1, gather_item, &gathering);
    return !gathering.failed;
}
