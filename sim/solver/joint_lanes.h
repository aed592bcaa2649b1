// What the joint kernels share: going between the bodies' motion and a block's rows.
#pragma once

#include "sim/constraints/measure.h"
#include "sim/solver/joint_passive.h"
#include "sim/solver/lanes.h"

// The constants that a kernel is compiled for, if its shape is one.
typedef struct RowCounts {
    bool anchored; // it starts with the three rows of MEASURE_POINT, and has only angular rows after
    int first;     // the first row that has a Row
    int locked, solved;
} RowCounts;

WIDE_INLINE RowCounts counts_of(const JointShape *shape) {
    bool anchored = joint_is_anchored(shape);
    return (RowCounts){anchored, anchored ? 3 : 0, shape->locked, shape->solved};
}

// Of a free row.
WIDE_INLINE Wide row_coordinate(const Row *row, RowKind kind) {
    return kind.measure == MEASURE_CUSTOM ? row->value
                                          : wide_fma(row->turns, wide_splat(FULL_TURN), row->value);
}

// What its errors are shares of: the joint's size, or a radian.
WIDE_INLINE Wide row_unit(const JointBatch *batch, RowKind kind) {
    return row_is_angular(kind) ? wide_splat(1) : batch->size;
}

WIDE_INLINE Wide row_rate(const Row *row, Motion a, Motion b) {
    return wide3_dot(row->linear, wide3_sub(b.linear, a.linear)) + wide3_dot(row->angular_b, b.angular) -
           wide3_dot(row->angular_a, a.angular);
}

// Where the bodies are now. Only rows that count turns need those.
WIDE_INLINE JointPose joint_pose(const JointBatch *batch, Velocities a, Velocities b) {
    Motion moved_a = load_displacement(batch->a, a), moved_b = load_displacement(batch->b, b);
    Wide4 rotation_a = wide_load_rows(batch->a, ROTATION_ROW),
          rotation_b = wide_load_rows(batch->b, ROTATION_ROW);
    Wide3 arm_a = wide_quat_rotate(rotation_a, batch->start_arm_a),
          arm_b = wide_quat_rotate(rotation_b, batch->start_arm_b);
    return (JointPose){arm_a,
                       arm_b,
                       wide3_add(wide3_add(batch->centers, wide3_sub(arm_b, arm_a)),
                                 wide3_sub(moved_b.linear, moved_a.linear)),
                       wide3_sub(moved_b.angular, moved_a.angular),
                       rotation_a,
                       rotation_b};
}

// Anchors that have drifted apart are both pushed at the parent's, which keeps angular momentum exactly.
WIDE_INLINE void meet_at_parent(JointBatch *batch) {
    Wide3 drift =
        wide3_sub(batch->offset, (Wide3){batch->rows[0].excess, batch->rows[1].excess, batch->rows[2].excess});
    batch->arm_a = wide3_add(batch->arm_a, wide3_keep(batch->flipped, drift));
    batch->arm_b = wide3_sub(batch->arm_b, wide3_keep(~batch->flipped, drift));
}

WIDE_INLINE void keep_pose(JointBatch *batch, const JointPose *pose, const Row *rows, RowCounts counts) {
    batch->arm_a = pose->arm_a;
    batch->arm_b = pose->arm_b;
    batch->offset = pose->offset;
    UNROLLED
    for (int i = counts.first; i < counts.solved; i++) {
        Row *kept = &batch->rows[i].row;
        if (!counts.anchored) *kept = rows[i];
        kept->angular_b = rows[i].angular_b;
        kept->value = rows[i].value;
        kept->turns = rows[i].turns;
    }
}

WIDE_INLINE Wide row_value(const JointBatch *batch, RowCounts counts, int row) {
    return row < counts.first ? component(batch->offset, row) : batch->rows[row].row.value;
}

// The rate of a free row.
WIDE_INLINE Wide free_rate(const JointBatch *batch, RowCounts counts, int row, Motion a, Motion b) {
    const Row *own = &batch->rows[row].row;
    return counts.anchored ? wide3_dot(own->angular_b, wide3_sub(b.angular, a.angular)) : row_rate(own, a, b);
}

// The impulse on b, and the torques about each centre of mass and about b's anchor.
typedef struct JointWrench {
    Wide3 impulse, torque_a, torque_b, moment;
} JointWrench;

