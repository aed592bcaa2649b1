// One sweep over eight contact patches: their points, and then their friction.
#include "sim/rigid/state.h"
#include "sim/solver/contact_lanes.h"

// Metres a second. Slower than this, a slip still meets static friction, so that a stack may shiver and hold.
static const float SLIDING_SPEED = 0.04F;
// A patch whose solve changed a velocity by more than this has been struck, and is solved again until its
// points and its friction agree. Otherwise a flat landing would leave a spin, which the warm start would turn
// into a hop.
static const float STRUCK_SPEED = 0.1F;
enum { STRUCK_ROUNDS = 6 };

// What stays the same through the rounds of one sweep.
typedef struct Sweep {
    Wide bias[MANIFOLD_POINTS];
    Wide softness;    // 1, or 0 in a relaxing sweep
    Wide3 drift_rate; // the friction velocities that would lead back to the anchor, negated
    float friction_keep;
    FrictionModel model;
} Sweep;

// Returns the change of impulse. `active` lanes only, as a lane's rounds must not depend on its neighbours'.
WIDE_INLINE Wide3 solve_points(ContactBatch *batch, const Sweep *sweep, Wide3 velocity, int count,
                               WideMask active, Wide *total) {
    Wide changes[MANIFOLD_POINTS];
    Wide3 change = WIDE3_ZERO;
    *total = WIDE_ZERO;
#pragma GCC unroll 4
    for (int i = 0; i < count; i++) {
        ContactPoint *point = &batch->points[i];
        Wide error = contact_at_point(
            point, velocity, wide_fma(point->compliance * sweep->softness, point->impulse, sweep->bias[i]));
#pragma GCC unroll 4
        for (int k = 0; k < i; k++) error = wide_fma(point->coupling[k], changes[k], error);
        changes[i] = wide_max(error * -wide_keep(active, point->mass), -point->impulse);
        point->impulse += changes[i];
        *total += point->impulse;
        change = contact_add_impulse(change, point, changes[i]);
    }
    return change;
}

// Scales the points' impulses down to a rule's largest, and returns the further change.
static Wide3 cap_points(ContactBatch *batch, int count, WideMask active, Wide *total) {
    Wide cut = wide_keep(active & wide_greater(*total, batch->max_impulse), batch->max_impulse / *total - 1.0F);
    Wide3 change = WIDE3_ZERO;
    for (int i = 0; i < count; i++) {
        change = contact_add_impulse(change, &batch->points[i], batch->points[i].impulse * cut);
        batch->points[i].impulse += batch->points[i].impulse * cut;
    }
    *total = wide_min(*total, batch->max_impulse);
    return change;
}

// Rolling and spinning friction, bounded by the normal impulse of the last sweep. Returns the change of
// impulse.
static PatchMotion solve_rolling(ContactBatch *batch, PatchMotion velocity, int count) {
    const WideSymmetric *response = &batch->normal_response;
    Wide total = WIDE_ZERO,
         mass = wide_inverse_or_zero(wide_max(response->yy, response->zz) + wide_abs(response->yz));
    for (int i = 0; i < count; i++) total += batch->points[i].impulse;
    Wide3 before = batch->rolling_impulse;
    Wide3 after = {wide_fnma(mass, velocity.normal.y, before.x), wide_fnma(mass, velocity.normal.z, before.y),
                   wide_fnma(batch->twist_mass, velocity.friction.z, before.z)};
    clamp_round(&after.x, &after.y, batch->rolling * total);
    after.z = wide_clamp(after.z, -batch->spinning * total, batch->spinning * total);
    batch->rolling_impulse = after;
    return (PatchMotion){{WIDE_ZERO, after.x - before.x, after.y - before.y},
                         {WIDE_ZERO, WIDE_ZERO, after.z - before.z}};
}

// The friction impulse that a patch ends with, and where it slipped.
typedef struct Grip {
    Wide3 impulse;
    WideMask slid, twisted;
} Grip;

