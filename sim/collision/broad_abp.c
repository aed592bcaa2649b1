// Automatic box pruning: moved and resting boxes are kept apart, each sorted along x. A large set is split
// across y and z into four quadrants, which cannot meet each other, and a bucket of those that straddle.
#include "sim/collision/broad_sweep.h"

enum { QUADRANTS = 4, STRADDLERS = QUADRANTS, BUCKETS, SMALLEST_SPLIT = 512 };

typedef struct Abp {
    SweepSet set;
    SweepBucket buckets[BUCKETS];
    bool *has_moved;
    const BroadRound *round;
} Abp;

typedef struct Split {
    Bounds reach; // of the moved boxes: a resting one outside it has no new pair
    Vec3 center;
    bool wanted;
} Split;

static Split choose_split(const Abp *abp) {
    const BroadRound *round = abp->round;
    Bounds reach = BOUNDS_EMPTY;
    DVec3 sum = {0};
    for (uint32_t i = 0; i < round->moved_count; i++) {
        Bounds box = round->proxies.boxes[round->moved[i]];
        reach = bounds_join(reach, box);
        sum = dvec3_offset(dvec3_offset(sum, box.low), box.high);
    }
    return (Split){reach, vec3_from(dvec3_scale(sum, 0.5 / round->moved_count)),
                   abp->set.resting.count + abp->set.moved.count >= SMALLEST_SPLIT};
}

static int bucket_of(const Split *split, Bounds box) {
    bool above = box.low.y > split->center.y, beyond = box.low.z > split->center.z;
    bool clear = (above || box.high.y <= split->center.y) && (beyond || box.high.z <= split->center.z);
    return split->wanted && clear ? 2 * above + beyond : STRADDLERS;
}

static bool distribute(Abp *abp, const Split *split, KeyArray keys, bool moved) {
    for (size_t i = 0; i < keys.count; i++) {
        uint32_t proxy = (uint32_t)keys.items[i];
        Bounds box = abp->round->proxies.boxes[proxy];
        if (!bounds_overlap(box, split->reach)) continue;
        SweepBucket *bucket = &abp->buckets[bucket_of(split, box)];
        if (!sweep_list_add(moved ? &bucket->moved : &bucket->resting, box, proxy)) return false;
    }
    return true;
}

// Even tasks sweep within a bucket, and odd ones sweep it against the straddlers.
static void sweep_bucket(void *context, uint32_t task, uint32_t worker) {
    const Abp *abp = context;
    const SweepBucket *own = &abp->buckets[task / 2], *other = task % 2 ? &abp->buckets[STRADDLERS] : own;
    WIDE_PICK(abp->round->isa, sweep_buckets)(own, other, &abp->round->proxies, &abp->round->workers[worker]);
}

static bool admit_static(Abp *abp, const BroadProxies *proxies) {
    abp->has_moved = memory_allocate(proxies->count, sizeof *abp->has_moved);
    for (uint32_t proxy = 0; proxy < proxies->first_moving; proxy++)
        if (!sweep_set_add(&abp->set, proxies, proxy)) return false;
    return abp->has_moved != NULL;
}

static bool update(void *state, const BroadRound *round) {
    Abp *abp = state;
    abp->round = round;
    if (round->first && !admit_static(abp, &round->proxies)) return false;
    for (uint32_t i = 0; i < round->moved_count; i++)
        if (!sweep_set_add(&abp->set, &round->proxies, round->moved[i])) return false;
    sweep_flag_moved(abp->has_moved, round, true);
    if (!sweep_set_advance(&abp->set, abp->has_moved, &round->workers[0].sorter)) return false;
    sweep_flag_moved(abp->has_moved, round, false);
    if (round->moved_count == 0) return true;

    Split split = choose_split(abp);
    for (int i = 0; i < BUCKETS; i++) sweep_bucket_clear(&abp->buckets[i]);
    if (!distribute(abp, &split, abp->set.resting, false) || !distribute(abp, &split, abp->set.moved, true))
        return false;
    tasks_run(round->tasks, BUCKETS + QUADRANTS, sweep_bucket, abp);
    return true;
}

static void release(void *state) {
    Abp *abp = state;
    sweep_set_free(&abp->set);
    for (int i = 0; i < BUCKETS; i++) sweep_bucket_free(&abp->buckets[i]);
    free(abp->has_moved);
}

const BroadAlgorithm broad_abp = {sizeof(Abp), update, release};
