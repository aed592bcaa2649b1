#include "sim/collision/broad_forest.h"

#include <string.h>

enum { LEAVES_PER_REFIT = 128, LEAVES_PER_SEARCH = 16 };
// The pairs of fewer are found before another thread would have started.
enum { SHARED_PROXIES = 64 };
// How far a proxy may leave its leaf's first box, as a share of that box's longest side.
#define NEIGHBOURHOOD 0.25F

typedef struct Job {
    Forest *forest;
    ForestTree *layer;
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
            job->forest->slots[node->children[lane]] = i * LANES + lane;
            notes->aggregates[lane] = (int32_t)job->round->proxies.aggregates[node->children[lane]];
        }
        notes->aggregate = shared_aggregate(notes, node->count);
    }
}

static void note_branches(ForestTree *layer, const BoxSpan *spans) {
    for (size_t i = layer->nodes.count; i-- > 0;) {
        if (spans[i].child_count == 0) continue;
        NodeNotes notes = {0};
        for (uint32_t lane = 0; lane < spans[i].child_count; lane++)
            notes.aggregates[lane] = (int32_t)layer->notes.items[spans[i].first_child + lane].aggregate;
        notes.aggregate = shared_aggregate(&notes, spans[i].child_count);
        layer->notes.items[i] = notes;
    }
}

static bool build_layer(Forest *forest, Layer which, const uint32_t *items, size_t count,
                        const BroadRound *round) {
    ForestTree *layer = &forest->layers[which];
    layer->tree = (BoxTree){0};
    layer->nodes.count = layer->notes.count = layer->active.count = 0;
    if (count == 0) return true;
    if (!box_tree_plan(&forest->builder, round->proxies.boxes, items, (uint32_t)count)) return false;
    size_t nodes = forest->builder.spans.count;
    if (!ARRAY_RESIZE(layer->nodes, nodes) || !ARRAY_RESIZE(layer->notes, nodes) ||
        !ARRAY_RESIZE(layer->moved, nodes) || !ARRAY_RESIZE(layer->escaped, nodes) ||
        !ARRAY_RESERVE(layer->active, nodes + 1))
        return false;
    memset(layer->moved.items, 0, nodes);
    layer->tree = box_tree_fill(&forest->builder, round->proxies.boxes, layer->nodes.items);
    tasks_run(round->tasks, tasks_needed(nodes, LEAVES_PER_REFIT), note_leaves, &(Job){forest, layer, round});
    note_branches(layer, forest->builder.spans.items);
    return true;
}

// Marks the moved proxies that one of the two moving layers holds, and says whether there were others.
static bool mark_moved(Forest *forest, Layer which, const BroadRound *round) {
    ForestTree *layer = &forest->layers[which];
    uint8_t *moved = layer->moved.items;
    uint32_t *active = layer->active.items, count = 0;
    bool others = false;
    for (uint32_t i = 0; i < round->moved_count; i++) {
        uint32_t proxy = round->moved[i], slot = forest->slots[proxy];
        if (forest->strayed[proxy] != (which == LAYER_STRAY)) {
            others = true;
            continue;
        }
        active[count] = slot / LANES;
        count += moved[slot / LANES] == 0;
        moved[slot / LANES] |= (uint8_t)(1U << slot % LANES);
    }
    layer->active.count = count;
    return others;
}

static void unmark(ForestTree *layer) {
    for (size_t i = 0; i < layer->active.count; i++) layer->moved.items[layer->active.items[i]] = 0;
    layer->active.count = 0;
}

static bool settle_all(Forest *forest, const BroadRound *round) {
    uint32_t first = round->proxies.first_moving, count = round->proxies.count - first;
    for (size_t i = 0; i < forest->strays.count; i++) forest->strayed[forest->strays.items[i]] = false;
    forest->strays.count = forest->debt = forest->list.count = 0;
    if (!ARRAY_RESERVE(forest->list, count)) return false;
    for (uint32_t i = 0; i < count; i++) forest->list.items[i] = first + i;
    if (!build_layer(forest, LAYER_SETTLED, forest->list.items, count, round) ||
        !build_layer(forest, LAYER_STRAY, NULL, 0, round))
        return false;
    mark_moved(forest, LAYER_SETTLED, round);
    return true;
}

static void refit_leaves(void *context, uint32_t task, uint32_t worker) {
    (void)worker;
    const Job *job = context;
    TaskRange range = tasks_range(task, job->layer->active.count, LEAVES_PER_REFIT);
    WIDE_PICK(job->round->isa, forest_refit_leaves)(job->layer, range, job->round->proxies.boxes);
}

