#include "sim/joints/joints.h"

#include "sim/joints/builder.h"
#include "sim/rigid/state.h"

// Gears and racks have no blocks of their own.
static JointDescriber *const DESCRIBERS[JOINT_KIND_COUNT] = {
    [JOINT_FIXED] = joint_describe_fixed,         [JOINT_DISTANCE] = joint_describe_distance,
    [JOINT_SPHERICAL] = joint_describe_spherical, [JOINT_REVOLUTE] = joint_describe_revolute,
    [JOINT_PRISMATIC] = joint_describe_prismatic, [JOINT_D6] = joint_describe_d6,
    [JOINT_CONTACT] = joint_describe_contact,     [JOINT_CUSTOM] = joint_describe_custom,
};

static bool is_coupling(const Rigid *rigid, uint32_t joint) {
    return !DESCRIBERS[rigid->scene->joints.items[joint].kind];
}

// The name of the row that an ACTION_DRIVE sets.
static uint32_t driven_axis(const Rigid *rigid, uint32_t joint, const Action *action) {
    return rigid->scene->joints.items[joint].kind == JOINT_D6 ? action->axis : AXIS_X;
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
    Joints *joints = &rigid->joints;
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

static bool create_blocks(Rigid *rigid, uint32_t index, uint32_t driven_axes) {
    const SceneJoint *source = &rigid->scene->joints.items[index];
    Joint *joint = &rigid->joints.list[index];
    for (size_t axis = 0; axis < COUNT_OF(joint->axis_rows); axis++) joint->axis_rows[axis] = NO_INDEX;
    if ((source->break_force < INFINITY || source->break_torque < INFINITY) &&
        !ARRAY_PUSH(rigid->joints.breakable, index))
        return false;
    if (is_coupling(rigid, index)) return true;
    JointBuilder builder = {.rigid = rigid,
                            .joint = index,
                            .driven_axes = driven_axes,
                            .anchor_b = source->frame.position,
                            .target = QUAT_IDENTITY};
    joint->first_block = (uint32_t)rigid->joints.blocks.count;
    DESCRIBERS[source->kind](&builder, source);
    joint_end_block(&builder);
    return !builder.failed;
}

bool joints_create(Rigid *rigid) {
    const Scene *scene = rigid->scene;
    rigid->joints.list = memory_allocate(scene->joints.count, sizeof(Joint));
    uint32_t *driven_axes = memory_allocate(scene->joints.count, sizeof *driven_axes);
    bool done = rigid->joints.list && driven_axes && index_by_body(rigid);
    for (size_t i = 0; done && i < scene->timeline.count; i++) {
        const Action *action = &scene->timeline.items[i];
        for (uint32_t k = 0; action->kind == ACTION_DRIVE && k < action->targets.count; k++)
            driven_axes[action->targets.items[k]] |= 1U << driven_axis(rigid, action->targets.items[k], action);
    }
    for (uint32_t i = 0; done && i < scene->joints.count; i++) done = create_blocks(rigid, i, driven_axes[i]);
    for (uint32_t i = 0; done && i < scene->joints.count; i++)
        done = !is_coupling(rigid, i) || coupling_create(rigid, i);
    free(driven_axes);
    return done;
}

void joints_free(Joints *joints) {
    free(joints->list);
    free(joints->first_of_body);
    free(joints->of_body);
    ARRAY_FREE(joints->blocks);
    ARRAY_FREE(joints->loads);
    ARRAY_FREE(joints->rows);
    ARRAY_FREE(joints->shapes);
    ARRAY_FREE(joints->couplings);
    ARRAY_FREE(joints->breakable);
    ARRAY_FREE(joints->links);
}

bool joints_snapshot(Rigid *rigid, Snapshot *snapshot) {
    Joints *joints = &rigid->joints;
    return snapshot_bytes(snapshot, joints->list, rigid->scene->joints.count * sizeof *joints->list) &&
           SNAPSHOT_ARRAY(snapshot, joints->blocks) && SNAPSHOT_ARRAY(snapshot, joints->loads) &&
           SNAPSHOT_ARRAY(snapshot, joints->rows) && SNAPSHOT_ARRAY(snapshot, joints->couplings);
}

// The shorter of the two bodies' lists is searched, as a hub may have thousands of joints.
bool joints_forbid_contact(const Rigid *rigid, uint32_t a, uint32_t b) {
    const uint32_t *first = rigid->joints.first_of_body;
    bool search_a = first[a + 1] - first[a] < first[b + 1] - first[b];
    uint32_t own = search_a ? a : b, other = search_a ? b : a;
    for (uint32_t i = first[own]; i < first[own + 1]; i++) {
        uint32_t index = rigid->joints.of_body[i];
        const SceneJoint *joint = &rigid->scene->joints.items[index];
        if (is_coupling(rigid, index) || joint->collide || rigid->joints.list[index].broken) continue;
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
    const Joints *joints = &rigid->joints;
    for (uint32_t i = joints->first_of_body[body]; i < joints->first_of_body[body + 1]; i++)
        if (!joints->list[joints->of_body[i]].broken && !wake_joint(rigid, joints->of_body[i], true))
            return false;
    return true;
}

static void unsettle(Joints *joints, uint32_t body, float calm_time) {
    for (uint32_t i = joints->first_of_body[body]; i < joints->first_of_body[body + 1]; i++) {
        const Joint *joint = &joints->list[joints->of_body[i]];
        for (uint32_t k = 0; !joint->broken && k < joint->block_count; k++) {
            JointBlock *block = &joints->blocks.items[joint->first_block + k];
            block->astray = 1;
            block->calm_time = float_max(block->calm_time, calm_time);
        }
    }
}

void joints_note_jump(Joints *joints, uint32_t body) { unsettle(joints, body, 0); }

void joints_note_jolt(Joints *joints, uint32_t body) { unsettle(joints, body, JOINT_CALM_TIME); }

void joints_brace(Rigid *rigid, uint32_t body) {
    const Joints *joints = &rigid->joints;
    Body *own = &rigid->bodies[body];
    for (uint32_t i = joints->first_of_body[body]; i < joints->first_of_body[body + 1]; i++) {
        uint32_t bodies[COUPLING_BODIES], count = joint_bodies(rigid, joints->of_body[i], bodies);
        float speed = count == 1 ? vec3_length(own->velocity) : 0, nimblest = 0;
        for (uint32_t k = 0; k < count; k++) {
            const Body *other = &rigid->bodies[bodies[k]];
            speed = float_max(speed, vec3_distance(own->velocity, other->velocity));
            nimblest = float_max(nimblest, vec3_largest(other->inverse_inertia) * other->mass);
        }
        if (nimblest > 0 && !joints->list[joints->of_body[i]].broken)
            own->held_rate = float_max(own->held_rate, effort_rate_for_jerk(speed, 1 / sqrtf(nimblest)));
    }
}

// A joint is out of use once it or a joint that it couples is broken, and while one of its bodies is disabled.
// Otherwise its first dynamic body lists it. Returns that body, or NO_INDEX.
static uint32_t joint_owner(const Rigid *rigid, uint32_t index, const uint32_t *bodies, int count) {
    const Joint *list = rigid->joints.list;
    if (list[index].broken) return NO_INDEX;
    if (count == COUPLING_BODIES) {
        const uint32_t *coupled = rigid->scene->joints.items[index].coupling.joints;
        if (list[coupled[0]].broken || list[coupled[1]].broken) return NO_INDEX;
    }
    uint32_t owner = NO_INDEX, named[COUPLING_BODIES];
    for (uint32_t i = joint_bodies(rigid, index, named); i-- > 0;)
        if (rigid->bodies[named[i]].disabled) return NO_INDEX;
    for (int i = count; i-- > 0;)
        if (rigid->bodies[bodies[i]].kind == BODY_DYNAMIC) owner = bodies[i];
    return owner;
}

static bool list_joint(const Rigid *rigid, uint32_t index, uint32_t body, LinkArray *links) {
    const Joints *joints = &rigid->joints;
    const Joint *joint = &joints->list[index];
    if (joint->block_count == 0) {
        if (joint_owner(rigid, index, joints->couplings.items[joint->first_block].bodies, COUPLING_BODIES) !=
            body)
            return true;
        return ARRAY_PUSH(*links, (Link){body, body, joint->first_block, 0, LINK_COUPLING, 0});
    }
    const JointBlock *blocks = &joints->blocks.items[joint->first_block];
    if (joint_owner(rigid, index, blocks->bodies, 2) != body) return true;
    for (uint32_t i = 0; i < joint->block_count; i++)
        if (!ARRAY_PUSH(*links, (Link){blocks->bodies[0], blocks->bodies[1], joint->first_block + i, 0,
                                       LINK_FIRST_JOINT + blocks[i].shape, 0}))
            return false;
    return true;
}

bool joints_list_links(Rigid *rigid) {
    Joints *joints = &rigid->joints;
    joints->links.count = 0;
    for (size_t i = 0; rigid->scene->joints.count && i < rigid->active.count; i++) {
        uint32_t body = rigid->active.items[i];
        for (uint32_t k = joints->first_of_body[body]; k < joints->first_of_body[body + 1]; k++)
            if (!list_joint(rigid, joints->of_body[k], body, &joints->links)) return false;
    }
    return true;
}

bool joints_add_demand(const Joints *joints, const Link *link, Demand *demand) {
    if (link->kind == LINK_COUPLING) {
        demand->stretch_load = float_max(demand->stretch_load, joints->couplings.items[link->item].load);
        return false;
    }
    const JointLoad *load = &joints->loads.items[link->item];
    demand->stretch_load = float_max(demand->stretch_load, load->stretch);
    demand->bend_load = float_max(demand->bend_load, load->bend);
    demand->limit_load = float_max(demand->limit_load, load->limit);
    demand->weld_count += joints->shapes.items[link->kind - LINK_FIRST_JOINT].welded;
    demand->breakable |= load->breakable;
    demand->bounces |= load->bouncy && demand->body_count > 1;
    return load->motorized;
}

bool joints_is_in_use(const Rigid *rigid, uint32_t index) {
    const Joints *joints = &rigid->joints;
    uint32_t first = joints->list[index].first_block;
    return is_coupling(rigid, index)
               ? joint_owner(rigid, index, joints->couplings.items[first].bodies, COUPLING_BODIES) != NO_INDEX
               : joint_owner(rigid, index, joints->blocks.items[first].bodies, 2) != NO_INDEX;
}

// Its bodies may collide from now on, so their pairs are looked for again.
static bool break_joint(Rigid *rigid, uint32_t index, uint32_t reported_at) {
    Joint *joint = &rigid->joints.list[index];
    if (joint->broken) return true;
    joint->broken = true;
    joint->broken_at = reported_at;
    rigid->islands.same_members = false;
    uint32_t bodies[COUPLING_BODIES];
    for (uint32_t i = joint_bodies(rigid, index, bodies); i-- > 0;)
        if (!sleep_wake(rigid, bodies[i]) || !proxies_look_again(rigid, bodies[i])) return false;
    return rigid_add_event(rigid, (Event){EVENT_JOINT_BREAK, index, NO_INDEX,
                                          joints_state(rigid, index).force * rigid->step_time});
}

bool joints_break_overloaded(Rigid *rigid) {
    for (size_t i = 0; i < rigid->joints.breakable.count; i++) {
        uint32_t index = rigid->joints.breakable.items[i];
        const SceneJoint *source = &rigid->scene->joints.items[index];
        JointState state = joints_state(rigid, index);
        if ((state.force > source->break_force || state.torque > source->break_torque) &&
            !break_joint(rigid, index, rigid->step))
            return false;
    }
    return true;
}

static void set_drive(Rigid *rigid, uint32_t index, const Action *action) {
    Joints *joints = &rigid->joints;
    uint32_t axis = driven_axis(rigid, index, action), first = joints->list[index].axis_rows[axis];
    if (first == NO_INDEX) return;
    JointBlock *block = &joints->blocks.items[joints->list[index].first_block];
    JointDrive drive = action->drive;
    if (axis == AXIS_SLERP) {
        block->target = action->pose.orientation;
        drive.position = drive.velocity = 0;
    }
    for (uint32_t i = 0; i < (axis == AXIS_SLERP ? 3 : 1); i++)
        joint_set_drive(&joints->rows.items[first + i], drive);
    const JointShape *shape = &joints->shapes.items[block->shape];
    JointLoad *load = &joints->loads.items[block - joints->blocks.items];
    load->motorized = false;
    for (int i = 0; i < shape->solved - shape->locked; i++)
        load->motorized |= joints->rows.items[block->first_row + (uint32_t)i].velocity != 0;
}

bool joints_apply(Rigid *rigid, const Action *action) {
    for (uint32_t i = 0; i < action->targets.count; i++) {
        uint32_t index = action->targets.items[i];
        if (action->kind == ACTION_DRIVE) set_drive(rigid, index, action);
        if (!(action->kind == ACTION_DRIVE ? wake_joint(rigid, index, false)
                                           : break_joint(rigid, index, NO_INDEX)))
            return false;
    }
    return true;
}
