// One sweep over a run of contact batches: each reads its bodies, then solves its points and its friction, and
// then pushes its bodies. The commonest kinds of batch have code of their own, which leaves out terms that are
// zero for them and so gives the same bits.
#include "sim/solver/contact_friction.h"

// A patch whose solve changed a velocity by more than this has been struck, and is solved again until its
// points and its friction agree. Otherwise a flat landing leaves a spin, which the warm start makes a hop.
static const float STRUCK_SPEED = 0.1F;
enum { STRUCK_ROUNDS = 6 };
// Much more would fling a light body that lies between two heavy ones.
static const float LET_GO_SHARE = 0.3F;
// Metres a second. A contact's spring holds any load, but parts its bodies no faster than this.
// It is faster in a heavy island, where pushes do not help it.
static const float FASTEST_RETURN = 0.02F, FASTEST_HEAVY_RETURN = 0.05F;

// What a batch hands from one stage to the next.
typedef struct Visit {
    Velocities a, b;
    PatchMotion velocity, moved, impulse;
} Visit;

// What is the same for a whole sweep.
typedef struct Sweep {
    Wide rate;       // substeps a second
    Wide drift_rate; // the velocity asked for each metre from the anchor
    Wide keep;       // 1 / (1 + give)
    Wide least_bias;
    const Solver *solver;
    bool relaxing, springy;
} Sweep;

// The constants that a round is compiled for.
typedef struct Form {
    int count;
    bool plain; // patch friction, nothing special, and no relaxing
} Form;

WIDE_INLINE bool is_lone_point(Form form) { return form.plain && form.count == 1; }

WIDE_INLINE Wide at_point(Form form, const ContactPoint *point, Wide3 normal, Wide sum) {
    if (is_lone_point(form)) return sum + normal.x;
    return contact_at_point(point, normal, sum);
}

