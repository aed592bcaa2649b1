// Each leaf with a moved proxy walks the trees once for all eight of its lanes. When two such leaves meet, the
// one that comes first, by layer and then by index, takes their pairs.
#include "sim/collision/box_tree_lanes.h"
#include "sim/collision/broad_forest.h"

// The meetings of two leaves are a byte of the first one's lanes for each lane of the other. Within one leaf,
// these bits keep each pair once.
#define LOWER_LANES 0x7f3f1f0f07030100U

typedef struct Seeker {
    const BoxNode *leaf;
    const NodeNotes *notes;
    WideBounds box;
    uint32_t moved;
    BroadWorker *worker;
} Seeker;

// The lanes of a node that the seeker meets, less those that lie wholly in its own aggregate.
WIDE_INLINE uint32_t lanes_met(const Seeker *seeker, const ForestTree *layer, uint32_t node) {
    WideMask met = box_node_overlaps(&layer->nodes.items[node], seeker->box);
    if (seeker->notes->aggregate != NO_INDEX)
        met &= ~wide_int_equal(layer->notes.items[node].aggregates,
                               wide_int_splat((int32_t)seeker->notes->aggregate));
    return wide_mask_bits(met);
}

WIDE_INLINE uint64_t meetings_with(const Seeker *seeker, const ForestTree *layer, uint32_t node,
                                   uint32_t lanes) {
    const BoxNode *other = &layer->nodes.items[node];
    WideInt own = seeker->notes->aggregates;
    WideMask grouped = ~wide_int_equal(own, wide_int_splat((int32_t)NO_INDEX));
    uint32_t other_moved = layer->moved.items[node];
    uint64_t meetings = 0;
    for (; lanes; lanes &= lanes - 1) {
        uint32_t lane = first_lane(lanes);
        WideMask met = box_node_overlaps(seeker->leaf, wide_bounds_splat(box_node_lane(other, lane)));
        WideMask kin = grouped & wide_int_equal(own, wide_int_splat(layer->notes.items[node].aggregates[lane]));
        uint32_t wanted = seeker->moved | (0U - (other_moved >> lane & 1));
        meetings |= (uint64_t)(wide_mask_bits(met & ~kin) & wanted) << LANES * lane;
    }
    return meetings;
}

WIDE_INLINE void pair_leaves(const Seeker *seeker, const ForestTree *layer, uint32_t node, uint32_t lanes) {
    const BoxNode *other = &layer->nodes.items[node];
    uint64_t meetings = meetings_with(seeker, layer, node, lanes);
    if (other == seeker->leaf) meetings &= LOWER_LANES;
    KeyArray *pairs = &seeker->worker->pairs;
    if (!ARRAY_RESERVE(*pairs, pairs->count + LANES * LANES)) {
        seeker->worker->failed = true;
        return;
    }
    BroadPair *next = pairs->items + pairs->count;
    for (; meetings; meetings &= meetings - 1) {
        uint32_t bit = (uint32_t)__builtin_ctzll(meetings);
        *next++ = broad_pair(seeker->leaf->children[bit % LANES], other->children[bit / LANES]);
    }
    pairs->count = (size_t)(next - pairs->items);
}

// Active leaves before `first_own` have taken their pairs with the seeker already.
WIDE_INLINE void search_layer(const Seeker *seeker, const ForestTree *layer, uint32_t first_own) {
    uint32_t stack[BOX_TREE_STACK], waiting = 0;
    if (layer->tree.node_count) stack[waiting++] = 0;
    if (waiting && first_own > 0 && layer->moved.items[0]) return;
    while (waiting) {
        uint32_t index = stack[--waiting], lanes = lanes_met(seeker, layer, index);
        const BoxNode *node = &layer->nodes.items[index];
        if (node->leaf) {
            pair_leaves(seeker, layer, index, lanes);
            continue;
        }
        for (; lanes; lanes &= lanes - 1) {
            uint32_t child = node->children[first_lane(lanes)];
            stack[waiting] = child;
            waiting += (child >= first_own) | (layer->moved.items[child] == 0);
        }
    }
}

void WIDE(forest_pair_leaves)(const Forest *forest, Layer layer, TaskRange range, BroadWorker *worker) {
    const ForestTree *own = &forest->layers[layer];
    for (uint32_t i = range.begin; i < range.end; i++) {
        uint32_t index = own->active.items[i];
        const BoxNode *leaf = &own->nodes.items[index];
        Bounds box = {{wide_smallest(leaf->low.x), wide_smallest(leaf->low.y), wide_smallest(leaf->low.z)},
                      {wide_largest(leaf->high.x), wide_largest(leaf->high.y), wide_largest(leaf->high.z)}};
        Seeker seeker = {leaf, &own->notes.items[index], wide_bounds_splat(box), own->moved.items[index],
                         worker};
        for (Layer other = LAYER_STATIC; other < LAYER_COUNT; other++)
            search_layer(&seeker, &forest->layers[other],
                         other < layer    ? NO_INDEX
                         : other == layer ? index
                                          : 0);
    }
}