WIDE_INLINE JointWrench sum_rows(const JointBatch *batch, RowCounts counts) {
    const RowBatch *rows = batch->rows;
    JointWrench sum = {WIDE3_ZERO, WIDE3_ZERO, WIDE3_ZERO, WIDE3_ZERO};
    if (counts.anchored) {
        sum.impulse = (Wide3){rows[0].impulse, rows[1].impulse, rows[2].impulse};
        UNROLLED
        for (int i = 3; i < counts.solved; i++)
            sum.moment = wide3_add_scaled(sum.moment, rows[i].row.angular_b, rows[i].impulse);
        sum.torque_a = wide3_add_cross(sum.moment, batch->arm_a, sum.impulse);
        sum.torque_b = wide3_add_cross(sum.moment, batch->arm_b, sum.impulse);
        return sum;
    }
    for (int i = 0; i < counts.solved; i++) {
        sum.impulse = wide3_add_scaled(sum.impulse, rows[i].row.linear, rows[i].impulse);
        sum.torque_a = wide3_add_scaled(sum.torque_a, rows[i].row.angular_a, rows[i].impulse);
        sum.torque_b = wide3_add_scaled(sum.torque_b, rows[i].row.angular_b, rows[i].impulse);
    }
    sum.moment = wide3_add_cross(sum.torque_b, sum.impulse, batch->arm_b);
    return sum;
}

// What an impulse takes from a's velocities, and adds to b's.
typedef struct JointEffect {
    Motion a, b;
} JointEffect;

WIDE_INLINE JointEffect effect_of(const JointBatch *batch, JointWrench wrench) {
    return (JointEffect){{wide3_mul(batch->mass_a.linear, wrench.impulse),
                          wide_symmetric_apply(batch->mass_a.angular, wrench.torque_a)},
                         {wide3_mul(batch->mass_b.linear, wrench.impulse),
                          wide_symmetric_apply(batch->mass_b.angular, wrench.torque_b)}};
}

// Replaces one effect on the bodies with another.
WIDE_INLINE void swap_effect(const JointBatch *batch, Velocities *a, Velocities *b, JointEffect before,
                             JointEffect now) {
    a->motion = motion_sub(a->motion, motion_sub(now.a, before.a));
    b->motion = motion_add(b->motion, motion_sub(now.b, before.b));
    store_velocities(batch->a, *a);
    store_velocities(batch->b, *b);
}

// Adds the batch's present impulses to the bodies, in place of some that it had.
WIDE_INLINE void apply_impulses(const JointBatch *batch, RowCounts counts, JointEffect before) {
    Velocities a = load_velocities(batch->a), b = load_velocities(batch->b);
    swap_effect(batch, &a, &b, before, effect_of(batch, sum_rows(batch, counts)));
}

#define NO_EFFECT ((JointEffect){MOTION_ZERO, MOTION_ZERO})

WIDE_INLINE void add_to_totals(JointBatch *batch, JointWrench wrench) {
    batch->total_impulse = wide3_add(batch->total_impulse, wrench.impulse);
    batch->total_moment = wide3_add(batch->total_moment, wrench.moment);
    batch->impulse_size += wide3_length(wrench.impulse);
    batch->moment_size += wide3_length(wrench.moment);
}

WIDE_INLINE WideMask limit_is_hard(const RowBatch *row) {
    return wide_equal(row->limit_stiffness + row->limit_damping, WIDE_ZERO);
}

// Whether a hard limit may have taken energy in a stage: any but a rod's, or an elastic one in a bounce.
WIDE_INLINE WideMask is_stopped(const RowBatch *row, bool lasting) {
    if (!row->limited) return (WideMask){0};
    WideMask takes = wide_less(row->lower, row->upper) &
                     wide_less(row->upper - row->lower, wide_splat(1.5F * JOINT_UNBOUNDED)) &
                     limit_is_hard(row) & ~wide_equal(row->impulse, WIDE_ZERO);
    if (!lasting) takes &= wide_less(row->restitution, wide_splat(1));
    return takes;
}

WIDE_INLINE void add_to_drive_totals(JointBatch *batch, RowCounts counts, bool lasting) {
    UNROLLED
    for (int i = counts.locked; i < counts.solved; i++) {
        RowBatch *row = &batch->rows[i];
        add_to_drive_total(row, lasting);
        batch->rough |= is_stopped(row, lasting);
    }
}

// A row is at its stop within this many tolerances.
#define AT_STOP (0.1F * TUNE_JOINT_DRIFT)
// The rounding error of a row, in radians or as a share of its block's span.
#define JOINT_ROUNDING 1e-6F

// In tolerances a second. As for a contact, it is too slow to throw a body by more than TUNE_RETURN_HOP.
WIDE_INLINE Wide return_speed(const Solver *solver, const JointBatch *batch) {
    float fall =
        TUNE_RETURN_HOP * 2 * vec3_length(solver->problem->gravity) / solver->problem->settings->tolerance;
    return wide_max(wide_splat(TUNE_RETURN_SPEED), wide_sqrt(fall / batch->size));
}
