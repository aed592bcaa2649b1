// Sweep and prune: the ends of all boxes stay sorted along three axes. A moved end slides to its new place, and
// when it brings a low end past a high one, an overlap may have begun. Each moving proxy lists its neighbours.
#include "sim/collision/broad_sweep.h"

// An end's number is its proxy, with this bit for a high end: at a tie the low ends come first, and so overlap.
#define HIGH_END 0x80000000U

// Sliding is quadratic when a crowd moves together. After this many places for each proxy, sorting is cheaper.
enum { SLIDES_PER_PROXY = 32 };

typedef struct SapAxis {
    _Alignas(MEMORY_ALIGNMENT) KeyArray ends;
    IndexArray places; // of each proxy's low and high end
    bool gave_up;
} SapAxis;

typedef struct Sap {
    SapAxis axes[3];
    IndexArray *neighbours; // of each proxy; they may hold repeats, and some that have left
    uint32_t count;
    bool *has_moved, *listed;
    SweepBucket bucket;
    const BroadRound *round;
} Sap;

static uint32_t proxy_of(uint64_t end) { return (uint32_t)end & ~HIGH_END; }
static bool is_high(uint64_t end) { return (end & HIGH_END) != 0; }
static uint32_t *place_of(SapAxis *axis, uint64_t end) {
    return &axis->places.items[2 * proxy_of(end) + is_high(end)];
}

static uint64_t end_of(const BroadProxies *proxies, uint32_t proxy, uint32_t axis, bool high) {
    Bounds box = proxies->boxes[proxy];
    return sweep_key(vec3_component(high ? box.high : box.low, (int)axis), high ? proxy | HIGH_END : proxy);
}

static bool are_neighbours(const BroadProxies *proxies, uint32_t a, uint32_t b) {
    return bounds_overlap(proxies->boxes[a], proxies->boxes[b]) && a != b && broad_may_pair(proxies, a, b);
}

// Returns the places that it slid.
static uint32_t slide(SapAxis *axis, uint64_t end, const BroadProxies *proxies, BroadWorker *worker) {
    uint64_t *ends = axis->ends.items;
    uint32_t at = *place_of(axis, end), slid = 0;
    bool rising = end > ends[at];
    for (; rising ? at + 1 < axis->ends.count && ends[at + 1] < end : at > 0 && ends[at - 1] > end; slid++) {
        uint32_t next = rising ? at + 1 : at - 1;
        uint64_t passed = ends[at] = ends[next];
        *place_of(axis, passed) = at;
        at = next;
        if (is_high(end) == rising && is_high(passed) != rising &&
            are_neighbours(proxies, proxy_of(end), proxy_of(passed)) &&
            !ARRAY_PUSH(worker->pairs, broad_pair(proxy_of(end), proxy_of(passed))))
            worker->failed = true;
    }
    ends[at] = end;
    *place_of(axis, end) = at;
    return slid;
}

static void slide_axis(void *context, uint32_t task, uint32_t worker) {
    Sap *sap = context;
    const BroadRound *round = sap->round;
    SapAxis *axis = &sap->axes[task];
    size_t slid = 0;
    for (uint32_t i = 0; i < 2 * round->moved_count && !axis->gave_up; i++) {
        uint64_t end = end_of(&round->proxies, round->moved[i / 2], task, i % 2);
        slid += slide(axis, end, &round->proxies, &round->workers[worker]);
        axis->gave_up = slid > (size_t)SLIDES_PER_PROXY * sap->count;
    }
}

static void sort_axis(void *context, uint32_t task, uint32_t worker_index) {
    Sap *sap = context;
    SapAxis *axis = &sap->axes[task];
    BroadWorker *worker = &sap->round->workers[worker_index];
    axis->gave_up = false;
    for (uint32_t i = 0; i < 2 * sap->count; i++)
        axis->ends.items[i] = end_of(&sap->round->proxies, i % sap->count, task, i >= sap->count);
    if (!radix_sort(&worker->sorter, &axis->ends, 32, 32)) worker->failed = true;
    for (uint32_t i = 0; i < 2 * sap->count; i++) *place_of(axis, axis->ends.items[i]) = i;
}

