#include "sim/rigid/flight.h"

#include "sim/rigid/continuous.h"
#include "sim/rigid/surface.h"

// The radii of a body's core, as shares of its size. It is the first that does not start in a static body.
static const float CORE_SHARES[] = {0.25F, 0.05F};

// Radians.
static const float SLIGHT_TURN = 0.1F;
// Points that are within this share of the size of the nearest one land with it.
static const float LEVEL_SHARE = 0.1F;

Flight flight_whole(const Rigid *rigid, uint32_t index) {
    const Body *body = &rigid->bodies[index];
    return (Flight){index, 0, body_start_pose(body), body->travel, body->turn, {0, 0, 0}, 0, 0};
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
    bool soft = surface.max_force < INFINITY || spring_is_set(surface.spring);
    return !soft && (vec3_is_zero(surface.one_way) || vec3_dot(surface.one_way, flight->travel) < 0);
}

// Two dynamic bodies that move by less than half their thickness cannot pass each other. If they overlap, a
// sweep would only drive one of them into whatever is behind it.
static bool is_left_to_contacts(const Rigid *rigid, const MovingShape *shape, const Part *own,
                                const MovingShape *target, const Part *other) {
    return rigid->bodies[other->body].kind == BODY_DYNAMIC &&
           vec3_distance(shape->travel, target->travel) < contacts_size(own, other) / 2 &&
           vec3_length(shape->turn) + vec3_length(target->turn) < SLIGHT_TURN;
}

Hit flight_find_hit(const Rigid *rigid, RigidWorker *worker, const Flight *flight) {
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
            if (is_left_to_contacts(rigid, &shape, own, &target, &rigid->parts[other])) continue;
            float fraction =
                cast_time_of_impact(&worker->contacts.cast, &shape, &target, HARMLESS_DEPTH * own->size,
                                    contacts_slop(own, &rigid->parts[other]));
            if (fraction < hit.fraction) hit = (Hit){fraction, part, other};
        }
    }
    worker->failed |= worker->contacts.cast.failed;
    return hit;
}

bool flight_find_meeting(const Rigid *rigid, RigidWorker *worker, const Flight *flight, Hit hit,
                         Meeting *meeting) {
    const Part *own = &rigid->parts[hit.part], *other = &rigid->parts[hit.other];
    bool own_first = own->geometry->reach <= other->geometry->reach;
    MovingShape shapes[2];
    shapes[!own_first] = flying_part(rigid, flight, hit.part);
    shapes[own_first] = flying_part(rigid, flight, hit.other);
    float slop = contacts_slop(own, other), best = INFINITY;
    NarrowResult result = {0};
    worker->contacts.manifolds.count = 0;
    worker->failed |= !contacts_at_fraction(rigid, &worker->contacts, shapes, hit.fraction, (Vec3){0, 0, 0},
                                            own->size / 4, slop, &result);
    for (uint32_t i = 0; !worker->failed && i < result.count; i++) {
        const Manifold *manifold = &worker->contacts.manifolds.items[result.first + i];
        float nearest = INFINITY;
        for (uint32_t k = 0; k < manifold->count; k++)
            nearest = float_min(nearest, manifold->points[k].separation);
        float score =
            nearest +
            (vec3_dot(vec3_sub(shapes[1].travel, shapes[0].travel), manifold->normal) < 0 ? 0 : own->size);
        if (score >= best) continue;
        best = score;
        *meeting = (Meeting){.normal = vec3_scale(manifold->normal, own_first ? -1.0F : 1.0F),
                             .cell_material = manifold->cell_material};
        DVec3 origin = cast_pose_at(&shapes[0], hit.fraction).position;
        for (const ManifoldPoint *point = manifold->points; point < manifold->points + manifold->count; point++)
            if (!(point->separation > nearest + LEVEL_SHARE * contacts_size(own, other)))
                meeting->points[meeting->count++] = dvec3_offset(origin, point->position);
    }
    return best < INFINITY;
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

float flight_core_fraction(const Rigid *rigid, RigidWorker *worker, uint32_t index) {
    const Body *body = &rigid->bodies[index];
    Flight flight = flight_whole(rigid, index);
    uint32_t part = rigid->first_parts[index];
    float length = vec3_length(body->travel), fraction = 1;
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
