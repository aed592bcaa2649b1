#include "sim/rigid/continuous.h"

#include "sim/base/sort.h"
#include "sim/math/functions.h"
#include "sim/rigid/flight.h"
#include "sim/rigid/surface.h"

// After a hit a body flies on for the first share of its size before it is swept again. That doubles up to the
// second while it only slides along what it hits.
static const float BLIND_SHARE = 0.05F, SLIDING_SHARE = 0.8F;
enum { SHARING_ROUNDS = 16 };
// After MOST_HITS in one step a body is wedged, and stays at the last. The bodies that are hit may hand the
// blow on MOST_ROUNDS times.
enum { MOST_HITS = 32, MOST_ROUNDS = 8, STRAYS_PER_TASK = 8 };

// Two bodies at the point where they meet.
typedef struct Collision {
    Body *bodies[2]; // the impulse is on the first
    Vec3 arms[2];
} Collision;

static Vec3 closing_velocity(const Collision *collision) {
    return vec3_sub(body_velocity_at(collision->bodies[0], collision->arms[0]),
                    body_velocity_at(collision->bodies[1], collision->arms[1]));
}

// Applies the impulse along `direction` that changes the velocity along it by `change`, within bounds.
static float strike(const Collision *collision, Vec3 direction, float change, float least, float largest) {
    float response = 0;
    for (int i = 0; i < 2; i++) {
        Vec3 lever = vec3_cross(collision->arms[i], direction);
        response += vec3_dot(direction, vec3_mul(collision->bodies[i]->inverse_mass, direction)) +
                    vec3_dot(lever, mat3_apply(body_inverse_inertia(collision->bodies[i]), lever));
    }
    float size = response > 0 ? float_clamp(change / response, least, largest) : 0;
    for (int i = 0; i < 2; i++) {
        Vec3 impulse = vec3_scale(direction, i == 0 ? size : -size);
        body_apply_impulse(collision->bodies[i], impulse, vec3_cross(collision->arms[i], impulse));
    }
    return size;
}

// Stops the bodies at all their points together. Returns the impulse, and leaves `middle` where that acted.
static float stop_at_points(const Collision *points, const Meeting *meeting, Collision *middle) {
    float impulses[MANIFOLD_POINTS] = {0}, total = 0;
    for (int round = 0; round < (meeting->count > 1 ? SHARING_ROUNDS : 1); round++)
        for (uint32_t i = 0; i < meeting->count; i++)
            impulses[i] +=
                strike(&points[i], meeting->normal, -vec3_dot(closing_velocity(&points[i]), meeting->normal),
                       -impulses[i], INFINITY);
    *middle = points[0];
    for (uint32_t i = 0; i < meeting->count; i++) {
        total += impulses[i];
        for (int side = 0; impulses[i] > 0 && side < 2; side++)
            middle->arms[side] = vec3_lerp(middle->arms[side], points[i].arms[side], impulses[i] / total);
    }
    return total;
}

// The spin goes along, as it is the body's own. Left as it was in the world, a rod's cheap spin about its
// length would become a costly tumble.
static void turn_to(Body *body, Quat orientation) {
    body->angular_velocity = quat_rotate(orientation, quat_unrotate(body->orientation, body->angular_velocity));
    body->orientation = orientation;
    body_obey_locks(body);
}

// Gives a body the change of speed that gravity makes over a shift. Without it, one that is taken back from
// under a floor would keep the speed of the whole fall, and bounce higher than it came from.
static void fall_through(const Rigid *rigid, Body *body, Vec3 shift) {
    Vec3 gravity = vec3_scale(vec3_mul(rigid->gravity, body->inverse_mass), body->gravity_scale * body->mass);
    Vec3 down = vec3_normalize_or(gravity, (Vec3){0, 0, 0});
    float speed = vec3_dot(body->velocity, down),
          changed = sqrtf(float_max(speed * speed + 2 * vec3_dot(gravity, shift), 0));
    body->velocity = vec3_add_scaled(body->velocity, down, (speed < 0 ? -changed : changed) - speed);
}

static void set_end(Rigid *rigid, uint32_t index, WorldPose end, Vec3 turn) {
    Body *body = &rigid->bodies[index];
    body->travel = dvec3_difference(end.position, body_start_pose(body).position);
    body->turn = turn;
    body->spin_travel = vec3_length(turn) * body->spin_reach;
    body->center = end.position;
    turn_to(body, end.orientation);
    body->rest_time = 0;
    joints_note_jolt(&rigid->joints, index);
    rigid->hash += rigid_rehash(rigid, index);
}

