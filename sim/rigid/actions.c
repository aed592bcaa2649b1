#include "sim/rigid/actions.h"

#include "sim/base/sort.h"
#include "sim/rigid/kinematic.h"
#include "sim/rigid/state.h"

static Vec3 action_arm(const Rigid *rigid, const Action *action, uint32_t target) {
    uint32_t carrier = rigid_carrier(rigid, target);
    const Body *body = &rigid->bodies[carrier];
    if (action->has_position) return dvec3_difference(action->pose.position, body->center);
    return carrier == target ? (Vec3){0, 0, 0} : quat_rotate(body->orientation, rigid->frames[target].position);
}

// Called before and after a change that the solver did not make: whatever is near wakes, and its pairs with the
// body start afresh.
static bool disturb(Rigid *rigid, uint32_t index) {
    if (!sleep_wake(rigid, index) || !sleep_wake_around(rigid, index) || !proxies_look_again(rigid, index))
        return false;
    if (rigid->bodies[index].jumped) return true;
    rigid->bodies[index].jumped = true;
    return ARRAY_PUSH(rigid->jumped, index);
}

bool actions_teleport(Rigid *rigid, uint32_t index, WorldPose pose) {
    Body *body = &rigid->bodies[index];
    if (!disturb(rigid, index)) return false;
    pose = body_pose_for(rigid->frames[index], pose);
    rigid->records[index].teleport_step = rigid->step + 1;
    rigid->records[index].travel = rigid->records[index].turn = (Vec3){0, 0, 0};
    body->center = pose.position;
    body->orientation = rigid->records[index].start_orientation = pose.orientation;
    return proxies_reset(rigid, index) && disturb(rigid, index);
}

// A body that is taken off its path stops, as the path was all its velocity.
static bool teleport(Rigid *rigid, uint32_t index, const Action *action) {
    Body *body = &rigid->bodies[index];
    WorldPose pose = world_pose_mul(body_pose(body), rigid->frames[index]);
    if (action->has_position) pose.position = action->pose.position;
    if (action->has_orientation) pose.orientation = action->pose.orientation;
    if (rigid->scene->bodies.items[index].path.count && !rigid->records[index].off_path)
        body->velocity = body->angular_velocity = (Vec3){0, 0, 0};
    rigid->records[index].off_path = true;
    return actions_teleport(rigid, index, pose);
}

static bool become(Rigid *rigid, uint32_t index, BodyKind kind) {
    Body *body = &rigid->bodies[index];
    IndexArray *list = &rigid->kinematic;
    if (body->kind == kind) return true;
    if (!disturb(rigid, index)) return false;
    body_set_kind(body, &rigid->scene->bodies.items[index], kind);
    joints_find_owners(rigid, index);
    rigid->records[index].off_path = true;

    rigid->clock.ticks[index] = kind == BODY_DYNAMIC && body->active ? 0 : NO_TICK;
    if (kind == BODY_KINEMATIC) return ARRAY_PUSH(*list, index) && sort_merge_tail(list, list->count - 1);
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i] != index) list->items[kept++] = list->items[i];
    list->count = kept;
    return body->disabled || (sleep_activate(rigid, index) && disturb(rigid, index));
}

// A disabled body keeps its velocity for its return. One on a path comes back where the path is by then.
static bool enable(Rigid *rigid, uint32_t index, bool enabled) {
    Body *body = &rigid->bodies[index];
    const ScenePath *path = &rigid->scene->bodies.items[index].path;
    if (body->disabled != enabled) return true;
    if (!disturb(rigid, index)) return false;
    body->disabled = !enabled;
    joints_find_owners(rigid, index);
    if (!enabled) {
        sleep_deactivate(rigid, index);
        return true;
    }
    if (path->count && !rigid->records[index].off_path &&
        !actions_teleport(rigid, index, path_pose(path, rigid->step / rigid->scene->rate)))
        return false;
    return (body->kind != BODY_DYNAMIC || sleep_activate(rigid, index)) && disturb(rigid, index);
}