// Returns the change of impulse. A gap may close within the substep; an overlap is a spring's compression.
WIDE_INLINE Wide3 solve_points(ContactBatch *batch, const Sweep *sweep, const Visit *visit, Form form,
                               WideMask active, Wide *total) {
    WideMask soft = form.plain || !sweep->relaxing ? ~(WideMask){0} : batch->sprung;

    Wide changes[MANIFOLD_POINTS], least_bias = sweep->least_bias;
    if (!form.plain) least_bias = wide_select(batch->sprung, wide_splat(-INFINITY), least_bias);
    Wide3 change = WIDE3_ZERO;
#pragma GCC unroll 4
    for (int i = 0; i < form.count; i++) {
        ContactPoint *point = &batch->points[i];
        Wide separation = at_point(form, point, visit->moved.normal, point->separation);
        Wide bias = wide_max(separation * sweep->rate, separation * wide_keep(soft, batch->bias_rate));
        // A gap that is yet to close is the next step's affair, which may be a bounce.
        if (!form.plain && sweep->relaxing)
            bias = wide_select(wide_greater(separation, WIDE_ZERO) & wide_equal(point->impulse, WIDE_ZERO),
                               wide_splat(PATCH_NO_POINT), bias);
        bias = wide_max(wide_fma(wide_keep(soft, point->compliance), point->impulse, bias), least_bias);
        Wide error = at_point(form, point, visit->velocity.normal, bias);
#pragma GCC unroll 4
        for (int k = 0; k < i; k++) error = wide_fma(point->coupling[k], changes[k], error);
        Wide impulse = wide_max(wide_fnma(error, wide_keep(active, point->mass), point->impulse), WIDE_ZERO);
        changes[i] = impulse - point->impulse;
        point->impulse = impulse;
        *total = i == 0 ? impulse : wide_add(*total, impulse);
        change = is_lone_point(form) ? (Wide3){changes[i], WIDE_ZERO, WIDE_ZERO}
                                     : contact_add_impulse(change, point, changes[i]);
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

// One round over the points and the friction; returns the change of impulse. An anchor that slips moves along.
// `active` lanes only, as a lane's rounds must not depend on its neighbours'.
WIDE_INLINE PatchMotion solve_round(ContactBatch *batch, const Sweep *sweep, const Visit *visit, Form form,
                                    WideMask active) {
    Pull pull = {.keep = sweep->keep};
    Wide3 change = solve_points(batch, sweep, visit, form, active, &pull.pressure),
          moved = visit->moved.friction;
    WIDE_FENCE();
    if (!form.plain && batch->special)
        change = wide3_add(change, cap_points(batch, form.count, active, &pull.pressure));
    const WideMat3 *cross = &batch->cross_response;
    pull.velocity = wide3_add_scaled(visit->velocity.friction, cross->x, change.x);
    if (!is_lone_point(form))
        pull.velocity =
            wide3_add_scaled(wide3_add_scaled(pull.velocity, cross->y, change.y), cross->z, change.z);
    pull.drift_rate = wide3_scale(wide3_add(batch->anchor, moved), sweep->drift_rate);
    FrictionModel model = form.plain ? FRICTION_PATCH : sweep->solver->rigid->scene->solver.friction;
    Hold hold = model == FRICTION_PATCH ? hold_patch(batch, pull, !is_lone_point(form))
                                        : hold_point(batch, model, pull);
    if (!form.plain) hold.impulse = wide3_select(active, hold.impulse, batch->friction);
    PatchMotion impulse = {change, wide3_sub(hold.impulse, batch->friction)};
    batch->friction = hold.impulse;
    if (!wide_any(hold.slid | hold.twisted)) return impulse;
    batch->anchor.x = wide_select(hold.slid & active, -moved.x, batch->anchor.x);
    batch->anchor.y = wide_select(hold.slid & active, -moved.y, batch->anchor.y);
    if (!is_lone_point(form)) batch->anchor.z = wide_select(hold.twisted & active, -moved.z, batch->anchor.z);
    return impulse;
}

// An upper bound on how much an impulse changes the velocity of the patch's points, against STRUCK_SPEED.
WIDE_INLINE WideMask is_struck(const ContactBatch *batch, PatchMotion change, Form form) {
    Wide force = wide_abs(change.normal.x) + wide_abs(change.friction.x) + wide_abs(change.friction.y);
    Wide torque = wide_abs(change.normal.y) + wide_abs(change.normal.z),
         mass = STRUCK_SPEED * batch->points[0].mass;
    if (is_lone_point(form)) return wide_greater(force, mass);
    return wide_greater(force, mass) | wide_greater(torque, mass * batch->extent);
}

WIDE_INLINE PatchMotion patch_motion_add(PatchMotion a, PatchMotion b) {
    return (PatchMotion){wide3_add(a.normal, b.normal), wide3_add(a.friction, b.friction)};
}

// Between bodies that are parting, drops a share of each point's impulse beyond its lasting load. Otherwise the
// warm start hands an impact's impulse on from substep to substep, and a stack lands like a spring.
static Wide3 let_go(ContactBatch *batch, const Solver *solver, int count, WideMask parting) {
    Softness softness = solver->contact_softness;
    Wide lasting = wide_load_rows(batch->patches, PATCH_ROW(friction)).w *
                   wide_load_rows(batch->patches, PATCH_ROW(size)).x *
                   (solver->substep_time * softness.give / softness.load_scale);
    Wide3 change = WIDE3_ZERO;
    for (int i = 0; i < count; i++) {
        ContactPoint *point = &batch->points[i];
        Wide surplus = wide_fnma(lasting, wide_inverse_or_zero(point->compliance), point->impulse);
        Wide cut = wide_keep(parting, -LET_GO_SHARE * wide_max(surplus, WIDE_ZERO));
        point->impulse += cut;
        change = contact_add_impulse(change, point, cut);
    }
    return change;
}

// Makes the further rounds of the patches that the first, which gave visit->impulse, has shown to be struck.
static __attribute__((noinline)) void settle_struck(ContactBatch *batch, const Sweep *sweep, Visit *visit) {
    Form form = {batch->count, false};
    PatchMotion change = visit->impulse;
    WideMask struck = is_struck(batch, change, form);
    WideMask parting =
        struck & ~batch->sprung & wide_greater(visit->velocity.normal.x, wide_splat(STRUCK_SPEED));
    struck &= wide_greater(batch->extent, WIDE_ZERO);
    for (int round = 1; round < STRUCK_ROUNDS && wide_any(struck); round++) {
        visit->velocity = contact_respond(batch, visit->velocity, change);
        change = solve_round(batch, sweep, visit, form, struck);
        visit->impulse = patch_motion_add(visit->impulse, change);
        struck &= is_struck(batch, change, form);
    }
    if (wide_any(parting) && sweep->springy)
        visit->impulse.normal =
            wide3_add(visit->impulse.normal, let_go(batch, sweep->solver, form.count, parting));
}

WIDE_INLINE void solve_plain(ContactBatch *batch, const Sweep *sweep, Visit *visit, int count) {
    Form form = {count, true};
    visit->impulse = solve_round(batch, sweep, visit, form, ~(WideMask){0});
    if (wide_any(is_struck(batch, visit->impulse, form))) settle_struck(batch, sweep, visit);
}

static void solve_unusual(ContactBatch *batch, const Sweep *sweep, Visit *visit) {
    PatchMotion rolling = {WIDE3_ZERO, WIDE3_ZERO};
    if (batch->special) {
        Wide time = wide_splat((float)sweep->solver->substep * sweep->solver->substep_time);
        visit->moved.friction = wide3_sub(visit->moved.friction, contact_surface_travel(batch, time));
        Wide3 surface =
            wide3_add_scaled(batch->surface, batch->swerve, time + 0.5F * sweep->solver->substep_time);
        visit->velocity.friction = wide3_sub(visit->velocity.friction, surface);
        rolling = solve_rolling(batch, visit->velocity, batch->count);
        visit->velocity = contact_respond(batch, visit->velocity, rolling);
    }
    visit->impulse = solve_round(batch, sweep, visit, (Form){batch->count, false}, ~(WideMask){0});
    settle_struck(batch, sweep, visit);
    visit->impulse = patch_motion_add(visit->impulse, rolling);
}

WIDE_INLINE void read_bodies(const ContactBatch *batch, Visit *visit, Reach reach) {
    visit->a = load_velocities(batch->a);
    if (!reach.grounded) visit->b = load_velocities(batch->b);
    visit->velocity = contact_relative_within(batch, visit->a.motion,
                                              reach.grounded ? visit->a.motion : visit->b.motion, reach);
    WIDE_FENCE();
    Motion moved = load_displacement(batch->a, visit->a);
    visit->moved = contact_relative_within(
        batch, moved, reach.grounded ? moved : load_displacement(batch->b, visit->b), reach);
}

// The first and last stages, compiled for one reach.
#define DEFINE_STAGES(name, grounded, lone)                                                                    \
    static void read_##name(const ContactBatch *batch, Visit *visit) {                                         \
        read_bodies(batch, visit, (Reach){grounded, lone});                                                    \
    }                                                                                                          \
    static void push_##name(const ContactBatch *batch, Visit *visit) {                                         \
        contact_apply_within(batch, &visit->a, &visit->b, &visit->impulse, (Reach){grounded, lone});           \
    }

