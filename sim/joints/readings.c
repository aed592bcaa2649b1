// Where joints are and what they bear.
#include "sim/math/functions.h"
#include "sim/rigid/state.h"

// Such a joint holds nothing, so its coordinate is the sum of the motion along its axis.
static void follow(Rigid *rigid, uint32_t index, uint32_t body) {
    JointKind kind = rigid->scene->joints.items[index].kind;
    if (kind != JOINT_REVOLUTE && kind != JOINT_PRISMATIC) return;
    const Joint *joint = &rigid->joints.list[index];
    const JointBlock *block = &rigid->joints.blocks.items[joint->first_block];
    const Body *a = &rigid->bodies[block->bodies[0]], *b = &rigid->bodies[block->bodies[1]];
    if (a->kind == BODY_DYNAMIC || b->kind == BODY_DYNAMIC || body != block->bodies[!a->active]) return;
    Vec3 axis = quat_rotate(quat_mul(a->orientation, block->frame_a), (Vec3){1, 0, 0});
    FreeRow *row = &rigid->joints.rows.items[joint->axis_rows[AXIS_X]];
    row->value +=
        vec3_dot(axis, kind == JOINT_REVOLUTE ? vec3_sub(b->turn, a->turn) : vec3_sub(b->travel, a->travel));
    float turns = kind == JOINT_REVOLUTE ? floorf(row->value / (float)(2 * MATH_PI) + 0.5F) : 0;
    row->value = (float)((double)row->value - 2 * MATH_PI * (double)turns);
    row->turns += turns;
}

void joints_follow_kinematic(Rigid *rigid) {
    const Joints *joints = &rigid->joints;
    for (size_t i = 0; rigid->scene->joints.count && i < rigid->kinematic.count; i++) {
        uint32_t body = rigid->kinematic.items[i];
        for (uint32_t k = joints->first_of_body[body];
             rigid->bodies[body].active && k < joints->first_of_body[body + 1]; k++)
            follow(rigid, joints->of_body[k], body);
    }
}

DVec3 joints_anchor(const Rigid *rigid, const JointBlock *block, int side) {
    const Body *body = &rigid->bodies[block->bodies[side]];
    if (block->bodies[side] == rigid_world_body(rigid)) return block->fixed_anchors[side];
    return dvec3_offset(body->center, quat_rotate(body->orientation, side ? block->anchor_b : block->anchor_a));
}

double joints_coordinate(const Joints *joints, uint32_t joint) {
    const FreeRow *row = &joints->rows.items[joints->list[joint].axis_rows[AXIS_X]];
    return (double)row->value + 2 * MATH_PI * (double)row->turns;
}

JointState joints_state(const Rigid *rigid, uint32_t index) {
    const Joints *joints = &rigid->joints;
    const Joint *joint = &joints->list[index];
    JointKind kind = rigid->scene->joints.items[index].kind;
    JointState state = {.broken = joint->broken};
    if (kind != JOINT_D6 && joint->axis_rows[AXIS_X] != NO_INDEX)
        state.position = (float)joints_coordinate(joints, index) + 0.0F;
    if (joint->broken ? joint->broken_at != rigid->step : !joints_is_in_use(rigid, index)) return state;
    Vec3 force = {0, 0, 0}, torque = {0, 0, 0};
    for (uint32_t i = 0; i < joint->block_count; i++) {
        force = vec3_add(force, joints->blocks.items[joint->first_block + i].mean_force);
        torque = vec3_add(torque, joints->blocks.items[joint->first_block + i].mean_torque);
    }
    if (joint->block_count == 0)
        (kind == JOINT_GEAR ? &torque : &force)->x = joints->couplings.items[joint->first_block].mean_force;
    state.force = vec3_length(force);
    state.torque = vec3_length(torque);
    return state;
}
