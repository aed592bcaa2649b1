#include "sim/constraints/joints.h"

#include "sim/constraints/builder.h"
#include "sim/math/functions.h"

// Gears and racks have no blocks of their own.
static JointDescriber *const DESCRIBERS[JOINT_KIND_COUNT] = {
    [JOINT_FIXED] = joint_describe_fixed,         [JOINT_DISTANCE] = joint_describe_distance,
    [JOINT_SPHERICAL] = joint_describe_spherical, [JOINT_REVOLUTE] = joint_describe_revolute,
    [JOINT_PRISMATIC] = joint_describe_prismatic, [JOINT_D6] = joint_describe_d6,
    [JOINT_CONTACT] = joint_describe_contact,     [JOINT_CUSTOM] = joint_describe_custom,
};

// The name of the row that an action sets.
static uint32_t driven_axis(const Scene *scene, uint32_t joint, const Action *action) {
    return scene->joints.items[joint].kind == JOINT_D6 ? action->axis : AXIS_X;
}

static bool create_blocks(Joints *joints, const Body *bodies, uint32_t index, uint32_t driven_axes) {
    const SceneJoint *source = &joints->scene->joints.items[index];
    Joint *joint = &joints->list[index];
    for (size_t axis = 0; axis < COUNT_OF(joint->axis_rows); axis++) joint->axis_rows[axis] = NO_INDEX;
    if (joint_is_coupling(source->kind)) return true;
    JointBuilder builder = {.joints = joints,
                            .bodies = bodies,
                            .joint = index,
                            .driven_axes = driven_axes,
                            .frame_a = source->frame,
                            .anchor_b = source->frame.position,
                            .target = QUAT_IDENTITY};
    joint->first_block = (uint32_t)joints->blocks.count;
    DESCRIBERS[source->kind](&builder, source);
    joint_end_block(&builder);
    for (uint32_t axis = 0; axis < AXIS_COUNT && !builder.failed; axis++)
        if (joint->axis_rows[axis] != NO_INDEX)
            joints->rows.items[joint->axis_rows[axis]].rate =
                joints_axis_rate(joints, bodies, &joints->blocks.items[joint->first_block], axis);
    return !builder.failed;
}

bool joints_create(Joints *joints, const Scene *scene, const Body *bodies) {
    joints->scene = scene;
    joints->list = memory_allocate(scene->joints.count, sizeof(Joint));
    uint32_t *driven_axes = memory_allocate(scene->joints.count, sizeof *driven_axes);
    bool done = joints->list && driven_axes;
    for (size_t i = 0; done && i < scene->timeline.count; i++) {
        const Action *action = &scene->timeline.items[i];
        for (uint32_t k = 0;
             (action->kind == ACTION_DRIVE || action->kind == ACTION_EFFORT) && k < action->targets.count; k++)
            driven_axes[action->targets.items[k]] |= 1U << driven_axis(scene, action->targets.items[k], action);
    }
    for (uint32_t i = 0; done && i < scene->joints.count; i++)
        done = create_blocks(joints, bodies, i, driven_axes[i]);
    for (uint32_t i = 0; done && i < scene->joints.count; i++)
        done = !joint_is_coupling(scene->joints.items[i].kind) || coupling_create(joints, i);
    free(driven_axes);
    return done;
}

void joints_free(Joints *joints) {
    free(joints->list);
    ARRAY_FREE(joints->blocks);
    ARRAY_FREE(joints->rows);
    ARRAY_FREE(joints->shapes);
    ARRAY_FREE(joints->couplings);
}

bool joints_snapshot(Joints *joints, Snapshot *snapshot) {
    return SNAPSHOT_ARRAY(snapshot, joints->blocks) && SNAPSHOT_ARRAY(snapshot, joints->rows) &&
           SNAPSHOT_ARRAY(snapshot, joints->couplings);
}

void joints_review_block(const Joints *joints, JointBlock *block) {
    const JointShape *shape = &joints->shapes.items[block->shape];
    block->motorized = block->bouncy = block->passive = block->tabled = false;
    block->soft = shape->locked == 0;
    for (int i = 0; i < shape->solved - shape->locked; i++) {
        const FreeRow *row = &joints->rows.items[block->first_row + (uint32_t)i];
        bool limited = row->lower > -JOINT_UNBOUNDED || row->upper < JOINT_UNBOUNDED,
             driven = row->min_force < row->max_force;
        block->motorized |= row->velocity != 0 || row->effort != 0 || row->table;
        block->passive |= row->friction + row->damping + row->armature > 0 || row->effort != 0 || row->table;
        block->tabled |= row->table != 0;
        block->soft &= row->friction + row->armature == 0;
        block->bouncy |= row->restitution > 0;
        block->soft &=
            (!limited || spring_is_set(row->limit_spring)) && (!driven || spring_is_set(row->drive_spring));
    }
}

