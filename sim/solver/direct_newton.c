// Newton's method for the direct solver's terms.
//
// The changes x of the velocities and the impulses p always agree: M x = J' (p - p_start). A step solves
// (M + J' H J) d = J' (P(u) - p), where P is the terms' law and -H its derivative, and p follows it linearly.
#include <string.h>

#include "sim/solver/direct.h"

enum { MOST_ITERATIONS = 64, MOST_FRICTION_UPDATES = 10, SEARCH_STEPS = 16 };
// A term agrees with its law within this share of its impulse.
static const double CLOSE = 1e-3;

// The law's impulse a share of the way along the step. Returns the length that it had before it was bounded.
static double evaluate(const DirectTerm *term, const DirectRow *rows, double share, double impulse[TERM_ROWS]) {
    double squared = 0;
    for (uint32_t i = 0; i < term->row_count; i++) {
        impulse[i] = term->slope * (rows[i].target - rows[i].rate - share * rows[i].rate_change);
        squared += impulse[i] * impulse[i];
    }
    if (term->row_count == 1) {
        double wanted = impulse[0];
        impulse[0] = wanted < term->low ? term->low : wanted > term->high ? term->high : wanted;
        return wanted;
    }
    double length = sqrt(squared);
    for (uint32_t i = 0; length > term->high && i < term->row_count; i++) impulse[i] *= term->high / length;
    return length;
}

// Leaves the law's impulse in the rows' trials. At the edge of a ball only its direction can change.
static void linearize(DirectTerm *term, DirectRow *rows) {
    double impulse[TERM_ROWS], wanted = evaluate(term, rows, 0, impulse);
    term->holds = wanted < term->high && (term->row_count > 1 || wanted > term->low);
    bool turns = !term->holds && term->row_count > 1 && term->high > 0;
    for (uint32_t i = 0; i < term->row_count; i++) {
        rows[i].trial = impulse[i];
        for (uint32_t k = 0; k < term->row_count; k++)
            term->hessian[i][k] = term->holds ? term->slope * (i == k)
                                  : turns     ? term->slope * term->high / wanted * ((i == k) - impulse[i] * impulse[k] / (term->high * term->high))
                                              : 0;
    }
}

// The rates that a stage starts with are off by far more than a stiff law allows, so the first step goes by the
// pieces that the terms were on. One at a bound keeps its impulse.
static void linearize_first(DirectTerm *term, DirectRow *rows) {
    for (uint32_t i = 0; i < term->row_count; i++) {
        double kept = term->row_count > 1 ? rows[i].impulse : fmin(fmax(rows[i].impulse, term->low), term->high);
        if (term->row_count == 1 && (term->low == 0 || term->high == 0) && term->high - term->low == HUGE_VAL) kept = 0;
        rows[i].trial = term->holds ? term->slope * (rows[i].target - rows[i].rate) : kept;
        rows[i].rate_change = 0;
        for (uint32_t k = 0; k < term->row_count; k++) term->hessian[i][k] = term->holds && i == k ? term->slope : 0;
    }
}

static void add_hessian(NodeMatrix *entry, const DirectTerm *term, const DirectRow *rows, uint32_t earlier, uint32_t later) {
    for (uint32_t i = 0; i < term->row_count; i++) {
        if (term->hessian[i][i] == 0) continue;
        NodeVector across = {{0}};
        for (uint32_t k = 0; k < term->row_count; k++)
            if (term->hessian[i][k] != 0) node_add_scaled(&across, &rows[k].gradient[later], term->hessian[i][k]);
#pragma GCC unroll 6
        for (int k = 0; k < NODE_SIZE; k++) node_add_scaled(&entry->rows[k], &across, rows[i].gradient[earlier].at[k]);
    }
}

static void add_block(Direct *direct, const DirectBlock *block, bool factors) {
    const DirectTerm *first = &direct->terms.items[block->first_term], *end = first + block->term_count;
    for (uint32_t b = 0; b < block->sides; b++) {
        if (block->ranks[b] == NO_INDEX) continue;
        for (const DirectTerm *term = first; term < end; term++)
            for (const DirectRow *row = &direct->rows.items[term->first_row], *last = row + term->row_count; row < last; row++)
                node_add_scaled(&direct->system.unknowns.items[block->ranks[b]], &row->gradient[b], row->trial - row->impulse);
        for (uint32_t a = 0; factors && a < block->sides; a++) {
            if (block->ranks[a] > block->ranks[b]) continue;
            NodeMatrix *entry = sparse_entry(&direct->system, block->ranks[a], block->ranks[b]);
            for (const DirectTerm *term = first; term < end; term++) add_hessian(entry, term, &direct->rows.items[term->first_row], a, b);
        }
    }
}

static void read_block(Direct *direct, const DirectBlock *block) {
    for (const DirectTerm *term = &direct->terms.items[block->first_term], *end = term + block->term_count; term < end; term++) {
        DirectRow *rows = &direct->rows.items[term->first_row];
        for (uint32_t i = 0; i < term->row_count; i++) {
            rows[i].rate_change = 0;
            for (uint32_t side = 0; side < block->sides; side++)
                if (block->ranks[side] != NO_INDEX)
                    rows[i].rate_change += node_dot(&rows[i].gradient[side], &direct->system.unknowns.items[block->ranks[side]]);
        }
        for (uint32_t i = 0; i < term->row_count; i++)
            for (uint32_t k = 0; k < term->row_count; k++) rows[i].trial -= term->hessian[i][k] * rows[k].rate_change;
    }
}

