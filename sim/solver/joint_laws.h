// Begins a stage for eight joint blocks: measures their rows where the bodies are, and gives each its law.
//
// A rigid row is to be closed after the coming drift: C + h C' + h^2/2 C'' = 0, where C'' is what the turning
// of the bodies adds while their velocities stay.
#pragma once

#include "sim/solver/joint_lanes.h"

// The share of an overshoot that a hard limit takes back in a substep. The body keeps that speed, so it is no
// more than a contact's; the push takes what is left.
static const float STOP_RETURN = 0.2F;
// A row whose rate is within this share of AT_STOP a substep of being stopped is taken to be held by its stop.
static const float NEARLY_STOPPED = 0.1F;

// A rounding error is closed in the tolerance over this many seconds.
static const float ROUNDING_RETURN = 0.2F;

// Substeps a second from which rods damp a shiver. In longer ones that would slow a swing too.
static const float SHIVERING_RATE = 2000;

// What curves the rows of a block.
typedef struct Curving {
    Wide3 spin_a, spin_b, gyroscopic; // the last is b's change of spin less a's
    Wide3 swerve;                     // the acceleration of b's anchor against a's
    Wide3 parting;                    // and its velocity
    Wide3 gyroscopic_a;
} Curving;

// The mean acceleration of a point on its arc through a substep: w x r' + a x r - h/3 |w|^2 r', where r' = w x
// r.
WIDE_INLINE Wide3 arc_swerve(const Solver *solver, Wide3 spin, Wide3 change, Wide3 arm, Wide3 round) {
    return wide3_sub_scaled(wide3_add_cross(wide3_cross(spin, round), change, arm), round,
                            wide3_dot(spin, spin) * (solver->substep_time / 3));
}

WIDE_INLINE Curving find_curving(const Solver *solver, const JointBatch *batch) {
    Course first = load_course(solver, batch->a), second = load_course(solver, batch->b);
    Motion a = first.motion, b = second.motion;
    Wide3 spin_a = a.angular, spin_b = b.angular, change_a = first.gyroscopic, change_b = second.gyroscopic;
    Wide3 round_a = wide3_cross(spin_a, batch->arm_a), round_b = wide3_cross(spin_b, batch->arm_b);
    return (Curving){spin_a,
                     spin_b,
                     wide3_sub(change_b, change_a),
                     wide3_sub(arc_swerve(solver, spin_b, change_b, batch->arm_b, round_b),
                               arc_swerve(solver, spin_a, change_a, batch->arm_a, round_a)),
                     wide3_add(wide3_sub(b.linear, a.linear), wide3_sub(round_b, round_a)),
                     change_a};
}

// C'', with o the offset of the anchors. An angular row's axis is taken to turn with a.
//   along d, which turns with a:   d . o'' + 2 d' . o' + d'' . o
//   the length of o:               d . o'' + |d x o'|^2 / |o|
WIDE_INLINE Wide row_curvature(const Solver *solver, const JointBatch *batch, const Curving *curving,
                               RowKind kind, int index) {
    const Row *row = &batch->rows[index].row;
    if (kind.measure == MEASURE_POINT) return component(curving->swerve, kind.axis);
    if (row_is_angular(kind))
        return wide3_dot(row->angular_b,
                         wide3_add_cross(curving->gyroscopic, curving->spin_b, curving->spin_a));
    if (kind.measure == MEASURE_CUSTOM) return WIDE_ZERO;
    Wide along = wide3_dot(row->linear, curving->swerve);
    if (kind.measure == MEASURE_DISTANCE) {
        Wide3 across = wide3_cross(curving->parting, row->linear);
        float fastest = 0.5F / solver->substep_time;
        return along + wide_min(wide3_dot(across, across) * wide_inverse_or_zero(row->value),
                                row->value * (fastest * fastest));
    }
    Wide3 turning = wide3_cross(curving->spin_a, row->linear);
    return along + 2.0F * wide3_dot(turning, curving->parting) +
           wide3_dot(wide3_add_cross(wide3_cross(curving->spin_a, turning), curving->gyroscopic_a, row->linear),
                     batch->offset);
}

