#include "sim/rigid/kinematic.h"

#include "sim/math/functions.h"
#include "sim/math/vibration.h"
#include "sim/rigid/actions.h"
#include "sim/rigid/state.h"

// Seconds. A time this near a key is the key's, and has the velocity with which the path comes to it.
static const double SAME_TIME = 1e-8;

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

// From a key to the next.
static Change segment(const PathKey *from) {
    return (Change){dvec3_sub(from[1].pose.position, from->pose.position), from[1].turn};
}

// The slope of the parabola through a key and its neighbours. A path that is not closed has its ends at rest.
static Change key_slope(const ScenePath *path, uint32_t key) {
    uint32_t last = path->count - 1;
    if ((key == 0 || key == last) && !path_is_closed(path)) return (Change){0};
    const PathKey *before = &path->keys[key == 0 ? last - 1 : key - 1],
                  *after = &path->keys[key == last ? 0 : key];
    double early = before[1].time - before[0].time, late = after[1].time - after[0].time;
    Change slope = change_add((Change){0}, segment(before), late / (early * (early + late)));
    return change_add(slope, segment(after), early / (late * (early + late)));
}

// How many times a looping path has started again by `time`.
static double path_laps(const ScenePath *path, double time) {
    double start = path->keys[0].time, period = path->keys[path->count - 1].time - start;
    return path->loop && period > 0 && time > start ? ceil((time - start) / period - 1e-9) - 1 : 0;
}

// A place on a path: a key's pose, the change from there, and its rate on the way in.
typedef struct PathPoint {
    WorldPose base;
    Change change, rate;
} PathPoint;

// The key that begins the segment nearest to a time of the first lap.
static uint32_t key_before(const ScenePath *path, double time) {
    uint32_t low = 0, high = path->count - 1;
    while (high - low > 1) {
        uint32_t middle = low + (high - low) / 2;
        *(path->keys[middle].time + SAME_TIME < time ? &low : &high) = middle;
    }
    return low;
}

static PathPoint path_point(const ScenePath *path, double time) {
    const PathKey *keys = path->keys;
    uint32_t low = 0, high = path->count - 1;
    time -= path_laps(path, time) * (keys[high].time - keys[0].time);
    if (time <= keys[low].time + SAME_TIME) return (PathPoint){.base = keys[low].pose};
    if (time > keys[high].time + SAME_TIME || high == 0) return (PathPoint){.base = keys[high].pose};
    low = key_before(path, time);
    high = low + 1;
    double span = keys[high].time - keys[low].time, t = fmin((time - keys[low].time) / span, 1);
    PathPoint point = {.base = keys[low].pose};
    point.change = change_add(point.change, segment(&keys[low]), path->smooth ? t * t * (3 - 2 * t) : t);
    point.rate = change_add(point.rate, segment(&keys[low]), (path->smooth ? 6 * t * (1 - t) : 1) / span);
    if (!path->smooth) return point;
    Change first = key_slope(path, low), last = key_slope(path, high);
    point.change =
        change_add(change_add(point.change, first, span * t * (1 - t) * (1 - t)), last, span * t * t * (t - 1));
    point.rate = change_add(change_add(point.rate, first, (1 - t) * (1 - 3 * t)), last, t * (3 * t - 2));
    return point;
}

static WorldPose point_pose(const PathPoint *point) {
    return (WorldPose){dvec3_add(point->base.position, point->change.travel),
                       quat_mul(quat_from_rotation_vector(point->change.turn), point->base.orientation)};
}

WorldPose path_pose(const ScenePath *path, double time) {
    PathPoint point = path_point(path, time);
    return point_pose(&point);
}

// The spin of exp(r), for the rate r' and the angle a:  r' + (1 - cos a) / a^2 r x r' + (a - sin a) / a^3 r x
// (r x r')
static Vec3 point_spin(const PathPoint *point) {
    Vec3 turn = point->change.turn, across = vec3_cross(turn, point->rate.turn);
    double angle = (double)vec3_length(turn);
    if (angle < 1e-4) return vec3_add_scaled(point->rate.turn, across, 0.5F);
    SineCosine both = math_sine_cosine(angle);
    return vec3_add_scaled(
        vec3_add_scaled(point->rate.turn, across, (float)((1 - both.cosine) / (angle * angle))),
        vec3_cross(turn, across), (float)((angle - both.sine) / (angle * angle * angle)));
}

static const ScenePath *path_of(const Rigid *rigid, uint32_t body) {
    const ScenePath *path = &rigid->scene->bodies.items[body].path;
    return path->count && !rigid->records[body].off_path ? path : NULL;
}

