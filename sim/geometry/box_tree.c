// Items are sorted along a Morton curve and cut where their codes first differ (Lauterbach et al. 2009). A run
// of equal codes is coded afresh on a grid of its own, so that far outliers do not blur the rest.
#include "sim/geometry/box_tree.h"

#include <assert.h>
#include <string.h>

enum {
    GRID_BITS = 10,
    CODE_SHIFT = 32, // a key is a code above an item
    CODE_BITS = 3 * GRID_BITS + 1,
    OVERSIZE_CODE = 1 << 3 * GRID_BITS,
    OVERSIZE_OCTAVES = 4, // a box this many doublings above the usual size would swell every node above it
    // From here on runs are cut into equal parts, which takes at most 11 more levels: see BOX_TREE_STACK.
    DEEPEST_BY_CODE = 24,
    KEYS_PER_TASK = 1024,
    NODES_PER_TASK = 128,
};

#define PLACED(set, lane)                                                                                      \
    (((set) >> (lane)&1U) * (lane) << LANE_BITS * __builtin_popcount((set) % (1U << (lane))))
#define ORDER(set)                                                                                             \
    (PLACED(set, 1) | PLACED(set, 2) | PLACED(set, 3) | PLACED(set, 4) | PLACED(set, 5) | PLACED(set, 6) |     \
     PLACED(set, 7))
#define ORDERS_4(set) ORDER(set), ORDER((set) + 1), ORDER((set) + 2), ORDER((set) + 3)
#define ORDERS_16(set) ORDERS_4(set), ORDERS_4((set) + 4), ORDERS_4((set) + 8), ORDERS_4((set) + 12)
#define ORDERS_64(set) ORDERS_16(set), ORDERS_16((set) + 16), ORDERS_16((set) + 32), ORDERS_16((set) + 48)
const uint32_t LANE_ORDERS[1 << LANES] = {ORDERS_64(0U), ORDERS_64(64U), ORDERS_64(128U), ORDERS_64(192U)};

typedef struct BoxStatistics {
    Bounds centers;
    uint64_t octaves;
} BoxStatistics;

typedef struct Coding {
    const Bounds *boxes;
    uint64_t *keys;
    uint32_t count, largest_octave;
    BoxStatistics *statistics;
    Vec3 origin;
    float cells_per_metre;
} Coding;

// At half scale, so that no difference of two can overflow.
static Vec3 center_of(Bounds box) { return vec3_add(vec3_scale(box.low, 0.25F), vec3_scale(box.high, 0.25F)); }

// The exponent of the longest side.
static uint32_t octave_of(Bounds box) {
    float side = vec3_largest(vec3_sub(box.high, box.low));
    uint32_t bits;
    memcpy(&bits, &side, sizeof bits);
    return bits >> 23 & 0xff;
}

// Puts two zeros after each of ten bits.
static uint32_t spread_bits(float cell) {
    uint32_t bits = (uint32_t)float_clamp(cell, 0, (1 << GRID_BITS) - 1);
    bits = (bits | bits << 16) & 0x030000ffU;
    bits = (bits | bits << 8) & 0x0300f00fU;
    bits = (bits | bits << 4) & 0x030c30c3U;
    return (bits | bits << 2) & 0x09249249U;
}

static void measure_boxes(void *context, uint32_t task, uint32_t worker) {
    (void)worker;
    const Coding *coding = context;
    BoxStatistics found = {BOUNDS_EMPTY, 0};
    TaskRange range = tasks_range(task, coding->count, KEYS_PER_TASK);
    for (uint32_t i = range.begin; i < range.end; i++) {
        Bounds box = coding->boxes[(uint32_t)coding->keys[i]];
        found.centers = bounds_include(found.centers, center_of(box));
        found.octaves += octave_of(box);
    }
    coding->statistics[task] = found;
}

static void code_boxes(void *context, uint32_t task, uint32_t worker) {
    (void)worker;
    const Coding *coding = context;
    TaskRange range = tasks_range(task, coding->count, KEYS_PER_TASK);
    for (uint32_t i = range.begin; i < range.end; i++) {
        uint32_t item = (uint32_t)coding->keys[i];
        Bounds box = coding->boxes[item];
        Vec3 cell = vec3_scale(vec3_sub(center_of(box), coding->origin), coding->cells_per_metre);
        uint64_t code = spread_bits(cell.x) << 2 | spread_bits(cell.z) << 1 | spread_bits(cell.y);
        if (octave_of(box) > coding->largest_octave) code = OVERSIZE_CODE;
        coding->keys[i] = code << CODE_SHIFT | item;
    }
}

