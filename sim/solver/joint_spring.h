// A block's errors, and the spring that it is where it closes a loop and is swept.
//
// That spring stiffens with the substeps. If it kept its gap then, it would gain energy, and in a taut net its
// force would ask for ever more substeps. So it keeps its force, as the block's `pull`, and the rest of the gap
// is hidden from it. It takes that in slowly. What it has taken in and not yet closed is its `debt`, and that
// is bounded, as a gap may be locked in. Both are loads, as in Constraint.
#pragma once

#include "sim/solver/joint_lanes.h"

// In tolerances of the spring's gap.
#define MOST_DEBT (TUNE_PLANNED_STRAIN / 2)

// How far a row is off zero, or beyond a hard limit.
static inline Wide row_error(const JointBatch *batch, const JointShape *shape, int index) {
    if (index < shape->locked) return row_value(batch, counts_of(shape), index);
    const RowBatch *row = &batch->rows[index];
    Wide value = row_coordinate(&row->row, shape->rows[index]);
    return wide_keep(limit_is_hard(row), value - wide_clamp(value, row->lower, row->upper));
}

// Of its first rows.
static inline Wide block_error(const JointBatch *batch, const JointShape *shape, int count) {
    int first = counts_of(shape).first;
    Wide errors[2] = {first ? wide3_length(batch->offset) : WIDE_ZERO, WIDE_ZERO};
    for (int i = first; i < count; i++) {
        bool angular = row_is_angular(shape->rows[i]);
        errors[angular] = wide_max(errors[angular], wide_abs(row_error(batch, shape, i)));
    }
    return wide_max(errors[0] / batch->size, errors[1]);
}

// The load that the spring bears for a gap of one size.
static inline float spring_stiffness(const Solver *solver) {
    return TUNE_STIFFNESS / (solver->substep_time * solver->substep_time);
}

// Returns the share of its gap that is hidden in this step.
static inline Wide spring_hide_gap(const Solver *solver, JointBatch *batch) {
    float tolerance = solver->problem->settings->tolerance;
    Wide4 state = wide_load_rows(batch->blocks, JOINT_ROW(JointBlock, pull));
    Wide hidden = wide_max(batch->start_error - state.x / spring_stiffness(solver), WIDE_ZERO),
         credit = wide_max(MOST_DEBT * tolerance - state.y / spring_stiffness(solver), WIDE_ZERO);
    Wide urgency = wide_max(batch->start_error / (TUNE_PLANNED_STRAIN * tolerance), wide_splat(1)),
         reach = return_speed(solver, batch) * urgency * urgency * (tolerance * solver->effort.time);
    batch->taken_in = wide_min(wide_min(hidden, credit), reach);
    batch->hidden = hidden - batch->taken_in;
    return batch->hidden * wide_inverse_or_zero(batch->start_error);
}

// The most that it has given back as its gap closed.
static inline Wide closing_work(const Solver *solver, const JointBatch *batch) {
    return wide_fma(wide3_length(batch->total_impulse), batch->size, wide3_length(batch->total_moment)) *
           wide_keep(~batch->broken, wide_max(-batch->growth, WIDE_ZERO)) / solver->effort.time;
}

// Its pull and its debt after the step. What a push has closed was hidden.
static inline Wide4 spring_state(const Solver *solver, const JointBatch *batch) {
    Wide4 before = wide_load_rows(batch->blocks, JOINT_ROW(JointBlock, pull));
    Wide seen = wide_max(batch->start_error + batch->growth - batch->hidden, WIDE_ZERO),
         unclosed = batch->taken_in + wide_min(batch->growth, WIDE_ZERO);
    return (Wide4){seen * spring_stiffness(solver),
                   wide_max(wide_fma(unclosed, wide_splat(spring_stiffness(solver)), before.y), WIDE_ZERO),
                   WIDE_ZERO, WIDE_ZERO};
}
