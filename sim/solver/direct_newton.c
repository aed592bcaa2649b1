// Newton's method on the pieces of the direct solver's terms, which is quick where few of them change.
//
// The changes x of the velocities and the impulses p always agree: M x = J' (p - p_start). A step solves
// (M + J' H J) d = J' (P(u) - p), where P is the terms' law and -H its derivative, and p follows it linearly.
// It goes only as far as the convex sum falls.
#include "sim/solver/direct.h"

// Friction's bounds follow the pressures in the first few iterations, and then in a few rounds that each start
// from a solution. They could go round for ever; the next stage takes them on from there.
enum { MOST_ITERATIONS = 16, FRICTION_ITERATIONS = 3, FRICTION_ROUNDS = 4 };
// The least of the sum along a step is found to within this share of the way to it.
static const double NEAR_LEAST = 1e-2;
enum { MOST_HALVINGS = 40 };
// A term agrees with its law within this share of its impulse.
static const double CLOSE = 1e-3, ROUGHLY = 0.05;

// The law's impulse a share of the way along the step. Returns the length that it had before it was bounded.
static inline double evaluate(const DirectTerm *term, const DirectRow *rows, double share,
                              double impulse[TERM_ROWS]) {
    if (term->row_count == 1) {
        double wanted = term->slope * (rows->target - rows->rate - share * rows->rate_change);
        impulse[0] = wanted < term->low ? term->low : wanted > term->high ? term->high : wanted;
        return wanted;
    }
    double squared = 0;
    for (uint32_t i = 0; i < term->row_count; i++) {
        impulse[i] = term->slope * (rows[i].target - rows[i].rate - share * rows[i].rate_change);
        squared += impulse[i] * impulse[i];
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
                                  : turns     ? term->slope * term->high / wanted *
                                                ((i == k) - impulse[i] * impulse[k] / (term->high * term->high))
                                          : 0;
    }
}

// The rates that a stage starts with are off by far more than a stiff law allows, so the first step goes by the
// pieces that the terms were on. One at a bound keeps its impulse.
static void linearize_first(DirectTerm *term, DirectRow *rows) {
    double slope = term->holds ? term->slope : 0;
    for (int i = 0; i < TERM_ROWS; i++) term->hessian[i][i] = slope;
    for (DirectRow *row = rows; row < rows + term->row_count; row++) {
        row->trial = term->holds ? slope * (row->target - row->rate) : row->impulse;
        row->rate_change = 0;
    }
    if (term->row_count > 1) {
        for (int i = 0; i < TERM_ROWS; i++)
            term->hessian[i][(i + 1) % TERM_ROWS] = term->hessian[(i + 1) % TERM_ROWS][i] = 0;
    } else if (!term->holds) {
        bool one_sided = (term->low == 0 || term->high == 0) && term->high - term->low == HUGE_VAL;
        rows->trial = one_sided ? 0 : double_min(double_max(rows->impulse, term->low), term->high);
    }
}

void direct_take_step(Direct *direct, double share) {
    for (DirectRow *row = direct->rows.items; row < direct->rows.items + direct->rows.count; row++) {
        row->rate += share * row->rate_change;
        row->impulse += share * (row->trial - row->impulse);
    }
    for (size_t i = 0; i < direct->changes.count; i++)
        node_add_scaled(&direct->changes.items[i], &direct->system.unknowns.items[i], share);
}

// Whether a term's impulse at the end of the step is as good as its law's: it is close, or the difference would
// hardly move it, or it is within its bounds and its rate is hardly off.
static bool agrees(const DirectTerm *term, const DirectRow *rows, double share) {
    double impulse[TERM_ROWS], squared = 0, size = 0, rate_off = 0;
    evaluate(term, rows, share, impulse);
    if (term->row_count == 1 && impulse[0] == (share > 0 ? rows->trial : rows->impulse)) return true;
    for (uint32_t i = 0; i < term->row_count; i++) {
        double own = share > 0 ? rows[i].trial : rows[i].impulse;
        squared += (impulse[i] - own) * (impulse[i] - own);
        size += own * own;
        rate_off = double_max(
            fabs(rows[i].target - rows[i].rate - share * rows[i].rate_change - own / term->slope), rate_off);
    }
    if (term->slope == 0) return sqrt(squared) * term->own <= term->slack;
    double off = sqrt(squared), own = term->row_count > 1 ? sqrt(size)
                                      : share > 0         ? rows->trial
                                                          : rows->impulse;
    bool within = own <= term->high && (term->row_count > 1 || own >= term->low);
    // A short substep makes any force seem slight, but the next would leave it as wrong.
    double slack = off > ROUGHLY * sqrt(size) ? term->lasting_slack : term->slack;
    return off <= CLOSE * sqrt(size) || off * term->own <= slack || (within && rate_off <= term->slack);
}