static bool code_and_sort(BoxTreeBuilder *builder, const Bounds *boxes, KeyArray *keys) {
    uint32_t task_count = tasks_needed(keys->count, KEYS_PER_TASK);
    if (!ARRAY_RESERVE(builder->statistics, task_count)) return false;
    Coding coding = {boxes, keys->items, (uint32_t)keys->count, .statistics = builder->statistics.items};
    tasks_run(builder->sorter.tasks, task_count, measure_boxes, &coding);
    BoxStatistics all = {BOUNDS_EMPTY, 0};
    for (uint32_t task = 0; task < task_count; task++) {
        all.centers = bounds_join(all.centers, coding.statistics[task].centers);
        all.octaves += coding.statistics[task].octaves;
    }
    float side = vec3_largest(vec3_sub(all.centers.high, all.centers.low));
    coding.origin = all.centers.low;
    coding.cells_per_metre = (1 << GRID_BITS) / float_max(side, 1e-30F);
    coding.largest_octave = (uint32_t)(all.octaves / coding.count) + OVERSIZE_OCTAVES;
    tasks_run(builder->sorter.tasks, task_count, code_boxes, &coding);
    return radix_sort(&builder->sorter, keys, CODE_SHIFT, CODE_BITS);
}

static uint32_t differing_bits(const uint64_t *keys, TaskRange run) {
    return (uint32_t)((keys[run.begin] ^ keys[run.end - 1]) >> CODE_SHIFT);
}

static bool code_afresh(BoxTreeBuilder *builder, const Bounds *boxes, TaskRange run) {
    size_t count = run.end - run.begin;
    if (!ARRAY_RESIZE(builder->run, count)) return false;
    memcpy(builder->run.items, builder->keys.items + run.begin, count * sizeof(uint64_t));
    if (!code_and_sort(builder, boxes, &builder->run)) return false;
    memcpy(builder->keys.items + run.begin, builder->run.items, count * sizeof(uint64_t));
    return true;
}

// Where the highest differing bit turns on; or the middle, in whole leaves.
static uint32_t find_cut(const uint64_t *keys, TaskRange run, bool by_code) {
    uint32_t differing = differing_bits(keys, run), count = run.end - run.begin, last_off = run.begin;
    if (!by_code || !differing) return run.begin + tasks_needed(count, 2 * LANES) * LANES;
    uint64_t bit = (uint64_t)1 << (63 - __builtin_clz(differing));
    for (; count > 1; count -= count / 2) last_off += keys[last_off + count / 2] & bit ? 0 : count / 2;
    return last_off + 1;
}

// Cuts the longest run until there are eight, or each fits a leaf.
static bool divide_span(BoxTreeBuilder *builder, const Bounds *boxes, uint32_t index) {
    BoxSpan span = builder->spans.items[index];
    TaskRange runs[LANES] = {{span.begin, span.end}};
    uint32_t count = 1;
    bool by_code = span.depth < DEEPEST_BY_CODE;
    for (; count < LANES; count++) {
        TaskRange *longest = runs;
        for (TaskRange *run = runs + 1; run < runs + count; run++)
            longest = run->end - run->begin > longest->end - longest->begin ? run : longest;
        if (longest->end - longest->begin <= LANES) break;
        if (by_code && !differing_bits(builder->keys.items, *longest) && !code_afresh(builder, boxes, *longest))
            return false;
        runs[count] = (TaskRange){find_cut(builder->keys.items, *longest, by_code), longest->end};
        assert(longest->begin < runs[count].begin && runs[count].begin < longest->end);
        longest->end = runs[count].begin;
    }
    builder->spans.items[index].first_child = (uint32_t)builder->spans.count;
    builder->spans.items[index].child_count = count;
    for (uint32_t lane = 0; lane < count; lane++) {
        BoxSpan child = {runs[lane].begin, runs[lane].end, span.depth + 1, .slot = index * LANES + lane};
        if (!ARRAY_PUSH(builder->spans, child)) return false;
    }
    return true;
}

