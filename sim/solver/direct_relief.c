// Rows that repeat each other never agree exactly on their targets, and fight over the difference with impulses
// that move nothing. Asked for the rates that they have reached, they keep only the impulses that are needed,
// and share a load evenly.
#include "sim/solver/direct.h"

// Relief that changes the impulses by less than this share has found no stress.
static const double RELIEVED = 1e-2;

static bool is_taut(const Direct *direct, const DirectTerm *term) {
    const DirectRow *row = &direct->rows.items[term->first_row];
    return term->rope && (row->impulse != 0 || fabs(row->target - row->rate) <= term->slack);
}

// Returns whether that has changed the system.
static bool free_rows(Direct *direct, bool ropes) {
    bool changed = false;
    for (DirectTerm *term = direct->terms.items; term < ARRAY_END(direct->terms); term++) {
        bool taut = ropes && is_taut(direct, term);
        for (DirectRow *row = &direct->rows.items[term->first_row], *end = row + term->row_count; row < end;
             row++)
            row->trial = term->locked || taut ? 0 : row->impulse;
        if (!taut || term->hessian[0][0] == term->slope) continue;
        term->hessian[0][0] = term->slope;
        changed = true;
    }
    return changed;
}

// Rounding alone would decide which ropes of a sling bear its load. They share it as far as none has to push.
// Returns whether there are any to share it.
static bool relieve_ropes(Direct *direct) {
    size_t taut = 0;
    double largest = 0, share = 1;
    for (const DirectTerm *term = direct->terms.items; term < ARRAY_END(direct->terms); term++) {
        if (!is_taut(direct, term)) continue;
        taut++;
        largest = double_max(largest, fabs(direct->rows.items[term->first_row].impulse));
    }
    if (taut < 2 || largest == 0) return false;
    WIDE_PICK(direct->isa, direct_find_step)(direct, free_rows(direct, true));
    for (const DirectTerm *term = direct->terms.items; term < ARRAY_END(direct->terms); term++) {
        const DirectRow *row = &direct->rows.items[term->first_row];
        double bound = row->trial < term->low ? term->low : double_min(row->trial, term->high);
        if (term->row_count == 1 && fabs(row->trial - bound) > RELIEVED * RELIEVED * largest)
            share = double_min(share, (bound - row->impulse) / (row->trial - row->impulse));
    }
    direct_take_step(direct, double_max(share, 0));
    return true;
}

bool direct_relieve(Direct *direct) {
    free_rows(direct, false);
    WIDE_PICK(direct->isa, direct_find_step)(direct, false);
    double change = 0, size = 0;
    for (const DirectRow *row = direct->rows.items; row < ARRAY_END(direct->rows); row++) {
        change += fabs(row->trial - row->impulse);
        size += fabs(row->impulse);
    }
    direct_take_step(direct, 1);
    return relieve_ropes(direct) || change > RELIEVED * size;
}
