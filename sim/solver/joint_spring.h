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

// A row's rate for a unit impulse, if the two bodies were free.
static inline Wide own_response(const JointBatch *batch, const Row *row) {
    return wide3_dot(wide3_mul(wide3_add(batch->mass_a.linear, batch->mass_b.linear), row->linear),
                     row->linear) +
           wide3_dot(wide_symmetric_apply(batch->mass_a.angular, row->angular_a), row->angular_a) +
           wide3_dot(wide_symmetric_apply(batch->mass_b.angular, row->angular_b), row->angular_b);
}

static inline Row point_row(const JointBatch *batch, int axis) {
    Wide3 way = wide3_splat((Vec3){(float)(axis == 0), (float)(axis == 1), (float)(axis == 2)});
    return (Row){.linear = way,
                 .angular_a = wide3_cross(batch->arm_a, way),
                 .angular_b = wide3_cross(batch->arm_b, way)};
}

// A spring that takes over from the direct solver starts out stretched by its forces, as a contact's does. That
// stretch is a part of the rows' excess.
static inline void spring_preload(const Solver *solver, JointBatch *batch, const JointShape *shape,
                                  const Row *rows) {
    WideMask fresh = wide_equal(batch->preloading, wide_splat(WAS_RIGID)),
             preloaded = wide_greater(batch->preloading, WIDE_ZERO);
    float deepest = TUNE_DEEPEST_SAG * solver->problem->settings->tolerance;
    for (int i = 0; i < shape->solved; i++) {
        RowBatch *row = &batch->rows[i];
        Row own = i < counts_of(shape).first ? point_row(batch, i) : rows[i];
        Wide give = own_response(batch, &own) / spring_stiffness(solver),
             force = row->impulse * (2 / solver->substep_time), old = WIDE_ZERO;
        for (int lane = 0; lane < LANES; lane++)
            old[lane] = ((const JointBlock *)batch->blocks[lane])->preloads[i];
        Wide most = wide_min(TUNE_SAG_ALLOWANCE * wide_abs(force),
                             deepest * row_unit(batch, shape->rows[i]) * wide_inverse_or_zero(give));
        WideMask rigid = preloaded;
        if (i >= shape->locked) rigid &= ~row->works;
        row->preload = wide_keep(rigid, wide_clamp(wide_select(fresh, force, old),
                                                   wide_keep(wide_less(force, WIDE_ZERO), -most),
                                                   wide_keep(wide_greater(force, WIDE_ZERO), most)));
        row->excess = wide_fma(row->preload, give, row->excess);
    }
    batch->preloading = wide_keep(preloaded, wide_splat(PRELOADED));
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
                   batch->preloading, WIDE_ZERO};
}