void joints_set_drive(Joints *joints, uint32_t index, const Action *action) {
    uint32_t axis = driven_axis(joints->scene, index, action), first = joints->list[index].axis_rows[axis];
    if (first == NO_INDEX) return;
    JointBlock *block = &joints->blocks.items[joints->list[index].first_block];
    JointDrive drive = action->drive;
    if (axis == AXIS_SLERP) {
        block->target = action->pose.orientation;
        drive.position = drive.velocity = 0;
    }
    FreeRow *row = &joints->rows.items[first];
    row->drive_impulse = 0;
    if (action->kind == ACTION_EFFORT)
        row->effort = float_clamp(action->effort, -row->max_effort, row->max_effort);
    for (uint32_t i = 0; action->kind == ACTION_DRIVE && i < (axis == AXIS_SLERP ? 3 : 1); i++)
        joint_set_drive(joints->scene, row + i, drive);
    ForceRange range = joint_drive_range(row, row->effort);
    row->min_force = range.least;
    row->max_force = range.most;
    joints_review_block(joints, block);
}

DVec3 joints_anchor(const Joints *joints, const Body *bodies, const JointBlock *block, int side) {
    const Body *body = &bodies[block->bodies[side]];
    if (block->bodies[side] == joints->scene->bodies.count) return block->fixed_anchors[side];
    return dvec3_offset(body->center, quat_rotate(body->orientation, side ? block->anchor_b : block->anchor_a));
}

double joints_row_coordinate(const FreeRow *row) {
    return (double)row->value + 2 * MATH_PI * (double)row->turns;
}

double joints_coordinate(const Joints *joints, uint32_t joint) {
    return joints_row_coordinate(&joints->rows.items[joints->list[joint].axis_rows[AXIS_X]]);
}

float joints_axis_rate(const Joints *joints, const Body *bodies, const JointBlock *block, uint32_t axis) {
    const Body *a = &bodies[block->bodies[0]], *b = &bodies[block->bodies[1]];
    JointKind kind = joints->scene->joints.items[block->joint].kind;
    Vec3 along = quat_rotate(quat_mul(a->orientation, block->frame_a),
                             (Vec3){(float)(axis % 3 == 0), (float)(axis % 3 == 1), (float)(axis % 3 == 2)});
    if (kind == JOINT_REVOLUTE || axis >= AXIS_TWIST)
        return vec3_dot(along, vec3_sub(b->angular_velocity, a->angular_velocity));
    DVec3 end = joints_anchor(joints, bodies, block, 1);
    if (kind == JOINT_DISTANCE)
        along = vec3_normalize_or(dvec3_difference(end, joints_anchor(joints, bodies, block, 0)), along);
    return vec3_dot(along, vec3_sub(body_velocity_at(b, dvec3_difference(end, b->center)),
                                    body_velocity_at(a, dvec3_difference(end, a->center))));
}

// A drive's energy grows only in proportion once its force has reached a bound.
double joints_row_energy(const FreeRow *row, double value) {
    double beyond = fmax(fmax((double)row->lower - value, value - (double)row->upper), 0);
    double stiffness = (double)row->drive_spring.stiffness,
           wanted = stiffness * ((double)row->position - value);
    double given = fmin(fmax(wanted, (double)row->min_force), (double)row->max_force);
    return (double)row->limit_spring.stiffness * beyond * beyond / 2 +
           (stiffness > 0 ? given * (wanted - given / 2) / stiffness : 0);
}

double joints_spring_energy(const Joints *joints, uint32_t joint) {
    double energy = 0;
    for (uint32_t i = 0; i < joints->list[joint].block_count; i++) {
        const JointBlock *block = &joints->blocks.items[joints->list[joint].first_block + i];
        const JointShape *shape = &joints->shapes.items[block->shape];
        const FreeRow *row = &joints->rows.items[block->first_row];
        for (int k = shape->locked; k < shape->solved; k++, row++)
            energy +=
                joints_row_energy(row, shape->rows[k].measure == MEASURE_CUSTOM ? (double)row->value
                                                                                : joints_row_coordinate(row));
    }
    return energy;
}
