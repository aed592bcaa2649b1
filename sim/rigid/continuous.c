#include "sim/rigid/continuous.h"

#include "sim/base/sort.h"
#include "sim/math/functions.h"
#include "sim/rigid/state.h"
#include "sim/rigid/surface.h"

// After a hit a body flies on for this share of its size before it is swept again.
static const float BLIND_SHARE = 0.05F;
// The radii of a body's core, as shares of its size. It is the first that does not start in a static body.
static const float CORE_SHARES[] = {0.25F, 0.05F};
// After MOST_HITS in one step a body is wedged, and stays at the last. The bodies that are hit may hand the
// blow on MOST_ROUNDS times.
enum { MOST_HITS = 32, MOST_ROUNDS = 8, STRAYS_PER_TASK = 8 };

// What is left of a body's step.
typedef struct Flight {
    uint32_t body;
    float elapsed; // the share of the step that is behind it
    WorldPose start;
    Vec3 travel, turn;
    Vec3 turned; // so far
} Flight;

typedef struct Hit {
    float fraction; // of the flight; above 1 for none
    uint32_t part, other;
} Hit;

static Flight whole_flight(const Rigid *rigid, uint32_t index) {
    const Body *body = &rigid->bodies[index];
    return (Flight){index, 0, body_start_pose(body), body->travel, body->turn, {0, 0, 0}};
}

static MovingShape flying_part(const Rigid *rigid, const Flight *flight, uint32_t index) {
    const Part *part = &rigid->parts[index];
    if (part->body == flight->body)
        return (MovingShape){{part->geometry, part_pose(part, flight->start)},
                             flight->start.position,
                             flight->travel,
                             flight->turn};
    MovingShape whole = part_last_motion(part, &rigid->bodies[part->body]);
    return (MovingShape){{part->geometry, cast_pose_at(&whole, flight->elapsed)},
                         dvec3_offset(whole.center, vec3_scale(whole.travel, flight->elapsed)),
                         vec3_scale(whole.travel, 1 - flight->elapsed),
                         vec3_scale(whole.turn, 1 - flight->elapsed)};
}

// A rule may let a body sink into a surface, or pass through it one way.
static bool is_firm(const Rigid *rigid, const Flight *flight, uint32_t part, uint32_t other) {
    uint32_t body = rigid->parts[other].body, aggregate = rigid->proxies.aggregates[part];
    if (body == flight->body || (aggregate != NO_INDEX && aggregate == rigid->proxies.aggregates[other]))
        return false;
    if (!contacts_are_continuous(rigid, flight->body, body) ||
        pairs_role(rigid, flight->body, body) != PAIR_SOLID)
        return false;
    if (rigid->scene->contact_rules.count == 0) return true;
    Surface surface = surface_between(rigid->scene, other, part, 0);
    bool soft = surface.max_force < INFINITY || surface.spring.stiffness > 0 || surface.spring.damping > 0;
    return !soft && (vec3_is_zero(surface.one_way) || vec3_dot(surface.one_way, flight->travel) < 0);
}

static Hit find_hit(const Rigid *rigid, RigidWorker *worker, const Flight *flight) {
    Hit hit = {2, NO_INDEX, NO_INDEX};
    float swing = vec3_length(flight->turn) * rigid->bodies[flight->body].spin_reach;
    for (uint32_t part = rigid->first_parts[flight->body]; part < rigid->first_parts[flight->body + 1];
         part++) {
        const Part *own = &rigid->parts[part];
        MovingShape shape = flying_part(rigid, flight, part);
        worker->found.count = 0;
        worker->failed |=
            !broad_query_box(rigid->proxies.broad,
                             proxies_sweep_bounds(own, flight->start, flight->travel, swing), &worker->found);
        for (size_t i = 0; i < worker->found.count; i++) {
            uint32_t other = worker->found.items[i];
            if (!is_firm(rigid, flight, part, other)) continue;
            MovingShape target = flying_part(rigid, flight, other);
            float fraction =
                cast_time_of_impact(&worker->contacts.cast, &shape, &target, HARMLESS_DEPTH * own->size,
                                    contacts_slop(own, &rigid->parts[other]));
            if (fraction < hit.fraction) hit = (Hit){fraction, part, other};
        }
    }
    worker->failed |= worker->contacts.cast.failed;
    return hit;
}

// Where and how two parts meet: the normal points from the one that is hit towards the flying one.
typedef struct Meeting {
    DVec3 point;
    Vec3 normal;
    uint32_t cell_material;
} Meeting;

