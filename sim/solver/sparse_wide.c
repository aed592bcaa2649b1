// Factors a sparse system as L D L', and solves it.
#include <math.h>

#include "sim/solver/node_lanes.h"

// A pivot under this share of its entry before the factoring of its node is rounding.
static const double SMALLEST_PIVOT = 1e-15;

#define EACH_BEFORE(i, end) _Pragma("GCC unroll 6") for (int i = 0; (i) < (end); (i)++)
#define EACH_AFTER(i, start) _Pragma("GCC unroll 6") for (int i = (start) + 1; (i) < NODE_SIZE; (i)++)

// Leaves L' above the diagonal, and the inverses of the pivots on it.
static void factor_node(NodeVector *factor) {
    NodeLanes rows[NODE_SIZE];
    EACH_UNKNOWN(i) rows[i] = node_load(&factor[i]);
    EACH_UNKNOWN(k) {
        double inverse = 1 / double_max(node_at(rows[k], k), SMALLEST_PIVOT * fabs(factor[k].at[k]));
        NodeLanes scaled = node_scale(rows[k], inverse);
        EACH_AFTER(i, k) rows[i] = node_minus(rows[i], scaled, node_at(rows[k], i));
        node_store(&factor[k], scaled);
        factor[k].at[k] = inverse;
    }
}

// Leaves L^-1 B in the place of an entry B, and takes B_a' (L D L')^-1 B from the entries of the later nodes.
static void eliminate_entry(const Sparse *sparse, uint32_t rank, uint32_t entry) {
    const NodeVector *factor = sparse->diagonal.items[rank].rows;
    const uint32_t *later = sparse->later.items;
    NodeMatrix *below = sparse->below.items;
    NodeLanes rows[NODE_SIZE];
    EACH_UNKNOWN(i) {
        rows[i] = node_load(&below[entry].rows[i]);
        EACH_BEFORE(k, i) rows[i] = node_minus(rows[i], rows[k], factor[k].at[i]);
        node_store(&below[entry].rows[i], rows[i]);
    }
    EACH_UNKNOWN(i) rows[i] = node_scale(rows[i], factor[i].at[i]);
    for (uint32_t other = sparse->first.items[rank]; other <= entry; other++) {
        NodeVector *sums = sparse_entry(sparse, later[other], later[entry])->rows;
        for (int i = 0; i < NODE_SIZE; i++) {
            NodeLanes sum = node_load(&sums[i]);
            EACH_UNKNOWN(k) sum = node_minus(sum, rows[k], below[other].rows[k].at[i]);
            node_store(&sums[i], sum);
        }
    }
}

void WIDE(sparse_factor)(Sparse *sparse) {
    for (uint32_t rank = 0; rank < sparse->nodes.count; rank++) {
        factor_node(sparse->diagonal.items[rank].rows);
        for (uint32_t entry = sparse->first.items[rank]; entry < sparse->first.items[rank + 1]; entry++)
            eliminate_entry(sparse, rank, entry);
    }
}

static void substitute_forwards(const Sparse *sparse, size_t rank) {
    const NodeVector *factor = sparse->diagonal.items[rank].rows;
    NodeVector *x = sparse->unknowns.items;
    double own[NODE_SIZE];
    EACH_UNKNOWN(i) {
        own[i] = x[rank].at[i];
        EACH_BEFORE(k, i) own[i] -= factor[k].at[i] * own[k];
    }
    EACH_UNKNOWN(i) x[rank].at[i] = own[i] *= factor[i].at[i];
    for (uint32_t entry = sparse->first.items[rank]; entry < sparse->first.items[rank + 1]; entry++) {
        NodeLanes sum = node_load(&x[sparse->later.items[entry]]);
        EACH_UNKNOWN(i) sum = node_minus(sum, node_load(&sparse->below.items[entry].rows[i]), own[i]);
        node_store(&x[sparse->later.items[entry]], sum);
    }
}

static void substitute_backwards(const Sparse *sparse, size_t rank) {
    const NodeVector *factor = sparse->diagonal.items[rank].rows;
    NodeVector *x = sparse->unknowns.items;
    double own[NODE_SIZE];
    EACH_UNKNOWN(i) {
        NodeLanes sum = {0};
        for (uint32_t entry = sparse->first.items[rank]; entry < sparse->first.items[rank + 1]; entry++)
            sum = node_plus_products(sum, node_load(&sparse->below.items[entry].rows[i]),
                                     node_load(&x[sparse->later.items[entry]]));
        own[i] = x[rank].at[i] - factor[i].at[i] * node_total(sum);
    }
    EACH_UNKNOWN(step) {
        int i = NODE_SIZE - 1 - step;
        EACH_BEFORE(k, i) own[k] -= factor[k].at[i] * own[i];
    }
    node_store(&x[rank], node_gather(own));
}

void WIDE(sparse_solve)(Sparse *sparse) {
    for (size_t rank = 0; rank < sparse->nodes.count; rank++) substitute_forwards(sparse, rank);
    for (size_t rank = sparse->nodes.count; rank-- > 0;) substitute_backwards(sparse, rank);
}