static WorldPose moved_pose(WorldPose pose, Vec3 travel, Vec3 turn) {
    return (WorldPose){dvec3_offset(pose.position, travel), quat_turned(pose.orientation, turn)};
}

// A dynamic body that is hit spends the rest of the step at its new velocity, and is swept in its turn.
static bool collide(Rigid *rigid, Flight *flight, Hit hit, Meeting meeting) {
    uint32_t index = rigid->parts[hit.other].body;
    Body *other = &rigid->bodies[index];
    if (!sleep_wake(rigid, index)) return false;
    Body before = *other;
    float left = 1 - flight->elapsed;
    Collision points[MANIFOLD_POINTS], collision;
    float approach = 0;
    for (uint32_t i = 0; i < meeting.count; i++) {
        points[i] = (Collision){
            {&rigid->bodies[flight->body], other},
            {dvec3_difference(meeting.points[i], flight->start.position),
             vec3_add_scaled(dvec3_difference(meeting.points[i], other->center), other->travel, left)}};
        approach = float_max(approach, -vec3_dot(closing_velocity(&points[i]), meeting.normal));
    }
    flight->approach = approach;
    if (approach == 0) return true;
    Surface surface = surface_between(rigid->scene, hit.other, hit.part, meeting.cell_material);
    float impulse = stop_at_points(points, &meeting, &collision),
          back = approach > rigid->scene->solver.bounce_threshold ? surface.restitution * impulse : 0;
    impulse += strike(&collision, meeting.normal, 0, back, back);
    Vec3 slip = vec3_sub(surface.velocity, closing_velocity(&collision));
    slip = vec3_add_scaled(slip, meeting.normal, -vec3_dot(slip, meeting.normal));
    strike(&collision, vec3_normalize_or(slip, meeting.normal), vec3_length(slip), 0,
           surface.dynamic_friction * impulse);
    if (!touches_add_hit(rigid, flight->body, index, impulse)) return false;
    if (other->kind != BODY_DYNAMIC) return true;
    Vec3 travel = vec3_scale(vec3_sub(other->velocity, before.velocity), left * rigid->step_time);
    Vec3 turn = vec3_scale(vec3_sub(other->angular_velocity, before.angular_velocity), left * rigid->step_time);
    fall_through(rigid, other, travel);
    set_end(rigid, index, moved_pose(body_pose(other), travel, turn), vec3_add(other->turn, turn));
    return ARRAY_PUSH(rigid->strays, index);
}

static void fly_on(Flight *flight, float fraction) {
    flight->start =
        moved_pose(flight->start, vec3_scale(flight->travel, fraction), vec3_scale(flight->turn, fraction));
    flight->turned = vec3_add_scaled(flight->turned, flight->turn, fraction);
    flight->elapsed += fraction * (1 - flight->elapsed);
    flight->travel = vec3_scale(flight->travel, 1 - fraction);
    flight->turn = vec3_scale(flight->turn, 1 - fraction);
}

// The fraction of a flight in which it cannot get deep into the body that it has hit. A sweep from the hit
// itself would stop at once, at the point that has just been struck, whenever another one lands later.
static float harmless_fraction(const Rigid *rigid, Flight *flight, Hit hit) {
    const Body *body = &rigid->bodies[flight->body], *other = &rigid->bodies[rigid->parts[hit.other].body];
    float left = 1 - flight->elapsed;
    float motion = vec3_distance(flight->travel, vec3_scale(other->travel, left)) +
                   vec3_length(flight->turn) * body->spin_reach + other->spin_travel * left;
    bool slides = flight->approach * rigid->step_time * left < BLIND_SHARE * motion;
    flight->stride = slides ? float_clamp(2 * flight->stride, BLIND_SHARE, SLIDING_SHARE) : BLIND_SHARE;
    return float_min(flight->stride * body->size / motion, 1);
}

// Whatever crushes a body into a static one, its centre stays on its own side, and so do its contacts.
static void hold_core(Rigid *rigid, uint32_t index) {
    Body *body = &rigid->bodies[index];
    float fraction = flight_core_fraction(rigid, &rigid->workers[0], index);
    if (fraction == 1) return;
    body->velocity = vec3_scale(body->velocity, fraction);
    set_end(rigid, index,
            (WorldPose){dvec3_offset(body->center, vec3_scale(body->travel, fraction - 1)), body->orientation},
            body->turn);
}

