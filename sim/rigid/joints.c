#include "sim/rigid/joints.h"

#include <assert.h>

#include "sim/math/functions.h"
#include "sim/rigid/crushing.h"
#include "sim/rigid/state.h"

enum { BLOCKS_AHEAD = 16 };

static bool is_coupling(const Rigid *rigid, uint32_t joint) {
    return joint_is_coupling(rigid->scene->joints.items[joint].kind);
}

// The distinct bodies of a joint, static ones included but not the world. Returns their count.
static uint32_t joint_bodies(const Rigid *rigid, uint32_t joint, uint32_t bodies[COUPLING_BODIES]) {
    const SceneJoint *joints = rigid->scene->joints.items;
    uint32_t count = 0;
    for (int i = 0; i < (is_coupling(rigid, joint) ? COUPLING_BODIES : 2); i++) {
        uint32_t body =
            joints[is_coupling(rigid, joint) ? joints[joint].coupling.joints[i / 2] : joint].bodies[i % 2];
        bool seen = body == NO_INDEX;
        for (uint32_t k = 0; k < count; k++) seen |= bodies[k] == body;
        if (!seen) bodies[count++] = body;
    }
    return count;
}

static bool index_by_body(Rigid *rigid) {
    JointRecords *joints = &rigid->joint_records;
    size_t body_count = rigid->scene->bodies.count;
    uint32_t *first = joints->first_of_body = memory_allocate(body_count + 2, sizeof *first),
             bodies[COUPLING_BODIES];
    joints->of_body = memory_allocate(rigid->scene->joints.count, COUPLING_BODIES * sizeof *joints->of_body);
    if (!first || !joints->of_body) return false;
    for (uint32_t joint = 0; joint < rigid->scene->joints.count; joint++)
        for (uint32_t i = joint_bodies(rigid, joint, bodies); i-- > 0;) first[bodies[i] + 2]++;
    for (size_t body = 0; body < body_count; body++) first[body + 2] += first[body + 1];
    for (uint32_t joint = 0; joint < rigid->scene->joints.count; joint++)
        for (uint32_t i = joint_bodies(rigid, joint, bodies); i-- > 0;)
            joints->of_body[first[bodies[i] + 1]++] = joint;
    return true;
}

// The timeline may give a drive a spring.
static bool may_have_springs(const Joints *joints, uint32_t index) {
    const Joint *joint = &joints->list[index];
    for (uint32_t i = 0; i < joint->block_count; i++) {
        const JointBlock *block = &joints->blocks.items[joint->first_block + i];
        const JointShape *shape = &joints->shapes.items[block->shape];
        for (uint32_t k = 0; k + shape->locked < shape->solved; k++) {
            const FreeRow *row = &joints->rows.items[block->first_row + k];
            if (joints->scene->timeline.count || row->limit_spring.stiffness + row->drive_spring.stiffness > 0)
                return true;
        }
    }
    return false;
}

// Marks the joints of a block on the way out from a body that is held, and queues the bodies that they reach.
static void reach_out(Rigid *rigid, uint32_t index, bool *reached, IndexArray *queue) {
    const Joint *joint = &rigid->joints.list[index];
    JointBlock *block = &rigid->joints.blocks.items[joint->first_block];
    if (joint->block_count == 0 || block->soft || reached[block->bodies[0]] == reached[block->bodies[1]])
        return;
    uint32_t body = block->bodies[reached[block->bodies[0]]];
    reached[body] = true;
    queue->items[queue->count++] = body;
    block->detour = false;
}

// Loads mostly take the shortest ways to a support, so the trees of joints, which are solved exactly, are to
// follow those. A search by breadth finds them.
static bool find_detours(Rigid *rigid) {
    const JointRecords *records = &rigid->joint_records;
    size_t count = rigid->scene->bodies.count + 1;
    bool *reached = memory_allocate(count, sizeof *reached);
    IndexArray queue = {0};
    bool done = reached && ARRAY_RESERVE(queue, count);
    for (size_t i = 0; done && i < count; i++) reached[i] = rigid->bodies[i].kind != BODY_DYNAMIC;
    for (size_t i = 0; i < rigid->joints.blocks.count; i++) rigid->joints.blocks.items[i].detour = true;
    for (uint32_t i = 0; done && i < rigid->scene->joints.count; i++) {
        const JointBlock *block = &rigid->joints.blocks.items[rigid->joints.list[i].first_block];
        if (rigid->joints.list[i].block_count > 0 && (rigid->bodies[block->bodies[0]].kind != BODY_DYNAMIC ||
                                                      rigid->bodies[block->bodies[1]].kind != BODY_DYNAMIC))
            reach_out(rigid, i, reached, &queue);
    }
    for (size_t i = 0; i < queue.count; i++)
        for (uint32_t k = records->first_of_body[queue.items[i]];
             k < records->first_of_body[queue.items[i] + 1]; k++)
            reach_out(rigid, records->of_body[k], reached, &queue);
    free(reached);
    ARRAY_FREE(queue);
    return done;
}

