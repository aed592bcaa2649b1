// Gears and racks: the coordinate of one hinge or slider is a multiple of another's, plus an offset.

#include "sim/constraints/joints.h"

static const JointBlock *coupled_block(const Joints *joints, uint32_t joint, int side) {
    uint32_t coupled = joints->scene->joints.items[joint].coupling.joints[side];
    return &joints->blocks.items[joints->list[coupled].first_block];
}

// The two joints have been created already.
bool coupling_create(Joints *joints, uint32_t joint) {
    const JointBlock *first = coupled_block(joints, joint, 0), *second = coupled_block(joints, joint, 1);
    joints->list[joint].first_block = (uint32_t)joints->couplings.count;
    bool slides = joints->scene->joints.items[second->joint].kind == JOINT_PRISMATIC;
    return ARRAY_PUSH(joints->couplings, (Coupling){.joint = joint,
                                                    .bodies = {first->bodies[0], first->bodies[1],
                                                               second->bodies[0], second->bodies[1]},
                                                    .size = slides ? second->size : 1});
}

static double mismatch(const Joints *joints, const Coupling *coupling) {
    const SceneJoint *source = &joints->scene->joints.items[coupling->joint];
    return joints_coordinate(joints, source->coupling.joints[1]) -
           ((double)source->coupling.ratio * joints_coordinate(joints, source->coupling.joints[0]) +
            (double)source->coupling.offset);
}

void coupling_engage(const Joints *joints, Coupling *coupling) {
    coupling->slip = mismatch(joints, coupling);
    coupling->force = 0;
}

// Adds `scale` times one joint's coordinate to the row.
static void add_coordinate(const Joints *joints, const Body *bodies, CouplingRow *row, int side,
                           const JointBlock *block, float scale) {
    const Body *a = &bodies[block->bodies[0]], *b = &bodies[block->bodies[1]];
    Vec3 axis = quat_rotate(quat_mul(a->orientation, block->frame_a), (Vec3){scale, 0, 0});
    Vec3 *linear = &row->linear[2 * side], *angular = &row->angular[2 * side];
    if (joints->scene->joints.items[block->joint].kind == JOINT_REVOLUTE) {
        angular[0] = vec3_negate(axis);
        angular[1] = axis;
    } else {
        Vec3 arm_b = quat_rotate(b->orientation, block->anchor_b);
        linear[0] = vec3_negate(axis);
        linear[1] = axis;
        angular[0] = vec3_cross(axis, dvec3_difference(joints_anchor(joints, bodies, block, 1), a->center));
        angular[1] = vec3_cross(arm_b, axis);
    }
}

// A body that both joints hold gets its whole part of the row once, at its first place.
CouplingRow coupling_row(const Joints *joints, const Body *bodies, const Coupling *coupling) {
    CouplingRow row = {.error = (float)(mismatch(joints, coupling) - coupling->slip)};
    add_coordinate(joints, bodies, &row, 0, coupled_block(joints, coupling->joint, 0),
                   -joints->scene->joints.items[coupling->joint].coupling.ratio);
    add_coordinate(joints, bodies, &row, 1, coupled_block(joints, coupling->joint, 1), 1);
    for (int late = 2; late < COUPLING_BODIES; late++) {
        for (int early = 0; early < 2; early++) {
            if (coupling->bodies[late] != coupling->bodies[early]) continue;
            row.linear[early] = vec3_add(row.linear[early], row.linear[late]);
            row.angular[early] = vec3_add(row.angular[early], row.angular[late]);
            row.linear[late] = row.angular[late] = (Vec3){0, 0, 0};
        }
    }
    return row;
}
