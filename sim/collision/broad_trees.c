#include "sim/collision/broad_trees.h"

#include <assert.h>
#include <string.h>

enum { LEAVES_PER_REFIT = 128, LEAVES_PER_SEARCH = 16 };
// The pairs of fewer are found before another thread would have started.
enum { SHARED_PROXIES = 64 };
// How far a proxy may leave its leaf's first box, as a share of that box's longest side.
#define NEIGHBOURHOOD 0.25F

typedef struct Job {
    BroadTrees *trees;
    BroadLayer *layer;
    const BroadRound *round;
} Job;

static uint32_t shared_aggregate(const NodeNotes *notes, uint32_t count) {
    for (uint32_t lane = 1; lane < count; lane++)
        if (notes->aggregates[lane] != notes->aggregates[0]) return NO_INDEX;
    return (uint32_t)notes->aggregates[0];
}

static void note_leaves(void *context, uint32_t task, uint32_t worker) {
    (void)worker;
    const Job *job = context;
    TaskRange range = tasks_range(task, job->layer->nodes.count, LEAVES_PER_REFIT);
    for (uint32_t i = range.begin; i < range.end; i++) {
        const BoxNode *node = &job->layer->nodes.items[i];
        if (!node->leaf) continue;
        Bounds box = box_node_bounds(node);
        NodeNotes *notes = &job->layer->notes.items[i];
        *notes =
            (NodeNotes){.home = bounds_grow(box, NEIGHBOURHOOD * vec3_largest(vec3_sub(box.high, box.low)))};
        for (uint32_t lane = 0; lane < node->count; lane++) {
            job->trees->slots[node->children[lane]] = i * LANES + lane;
            notes->aggregates[lane] = (int32_t)job->round->proxies.aggregates[node->children[lane]];
        }
        notes->aggregate = shared_aggregate(notes, node->count);
    }
}

static void note_branches(BroadLayer *layer, const BoxSpan *spans) {
    for (size_t i = layer->nodes.count; i-- > 0;) {
        if (spans[i].child_count == 0) continue;
        NodeNotes notes = {0};
        for (uint32_t lane = 0; lane < spans[i].child_count; lane++)
            notes.aggregates[lane] = (int32_t)layer->notes.items[spans[i].first_child + lane].aggregate;
        notes.aggregate = shared_aggregate(&notes, spans[i].child_count);
        layer->notes.items[i] = notes;
    }
}

static bool build_layer(BroadTrees *trees, Layer which, const uint32_t *items, size_t count,
                        const BroadRound *round) {
    BroadLayer *layer = &trees->layers[which];
    layer->tree = (BoxTree){0};
    layer->nodes.count = layer->notes.count = layer->active.count = 0;
    if (count == 0) return true;
    if (!box_tree_plan(&trees->builder, round->proxies.boxes, items, (uint32_t)count)) return false;
    size_t nodes = trees->builder.spans.count;
    if (!ARRAY_RESIZE(layer->nodes, nodes) || !ARRAY_RESIZE(layer->notes, nodes) ||
        !ARRAY_RESIZE(layer->moved, nodes) || !ARRAY_RESIZE(layer->escaped, nodes) ||
        !ARRAY_RESERVE(layer->active, nodes + 1))
        return false;
    memset(layer->moved.items, 0, nodes);
    layer->tree = box_tree_fill(&trees->builder, round->proxies.boxes, layer->nodes.items);
    tasks_run(round->tasks, tasks_needed(nodes, LEAVES_PER_REFIT), note_leaves, &(Job){trees, layer, round});
    note_branches(layer, trees->builder.spans.items);
    return true;
}

// Marks the moved proxies that one of the two moving layers holds, and says whether there were others.
static bool mark_moved(BroadTrees *trees, Layer which, const BroadRound *round) {
    BroadLayer *layer = &trees->layers[which];
    uint8_t *moved = layer->moved.items;
    uint32_t *active = layer->active.items, count = 0;
    bool others = false;
    for (uint32_t i = 0; i < round->moved_count; i++) {
        uint32_t proxy = round->moved[i], slot = trees->slots[proxy];
        if (trees->is_fast[proxy] != (which == LAYER_FAST)) {
            others = true;
            continue;
        }
        assert(slot / LANES < layer->nodes.count);
        active[count] = slot / LANES;
        count += moved[slot / LANES] == 0;
        moved[slot / LANES] |= (uint8_t)(1U << slot % LANES);
    }
    layer->active.count = count;
    return others;
}

static void unmark(BroadLayer *layer) {
    for (size_t i = 0; i < layer->active.count; i++) layer->moved.items[layer->active.items[i]] = 0;
    layer->active.count = 0;
}

static bool settle_all(BroadTrees *trees, const BroadRound *round) {
    uint32_t first = round->proxies.first_moving, count = round->proxies.count - first;
    for (size_t i = 0; i < trees->fast.count; i++) trees->is_fast[trees->fast.items[i]] = false;
    trees->fast.count = trees->debt = trees->list.count = 0;
    if (!ARRAY_RESERVE(trees->list, count)) return false;
    for (uint32_t i = 0; i < count; i++) trees->list.items[i] = first + i;
    if (!build_layer(trees, LAYER_SETTLED, trees->list.items, count, round) ||
        !build_layer(trees, LAYER_FAST, NULL, 0, round))
        return false;
    mark_moved(trees, LAYER_SETTLED, round);
    return true;
}