// A kinematic body takes velocities, which take it off its path, and no impulses.
static bool change_velocity(Rigid *rigid, uint32_t target, const Action *action) {
    uint32_t index = rigid_carrier(rigid, target);
    Body *body = &rigid->bodies[index];
    Vec3 zero = {0, 0, 0};
    if (!sleep_wake(rigid, index)) return false;
    body->carry = zero;
    joints_refresh_rates(rigid, index);
    switch (action->kind) {
    case ACTION_IMPULSE:
        body_apply_impulse(body, action->vector, vec3_cross(action_arm(rigid, action, target), action->vector));
        return true;
    case ACTION_ANGULAR_IMPULSE:
        body_apply_impulse(body, zero, action->vector);
        return true;
    case ACTION_VELOCITY_CHANGE:
        body->velocity = vec3_add(body->velocity, action->vector);
        break;
    case ACTION_VELOCITY:
        body->velocity = action->vector;
        break;
    default:
        body->angular_velocity = action->vector;
        break;
    }
    rigid->records[index].off_path = true;
    joints_note_velocity(rigid, index);
    body_obey_locks(body);
    return true;
}

static bool apply_to_body(Rigid *rigid, uint32_t index, const Action *action) {
    const Body *body = &rigid->bodies[index];
    switch (action->kind) {
    case ACTION_TELEPORT:
        return teleport(rigid, index, action);
    case ACTION_BECOME_KINEMATIC:
        return become(rigid, index, BODY_KINEMATIC);
    case ACTION_BECOME_DYNAMIC:
        return become(rigid, index, BODY_DYNAMIC);
    case ACTION_SLEEP:
        return body->kind != BODY_DYNAMIC || !body->active || sleep_begin(rigid, &index, 1);
    case ACTION_WAKE:
        return sleep_wake(rigid, index);
    case ACTION_ENABLE:
    case ACTION_DISABLE:
        return enable(rigid, index, action->kind == ACTION_ENABLE);
    default:
        return change_velocity(rigid, index, action);
    }
}

static bool set_gravity(Rigid *rigid, Vec3 gravity) {
    rigid->gravity = gravity;
    for (uint32_t i = rigid->scene->static_count; i < rigid->scene->bodies.count; i++)
        if (!sleep_wake(rigid, i)) return false;
    return true;
}

bool actions_apply(Rigid *rigid, const Action *action) {
    if (action->kind == ACTION_GRAVITY) return set_gravity(rigid, action->vector);
    if (action->kind <= ACTION_TORQUE)
        return ARRAY_PUSH(rigid->lasting, (uint32_t)(action - rigid->scene->timeline.items));
    for (uint32_t i = 0; action->kind <= ACTION_DISABLE && i < action->targets.count; i++) {
        if (!apply_to_body(rigid, action->targets.items[i], action)) return false;
        rigid->hash += rigid_rehash(rigid, rigid_carrier(rigid, action->targets.items[i]));
    }
    return true;
}

static void add_force(Body *body, const Action *action, Vec3 arm, float mass) {
    if (action->kind == ACTION_TORQUE) {
        body->torque = vec3_add(body->torque, action->vector);
        return;
    }
    Vec3 force = vec3_scale(action->vector, action->kind == ACTION_ACCELERATION ? mass : 1);
    body->force = vec3_add(body->force, force);
    body->torque = vec3_add(body->torque, vec3_cross(arm, force));
}

bool actions_add_forces(Rigid *rigid) {
    for (size_t i = 0; i < rigid->lasting.count; i++) {
        const Action *action = &rigid->scene->timeline.items[rigid->lasting.items[i]];
        for (uint32_t k = 0; k < action->targets.count; k++) {
            uint32_t index = rigid_carrier(rigid, action->targets.items[k]);
            if (!sleep_wake(rigid, index)) return false;
            add_force(&rigid->bodies[index], action, action_arm(rigid, action, action->targets.items[k]),
                      rigid->scene->bodies.items[index].mass.mass);
        }
    }
    return true;
}

// A body that a force acts on is kept from falling asleep, however slowly it moves.
void actions_clear_forces(Rigid *rigid) {
    while (rigid->loaded.count) {
        Body *body = &rigid->bodies[rigid->loaded.items[--rigid->loaded.count]];
        body->force = body->torque = (Vec3){0, 0, 0};
    }
    size_t kept = 0;
    for (size_t i = 0; i < rigid->lasting.count; i++) {
        const Action *action = &rigid->scene->timeline.items[rigid->lasting.items[i]];
        for (uint32_t k = 0; k < action->targets.count; k++) {
            uint32_t index = rigid_carrier(rigid, action->targets.items[k]);
            rigid->bodies[index].force = rigid->bodies[index].torque = (Vec3){0, 0, 0};
            rigid->records[index].rest.time = 0;
        }
        if (rigid->step + 1 < action->until) rigid->lasting.items[kept++] = rigid->lasting.items[i];
    }
    rigid->lasting.count = kept;
}
