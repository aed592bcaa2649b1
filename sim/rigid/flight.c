#include "sim/rigid/flight.h"

#include "sim/rigid/state.h"

bool flight_is_watched(const Rigid *rigid, const LivePair *live) {
    const SceneBody *sources = rigid->scene->bodies.items;
    return !rigid->has_own_solver || sources[live->body_a].ccd || sources[live->body_b].ccd ||
           rigid->bodies[live->body_a].kind != BODY_DYNAMIC || rigid->bodies[live->body_b].kind != BODY_DYNAMIC;
}

// A body's centre at the round's time.
typedef struct Course {
    Vec3 undone, velocity;
    float acceleration; // its forces and its damping give it no more
    bool known;         // nothing else acts on it, unless it is due and gets a constraint
} Course;

static Course course_of(const Rigid *rigid, uint32_t index) {
    const Body *body = &rigid->bodies[index];
    Course course = {.velocity = body->velocity, .known = !body->active || body->kind == BODY_DYNAMIC};
    if (!body->active) return course;
    course.acceleration = vec3_length(body->acceleration);
    if (body->linear_damping > 0) course.acceleration += body->linear_damping * vec3_length(body->velocity);
    if (!clock_is_ahead(&rigid->clock, index)) return course;
    course.undone = clock_look_back(rigid, index, &course.velocity);
    float time = (float)clock_offset(&rigid->clock, rigid->records[index].stride);
    Vec3 change = vec3_sub(body->velocity, vec3_add_scaled(body->stride_velocity, body->acceleration, time));
    course.known = vec3_length_squared(change) * time * time < body->margin * body->margin;
    return course;
}

// The first time at which |apart + velocity t| = radius, where it is more at first.
static float time_to_meet(Vec3 apart, Vec3 velocity, float radius) {
    float closing = -vec3_dot(apart, velocity), room = vec3_length_squared(apart) - radius * radius,
          discriminant = closing * closing - vec3_length_squared(velocity) * room;
    if (room <= 0) return 0;
    return closing > 0 && discriminant > 0 ? room / (closing + sqrtf(discriminant)) : INFINITY;
}

bool flight_settle_pair(const Rigid *rigid, LivePair *live) {
    const Body *a = &rigid->bodies[live->body_a], *b = &rigid->bodies[live->body_b];
    // No test of their parts looks further than the smaller reach and its margin.
    float smaller = float_min(a->reach, b->reach), margin = proxies_margin(smaller),
          radii = a->reach + b->reach, horizon = rigid->clock.horizon;
    if (!live->out_of_step && vec3_length(dvec3_difference(b->center, a->center)) - radii <= smaller + margin)
        return false;
    Course first = course_of(rigid, live->body_a), second = course_of(rigid, live->body_b);
    Vec3 apart = vec3_add(dvec3_difference(b->center, a->center), vec3_sub(first.undone, second.undone)),
         velocity = vec3_sub(second.velocity, first.velocity);
    float clearance = vec3_length(apart) - radii, acceleration = first.acceleration + second.acceleration;
    if (!(clearance > smaller + margin)) return false;
    live->inside = false;
    live->freshness = live->out_of_step ? -1 : clearance - margin;
    float limit = flight_time(clearance, vec3_length(velocity), acceleration);
    if (limit >= horizon || !flight_is_watched(rigid, live)) return true;
    live->time_limit = live->flight_limit = limit;
    if (first.known && second.known)
        live->flight_limit = float_max(
            limit, time_to_meet(apart, velocity, radii + 3 * margin + acceleration * horizon * horizon / 2));
    return true;
}