static void refit_leaves(void *context, uint32_t task, uint32_t worker) {
    (void)worker;
    const Job *job = context;
    TaskRange range = tasks_range(task, job->layer->active.count, LEAVES_PER_REFIT);
    WIDE_PICK(job->round->isa, broad_trees_refit_leaves)(job->layer, range, job->round->proxies.boxes);
}

static bool collect_fast(BroadTrees *trees, BroadLayer *layer) {
    for (size_t i = 0; i < layer->active.count; i++) {
        for (uint32_t lanes = layer->escaped.items[i]; lanes; lanes &= lanes - 1) {
            uint32_t proxy = layer->nodes.items[layer->active.items[i]].children[__builtin_ctz(lanes)];
            assert(!trees->is_fast[proxy]);
            trees->is_fast[proxy] = true;
            if (!ARRAY_PUSH(trees->fast, proxy)) return false;
        }
    }
    return true;
}

// A branch's mark is set only while it waits in the queue.
static bool queue_parent(BroadLayer *layer, uint32_t node, IndexArray *queue) {
    uint32_t slot = layer->nodes.items[node].slot;
    if (slot == NO_INDEX || layer->moved.items[slot / LANES]) return true;
    layer->moved.items[slot / LANES] = 1;
    return ARRAY_PUSH(*queue, slot / LANES);
}

static bool refit_branches(BroadLayer *layer, IndexArray *queue) {
    queue->count = 0;
    for (size_t i = 0; i < layer->active.count; i++)
        if (!queue_parent(layer, layer->active.items[i], queue)) return false;
    for (size_t i = 0; i < queue->count; i++) {
        uint32_t node = queue->items[i];
        layer->moved.items[node] = 0;
        box_tree_report(&layer->tree, &layer->nodes.items[node]);
        if (!queue_parent(layer, node, queue)) return false;
    }
    return true;
}

bool broad_trees_start(BroadTrees *trees, const BroadRound *round) {
    trees->builder.sorter.tasks = round->tasks;
    trees->slots = memory_allocate(round->proxies.count, sizeof *trees->slots);
    trees->is_fast = memory_allocate(round->proxies.count, sizeof *trees->is_fast);
    return trees->slots && trees->is_fast &&
           build_layer(trees, LAYER_STATIC, NULL, round->proxies.first_moving, round);
}

bool broad_trees_update(BroadTrees *trees, const BroadRound *round) {
    if (round->first) return settle_all(trees, round);
    BroadLayer *settled = &trees->layers[LAYER_SETTLED];
    unmark(settled);
    unmark(&trees->layers[LAYER_FAST]);
    size_t old_fast = trees->fast.count;
    bool fast_moved = mark_moved(trees, LAYER_SETTLED, round);
    tasks_run(round->tasks, tasks_needed(settled->active.count, LEAVES_PER_REFIT), refit_leaves,
              &(Job){trees, settled, round});
    if (!collect_fast(trees, settled)) return false;
    if (fast_moved || trees->fast.count > old_fast) {
        trees->debt += trees->fast.count;
        if (2 * trees->debt > round->proxies.count - round->proxies.first_moving)
            return settle_all(trees, round);
        if (!build_layer(trees, LAYER_FAST, trees->fast.items, trees->fast.count, round)) return false;
        mark_moved(trees, LAYER_FAST, round);
    }
    return refit_branches(settled, &trees->list);
}

typedef struct PairSearch {
    const BroadTrees *trees;
    const BroadRound *round;
    uint32_t settled_tasks;
} PairSearch;

static void search_leaves(void *context, uint32_t task, uint32_t worker) {
    const PairSearch *search = context;
    Layer layer = task < search->settled_tasks ? LAYER_SETTLED : LAYER_FAST;
    if (layer == LAYER_FAST) task -= search->settled_tasks;
    TaskRange range = tasks_range(task, search->trees->layers[layer].active.count, LEAVES_PER_SEARCH);
    WIDE_PICK(search->round->isa, broad_trees_pair_leaves)
    (search->trees, layer, range, &search->round->workers[worker]);
}

void broad_trees_find_pairs(const BroadTrees *trees, const BroadRound *round) {
    PairSearch search = {trees, round,
                         tasks_needed(trees->layers[LAYER_SETTLED].active.count, LEAVES_PER_SEARCH)};
    uint32_t fast_tasks = tasks_needed(trees->layers[LAYER_FAST].active.count, LEAVES_PER_SEARCH);
    tasks_run(round->moved_count >= SHARED_PROXIES ? round->tasks : NULL, search.settled_tasks + fast_tasks,
              search_leaves, &search);
}

void broad_trees_free(BroadTrees *trees) {
    for (BroadLayer *layer = trees->layers; layer < trees->layers + LAYER_COUNT; layer++) {
        ARRAY_FREE(layer->nodes);
        ARRAY_FREE(layer->notes);
        ARRAY_FREE(layer->moved);
        ARRAY_FREE(layer->escaped);
        ARRAY_FREE(layer->active);
    }
    box_tree_builder_free(&trees->builder);
    free(trees->slots);
    free(trees->is_fast);
    ARRAY_FREE(trees->fast);
    ARRAY_FREE(trees->list);
}