// Over a time t, a drive gives  t (k (position - C) + c (velocity - u) - k s h u),  for the implicit share s.
// Its damper takes u between the last rate and the new one. Both are those of drifts, with their bends.
WIDE_INLINE void set_drive_law(const Solver *solver, RowBatch *row, Wide value, Wide last_rate) {
    const SolverStage *stage = &solver->stage;
    float time = stage->share * solver->substep_time;
    row->law.min_impulse = row->min_force * time;
    row->law.max_impulse = row->max_force * time;
    row->law.target = row->velocity - row->law.bend;
    row->law.compliance = WIDE_ZERO;
    if (!row->sprung) return;
    Wide late = damper_lateness(solver, row, row->drive_damping),
         implicit = implicit_share(solver, row->drive_stiffness, row_mobility(row));
    Wide resistance =
        wide_fma(row->drive_stiffness * solver->substep_time, implicit, row->drive_damping * late);
    if (row->tabled) value = wide_fnma(implicit * solver->substep_time, row->lead, value);
    Wide force = wide_fma(row->drive_stiffness, row->position - value,
                          row->drive_damping * wide_fnma(1.0F - late, last_rate, row->velocity));
    Wide inverse = wide_inverse_or_zero(resistance);
    row->law.target =
        wide_select(wide_greater(inverse, WIDE_ZERO), force * inverse, row->velocity) - row->law.bend;
    row->law.compliance = inverse / time;
}

// What is the same for all rigid rows of a batch in a stage.
typedef struct Closing {
    float rate;      // substeps a second, or 0 in a relaxing stage
    float bias_rate; // the velocity asked for each unit of error
    float half_time;
    float spared;     // the share of a rounding error that is left for later substeps
    Wide rounding;    // of the row
    Wide return_rate; // the fastest that a stop takes back an overshoot, in AT_STOP a second
} Closing;

// To close a rounding error within a short substep would shake a heavy load as hard as its weight.
WIDE_INLINE Wide without_rounding(Closing closing, Wide error) {
    return wide_fnma(wide_clamp(error, -closing.rounding, closing.rounding), wide_splat(closing.spared), error);
}

// The least rate that one end of a limit allows, with all measured away from that end.
WIDE_INLINE Wide stop_floor(const Solver *solver, const RowBatch *row, Closing closing, Wide gap, Wide bend,
                            Wide near, Wide spring_rate) {
    gap = without_rounding(closing, gap);
    Wide open = -gap * closing.rate, none = wide_splat(-JOINT_UNBOUNDED);
    if (solver->stage.kind == STAGE_RELAX) open = wide_keep(wide_greater(gap, near), none);
    WideMask apart = wide_greater(gap, WIDE_ZERO);
    Wide hard = wide_select(apart, open,
                            wide_min(-gap * float_min(closing.bias_rate, STOP_RETURN / solver->substep_time),
                                     near * closing.return_rate)) -
                bend;
    if (!row->sprung) return wide_max(hard, none);
    Wide soft =
        wide_select(apart, solver->stage.kind == STAGE_RELAX ? none : wide_min(open, -gap * spring_rate),
                    -gap * spring_rate);
    return wide_max(wide_select(limit_is_hard(row), hard, soft), none);
}

// A hard limit with no room between its ends is a locked row.
WIDE_INLINE void set_limit_law(const Solver *solver, RowBatch *row, Closing closing, Wide value, Wide bend,
                               Wide unit) {
    Wide near = AT_STOP * solver->problem->settings->tolerance * unit, spring_rate = WIDE_ZERO;
    row->law.stop_compliance = WIDE_ZERO;
    if (row->sprung) {
        Wide inverse = wide_inverse_or_zero(
            wide_fma(row->limit_stiffness * solver->substep_time,
                     implicit_share(solver, row->limit_stiffness, row_mobility(row)), row->limit_damping));
        spring_rate = row->limit_stiffness * inverse;
        row->pressed |= wide_less_equal(wide_min(value - row->lower, row->upper - value), closing.rounding);
        row->law.stop_compliance = inverse / (solver->stage.share * solver->substep_time);
    }
    value -= row->excess;
    row->law.slack = wide_keep(limit_is_hard(row), near * (NEARLY_STOPPED / solver->substep_time));
    WideMask locked = wide_equal(row->lower, row->upper) & limit_is_hard(row);
    Wide held = without_rounding(closing, row->lower - value) * closing.bias_rate - bend;
    row->law.least = wide_select(locked, held,
                                 stop_floor(solver, row, closing, value - row->lower, bend, near, spring_rate));
    row->law.most = wide_select(
        locked, held, -stop_floor(solver, row, closing, row->upper - value, -bend, near, spring_rate));
}

