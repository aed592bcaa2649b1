// The D6 joint: each of six coordinates locked or free. Its angles are measured in whichever way has no
// singular pose for the axes that are free.
#include "sim/constraints/builder.h"

static void describe_slides(JointBuilder *builder, const JointAxis axes[3]) {
    if (!axes[0].free && !axes[1].free && !axes[2].free) {
        joint_lock_point(builder);
        return;
    }
    for (uint8_t axis = 0; axis < 3; axis++) {
        if (axes[axis].free)
            joint_free(builder, (RowKind){MEASURE_SLIDE, axis, 0}, &axes[axis], AXIS_X + axis);
        else
            joint_lock(builder, (RowKind){MEASURE_SLIDE, axis, 0});
    }
}

static void free_turn(JointBuilder *builder, const JointAxis axes[3], uint8_t which, Measure measure,
                      uint8_t axis) {
    joint_free(builder, (RowKind){(uint8_t)measure, axis, 0}, &axes[which], AXIS_TWIST + which);
}

// One free axis is a hinge, twist with one swing is a universal joint, and both swings make a cone.
static void describe_turns(JointBuilder *builder, const JointAxis axes[3]) {
    int count = axes[0].free + axes[1].free + axes[2].free;
    uint8_t last = axes[2].free ? 2 : axes[1].free;
    if (count == 0) {
        joint_lock_turn(builder);
    } else if (count == 1) {
        joint_lock_tilt(builder, last);
        free_turn(builder, axes, last, MEASURE_HINGE, last);
    } else if (axes[1].free && axes[2].free) {
        if (axes[0].free)
            free_turn(builder, axes, 0, MEASURE_TWIST, 0);
        else
            joint_lock(builder, (RowKind){MEASURE_NO_TWIST, 0, 0});
        free_turn(builder, axes, 1, MEASURE_SWING, 1);
        free_turn(builder, axes, 2, MEASURE_SWING, 2);
    } else {
        joint_lock(builder, (RowKind){MEASURE_CROSS, last, 0});
        free_turn(builder, axes, 0, MEASURE_CROSS_TWIST, last);
        free_turn(builder, axes, last, MEASURE_CROSS_SWING, last);
    }
}

// A drive to a rotation needs something to turn, so it frees all three axes when none is given as free.
void joint_describe_d6(JointBuilder *builder, const SceneJoint *joint) {
    const JointAxis *turns = &joint->d6.axes[AXIS_TWIST];
    bool slerp = joint->d6.slerp.enabled || builder->driven_axes >> AXIS_SLERP & 1;
    describe_slides(builder, &joint->d6.axes[AXIS_X]);
    if (!slerp || turns[0].free || turns[1].free || turns[2].free) describe_turns(builder, turns);
    if (!slerp) return;
    if (joint->d6.slerp.enabled) builder->target = joint->d6.slerp_target;
    joint_drive_turn(builder, joint->d6.slerp, AXIS_SLERP);
}
