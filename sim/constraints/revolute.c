// The revolute joint: a hinge about the frame's X axis.
#include "sim/constraints/builder.h"
#include "sim/math/functions.h"

void joint_describe_revolute(JointBuilder *builder, const SceneJoint *joint) {
    if (joint->revolute.start != 0)
        builder->frame_a.orientation =
            quat_mul(joint->frame.orientation, quat_from_rotation_vector((Vec3){-joint->revolute.start, 0, 0}));
    joint_lock_point(builder);
    joint_lock_tilt(builder, 0);
    joint_free(builder, (RowKind){MEASURE_HINGE, 0, 0}, &joint->revolute, AXIS_X);
}
