#include "sim/joints/builder.h"

#include <string.h>

#include "sim/rigid/state.h"

// The bounce threshold in radians a second, for each metre a second of the scene's.
static const float ANGULAR_BOUNCE_SHARE = 0.5F;
// A joint's stretch is judged against its arms, up to this many metres.
static const float LARGEST_SIZE = 1;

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

void joint_set_drive(FreeRow *row, JointDrive drive) {
    row->drive_spring = drive.spring;
    row->velocity = drive.enabled ? drive.velocity : 0;
    row->position = drive.position;
    row->max_force = drive.enabled ? bounded(drive.max_force) : 0;
    row->min_force = -row->max_force;
}

FreeRow *joint_free(JointBuilder *builder, RowKind kind, const JointAxis *axis, uint32_t name) {
    uint32_t index = add_row(builder, kind);
    const JointLimit *limit = &axis->limit;
    FreeRow *row = &builder->rows[index].row;
    builder->rows[index].axis = name;
    builder->rows[index].solved =
        limit->enabled || axis->drive.enabled || (name != NO_INDEX && builder->driven_axes >> name & 1);
    row->lower = limit->enabled ? bounded(limit->lower) : -JOINT_UNBOUNDED;
    row->upper = limit->enabled ? bounded(limit->upper) : JOINT_UNBOUNDED;
    row->restitution = limit->restitution;
    row->bounce_speed = builder->rigid->scene->solver.bounce_threshold *
                        (kind.measure >= MEASURE_TURN ? ANGULAR_BOUNCE_SHARE : 1);
    row->limit_spring = limit->spring;
    row->rate = JOINT_UNBOUNDED;
    joint_set_drive(row, axis->drive);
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
    Joints *joints = &builder->rigid->joints;
    for (uint32_t i = 0; i < joints->shapes.count; i++)
        if (memcmp(&joints->shapes.items[i], shape, sizeof *shape) == 0) return i;
    builder->failed |= !ARRAY_PUSH(joints->shapes, *shape);
    return (uint32_t)joints->shapes.count - 1;
}

// Appends the rows of one rank to the shape: 0 locked, 1 solved, 2 reported.
static uint8_t take_rows(JointBuilder *builder, JointShape *shape, int rank) {
    Joints *joints = &builder->rigid->joints;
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
static float attach(const Rigid *rigid, JointBlock *block, int side, uint32_t body, WorldPose frame) {
    bool fixed = body == NO_INDEX || body < rigid->scene->static_count;
    block->bodies[side] = fixed ? rigid_world_body(rigid) : body;
    block->fixed_anchors[side] = frame.position;
    WorldPose pose = fixed ? (WorldPose){frame.position, QUAT_IDENTITY} : body_pose(&rigid->bodies[body]);
    Vec3 anchor = vec3_from(world_pose_unapply(pose, frame.position));
    *(side ? &block->anchor_b : &block->anchor_a) = anchor;
    *(side ? &block->frame_b : &block->frame_a) =
        quat_normalize(quat_mul(quat_inverse(pose.orientation), frame.orientation));
    return !fixed && rigid->bodies[body].kind == BODY_DYNAMIC
               ? float_max(vec3_length(anchor), rigid->bodies[body].size / 2)
               : 0;
}

// A kinematic body may become dynamic, and is weighed as it then would be.
static void note_joint(const Rigid *rigid, uint32_t index, Vec3 anchor, float size) {
    Body *body = &rigid->bodies[index], loose = *body;
    if (body->kind == BODY_KINEMATIC && body->mass > 0)
        body_set_kind(&loose, &rigid->scene->bodies.items[index], BODY_DYNAMIC);
    Vec3 square = vec3_mul(anchor, anchor),
         levers = {square.y + square.z, square.z + square.x, square.x + square.y};
    float response = vec3_largest(loose.inverse_mass) + vec3_largest(vec3_mul(levers, loose.inverse_inertia));
    body->span = float_max(body->span, size);
    body->frailty = float_max(body->frailty, response / size);
}

void joint_end_block(JointBuilder *builder) {
    Rigid *rigid = builder->rigid;
    const SceneJoint *source = &rigid->scene->joints.items[builder->joint];
    JointBlock block = {.target = builder->target,
                        .astray = 1,
                        .breakable = source->break_force < INFINITY || source->break_torque < INFINITY,
                        .joint = builder->joint,
                        .first_row = (uint32_t)rigid->joints.rows.count};
    JointShape shape = {.round_drive = BLOCK_ROWS};
    shape.locked = take_rows(builder, &shape, 0);
    shape.solved = take_rows(builder, &shape, 1);
    take_rows(builder, &shape, 2);
    int turns = 0;
    for (int i = 0; i < shape.locked; i++) turns += shape.rows[i].measure >= MEASURE_TURN;
    shape.welded = turns >= 3;
    block.shape = find_shape(builder, &shape);
    JointLoad load = {.breakable = block.breakable};
    for (uint32_t i = 0; i < builder->count; i++) {
        load.motorized |= builder->rows[i].row.velocity != 0;
        load.bouncy |= builder->rows[i].row.restitution > 0;
    }
    float arm_a = attach(rigid, &block, 0, source->bodies[0], source->frame);
    float arm_b =
        attach(rigid, &block, 1, source->bodies[1], (WorldPose){builder->anchor_b, source->frame.orientation});
    float size = arm_a + arm_b + vec3_length(dvec3_difference(builder->anchor_b, source->frame.position));
    block.size = size > 0 ? float_min(size, LARGEST_SIZE) : LARGEST_SIZE;
    for (int side = 0; side < 2; side++)
        note_joint(rigid, block.bodies[side], side ? block.anchor_b : block.anchor_a, block.size);
    builder->failed |= !ARRAY_PUSH(rigid->joints.blocks, block) || !ARRAY_PUSH(rigid->joints.loads, load);
    rigid->joints.list[builder->joint].block_count++;
    builder->count = 0;
}
