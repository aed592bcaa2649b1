// One Newton step of the direct solver: sums the terms into (M + J' H J) d = J' (trial - impulse), and solves
// that.
#include "sim/solver/direct.h"
#include "sim/solver/node_lanes.h"

// A block's rows that have a stiffness, with their parts of H J for one of its sides.
typedef struct StiffRows {
    uint32_t count;
    const DirectRow *rows[MOST_BLOCK_ROWS];
    NodeLanes across[MOST_BLOCK_ROWS];
} StiffRows;

WIDE_INLINE void list_stiff_rows(const Direct *direct, const DirectBlock *block, uint32_t side,
                                 StiffRows *stiff) {
    uint32_t count = 0;
    for (const DirectTerm *term = &direct->terms.items[block->first_term], *end = term + block->term_count;
         term < end; term++) {
        const DirectRow *rows = &direct->rows.items[term->first_row];
        for (uint32_t i = 0; i < term->row_count; i++) {
            if (term->hessian[i][i] == 0) continue;
            NodeLanes across = node_scale(node_load(&rows->gradient[side]), term->hessian[i][0]);
            for (uint32_t k = 1; k < term->row_count; k++)
                across = node_plus(across, node_load(&rows[k].gradient[side]), term->hessian[i][k]);
            stiff->rows[count] = &rows[i];
            stiff->across[count++] = across;
        }
    }
    stiff->count = count;
}

WIDE_INLINE void add_hessian(NodeMatrix *entry, const StiffRows *stiff, uint32_t side) {
    NodeLanes sums[NODE_SIZE];
    EACH_UNKNOWN(k) sums[k] = node_load(&entry->rows[k]);
    for (uint32_t i = 0; i < stiff->count; i++) {
        const double *gradient = stiff->rows[i]->gradient[side].at;
        NodeLanes across = stiff->across[i];
        if (gradient[0] != 0 || gradient[1] != 0 || gradient[2] != 0) {
#pragma GCC unroll 3
            for (int k = 0; k < NODE_SIZE / 2; k++) sums[k] = node_plus(sums[k], across, gradient[k]);
        }
#pragma GCC unroll 3
        for (int k = NODE_SIZE / 2; k < NODE_SIZE; k++) sums[k] = node_plus(sums[k], across, gradient[k]);
    }
    EACH_UNKNOWN(k) node_store(&entry->rows[k], sums[k]);
}

static void add_block(Direct *direct, const DirectBlock *block, bool factors) {
    const DirectRow *rows = &direct->rows.items[block->first_row];
    for (uint32_t b = 0; b < block->sides; b++) {
        if (block->ranks[b] == NO_INDEX) continue;
        NodeVector *unknowns = &direct->system.unknowns.items[block->ranks[b]];
        NodeLanes sum = node_load(unknowns);
        for (const DirectRow *row = rows; row < rows + block->row_count; row++)
            sum = node_plus(sum, node_load(&row->gradient[b]), row->trial - row->impulse);
        node_store(unknowns, sum);
        if (!factors) continue;
        StiffRows stiff;
        list_stiff_rows(direct, block, b, &stiff);
        for (uint32_t a = 0; stiff.count > 0 && a < block->sides; a++)
            if (block->ranks[a] <= block->ranks[b])
                add_hessian(sparse_entry(&direct->system, block->ranks[a], block->ranks[b]), &stiff, a);
    }
}

WIDE_INLINE void read_rates(Direct *direct, const DirectBlock *block, uint32_t sides) {
    NodeLanes changes[COUPLING_BODIES];
#pragma GCC unroll 4
    for (uint32_t side = 0; side < sides; side++)
        changes[side] = block->ranks[side] == NO_INDEX
                            ? (NodeLanes){0}
                            : node_load(&direct->system.unknowns.items[block->ranks[side]]);
    for (DirectRow *row = &direct->rows.items[block->first_row], *end = row + block->row_count; row < end;
         row++) {
        NodeLanes sum = {0};
#pragma GCC unroll 4
        for (uint32_t side = 0; side < sides; side++)
            sum = node_plus_products(sum, node_load(&row->gradient[side]), changes[side]);
        row->rate_change = node_total(sum);
    }
}

void WIDE(direct_find_step)(Direct *direct, bool factors) {
    Sparse *system = &direct->system;
    if (factors) sparse_start(system, direct->masses.items);
    memset(system->unknowns.items, 0, system->unknowns.count * sizeof(NodeVector));
    for (size_t i = 0; i < direct->blocks.count; i++) add_block(direct, &direct->blocks.items[i], factors);
    if (factors) WIDE(sparse_factor)(system);
    WIDE(sparse_solve)(system);
    for (const DirectBlock *block = direct->blocks.items; block < ARRAY_END(direct->blocks); block++) {
        if (block->sides == 2)
            read_rates(direct, block, 2);
        else
            read_rates(direct, block, COUPLING_BODIES);
    }
    for (const DirectTerm *term = direct->terms.items; term < ARRAY_END(direct->terms); term++) {
        DirectRow *rows = &direct->rows.items[term->first_row];
        if (term->row_count == 1) rows->trial -= term->hessian[0][0] * rows->rate_change;
        for (uint32_t i = 0; term->row_count > 1 && i < term->row_count; i++)
            for (uint32_t k = 0; k < term->row_count; k++)
                rows[i].trial -= term->hessian[i][k] * rows[k].rate_change;
    }
}
