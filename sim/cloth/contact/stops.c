// A stop only pushes, and only as hard as keeps its gap open until the span ends. So it does no work on the
// bodies.
#include "sim/cloth/contact/stops.h"

// What sweeps leave undone shows in the gaps of the next substep.
enum { MOST_SWEEPS = 12 };
// They end when one changes the energy by less than this share of what the pushes and the first did.
static const double SETTLED_SHARE = 1e-4;

// In seconds, for an impulse at the very end of a span.
#define LEAST_TIME 1e-6F
// A body's way is swept with this share to spare, and again when it has changed by that, or by these metres.
#define SWEEP_SPARE 0.25F
#define LEAST_SWEEP 1e-3F
// Stops against one body whose normals have this cosine do the same work.
#define ALIKE_COSINE 0.95F

static bool is_closed(const Stop *stop) { return stop->firm && stop->gap < CLOSED_GAP; }

const Stop *stops_find(const Stops *stops, uint32_t body) {
    size_t low = 0;
    for (size_t high = stops->all.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (stop_body(&stops->all.items[middle]) < body)
            low = middle + 1;
        else
            high = middle;
    }
    return low < stops->all.count && stop_body(&stops->all.items[low]) == body ? &stops->all.items[low] : NULL;
}

Vec3 stops_closed_normal(const Stops *stops, uint32_t body) {
    Vec3 sum = {0};
    for (const Stop *stop = stops_find(stops, body); stop; stop = stops_next(stops, stop))
        if (is_closed(stop) || stop->force > 0) sum = vec3_add(sum, stop->normal);
    return vec3_length(sum) > 0.5F ? vec3_normalize_or(sum, sum) : (Vec3){0};
}

