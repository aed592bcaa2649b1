// The contact joint: pushes along the frame's X axis once its gap has closed, and never pulls.
#include "sim/constraints/builder.h"

void joint_describe_contact(JointBuilder *builder, const SceneJoint *joint) {
    JointLimit limit = {.enabled = true,
                        .lower = -joint->contact.separation,
                        .upper = INFINITY,
                        .restitution = joint->contact.restitution};
    joint_free(builder, (RowKind){MEASURE_SLIDE, 0, 0}, &(JointAxis){.limit = limit}, NO_INDEX);
}
