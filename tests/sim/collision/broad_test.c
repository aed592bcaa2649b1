#include "sim/collision/broad.h"

#include <criterion/criterion.h>

#include "tests/sim/collision/random_shapes.h"

enum { MOST_PROXIES = 900, METHODS = 4 };

typedef struct Crowd {
    uint64_t seed;
    uint32_t count, first_moving, moved_count;
    Bounds boxes[MOST_PROXIES];
    uint32_t aggregates[MOST_PROXIES], moved[MOST_PROXIES];
    bool has_moved[MOST_PROXIES];
} Crowd;

static void fill_crowd(Crowd *crowd) {
    for (uint32_t i = 0; i < crowd->count; i++) {
        crowd->boxes[i] = some_box(&crowd->seed, crowd->count < 50 ? 1 : 6);
        crowd->aggregates[i] = i / 40 % 3 == 1 ? i / 40 : NO_INDEX;
        // Every other aggregate stands apart, and so fills whole leaves.
        if (i / 40 % 6 == 1) crowd->boxes[i] = bounds_at((DVec3){i / 4.0, 0, 0}, some_box(&crowd->seed, 1));
    }
    if (crowd->count) crowd->boxes[0] = (Bounds){vec3_splat(-1e15F), {1e15F, -5, 1e15F}};
}

// Rounds differ in how many move, and in how far.
static void stir(Crowd *crowd, uint32_t round) {
    static const uint32_t PERCENTAGES[] = {100, 2, 0, 30, 1, 1, 100, 5};
    crowd->moved_count = 0;
    for (uint32_t i = crowd->first_moving; i < crowd->count; i++) {
        crowd->has_moved[i] = random_next(&crowd->seed) % 100 < PERCENTAGES[round % COUNT_OF(PERCENTAGES)];
        if (!crowd->has_moved[i]) continue;
        crowd->moved[crowd->moved_count++] = i;
        Vec3 step = some_grid_vector(&crowd->seed, -0.2F, 0.2F);
        crowd->boxes[i] = (Bounds){vec3_add(crowd->boxes[i].low, step), vec3_add(crowd->boxes[i].high, step)};
        if (random_next(&crowd->seed) % 100 < (round % 3 ? 1 : 30)) crowd->boxes[i] = some_box(&crowd->seed, 6);
    }
}

static void pair_every_two(const Crowd *crowd, BroadPairArray *pairs) {
    pairs->count = 0;
    for (uint32_t a = 0; a < crowd->count; a++) {
        for (uint32_t b = a + 1; b < crowd->count; b++) {
            if (!crowd->has_moved[a] && !crowd->has_moved[b]) continue;
            if (crowd->aggregates[a] != NO_INDEX && crowd->aggregates[a] == crowd->aggregates[b]) continue;
            if (bounds_overlap(crowd->boxes[a], crowd->boxes[b]) && !ARRAY_PUSH(*pairs, broad_pair(a, b)))
                cr_assert_fail("no memory");
        }
    }
}

static float list_proxy(void *context, uint32_t proxy) {
    cr_assert(ARRAY_PUSH(*(IndexArray *)context, proxy));
    return 1;
}

static void check_queries(Crowd *crowd, const Broad *broad) {
    Bounds box = some_box(&crowd->seed, 6);
    Vec3 travel = vec3_scale(some_grid_vector(&crowd->seed, -0.5F, 0.5F), 40);
    IndexArray inside = {0}, along = {0};
    cr_assert(broad_query_box(broad, box, &inside));
    broad_walk_path(broad, box, travel, list_proxy, &along);
    sort_indices(along.items, along.count);
    size_t next_inside = 0, next_along = 0, wrong = 0;
    double slack = 1e-4 + 1e-6 * vec3_length(box.low);
    for (uint32_t i = 0; i < crowd->count; i++) {
        bool is_inside = next_inside < inside.count && inside.items[next_inside] == i;
        bool is_along = next_along < along.count && along.items[next_along] == i;
        next_inside += is_inside;
        next_along += is_along;
        wrong += is_inside != bounds_overlap(box, crowd->boxes[i]);
        wrong += is_along != path_meets(box, travel, crowd->boxes[i], is_along ? slack : 0);
    }
    cr_assert(wrong == 0 && next_inside == inside.count && next_along == along.count);
    ARRAY_FREE(inside);
    ARRAY_FREE(along);
}

static void check_methods(uint32_t count, uint32_t first_moving, uint32_t rounds, Isa isa, uint32_t threads) {
    Crowd crowd = {.seed = count + first_moving, .count = count, .first_moving = first_moving};
    fill_crowd(&crowd);
    Tasks *tasks = tasks_create(threads);
    Broad *broads[METHODS];
    for (int method = 0; method < METHODS; method++) {
        broads[method] = broad_create(
            method, (BroadProxies){count, first_moving, crowd.boxes, crowd.aggregates}, isa, tasks);
        cr_assert_not_null(broads[method]);
    }
    BroadPairArray expected = {0}, pairs = {0};
    for (uint32_t round = 0; round < rounds; round++) {
        stir(&crowd, round);
        pair_every_two(&crowd, &expected);
        for (int method = 0; method < METHODS; method++) {
            cr_assert(broad_update(broads[method], crowd.moved, crowd.moved_count, &pairs));
            cr_assert_eq(pairs.count, expected.count, "method %d, round %u: %zu pairs for %zu", method, round,
                         pairs.count, expected.count);
            cr_assert(!pairs.count ||
                      memcmp(pairs.items, expected.items, pairs.count * sizeof(BroadPair)) == 0);
            check_queries(&crowd, broads[method]);
        }
    }
    for (int method = 0; method < METHODS; method++) broad_destroy(broads[method]);
    tasks_destroy(tasks);
    ARRAY_FREE(expected);
    ARRAY_FREE(pairs);
}

Test(broad_phase, every_method_finds_the_pairs_of_a_crowd) {
    check_methods(MOST_PROXIES, 100, 48, isa_fastest(), 1);
}

Test(broad_phase, threads_and_the_portable_path_find_the_same) {
    check_methods(MOST_PROXIES, 0, 16, ISA_PORTABLE, 3);
}

Test(broad_phase, regions_are_chosen_anew_in_a_long_run) { check_methods(200, 10, 260, isa_fastest(), 1); }

Test(broad_phase, tiny_and_empty_worlds_work) {
    for (uint32_t count = 0; count < 20; count++) {
        check_methods(count, count / 3, 10, isa_fastest(), 1);
        check_methods(count, count, 2, isa_fastest(), 1);
    }
}