// A joint is out of use once it or a joint that it couples is broken, and while one of its bodies is disabled.
static uint32_t find_owner(const Rigid *rigid, uint32_t index) {
    const JointRecord *list = rigid->joint_records.list;
    const uint32_t *coupled = rigid->scene->joints.items[index].coupling.joints;
    bool couples = is_coupling(rigid, index);
    if (list[index].broken || (couples && (list[coupled[0]].broken || list[coupled[1]].broken)))
        return NO_INDEX;
    uint32_t named[COUPLING_BODIES], first = rigid->joints.list[index].first_block;
    for (uint32_t i = joint_bodies(rigid, index, named); i-- > 0;)
        if (rigid->bodies[named[i]].disabled) return NO_INDEX;
    const uint32_t *bodies =
        couples ? rigid->joints.couplings.items[first].bodies : rigid->joints.blocks.items[first].bodies;
    for (int i = 0; i < (couples ? COUPLING_BODIES : 2); i++)
        if (rigid->bodies[bodies[i]].kind == BODY_DYNAMIC) return bodies[i];
    return NO_INDEX;
}

void joints_find_owners(Rigid *rigid, uint32_t body) {
    JointRecords *records = &rigid->joint_records;
    for (uint32_t i = records->first_of_body[body]; i < records->first_of_body[body + 1]; i++) {
        uint32_t index = records->of_body[i], before = records->owners[index];
        records->owners[index] = find_owner(rigid, index);
        if (before == NO_INDEX && records->owners[index] != NO_INDEX && is_coupling(rigid, index))
            coupling_engage(&rigid->joints,
                            &rigid->joints.couplings.items[rigid->joints.list[index].first_block]);
    }
}

uint32_t joints_owner(const Rigid *rigid, uint32_t index) {
    assert(rigid->joint_records.owners[index] == find_owner(rigid, index));
    return rigid->joint_records.owners[index];
}

bool joints_create_records(Rigid *rigid) {
    JointRecords *records = &rigid->joint_records;
    records->list = memory_allocate(rigid->scene->joints.count, sizeof *records->list);
    records->owners = memory_allocate(rigid->scene->joints.count, sizeof *records->owners);
    if (!records->list || !records->owners || !index_by_body(rigid) || !find_detours(rigid)) return false;
    for (uint32_t i = 0; i < rigid->scene->joints.count; i++) {
        const SceneJoint *source = &rigid->scene->joints.items[i];
        bool breakable = source->break_force < INFINITY || source->break_torque < INFINITY;
        bool asks = source->collides_if_apart && source->bodies[0] != NO_INDEX && source->bodies[1] != NO_INDEX;
        records->list[i] = (JointRecord){.window = breakable ? (uint32_t)records->windows.count : NO_INDEX,
                                         .collides = asks ? !exclusions_touch_at_start(rigid, source->bodies)
                                                          : source->collide};
        records->has_glue |= source->glue != NULL;
        if (breakable && !ARRAY_PUSH(records->windows, (LoadWindow){0})) return false;
        uint32_t row = rigid->joints.list[i].axis_rows[AXIS_X];
        if (row != NO_INDEX && rigid->joints.rows.items[row].armature > 0 && !ARRAY_PUSH(records->geared, i))
            return false;
        if (may_have_springs(&rigid->joints, i) && !ARRAY_PUSH(records->sprung, i)) return false;
    }
    for (uint32_t i = 0; i < rigid->scene->joints.count; i++) records->owners[i] = find_owner(rigid, i);
    return !rigid->workers[0].failed;
}

void joints_free_records(JointRecords *records) {
    free(records->list);
    free(records->owners);
    free(records->first_of_body);
    free(records->of_body);
    ARRAY_FREE(records->windows);
    ARRAY_FREE(records->sprung);
    ARRAY_FREE(records->geared);
    ARRAY_FREE(records->listed);
}

