// A sparse, symmetric, positive definite system with six unknowns at each node, and its factoring.
//
// Nodes are eliminated in the reverse of a breadth-first order. A tree then gains no new entries, and takes
// time in proportion to its size (Baraff, "Linear-Time Dynamics using Lagrange Multipliers", 1996).
#pragma once

#include "sim/base/memory.h"
#include "sim/math/isa.h"
#include "sim/math/vector.h"

enum { NODE_SIZE = 6 };

typedef double DoublePair __attribute__((vector_size(16), may_alias));

typedef union NodeVector {
    double at[NODE_SIZE];
    DoublePair pairs[NODE_SIZE / 2];
} NodeVector;

typedef struct NodeMatrix {
    NodeVector rows[NODE_SIZE];
} NodeMatrix;

static inline void node_add_scaled(NodeVector *restrict sum, const NodeVector *restrict a, double scale) {
    sum->pairs[0] += a->pairs[0] * scale;
    sum->pairs[1] += a->pairs[1] * scale;
    sum->pairs[2] += a->pairs[2] * scale;
}

static inline double node_dot(const NodeVector *a, const NodeVector *b) {
    DoublePair sum = a->pairs[0] * b->pairs[0] + a->pairs[1] * b->pairs[1] + a->pairs[2] * b->pairs[2];
    return sum[0] + sum[1];
}

// Two nodes that have an entry between them. A node takes part only if it is on an edge, perhaps to itself.
typedef struct Edge {
    uint32_t a, b;
} Edge;

typedef ARRAY(Edge) EdgeArray;

// Starts zeroed, and keeps its room. But for `ranks`, all is indexed by a node's rank in the elimination.
typedef struct Sparse {
    IndexArray ranks; // for each node; NO_INDEX if it takes no part
    IndexArray nodes;
    IndexArray first, later; // each rank's run of the later ranks that it has entries with, rising
    ARRAY(NodeMatrix) diagonal;
    ARRAY(NodeMatrix) below;     // beside `later`; a row for each unknown of the earlier rank
    ARRAY(NodeVector) unknowns;  // the right-hand side, and then the solution
    IndexArray starts, adjacent; // the rest is working memory
    IndexArray marks, first_child, next_sibling;
} Sparse;

typedef enum Planning { PLAN_MADE, PLAN_TOO_DENSE, PLAN_NO_MEMORY } Planning;

void sparse_free(Sparse *sparse);
// A node with n later neighbours costs n squared products of matrices. It is too dense if they are over the
// budget.
Planning sparse_plan(Sparse *sparse, uint32_t node_count, const EdgeArray *edges, float budget);
// Gives the nodes their own entries, by rank, and clears those between them.
void sparse_start(Sparse *sparse, const NodeMatrix *diagonal);
WIDE_DECLARE(void, sparse_factor, (Sparse * sparse));
WIDE_DECLARE(void, sparse_solve, (Sparse * sparse));

// The entry between two ranks of an edge, or of one with itself.
static inline NodeMatrix *sparse_entry(const Sparse *sparse, uint32_t earlier, uint32_t later) {
    if (later == earlier) return &sparse->diagonal.items[later];
    uint32_t place = sparse->first.items[earlier];
    while (sparse->later.items[place] != later) place++;
    return &sparse->below.items[place];
}
