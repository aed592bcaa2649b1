#include "sim/constraints/builder.h"

#include <string.h>

// The bounce threshold in radians a second, for each metre a second of the scene's.
static const float ANGULAR_BOUNCE_SHARE = 0.5F;

static uint32_t add_row(JointBuilder *builder, RowKind kind) {
    if (builder->count == BLOCK_ROWS) joint_end_block(builder);
    memset(&builder->rows[builder->count], 0, sizeof builder->rows[0]);
    builder->rows[builder->count].kind = kind;
    builder->rows[builder->count].axis = NO_INDEX;
    return builder->count++;
}

void joint_lock(JointBuilder *builder, RowKind kind) {
    uint32_t row = add_row(builder, kind);
    builder->rows[row].locked = true;
}

void joint_lock_point(JointBuilder *builder) {
    for (uint8_t axis = 0; axis < 3; axis++) joint_lock(builder, (RowKind){MEASURE_POINT, axis, 0});
}

void joint_lock_turn(JointBuilder *builder) {
    for (uint8_t axis = 0; axis < 3; axis++) joint_lock(builder, (RowKind){MEASURE_TURN, axis, 0});
}

void joint_lock_tilt(JointBuilder *builder, uint8_t axis) {
    for (int i = 1; i < 3; i++) joint_lock(builder, (RowKind){MEASURE_TILT, (uint8_t)((axis + i) % 3), axis});
}

static float bounded(float value) { return float_clamp(value, -JOINT_UNBOUNDED, JOINT_UNBOUNDED); }

// A table of efforts alone asks for no motion, and so has no motor.
void joint_set_drive(const Scene *scene, FreeRow *row, JointDrive drive) {
    const DriveTable *table = drive.table ? &scene->drive_tables.items[drive.table - 1] : NULL;
    bool holds = !table || table->columns[DRIVE_POSITION] || table->columns[DRIVE_VELOCITY] ||
                 spring_is_set(drive.spring);
    row->drive_impulse = 0;
    row->table = drive.table;
    row->table_step = drive.table_step;
    row->drive_force = bounded(drive.max_force);
    row->drive_spring = drive.spring;
    row->velocity = drive.enabled ? drive.velocity : 0;
    row->position = drive.position;
    row->max_force = drive.enabled && holds ? bounded(drive.max_force) : 0;
    row->min_force = -row->max_force;
}

FreeRow *joint_free(JointBuilder *builder, RowKind kind, const JointAxis *axis, uint32_t name) {
    uint32_t index = add_row(builder, kind);
    const JointLimit *limit = &axis->limit;
    FreeRow *row = &builder->rows[index].row;
    builder->rows[index].axis = name;
    builder->rows[index].solved = limit->enabled || axis->drive.enabled ||
                                  axis->friction + axis->damping + axis->armature > 0 ||
                                  (name != NO_INDEX && builder->driven_axes >> name & 1);
    row->lower = limit->enabled ? bounded(limit->lower) : -JOINT_UNBOUNDED;
    row->upper = limit->enabled ? bounded(limit->upper) : JOINT_UNBOUNDED;
    row->restitution = limit->restitution;
    row->bounce_speed = builder->joints->scene->solver.bounce_threshold *
                        (kind.measure >= MEASURE_TURN ? ANGULAR_BOUNCE_SHARE : 1);
    row->limit_spring = limit->spring;
    row->friction = axis->friction;
    row->damping = axis->damping;
    row->armature = axis->armature;
    row->max_effort = axis->max_effort > 0 ? bounded(axis->max_effort) : JOINT_UNBOUNDED;
    row->value = axis->start;
    joint_set_drive(builder->joints->scene, row, axis->drive);
    return row;
}

