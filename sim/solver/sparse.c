#include "sim/solver/sparse.h"

#include <math.h>
#include <string.h>

// A pivot under this share of its entry before the factoring of its node is rounding.
static const double SMALLEST_PIVOT = 1e-15;

#define EACH(i) _Pragma("GCC unroll 6") for (int i = 0; (i) < NODE_SIZE; (i)++)
#define EACH_BEFORE(i, end) _Pragma("GCC unroll 6") for (int i = 0; (i) < (end); (i)++)

NodeMatrix *sparse_entry(const Sparse *sparse, uint32_t earlier, uint32_t later) {
    if (later == earlier) return &sparse->diagonal.items[later];
    uint32_t place = sparse->first.items[earlier];
    while (sparse->later.items[place] != later) place++;
    return &sparse->below.items[place];
}

void sparse_clear(Sparse *sparse) {
    memset(sparse->diagonal.items, 0, sparse->diagonal.count * sizeof(NodeMatrix));
    if (sparse->below.count) memset(sparse->below.items, 0, sparse->below.count * sizeof(NodeMatrix));
}

// Leaves the lower factor, with the inverses of its pivots on the diagonal.
static void factor_node(NodeVector *rows) {
    EACH(i) {
        double pivot = rows[i].at[i], least = SMALLEST_PIVOT * fabs(pivot);
        EACH_BEFORE(j, i) {
            double sum = rows[i].at[j];
            EACH_BEFORE(k, j) sum -= rows[i].at[k] * rows[j].at[k];
            rows[i].at[j] = sum * rows[j].at[j];
            pivot -= rows[i].at[j] * rows[i].at[j];
        }
        rows[i].at[i] = 1 / sqrt(pivot > least ? pivot : least);
    }
}

static void divide_entry(const NodeVector *restrict factor, NodeVector *restrict rows) {
    EACH(i) {
        NodeVector sum = rows[i];
        EACH_BEFORE(k, i) node_add_scaled(&sum, &rows[k], -factor[i].at[k]);
        for (int k = 0; k < NODE_SIZE / 2; k++) rows[i].pairs[k] = sum.pairs[k] * factor[i].at[i];
    }
}

// Takes away the first, transposed, times the second.
static void subtract_product(NodeVector *restrict rows, const NodeVector *first, const NodeVector *second) {
    for (int i = 0; i < NODE_SIZE; i++) {
        NodeVector sum = rows[i];
        EACH(k) node_add_scaled(&sum, &second[k], -first[k].at[i]);
        rows[i] = sum;
    }
}

void sparse_factor(Sparse *sparse) {
    const uint32_t *first = sparse->first.items, *later = sparse->later.items;
    NodeMatrix *below = sparse->below.items;
    for (uint32_t rank = 0; rank < sparse->nodes.count; rank++) {
        factor_node(sparse->diagonal.items[rank].rows);
        for (uint32_t b = first[rank]; b < first[rank + 1]; b++) {
            divide_entry(sparse->diagonal.items[rank].rows, below[b].rows);
            for (uint32_t a = first[rank]; a <= b; a++)
                subtract_product(sparse_entry(sparse, later[a], later[b])->rows, below[a].rows, below[b].rows);
        }
    }
}

void sparse_solve(Sparse *sparse) {
    const uint32_t *first = sparse->first.items, *later = sparse->later.items;
    const NodeMatrix *below = sparse->below.items;
    NodeVector *x = sparse->unknowns.items;
    for (size_t rank = 0; rank < sparse->nodes.count; rank++) {
        const NodeVector *factor = sparse->diagonal.items[rank].rows;
        NodeVector own = x[rank];
        EACH(i) {
            EACH_BEFORE(k, i) own.at[i] -= factor[i].at[k] * own.at[k];
            own.at[i] *= factor[i].at[i];
        }
        x[rank] = own;
        for (uint32_t a = first[rank]; a < first[rank + 1]; a++) {
            NodeVector sum = x[later[a]];
            EACH(i) node_add_scaled(&sum, &below[a].rows[i], -own.at[i]);
            x[later[a]] = sum;
        }
    }
    for (size_t rank = sparse->nodes.count; rank-- > 0;) {
        const NodeVector *factor = sparse->diagonal.items[rank].rows;
        NodeVector own = x[rank];
        for (uint32_t a = first[rank]; a < first[rank + 1]; a++)
            EACH(i) own.at[i] -= node_dot(&below[a].rows[i], &x[later[a]]);
        EACH(step) {
            int i = NODE_SIZE - 1 - step;
            own.at[i] *= factor[i].at[i];
            EACH_BEFORE(k, i) own.at[k] -= factor[i].at[k] * own.at[i];
        }
        x[rank] = own;
    }
}
