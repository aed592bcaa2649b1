// What the rest of a world may see of a joint.
#include "sim/rigid/state.h"

// The solver leaves the rates of a D6 joint as they were when it falls asleep.
static AxisState axis_state(const Rigid *rigid, uint32_t index, uint32_t axis) {
    const Joints *joints = &rigid->joints;
    const FreeRow *row = &joints->rows.items[joints->list[index].axis_rows[axis]];
    const JointBlock *block = &joints->blocks.items[joints->list[index].first_block];
    bool moves = rigid->bodies[block->bodies[0]].active || rigid->bodies[block->bodies[1]].active;
    float rate = !moves || rigid->joint_records.list[index].broken ? 0
                 : rigid->scene->joints.items[index].kind == JOINT_D6
                     ? row->rate
                     : joints_axis_rate(joints, rigid->bodies, block, axis);
    return (AxisState){(float)joints_row_coordinate(row) + 0.0F, rate + 0.0F, 0};
}

// Adding 0 turns -0 into 0.
static Vec3 mean_load(Vec3 impulse, float time) {
    return (Vec3){impulse.x / time + 0.0F, impulse.y / time + 0.0F, impulse.z / time + 0.0F};
}

JointState joints_state(const Rigid *rigid, uint32_t index) {
    const JointRecord *record = &rigid->joint_records.list[index];
    JointKind kind = rigid->scene->joints.items[index].kind;
    JointState state = {.broken = record->broken};
    bool loaded = record->time > 0 &&
                  (record->broken ? record->broken_at == rigid->step : joints_is_in_use(rigid, index));
    for (uint32_t axis = 0; axis < AXIS_COUNT; axis++) {
        if (rigid->joints.list[index].axis_rows[axis] == NO_INDEX) continue;
        AxisState own = axis_state(rigid, index, axis);
        if (loaded) own.effort = record->efforts[axis] / record->time + 0.0F;
        if (kind == JOINT_D6) {
            state.axes[axis] = own;
            continue;
        }
        state.position = own.position;
        state.velocity = own.velocity;
        state.effort = own.effort;
    }
    if (!loaded) return state;
    state.force = float_max(vec3_length(record->total.linear), record->impulse_size) / record->time;
    state.torque = float_max(vec3_length(record->total.angular), record->moment_size) / record->time;
    state.reaction_force = mean_load(record->total.linear, record->time);
    state.reaction_torque = mean_load(record->total.angular, record->time);
    return state;
}

double joints_armature_energy(const Rigid *rigid) {
    double energy = 0;
    for (size_t i = 0; i < rigid->joint_records.geared.count; i++) {
        uint32_t index = rigid->joint_records.geared.items[i];
        double rate = joints_is_in_use(rigid, index) ? (double)axis_state(rigid, index, AXIS_X).velocity : 0;
        energy += (double)rigid->joints.rows.items[rigid->joints.list[index].axis_rows[AXIS_X]].armature *
                  rate * rate / 2;
    }
    return energy;
}
