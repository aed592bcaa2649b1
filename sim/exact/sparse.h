// A sparse, symmetric, positive definite system with six unknowns at each node, and its Cholesky factoring.
//
// Nodes are eliminated in the reverse of a breadth-first order. A tree then gains no new entries, and takes
// time in proportion to its size (Baraff, "Linear-Time Dynamics using Lagrange Multipliers", 1996).
#pragma once

#include "sim/base/memory.h"

enum { NODE_SIZE = 6 };

typedef struct NodeVector {
    double at[NODE_SIZE];
} NodeVector;

typedef struct NodeMatrix {
    double at[NODE_SIZE][NODE_SIZE];
} NodeMatrix;

// Two nodes that have an entry between them. A node takes part only if it is on an edge, perhaps to itself.
typedef struct Edge {
    uint32_t a, b;
} Edge;

typedef ARRAY(Edge) EdgeArray;

// Starts zeroed, and keeps its room. But for `ranks`, all is indexed by a node's rank in the elimination.
typedef struct Sparse {
    IndexArray ranks; // for each node; NO_INDEX if it takes no part
    IndexArray nodes;
    IndexArray first, later;     // each rank's run of the later ranks that it has entries with, rising
    ARRAY(NodeMatrix) diagonal;  // only the lower triangles count
    ARRAY(NodeMatrix) below;     // beside `later`; a row for each unknown of the later rank
    ARRAY(NodeVector) unknowns;  // the right-hand side, and then the solution
    IndexArray starts, adjacent; // the rest is working memory
    IndexArray marks, first_child, next_sibling;
} Sparse;

typedef enum Planning { PLAN_MADE, PLAN_TOO_DENSE, PLAN_NO_MEMORY } Planning;

void sparse_free(Sparse *sparse);
Planning sparse_plan(Sparse *sparse, uint32_t node_count, const EdgeArray *edges);
// The entry between two ranks of an edge. `later` is not the lower.
NodeMatrix *sparse_entry(const Sparse *sparse, uint32_t later, uint32_t earlier);
void sparse_clear(Sparse *sparse);
void sparse_factor(Sparse *sparse);
void sparse_solve(Sparse *sparse);
