#include "sim/collision/broad.h"

#include <assert.h>
#include <string.h>

#include "sim/collision/broad_trees.h"

// `auto` has no entry: the trees find its pairs.
static const BroadAlgorithm *const ALGORITHMS[] = {
    [BROAD_SAP] = &broad_sap, [BROAD_MBP] = &broad_mbp, [BROAD_ABP] = &broad_abp};

// Fewer pairs than this are copied before another thread would have started.
enum { PAIRS_FOR_THREADS = 4096 };

struct Broad {
    BroadRound round;
    BroadTrees trees;
    const BroadAlgorithm *algorithm;
    void *state;
    RadixSorter sorter;
    uint32_t worker_count;
};

Broad *broad_create(BroadMethod method, BroadProxies proxies, Isa isa, Tasks *tasks) {
    assert(proxies.first_moving <= proxies.count);
    Broad *broad = memory_allocate(1, sizeof *broad);
    if (!broad) return NULL;
    BroadWorker *workers = memory_allocate(tasks_thread_count(tasks), sizeof *workers);
    broad->round = (BroadRound){proxies, isa, tasks, workers, .first = true};
    broad->sorter.tasks = tasks;
    broad->algorithm = ALGORITHMS[method];
    if (broad->algorithm) broad->state = memory_allocate(1, broad->algorithm->size);
    broad->worker_count = workers ? tasks_thread_count(tasks) : 0;
    if (workers && (broad->state || !broad->algorithm) && broad_trees_start(&broad->trees, &broad->round))
        return broad;
    broad_destroy(broad);
    return NULL;
}

void broad_destroy(Broad *broad) {
    if (!broad) return;
    if (broad->algorithm && broad->state) broad->algorithm->release(broad->state);
    for (uint32_t i = 0; i < broad->worker_count; i++) {
        ARRAY_FREE(broad->round.workers[i].pairs);
        ARRAY_FREE(broad->round.workers[i].queue);
        ARRAY_FREE(broad->round.workers[i].slots);
        radix_sorter_free(&broad->round.workers[i].sorter);
    }
    broad_trees_free(&broad->trees);
    radix_sorter_free(&broad->sorter);
    free(broad->round.workers);
    free(broad->state);
    free(broad);
}

typedef struct ProxyGathering {
    const BroadWorker *workers;
    BroadPair *pairs;
} ProxyGathering;

static void gather_worker(void *context, uint32_t task, uint32_t worker) {
    (void)worker;
    const ProxyGathering *gathering = context;
    BroadPair *to = gathering->pairs;
    for (uint32_t i = 0; i < task; i++) to += gathering->workers[i].pairs.count;
    KeyArray own = gathering->workers[task].pairs;
    if (own.count) memcpy(to, own.items, own.count * sizeof *to);
}

static bool gather_and_sort(Broad *broad, BroadPairArray *pairs) {
    const BroadRound *round = &broad->round;
    size_t total = 0;
    for (uint32_t i = 0; i < broad->worker_count; i++) {
        if (round->workers[i].failed) return false;
        total += round->workers[i].pairs.count;
    }
    if (total == 0) return true;
    if (!ARRAY_RESIZE(*pairs, total)) return false;
    tasks_run(total < PAIRS_FOR_THREADS ? NULL : round->tasks, broad->worker_count, gather_worker,
              &(ProxyGathering){round->workers, pairs->items});
    uint32_t bits = radix_bits_below(round->proxies.count);
    return radix_sort(&broad->sorter, pairs, 0, bits) && radix_sort(&broad->sorter, pairs, 32, bits);
}

#ifndef NDEBUG
static bool moved_are_sound(const BroadProxies *proxies, const uint32_t *moved, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (moved[i] < proxies->first_moving || moved[i] >= proxies->count ||
            (i > 0 && moved[i - 1] >= moved[i]))
            return false;
    return true;
}

// Each comes once and in order, has a moving proxy, and is of two aggregates.
static bool pairs_are_sound(const BroadProxies *proxies, const BroadPairArray *pairs) {
    for (size_t i = 0; i < pairs->count; i++) {
        uint32_t low = broad_pair_low(pairs->items[i]), high = broad_pair_high(pairs->items[i]);
        if (low >= high || high < proxies->first_moving || high >= proxies->count ||
            !broad_may_pair(proxies, low, high) || (i > 0 && pairs->items[i - 1] >= pairs->items[i]))
            return false;
    }
    return true;
}
#endif

bool broad_update(Broad *broad, const uint32_t *moved, size_t moved_count, BroadPairArray *pairs) {
    BroadRound *round = &broad->round;
    assert(moved_are_sound(&round->proxies, moved, moved_count));
    pairs->count = 0;
    if (moved_count == 0 && !round->first) return true;
    round->moved = moved;
    round->moved_count = (uint32_t)moved_count;
    for (uint32_t i = 0; i < broad->worker_count; i++) round->workers[i].pairs.count = 0;
    if (!broad_trees_update(&broad->trees, round)) return false;
    if (!broad->algorithm)
        broad_trees_find_pairs(&broad->trees, round);
    else if (!broad->algorithm->update(broad->state, round))
        return false;
    round->first = false;
    if (!gather_and_sort(broad, pairs)) return false;
    assert(pairs_are_sound(&round->proxies, pairs));
    return true;
}

bool broad_query_box(const Broad *broad, Bounds box, IndexArray *found) {
    size_t first = found->count;
    for (int layer = 0; layer < LAYER_COUNT; layer++)
        if (!WIDE_PICK(broad->round.isa, box_tree_query_box)(&broad->trees.layers[layer].tree, box, found))
            return false;
    if (found->count > first) sort_indices(found->items + first, found->count - first);
    return true;
}

bool broad_meets_static(const Broad *broad, Bounds box) {
    const BoxTree *tree = &broad->trees.layers[LAYER_STATIC].tree;
    for (uint32_t lane = 0; tree->node_count && lane < tree->nodes->count; lane++)
        if (bounds_overlap(box_node_lane(tree->nodes, lane), box)) return true;
    return false;
}

void broad_walk_path(const Broad *broad, Bounds box, Vec3 travel, BoxVisitor *visit, void *context) {
    float limit = 1;
    for (int layer = 0; layer < LAYER_COUNT; layer++) {
        const BoxTree *tree = &broad->trees.layers[layer].tree;
        limit = WIDE_PICK(broad->round.isa, box_tree_walk_path)(tree, box, travel, limit, visit, context);
    }
}