void stops_bear(Stops *stops, uint32_t body, Vec3 force) {
    const Stop *found = stops_find(stops, body);
    if (!found) return;
    Stop *first = stops->all.items + (found - stops->all.items), *end = first;
    Vec3 way = vec3_normalize_or(force, (Vec3){0});
    float whole = vec3_length(force), borne = 0, squares = 0;
    for (; end < ARRAY_END(stops->all) && stop_body(end) == body; end++) {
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

static bool has_member(const Pile *pile, uint32_t body) {
    return pile->places[body] < pile->pushes.count && pile->pushes.items[pile->places[body]].body == body;
}

uint32_t pile_join(Pile *pile, const Rigid *rigid, uint32_t body, const Mobility *mobility) {
    if (has_member(pile, body)) return pile->places[body];
    pile->places[body] = (uint32_t)pile->pushes.count;
    return ARRAY_PUSH(pile->pushes,
                      (Push){.body = body, .mobility = mobility ? *mobility : rigid_mobility(rigid, body)})
               ? pile->places[body]
               : NO_INDEX;
}

static void weigh_rows(const Pile *pile, StopRows *rows) {
    for (int way = 0; way < 3; way++) {
        rows->responses[way] = 0;
        for (int side = 0; side < 2; side++) {
            const Mobility *mobility = &pile->pushes.items[rows->sides[side]].mobility;
            for (int i = 0; i < FREEDOMS; i++)
                rows->motions[side][way][i] = dot(mobility->rates[i], rows->rows[side][way]);
            rows->responses[way] += dot(rows->motions[side][way], rows->rows[side][way]);
        }
    }
}

void pile_reweigh(Pile *pile, uint32_t body, const Mobility *mobility) {
    if (!has_member(pile, body)) return;
    uint32_t place = pile->places[body];
    pile->pushes.items[place].mobility = *mobility;
    for (StopRows *rows = pile->rows.items; rows < ARRAY_END(pile->rows); rows++)
        if (rows->sides[0] == place || rows->sides[1] == place) weigh_rows(pile, rows);
}

static bool add_rows(Pile *pile, const Stops *stops, const Rigid *rigid, const Stop *stop) {
    const Pile *shared = &stops->shared;
    const Mobility *known =
        has_member(shared, stop->other) ? &shared->pushes.items[shared->places[stop->other]].mobility : NULL;
    StopRows rows = {.stop = *stop,
                     .sides = {pile->places[stop_body(stop)], pile_join(pile, rigid, stop->other, known)},
                     .friction = (double)stop->friction};
    if (rows.sides[1] == NO_INDEX) return false;
    const Vec3 tangent = vec3_perpendicular(stop->normal),
               ways[3] = {stop->normal, tangent, vec3_cross(stop->normal, tangent)};
    for (int way = 0; way < 3; way++) {
        stops_fill_row(rows.rows[0][way], stop->arm, ways[way]);
        stops_fill_row(rows.rows[1][way], stop->other_arm, vec3_negate(ways[way]));
    }
    weigh_rows(pile, &rows);
    return ARRAY_PUSH(pile->rows, rows);
}

// Each side has a contact as a stop of its own. One is enough, unless only the other bears a force.
static bool is_covered(const Pile *pile, const Stops *stops, const Stop *stop) {
    if (!has_member(pile, stop->other) || !pile->pushes.items[pile->places[stop->other]].spread) return false;
    bool covered = stop->force == 0;
    for (const Stop *twin = stops_find(stops, stop->other); !covered && twin; twin = stops_next(stops, twin))
        covered = twin->other == stop_body(stop) && twin->force > 0;
    return covered;
}

bool pile_spread(Pile *pile, const Stops *stops, const Rigid *rigid, uint32_t place) {
    uint32_t body = pile->pushes.items[place].body;
    if (pile->pushes.items[place].spread) return true;
    pile->pushes.items[place].spread = true;
    for (const Stop *stop = stops_find(stops, body); stop; stop = stops_next(stops, stop))
        if (!is_covered(pile, stops, stop) && !add_rows(pile, stops, rigid, stop)) return false;
    for (size_t i = 0; i < stops->met.count; i++)
        if (stop_body(&stops->met.items[i]) == body && !add_rows(pile, stops, rigid, &stops->met.items[i]))
            return false;
    return true;
}

static bool are_alike(const Stop *a, const Stop *b) {
    return stop_body(a) == stop_body(b) && a->other == b->other &&
           vec3_dot(a->normal, b->normal) > ALIKE_COSINE && a->gap < b->gap + LEAST_SWEEP;
}

static bool is_known(const Stops *stops, const Stop *stop) {
    for (const Stop *known = stops_find(stops, stop_body(stop)); known; known = stops_next(stops, known))
        if (are_alike(known, stop)) return true;
    for (size_t i = 0; i < stops->met.count; i++)
        if (are_alike(&stops->met.items[i], stop)) return true;
    return false;
}

bool stops_look_ahead(Stops *stops, Rigid *rigid, uint32_t body, BodyLoad *load, float span) {
    Vec3 travel = vec3_add_scaled(load->nudge.travel, load->nudge.velocity, span);
    if (!(vec3_distance(travel, load->swept) > float_max(LEAST_SWEEP, SWEEP_SPARE * vec3_length(load->swept))))
        return true;
    load->swept = travel;
    if (vec3_length(travel) < LEAST_SWEEP) return true;
    if (!rigid_sweep_stops(rigid, body, vec3_scale(travel, 1 + SWEEP_SPARE), &stops->ahead)) return false;
    Pile *pile = &stops->shared;
    bool spread = has_member(pile, body) && pile->pushes.items[pile->places[body]].spread;
    for (size_t i = 0; i < stops->ahead.count; i++) {
        const Stop *stop = &stops->ahead.items[i];
        if (!is_known(stops, stop) &&
            (!ARRAY_PUSH(stops->met, *stop) || (spread && !add_rows(pile, stops, rigid, stop))))
            return false;
    }
    return true;
}

static void set_speeds(StopRows *rows, const BodyLoad *loads, float span, float since, float duration) {
    const Stop *stop = &rows->stop;
    rows->standing = (double)(stop->force * duration);
    rows->holding = stop->slides ? 0 : rows->standing;
    const BodyNudge *own = &loads[stop_body(stop)].nudge, *other = &loads[stop->other].nudge;
    Vec3 velocity = vec3_sub(at_arm(own->velocity, own->angular_velocity, stop->arm),
                             at_arm(other->velocity, other->angular_velocity, stop->other_arm));
    Vec3 travel = vec3_sub(at_arm(own->travel, own->turn, stop->arm),
                           at_arm(other->travel, other->turn, stop->other_arm));
    float gap = float_max((stop->force > 0 ? 0 : stop->gap) +
                              vec3_dot(vec3_add_scaled(travel, velocity, since), stop->normal),
                          0);
    rows->speeds[0] = (double)(vec3_dot(velocity, stop->normal) + gap / float_max(span - since, LEAST_TIME));
    for (int way = 1; way < 3; way++)
        rows->speeds[way] =
            dvec3_dot(dvec3_from(vec3_add(velocity, stop->slip)),
                      (DVec3){rows->rows[0][way][0], rows->rows[0][way][1], rows->rows[0][way][2]});
}

static double speed_along(const Push *pushes, const StopRows *rows, int way) {
    return rows->speeds[way] + dot(rows->rows[0][way], pushes[rows->sides[0]].motion) +
           dot(rows->rows[1][way], pushes[rows->sides[1]].motion);
}

// Returns twice the energy of the change.
static double set_impulse(Push *pushes, StopRows *rows, int way, double impulse) {
    double change = impulse - rows->impulses[way];
    rows->impulses[way] = impulse;
    for (int side = 0; change != 0 && side < 2; side++) {
        Push *push = &pushes[rows->sides[side]];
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
    if (rows->holding + rows->impulses[0] <= 0 && rows->impulses[1] == 0 && rows->impulses[2] == 0)
        return change;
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

void pile_resist(Pile *pile, const BodyLoad *loads, float span, float since, float duration) {
    Push *pushes = pile->pushes.items;
    double settled = 0, scale = pile->duration > 0 ? (double)float_min(duration / pile->duration, 1) : 0;
    for (size_t i = 0; i < pile->pushes.count; i++)
        settled += SETTLED_SHARE * dot(pushes[i].motion, pushes[i].impulse);
    for (size_t i = 0; i < pile->rows.count; i++) {
        StopRows *rows = &pile->rows.items[i];
        set_speeds(rows, loads, span, since, duration);
        for (int way = 0; way < 3; way++) {
            double guess = rows->impulses[way] * scale;
            rows->impulses[way] = 0;
            set_impulse(pushes, rows, way, guess);
        }
    }
    pile->duration = duration;
    for (int sweep = 0; sweep < MOST_SWEEPS; sweep++) {
        double change = 0;
        for (size_t i = 0; i < pile->rows.count; i++) change += solve_stop(pushes, &pile->rows.items[i]);
        if (sweep == 0) settled += SETTLED_SHARE * change;
        if (change <= settled) break;
    }
}

static void pile_free(Pile *pile) {
    ARRAY_FREE(pile->pushes);
    ARRAY_FREE(pile->rows);
    free(pile->places);
}

void stops_free(Stops *stops) {
    ARRAY_FREE(stops->all);
    ARRAY_FREE(stops->met);
    ARRAY_FREE(stops->ahead);
    pile_free(&stops->lone);
    pile_free(&stops->shared);
}