// A step solves such a term exactly.
static bool is_linear(const DirectTerm *term) {
    return term->row_count == 1 && term->low < -DIRECT_BOUNDLESS && term->high > DIRECT_BOUNDLESS;
}

static bool all_agree(const Direct *direct, double share) {
    for (const DirectTerm *term = direct->terms.items; term < direct->terms.items + direct->terms.count; term++)
        if (!is_linear(term) && !agrees(term, &direct->rows.items[term->first_row], share)) return false;
    return true;
}

static double friction_bound(const Direct *direct, const DirectTerm *term) {
    double pressure = term->extra;
    for (uint32_t i = 0; i < term->normal_count; i++)
        pressure += double_max(direct->rows.items[term->first_normal + i].impulse, 0);
    return term->coefficient * pressure;
}

static void update_friction(Direct *direct) {
    for (DirectTerm *term = direct->terms.items; term < direct->terms.items + direct->terms.count; term++)
        if (term->coefficient != 0)
            direct_bound_friction(term, &direct->rows.items[term->first_row], friction_bound(direct, term));
}

// Whether what the solution's pressures allow is about what each friction has had, or it needs neither.
static bool obeys_coulomb(const Direct *direct) {
    for (const DirectTerm *term = direct->terms.items; term < direct->terms.items + direct->terms.count;
         term++) {
        if (term->coefficient == 0) continue;
        double bound = friction_bound(direct, term), off = fabs(bound - term->high);
        if (off > ROUGHLY * bound && off * term->own > term->slack &&
            direct_impulse_size(term, &direct->rows.items[term->first_row]) >=
                (1 - ROUGHLY) * double_min(bound, term->high))
            return false;
    }
    return true;
}

// The slope of the convex sum, a share of the way along the step.
static double slope_along(const Direct *direct, double share) {
    double sum = 0, impulse[TERM_ROWS];
    for (const DirectTerm *term = direct->terms.items; term < direct->terms.items + direct->terms.count;
         term++) {
        const DirectRow *rows = &direct->rows.items[term->first_row];
        evaluate(term, rows, share, impulse);
        for (uint32_t i = 0; i < term->row_count; i++)
            sum += rows[i].rate_change *
                   (rows[i].impulse + share * (rows[i].trial - rows[i].impulse) - impulse[i]);
    }
    return sum;
}

// The share of the step at which that is least, by halving.
static double search_line(const Direct *direct) {
    double low = 0, high = 1;
    if (slope_along(direct, 1) <= 0) return 1;
    for (int i = 0; i < MOST_HALVINGS && high - low > NEAR_LEAST * high; i++) {
        double middle = (low + high) / 2;
        *(slope_along(direct, middle) > 0 ? &high : &low) = middle;
    }
    return high;
}

static bool iterate(Direct *direct, bool first, uint32_t *factorings) {
    for (int iteration = 0; iteration < MOST_ITERATIONS; iteration++) {
        bool guesses = first && iteration == 0;
        for (DirectTerm *term = direct->terms.items; term < direct->terms.items + direct->terms.count; term++)
            (guesses ? linearize_first : linearize)(term, &direct->rows.items[term->first_row]);
        WIDE_PICK(direct->isa, direct_find_step)(direct, true);
        ++*factorings;
        bool solved = all_agree(direct, 1);
        direct_take_step(direct, solved || guesses ? 1 : search_line(direct));
        if (first && iteration < FRICTION_ITERATIONS) update_friction(direct);
        if (solved && all_agree(direct, 0)) return true;
    }
    return false;
}

bool direct_follow_pieces(Direct *direct, uint32_t *factorings) {
    for (int round = 0; iterate(direct, round == 0, factorings); round++) {
        if (round == FRICTION_ROUNDS || obeys_coulomb(direct)) return true;
        update_friction(direct);
    }
    return false;
}
