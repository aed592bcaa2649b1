// A stop only pushes, and only as hard as keeps its gap open until the step ends. So it does no work on the
// bodies.
#include "sim/cloth/contact/stops.h"

// What sweeps leave undone shows in the gaps of the next substep.
enum { MOST_SWEEPS = 12 };
// They end when one changes the energy by less than this share of what the first did.
static const double SETTLED_SHARE = 1e-4;

// In metres.
#define CLOSED_GAP 5e-4F
// In seconds, for an impulse at the very end of a step.
#define LEAST_TIME 1e-6F

static uint32_t body_of(const Stop *stop) { return (uint32_t)(stop->key >> 32); }

static bool is_closed(const Stop *stop) { return stop->firm && stop->gap < CLOSED_GAP; }

const Stop *stops_find(const Stops *stops, uint32_t body) {
    size_t low = 0;
    for (size_t high = stops->all.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (body_of(&stops->all.items[middle]) < body)
            low = middle + 1;
        else
            high = middle;
    }
    return low < stops->all.count && body_of(&stops->all.items[low]) == body ? &stops->all.items[low] : NULL;
}

Vec3 stops_closed_normal(const Stops *stops, uint32_t body) {
    Vec3 sum = {0};
    for (const Stop *stop = stops_find(stops, body);
         stop && stop < ARRAY_END(stops->all) && body_of(stop) == body; stop++)
        if (is_closed(stop) || stop->force > 0) sum = vec3_add(sum, stop->normal);
    return vec3_length(sum) > 0.5F ? vec3_normalize_or(sum, sum) : (Vec3){0};
}

void stops_bear(Stops *stops, uint32_t body, Vec3 force) {
    const Stop *found = stops_find(stops, body);
    if (!found) return;
    Stop *first = stops->all.items + (found - stops->all.items), *end = first;
    Vec3 way = vec3_normalize_or(force, (Vec3){0});
    float whole = vec3_length(force), borne = 0, squares = 0;
    for (; end < ARRAY_END(stops->all) && body_of(end) == body; end++) {
        float along = vec3_dot(end->normal, way);
        borne += end->force * float_max(along, 0);
        if (is_closed(end) && along > 0) squares += along * along;
    }
    for (Stop *stop = first; stop < end; stop++) {
        float along = float_max(vec3_dot(stop->normal, way), 0);
        if (along == 0)
            stop->force = 0;
        else if (borne > whole)
            stop->force *= whole / borne;
        else if (is_closed(stop))
            stop->force += (whole - borne) * along / float_max(squares, 1);
    }
}

static double dot(const double a[FREEDOMS], const double b[FREEDOMS]) {
    double sum = 0;
    for (int i = 0; i < FREEDOMS; i++) sum += a[i] * b[i];
    return sum;
}

static Vec3 at_arm(Vec3 linear, Vec3 angular, Vec3 arm) { return vec3_add(linear, vec3_cross(angular, arm)); }

