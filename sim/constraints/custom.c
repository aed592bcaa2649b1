// The custom joint: any number of rows, each a drive along a given mix of offset and turn.
#include "sim/constraints/builder.h"

#include <string.h>

void joint_describe_custom(JointBuilder *builder, const SceneJoint *joint) {
    for (uint32_t i = 0; i < joint->custom.count; i++) {
        const JointRow *source = &joint->custom.rows[i];
        JointAxis axis = {.drive = {.enabled = true,
                                    .velocity = source->velocity,
                                    .max_force = source->max_force,
                                    .spring = source->spring}};
        FreeRow *row = joint_free(builder, (RowKind){MEASURE_CUSTOM, 0, 0}, &axis, NO_INDEX);
        row->min_force = float_max(source->min_force, -JOINT_UNBOUNDED);
        memcpy(&row->settings[0], &source->linear, sizeof source->linear);
        memcpy(&row->settings[4], &source->angular, sizeof source->angular);
    }
}
