// Each leaf with a moved proxy walks the trees once for all its moved lanes. Of two moved proxies, the
// one whose leaf comes first, by layer and then by index, takes their pair.
//
// Which lanes overlap cannot be predicted, so no branch depends on it: every list is written eight entries at a
// time, with the wanted ones in front, and grows by their number.
#include "sim/collision/broad_trees.h"
#include "sim/geometry/box_tree_lanes.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "write_pairs puts a pair's low half first");

typedef struct Seeker {
    const BoxNode *leaf;
    const NodeNotes *notes;
    WideBounds box;
    uint32_t moved;
} Seeker;

// The lanes of a node that the seeker meets, less those that lie wholly in its own aggregate.
WIDE_INLINE uint32_t lanes_met(const Seeker *seeker, const BroadLayer *layer, uint32_t node) {
    WideMask met = box_node_overlaps(&layer->nodes.items[node], seeker->box);
    if (seeker->notes->aggregate != NO_INDEX)
        met &= ~wide_int_equal(layer->notes.items[node].aggregates,
                               wide_int_splat((int32_t)seeker->notes->aggregate));
    return wide_mask_bits(met);
}

// Lists the slots of the proxies that meet the seeker's box, and counts them. Moved ones in leaves before
// `first_own` take their pairs themselves.
WIDE_INLINE uint32_t find_slots(const Seeker *seeker, const BroadLayer *layer, uint32_t first_own,
                                uint32_t *queue, uint32_t *slots) {
    uint32_t queued = 1, found = 0;
    queue[0] = 0;
    for (uint32_t next = 0; next < queued; next++) {
        uint32_t index = queue[next], taken = layer->moved.items[index] & (0U - (index < first_own));
        const BoxNode *node = &layer->nodes.items[index];
        uint32_t bits = lanes_met(seeker, layer, index) & ~taken, count = (uint32_t)__builtin_popcount(bits);
        // A branch's children are numbered in a row.
        uint32_t in_leaf = 0U - node->leaf, first = (index * LANES & in_leaf) | (node->children[0] & ~in_leaf);
        WideInt entries = lanes_in(bits) + (int32_t)first;
        memcpy(queue + queued, &entries, sizeof entries);
        memcpy(slots + found, &entries, sizeof entries);
        queued += count & ~in_leaf;
        found += count & in_leaf;
    }
    return found;
}

// Writes eight pairs, of which the first are those of `other` with the seeker's lanes in `bits`.
WIDE_INLINE void write_pairs(const Seeker *seeker, uint32_t bits, uint32_t other, BroadPair *pairs) {
    Wide children;
    memcpy(&children, seeker->leaf->children, sizeof children);
    WideInt own = (WideInt)wide_permute(children, lanes_in(bits)), partner = wide_int_splat((int32_t)other);
    WideInt low = wide_int_select(wide_int_less(own, partner), own, partner), high = own ^ partner ^ low;
    WideInt front = __builtin_shufflevector(high, low, 0, 8, 1, 9, 2, 10, 3, 11);
    WideInt back = __builtin_shufflevector(high, low, 4, 12, 5, 13, 6, 14, 7, 15);
    memcpy(pairs, &front, sizeof front);
    memcpy(pairs + LANES / 2, &back, sizeof back);
}

WIDE_INLINE BroadPair *pair_with_slots(const Seeker *seeker, const BroadLayer *layer, const uint32_t *slots,
                                       uint32_t count, BroadPair *pairs) {
    WideInt own = seeker->notes->aggregates;
    WideMask grouped = ~wide_int_equal(own, wide_int_splat((int32_t)NO_INDEX));
    for (uint32_t i = 0; i < count; i++) {
        uint32_t index = slots[i] / LANES, lane = slots[i] % LANES;
        const BoxNode *other = &layer->nodes.items[index];
        WideMask met = box_node_overlaps(seeker->leaf, wide_bounds_splat(box_node_lane(other, lane)));
        WideMask kin =
            grouped & wide_int_equal(own, wide_int_splat(layer->notes.items[index].aggregates[lane]));
        // Of two that have moved in the seeker's own leaf, the lower lane takes the pair.
        uint32_t rival = (other == seeker->leaf) & seeker->moved >> lane;
        uint32_t bits = wide_mask_bits(met & ~kin) & seeker->moved & (((1U << lane) - 1) | (rival - 1));
        write_pairs(seeker, bits, other->children[lane], pairs);
        pairs += __builtin_popcount(bits);
    }
    return pairs;
}

WIDE_INLINE bool search_layer(const Seeker *seeker, const BroadLayer *layer, uint32_t first_own,
                              BroadWorker *worker) {
    size_t nodes = layer->tree.node_count;
    if (nodes == 0) return true;
    if (!ARRAY_RESERVE(worker->queue, nodes + LANES) || !ARRAY_RESERVE(worker->slots, (nodes + 1) * LANES))
        return false;
    uint32_t count = find_slots(seeker, layer, first_own, worker->queue.items, worker->slots.items);
    KeyArray *pairs = &worker->pairs;
    if (!ARRAY_RESERVE(*pairs, pairs->count + ((size_t)count + 1) * LANES)) return false;
    BroadPair *end = pair_with_slots(seeker, layer, worker->slots.items, count, pairs->items + pairs->count);
    pairs->count = (size_t)(end - pairs->items);
    return true;
}

void WIDE(broad_trees_pair_leaves)(const BroadTrees *trees, Layer layer, TaskRange range, BroadWorker *worker) {
    const BroadLayer *own = &trees->layers[layer];
    for (uint32_t i = range.begin; i < range.end; i++) {
        uint32_t index = own->active.items[i];
        const BoxNode *leaf = &own->nodes.items[index];
        WideMask moved = -(wide_int_splat(own->moved.items[index]) >> WIDE_LANE_NUMBERS & 1);
        Seeker seeker = {leaf, &own->notes.items[index],
                         wide_bounds_splat(wide_bounds_join((WideBounds){leaf->low, leaf->high}, moved)),
                         own->moved.items[index]};
        for (Layer other = LAYER_STATIC; other < LAYER_COUNT; other++) {
            uint32_t first_own = other < layer ? NO_INDEX : other == layer ? index : 0;
            if (!search_layer(&seeker, &trees->layers[other], first_own, worker)) worker->failed = true;
        }
    }
}
