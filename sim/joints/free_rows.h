// Solves the limits and drives of eight joint blocks, once their locked rows have been eliminated.
#pragma once

#include "sim/joints/system.h"

enum { FREE_ROW_ROUNDS = 3 };
// A body keeps the speed at which a hard limit sends it back. So that is at most this many metres or radians a
// second, and this many more for each by which it is past the limit.
static const float LEAST_RETURN = 0.005F, RETURN_RATE = 4;

// A push or a mend must not wind up a stiff spring. So a spring resists it as a mass would that swings on the
// spring through a radian in this many seconds.
static const float SPRING_HOLD_TIME = 0.05F;

// A free row as one end of its limit sees it, with all measured away from that end.
typedef struct Approach {
    Wide gap;
    Wide speed; // with no limit
    Wide raw;   // with no impulse from the block at all, a share of which a hard limit gives way to
    Wide last;  // in the last substep
    Wide impulse;
} Approach;

// The least rate that one end of a limit allows.
WIDE_INLINE Wide limit_floor(const JointBatch *batch, const FreeRowBatch *free, Timing timing, Approach end) {
    WideMask hard = wide_equal(free->limit_compliance, WIDE_ZERO);
    Wide open = wide_max(end.gap, WIDE_ZERO) * timing.rate, shut = wide_min(end.gap, WIDE_ZERO);
    if (timing.pushing)
        return wide_select(hard, shut - end.gap - mended(batch, timing, shut),
                           wide_select(wide_greater(free->limit_rate, WIDE_ZERO), shut - end.gap,
                                       wide_splat(-JOINT_UNBOUNDED)));
    Wide sprung = shut * batch->sprung_share, bias = wide_fma(sprung, wide_splat(timing.bias_rate), open);
    Wide floor = wide_min(wide_fma(wide_splat(1 - timing.keep), end.raw, -timing.keep * bias),
                          LEAST_RETURN - RETURN_RATE * sprung);
    floor = wide_select(hard, floor, -wide_fma(shut, free->limit_rate, open));
    WideMask lively = hard & wide_greater(free->restitution, WIDE_ZERO),
             pressed = wide_greater(end.impulse, WIDE_ZERO);
    if (timing.relaxing) {
        floor = wide_select(lively & pressed & wide_greater(end.last, WIDE_ZERO), end.last, floor);
        return wide_select(wide_greater(end.gap, WIDE_ZERO) & ~pressed, wide_splat(-JOINT_UNBOUNDED), floor);
    }
    if (!free->bouncy) return floor;
    // The last substep's rate has no part of this one's forces in it, which a bounce would double.
    Wide approach = wide_min(-end.speed, wide_abs(end.last));
    WideMask bounces = lively & wide_greater_equal(end.gap, WIDE_ZERO) & wide_less(end.speed, -open) &
                       wide_greater(approach, free->bounce_speed);
    return wide_select(bounces, free->restitution * approach, floor);
}

// What stays the same about a free row through the rounds of a sweep.
typedef struct FreeTerms {
    Wide drive_bias, drive_compliance, drive_mass, min_impulse, max_impulse;
    Wide least, most, limit_compliance, limit_mass; // rates
    bool driven;
} FreeTerms;

// What turns a substep's impulse into that of a push.
WIDE_INLINE float push_scale(Timing timing) { return SPRING_HOLD_TIME * SPRING_HOLD_TIME * timing.rate; }

// Against a push, of a spring that has these terms in a substep. 0 if it has no stiffness.
WIDE_INLINE Wide push_compliance(Timing timing, Wide compliance, Wide rate) {
    return compliance * wide_inverse_or_zero(rate * push_scale(timing));
}

WIDE_INLINE FreeTerms free_terms(const JointBatch *batch, const FreeRowBatch *free, Timing timing, Wide value,
                                 Wide speed, Wide raw, Wide response) {
    FreeTerms terms = {.driven = free->driven, .limit_compliance = free->limit_compliance};
    if (timing.pushing) {
        Wide scale = wide_keep(wide_greater(free->drive_rate, WIDE_ZERO), wide_splat(push_scale(timing)));
        terms.min_impulse = wide_min(free->min_impulse * scale, WIDE_ZERO);
        terms.max_impulse = wide_max(free->max_impulse * scale, WIDE_ZERO);
        terms.drive_compliance = push_compliance(timing, free->drive_compliance, free->drive_rate);
        terms.limit_compliance = push_compliance(timing, free->limit_compliance, free->limit_rate);
    } else if (terms.driven) {
        // With no give at all, a rigid drive's warm start would feed the vibrations of other joints. So it
        // gives like a locked row, but only to a change of load, and does not slip under a steady one.
        Wide give = wide_keep(wide_equal(free->drive_compliance, WIDE_ZERO), response * (1 / timing.keep - 1));
        terms.drive_bias = wide_fnma(give, free->steady, wide_fma(free->drive_rate, value, free->drive_bias));
        terms.drive_compliance = free->drive_compliance + give;
        terms.min_impulse = free->min_impulse;
        terms.max_impulse = free->max_impulse;
    }
    if (terms.driven) terms.drive_mass = -wide_inverse_or_zero(response + terms.drive_compliance);
    if (!free->limited) return terms;
    terms.least = limit_floor(batch, free, timing,
                              (Approach){value - free->lower, speed, raw, free->rate, free->impulse});
    terms.most = -limit_floor(batch, free, timing,
                              (Approach){free->upper - value, -speed, -raw, -free->rate, -free->impulse});
    terms.limit_mass = wide_inverse_or_zero(response + terms.limit_compliance);
    return terms;
}