bool box_tree_plan(BoxTreeBuilder *builder, const Bounds *boxes, const uint32_t *items, uint32_t count) {
    builder->spans.count = builder->keys.count = 0;
    if (count == 0) return true;
    if (!ARRAY_RESIZE(builder->keys, count)) return false;
    for (uint32_t i = 0; i < count; i++) builder->keys.items[i] = items ? items[i] : i;
    if (!code_and_sort(builder, boxes, &builder->keys)) return false;
    if (!ARRAY_PUSH(builder->spans, (BoxSpan){.end = count, .slot = NO_INDEX})) return false;
    for (uint32_t i = 0; i < builder->spans.count; i++) {
        BoxSpan span = builder->spans.items[i];
        if (span.end - span.begin > LANES && !divide_span(builder, boxes, i)) return false;
    }
    return true;
}

static void fit_leaf(const BoxTree *tree, BoxNode *leaf, const Bounds *boxes) {
    for (uint32_t lane = 0; lane < leaf->count; lane++)
        box_node_set_lane(leaf, lane, boxes[leaf->children[lane]]);
    box_tree_report(tree, leaf);
}

typedef struct Filling {
    const BoxTreeBuilder *builder;
    const Bounds *boxes;
    BoxTree tree;
} Filling;

// A node's lanes in use are written by its children alone, so tasks never write the same place.
static void fill_nodes(void *context, uint32_t task, uint32_t worker) {
    (void)worker;
    const Filling *filling = context;
    const uint64_t *keys = filling->builder->keys.items;
    TaskRange range = tasks_range(task, filling->builder->spans.count, NODES_PER_TASK);
    for (uint32_t i = range.begin; i < range.end; i++) {
        BoxSpan span = filling->builder->spans.items[i];
        BoxNode *node = &filling->tree.nodes[i];
        node->leaf = span.child_count == 0;
        node->count = node->leaf ? span.end - span.begin : span.child_count;
        assert(node->count > 0 && node->count <= LANES);
        node->slot = span.slot;
        for (uint32_t lane = 0; lane < node->count; lane++)
            node->children[lane] = node->leaf ? (uint32_t)keys[span.begin + lane] : span.first_child + lane;
        for (uint32_t lane = node->count; lane < LANES; lane++) {
            node->children[lane] = NO_INDEX;
            box_node_set_lane(node, lane, BOUNDS_EMPTY);
        }
        if (node->leaf) fit_leaf(&filling->tree, node, filling->boxes);
    }
}

BoxTree box_tree_fill(const BoxTreeBuilder *builder, const Bounds *boxes, BoxNode *nodes) {
    BoxTree tree = {.nodes = nodes, .node_count = (uint32_t)builder->spans.count};
    Filling filling = {builder, boxes, tree};
    tasks_run(builder->sorter.tasks, tasks_needed(tree.node_count, NODES_PER_TASK), fill_nodes, &filling);
    for (uint32_t i = tree.node_count; i-- > 0;)
        if (builder->spans.items[i].child_count) box_tree_report(&tree, &nodes[i]);
    return tree;
}

void box_tree_refit(const BoxTree *tree) {
    for (uint32_t i = tree->node_count; i-- > 0;) {
        assert(i == 0 || tree->nodes[i].slot / LANES < i);
        box_tree_report(tree, &tree->nodes[i]);
    }
}

void box_tree_builder_free(BoxTreeBuilder *builder) {
    radix_sorter_free(&builder->sorter);
    ARRAY_FREE(builder->keys);
    ARRAY_FREE(builder->run);
    ARRAY_FREE(builder->spans);
    ARRAY_FREE(builder->statistics);
}

bool box_tree_build(BoxTree *tree, const Bounds *boxes, uint32_t count, Arena *arena) {
    BoxTreeBuilder builder = {0};
    BoxNode *nodes = NULL;
    if (box_tree_plan(&builder, boxes, NULL, count))
        nodes = arena_allocate(arena, builder.spans.count, sizeof *nodes);
    if (nodes) *tree = box_tree_fill(&builder, boxes, nodes);
    box_tree_builder_free(&builder);
    return nodes != NULL;
}