bool joints_snapshot_records(Rigid *rigid, Snapshot *snapshot) {
    JointRecords *records = &rigid->joint_records;
    return snapshot_bytes(snapshot, records->list, rigid->scene->joints.count * sizeof *records->list) &&
           snapshot_bytes(snapshot, records->owners, rigid->scene->joints.count * sizeof *records->owners) &&
           SNAPSHOT_ARRAY(snapshot, records->windows);
}

// The shorter of the two bodies' lists is searched, as a hub may have thousands of joints.
bool joints_forbid_contact(const Rigid *rigid, uint32_t a, uint32_t b) {
    const uint32_t *first = rigid->joint_records.first_of_body;
    bool search_a = first[a + 1] - first[a] < first[b + 1] - first[b];
    uint32_t own = search_a ? a : b, other = search_a ? b : a;
    for (uint32_t i = first[own]; i < first[own + 1]; i++) {
        uint32_t index = rigid->joint_records.of_body[i];
        const SceneJoint *joint = &rigid->scene->joints.items[index];
        if (is_coupling(rigid, index) || rigid->joint_records.list[index].collides ||
            rigid->joint_records.list[index].broken)
            continue;
        if (joint->bodies[0] == other || joint->bodies[1] == other) return true;
    }
    return false;
}

static bool wake_joint(Rigid *rigid, uint32_t joint, bool only_sleepers) {
    uint32_t bodies[COUPLING_BODIES];
    for (uint32_t i = joint_bodies(rigid, joint, bodies); i-- > 0;)
        if (!(only_sleepers && rigid->bodies[bodies[i]].active) && !sleep_wake(rigid, bodies[i])) return false;
    return true;
}

bool joints_wake_partners(Rigid *rigid, uint32_t body) {
    const JointRecords *joints = &rigid->joint_records;
    for (uint32_t i = joints->first_of_body[body]; i < joints->first_of_body[body + 1]; i++)
        if (!joints->list[joints->of_body[i]].broken && !wake_joint(rigid, joints->of_body[i], true))
            return false;
    return true;
}

void joints_note_velocity(Rigid *rigid, uint32_t body) {
    const JointRecords *records = &rigid->joint_records;
    for (uint32_t i = records->first_of_body[body]; i < records->first_of_body[body + 1]; i++) {
        uint32_t row = rigid->joints.list[records->of_body[i]].axis_rows[AXIS_X];
        if (row != NO_INDEX)
            rigid->joints.rows.items[row].rate_is_stale = rigid->joints.rows.items[row].armature > 0;
    }
}

void joints_refresh_rates(Rigid *rigid, uint32_t body) {
    const JointRecords *records = &rigid->joint_records;
    Joints *joints = &rigid->joints;
    for (uint32_t i = records->first_of_body[body]; i < records->first_of_body[body + 1]; i++) {
        const Joint *joint = &joints->list[records->of_body[i]];
        FreeRow *row =
            joint->axis_rows[AXIS_X] == NO_INDEX ? NULL : &joints->rows.items[joint->axis_rows[AXIS_X]];
        if (!row || !row->rate_is_stale) continue;
        row->rate = joints_axis_rate(joints, rigid->bodies, &joints->blocks.items[joint->first_block], AXIS_X);
        row->rate_is_stale = false;
    }
}

void joints_note_jump(Rigid *rigid, uint32_t body) {
    const JointRecords *records = &rigid->joint_records;
    joints_note_velocity(rigid, body);
    for (uint32_t i = records->first_of_body[body]; i < records->first_of_body[body + 1]; i++) {
        const Joint *joint = &rigid->joints.list[records->of_body[i]];
        for (uint32_t k = 0; k < joint->block_count; k++)
            rigid->joints.blocks.items[joint->first_block + k].astray = 1;
    }
}