// A loop that does not end where it began jumps back, and so pushes nothing on the way. It does that when an
// interval begins, and waits there for its time.
static double path_time(const Rigid *rigid, const ScenePath *path, double time) {
    if (!path->loop || path_is_closed(path)) return time;
    double laps = path_laps(path, clock_time(rigid, TICKS));
    return fmax(time - laps * (path->keys[path->count - 1].time - path->keys[0].time), path->keys[0].time);
}

// The mean velocity of a body on a path between two times, or that at one time. Its turn is the shortest with
// the whole turns that its spin has made.
static Twist path_twist(const Rigid *rigid, uint32_t index, const ScenePath *path, double from, double to) {
    PathPoint last = path_point(path, path_time(rigid, path, to));
    WorldPose pose = point_pose(&last), end = body_pose_for(rigid->frames[index], pose);
    if (to <= from) {
        Vec3 spin = point_spin(&last);
        return (Twist){vec3_add(vec3_from(last.rate.travel),
                                vec3_cross(spin, dvec3_difference(end.position, pose.position))),
                       spin};
    }
    WorldPose start = body_pose_for(rigid->frames[index], path_pose(path, path_time(rigid, path, from)));
    Change change = change_between(start, end);
    Quat a = start.orientation, b = end.orientation;
    if (a.x == b.x && a.y == b.y && a.z == b.z && a.w == b.w) change.turn = (Vec3){0, 0, 0};
    Vec3 spun = vec3_scale(point_spin(&last), (float)(to - from));
    if (vec3_length(spun) > (float)MATH_PI) {
        Vec3 axis = vec3_normalize_or(spun, spun);
        float turns = floorf(vec3_dot(vec3_sub(spun, change.turn), axis) / (float)(2 * MATH_PI) + 0.5F);
        change.turn = vec3_add_scaled(change.turn, axis, turns * (float)(2 * MATH_PI));
    }
    return (Twist){vec3_from(dvec3_scale(change.travel, 1 / (to - from))),
                   vec3_scale(change.turn, (float)(1 / (to - from)))};
}

Twist kinematic_twist(const void *context, uint32_t body, double from, double to) {
    const Rigid *rigid = context;
    const ScenePath *path = path_of(rigid, body);
    if (!path) return (Twist){rigid->bodies[body].velocity, rigid->bodies[body].angular_velocity};
    // The solver's times are floats, and must not pass a key at the interval's end.
    double now = clock_time(rigid, rigid->clock.tick), end = clock_time(rigid, TICKS);
    return path_twist(rigid, body, path, fmin(now + from, end), fmin(now + to, end));
}

// For the collision stages, it goes evenly through the interval.
static void aim(Rigid *rigid, uint32_t index) {
    Twist twist =
        path_twist(rigid, index, path_of(rigid, index), clock_time(rigid, 0), clock_time(rigid, TICKS));
    rigid->bodies[index].velocity = twist.linear;
    rigid->bodies[index].angular_velocity = twist.angular;
}

enum { SURFACE_PARTS = 6 };

// Adds the velocity of a body's surface from a key to the next.
static void add_segment(Vibration parts[SURFACE_PARTS], const PathKey *key, float reach) {
    Change rate = change_add((Change){0}, segment(key), 1 / (key[1].time - key->time));
    for (int axis = 0; axis < 3; axis++) {
        vibration_add(&parts[axis], (double)vec3_component(vec3_from(rate.travel), axis));
        vibration_add(&parts[3 + axis], (double)(vec3_component(rate.turn, axis) * reach));
    }
}

static float path_range(const ScenePath *path, float reach) {
    Vibration parts[SURFACE_PARTS] = {0};
    double range = 0;
    for (uint32_t key = 0; key + 1 < path->count; key++) add_segment(parts, &path->keys[key], reach);
    for (int i = 0; i < SURFACE_PARTS; i++) range += parts[i].high - parts[i].low;
    return (float)range;
}