// Of the patches at the hit, the nearest that the flight runs into; at the middle of its nearest points.
static bool find_meeting(const Rigid *rigid, RigidWorker *worker, const Flight *flight, Hit hit,
                         Meeting *meeting) {
    const Part *own = &rigid->parts[hit.part], *other = &rigid->parts[hit.other];
    bool own_first = own->geometry->reach <= other->geometry->reach;
    MovingShape shapes[2];
    shapes[!own_first] = flying_part(rigid, flight, hit.part);
    shapes[own_first] = flying_part(rigid, flight, hit.other);
    float slop = contacts_slop(own, other), best = INFINITY;
    NarrowResult result = {0};
    worker->contacts.manifolds.count = 0;
    worker->failed |=
        !contacts_at_fraction(rigid, &worker->contacts, shapes, hit.fraction, own->size / 4, slop, &result);
    for (uint32_t i = 0; !worker->failed && i < result.count; i++) {
        const Manifold *manifold = &worker->contacts.manifolds.items[result.first + i];
        float nearest = INFINITY, count = 0;
        Vec3 sum = {0, 0, 0};
        for (uint32_t k = 0; k < manifold->count; k++)
            nearest = float_min(nearest, manifold->points[k].separation);
        for (uint32_t k = 0; k < manifold->count; k++) {
            if (manifold->points[k].separation > nearest + slop) continue;
            sum = vec3_add(sum, manifold->points[k].position);
            count++;
        }
        float score =
            nearest +
            (vec3_dot(vec3_sub(shapes[1].travel, shapes[0].travel), manifold->normal) < 0 ? 0 : own->size);
        if (score >= best) continue;
        best = score;
        *meeting =
            (Meeting){dvec3_offset(cast_pose_at(&shapes[0], hit.fraction).position, vec3_scale(sum, 1 / count)),
                      vec3_scale(manifold->normal, own_first ? -1.0F : 1.0F), manifold->cell_material};
    }
    return best < INFINITY;
}

// Two bodies at the point where they meet.
typedef struct Collision {
    Body *bodies[2]; // the impulse is on the first
    Vec3 arms[2];
} Collision;

static Vec3 closing_velocity(const Collision *collision) {
    return vec3_sub(body_velocity_at(collision->bodies[0], collision->arms[0]),
                    body_velocity_at(collision->bodies[1], collision->arms[1]));
}

// Applies the impulse along `direction` that changes the velocity along it by `change`, up to `largest`.
static float strike(const Collision *collision, Vec3 direction, float change, float largest) {
    float response = 0;
    for (int i = 0; i < 2; i++) {
        Vec3 lever = vec3_cross(collision->arms[i], direction);
        response += vec3_dot(direction, vec3_mul(collision->bodies[i]->inverse_mass, direction)) +
                    vec3_dot(lever, mat3_apply(body_inverse_inertia(collision->bodies[i]), lever));
    }
    float size = response > 0 ? float_min(change / response, largest) : 0;
    for (int i = 0; i < 2; i++) {
        Vec3 impulse = vec3_scale(direction, i == 0 ? size : -size);
        body_apply_impulse(collision->bodies[i], impulse, vec3_cross(collision->arms[i], impulse));
    }
    return size;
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
    return (WorldPose){dvec3_offset(pose.position, travel),
                       quat_normalize(quat_mul(quat_from_rotation_vector(turn), pose.orientation))};
}

