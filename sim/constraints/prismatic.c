// The prismatic joint: a slider along the frame's X axis.
#include "sim/constraints/builder.h"

void joint_describe_prismatic(JointBuilder *builder, const SceneJoint *joint) {
    builder->frame_a.position = world_pose_apply(joint->frame, (Vec3){-joint->prismatic.start, 0, 0});
    joint_lock(builder, (RowKind){MEASURE_SLIDE, 1, 0});
    joint_lock(builder, (RowKind){MEASURE_SLIDE, 2, 0});
    joint_lock_turn(builder);
    joint_free(builder, (RowKind){MEASURE_SLIDE, 0, 0}, &joint->prismatic, AXIS_X);
}