static bool add_rows(Stops *stops, const Surroundings *around, const BodyLoad *loads, const Stop *stop,
                     float since, float duration) {
    StopRows rows = {
        .other = 1, .friction = (double)stop->friction, .standing = (double)(stop->force * duration)};
    while (rows.other < stops->pushes.count && stops->pushes.items[rows.other].body != stop->other)
        rows.other++;
    if (rows.other == stops->pushes.count &&
        !ARRAY_PUSH(stops->pushes,
                    (Push){.body = stop->other, .mobility = rigid_mobility(around->rigid, stop->other)}))
        return false;
    rows.holding = stop->slides ? 0 : rows.standing;
    const BodyNudge *own = &loads[body_of(stop)].nudge, *other = &loads[stop->other].nudge;
    Vec3 velocity = vec3_sub(at_arm(own->velocity, own->angular_velocity, stop->arm),
                             at_arm(other->velocity, other->angular_velocity, stop->other_arm));
    Vec3 travel = vec3_sub(at_arm(own->travel, own->turn, stop->arm),
                           at_arm(other->travel, other->turn, stop->other_arm));
    float gap = float_max((stop->force > 0 ? 0 : stop->gap) +
                              vec3_dot(vec3_add_scaled(travel, velocity, since), stop->normal),
                          0);
    const Vec3 tangent = vec3_perpendicular(stop->normal),
               ways[3] = {stop->normal, tangent, vec3_cross(stop->normal, tangent)};
    for (int way = 0; way < 3; way++) {
        float given = way ? vec3_dot(stop->slip, ways[way])
                          : gap / float_max(1 / (float)around->scene->rate - since, LEAST_TIME);
        rows.speeds[way] = (double)(vec3_dot(velocity, ways[way]) + given);
        stops_fill_row(rows.rows[0][way], stop->arm, ways[way]);
        stops_fill_row(rows.rows[1][way], stop->other_arm, vec3_negate(ways[way]));
        for (int side = 0; side < 2; side++) {
            const Mobility *mobility = &stops->pushes.items[side ? rows.other : 0].mobility;
            for (int i = 0; i < FREEDOMS; i++)
                rows.motions[side][way][i] = dot(mobility->rates[i], rows.rows[side][way]);
            rows.responses[way] += dot(rows.motions[side][way], rows.rows[side][way]);
        }
    }
    return ARRAY_PUSH(stops->rows, rows);
}

static double speed_along(const Push *pushes, const StopRows *rows, int way) {
    return rows->speeds[way] + dot(rows->rows[0][way], pushes->motion) +
           dot(rows->rows[1][way], pushes[rows->other].motion);
}

// Returns twice the energy of the change.
static double set_impulse(Push *pushes, StopRows *rows, int way, double impulse) {
    double change = impulse - rows->impulses[way];
    rows->impulses[way] = impulse;
    for (int side = 0; change != 0 && side < 2; side++) {
        Push *push = &pushes[side ? rows->other : 0];
        for (int i = 0; i < FREEDOMS; i++) {
            push->motion[i] += change * rows->motions[side][way][i];
            push->impulse[i] += change * rows->rows[side][way][i];
        }
    }
    return change * change * rows->responses[way];
}

static double solve_stop(Push *pushes, StopRows *rows) {
    if (!(rows->responses[0] > 0)) return 0;
    double pressure = rows->impulses[0] - speed_along(pushes, rows, 0) / rows->responses[0];
    double change = set_impulse(pushes, rows, 0, pressure > -rows->standing ? pressure : -rows->standing);
    // One response for both tangents keeps friction against the slip.
    double response = rows->responses[1] + rows->responses[2], pressed = rows->holding + rows->impulses[0];
    double limit = pressed > 0 ? rows->friction * pressed : 0;
    if (!(response > 0)) return change;
    double x = rows->impulses[1] - speed_along(pushes, rows, 1) / response;
    double y = rows->impulses[2] - speed_along(pushes, rows, 2) / response;
    double length = sqrt(x * x + y * y), scale = length > limit ? limit / length : 1;
    change += set_impulse(pushes, rows, 1, scale * x);
    return change + set_impulse(pushes, rows, 2, scale * y);
}

bool stops_resist(Stops *stops, const Surroundings *around, const BodyLoad *loads, const Stop *first,
                  float since, float duration) {
    stops->rows.count = 0;
    for (const Stop *stop = first; stop < ARRAY_END(stops->all) && body_of(stop) == body_of(first); stop++)
        if (!add_rows(stops, around, loads, stop, since, duration)) return false;
    double settled = 0;
    for (int sweep = 0; sweep < MOST_SWEEPS; sweep++) {
        double change = 0;
        for (size_t i = 0; i < stops->rows.count; i++)
            change += solve_stop(stops->pushes.items, &stops->rows.items[i]);
        if (sweep == 0) settled = SETTLED_SHARE * change;
        if (change <= settled) break;
    }
    return true;
}

void stops_free(Stops *stops) {
    ARRAY_FREE(stops->all);
    ARRAY_FREE(stops->pushes);
    ARRAY_FREE(stops->rows);
}
