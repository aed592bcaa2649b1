// The revolute joint: a hinge about the frame's X axis.
#include "sim/constraints/builder.h"

void joint_describe_revolute(JointBuilder *builder, const SceneJoint *joint) {
    joint_lock_point(builder);
    joint_lock_tilt(builder, 0);
    joint_free(builder, (RowKind){MEASURE_HINGE, 0, 0}, &joint->revolute, AXIS_X);
}
