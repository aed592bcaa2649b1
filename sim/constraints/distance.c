// The distance joint: a rod, a rope or a spring between a point on each body.
#include "sim/constraints/builder.h"

// A spring with no slack is a drive, as its damper works in both directions; a limit's can only push back.
void joint_describe_distance(JointBuilder *builder, const SceneJoint *joint) {
    Spring spring = joint->distance.spring;
    float min = joint->distance.min, max = joint->distance.max;
    JointAxis axis = {.limit = {true, min > 0 ? min : -INFINITY, max, 0, spring}};
    bool sprung = spring_is_set(spring);
    if (min == max && sprung)
        axis =
            (JointAxis){.drive = {.enabled = true, .position = min, .max_force = INFINITY, .spring = spring}};
    builder->anchor_b = joint->distance.end;
    // A rod of no length has no direction, and holds in all three.
    if (max == 0 && !sprung) {
        joint_lock_point(builder);
        return;
    }
    FreeRow *row = joint_free(builder, (RowKind){MEASURE_DISTANCE, 0, 0}, &axis, AXIS_X);
    row->value = vec3_length(dvec3_difference(joint->distance.end, joint->frame.position));
}
