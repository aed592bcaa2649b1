// The spherical joint: a ball and socket, with an elliptical cone for its swing and a range for its twist.
#include "sim/constraints/builder.h"

// Radians. An ellipse needs some width for its edge to have a direction.
static const float NARROWEST_CONE = 0.005F;

void joint_describe_spherical(JointBuilder *builder, const SceneJoint *joint) {
    float swing_y = joint->spherical.swing_y, swing_z = joint->spherical.swing_z,
          twist = joint->spherical.twist;
    joint_lock_point(builder);
    if (swing_y == 0 && swing_z == 0) {
        joint_lock_tilt(builder, 0);
    } else if (swing_y >= 0) {
        FreeRow *cone = joint_free(builder, (RowKind){MEASURE_CONE, 0, 0},
                                   &(JointAxis){.limit = {.enabled = true, .lower = -INFINITY}}, NO_INDEX);
        cone->settings[0] = float_max(swing_y, NARROWEST_CONE);
        cone->settings[1] = float_max(swing_z, NARROWEST_CONE);
    }
    if (twist == 0) joint_lock(builder, (RowKind){MEASURE_NO_TWIST, 0, 0});
    if (twist > 0)
        joint_free(builder, (RowKind){MEASURE_TWIST, 0, 0},
                   &(JointAxis){.limit = {.enabled = true, .lower = -twist, .upper = twist}}, NO_INDEX);
}
