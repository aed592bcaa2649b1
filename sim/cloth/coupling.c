// Particles were pushed as if each body could not be moved. The body and the particles that touch it now share
// the reaction as one mass, which keeps momentum and is stable whichever of them is heavier.
#include "sim/cloth/coupling.h"

#include "sim/cloth/step_control.h"

enum { MOST_SHORTENINGS = 8 }; // passes over the nudges of one step

typedef void TouchVisitor(ClothSheet *sheet, ClothTouch *touch, BodyReaction *reaction);

// The directions in which a touch binds its particle to the body, and how each freedom moves it along them.
typedef struct TouchConstraint {
    int count;
    Vec3 ways[3];
    double rows[3][FREEDOMS];
} TouchConstraint;

static Vec3 arm_to(const ClothSheet *sheet, const ClothTouch *touch, const BodyReaction *reaction) {
    return vec3_add(points_get(sheet->position, touch->particle),
                    dvec3_difference(sheet->state.origin, reaction->center));
}

static TouchConstraint bind(const ClothTouch *touch, Vec3 arm) {
    if (touch->repeated) return (TouchConstraint){0};
    TouchConstraint binding = {.count = 3, .ways = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    if (!vec3_is_zero(touch->normal)) binding.count = 1, binding.ways[0] = touch->normal;
    for (int i = 0; i < binding.count; i++) stops_fill_row(binding.rows[i], arm, binding.ways[i]);
    return binding;
}

static void add_touch(ClothSheet *sheet, ClothTouch *touch, BodyReaction *reaction) {
    touch->repeated = sheet->bound_to[touch->particle] == touch->body + 1 && !vec3_is_zero(touch->normal);
    sheet->bound_to[touch->particle] = touch->body + 1;
    Vec3 arm = arm_to(sheet, touch, reaction);
    TouchConstraint binding = bind(touch, arm);
    double mass = (double)sheet->masses[touch->particle], given[FREEDOMS];
    stops_fill_row(given, arm, touch->push);
    for (int i = 0; i < FREEDOMS; i++) {
        reaction->motion[i] += mass * given[i] / (double)sheet->rates.duration;
        for (int way = 0; way < binding.count; way++)
            for (int k = 0; k < FREEDOMS; k++)
                reaction->carried[i][k] += mass * binding.rows[way][i] * binding.rows[way][k];
    }
}

static void carry_particle(ClothSheet *sheet, ClothTouch *touch, BodyReaction *reaction) {
    sheet->bound_to[touch->particle] = 0;
    sheet->carried = true;
    if (sheet != reaction->noted) step_control_note_load(sheet, reaction->mass, reaction->force);
    reaction->noted = sheet;
    TouchConstraint binding = bind(touch, arm_to(sheet, touch, reaction));
    for (int way = 0; way < binding.count; way++) {
        double speed = 0;
        for (int i = 0; i < FREEDOMS; i++) speed += binding.rows[way][i] * reaction->motion[i];
        points_move(sheet->position, touch->particle,
                    vec3_scale(binding.ways[way], (float)speed * sheet->rates.duration));
    }
}

// Gaussian elimination with row exchanges; the last column becomes the solution.
static void eliminate(double rows[FREEDOMS][FREEDOMS + 1]) {
    for (int column = 0; column < FREEDOMS; column++) {
        int best = column;
        for (int i = column + 1; i < FREEDOMS; i++)
            if (fabs(rows[i][column]) > fabs(rows[best][column])) best = i;
        double pivot = rows[best][column];
        for (int k = 0; k <= FREEDOMS; k++) {
            double value = rows[best][k] / pivot;
            rows[best][k] = rows[column][k];
            rows[column][k] = value;
        }
        for (int i = 0; i < FREEDOMS; i++) {
            double factor = i == column ? 0 : rows[i][column];
            for (int k = 0; k <= FREEDOMS; k++) rows[i][k] -= factor * rows[column][k];
        }
    }
}

// Solves (1 + W C) u = W p, where W is the body's inverse inertia, C the carried inertia and p the impulse.
static void solve_reaction(const BodyReaction *reaction, const Mobility *mobility,
                           const double impulse[FREEDOMS], double motion[FREEDOMS]) {
    double rows[FREEDOMS][FREEDOMS + 1] = {{0}};
    for (int i = 0; i < FREEDOMS; i++) {
        rows[i][i] = 1;
        for (int j = 0; j < FREEDOMS; j++) {
            rows[i][FREEDOMS] += mobility->rates[i][j] * impulse[j];
            for (int k = 0; k < FREEDOMS; k++) rows[i][k] += mobility->rates[i][j] * reaction->carried[j][k];
        }
    }
    eliminate(rows);
    for (int i = 0; i < FREEDOMS; i++) motion[i] = rows[i][FREEDOMS];
}

// The mobility of a body with the particles that it carries.
static Mobility laden_mobility(const BodyReaction *reaction, const Mobility *bare) {
    Mobility laden = {.held = bare->held};
    for (int i = 0; i < FREEDOMS; i++) {
        double unit[FREEDOMS] = {0};
        unit[i] = 1;
        solve_reaction(reaction, bare, unit, laden.rates[i]);
    }
    return laden;
}

static Vec3 first_three(const double *values) { return vec3_from((DVec3){values[0], values[1], values[2]}); }

// `since` is the time into the step from which the push acts.
static bool add_push(ClothCoupling *coupling, Surroundings *around, const Push *push, float since) {
    Vec3 velocity = first_three(push->motion), spin = first_three(push->motion + 3);
    if (!push->mobility.held && vec3_is_zero(velocity) && vec3_is_zero(spin)) return true;
    BodyLoad *load = &around->loads[push->body];
    if (!load->touched && !ARRAY_PUSH(coupling->loaded, push->body)) return false;
    load->touched = true;
    load->nudge = (BodyNudge){vec3_add_scaled(load->nudge.travel, velocity, -since),
                              vec3_add_scaled(load->nudge.turn, spin, -since),
                              vec3_add(load->nudge.velocity, velocity),
                              vec3_add(load->nudge.angular_velocity, spin),
                              vec3_add(load->nudge.impulse, first_three(push->impulse)),
                              vec3_add(load->nudge.angular_impulse, first_three(push->impulse + 3)),
                              load->nudge.held || push->mobility.held};
    return true;
}

static bool load_body(ClothCoupling *coupling, Surroundings *around, BodyReaction *reaction) {
    Stops *stops = &coupling->stops;
    const Stop *stop = stops_find(stops, reaction->body);
    float since = reaction->share / (float)around->scene->rate - reaction->duration;
    Push unstopped = {.body = reaction->body, .mobility = rigid_mobility(around->rigid, reaction->body)};
    for (int i = 0; i < FREEDOMS; i++) unstopped.impulse[i] = -reaction->motion[i];
    reaction->force = vec3_scale(first_three(reaction->motion), -1 / reaction->duration);
    solve_reaction(reaction, &unstopped.mobility, unstopped.impulse, unstopped.motion);
    if (stop) unstopped.mobility = laden_mobility(reaction, &unstopped.mobility);
    stops->pushes.count = 0;
    if (!ARRAY_PUSH(stops->pushes, unstopped) || (stop && !stops_resist(stops, around, stop, since)))
        return false;

    Push *own = stops->pushes.items;
    for (int i = 0; i < FREEDOMS; i++) {
        reaction->motion[i] = own->motion[i];
        for (int k = 0; k < FREEDOMS; k++) own->impulse[i] -= reaction->carried[i][k] * own->motion[k];
    }
    for (const Push *push = own; push < own + stops->pushes.count; push++) {
        if (push > own && vec3_is_zero(first_three(push->impulse))) continue;
        if (push > own && !vec3_is_zero(first_three(push->motion)))
            reaction->mass += around->scene->bodies.items[push->body].mass.mass;
        if (!add_push(coupling, around, push, since)) return false;
    }
    return true;
}

static bool open_reaction(ClothCoupling *coupling, Surroundings *around, const ClothSheet *sheet,
                          uint32_t body) {
    WorldPose pose = surroundings_body_pose(around, body, sheet->share_now);
    BodyReaction reaction = {.body = body,
                             .center = world_pose_apply(pose, around->scene->bodies.items[body].mass.center),
                             .mass = around->scene->bodies.items[body].mass.mass,
                             .share = sheet->share_now,
                             .duration = sheet->rates.duration};
    if (!ARRAY_PUSH(coupling->reactions, reaction)) return false;
    around->loads[body].reaction = (uint32_t)coupling->reactions.count;
    return true;
}

static bool visit_touches(ClothCoupling *coupling, Surroundings *around, ClothSheet *sheet,
                          TouchVisitor *visit) {
    for (const TileWork *work = sheet->tiles; work < sheet->tiles + sheet->fabric->tiles.count; work++)
        for (size_t i = 0; i < work->touches.count; i++) {
            ClothTouch *touch = &work->touches.items[i];
            const BodyLoad *load = &around->loads[touch->body];
            if (!load->reaction && !open_reaction(coupling, around, sheet, touch->body)) return false;
            visit(sheet, touch, &coupling->reactions.items[load->reaction - 1]);
        }
    return true;
}

bool coupling_react(ClothCoupling *coupling, Surroundings *around, ClothSheet *const *sheets, size_t count) {
    coupling->reactions.count = 0;
    for (size_t i = 0; i < count; i++)
        if (!visit_touches(coupling, around, sheets[i], add_touch)) return false;
    for (size_t i = 0; i < coupling->reactions.count; i++)
        if (!load_body(coupling, around, &coupling->reactions.items[i])) return false;
    for (size_t i = 0; i < count; i++) {
        sheets[i]->carried = false;
        if (!visit_touches(coupling, around, sheets[i], carry_particle)) return false;
        for (size_t tile = 0; tile < sheets[i]->fabric->tiles.count; tile++)
            sheets[i]->tiles[tile].touches.count = 0;
    }
    for (size_t i = 0; i < coupling->reactions.count; i++)
        around->loads[coupling->reactions.items[i].body].reaction = 0;
    return true;
}

static const BodyNudge *nudge_of(const void *loads, uint32_t body) {
    return &((const BodyLoad *)loads)[body].nudge;
}

// Contacts took no part in the nudges. A body that would go through another stops at it, and keeps its velocity
// for the next step's contacts. It may then be in the way of one that moved with it.
static bool shorten_nudges(const ClothCoupling *coupling, Surroundings *around) {
    bool shortened = true;
    for (int pass = 0; shortened && pass < MOST_SHORTENINGS; pass++) {
        shortened = false;
        for (size_t i = 0; i < coupling->loaded.count; i++) {
            BodyNudge *nudge = &around->loads[coupling->loaded.items[i]].nudge;
            float share;
            if (!rigid_free_share(around->rigid, coupling->loaded.items[i], nudge_of, around->loads, &share))
                return false;
            nudge->travel = vec3_scale(nudge->travel, share);
            nudge->turn = vec3_scale(nudge->turn, share);
            shortened |= share < 1;
        }
    }
    return true;
}

bool coupling_finish(ClothCoupling *coupling, Surroundings *around) {
    float duration = 1 / (float)around->scene->rate;
    for (size_t i = 0; i < coupling->loaded.count; i++) {
        BodyNudge *nudge = &around->loads[coupling->loaded.items[i]].nudge;
        nudge->travel = vec3_add_scaled(nudge->travel, nudge->velocity, duration);
        nudge->turn = vec3_add_scaled(nudge->turn, nudge->angular_velocity, duration);
    }
    if (!shorten_nudges(coupling, around)) return false;
    for (size_t i = 0; i < coupling->loaded.count; i++) {
        uint32_t body = coupling->loaded.items[i];
        BodyNudge nudge = around->loads[body].nudge;
        around->loads[body] = (BodyLoad){0};
        if (!rigid_nudge(around->rigid, body, nudge)) return false;
    }
    coupling->loaded.count = 0;
    return true;
}

void coupling_free(ClothCoupling *coupling) {
    ARRAY_FREE(coupling->reactions);
    ARRAY_FREE(coupling->loaded);
    stops_free(&coupling->stops);
}
