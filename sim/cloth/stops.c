// A stop only pushes, and only as hard as keeps its gap open until the step ends. So it does no work on the
// bodies.
#include "sim/cloth/stops.h"

// What sweeps leave undone shows in the gaps of the next iteration.
enum { MOST_SWEEPS = 50 };
// They end when one changes the energy by less than this share of what the first did.
static const double SETTLED_SHARE = 1e-6;

static uint32_t body_of(const Stop *stop) { return (uint32_t)(stop->key >> 32); }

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

static double dot(const double a[FREEDOMS], const double b[FREEDOMS]) {
    double sum = 0;
    for (int i = 0; i < FREEDOMS; i++) sum += a[i] * b[i];
    return sum;
}

static Vec3 at_arm(Vec3 linear, Vec3 angular, Vec3 arm) { return vec3_add(linear, vec3_cross(angular, arm)); }

static bool add_rows(Stops *stops, const Surroundings *around, const Stop *stop, float since) {
    StopRows rows = {.other = 1, .friction = (double)stop->friction};
    while (rows.other < stops->pushes.count && stops->pushes.items[rows.other].body != stop->other)
        rows.other++;
    if (rows.other == stops->pushes.count &&
        !ARRAY_PUSH(stops->pushes,
                    (Push){.body = stop->other, .mobility = rigid_mobility(around->rigid, stop->other)}))
        return false;
    const BodyNudge *own = &around->loads[body_of(stop)].nudge, *other = &around->loads[stop->other].nudge;
    Vec3 velocity = vec3_sub(at_arm(own->velocity, own->angular_velocity, stop->arm),
                             at_arm(other->velocity, other->angular_velocity, stop->other_arm));
    Vec3 travel = vec3_sub(at_arm(own->travel, own->turn, stop->arm),
                           at_arm(other->travel, other->turn, stop->other_arm));
    float gap = float_max(stop->gap + vec3_dot(vec3_add_scaled(travel, velocity, since), stop->normal), 0);
    const Vec3 tangent = vec3_perpendicular(stop->normal),
               ways[3] = {stop->normal, tangent, vec3_cross(stop->normal, tangent)};
    for (int way = 0; way < 3; way++) {
        float given = way ? vec3_dot(stop->slip, ways[way]) : gap / (1 / (float)around->scene->rate - since);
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
    double change = set_impulse(pushes, rows, 0, pressure > 0 ? pressure : 0);
    // One response for both tangents keeps friction against the slip.
    double response = rows->responses[1] + rows->responses[2], limit = rows->friction * rows->impulses[0];
    if (!(response > 0)) return change;
    double x = rows->impulses[1] - speed_along(pushes, rows, 1) / response;
    double y = rows->impulses[2] - speed_along(pushes, rows, 2) / response;
    double length = sqrt(x * x + y * y), scale = length > limit ? limit / length : 1;
    change += set_impulse(pushes, rows, 1, scale * x);
    return change + set_impulse(pushes, rows, 2, scale * y);
}

bool stops_resist(Stops *stops, const Surroundings *around, const Stop *first, float since) {
    stops->rows.count = 0;
    for (const Stop *stop = first;
         stop < stops->all.items + stops->all.count && body_of(stop) == body_of(first); stop++)
        if (!add_rows(stops, around, stop, since)) return false;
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