static bool list_joint(const Rigid *rigid, uint32_t index, uint32_t body, ConstraintArray *listed) {
    const Joint *joint = &rigid->joints.list[index];
    if (joints_owner(rigid, index) != body) return true;
    if (joint->block_count == 0)
        return ARRAY_PUSH(
            *listed,
            (Constraint){.a = body, .b = body, .item = joint->first_block, .kind = CONSTRAINT_COUPLING});
    for (uint32_t i = joint->first_block; i < joint->first_block + joint->block_count; i++) {
        const JointBlock *block = &rigid->joints.blocks.items[i];
        if (i + BLOCKS_AHEAD < rigid->joints.blocks.count) prefetch_line(&block[BLOCKS_AHEAD].shape);
        if (!ARRAY_PUSH(*listed, (Constraint){.a = block->bodies[0],
                                              .b = block->bodies[1],
                                              .item = i,
                                              .kind = (CONSTRAINT_FIRST_JOINT + block->shape) & 0x7ffffff,
                                              .detour = block->detour}))
            return false;
    }
    return true;
}

bool joints_list_constraints(Rigid *rigid) {
    JointRecords *records = &rigid->joint_records;
    records->listed.count = 0;
    if (!ARRAY_RESERVE(records->listed, 1)) return false;
    for (size_t i = 0; rigid->scene->joints.count && i < rigid->clock.due.count; i++) {
        uint32_t body = rigid->clock.due.items[i];
        for (uint32_t k = records->first_of_body[body]; k < records->first_of_body[body + 1]; k++)
            if (!list_joint(rigid, records->of_body[k], body, &records->listed)) return false;
    }
    return true;
}

// Its bodies may collide from now on, so their pairs are looked for again.
static bool break_joint(Rigid *rigid, uint32_t index, uint32_t reported_at) {
    JointRecord *record = &rigid->joint_records.list[index];
    if (record->broken) return true;
    record->broken = true;
    record->broken_at = reported_at;
    rigid->islands.same_members = false;
    uint32_t bodies[COUPLING_BODIES], count = joint_bodies(rigid, index, bodies);
    // A coupling has all the bodies of its joints, so the shortest of their lists will do.
    const uint32_t *first = rigid->joint_records.first_of_body;
    uint32_t least = bodies[0];
    for (uint32_t i = 1; i < count; i++)
        if (first[bodies[i] + 1] - first[bodies[i]] < first[least + 1] - first[least]) least = bodies[i];
    joints_find_owners(rigid, least);
    for (uint32_t i = count; i-- > 0;)
        if (!sleep_wake(rigid, bodies[i]) || !proxies_look_again(rigid, bodies[i])) return false;
    return rigid_add_event(rigid, (Event){EVENT_JOINT_BREAK, index, NO_INDEX,
                                          reported_at == NO_INDEX ? 0 : vec3_length(record->total.linear)});
}

bool joints_break_overloaded(Rigid *rigid) {
    for (const RigidWorker *worker = rigid->workers; worker < rigid->workers + rigid->worker_count; worker++)
        for (size_t i = 0; i < worker->broken.count; i++) crushing_note_break(rigid, worker->broken.items[i]);
    for (RigidWorker *worker = rigid->workers; worker < rigid->workers + rigid->worker_count; worker++)
        while (worker->broken.count)
            if (!break_joint(rigid, worker->broken.items[--worker->broken.count], rigid->step + 1))
                return false;
    return true;
}

bool joints_apply(Rigid *rigid, const Action *action) {
    rigid->islands.same_members = false;
    for (uint32_t i = 0; i < action->targets.count; i++) {
        uint32_t index = action->targets.items[i];
        if (action->kind != ACTION_BREAK) joints_set_drive(&rigid->joints, index, action);
        if (!(action->kind != ACTION_BREAK ? wake_joint(rigid, index, false)
                                           : break_joint(rigid, index, NO_INDEX)))
            return false;
    }
    return true;
}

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
    row->value += vec3_dot(axis, kind == JOINT_REVOLUTE ? vec3_sub(b->stride_turn, a->stride_turn)
                                                        : vec3_sub(b->stride_travel, a->stride_travel));
    float turns = kind == JOINT_REVOLUTE ? floorf(row->value / (float)(2 * MATH_PI) + 0.5F) : 0;
    row->value = (float)((double)row->value - 2 * MATH_PI * (double)turns);
    row->turns += turns;
}

void joints_follow_kinematic(Rigid *rigid) {
    const JointRecords *records = &rigid->joint_records;
    for (size_t i = 0; rigid->scene->joints.count && i < rigid->kinematic.count; i++) {
        uint32_t body = rigid->kinematic.items[i];
        for (uint32_t k = records->first_of_body[body];
             rigid->bodies[body].active && k < records->first_of_body[body + 1]; k++)
            follow(rigid, records->of_body[k], body);
    }
}