// Tries to hold the anchor. Failing that, it steps against the slip with one mass for both tangents, whose
// fixed point opposes the slip exactly. Sliding and twisting share the grip as on an ellipsoidal limit surface.
WIDE_INLINE Grip grip_patch(const ContactBatch *batch, const Sweep *sweep, Wide3 velocity, Wide total) {
    Wide slide = wide_fma(velocity.x, velocity.x, velocity.y * velocity.y), rim = velocity.z * batch->radius,
         speed = wide_fma(rim, rim, slide);
    WideMask sliding = wide_greater(speed, wide_splat(SLIDING_SPEED * SLIDING_SPEED));
    Wide limit = total * batch->static_friction, twist_limit = limit * batch->radius;
    if (wide_any(sliding)) {
        Wide share = total * batch->dynamic_friction / wide_sqrt(speed);
        limit = wide_select(sliding, share * wide_sqrt(slide), limit);
        twist_limit = wide_select(sliding, share * wide_abs(rim) * batch->radius, twist_limit);
    }
    Wide3 before = batch->friction, error = wide3_add(velocity, sweep->drift_rate);
    Wide x = sweep->friction_keep *
             wide_fnma(batch->stick_xx, error.x, wide_fnma(batch->stick_xy, error.y, before.x));
    Wide y = sweep->friction_keep *
             wide_fnma(batch->stick_yy, error.y, wide_fnma(batch->stick_xy, error.x, before.y));
    WideMask slid = wide_greater(wide_fma(x, x, y * y), limit * limit);
    if (wide_any(slid & wide_greater(limit, WIDE_ZERO))) {
        Wide slip_x = wide_fnma(batch->slip_mass, velocity.x, before.x),
             slip_y = wide_fnma(batch->slip_mass, velocity.y, before.y);
        clamp_round(&slip_x, &slip_y, limit);
        x = wide_select(slid, slip_x, x);
        y = wide_select(slid, slip_y, y);
    }
    x = wide_keep(wide_greater(limit, WIDE_ZERO), x);
    y = wide_keep(wide_greater(limit, WIDE_ZERO), y);
    Wide twist_error = wide_fma(batch->twist_x, x - before.x, wide_fma(batch->twist_y, y - before.y, error.z));
    Wide twist = sweep->friction_keep * wide_fnma(batch->twist_mass, twist_error, before.z);
    return (Grip){
        {x, y, wide_clamp(twist, -twist_limit, twist_limit)}, slid, wide_greater(wide_abs(twist), twist_limit)};
}

// The models with rows at each point, whose patches are single points and have no anchor.
static Grip grip_point(const ContactBatch *batch, FrictionModel model, Wide3 velocity, Wide total) {
    const WideSymmetric *response = &batch->friction_response;
    Wide3 before = batch->friction;
    WideMask sliding = wide_greater(wide_fma(velocity.x, velocity.x, velocity.y * velocity.y),
                                    wide_splat(SLIDING_SPEED * SLIDING_SPEED));
    Wide limit = total * wide_select(sliding, batch->dynamic_friction, batch->static_friction);
    Grip grip = {WIDE3_ZERO, ~(WideMask){0}, ~(WideMask){0}};
    if (model == FRICTION_TWO_DIRECTIONAL) {
        grip.impulse.x =
            wide_clamp(wide_fnma(wide_inverse_or_zero(response->xx), velocity.x, before.x), -limit, limit);
        Wide across = wide_fma(response->xy, grip.impulse.x - before.x, velocity.y);
        grip.impulse.y =
            wide_clamp(wide_fnma(wide_inverse_or_zero(response->yy), across, before.y), -limit, limit);
        return grip;
    }
    // One row, along the slip that there would be without it.
    Wide3 slip = wide3_sub(velocity, wide_symmetric_apply(*response, before));
    slip.z = WIDE_ZERO;
    Wide mass =
        wide3_dot(slip, slip) * wide_inverse_or_zero(wide3_dot(slip, wide_symmetric_apply(*response, slip)));
    grip.impulse = wide3_scale(slip, -mass);
    clamp_round(&grip.impulse.x, &grip.impulse.y, limit);
    return grip;
}

// One round over the points and the friction; returns the change of impulse. An anchor that slips moves along.
WIDE_INLINE PatchMotion solve_round(ContactBatch *batch, const Sweep *sweep, PatchMotion velocity, Wide3 moved,
                                    int count, WideMask active) {
    Wide total;
    Wide3 change = solve_points(batch, sweep, velocity.normal, count, active, &total);
    if (batch->special) change = wide3_add(change, cap_points(batch, count, active, &total));
    const WideMat3 *cross = &batch->cross_response;
    Wide3 slip = wide3_add_scaled(
        wide3_add_scaled(wide3_add_scaled(velocity.friction, cross->x, change.x), cross->y, change.y), cross->z,
        change.z);
    Grip grip = sweep->model == FRICTION_PATCH ? grip_patch(batch, sweep, slip, total)
                                               : grip_point(batch, sweep->model, slip, total);
    Wide3 friction = wide3_keep(active, wide3_sub(grip.impulse, batch->friction));
    batch->friction = wide3_select(active, grip.impulse, batch->friction);
    WideMask slid = grip.slid & active;
    batch->anchor =
        (Wide3){wide_select(slid, -moved.x, batch->anchor.x), wide_select(slid, -moved.y, batch->anchor.y),
                wide_select(grip.twisted & active, -moved.z, batch->anchor.z)};
    return (PatchMotion){change, friction};
}