// Sorts from nothing, and finds every overlap with one sweep along x.
static bool start_afresh(Sap *sap) {
    const BroadRound *round = sap->round;
    tasks_run(round->tasks, COUNT_OF(sap->axes), sort_axis, sap);
    sweep_bucket_clear(&sap->bucket);
    for (uint32_t i = 0; i < 2 * sap->count; i++) {
        uint64_t end = sap->axes[0].ends.items[i];
        if (is_high(end)) continue;
        uint32_t proxy = proxy_of(end);
        sap->neighbours[proxy].count = 0;
        SweepList *list = proxy < round->proxies.first_moving ? &sap->bucket.resting : &sap->bucket.moved;
        if (!sweep_list_add(list, round->proxies.boxes[proxy], proxy)) return false;
    }
    WIDE_PICK(round->isa, sweep_buckets)(&sap->bucket, &sap->bucket, &round->proxies, round->workers);
    return true;
}

static void prune_neighbours(Sap *sap, uint32_t proxy) {
    IndexArray *list = &sap->neighbours[proxy];
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        uint32_t other = list->items[i];
        if (sap->listed[other] || !are_neighbours(&sap->round->proxies, proxy, other)) continue;
        sap->listed[other] = true;
        list->items[kept++] = other;
    }
    list->count = kept;
    for (size_t i = 0; i < kept; i++) sap->listed[list->items[i]] = false;
}

static bool add_neighbour(Sap *sap, uint32_t proxy, uint32_t other) {
    if (proxy < sap->round->proxies.first_moving) return true;
    IndexArray *list = &sap->neighbours[proxy];
    if (list->count == list->capacity) {
        prune_neighbours(sap, proxy);
        if (!ARRAY_RESERVE(*list, 2 * list->count)) return false;
    }
    return ARRAY_PUSH(*list, other);
}

// Takes from the workers the overlaps that have begun.
static bool link_neighbours(Sap *sap) {
    for (uint32_t worker = 0; worker < tasks_thread_count(sap->round->tasks); worker++) {
        KeyArray *pairs = &sap->round->workers[worker].pairs;
        for (size_t i = 0; i < pairs->count; i++) {
            uint32_t a = broad_pair_low(pairs->items[i]), b = broad_pair_high(pairs->items[i]);
            if (!add_neighbour(sap, a, b) || !add_neighbour(sap, b, a)) return false;
        }
        pairs->count = 0;
    }
    return true;
}

static bool report_neighbours(Sap *sap) {
    const BroadRound *round = sap->round;
    sweep_flag_moved(sap->has_moved, round, true);
    for (uint32_t i = 0; i < round->moved_count; i++) {
        uint32_t proxy = round->moved[i];
        prune_neighbours(sap, proxy);
        for (size_t k = 0; k < sap->neighbours[proxy].count; k++) {
            uint32_t other = sap->neighbours[proxy].items[k];
            if (other < proxy && sap->has_moved[other]) continue;
            if (!ARRAY_PUSH(round->workers[0].pairs, broad_pair(proxy, other))) return false;
        }
    }
    sweep_flag_moved(sap->has_moved, round, false);
    return true;
}

static bool allocate(Sap *sap, uint32_t count) {
    sap->neighbours = memory_allocate(count, sizeof *sap->neighbours);
    sap->has_moved = memory_allocate(count, sizeof *sap->has_moved);
    sap->listed = memory_allocate(count, sizeof *sap->listed);
    if (!sap->neighbours || !sap->has_moved || !sap->listed) return false;
    sap->count = count;
    for (SapAxis *axis = sap->axes; axis < sap->axes + COUNT_OF(sap->axes); axis++)
        if (!ARRAY_RESIZE(axis->ends, 2 * (size_t)count) || !ARRAY_RESIZE(axis->places, 2 * (size_t)count))
            return false;
    return true;
}

static bool update(void *state, const BroadRound *round) {
    Sap *sap = state;
    sap->round = round;
    if (!round->first)
        tasks_run(round->tasks, COUNT_OF(sap->axes), slide_axis, sap);
    else if (!allocate(sap, round->proxies.count))
        return false;
    bool afresh = round->first || sap->axes[0].gave_up || sap->axes[1].gave_up || sap->axes[2].gave_up;
    return (!afresh || start_afresh(sap)) && link_neighbours(sap) && report_neighbours(sap);
}

static void release(void *state) {
    Sap *sap = state;
    for (size_t i = 0; i < COUNT_OF(sap->axes); i++) {
        ARRAY_FREE(sap->axes[i].ends);
        ARRAY_FREE(sap->axes[i].places);
    }
    for (uint32_t i = 0; i < sap->count; i++) ARRAY_FREE(sap->neighbours[i]);
    free(sap->neighbours);
    free(sap->has_moved);
    free(sap->listed);
    sweep_bucket_free(&sap->bucket);
}

const BroadAlgorithm broad_sap = {sizeof(Sap), update, release};
