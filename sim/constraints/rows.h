// The rows of eight joint blocks at their bodies' present poses.
#pragma once

#include "sim/constraints/joints.h"
#include "sim/math/isa.h"

#define FULL_TURN 6.28318530717958647692F

// A file whose shapes are constants has the loops over rows unrolled by defining this.
#ifndef UNROLLED
#define UNROLLED
#endif

// C' = linear . (v_b - v_a) + angular_b . w_b - angular_a . w_a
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

typedef struct RowSettings {
    Wide start; // the coordinate when the step began, with its whole turns; of a custom row, its turning part
    Wide3 vectors[2]; // a twist has the middle of its range, and then 1 if it is held to that
} RowSettings;

// The joint's frame on each body when the step began, in the world.
typedef struct BlockFrames {
    Wide4 frame_a, frame_b, target;
    RowSettings settings[BLOCK_ROWS]; // of the free rows
} BlockFrames;

static inline bool joint_is_plain_ball(const JointShape *shape) {
    return joint_is_anchored(shape) && shape->count == 3;
}
static inline bool row_is_angular(RowKind kind) { return kind.measure >= MEASURE_TURN; }

// measure_rows of sim/constraints/measure.h, for a shape that is not a constant.
WIDE_DECLARE(void, joint_measure,
             (const BlockFrames *block, const JointShape *shape, const JointPose *pose, int count,
              Row rows[BLOCK_ROWS]));
