#include "sim/exact/sparse.h"

#include <math.h>
#include <string.h>

// A pivot under this share of its entry before the factoring of its node is rounding.
static const double SMALLEST_PIVOT = 1e-15;

#define EACH(i) _Pragma("GCC unroll 6") for (int i = 0; (i) < NODE_SIZE; (i)++)
#define EACH_BEFORE(i, end) _Pragma("GCC unroll 6") for (int i = 0; (i) < (end); (i)++)

NodeMatrix *sparse_entry(const Sparse *sparse, uint32_t later, uint32_t earlier) {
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
static void factor_node(NodeMatrix *m) {
    EACH(i) {
        double pivot = m->at[i][i], least = SMALLEST_PIVOT * fabs(pivot);
        EACH_BEFORE(j, i) {
            double sum = m->at[i][j];
            EACH_BEFORE(k, j) sum -= m->at[i][k] * m->at[j][k];
            m->at[i][j] = sum * m->at[j][j];
            pivot -= m->at[i][j] * m->at[i][j];
        }
        m->at[i][i] = 1 / sqrt(pivot > least ? pivot : least);
    }
}

static inline void divide_forwards(const NodeMatrix *restrict factor, double *restrict x) {
    EACH(i) {
        double sum = x[i];
        EACH_BEFORE(k, i) sum -= factor->at[i][k] * x[k];
        x[i] = sum * factor->at[i][i];
    }
}

static inline void divide_backwards(const NodeMatrix *restrict factor, double *restrict x) {
    EACH(step) {
        int i = NODE_SIZE - 1 - step;
        x[i] *= factor->at[i][i];
        EACH_BEFORE(k, i) x[k] -= factor->at[i][k] * x[i];
    }
}

static inline double dot(const double *a, const double *b) {
    return (a[0] * b[0] + a[1] * b[1]) + (a[2] * b[2] + a[3] * b[3]) + (a[4] * b[4] + a[5] * b[5]);
}

void sparse_factor(Sparse *sparse) {
    const uint32_t *first = sparse->first.items, *later = sparse->later.items;
    NodeMatrix *below = sparse->below.items;
    for (uint32_t rank = 0; rank < sparse->nodes.count; rank++) {
        factor_node(&sparse->diagonal.items[rank]);
        for (uint32_t a = first[rank]; a < first[rank + 1]; a++) {
            EACH(i) divide_forwards(&sparse->diagonal.items[rank], below[a].at[i]);
            for (uint32_t b = first[rank]; b <= a; b++) {
                NodeMatrix *entry = sparse_entry(sparse, later[a], later[b]);
                for (int i = 0; i < NODE_SIZE; i++)
                    for (int j = 0; j < (a == b ? i + 1 : NODE_SIZE); j++)
                        entry->at[i][j] -= dot(below[a].at[i], below[b].at[j]);
            }
        }
    }
}

void sparse_solve(Sparse *sparse) {
    const uint32_t *first = sparse->first.items, *later = sparse->later.items;
    const NodeMatrix *below = sparse->below.items;
    NodeVector *x = sparse->unknowns.items;
    for (size_t rank = 0; rank < sparse->nodes.count; rank++) {
        divide_forwards(&sparse->diagonal.items[rank], x[rank].at);
        for (uint32_t a = first[rank]; a < first[rank + 1]; a++)
            EACH(i) x[later[a]].at[i] -= dot(below[a].at[i], x[rank].at);
    }
    for (size_t rank = sparse->nodes.count; rank-- > 0;) {
        NodeVector own = x[rank];
        for (uint32_t a = first[rank]; a < first[rank + 1]; a++)
            EACH(i) EACH(k) own.at[k] -= below[a].at[i][k] * x[later[a]].at[i];
        divide_backwards(&sparse->diagonal.items[rank], own.at);
        x[rank] = own;
    }
}
