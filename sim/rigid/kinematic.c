#include "sim/rigid/kinematic.h"

#include "sim/math/functions.h"
#include "sim/rigid/actions.h"
#include "sim/rigid/state.h"

// From one pose to another, or the rate of that.
typedef struct Change {
    DVec3 travel;
    Vec3 turn;
} Change;

static Change change_between(WorldPose from, WorldPose to) {
    return (Change){dvec3_sub(to.position, from.position),
                    quat_to_rotation_vector(quat_mul(to.orientation, quat_inverse(from.orientation)))};
}

static Change change_add(Change sum, Change change, double scale) {
    return (Change){dvec3_add(sum.travel, dvec3_scale(change.travel, scale)),
                    vec3_add_scaled(sum.turn, change.turn, (float)scale)};
}

static bool path_is_closed(const ScenePath *path) {
    Change gap = change_between(path->keys[0].pose, path->keys[path->count - 1].pose);
    return path->loop && dvec3_length(gap.travel) < 1e-6 && vec3_length(gap.turn) < 1e-5F;
}

// The slope of the parabola through a key and its neighbours. A path that is not closed has its ends at rest.
static Change key_slope(const ScenePath *path, uint32_t key) {
    uint32_t last = path->count - 1;
    if ((key == 0 || key == last) && !path_is_closed(path)) return (Change){0};
    const PathKey *before = &path->keys[key == 0 ? last - 1 : key - 1],
                  *after = &path->keys[key == last ? 0 : key];
    double early = before[1].time - before[0].time, late = after[1].time - after[0].time;
    Change slope = change_add((Change){0}, change_between(before[0].pose, before[1].pose),
                              late / (early * (early + late)));
    return change_add(slope, change_between(after[0].pose, after[1].pose), early / (late * (early + late)));
}

// How many times a looping path has started again by `time`.
static double path_laps(const ScenePath *path, double time) {
    double start = path->keys[0].time, period = path->keys[path->count - 1].time - start;
    return path->loop && period > 0 && time > start ? ceil((time - start) / period - 1e-9) - 1 : 0;
}

WorldPose path_pose(const ScenePath *path, double time) {
    const PathKey *keys = path->keys;
    uint32_t low = 0, high = path->count - 1;
    time -= path_laps(path, time) * (keys[high].time - keys[0].time);
    if (time <= keys[low].time) return keys[low].pose;
    if (time >= keys[high].time) return keys[high].pose;
    while (high - low > 1) {
        uint32_t middle = low + (high - low) / 2;
        *(keys[middle].time <= time ? &low : &high) = middle;
    }
    double span = keys[high].time - keys[low].time, t = (time - keys[low].time) / span;
    Change change = change_add((Change){0}, change_between(keys[low].pose, keys[high].pose),
                               path->smooth ? t * t * (3 - 2 * t) : t);
    if (path->smooth) {
        change = change_add(change, key_slope(path, low), span * t * (1 - t) * (1 - t));
        change = change_add(change, key_slope(path, high), span * t * t * (t - 1));
    }
    return (WorldPose){dvec3_add(keys[low].pose.position, change.travel),
                       quat_mul(quat_from_rotation_vector(change.turn), keys[low].pose.orientation)};
}

static const ScenePath *path_of(const Rigid *rigid, uint32_t body) {
    const ScenePath *path = &rigid->scene->bodies.items[body].path;
    return path->count && !rigid->bodies[body].off_path ? path : NULL;
}

// Where a body on a path is at the end of the coming step.
static WorldPose path_target(const Rigid *rigid, uint32_t body) {
    return body_pose_for(rigid->frames[body],
                         path_pose(path_of(rigid, body), (rigid->step + 1.0) / rigid->scene->rate));
}

static void aim(Rigid *rigid, uint32_t index) {
    Body *body = &rigid->bodies[index];
    WorldPose target = path_target(rigid, index);
    Quat from = body->orientation, to = target.orientation;
    Change change = change_between(body_pose(body), target);
    bool turns = from.x != to.x || from.y != to.y || from.z != to.z || from.w != to.w;
    body->velocity = vec3_from(dvec3_scale(change.travel, rigid->scene->rate));
    body->angular_velocity = vec3_scale(change.turn, turns ? (float)rigid->scene->rate : 0);
}

void kinematic_start(Rigid *rigid, uint32_t body) {
    if (path_of(rigid, body)) aim(rigid, body);
}

// A loop that does not end where it began jumps back, and so pushes nothing on the way.
static bool follow_path(Rigid *rigid, uint32_t index, const ScenePath *path) {
    double rate = rigid->scene->rate;
    bool jumps = path_laps(path, rigid->step / rate) != path_laps(path, (rigid->step + 1.0) / rate) &&
                 !path_is_closed(path);
    if (jumps && !actions_teleport(rigid, index, path->keys[0].pose)) return false;
    aim(rigid, index);
    return true;
}

bool kinematic_drive(Rigid *rigid) {
    for (size_t i = 0; i < rigid->kinematic.count; i++) {
        uint32_t index = rigid->kinematic.items[i];
        Body *body = &rigid->bodies[index];
        if (body->disabled) continue;
        if (path_of(rigid, index) && !follow_path(rigid, index, path_of(rigid, index))) return false;
        bool moves = !vec3_is_zero(body->velocity) || !vec3_is_zero(body->angular_velocity);
        if (moves && !body->active && !(sleep_wake_around(rigid, index) && sleep_activate(rigid, index)))
            return false;
        if (!moves && body->active) sleep_deactivate(rigid, index);
    }
    return true;
}

uint32_t kinematic_move(Rigid *rigid) {
    for (size_t i = 0; i < rigid->kinematic.count; i++) {
        uint32_t index = rigid->kinematic.items[i];
        Body *body = &rigid->bodies[index];
        if (!body->active) continue;
        body->travel = vec3_scale(body->velocity, rigid->step_time);
        body->turn = vec3_scale(body->angular_velocity, rigid->step_time);
        body->spin_travel = vec3_length(body->turn) * body->spin_reach;
        body->start_orientation = body->orientation;
        WorldPose end = body_pose(body);
        if (path_of(rigid, index)) {
            end = path_target(rigid, index);
        } else {
            end.position =
                dvec3_add(end.position, dvec3_scale(dvec3_from(body->velocity), 1 / rigid->scene->rate));
            if (!vec3_is_zero(body->turn)) end.orientation = quat_turned(end.orientation, body->turn);
        }
        body->center = end.position;
        body->orientation = end.orientation;
        if (!body_is_finite(body)) return index;
        rigid->hash += rigid_rehash(rigid, index);
    }
    return NO_INDEX;
}