// The impulse of one free row whose rate would be `speed` without it: its drive's, and then its limit's.
WIDE_INLINE Wide solve_free_row(const FreeTerms *terms, Wide speed, Wide response) {
    Wide impulse = WIDE_ZERO;
    if (terms->driven) {
        impulse =
            wide_clamp((speed + terms->drive_bias) * terms->drive_mass, terms->min_impulse, terms->max_impulse);
        speed = wide_fma(response, impulse, speed);
    }
    Wide change = wide_max(terms->least - speed, WIDE_ZERO) + wide_min(terms->most - speed, WIDE_ZERO);
    return wide_fma(change, terms->limit_mass, impulse);
}

// A drive to a rotation has one largest torque for its three rows.
static void round_off_drive(Wide impulse[3], Wide largest) {
    Wide length = wide3_length((Wide3){impulse[0], impulse[1], impulse[2]});
    Wide scale = wide_select(wide_greater(length, largest), largest / length, wide_splat(1));
    for (int i = 0; i < 3; i++) impulse[i] *= scale;
}

// A free row's rate for the other free rows' impulses.
WIDE_INLINE Wide rate_without(const System *system, Counts counts, int row) {
    Wide speed = system->wanted[row];
    UNROLLED
    for (int k = counts.locked; k < counts.solved; k++)
        if (k != row)
            speed = wide_fma(k < row ? system->response[row][k] : system->response[k][row], system->impulse[k],
                             speed);
    return speed;
}

// Rounds alone are slow to agree where an anchor is far from a body. So the rows whose drives are within their
// largest forces, and whose limits are idle, start from their exact solution.
static inline void start_drives(System *system, const FreeTerms *terms, Counts counts) {
    System drives;
    Counts all = {false, counts.solved - counts.locked, counts.solved - counts.locked, false};
    WideMask linear[BLOCK_ROWS];
    for (int i = 0, row = counts.locked; i < all.solved; i++, row++) {
        Wide impulse = system->impulse[row],
             rate = wide_fma(system->response[row][row], impulse, rate_without(system, counts, row));
        WideMask idle = wide_equal(terms[row].limit_mass, WIDE_ZERO) |
                        (wide_greater(rate, terms[row].least) & wide_less(rate, terms[row].most));
        linear[i] = (WideMask){0};
        if (terms[row].driven)
            linear[i] = idle & wide_greater(impulse, terms[row].min_impulse) &
                        wide_less(impulse, terms[row].max_impulse);
        for (int k = 0; k <= i; k++)
            drives.response[i][k] = wide_keep(linear[i] & linear[k], system->response[row][counts.locked + k]);
        drives.response[i][i] += wide_keep(linear[i], terms[row].drive_compliance);
        drives.wanted[i] =
            wide_keep(linear[i], -wide_fma(terms[row].drive_compliance, impulse, rate + terms[row].drive_bias));
    }
    eliminate(&drives, all);
    substitute(&drives, all);
    for (int i = 0; i < all.solved; i++) {
        Wide *impulse = &system->impulse[counts.locked + i];
        *impulse = wide_select(linear[i],
                               wide_clamp(*impulse + drives.impulse[i], terms[counts.locked + i].min_impulse,
                                          terms[counts.locked + i].max_impulse),
                               *impulse);
    }
}

// `moving` says that the bodies are going to move at these rates.
WIDE_INLINE void keep_free_row(JointBatch *batch, int index, Wide impulse, Wide rate, bool moving) {
    FreeRowBatch *free = &batch->rows[index];
    free->impulse = impulse;
    if (!moving) return;
    free->rate = rate;
    if (batch->powered) batch->work += wide_keep(free->powered, impulse * rate);
}

WIDE_INLINE void solve_free_rows(System *system, JointBatch *batch, const JointShape *shape, const Row *rows,
                                 Counts counts, Timing timing) {
    FreeRowBatch *free = batch->rows;
    UNROLLED
    for (int i = counts.locked; i < counts.solved; i++)
        system->impulse[i] = wide_keep(wide_int_splat(-!timing.pushing), free[i - counts.locked].impulse);
    FreeTerms terms[BLOCK_ROWS];
    UNROLLED
    for (int i = counts.locked; i < counts.solved; i++)
        terms[i] = free_terms(batch, &free[i - counts.locked], timing, row_coordinate(&rows[i], shape->rows[i]),
                              rate_without(system, counts, i), system->rate[i], system->response[i][i]);
    int free_count = counts.solved - counts.locked;
    if (free_count >= 3) start_drives(system, terms, counts);
    for (int round = 0; round < (free_count < FREE_ROW_ROUNDS ? free_count : FREE_ROW_ROUNDS); round++) {
        UNROLLED
        for (int i = counts.locked; i < counts.solved; i++)
            system->impulse[i] =
                solve_free_row(&terms[i], rate_without(system, counts, i), system->response[i][i]);
        if (free_count >= 3 && shape->round_drive < BLOCK_ROWS && !timing.pushing)
            round_off_drive(&system->impulse[shape->round_drive],
                            free[shape->round_drive - counts.locked].max_impulse);
    }
    if (timing.pushing) return;
    UNROLLED
    for (int i = counts.locked; i < counts.solved; i++)
        keep_free_row(batch, i - counts.locked, system->impulse[i],
                      wide_fma(system->response[i][i], system->impulse[i], rate_without(system, counts, i)),
                      timing.last_sweep);
}
