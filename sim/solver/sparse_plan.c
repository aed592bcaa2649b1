// Orders the nodes of a sparse system, and finds the entries that its factor has.
#include <string.h>

#include "sim/base/sort.h"
#include "sim/solver/sparse.h"

void sparse_free(Sparse *sparse) {
    IndexArray *lists[] = {&sparse->ranks, &sparse->nodes,       &sparse->first,
                           &sparse->later, &sparse->starts,      &sparse->adjacent,
                           &sparse->marks, &sparse->first_child, &sparse->next_sibling};
    for (size_t i = 0; i < COUNT_OF(lists); i++) ARRAY_FREE(*lists[i]);
    ARRAY_FREE(sparse->diagonal);
    ARRAY_FREE(sparse->below);
    ARRAY_FREE(sparse->unknowns);
}

static bool fill(IndexArray *list, size_t count, uint32_t value) {
    if (!ARRAY_RESIZE(*list, count)) return false;
    for (size_t i = 0; i < count; i++) list->items[i] = value;
    return true;
}

static bool list_neighbours(Sparse *sparse, uint32_t node_count, const EdgeArray *edges) {
    if (!fill(&sparse->starts, (size_t)node_count + 2, 0) || !ARRAY_RESIZE(sparse->adjacent, 2 * edges->count))
        return false;
    uint32_t *starts = sparse->starts.items;
    for (size_t i = 0; i < edges->count; i++) {
        starts[edges->items[i].a + 2]++;
        starts[edges->items[i].b + 2]++;
    }
    for (uint32_t i = 0; i < node_count; i++) starts[i + 2] += starts[i + 1];
    for (size_t i = 0; i < edges->count; i++) {
        sparse->adjacent.items[starts[edges->items[i].a + 1]++] = edges->items[i].b;
        sparse->adjacent.items[starts[edges->items[i].b + 1]++] = edges->items[i].a;
    }
    return true;
}

static bool rank_nodes(Sparse *sparse, uint32_t node_count) {
    if (!fill(&sparse->ranks, node_count, NO_INDEX) || !ARRAY_RESIZE(sparse->nodes, node_count)) return false;
    const uint32_t *starts = sparse->starts.items;
    uint32_t *ranks = sparse->ranks.items, *queue = sparse->nodes.items, count = 0;
    for (uint32_t root = 0, next = 0; root < node_count; root++) {
        if (ranks[root] != NO_INDEX || starts[root] == starts[root + 1]) continue;
        ranks[queue[count] = root] = count;
        for (count++; next < count; next++) {
            for (uint32_t i = starts[queue[next]]; i < starts[queue[next] + 1]; i++) {
                uint32_t node = sparse->adjacent.items[i];
                if (ranks[node] != NO_INDEX) continue;
                queue[count] = node;
                ranks[node] = count++;
            }
        }
    }
    for (uint32_t node = 0; node < node_count; node++)
        if (ranks[node] != NO_INDEX) queue[ranks[node] = count - 1 - ranks[node]] = node;
    sparse->nodes.count = count;
    return true;
}

static bool add_later(Sparse *sparse, uint32_t rank, uint32_t other) {
    if (other <= rank || sparse->marks.items[other] == rank) return true;
    sparse->marks.items[other] = rank;
    return ARRAY_PUSH(sparse->later, other);
}

// A rank has entries with its own later neighbours, and with those of each rank whose first such it is.
static bool list_later(Sparse *sparse, uint32_t rank) {
    uint32_t node = sparse->nodes.items[rank], *first = sparse->first.items;
    for (uint32_t i = sparse->starts.items[node]; i < sparse->starts.items[node + 1]; i++)
        if (!add_later(sparse, rank, sparse->ranks.items[sparse->adjacent.items[i]])) return false;
    for (uint32_t child = sparse->first_child.items[rank]; child != NO_INDEX;
         child = sparse->next_sibling.items[child])
        for (uint32_t i = first[child]; i < first[child + 1]; i++)
            if (!add_later(sparse, rank, sparse->later.items[i])) return false;
    first[rank + 1] = (uint32_t)sparse->later.count;
    if (first[rank] == first[rank + 1]) return true;
    sort_indices(sparse->later.items + first[rank], first[rank + 1] - first[rank]);
    uint32_t *eldest = &sparse->first_child.items[sparse->later.items[first[rank]]];
    sparse->next_sibling.items[rank] = *eldest;
    *eldest = rank;
    return true;
}

Planning sparse_plan(Sparse *sparse, uint32_t node_count, const EdgeArray *edges, float budget) {
    if (!list_neighbours(sparse, node_count, edges) || !rank_nodes(sparse, node_count)) return PLAN_NO_MEMORY;
    size_t count = sparse->nodes.count, products = 0;
    sparse->later.count = 0;
    if (!fill(&sparse->first, count + 1, 0) || !fill(&sparse->marks, count, NO_INDEX) ||
        !fill(&sparse->first_child, count, NO_INDEX) || !ARRAY_RESIZE(sparse->next_sibling, count))
        return PLAN_NO_MEMORY;
    for (uint32_t rank = 0; rank < count; rank++) {
        if (!list_later(sparse, rank)) return PLAN_NO_MEMORY;
        size_t own = sparse->later.count - sparse->first.items[rank];
        products += own * own;
        if ((float)products > budget) return PLAN_TOO_DENSE;
    }
    bool done = ARRAY_RESIZE(sparse->diagonal, count) && ARRAY_RESIZE(sparse->unknowns, count) &&
                ARRAY_RESIZE(sparse->below, sparse->later.count);
    return done ? PLAN_MADE : PLAN_NO_MEMORY;
}

void sparse_start(Sparse *sparse, const NodeMatrix *diagonal) {
    memcpy(sparse->diagonal.items, diagonal, sparse->diagonal.count * sizeof(NodeMatrix));
    if (sparse->below.count) memset(sparse->below.items, 0, sparse->below.count * sizeof(NodeMatrix));
}
