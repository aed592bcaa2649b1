// The rows of eight joint blocks at their bodies' present poses, for the joint kernels.
#pragma once

#include "sim/joints/kernels.h"
#include "sim/rigid/state.h"
#include "sim/solver/lanes.h"

// Its rate is linear . (b's velocity - a's) + angular_b . b's spin - angular_a . a's spin.
typedef struct Row {
    Wide3 linear, angular_a, angular_b;
    Wide value;
    Wide turns; // whole turns that are not in the value; of a custom row, its turning part, which is
} Row;

typedef struct JointPose {
    Wide3 arm_a, arm_b;
    Wide3 offset; // from a's anchor to b's
    Wide3 turn;   // b's against a's since the step began
    Wide4 rotation_a, rotation_b;
} JointPose;

// A file whose shapes are constants has the loops over rows unrolled by defining this.
#ifndef UNROLLED
#define UNROLLED
#endif

#define FULL_TURN 6.28318530717958647692F

// All that a joint reads of one of its bodies. The compiler drops the rows that a caller does not use.
typedef struct JointSide {
    Velocities velocities;
    WideSymmetric inertia;
    Wide4 rotation;
    Wide3 arm, travel, turn;
} JointSide;

WIDE_INLINE JointSide joint_side(const Solver *solver, float *const bodies[LANES], Wide3 arm) {
    float *const rows[LANES] = HELD_ROWS(bodies);
    Velocities velocities = load_velocities(rows);
    Wide4 first = wide_load_rows(rows, solver->mass_offset),
          second = wide_load_rows(rows, solver->mass_offset + 4), rotation = wide_load_rows(rows, ROTATION_ROW);
    return (JointSide){velocities,
                       {first.x, first.y, first.z, first.w, second.x, second.y},
                       rotation,
                       wide_quat_rotate(rotation, arm),
                       {velocities.travel_x, velocities.travel_y, second.z},
                       load_displacement(rows, velocities).angular};
}

WIDE_INLINE JointPose joint_pose_of(const JointBatch *batch, const JointSide *a, const JointSide *b) {
    return (JointPose){
        a->arm,
        b->arm,
        wide3_add(wide3_add(batch->centers, wide3_sub(b->arm, a->arm)), wide3_sub(b->travel, a->travel)),
        wide3_sub(b->turn, a->turn),
        a->rotation,
        b->rotation};
}

WIDE_INLINE JointPose joint_pose(const Solver *solver, const JointBatch *batch) {
    JointSide a = joint_side(solver, batch->a, batch->arm_a), b = joint_side(solver, batch->b, batch->arm_b);
    return joint_pose_of(batch, &a, &b);
}

WIDE_INLINE bool joint_is_plain_ball(const JointShape *shape) {
    return joint_is_anchored(shape) && shape->count == 3;
}

WIDE_INLINE const JointShape *batch_shape(const Solver *solver, uint32_t index) {
    return &solver->rigid->joints.shapes.items[solver->batches.items[index].kind - LINK_FIRST_JOINT];
}

// Of a free row.
WIDE_INLINE Wide row_coordinate(const Row *row, RowKind kind) {
    if (kind.measure == MEASURE_CUSTOM) return row->value;
    return wide_fma(row->turns, wide_splat(FULL_TURN), row->value);
}

WIDE_INLINE Wide row_rate(const Row *row, Motion a, Motion b) {
    return wide3_dot(row->linear, wide3_sub(b.linear, a.linear)) + wide3_dot(row->angular_b, b.angular) -
           wide3_dot(row->angular_a, a.angular);
}

// How fast b's anchor moves against a's.
WIDE_INLINE Wide3 joint_anchor_velocity(const JointPose *pose, Motion a, Motion b) {
    return wide3_add_cross(wide3_add_cross(wide3_sub(b.linear, a.linear), b.angular, pose->arm_b), pose->arm_a,
                           a.angular);
}

// What the block's present impulse takes from a's velocities, and adds to b's.
WIDE_INLINE Motion joint_effect_on_a(const JointBatch *batch) {
    return (Motion){wide3_mul(batch->mass_a, batch->impulse), batch->spin_a};
}

WIDE_INLINE Motion joint_effect_on_b(const JointBatch *batch) {
    return (Motion){wide3_mul(batch->mass_b, batch->impulse), batch->spin_b};
}

// measure_rows of sim/joints/measure.h, for a shape that is not a constant.
void WIDE(joint_measure)(const JointBatch *batch, const JointShape *shape, const JointPose *pose, int count,
                         Row rows[BLOCK_ROWS]);