// A dynamic body that is hit spends the rest of the step at its new velocity, and is swept in its turn.
static bool collide(Rigid *rigid, const Flight *flight, Hit hit, Meeting meeting) {
    uint32_t index = rigid->parts[hit.other].body;
    Body *other = &rigid->bodies[index];
    if (!sleep_wake(rigid, index)) return false;
    Body before = *other;
    float left = 1 - flight->elapsed;
    Collision collision = {
        {&rigid->bodies[flight->body], other},
        {dvec3_difference(meeting.point, flight->start.position),
         vec3_add_scaled(dvec3_difference(meeting.point, other->center), other->travel, left)}};
    Surface surface = surface_between(rigid->scene, hit.other, hit.part, meeting.cell_material);
    float approach = -vec3_dot(closing_velocity(&collision), meeting.normal);
    if (approach <= 0) return true;
    float impulse = strike(
        &collision, meeting.normal,
        approach * (approach > rigid->scene->solver.bounce_threshold ? 1 + surface.restitution : 1), INFINITY);
    Vec3 slip = vec3_sub(surface.velocity, closing_velocity(&collision));
    slip = vec3_add_scaled(slip, meeting.normal, -vec3_dot(slip, meeting.normal));
    strike(&collision, vec3_normalize_or(slip, meeting.normal), vec3_length(slip),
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
static float harmless_fraction(const Rigid *rigid, const Flight *flight, Hit hit) {
    const Body *body = &rigid->bodies[flight->body], *other = &rigid->bodies[rigid->parts[hit.other].body];
    float left = 1 - flight->elapsed;
    float motion = vec3_distance(flight->travel, vec3_scale(other->travel, left)) +
                   vec3_length(flight->turn) * body->spin_reach + other->spin_travel * left;
    return float_min(BLIND_SHARE * body->size / motion, 1);
}

static bool holds_its_center(const Rigid *rigid, RigidWorker *worker, uint32_t index) {
    const Body *body = &rigid->bodies[index];
    Geometry point = geometry_sphere(CORE_SHARES[COUNT_OF(CORE_SHARES) - 1] * body->size);
    for (const Part *part = &rigid->parts[rigid->first_parts[index]];
         part < &rigid->parts[rigid->first_parts[index + 1]]; part++)
        if (cast_overlap(&worker->contacts.cast, (PlacedShape){&point, body_pose(body)},
                         (PlacedShape){part->geometry, part_pose(part, body_pose(body))}))
            return true;
    return false;
}

// The share of its step that takes a small ball at a body's centre half way to a static body; 1 if it meets
// none.
static float core_fraction(const Rigid *rigid, RigidWorker *worker, uint32_t index) {
    const Body *body = &rigid->bodies[index];
    Flight flight = whole_flight(rigid, index);
    uint32_t part = rigid->first_parts[index];
    float length = vec3_length(body->travel), fraction = 1;
    // A longer way may have been bent around a corner by its hits.
    if (length > 2 * body->reach) return 1;
    Bounds way = bounds_grow(bounds_include((Bounds){0}, body->travel), CORE_SHARES[0] * body->size);
    worker->found.count = 0;
    worker->failed |=
        !broad_query_box(rigid->proxies.broad, bounds_at(flight.start.position, way), &worker->found);
    for (size_t i = 0; length > 0 && i < worker->found.count; i++) {
        const Part *other = &rigid->parts[worker->found.items[i]];
        if (other->body >= rigid->scene->static_count || !is_firm(rigid, &flight, part, worker->found.items[i]))
            continue;
        PlacedShape target = {other->geometry, part_pose(other, body_pose(&rigid->bodies[other->body]))};
        CastHit hit = {.found = true};
        for (size_t k = 0; hit.found && hit.distance == 0 && k < COUNT_OF(CORE_SHARES); k++) {
            Geometry core = geometry_sphere(CORE_SHARES[k] * body->size);
            hit = cast_sweep(&worker->contacts.cast, (PlacedShape){&core, flight.start},
                             vec3_scale(body->travel, 1 / length), length, target);
        }
        if (hit.found && hit.distance > 0) fraction = float_min(fraction, hit.distance / (2 * length));
    }
    if (fraction < 1 && !holds_its_center(rigid, worker, index)) fraction = 1;
    worker->failed |= worker->contacts.cast.failed;
    return fraction;
}

// Whatever crushes a body into a static one, its centre stays on its own side, and so do its contacts.
static void hold_core(Rigid *rigid, uint32_t index) {
    Body *body = &rigid->bodies[index];
    float fraction = core_fraction(rigid, &rigid->workers[0], index);
    if (fraction == 1) return;
    body->velocity = vec3_scale(body->velocity, fraction);
    set_end(rigid, index,
            (WorldPose){dvec3_offset(body->center, vec3_scale(body->travel, fraction - 1)), body->orientation},
            body->turn);
}

static bool fly(Rigid *rigid, uint32_t index) {
    RigidWorker *worker = &rigid->workers[0];
    Body *body = &rigid->bodies[index];
    Flight flight = whole_flight(rigid, index);
    int hits = 0;
    DVec3 place = body->center; // that its velocity belongs to
    for (Hit hit; hits < MOST_HITS && (hit = find_hit(rigid, worker, &flight)).fraction <= 1; hits++) {
        Meeting meeting = {0};
        bool met = find_meeting(rigid, worker, &flight, hit, &meeting);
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
    hold_core(rigid, index);
    return !worker->failed && proxies_cover_path(rigid, index);
}

// Clears the place of each stray that needs no more attention.
static void sweep_task(void *context, uint32_t task, uint32_t worker) {
    Rigid *rigid = context;
    TaskRange range = tasks_range(task, rigid->strays.count, STRAYS_PER_TASK);
    for (uint32_t *stray = rigid->strays.items + range.begin; stray < rigid->strays.items + range.end;
         stray++) {
        Flight flight = whole_flight(rigid, *stray);
        if (find_hit(rigid, &rigid->workers[worker], &flight).fraction > 1 &&
            core_fraction(rigid, &rigid->workers[worker], *stray) == 1)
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
    if (rigid_has_failed(rigid)) return false;
    return !rigid->wants_paths || pairs_update(rigid);
}