// Around this interval, or over one lap if that is shorter.
static float path_frequency(const Rigid *rigid, uint32_t body, const ScenePath *path) {
    const PathKey *keys = path->keys;
    uint32_t last = path->count - 1;
    float range = rigid->records[body].path_range, reach = rigid->bodies[body].reach;
    double time = TUNE_VIBRATION_TIME, from = clock_time(rigid, TICKS / 2) - time / 2,
           lap = keys[last].time - keys[0].time;
    from -= path_laps(path, from) * lap;
    if (range == 0 || from >= keys[last].time || from + time <= keys[0].time) return 0;
    if (path->loop) time = double_min(time, lap);
    Vibration parts[SURFACE_PARTS] = {0};
    uint32_t key = key_before(path, from);
    add_segment(parts, &keys[key], reach);
    double variation = 0;
    for (int i = 0; i < SURFACE_PARTS; i++) variation -= parts[i].variation;
    for (double reached = keys[key + 1].time - from; reached < time && (path->loop || key + 1 < last);
         reached += keys[key + 1].time - keys[key].time) {
        key = (key + 1) % last;
        add_segment(parts, &keys[key], reach);
    }
    for (int i = 0; i < SURFACE_PARTS; i++) variation += parts[i].variation;
    return vibration_frequency(variation / (double)range, time);
}

void kinematic_start(Rigid *rigid, uint32_t body) {
    if (!path_of(rigid, body)) return;
    rigid->records[body].path_range = path_range(path_of(rigid, body), rigid->bodies[body].reach);
    aim(rigid, body);
}

float kinematic_frequency(const Rigid *rigid, uint32_t body) {
    return path_of(rigid, body) ? rigid->records[body].path_frequency : 0;
}

static bool follow_path(Rigid *rigid, uint32_t index, const ScenePath *path) {
    bool jumps = path_laps(path, clock_time(rigid, 0)) != path_laps(path, clock_time(rigid, TICKS)) &&
                 !path_is_closed(path);
    if (jumps && !actions_teleport(rigid, index, path->keys[0].pose)) return false;
    rigid->records[index].path_frequency = path_frequency(rigid, index, path);
    aim(rigid, index);
    return true;
}

bool kinematic_drive(Rigid *rigid) {
    for (size_t i = 0; i < rigid->kinematic.count; i++) {
        uint32_t index = rigid->kinematic.items[i];
        Body *body = &rigid->bodies[index];
        if (body->disabled) continue;
        if (path_of(rigid, index) && !follow_path(rigid, index, path_of(rigid, index))) return false;
        rigid->records[index].origin = body_pose(body);
        // One that stops within a step stays active to its end, for cloth to see its way.
        bool moves = !vec3_is_zero(body->velocity) || !vec3_is_zero(body->angular_velocity) ||
                     (body->active && rigid->clock.interval > 0);
        // One that vibrates may end an interval where it began.
        moves |= (double)kinematic_frequency(rigid, index) * rigid->clock.interval_time > MATH_PI;
        if (moves && !body->active && !(sleep_wake_around(rigid, index) && sleep_activate(rigid, index)))
            return false;
        if (!moves && body->active) sleep_deactivate(rigid, index);
        if (moves) body->spin_travel = INFINITY;
    }
    return true;
}

static void place(Rigid *rigid, uint32_t index, uint32_t tick) {
    Body *body = &rigid->bodies[index];
    const ScenePath *path = path_of(rigid, index);
    WorldPose pose = rigid->records[index].origin;
    double time = clock_offset(&rigid->clock, tick);
    if (path) {
        pose = body_pose_for(rigid->frames[index],
                             path_pose(path, path_time(rigid, path, clock_time(rigid, tick))));
    } else {
        pose.position = dvec3_add(pose.position, dvec3_scale(dvec3_from(body->velocity), time));
        if (!vec3_is_zero(body->angular_velocity))
            pose.orientation = quat_turned(pose.orientation, vec3_scale(body->angular_velocity, (float)time));
    }
    body->center = pose.position;
    body->orientation = pose.orientation;
}

void kinematic_place(Rigid *rigid) {
    for (size_t i = 0; i < rigid->kinematic.count; i++)
        if (rigid->bodies[rigid->kinematic.items[i]].active)
            place(rigid, rigid->kinematic.items[i], rigid->clock.tick);
}

uint32_t kinematic_move(Rigid *rigid) {
    for (size_t i = 0; i < rigid->kinematic.count; i++) {
        uint32_t index = rigid->kinematic.items[i];
        Body *body = &rigid->bodies[index];
        BodyRecord *record = &rigid->records[index];
        if (!body->active) continue;
        record_enter_step(record, rigid->step, record->origin.orientation);
        place(rigid, index, TICKS);
        body->stride_travel = dvec3_difference(body->center, record->origin.position);
        body->stride_turn = vec3_scale(body->angular_velocity, (float)rigid->clock.interval_time);
        record->travel = vec3_add(record->travel, body->stride_travel);
        record->turn = vec3_add(record->turn, body->stride_turn);
        record->strayed = rigid->clock.interval > 0;
        if (!body_is_finite(body)) return index;
        rigid->hash += rigid_rehash(rigid, index);
    }
    return NO_INDEX;
}
