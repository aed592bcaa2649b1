// A primal-dual interior-point method for the direct solver's terms (Wright, "Primal-Dual Interior-Point
// Methods", 1997). It takes some twenty factorings however many pieces change, and however unlike the masses
// are.
//
// A term's impulse p keeps a room s > 0 to each bound, which holds its rate off by z > 0, and all s z go to
// zero together. With n the way out of the set, the law is  target - u - p / slope = sum of z n.  Newton's
// method on that and on s z = gap gives the term the compliance  1 / slope + sum of z / s n n',  and a ball z /
// radius more.
#include "sim/solver/direct.h"

// Friction's bounds follow the pressures only in the first so many, as they could go round for ever.
enum { MOST_ITERATIONS = 60, FRICTION_ITERATIONS = 24 };
// A step goes this share of the way to a bound at most.
static const double REACH = 0.99;

static bool is_fixed(const DirectTerm *term) { return term->slope == 0 || term->low == term->high; }

static bool has_bound(const DirectTerm *term, int end) {
    return !is_fixed(term) &&
           (end ? term->high < DIRECT_BOUNDLESS : term->row_count == 1 && term->low > -DIRECT_BOUNDLESS);
}

static double inner_length(const DirectTerm *term, const DirectRow *rows) {
    double squared = 0;
    for (uint32_t i = 0; i < term->row_count; i++) squared += rows[i].inner * rows[i].inner;
    return sqrt(squared);
}

static double room_of(const DirectTerm *term, const DirectRow *rows, int end) {
    if (term->row_count == 1) return end ? term->high - rows->inner : rows->inner - term->low;
    double length = inner_length(term, rows);
    return (term->high - length) * (term->high + length) / (2 * term->high);
}

// Friction keeps its share of its bound.
static void update_friction(const Direct *direct, DirectTerm *term, DirectRow *rows) {
    double pressure = term->extra, before = term->high;
    for (uint32_t i = 0; i < term->normal_count; i++)
        pressure += direct->rows.items[term->first_normal + i].inner;
    direct_bound_friction(term, rows, term->coefficient * pressure);
    for (uint32_t i = 0; i < term->row_count; i++) rows[i].inner *= before > 0 ? term->high / before : 0;
}

// Every term starts well inside its set, with the impulse that would stop the whole island at the largest
// error.
static void start(Direct *direct, double mass) {
    double speed = 0, impulse = 0;
    for (const DirectTerm *term = direct->terms.items; term < direct->terms.items + direct->terms.count;
         term++) {
        const DirectRow *row = &direct->rows.items[term->first_row];
        double off = term->low == 0    ? row->target - row->rate
                     : term->high == 0 ? row->rate - row->target
                                       : fabs(row->target - row->rate);
        // A light body's warm start may be far off, by the little that is missing from a large impulse.
        speed = fmax(speed, fmax(fmin(off, 1e6 * term->slack), 1e2 * term->slack));
        impulse = fmax(impulse, fabs(row->impulse));
    }
    impulse = fmax(impulse, mass * speed);
    for (DirectTerm *term = direct->terms.items; term < direct->terms.items + direct->terms.count; term++) {
        DirectRow *rows = &direct->rows.items[term->first_row];
        for (uint32_t i = 0; i < term->row_count; i++) rows[i].inner = 0;
        if (term->coefficient > 0) update_friction(direct, term, rows);
        if (term->row_count == 1 && (has_bound(term, 0) || has_bound(term, 1)))
            rows->inner = !has_bound(term, 1)   ? term->low + impulse
                          : !has_bound(term, 0) ? term->high - impulse
                                                : (term->low + term->high) / 2;
        for (int end = 0; end < 2; end++)
            term->push[end] = has_bound(term, end) ? impulse * speed / room_of(term, rows, end) : 0;
    }
}

// The mean of s z.
static double mean_gap(const Direct *direct) {
    double sum = 0, count = 0;
    for (const DirectTerm *term = direct->terms.items; term < direct->terms.items + direct->terms.count;
         term++) {
        for (int end = 0; end < 2; end++) {
            if (!has_bound(term, end)) continue;
            sum += term->push[end] * room_of(term, &direct->rows.items[term->first_row], end);
            count++;
        }
    }
    return count > 0 ? sum / count : 0;
}

// The compliance is `across` times the identity, plus `along` times n n'.
static void linearize(DirectTerm *term, DirectRow *rows, double gap) {
    double across = is_fixed(term) ? HUGE_VAL : 1 / term->slope, along = 0, outward = 0, way[TERM_ROWS] = {1},
           squared = 1;
    if (term->row_count > 1 && !is_fixed(term)) {
        across += term->push[1] / term->high;
        squared = 0;
        for (uint32_t i = 0; i < term->row_count; i++) {
            way[i] = rows[i].inner / term->high;
            squared += way[i] * way[i];
        }
    }
    for (int end = 0; end < 2; end++) {
        if (!has_bound(term, end)) continue;
        double room = room_of(term, rows, end);
        along += term->push[end] / room;
        outward += (end ? gap : -gap) / room;
    }
    for (uint32_t i = 0; i < term->row_count; i++) {
        rows[i].trial = is_fixed(term) ? term->high : rows[i].inner;
        for (uint32_t k = 0; k < term->row_count; k++) {
            double radial = squared > 0 ? way[i] * way[k] / squared : 0;
            term->hessian[i][k] = ((i == k) - radial) / across + radial / (across + along * squared);
            if (!is_fixed(term))
                rows[i].trial += term->hessian[i][k] * (rows[k].target - rows[k].rate -
                                                        rows[k].inner / term->slope - outward * way[k]);
        }
    }
}