// The three rows of a bounded drive to a rotation are one term in the direct solver, with one compliance.
static inline void share_response(RowBatch turns[3]) {
    WideMask bounded = wide_less(turns->max_force, wide_splat(JOINT_UNBOUNDED));
    Wide most = wide_max(wide_max(turns[0].response, turns[1].response), turns[2].response);
    for (int i = 0; i < 3; i++) turns[i].response = wide_select(bounded, most, turns[i].response);
}

WIDE_INLINE void set_laws(const Solver *solver, uint32_t index, const JointShape *shape, Wide lead) {
    JointBatch *batch = solver_batch_data(solver, index);
    RowCounts counts = counts_of(shape);
    bool drifts = solver->stage.kind == STAGE_SOLVE;
    float rate = 1 / solver->substep_time;
    Closing closing = {
        drifts ? rate : 0,
        batch_is_compliant(solver, index) ? compliant_bias(solver) * rate
        : drifts                          ? rate
                                          : 0,
        solver->substep_time / 2,
        float_max(1 - ROUNDING_RETURN / solver->problem->settings->tolerance * solver->substep_time, 0),
        WIDE_ZERO,
        return_speed(solver, batch) * (1 / AT_STOP)};
    if (batch_is_spring(solver, index)) closing.return_rate = wide_splat(JOINT_UNBOUNDED);
    if (shape->round_drive < BLOCK_ROWS && solver->effort.direct_joints)
        share_response(&batch->rows[shape->round_drive]);
    Curving curving = drifts ? find_curving(solver, batch) : (Curving){0};
    UNROLLED
    for (int i = 0; i < counts.solved; i++) {
        RowBatch *row = &batch->rows[i];
        Wide bend = WIDE_ZERO;
        closing.rounding = JOINT_ROUNDING * (row_is_angular(shape->rows[i]) ? wide_splat(1) : batch->span);
        if (drifts && (i < counts.locked || !row_is_angular(shape->rows[i])))
            bend = closing.half_time * row_curvature(solver, batch, &curving, shape->rows[i], i) - lead;
        if (i < counts.locked) {
            row->law.target =
                without_rounding(closing, row->excess - row_value(batch, counts, i)) * closing.bias_rate - bend;
            continue;
        }
        Wide value = row_coordinate(&row->row, shape->rows[i]);
        Wide last_rate = row->rate + row->law.bend;
        row->law.bend = shape->rows[i].measure == MEASURE_SLIDE ? bend : WIDE_ZERO;
        if (drifts && (row->driven || row->passive) && shape->rows[i].measure == MEASURE_HINGE)
            row->law.bend = closing.half_time * row_curvature(solver, batch, &curving, shape->rows[i], i);
        if (row->tabled) follow_tables(solver, batch, row, i - counts.locked);
        if (row->passive) set_passive_law(solver, row, last_rate);
        if (row->driven) set_drive_law(solver, row, value, last_rate);
        if (row->limited) set_limit_law(solver, row, closing, value, bend, row_unit(batch, shape->rows[i]));
    }
}

// A light body between taut rods shivers nearly as fast as the substeps, whose errors would pump that up. A rod
// that pulls along where it is about to be damps it. The lead goes with the square of that phase, so a swing
// has next to none. Returns what it adds to the rod's rate.
WIDE_INLINE Wide lead_rod(const Solver *solver, JointBatch *batch) {
    Row *row = &batch->rows[0].row;
    Wide3 parting = find_curving(solver, batch).parting,
          inverse = wide3_add(batch->mass_a.linear, batch->mass_b.linear);
    Wide3 across = wide3_sub_scaled(parting, row->linear, wide3_dot(parting, row->linear));
    Wide turn = solver->substep_time / wide_max(row->value, 0.01F * batch->size);
    Wide phase = wide_abs(batch->rows[0].impulse) * turn * wide_max(wide_max(inverse.x, inverse.y), inverse.z) /
                 solver->stage.share;
    Wide lead =
        wide_min(phase, wide_splat(0.25F)) * turn * float_max(1 - SHIVERING_RATE * solver->substep_time, 0);
    lead = wide_keep(wide_less(batch->rows[0].impulse, WIDE_ZERO) &
                         wide_less(wide3_dot(across, across) * turn * turn, wide_splat(1)),
                     lead);
    Wide3 tilt = wide3_scale(across, lead);
    row->linear = wide3_add(row->linear, tilt);
    row->angular_a = wide3_add_cross(row->angular_a, batch->arm_a, tilt);
    row->angular_b = wide3_add_cross(row->angular_b, batch->arm_b, tilt);
    return wide3_dot(tilt, across);
}

