// Solves the law of one free row, with all else held as it is.
#pragma once

#include "sim/solver/joint_lanes.h"

typedef struct RowAnswer {
    Wide impulse;
    Wide compliance; // of the piece that it is on
    WideMask holds;  // that piece is not one of constant impulse
} RowAnswer;

// `speed` is the row's rate without its impulse. `softness` is the compliance of what is rigid. The drive is
// solved with the stops as if it had no bounds, and the stops again once it has been held to those.
WIDE_INLINE RowAnswer answer_drive_and_stops(const RowBatch *row, Wide speed, Wide response, Wide softness) {
    const RowLaw *law = &row->law;
    RowAnswer answer = {WIDE_ZERO, WIDE_ZERO, {0}};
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
        answer = (RowAnswer){wide_clamp(wanted, law->min_impulse, law->max_impulse), law->compliance,
                             wide_greater(wanted, law->min_impulse) & wide_less(wanted, law->max_impulse)};
        speed = wide_fma(response, answer.impulse, speed);
    }
    if (!row->limited) return answer;
    Wide change = past_stops(law, speed);
    WideMask stopped = ~wide_equal(change, WIDE_ZERO) | wide_equal(law->least, law->most);
    // Against a stop that yields, a drive that holds goes on holding.
    WideMask by_stop = stopped & (~answer.holds | wide_less_equal(compliance, answer.compliance));
    return (RowAnswer){wide_fma(change, wide_inverse_or_zero(response + compliance), answer.impulse),
                       wide_select(by_stop, compliance, answer.compliance), answer.holds | stopped};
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
    rate = wide_fma(mobility, answer.impulse, rate);
    answer.impulse += law->friction;
    WideMask turned = wide_greater(law->friction, WIDE_ZERO) & wide_greater_equal(rate, -law->bend),
             sticks = {0};
    if (wide_any(turned)) {
        Wide forward = wide_fma(response, law->push - law->friction, speed) * share;
        RowAnswer other = answer_drive_and_stops(row, forward, mobility, softness);
        rate = wide_select(turned, wide_fma(mobility, other.impulse, forward), rate);
        sticks = turned & wide_less_equal(rate, -law->bend);
        answer = (RowAnswer){wide_select(turned, other.impulse - law->friction, answer.impulse),
                             wide_select(turned, other.compliance, answer.compliance),
                             (turned & other.holds) | (~turned & answer.holds)};
    }
    WideMask resists = wide_greater(law->resistance, WIDE_ZERO);
    Wide compliance =
        wide_select(answer.holds | ~resists,
                    answer.compliance / wide_fma(answer.compliance, law->resistance, wide_splat(1)),
                    wide_inverse_or_zero(law->resistance));
    // Where the armature or the damper outweighs the bodies, P - G u is the difference of two large numbers.
    WideMask by_rate = sticks | wide_less(share, wide_splat(0.5F));
    return (RowAnswer){
        wide_select(by_rate, (wide_select(sticks, -law->bend, rate) - speed) * wide_inverse_or_zero(response),
                    answer.impulse + passive_impulse(row, rate)),
        wide_keep(~sticks, compliance), answer.holds | resists | sticks};
}

WIDE_INLINE RowAnswer answer_row(const RowBatch *row, Wide speed, Wide response, Wide softness) {
    return row->passive ? answer_passive_row(row, speed, response, softness)
                        : answer_drive_and_stops(row, speed, response, softness);
}
