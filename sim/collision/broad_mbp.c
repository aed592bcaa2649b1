// Multi box pruning: the world is cut along x and z into regions, and each region in which something moved is
// sorted and swept. The cuts share the proxies out evenly, and the outer regions have no far side.
#include "sim/collision/broad_sweep.h"

enum {
    MOST_STRIPS = 16,
    PROXIES_PER_REGION = 128,
    MOVES_PER_LAYOUT = 64, // for each proxy; by then the crowd may be elsewhere
};

typedef struct GridRegion {
    SweepSet set;
    SweepBucket bucket;
    bool stirred;
} GridRegion;

// The strips that a box covers along x and along z.
typedef struct Cover {
    uint8_t first[2], last[2];
} Cover;

typedef struct Mbp {
    GridRegion regions[MOST_STRIPS * MOST_STRIPS];
    float cuts[2][MOST_STRIPS - 1];
    uint32_t strips;
    size_t moves;
    Cover *covers;
    bool *has_moved;
    KeyArray keys;
    IndexArray stirred;
    const BroadRound *round;
} Mbp;

static uint8_t strip_of(const Mbp *mbp, int side, Vec3 point) {
    uint8_t strip = 0;
    while (strip + 1U < mbp->strips && vec3_component(point, 2 * side) >= mbp->cuts[side][strip]) strip++;
    return strip;
}

static uint32_t region_of(const Mbp *mbp, Vec3 point) {
    return strip_of(mbp, 0, point) * (uint32_t)MOST_STRIPS + strip_of(mbp, 1, point);
}

// Stirs the regions that the proxy covers, and adds it to them if it is `arriving`.
static bool visit_cover(Mbp *mbp, uint32_t proxy, bool arriving) {
    Cover cover = mbp->covers[proxy];
    for (uint32_t x = cover.first[0]; x <= cover.last[0]; x++) {
        for (uint32_t z = cover.first[1]; z <= cover.last[1]; z++) {
            GridRegion *region = &mbp->regions[x * MOST_STRIPS + z];
            if (!region->stirred && !ARRAY_PUSH(mbp->stirred, x * MOST_STRIPS + z)) return false;
            region->stirred = true;
            if (arriving && !sweep_set_add(&region->set, &mbp->round->proxies, proxy)) return false;
        }
    }
    return true;
}

static bool place(Mbp *mbp, uint32_t proxy) {
    Bounds box = mbp->round->proxies.boxes[proxy];
    mbp->covers[proxy] = (Cover){{strip_of(mbp, 0, box.low), strip_of(mbp, 1, box.low)},
                                 {strip_of(mbp, 0, box.high), strip_of(mbp, 1, box.high)}};
    return visit_cover(mbp, proxy, true);
}

static bool choose_cuts(Mbp *mbp, int side) {
    const BroadProxies *proxies = &mbp->round->proxies;
    if (!ARRAY_RESIZE(mbp->keys, proxies->count)) return false;
    for (uint32_t i = 0; i < proxies->count; i++)
        mbp->keys.items[i] = sweep_key(vec3_component(proxies->boxes[i].low, 2 * side), i);
    if (!radix_sort(&mbp->round->workers[0].sorter, &mbp->keys, 32, 32)) return false;
    for (size_t strip = 1; strip < mbp->strips; strip++) {
        uint32_t proxy = (uint32_t)mbp->keys.items[strip * proxies->count / mbp->strips];
        mbp->cuts[side][strip - 1] = vec3_component(proxies->boxes[proxy].low, 2 * side);
    }
    return true;
}

static bool lay_out(Mbp *mbp) {
    uint32_t count = mbp->round->proxies.count;
    mbp->moves = 0;
    mbp->strips = 1;
    while (mbp->strips < MOST_STRIPS && mbp->strips * mbp->strips * PROXIES_PER_REGION < count) mbp->strips++;
    if (!choose_cuts(mbp, 0) || !choose_cuts(mbp, 1)) return false;
    for (size_t i = 0; i < COUNT_OF(mbp->regions); i++)
        mbp->regions[i].set.resting.count = mbp->regions[i].set.moved.count = 0;
    for (uint32_t proxy = 0; proxy < count; proxy++)
        if (!place(mbp, proxy)) return false;
    return true;
}

static bool relocate_moved(Mbp *mbp) {
    for (uint32_t i = 0; i < mbp->round->moved_count; i++)
        if (!visit_cover(mbp, mbp->round->moved[i], false) || !place(mbp, mbp->round->moved[i])) return false;
    return true;
}

// Of the regions that find a pair, the one that holds the low corner of the overlap keeps it.
static void drop_foreign_pairs(const Mbp *mbp, uint32_t region, KeyArray *pairs, size_t first) {
    const Bounds *boxes = mbp->round->proxies.boxes;
    size_t kept = first;
    for (size_t i = first; i < pairs->count; i++) {
        BroadPair pair = pairs->items[i];
        Vec3 corner = vec3_max(boxes[broad_pair_low(pair)].low, boxes[broad_pair_high(pair)].low);
        if (region_of(mbp, corner) == region) pairs->items[kept++] = pair;
    }
    pairs->count = kept;
}

static void sweep_region(void *context, uint32_t task, uint32_t worker_index) {
    Mbp *mbp = context;
    const BroadRound *round = mbp->round;
    BroadWorker *worker = &round->workers[worker_index];
    GridRegion *region = &mbp->regions[mbp->stirred.items[task]];
    region->stirred = false;
    if (!sweep_set_advance(&region->set, mbp->has_moved, &worker->sorter) ||
        !sweep_bucket_fill(&region->bucket, &region->set, round->proxies.boxes)) {
        worker->failed = true;
        return;
    }
    size_t first = worker->pairs.count;
    WIDE_PICK(round->isa, sweep_buckets)(&region->bucket, &region->bucket, &round->proxies, worker);
    drop_foreign_pairs(mbp, mbp->stirred.items[task], &worker->pairs, first);
}

static bool update(void *state, const BroadRound *round) {
    Mbp *mbp = state;
    mbp->round = round;
    if (round->first) {
        mbp->covers = memory_allocate(round->proxies.count, sizeof *mbp->covers);
        mbp->has_moved = memory_allocate(round->proxies.count, sizeof *mbp->has_moved);
        if (!mbp->covers || !mbp->has_moved) return false;
    }
    mbp->stirred.count = 0;
    mbp->moves += round->moved_count;
    bool stale = round->first || mbp->moves > (size_t)MOVES_PER_LAYOUT * round->proxies.count;
    if (!(stale ? lay_out(mbp) : relocate_moved(mbp))) return false;
    sweep_flag_moved(mbp->has_moved, round, true);
    tasks_run(round->tasks, (uint32_t)mbp->stirred.count, sweep_region, mbp);
    sweep_flag_moved(mbp->has_moved, round, false);
    return true;
}

static void release(void *state) {
    Mbp *mbp = state;
    for (size_t i = 0; i < COUNT_OF(mbp->regions); i++) {
        sweep_set_free(&mbp->regions[i].set);
        sweep_bucket_free(&mbp->regions[i].bucket);
    }
    free(mbp->covers);
    free(mbp->has_moved);
    ARRAY_FREE(mbp->keys);
    ARRAY_FREE(mbp->stirred);
}

const BroadAlgorithm broad_mbp = {sizeof(Mbp), update, release};
