#include "sim/collision/broad_sweep.h"
#include "sim/geometry/box_tree_lanes.h"

typedef struct AxisSweep {
    const BroadProxies *proxies;
    BroadWorker *worker;
} AxisSweep;

static float start_of(const SweepList *list, uint32_t index) {
    return list->blocks.items[index / LANES].low.x[index % LANES];
}

// Tests one box of a list against the boxes of another, from `first` until they start beyond it.
static void scan(AxisSweep sweep, const SweepList *own, uint32_t index, const SweepList *others,
                 uint32_t first) {
    Bounds box = box_node_lane(&own->blocks.items[index / LANES], index % LANES);
    WideBounds wide = wide_bounds_splat(box);
    uint32_t proxy = own->blocks.items[index / LANES].children[index % LANES], wanted = 0xffU << first % LANES;
    for (size_t i = first / LANES; i < others->blocks.count; i++, wanted = 0xff) {
        const BoxNode *block = &others->blocks.items[i];
        if (block->low.x[0] > box.high.x) break;
        uint32_t hits = wide_mask_bits(box_node_overlaps(block, wide)) & wanted & ((1U << block->count) - 1);
        for (; hits; hits &= hits - 1) {
            uint32_t other = block->children[lowest_lane(hits)];
            if (broad_may_pair(sweep.proxies, proxy, other) &&
                !ARRAY_PUSH(sweep.worker->pairs, broad_pair(proxy, other)))
                sweep.worker->failed = true;
        }
    }
}

// Of two boxes, the one that starts first finds the other.
static void sweep_lists(AxisSweep sweep, const SweepList *a, const SweepList *b) {
    for (uint32_t i = 0, k = 0; i < a->count && k < b->count;) {
        if (start_of(a, i) <= start_of(b, k))
            scan(sweep, a, i++, b, k);
        else
            scan(sweep, b, k++, a, i);
    }
}

void WIDE(sweep_buckets)(const SweepBucket *a, const SweepBucket *b, const BroadProxies *proxies,
                         BroadWorker *worker) {
    AxisSweep sweep = {proxies, worker};
    sweep_lists(sweep, &a->moved, &b->resting);
    if (a == b) {
        for (uint32_t i = 0; i < a->moved.count; i++) scan(sweep, &a->moved, i, &a->moved, i + 1);
    } else {
        sweep_lists(sweep, &a->moved, &b->moved);
        sweep_lists(sweep, &a->resting, &b->moved);
    }
}
