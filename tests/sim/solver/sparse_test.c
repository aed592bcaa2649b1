// The sparse factoring against the system that it was given.
#include <criterion/criterion.h>
#include <math.h>

#include "sim/base/hash.h"
#include "sim/solver/sparse.h"

static NodeVector random_vector(uint64_t *state) {
    NodeVector vector;
    for (int i = 0; i < NODE_SIZE; i++) vector.at[i] = random_between(state, -1, 1);
    return vector;
}

// Each edge adds the square of a random row over its two nodes, and the right-hand side is made from the
// answer.
static void expect_solved(uint32_t count, const EdgeArray *edges, uint64_t seed) {
    Sparse sparse = {0};
    cr_assert_eq(sparse_plan(&sparse, count, edges, INFINITY), PLAN_MADE);
    NodeMatrix *units = calloc(count, sizeof *units);
    NodeVector *answer = calloc(count, sizeof *answer), *sums = sparse.unknowns.items;
    for (size_t rank = 0; rank < sparse.nodes.count; rank++) {
        sums[rank] = answer[rank] = random_vector(&seed);
        for (int i = 0; i < NODE_SIZE; i++) units[rank].rows[i].at[i] = 1;
    }
    sparse_start(&sparse, units);
    free(units);
    for (const Edge *edge = edges->items; edge < edges->items + edges->count; edge++) {
        uint32_t ranks[2] = {sparse.ranks.items[edge->a], sparse.ranks.items[edge->b]};
        NodeVector row[2] = {random_vector(&seed), random_vector(&seed)};
        for (int a = 0; a < 2; a++) {
            for (int b = 0; b < 2; b++) {
                node_add_scaled(&sums[ranks[a]], &row[a], 1e4 * node_dot(&row[b], &answer[ranks[b]]));
                for (int i = 0; ranks[a] <= ranks[b] && i < NODE_SIZE; i++)
                    node_add_scaled(&sparse_entry(&sparse, ranks[a], ranks[b])->rows[i], &row[b],
                                    1e4 * row[a].at[i]);
            }
        }
    }
    WIDE_PICK(isa_fastest(), sparse_factor)(&sparse);
    WIDE_PICK(isa_fastest(), sparse_solve)(&sparse);
    double worst = 0;
    for (size_t rank = 0; rank < sparse.nodes.count; rank++)
        for (int i = 0; i < NODE_SIZE; i++) worst = fmax(worst, fabs(sums[rank].at[i] - answer[rank].at[i]));
    cr_expect_lt(worst, 1e-8, "off by %g with %u nodes", worst, count);
    free(answer);
    sparse_free(&sparse);
}

Test(exact_sparse, solves_random_graphs_with_loops_repeats_and_unused_nodes) {
    for (uint64_t seed = 1; seed <= 60; seed++) {
        uint64_t state = seed;
        uint32_t count = 1 + (uint32_t)(random_next(&state) % 24);
        EdgeArray edges = {0};
        for (uint64_t left = 1 + random_next(&state) % (count + 6); left > 0; left--) {
            uint32_t a = (uint32_t)(random_next(&state) % count), b = (uint32_t)(random_next(&state) % count);
            cr_assert(ARRAY_PUSH(edges, (Edge){a, b}));
        }
        expect_solved(count, &edges, seed);
        ARRAY_FREE(edges);
    }
}

Test(exact_sparse, a_tree_gains_no_entries_however_it_is_numbered) {
    enum { COUNT = 500, STRIDE = 123 };
    uint64_t state = 7;
    EdgeArray edges = {0};
    for (uint32_t i = 1; i < COUNT; i++) {
        uint32_t parent = i % 3 ? (uint32_t)(random_next(&state) % i) : 1 % i;
        cr_assert(ARRAY_PUSH(edges, (Edge){i * STRIDE % COUNT, parent * STRIDE % COUNT}));
    }
    Sparse sparse = {0};
    cr_assert_eq(sparse_plan(&sparse, COUNT, &edges, 48.0F * COUNT), PLAN_MADE);
    cr_expect_eq(sparse.later.count, COUNT - 1);
    expect_solved(COUNT, &edges, 1);
    sparse_free(&sparse);
    ARRAY_FREE(edges);
}

Test(exact_sparse, a_wide_net_is_refused) {
    enum { SIDE = 30 };
    EdgeArray edges = {0};
    for (uint32_t i = 0; i < SIDE * SIDE; i++) {
        if (i % SIDE) cr_assert(ARRAY_PUSH(edges, (Edge){i - 1, i}));
        if (i >= SIDE) cr_assert(ARRAY_PUSH(edges, (Edge){i - SIDE, i}));
    }
    Sparse sparse = {0};
    cr_expect_eq(sparse_plan(&sparse, SIDE * SIDE, &edges, 48.0F * (float)edges.count), PLAN_TOO_DENSE);
    sparse_free(&sparse);
    ARRAY_FREE(edges);
}
