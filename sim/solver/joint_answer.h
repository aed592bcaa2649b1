// Solves the law of one free row, with all else held as it is.
#pragma once

#include "sim/solver/joint_lanes.h"

typedef struct RowAnswer {
    Wide impulse;
    Wide compliance;  // of the piece that it is on
    WideMask holds;   // that piece is not one of constant impulse
    WideMask stopped; // by a hard stop
    Wide rate;        // that the impulse leaves it with
} RowAnswer;

// `speed` is the row's rate without its impulse. `softness` is the compliance of what is rigid. The drive is
// solved with the stops as if it had no bounds, and the stops again once it has been held to those.
WIDE_INLINE RowAnswer answer_drive_and_stops(const RowBatch *row, Wide speed, Wide response, Wide softness) {
    const RowLaw *law = &row->law;
    RowAnswer answer = {WIDE_ZERO, WIDE_ZERO, {0}, {0}, speed};
    WideMask yields = wide_greater(law->stop_compliance, WIDE_ZERO);
    Wide compliance = wide_select(yields, law->stop_compliance, softness);
    if (row->driven) {
        Wide inverse = wide_inverse_or_zero(response + law->compliance),
             wanted = (law->target - speed) * inverse;
        if (row->limited) {
            Wide change = past_stops(law, wide_fma(response, wanted, speed)), share = response * inverse;
            // A motor spends all its force on a stop that does not yield.
            wanted -=
                change * wide_select(yields | wide_greater(law->compliance, WIDE_ZERO),
                                     share * wide_inverse_or_zero(wide_fma(share, law->compliance, compliance)),
                                     wide_splat(JOINT_UNBOUNDED));
        }
        answer.impulse = wide_clamp(wanted, law->min_impulse, law->max_impulse);
        answer.compliance = law->compliance;
        answer.holds = wide_greater(wanted, law->min_impulse) & wide_less(wanted, law->max_impulse);
        answer.rate = wide_fma(response, answer.impulse, speed);
    }
    if (!row->limited) return answer;
    Wide stop = wide_clamp(answer.rate, law->least, law->most),
         inverse = wide_inverse_or_zero(response + compliance);
    WideMask stopped = ~wide_equal(stop, answer.rate) | wide_equal(law->least, law->most);
    // Against a stop that yields, a drive that holds goes on holding.
    WideMask by_stop = stopped & (~answer.holds | wide_less_equal(compliance, answer.compliance));
    // A drive and its stop may cancel to far less than their rounding, so their sum is found whole.
    Wide whole = wide_fma(compliance, answer.impulse, stop - speed) * inverse;
    return (RowAnswer){
        wide_select(stopped, whole, answer.impulse), wide_select(by_stop, compliance, answer.compliance),
        answer.holds | stopped, stopped & ~yields,
        wide_select(stopped, wide_fma(compliance, answer.rate, response * stop) * inverse, answer.rate)};
}

// With u = speed + R p, the linear part P - G u of the impulse leaves the rest of the law a row whose speed is
// (speed + R P) / (1 + R G) and whose response is R / (1 + R G). The whole law never rises with u. So friction
// is at a bound if that leaves the row moving against it, and otherwise holds it.
static __attribute__((noinline, unused)) RowAnswer answer_passive_row(const RowBatch *row, Wide speed,
                                                                      Wide response, Wide softness) {
    const RowLaw *law = &row->law;
    Wide share = 1.0F / wide_fma(response, law->resistance, wide_splat(1)), mobility = response * share;
    Wide rate = wide_fma(response, law->push + law->friction, speed) * share;
    RowAnswer answer = answer_drive_and_stops(row, rate, mobility, softness);
    rate = answer.rate;
    answer.impulse += law->friction;
    WideMask turned = wide_greater(law->friction, WIDE_ZERO) & wide_greater_equal(rate, -law->bend),
             sticks = {0};
    if (wide_any(turned)) {
        Wide forward = wide_fma(response, law->push - law->friction, speed) * share;
        RowAnswer other = answer_drive_and_stops(row, forward, mobility, softness);
        rate = wide_select(turned, other.rate, rate);
        sticks = turned & wide_less_equal(rate, -law->bend);
        answer = (RowAnswer){wide_select(turned, other.impulse - law->friction, answer.impulse),
                             wide_select(turned, other.compliance, answer.compliance),
                             (turned & other.holds) | (~turned & answer.holds),
                             (turned & other.stopped) | (~turned & answer.stopped), rate};
    }
    WideMask resists = wide_greater(law->resistance, WIDE_ZERO);
    Wide compliance =
        wide_select(answer.holds | ~resists,
                    answer.compliance / wide_fma(answer.compliance, law->resistance, wide_splat(1)),
                    wide_inverse_or_zero(law->resistance));
    // Where the armature or the damper outweighs the bodies, P - G u is the difference of two large numbers. So
    // is an effort with its stop.
    rate = wide_select(sticks, -law->bend, rate);
    WideMask by_rate = sticks | answer.stopped | wide_less(share, wide_splat(0.5F));
    return (RowAnswer){wide_select(by_rate, (rate - speed) * wide_inverse_or_zero(response),
                                   answer.impulse + passive_impulse(row, rate)),
                       wide_keep(~sticks, compliance), answer.holds | resists | sticks, answer.stopped, rate};
}

WIDE_INLINE RowAnswer answer_row(const RowBatch *row, Wide speed, Wide response, Wide softness) {
    return row->passive ? answer_passive_row(row, speed, response, softness)
                        : answer_drive_and_stops(row, speed, response, softness);
}