DEFINE_STAGES(patches, false, false)
DEFINE_STAGES(points, false, true)
DEFINE_STAGES(grounded_patches, true, false)
DEFINE_STAGES(grounded_points, true, true)

typedef void BodyStage(const ContactBatch *batch, Visit *visit);
static BodyStage *const READERS[2][2] = {{read_patches, read_points},
                                         {read_grounded_patches, read_grounded_points}};
static BodyStage *const PUSHERS[2][2] = {{push_patches, push_points},
                                         {push_grounded_patches, push_grounded_points}};

static void solve_one(ContactBatch *batch, const Sweep *sweep, Visit *visit) {
    solve_plain(batch, sweep, visit, 1);
}
static void solve_two(ContactBatch *batch, const Sweep *sweep, Visit *visit) {
    solve_plain(batch, sweep, visit, 2);
}
static void solve_four(ContactBatch *batch, const Sweep *sweep, Visit *visit) {
    solve_plain(batch, sweep, visit, MANIFOLD_POINTS);
}

typedef void PatchStage(ContactBatch *batch, const Sweep *sweep, Visit *visit);
// By the count of points; the first serves any batch.
static PatchStage *const SOLVERS[MANIFOLD_POINTS + 1] = {solve_unusual, solve_one, solve_two, solve_four,
                                                         solve_four};

void WIDE(contact_solve)(Solver *solver, TaskRange run, Operation operation) {
    bool relaxing = operation == OPERATION_RELAX;
    bool usual = !relaxing && solver->rigid->scene->solver.friction == FRICTION_PATCH;
    Softness softness = relaxing ? (Softness){0, 0, 0} : solver->contact_softness;
    float rate = 1 / solver->substep_time;
    const Sweep sweep = {wide_splat(rate),
                         wide_splat(softness.bias * rate),
                         wide_splat(1 / (1 + softness.give)),
                         wide_splat(solver_is_heavy(solver) ? -FASTEST_HEAVY_RETURN : -FASTEST_RETURN),
                         solver,
                         relaxing,
                         softness.give > 0};
    ContactBatch *batches = solver_batch_data(solver, run.begin), *end = batches + (run.end - run.begin);
    Visit visits[RUN_BATCHES], *visit = visits;
    for (const ContactBatch *batch = batches; batch < end; batch++, visit++)
        READERS[batch->reach.grounded][batch->reach.lone](batch, visit);
    visit = visits;
    for (ContactBatch *batch = batches; batch < end; batch++, visit++)
        SOLVERS[usual && !batch->special ? batch->count : 0](batch, &sweep, visit);
    visit = visits;
    for (const ContactBatch *batch = batches; batch < end; batch++, visit++)
        PUSHERS[batch->reach.grounded][batch->reach.lone](batch, visit);
    if (!solver->keeps_totals || !solver->totalling) return;
    for (ContactBatch *batch = batches; batch < end; batch++)
        for (int i = 0; i < batch->count; i++) batch->total_impulse[i] += batch->points[i].impulse;
}