// An upper bound on how much an impulse changes the velocity of the patch's points, against STRUCK_SPEED.
WIDE_INLINE WideMask is_struck(const ContactBatch *batch, PatchMotion change) {
    Wide force = wide_abs(change.normal.x) + wide_abs(change.friction.x) + wide_abs(change.friction.y);
    Wide torque = wide_abs(change.normal.y) + wide_abs(change.normal.z),
         mass = STRUCK_SPEED * batch->points[0].mass;
    return wide_greater(force, mass) |
           wide_greater(torque,
                        mass * (batch->radius + wide_abs(batch->points[0].x) + wide_abs(batch->points[0].y)));
}

WIDE_INLINE PatchMotion patch_motion_add(PatchMotion a, PatchMotion b) {
    return (PatchMotion){wide3_add(a.normal, b.normal), wide3_add(a.friction, b.friction)};
}

static PatchMotion settle_struck(ContactBatch *batch, const Sweep *sweep, PatchMotion velocity,
                                 PatchMotion change, Wide3 moved, int count, WideMask struck) {
    PatchMotion impulse = change;
    for (int round = 1; round < STRUCK_ROUNDS && wide_any(struck); round++) {
        velocity = contact_respond(batch, velocity, change);
        change = solve_round(batch, sweep, velocity, moved, count, struck);
        impulse = patch_motion_add(impulse, change);
        struck &= is_struck(batch, change);
    }
    return impulse;
}

// A gap may close within the substep; an overlap is a spring's compression.
WIDE_INLINE Sweep begin_sweep(const Solver *solver, const ContactBatch *batch, PatchMotion moved, int count,
                              bool relaxing) {
    Softness softness = relaxing ? (Softness){0, 0} : solver->contact_softness;
    float rate = 1 / solver->substep_time;
    Sweep sweep;
    sweep.softness = relaxing ? wide_keep(batch->sprung, wide_splat(1)) : wide_splat(1);
    sweep.drift_rate = wide3_scale(wide3_add(batch->anchor, moved.friction), wide_splat(softness.bias * rate));
    sweep.friction_keep = 1 / (1 + softness.give);
    sweep.model = solver->rigid->scene->solver.friction;
#pragma GCC unroll 4
    for (int i = 0; i < count; i++) {
        Wide separation = contact_at_point(&batch->points[i], moved.normal, batch->points[i].separation);
        sweep.bias[i] = wide_max(separation * rate, separation * (batch->bias_rate * sweep.softness));
    }
    return sweep;
}

WIDE_INLINE void solve(const Solver *solver, ContactBatch *batch, int count, bool relaxing) {
    Velocities a = load_velocities(batch->a), b = load_velocities(batch->b);
    PatchMotion moved = contact_relative(batch, load_displacement(batch->a, a), load_displacement(batch->b, b));
    PatchMotion velocity = contact_relative(batch, a.motion, b.motion), rolling = {WIDE3_ZERO, WIDE3_ZERO};
    if (batch->special) {
        Wide3 surface = {batch->surface_x, batch->surface_y, WIDE_ZERO};
        moved.friction = wide3_sub_scaled(moved.friction, surface,
                                          wide_splat((float)solver->substep * solver->substep_time));
        velocity.friction = wide3_sub(velocity.friction, surface);
        rolling = solve_rolling(batch, velocity, count);
        velocity = contact_respond(batch, velocity, rolling);
    }
    Sweep sweep = begin_sweep(solver, batch, moved, count, relaxing);
    PatchMotion impulse = solve_round(batch, &sweep, velocity, moved.friction, count, ~(WideMask){0});
    WideMask struck = is_struck(batch, impulse);
    if (wide_any(struck))
        impulse = settle_struck(batch, &sweep, velocity, impulse, moved.friction, count, struck);
    if (batch->special) impulse = patch_motion_add(impulse, rolling);
    contact_apply(batch, a, b, impulse);
}

void WIDE(contact_solve)(Solver *solver, uint32_t index, Operation operation) {
    ContactBatch *batch = solver_batch_data(solver, index);
    int count = contact_point_count(solver, index);
    bool relaxing = operation == OPERATION_RELAX;
    if (count == 1)
        solve(solver, batch, 1, relaxing);
    else if (count == 2)
        solve(solver, batch, 2, relaxing);
    else
        solve(solver, batch, MANIFOLD_POINTS, relaxing);
    if (!solver->rigid->wants_impulses || !solver->last_sweep || relaxing) return;
    for (int i = 0; i < count; i++) batch->total_impulse[i] += batch->points[i].impulse;
}