// Unless it `factors`, the Hessians are those of the last step.
static void find_step(Direct *direct, bool factors) {
    Sparse *system = &direct->system;
    if (factors) sparse_clear(system);
    if (factors) memcpy(system->diagonal.items, direct->masses.items, direct->masses.count * sizeof(NodeMatrix));
    memset(system->unknowns.items, 0, system->unknowns.count * sizeof(NodeVector));
    for (size_t i = 0; i < direct->blocks.count; i++) add_block(direct, &direct->blocks.items[i], factors);
    if (factors) sparse_factor(system);
    sparse_solve(system);
    for (size_t i = 0; i < direct->blocks.count; i++) read_block(direct, &direct->blocks.items[i]);
}

// The derivative of the convex sum, a share of the way along the step.
static double slope_along(const Direct *direct, double share) {
    double sum = 0, impulse[TERM_ROWS];
    for (const DirectTerm *term = direct->terms.items; term < direct->terms.items + direct->terms.count; term++) {
        const DirectRow *rows = &direct->rows.items[term->first_row];
        evaluate(term, rows, share, impulse);
        for (uint32_t i = 0; i < term->row_count; i++)
            sum += rows[i].rate_change * (rows[i].impulse + share * (rows[i].trial - rows[i].impulse) - impulse[i]);
    }
    return sum;
}

// Bisects, as the derivative has kinks that are far too sharp for a secant. It ends past the minimum, so that a
// term that stopped the step is on its new piece in the next.
static double search_line(const Direct *direct) {
    double low = 0, high = 1;
    if (slope_along(direct, 1) <= 0) return 1;
    for (int i = 0; i < 4 * SEARCH_STEPS && high - low > high / (1 << SEARCH_STEPS); i++) {
        double middle = low > 0 ? (low + high) / 2 : high / 4;
        *(slope_along(direct, middle) > 0 ? &high : &low) = middle;
    }
    return high;
}

static void take_step(Direct *direct, double share) {
    for (DirectRow *row = direct->rows.items; row < direct->rows.items + direct->rows.count; row++) {
        row->rate += share * row->rate_change;
        row->impulse += share * (row->trial - row->impulse);
    }
    for (size_t i = 0; i < direct->changes.count; i++) node_add_scaled(&direct->changes.items[i], &direct->system.unknowns.items[i], share);
}

// Whether a term's impulse at the end of the step is as good as its law's: it is close, or the difference would
// hardly move it, or it is within its bounds and its rate is hardly off.
static bool agrees(const DirectTerm *term, const DirectRow *rows, double share) {
    double impulse[TERM_ROWS], squared = 0, size = 0, rate_off = 0;
    evaluate(term, rows, share, impulse);
    for (uint32_t i = 0; i < term->row_count; i++) {
        double own = share > 0 ? rows[i].trial : rows[i].impulse;
        squared += (impulse[i] - own) * (impulse[i] - own);
        size += own * own;
        rate_off = fmax(rate_off, fabs(rows[i].target - rows[i].rate - share * rows[i].rate_change - own / term->slope));
    }
    double off = sqrt(squared), own = term->row_count > 1 ? sqrt(size) : share > 0 ? rows->trial : rows->impulse;
    bool within = own <= term->high && (term->row_count > 1 || own >= term->low);
    return off <= CLOSE * sqrt(size) || off * term->own <= term->slack || (within && rate_off <= term->slack);
}

static bool all_agree(const Direct *direct, double share) {
    for (const DirectTerm *term = direct->terms.items; term < direct->terms.items + direct->terms.count; term++)
        if (!agrees(term, &direct->rows.items[term->first_row], share)) return false;
    return true;
}

// `share` of the way to the normal impulses now: under 1 where friction and pressure have begun to chase each other.
static void update_friction(Direct *direct, double share) {
    for (DirectTerm *term = direct->terms.items; term < direct->terms.items + direct->terms.count; term++) {
        if (term->coefficient == 0) continue;
        double pressure = 0;
        for (uint32_t i = 0; i < term->normal_count; i++) pressure += fmax(direct->rows.items[term->first_normal + i].impulse, 0);
        term->high += share * (term->coefficient * (pressure + term->extra) - term->high);
        term->low = -term->high;
    }
}

// Rows that repeat each other never agree exactly on their targets, and fight over the difference with impulses that
// move nothing. Asked for the rates that they have reached, locked rows keep only the impulses that are needed.
void direct_relieve(Direct *direct) {
    for (const DirectTerm *term = direct->terms.items; term < direct->terms.items + direct->terms.count; term++)
        for (DirectRow *row = &direct->rows.items[term->first_row], *end = row + term->row_count; row < end; row++)
            row->trial = term->locked ? 0 : row->impulse;
    find_step(direct, false);
    take_step(direct, 1);
}

bool direct_minimize(Direct *direct, uint32_t *factorings) {
    memset(direct->changes.items, 0, direct->changes.count * sizeof(NodeVector));
    for (int iteration = 0, updates = 0; iteration < MOST_ITERATIONS; iteration++) {
        for (DirectTerm *term = direct->terms.items; term < direct->terms.items + direct->terms.count; term++)
            (iteration == 0 ? linearize_first : linearize)(term, &direct->rows.items[term->first_row]);
        find_step(direct, true);
        ++*factorings;
        bool solved = all_agree(direct, 1);
        take_step(direct, solved || iteration == 0 ? 1 : search_line(direct));
        if (!solved) continue;
        if (updates == MOST_FRICTION_UPDATES) return true;
        update_friction(direct, updates++ < MOST_FRICTION_UPDATES / 2 ? 1 : 0.5);
        if (all_agree(direct, 0)) return true;
    }
    return false;
}
