// A node's six doubles in registers, for the kernels of the direct solver.
#pragma once

#include "sim/math/wide.h"
#include "sim/solver/sparse.h"

typedef double DoubleQuad __attribute__((vector_size(32), aligned(16), may_alias));

typedef struct NodeLanes {
    DoubleQuad head;
    DoublePair tail;
} NodeLanes;

#define EACH_UNKNOWN(i) _Pragma("GCC unroll 6") for (int i = 0; (i) < NODE_SIZE; (i)++)

WIDE_INLINE NodeLanes node_load(const NodeVector *from) {
    return (NodeLanes){*(const DoubleQuad *)from, from->pairs[2]};
}

WIDE_INLINE void node_store(NodeVector *to, NodeLanes value) {
    *(DoubleQuad *)to = value.head;
    to->pairs[2] = value.tail;
}

WIDE_INLINE NodeLanes node_gather(const double at[NODE_SIZE]) {
    return (NodeLanes){{at[0], at[1], at[2], at[3]}, {at[4], at[5]}};
}

WIDE_INLINE double node_at(NodeLanes a, int i) { return i < 4 ? a.head[i] : a.tail[i - 4]; }
WIDE_INLINE NodeLanes node_scale(NodeLanes a, double scale) {
    return (NodeLanes){a.head * scale, a.tail * scale};
}

// sum + a * scale
WIDE_INLINE NodeLanes node_plus(NodeLanes sum, NodeLanes a, double scale) {
    return (NodeLanes){sum.head + a.head * scale, sum.tail + a.tail * scale};
}

WIDE_INLINE NodeLanes node_minus(NodeLanes sum, NodeLanes a, double scale) {
    return (NodeLanes){sum.head - a.head * scale, sum.tail - a.tail * scale};
}

// sum + a * b, lane by lane.
WIDE_INLINE NodeLanes node_plus_products(NodeLanes sum, NodeLanes a, NodeLanes b) {
    return (NodeLanes){sum.head + a.head * b.head, sum.tail + a.tail * b.tail};
}

WIDE_INLINE double node_total(NodeLanes a) {
    DoublePair sum = (DoublePair){a.head[0], a.head[1]} + (DoublePair){a.head[2], a.head[3]} + a.tail;
    return sum[0] + sum[1];
}
