#include "sim/geometry/box_tree.h"

#include <criterion/criterion.h>

#include "tests/sim/collision/random_shapes.h"

enum { COUNT = 3000 };

static void check_against_every_box(const BoxTree *tree, const Bounds *boxes, uint64_t seed) {
    IndexArray found = {0};
    for (int trial = 0; trial < 30; trial++) {
        Bounds box = trial ? some_box(&seed, 3) : (Bounds){vec3_splat(-INFINITY), vec3_splat(INFINITY)};
        uint32_t times[COUNT] = {0}, wrong = 0;
        found.count = 0;
        cr_assert(WIDE_PICK(isa_fastest(), box_tree_query_box)(tree, box, &found));
        for (size_t i = 0; i < found.count; i++) times[found.items[i]]++;
        for (uint32_t i = 0; i < COUNT; i++) wrong += times[i] != bounds_overlap(box, boxes[i]);
        cr_assert_eq(wrong, 0);
    }
    ARRAY_FREE(found);
}

static uint32_t depth_of(const BoxTree *tree) {
    uint32_t depth = 0;
    for (uint32_t slot = tree->nodes[tree->node_count - 1].slot; slot != NO_INDEX; depth++)
        slot = tree->nodes[slot / LANES].slot;
    return depth;
}

Test(box_tree, holds_any_layout) {
    static Bounds boxes[COUNT];
    for (uint64_t layout = 0, seed = 1; layout < 3; layout++) {
        for (int i = 0; i < COUNT; i++) {
            Vec3 doubling = {(float)(i % 3 == 0), (float)(i % 3 == 1), (float)(i % 3 == 2)};
            doubling = vec3_scale(doubling, ldexpf(1, i / 3 % 250 - 125));
            Bounds choices[] = {some_box(&seed, 8), {vec3_splat(-1), vec3_splat(1)}, {doubling, doubling}};
            boxes[i] = choices[layout];
        }
        Arena arena = {0};
        BoxTree tree;
        cr_assert(box_tree_build(&tree, boxes, COUNT, &arena));
        cr_assert_lt(depth_of(&tree) * (LANES - 1) + LANES, BOX_TREE_STACK);
        check_against_every_box(&tree, boxes, seed);
        arena_free(&arena);
    }
}

Test(box_tree, a_balanced_one_answers_by_rank_at_any_size) {
    static Bounds boxes[COUNT];
    static Vec3 places[COUNT];
    static uint32_t order[COUNT];
    const uint32_t counts[] = {0, 1, 8, 9, 64, 65, 513, COUNT};
    uint64_t seed = 3;
    IndexArray found = {0};
    for (size_t c = 0; c < COUNT_OF(counts); c++) {
        uint32_t count = counts[c];
        for (uint32_t i = 0; i < count; i++) {
            boxes[i] = some_box(&seed, 8);
            places[i] = boxes[i].low;
            order[i] = i;
        }
        Arena arena = {0};
        BoxTree tree;
        box_tree_order(order, count, places);
        cr_assert(box_tree_build_balanced(&tree, order, count, &arena));
        for (uint32_t rank = 0; rank < count; rank++) box_tree_set(&tree, rank, boxes[order[rank]]);
        box_tree_refit(&tree);

        Bounds box = {vec3_splat(-4), vec3_splat(4)};
        size_t met = 0;
        cr_assert(WIDE_PICK(isa_fastest(), box_tree_query_ranked)(&tree, box, BOX_ITEMS, &found));
        for (uint32_t rank = 0; rank < count; rank++)
            if (bounds_overlap(box, boxes[order[rank]]))
                cr_assert(met < found.count && found.items[met++] == order[rank]);
        cr_assert_eq(met, found.count);

        met = 0;
        cr_assert(WIDE_PICK(isa_fastest(), box_tree_query_ranked)(&tree, box, BOX_LEAVES, &found));
        for (uint32_t leaf = 0; leaf * LANES < count; leaf++)
            if (bounds_overlap(box, box_tree_leaf_bounds(&tree, leaf)))
                cr_assert(met < found.count && found.items[met++] == leaf);
        cr_assert_eq(met, found.count);
        if (count == COUNT) check_against_every_box(&tree, boxes, seed);
        arena_free(&arena);
    }
    ARRAY_FREE(found);
}

Test(box_tree, its_sort_is_stable_on_several_threads) {
    RadixSorter sorter = {.tasks = tasks_create(3)};
    KeyArray keys = {0};
    uint64_t seed = 2, sum = 0, disorder = 0;
    cr_assert(ARRAY_RESIZE(keys, 20000));
    for (size_t i = 0; i < keys.count; i++) sum += keys.items[i] = random_next(&seed) % 10000 << 32 | i;
    cr_assert(radix_sort(&sorter, &keys, 32, radix_bits_below(10000)));
    for (size_t i = 0; i < keys.count; i++) {
        sum -= keys.items[i];
        disorder += i > 0 && keys.items[i - 1] >= keys.items[i];
    }
    cr_assert(sum == 0 && disorder == 0);
    tasks_destroy(sorter.tasks);
    radix_sorter_free(&sorter);
    ARRAY_FREE(keys);
}