// What the whole step adds to a room, to first order.
static double room_change(const DirectTerm *term, const DirectRow *rows, int end) {
    double change = 0;
    for (uint32_t i = 0; i < term->row_count; i++)
        change -= (rows[i].trial - rows[i].inner) * (term->row_count > 1 ? rows[i].inner / term->high
                                                     : end               ? 1
                                                                         : -1);
    return change;
}

static double push_change(const DirectTerm *term, const DirectRow *rows, int end, double gap) {
    return (gap - term->push[end] * room_change(term, rows, end)) / room_of(term, rows, end) - term->push[end];
}

static double longest_share(const Direct *direct, double gap) {
    double fastest = REACH;
    for (const DirectTerm *term = direct->terms.items; term < direct->terms.items + direct->terms.count;
         term++) {
        const DirectRow *rows = &direct->rows.items[term->first_row];
        for (int end = 0; end < 2; end++)
            if (has_bound(term, end))
                fastest = fmax(fastest, fmax(-room_change(term, rows, end) / room_of(term, rows, end),
                                             -push_change(term, rows, end, gap) / term->push[end]));
    }
    return REACH / fastest;
}

// An impulse that goes round inside a ball is drawn in to the room that it has to first order.
static void advance(DirectTerm *term, DirectRow *rows, double gap, double share) {
    double room = has_bound(term, 1) ? room_of(term, rows, 1) + share * room_change(term, rows, 1) : 0;
    for (int end = 0; end < 2; end++)
        if (has_bound(term, end)) term->push[end] += share * push_change(term, rows, end, gap);
    for (uint32_t i = 0; i < term->row_count; i++) rows[i].inner += share * (rows[i].trial - rows[i].inner);
    if (term->row_count == 1 || !has_bound(term, 1)) return;
    double length = inner_length(term, rows),
           most = term->high - fmin(fmax(room, 1e-12 * term->high), term->high / 8);
    for (uint32_t i = 0; length > most && i < term->row_count; i++) rows[i].inner *= most / length;
}

// Whether each impulse is at a bound or free of it, and has followed the inner one, to within what could be
// seen.
static bool has_converged(const Direct *direct) {
    for (const DirectTerm *term = direct->terms.items; term < direct->terms.items + direct->terms.count;
         term++) {
        const DirectRow *rows = &direct->rows.items[term->first_row];
        double small = fmax(term->own > 0 ? term->slack / term->own : 0, 1e-3 * inner_length(term, rows));
        for (int end = 0; end < 2; end++)
            if (has_bound(term, end) && term->push[end] > term->slack && room_of(term, rows, end) > small)
                return false;
        for (uint32_t i = 0; term->own > 0 && !is_fixed(term) && i < term->row_count; i++)
            if (!(fabs(rows[i].impulse - rows[i].inner) <= 10 * small)) return false;
    }
    return true;
}

// What is held off a bound of zero has next to no impulse, and is left with none.
static void finish(Direct *direct) {
    for (DirectTerm *term = direct->terms.items; term < direct->terms.items + direct->terms.count; term++) {
        DirectRow *rows = &direct->rows.items[term->first_row];
        term->holds = !is_fixed(term) && fmax(term->push[0], term->push[1]) <= term->slack;
        if ((term->low == 0 && term->push[0] > term->slack) || (term->high == 0 && term->push[1] > term->slack))
            rows->impulse = 0;
    }
}

bool direct_follow_interior(Direct *direct, double mass, uint32_t *factorings) {
    start(direct, mass);
    double share = 0.5, left = 1;
    for (int iteration = 0; iteration < MOST_ITERATIONS; iteration++) {
        double gap = mean_gap(direct) * fmax((1 - share) * (1 - share), 0.05);
        for (DirectTerm *term = direct->terms.items; term < direct->terms.items + direct->terms.count; term++)
            linearize(term, &direct->rows.items[term->first_row], gap);
        WIDE_PICK(direct->isa, direct_find_step)(direct, true);
        ++*factorings;
        share = longest_share(direct, gap);
        left *= 1 - share;
        direct_take_step(direct, share);
        for (DirectTerm *term = direct->terms.items; term < direct->terms.items + direct->terms.count; term++)
            advance(term, &direct->rows.items[term->first_row], gap, share);
        for (DirectTerm *term = direct->terms.items; term < direct->terms.items + direct->terms.count; term++)
            if (term->coefficient > 0 && iteration < FRICTION_ITERATIONS)
                update_friction(direct, term, &direct->rows.items[term->first_row]);
        if (left > 1e-6 || !has_converged(direct)) continue;
        finish(direct);
        return true;
    }
    return false;
}
