// What a free row has beside its drive and its stops: friction, damping, an armature and a given effort. And
// the share of its impulse that is the drive's.
#pragma once

#include "sim/constraints/drive_table.h"
#include "sim/math/functions.h"
#include "sim/math/wide_vector.h"
#include "sim/solver/joint.h"

// Metres or radians a second under which a row may be sticking, or be at its target.
#define STILL_RATE 1e-4F

// Its rate for a unit impulse, with its armature.
WIDE_INLINE Wide row_mobility(const RowBatch *row) {
    if (!row->passive) return row->response;
    return row->response / wide_fma(row->armature, row->response, wide_splat(1));
}

// The weight of the new rate against the last in a damper's force. The half stages then make the trapezoidal
// rule, but never so that it would turn the motion round.
WIDE_INLINE Wide damper_lateness(const Solver *solver, const RowBatch *row, Wide damping) {
    const SolverStage *stage = &solver->stage;
    float time = stage->share * solver->substep_time;
    return wide_max(wide_splat(stage->kind == STAGE_RELAX ? 1e-3F
                               : stage->share < 1         ? 1
                                                          : 0.5F),
                    1.0F - 1.0F / wide_max(damping * row_mobility(row) * (2 * time), wide_splat(1)));
}

// Over a time t, from the last rate u0:  t (effort - c (late u + (1 - late) u0)) - armature (u - u0).
WIDE_INLINE void set_passive_law(const Solver *solver, RowBatch *row, Wide last_rate) {
    float time = solver->stage.share * solver->substep_time;
    Wide late = damper_lateness(solver, row, row->damping), drag = row->damping * time;
    row->law.effort = row->effort * time;
    row->law.resistance = wide_fma(drag, late, row->armature);
    row->law.push = wide_fma(wide_fnma(drag, 1.0F - late, row->armature), last_rate,
                             wide_fnma(row->law.resistance, row->law.bend, row->law.effort));
    row->law.friction = row->friction * time;
}

// In a blow, only the armature counts.
WIDE_INLINE void set_armature_law(RowBatch *row, Wide rate) {
    row->law.resistance = row->armature;
    row->law.push = row->armature * rate;
}

// The part of a passive row's impulse that is linear in its rate.
WIDE_INLINE Wide passive_impulse(const RowBatch *row, Wide rate) {
    return wide_fnma(row->law.resistance, rate, row->law.push);
}

// Moves the targets of the lanes that follow a table to the stage's time. `free_row` counts from a block's
// first.
static inline void follow_tables(const Solver *solver, const JointBatch *batch, RowBatch *row, int free_row) {
    const Joints *joints = solver->problem->joints;
    double step = (double)solver->substep_time, now = joints->time + (double)solver->stage.time;
    double drift = solver->stage.kind == STAGE_RELAX ? 0 : step, to = now + drift / 2;
    DriveTimes times = {now, to - step * (double)solver->stage.share, to, drift};
    Wide mobility = row_mobility(row);
    for (int lane = 0; lane < LANES; lane++) {
        const FreeRow *source = (const FreeRow *)batch->free_rows[lane] + free_row;
        if (!source->table || (lane > 0 && batch->blocks[lane] == batch->blocks[0])) continue;
        DriveAim aim = drive_table_aim(
            joints->scene, source, times,
            (double)row->row.value[lane] + 2 * MATH_PI * (double)row->row.turns[lane], (double)mobility[lane]);
        ForceRange range = joint_drive_range(source, aim.effort);
        row->min_force[lane] = range.least;
        row->max_force[lane] = range.most;
        row->position[lane] = aim.position;
        row->velocity[lane] = aim.velocity;
        row->lead[lane] = aim.lead;
        row->effort[lane] = aim.effort;
    }
}

// What its stops would have the rate change by.
WIDE_INLINE Wide past_stops(const RowLaw *law, Wide rate) {
    return wide_max(law->least - rate, WIDE_ZERO) + wide_min(law->most - rate, WIDE_ZERO);
}

// Friction and hard stops take impulses within bounds that the rate tells, and the drive has the rest. Where
// that leaves a choice, its own law decides: so a motor that holds still bears all that it can.
WIDE_INLINE Wide drive_impulse(const RowBatch *row) {
    const RowLaw *law = &row->law;
    Wide rest = row->impulse, still = wide_splat(STILL_RATE), none = wide_splat(JOINT_UNBOUNDED);
    Wide lag = law->target - row->rate, low = WIDE_ZERO, high = WIDE_ZERO;
    WideMask sprung = wide_greater(law->compliance, WIDE_ZERO),
             follows = ~sprung & wide_less(wide_abs(lag), wide_fma(wide_abs(law->target), still, still));
    if (row->passive) {
        Wide rate = wide_select(follows, law->target, row->rate) + law->bend;
        rate = wide_keep(follows | wide_greater(wide_abs(rate), still), rate);
        rest -= passive_impulse(row, row->rate);
        low = wide_negate_where(~wide_less(rate, WIDE_ZERO), law->friction);
        high = wide_negate_where(wide_greater(rate, WIDE_ZERO), law->friction);
    }
    if (row->limited) {
        WideMask hard = wide_equal(law->stop_compliance, WIDE_ZERO);
        rest -= past_stops(law, row->rate) * wide_inverse_or_zero(law->stop_compliance);
        high = wide_select(hard & wide_less(row->rate - law->least, still), none, high);
        low = wide_select(hard & wide_less(law->most - row->rate, still), -none, low);
    }
    Wide own = wide_select(sprung, lag * wide_inverse_or_zero(law->compliance),
                           wide_select(follows, rest, wide_negate_where(wide_less(lag, WIDE_ZERO), none)));
    return wide_clamp(wide_clamp(own, rest - high, rest - low), law->min_impulse, law->max_impulse);
}

// After a stage. In a bounce, a lane that took no part has no impulse.
WIDE_INLINE void add_to_drive_total(RowBatch *row, bool lasting) {
    if (row->driven)
        row->drive_total +=
            wide_keep(lasting ? ~(WideMask){0} : ~wide_equal(row->impulse, WIDE_ZERO), drive_impulse(row));
    if (row->passive && lasting) row->drive_total += row->law.effort;
}
