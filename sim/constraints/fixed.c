// The fixed joint: a weld, rigid or sprung alike along and about every axis.
#include "sim/constraints/builder.h"

void joint_describe_fixed(JointBuilder *builder, const SceneJoint *joint) {
    if (joint->fixed.stiffness == 0 && joint->fixed.damping == 0) {
        joint_lock_point(builder);
        joint_lock_turn(builder);
        return;
    }
    JointAxis sprung = {.drive = {.enabled = true, .max_force = INFINITY, .spring = joint->fixed}};
    for (uint8_t axis = 0; axis < 3; axis++)
        joint_free(builder, (RowKind){MEASURE_SLIDE, axis, 0}, &sprung, NO_INDEX);
    joint_drive_turn(builder, sprung.drive, NO_INDEX);
}