static bool collect_strays(Forest *forest, ForestTree *layer) {
    for (size_t i = 0; i < layer->active.count; i++) {
        for (uint32_t lanes = layer->escaped.items[i]; lanes; lanes &= lanes - 1) {
            uint32_t proxy = layer->nodes.items[layer->active.items[i]].children[__builtin_ctz(lanes)];
            forest->strayed[proxy] = true;
            if (!ARRAY_PUSH(forest->strays, proxy)) return false;
        }
    }
    return true;
}

// A branch's mark is set only while it waits in the queue.
static bool queue_parent(ForestTree *layer, uint32_t node, IndexArray *queue) {
    uint32_t slot = layer->nodes.items[node].slot;
    if (slot == NO_INDEX || layer->moved.items[slot / LANES]) return true;
    layer->moved.items[slot / LANES] = 1;
    return ARRAY_PUSH(*queue, slot / LANES);
}

static bool refit_branches(ForestTree *layer, IndexArray *queue) {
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

bool forest_plant(Forest *forest, const BroadRound *round) {
    for (uint32_t lanes = 1; lanes < COUNT_OF(forest->lane_orders); lanes++)
        forest->lane_orders[lanes] =
            forest->lane_orders[lanes & (lanes - 1)] << LANE_BITS | (uint32_t)__builtin_ctz(lanes);
    forest->builder.sorter.tasks = round->tasks;
    forest->slots = memory_allocate(round->proxies.count, sizeof *forest->slots);
    forest->strayed = memory_allocate(round->proxies.count, sizeof *forest->strayed);
    return forest->slots && forest->strayed &&
           build_layer(forest, LAYER_STATIC, NULL, round->proxies.first_moving, round);
}

bool forest_update(Forest *forest, const BroadRound *round) {
    if (round->first) return settle_all(forest, round);
    ForestTree *settled = &forest->layers[LAYER_SETTLED];
    unmark(settled);
    unmark(&forest->layers[LAYER_STRAY]);
    size_t old_strays = forest->strays.count;
    bool stray_moved = mark_moved(forest, LAYER_SETTLED, round);
    tasks_run(round->tasks, tasks_needed(settled->active.count, LEAVES_PER_REFIT), refit_leaves,
              &(Job){forest, settled, round});
    if (!collect_strays(forest, settled)) return false;
    if (stray_moved || forest->strays.count > old_strays) {
        forest->debt += forest->strays.count;
        if (2 * forest->debt > round->proxies.count - round->proxies.first_moving)
            return settle_all(forest, round);
        if (!build_layer(forest, LAYER_STRAY, forest->strays.items, forest->strays.count, round)) return false;
        mark_moved(forest, LAYER_STRAY, round);
    }
    return refit_branches(settled, &forest->list);
}

typedef struct Search {
    const Forest *forest;
    const BroadRound *round;
    uint32_t settled_tasks;
} Search;

static void search_leaves(void *context, uint32_t task, uint32_t worker) {
    const Search *search = context;
    Layer layer = task < search->settled_tasks ? LAYER_SETTLED : LAYER_STRAY;
    if (layer == LAYER_STRAY) task -= search->settled_tasks;
    TaskRange range = tasks_range(task, search->forest->layers[layer].active.count, LEAVES_PER_SEARCH);
    WIDE_PICK(search->round->isa, forest_pair_leaves)
    (search->forest, layer, range, &search->round->workers[worker]);
}

void forest_find_pairs(const Forest *forest, const BroadRound *round) {
    Search search = {forest, round,
                     tasks_needed(forest->layers[LAYER_SETTLED].active.count, LEAVES_PER_SEARCH)};
    uint32_t stray_tasks = tasks_needed(forest->layers[LAYER_STRAY].active.count, LEAVES_PER_SEARCH);
    tasks_run(round->moved_count >= SHARED_PROXIES ? round->tasks : NULL, search.settled_tasks + stray_tasks,
              search_leaves, &search);
}

void forest_free(Forest *forest) {
    for (ForestTree *layer = forest->layers; layer < forest->layers + LAYER_COUNT; layer++) {
        ARRAY_FREE(layer->nodes);
        ARRAY_FREE(layer->notes);
        ARRAY_FREE(layer->moved);
        ARRAY_FREE(layer->escaped);
        ARRAY_FREE(layer->active);
    }
    box_tree_builder_free(&forest->builder);
    free(forest->slots);
    free(forest->strayed);
    ARRAY_FREE(forest->strays);
    ARRAY_FREE(forest->list);
}