void joint_drive_turn(JointBuilder *builder, JointDrive drive, uint32_t name) {
    drive.position = drive.velocity = 0;
    for (uint8_t axis = 0; axis < 3; axis++) {
        joint_free(builder, (RowKind){MEASURE_TURN, axis, 0}, &(JointAxis){.drive = drive},
                   axis == 0 ? name : NO_INDEX);
        builder->rows[builder->count - 1].solved = true;
        builder->rows[builder->count - 1].round = axis == 0;
    }
}

static uint32_t find_shape(JointBuilder *builder, const JointShape *shape) {
    Joints *joints = builder->joints;
    for (uint32_t i = 0; i < joints->shapes.count; i++)
        if (memcmp(&joints->shapes.items[i], shape, sizeof *shape) == 0) return i;
    builder->failed |= !ARRAY_PUSH(joints->shapes, *shape);
    return (uint32_t)joints->shapes.count - 1;
}

// Appends the rows of one rank to the shape: 0 locked, 1 solved, 2 reported.
static uint8_t take_rows(JointBuilder *builder, JointShape *shape, int rank) {
    Joints *joints = builder->joints;
    for (uint32_t i = 0; i < builder->count; i++) {
        if ((builder->rows[i].locked ? 0 : builder->rows[i].solved ? 1 : 2) != rank) continue;
        if (builder->rows[i].round) shape->round_drive = shape->count;
        shape->rows[shape->count++] = builder->rows[i].kind;
        if (rank == 0) continue;
        if (builder->rows[i].axis != NO_INDEX)
            joints->list[builder->joint].axis_rows[builder->rows[i].axis] = (uint32_t)joints->rows.count;
        builder->failed |= !ARRAY_PUSH(joints->rows, builder->rows[i].row);
    }
    return shape->count;
}

// Returns the length of the arm, which counts for nothing on a body that cannot be pushed.
static float attach(const JointBuilder *builder, JointBlock *block, int side, uint32_t index, WorldPose frame) {
    const Scene *scene = builder->joints->scene;
    bool fixed = index == NO_INDEX || index < scene->static_count;
    block->bodies[side] = fixed ? (uint32_t)scene->bodies.count : index;
    block->fixed_anchors[side] = frame.position;
    const Body *body = &builder->bodies[block->bodies[side]];
    WorldPose pose = fixed ? (WorldPose){frame.position, QUAT_IDENTITY} : body_pose(body);
    Vec3 anchor = vec3_from(world_pose_unapply(pose, frame.position));
    *(side ? &block->anchor_b : &block->anchor_a) = anchor;
    *(side ? &block->frame_b : &block->frame_a) =
        quat_normalize(quat_mul(quat_inverse(pose.orientation), frame.orientation));
    return body->kind == BODY_DYNAMIC ? float_max(vec3_length(anchor), body->size / 2) : 0;
}

void joint_end_block(JointBuilder *builder) {
    Joints *joints = builder->joints;
    const SceneJoint *source = &joints->scene->joints.items[builder->joint];
    JointBlock block = {.target = builder->target,
                        .astray = 1,
                        .most_impulse = source->break_force * source->break_duration,
                        .most_moment = source->break_torque * source->break_duration,
                        .joint = builder->joint,
                        .first_row = (uint32_t)joints->rows.count};
    JointShape shape = {.round_drive = BLOCK_ROWS};
    shape.locked = take_rows(builder, &shape, 0);
    shape.solved = take_rows(builder, &shape, 1);
    take_rows(builder, &shape, 2);
    block.shape = find_shape(builder, &shape);
    if (!builder->failed) joints_review_block(joints, &block);

    float arm_a = attach(builder, &block, 0, source->bodies[0], builder->frame_a);
    float arm_b = attach(builder, &block, 1, source->bodies[1],
                         (WorldPose){builder->anchor_b, source->frame.orientation});
    float size = arm_a + arm_b + vec3_length(dvec3_difference(builder->anchor_b, source->frame.position));
    block.size = size > 0 ? size : 1;
    builder->failed |= !ARRAY_PUSH(joints->blocks, block);
    joints->list[builder->joint].block_count++;
    builder->count = 0;
}