static bool fly(Rigid *rigid, uint32_t index) {
    RigidWorker *worker = &rigid->workers[0];
    Body *body = &rigid->bodies[index];
    Flight flight = flight_whole(rigid, index);
    int hits = 0;
    DVec3 place = body->center; // that its velocity belongs to
    for (Hit hit; hits < MOST_HITS && (hit = flight_find_hit(rigid, worker, &flight)).fraction <= 1; hits++) {
        Meeting meeting = {0};
        bool met = flight_find_meeting(rigid, worker, &flight, hit, &meeting);
        fly_on(&flight, hit.fraction);
        turn_to(body, flight.start.orientation);
        fall_through(rigid, body, dvec3_difference(flight.start.position, place));
        place = flight.start.position;
        if (met && !collide(rigid, &flight, hit, meeting)) return false;
        float time = hits + 1 < MOST_HITS ? (1 - flight.elapsed) * rigid->step_time : 0;
        flight.travel = vec3_scale(body->velocity, time);
        flight.turn = vec3_scale(body->angular_velocity, time);
        if (time > 0) fly_on(&flight, harmless_fraction(rigid, &flight, hit));
    }
    if (hits) {
        WorldPose end = moved_pose(flight.start, flight.travel, flight.turn);
        fall_through(rigid, body, dvec3_difference(end.position, place));
        set_end(rigid, index, end, vec3_add(flight.turned, flight.turn));
    }
    // A longer way may have been bent around a corner by its hits.
    if (!hits || vec3_length(body->travel) <= 2 * body->reach) hold_core(rigid, index);
    return !worker->failed && proxies_cover_path(rigid, index);
}

// Clears the place of each stray that needs no more attention.
static void sweep_task(void *context, uint32_t task, uint32_t worker) {
    Rigid *rigid = context;
    TaskRange range = tasks_range(task, rigid->strays.count, STRAYS_PER_TASK);
    for (uint32_t *stray = rigid->strays.items + range.begin; stray < rigid->strays.items + range.end;
         stray++) {
        Flight flight = flight_whole(rigid, *stray);
        if (flight_find_hit(rigid, &rigid->workers[worker], &flight).fraction > 1 &&
            flight_core_fraction(rigid, &rigid->workers[worker], *stray) == 1)
            *stray = NO_INDEX;
    }
}

// Whether a body may have met something that stops it. Mostly only static bodies do, and none is near.
static bool is_near_firm(const Rigid *rigid, const Body *body) {
    if (rigid->has_ccd || rigid->kinematic.count) return true;
    Bounds way = bounds_include((Bounds){0}, vec3_negate(body->travel));
    return broad_meets_static(rigid->proxies.broad, bounds_at(body->center, bounds_grow(way, body->reach)));
}

bool continuous_note(Rigid *rigid, uint32_t index, uint32_t worker) {
    return !is_near_firm(rigid, &rigid->bodies[index]) || ARRAY_PUSH(rigid->workers[worker].strays, index);
}

static bool gather_strays(Rigid *rigid) {
    bool has_stretched = false;
    rigid->strays.count = 0;
    for (RigidWorker *worker = rigid->workers; worker < rigid->workers + rigid->worker_count; worker++) {
        for (size_t i = 0; i < worker->strays.count; i++)
            if (!ARRAY_PUSH(rigid->strays, worker->strays.items[i])) return false;
        has_stretched |= worker->has_stretched;
        worker->has_stretched = false;
        worker->strays.count = 0;
    }
    return !has_stretched || proxies_gather_changed(rigid);
}

// All threads look for hits, which are rare; one thread then works through them in the bodies' order.
bool continuous_run(Rigid *rigid) {
    IndexArray *strays = &rigid->strays;
    if (!gather_strays(rigid)) return false;
    for (int round = 0; round < MOST_ROUNDS && strays->count; round++) {
        if (rigid->wants_paths && !pairs_update(rigid)) return false;
        tasks_run(rigid->tasks, tasks_needed(strays->count, STRAYS_PER_TASK), sweep_task, rigid);
        size_t count = 0;
        for (size_t i = 0; i < strays->count; i++)
            if (strays->items[i] != NO_INDEX) strays->items[count++] = strays->items[i];
        sort_indices(strays->items, strays->count = count);
        for (size_t i = 0; i < count; i++)
            if (!fly(rigid, strays->items[i])) return false;
        for (size_t i = count; i < strays->count; i++) {
            if (!proxies_cover_path(rigid, strays->items[i])) return false;
            strays->items[i - count] = strays->items[i];
        }
        strays->count -= count;
    }
    for (size_t i = 0; i < strays->count; i++) hold_core(rigid, strays->items[i]);
    if (rigid_has_failed(rigid)) return false;
    return !rigid->wants_paths || pairs_update(rigid);
}