// The links of a chain that is far lighter than its load shiver nearly as fast as the substeps, and snap
// straight faster still, with errors that would pump that up. So a joint resists their turning against each
// other, across its force F at the arm r, by a torque  TUNE_SWING_DAMPING phase^2 h F r (w - steady),  with w =
// w_b - w_a. `steady` is w over the last few substeps, so a rotor or a slow swing loses nothing.
WIDE_INLINE Wide3 damp_swing(const Solver *solver, JointBatch *batch, Wide3 impulse) {
    const float followed = 0.25F;
    if (solver->stage.kind != STAGE_SOLVE) return WIDE3_ZERO;
    Wide3 turning =
        wide3_sub(load_course(solver, batch->a).motion.angular, load_course(solver, batch->b).motion.angular);
    if (!batch->steadied) batch->steady = turning;
    batch->steadied = true;
    turning = wide3_sub(turning, batch->steady);
    batch->steady = wide3_add(batch->steady, wide3_scale(turning, wide_splat(followed)));
    Wide squared = wide3_dot(impulse, impulse);
    return wide3_scale(
        wide3_sub_scaled(turning, impulse, wide3_dot(impulse, turning) * wide_inverse_or_zero(squared)),
        wide_min(batch->drag_rate * wide_sqrt(squared), batch->most_drag));
}

WIDE_INLINE JointWrench with_drag(JointWrench wrench, Wide3 drag) {
    return (JointWrench){wrench.impulse, wide3_add(wrench.torque_a, drag), wide3_add(wrench.torque_b, drag),
                         wrench.moment};
}

// The bodies' velocities have the last stage's impulses in them, scaled to this one's. Those are moved over to
// the rows as they are now. `known` says that the shape is a constant.
WIDE_INLINE void begin_stage(const Solver *solver, uint32_t index, const JointShape *shape, bool known) {
    JointBatch *batch = solver_batch_data(solver, index);
    const SolverStage *stage = &solver->stage;
    RowCounts counts = counts_of(shape);
    if (stage->sums) add_to_drive_totals(batch, counts, true);
    if (stage->sums && stage->rescale != 1) add_to_totals(batch, sum_rows(batch, counts));
    UNROLLED
    for (int i = 0; i < counts.solved; i++) batch->rows[i].impulse *= stage->rescale;
    JointWrench wrench = sum_rows(batch, counts);
    if (stage->sums && stage->rescale == 1) add_to_totals(batch, wrench);
    bool drags = joint_can_swing(shape) && batch->drags;
    if (drags) wrench = with_drag(wrench, wide3_scale(batch->drag, wide_splat(stage->rescale)));
    JointEffect before = effect_of(batch, wrench);

    Velocities a = load_velocities(batch->a), b = load_velocities(batch->b);
    if (stage->moved) {
        JointPose pose = joint_pose(batch, a, b);
        Row rows[BLOCK_ROWS];
        if (known && counts.solved > counts.first)
            measure_rows(&batch->frames, shape, &pose, counts.solved, rows);
        if (!known) WIDE(joint_measure)(&batch->frames, shape, &pose, counts.solved, rows);
        keep_pose(batch, &pose, rows, counts);
        if (counts.anchored) meet_at_parent(batch);
        batch->mass_a.angular = load_inertia(solver, batch->a);
        batch->mass_b.angular = load_inertia(solver, batch->b);
    }
    for (int i = 0; solver->effort.breaks && i < counts.solved; i++)
        batch->rows[i].impulse = wide_keep(~batch->broken, batch->rows[i].impulse);
    Wide lead =
        !known && joint_is_rod(shape) && stage->kind == STAGE_SOLVE ? lead_rod(solver, batch) : WIDE_ZERO;
    wrench = sum_rows(batch, counts);
    if (drags) wrench = with_drag(wrench, batch->drag = damp_swing(solver, batch, wrench.impulse));
    swap_effect(batch, &a, &b, before, effect_of(batch, wrench));
    set_laws(solver, index, shape, lead);
}
