// One sweep over a run of contact batches: each reads its bodies, then solves its points and its friction, and
// then pushes its bodies. The commonest kinds of batch have code of their own, which leaves out terms that are
// zero for them and so gives the same bits.
//
// A point's impulse p meets   0 <= p  and  0 <= C' + bias + compliance p,   one of them exactly.
#include "sim/solver/contact_follow.h"
#include "sim/solver/contact_friction.h"
#include "sim/solver/contact_watch.h"

// A patch that has been struck is solved again until its points and its friction agree. Otherwise a flat
// landing leaves a spin, which the warm start makes a hop.
enum { STRUCK_ROUNDS = 6 };

// What a batch hands from one stage to the next.
typedef struct ContactVisit {
    Velocities a, b;
    PatchMotion velocity, moved, impulse;
    WideMask active;
    Wide residual; // twice over
    bool first;    // since its bodies last drifted
} ContactVisit;

// What is the same for a whole sweep.
typedef struct ContactSweep {
    Wide rate;         // substeps a second
    Wide drift_rate;   // the velocity asked for each metre from the anchor
    Wide keep;         // 1 / (1 + compliance)
    Wide softening;    // of the compliance, as the stage is shorter than a substep
    Wide struck_speed; // in sizes a second
    const Solver *solver;
    bool relaxing, lasting; // the second is false in a push or a bounce
} ContactSweep;

// The constants that a round is compiled for.
typedef struct Form {
    int count;
    bool plain; // patch friction, nothing special, and lasting forces
} Form;

WIDE_INLINE bool is_lone_point(Form form) { return form.plain && form.count == 1; }

WIDE_INLINE Wide at_point(Form form, const ContactPoint *point, Wide3 normal, Wide sum) {
    if (is_lone_point(form)) return sum + normal.x;
    return contact_at_point(point, normal, sum);
}

// A gap may close within the coming drift; an overlap is a spring's compression. After the last drift, a gap
// that is yet to close is the next step's affair.
WIDE_INLINE Wide point_bias(const ContactBatch *batch, const ContactSweep *sweep, const ContactPoint *point,
                            Wide separation) {
    Wide open = separation * wide_max(sweep->rate, batch->bias_rate);
    if (sweep->relaxing)
        open = wide_keep(wide_equal(point->impulse, WIDE_ZERO) | batch->sprung, wide_splat(PATCH_NO_POINT));
    return wide_select(wide_greater(separation, WIDE_ZERO), open, separation * batch->bias_rate);
}

// Returns the change of impulse.
WIDE_INLINE Wide3 solve_points(ContactBatch *batch, const ContactSweep *sweep, ContactVisit *visit, Form form,
                               WideMask active, Wide *total) {
    Wide changes[MANIFOLD_POINTS], least_bias = -batch->return_speed;
    if (!form.plain) least_bias = wide_select(batch->sprung, wide_splat(-INFINITY), least_bias);
    Wide3 change = WIDE3_ZERO;
#pragma GCC unroll 4
    for (int i = 0; i < form.count; i++) {
        ContactPoint *point = &batch->points[i];
        Wide bias = batch->impact.bias[i], mass = point->mass;
        if (form.plain || sweep->lasting) {
            bias =
                point_bias(batch, sweep, point, at_point(form, point, visit->moved.normal, point->separation));
            // A point that is held to its return speed still yields as its force drops, or it would have no
            // damping.
            Wide yielding = point->compliance * sweep->softening * point->impulse;
            bias = wide_max(bias + yielding, least_bias + wide_min(yielding - point->yielding, WIDE_ZERO));
        }
        if (!form.plain) {
            Wide compliance = point->compliance * sweep->softening * (sweep->lasting ? 1.0F : 0.0F);
            WideMask anew = wide_greater(mass, WIDE_ZERO) & (sweep->lasting ? batch->sprung : ~(WideMask){0});
            mass = wide_select(anew, 1.0F / (point->own + compliance), mass);
        }
        Wide error = at_point(form, point, visit->velocity.normal, bias);
#pragma GCC unroll 4
        for (int k = 0; k < i; k++) error = wide_fma(point->coupling[k], changes[k], error);
        Wide impulse = wide_max(wide_fnma(error, wide_keep(active, mass), point->impulse), WIDE_ZERO);
        changes[i] = impulse - point->impulse;
        point->impulse = impulse;
        visit->residual = wide_fma(changes[i] * point->own, changes[i], visit->residual);
        *total = i == 0 ? impulse : wide_add(*total, impulse);
        change = is_lone_point(form) ? (Wide3){changes[i], WIDE_ZERO, WIDE_ZERO}
                                     : contact_add_impulse(change, point, changes[i]);
    }
    return change;
}

// Scales the points' impulses down to a rule's largest, and returns the further change.
static Wide3 cap_points(ContactBatch *batch, Wide largest, ContactVisit *visit, WideMask active, Wide *total) {
    WideMask capped = active & wide_greater(*total, largest);
    Wide cut = wide_keep(capped, largest / *total - 1.0F);
    Wide3 change = WIDE3_ZERO;
    for (int i = 0; i < batch->count; i++) {
        change = contact_add_impulse(change, &batch->points[i], batch->points[i].impulse * cut);
        batch->points[i].impulse += batch->points[i].impulse * cut;
    }
    *total = wide_min(*total, largest);
    visit->residual = wide_keep(~capped, visit->residual);
    return change;
}

// One round over the points and the friction; returns the change of impulse.
// `active` lanes only, as a lane's rounds must not depend on its neighbours'.
WIDE_INLINE PatchMotion solve_round(ContactBatch *batch, const ContactSweep *sweep, ContactVisit *visit,
                                    Form form, WideMask active) {
    bool lasting = form.plain || sweep->lasting;
    Pull pull = {.keep = sweep->keep, .sliding_speed = lasting ? batch->sliding_speed : WIDE_ZERO};
    Wide3 change = solve_points(batch, sweep, visit, form, active, &pull.pressure),
          moved = visit->moved.friction;
    WIDE_FENCE();
    if (!form.plain && sweep->solver->stage.kind == STAGE_PUSH) return (PatchMotion){change, WIDE3_ZERO};
    if (!lasting) pull.pressure += batch->impact.pressure;
    if (!form.plain && batch->special)
        change = wide3_add(change, cap_points(batch, batch->max_impulse * sweep->solver->stage.share, visit,
                                              active, &pull.pressure));
    const WideMat3 *cross = &batch->cross_response;
    pull.velocity = wide3_add_scaled(visit->velocity.friction, cross->x, change.x);
    if (!is_lone_point(form))
        pull.velocity =
            wide3_add_scaled(wide3_add_scaled(pull.velocity, cross->y, change.y), cross->z, change.z);
    pull.drift_rate = wide3_scale(wide3_add(batch->anchor, moved), sweep->drift_rate);
    FrictionModel model = form.plain ? FRICTION_PATCH : sweep->solver->problem->settings->friction;
    Hold hold = model == FRICTION_PATCH ? hold_patch(batch, pull, !is_lone_point(form))
                                        : hold_point(batch, model, pull);
    hold.impulse = wide3_select(active, hold.impulse, batch->friction);
    PatchMotion impulse = {change, wide3_sub(hold.impulse, batch->friction)};
    batch->friction = hold.impulse;
    Wide slip = wide_fma(impulse.friction.x, impulse.friction.x, impulse.friction.y * impulse.friction.y);
    visit->residual = wide_fma(slip, batch->points[0].own, visit->residual);
    if (lasting && wide_any(hold.slid | hold.twisted))
        drag_anchor(batch, &pull, &hold, moved, active, !is_lone_point(form));
    return impulse;
}

// From an upper bound on how much an impulse changes the velocity of the patch's points.
WIDE_INLINE WideMask is_struck(const ContactBatch *batch, const ContactSweep *sweep, PatchMotion change) {
    Wide force = wide_abs(change.normal.x) + wide_abs(change.friction.x) + wide_abs(change.friction.y);
    Wide torque = wide_abs(change.normal.y) + wide_abs(change.normal.z),
         mass = sweep->struck_speed * batch->size * batch->points[0].mass;
    return (wide_greater(force, mass) | wide_greater(torque, mass * batch->extent)) &
           wide_greater(batch->extent, WIDE_ZERO);
}

WIDE_INLINE PatchMotion patch_motion_add(PatchMotion a, PatchMotion b) {
    return (PatchMotion){wide3_add(a.normal, b.normal), wide3_add(a.friction, b.friction)};
}

// Makes the further rounds of the patches that the first, which gave visit->impulse, has shown to be struck.
static __attribute__((noinline)) void settle_struck(ContactBatch *batch, const ContactSweep *sweep,
                                                    ContactVisit *visit) {
    PatchMotion change = visit->impulse;
    WideMask struck = is_struck(batch, sweep, change);
    for (int round = 1; round < STRUCK_ROUNDS && wide_any(struck); round++) {
        visit->velocity = contact_respond(batch, visit->velocity, change);
        change = solve_round(batch, sweep, visit, (Form){batch->count, false}, struck);
        visit->impulse = patch_motion_add(visit->impulse, change);
        struck &= is_struck(batch, sweep, change);
    }
}

WIDE_INLINE void solve_plain(ContactBatch *batch, const ContactSweep *sweep, ContactVisit *visit, int count) {
    visit->impulse = solve_round(batch, sweep, visit, (Form){count, true}, visit->active);
    if (count > 1 && wide_any(is_struck(batch, sweep, visit->impulse))) settle_struck(batch, sweep, visit);
}

static void solve_unusual(ContactBatch *batch, const ContactSweep *sweep, ContactVisit *visit) {
    PatchMotion rolling = {WIDE3_ZERO, WIDE3_ZERO};
    if (batch->special && sweep->solver->stage.kind != STAGE_PUSH) {
        visit->moved.friction =
            wide3_sub_scaled(visit->moved.friction, batch->surface, wide_splat(sweep->solver->stage.time));
        visit->velocity.friction = wide3_sub(visit->velocity.friction, batch->surface);
        rolling = solve_rolling(batch, visit->velocity, batch->count, visit->active);
        visit->velocity = contact_respond(batch, visit->velocity, rolling);
    }
    visit->impulse = solve_round(batch, sweep, visit, (Form){batch->count, false}, visit->active);
    settle_struck(batch, sweep, visit);
    visit->impulse = patch_motion_add(visit->impulse, rolling);
    batch->pressed |= batch->sprung & wide_greater(visit->impulse.normal.x, WIDE_ZERO);
}

static void begin_stage(ContactBatch *batch, const Solver *solver) {
    Wide rescale = wide_splat(solver->stage.rescale);
    for (int i = 0; solver->stage.sums && solver->problem->keeps_impulses && i < batch->count; i++)
        batch->total_impulse[i] += batch->points[i].impulse;
    if (solver->stage.rescale == 1) return;
    for (int i = 0; i < batch->count; i++) batch->points[i].impulse *= rescale;
    batch->friction = wide3_scale(batch->friction, rescale);
    if (batch->special) batch->rolling_impulse = wide3_scale(batch->rolling_impulse, rescale);
}

// A rigid contact does no work. What these have done in the last drift, beyond their return, was stored in the
// warm start.
WIDE_INLINE void note_returned(const Solver *solver, ContactBatch *batch, Wide3 moved) {
    Wide3 impulse = WIDE3_ZERO, drift = wide3_sub(moved, batch->last_moved);
    for (int i = 0; i < batch->count; i++)
        impulse = contact_add_impulse(impulse, &batch->points[i], batch->points[i].impulse);
    Wide work = wide3_dot(impulse, drift), slow = impulse.x * batch->return_speed * solver->substep_time,
         rate = wide_splat(1 / (solver->stage.share * solver->substep_time));
    batch->returned = wide_fma(wide_max(work - slow, WIDE_ZERO), rate, batch->returned);
    batch->work = wide_fma(work, rate, batch->work);
    batch->last_moved = moved;
}

WIDE_INLINE void read_bodies(const Solver *solver, ContactBatch *batch, ContactVisit *visit, Reach reach) {
    visit->a = load_velocities(batch->a);
    Motion moved_a = load_displacement(batch->a, visit->a), moved_b = moved_a;
    if (!reach.grounded) {
        visit->b = load_velocities(batch->b);
        moved_b = load_displacement(batch->b, visit->b);
    }
    if (batch->follows && visit->first && solver->stage.moved)
        contact_follow(solver, batch, &visit->a, &visit->b, moved_a, moved_b, reach);
    visit->moved = contact_moved_within(batch, moved_a, moved_b, reach);
    if (visit->first && solver->stage.moved) note_returned(solver, batch, visit->moved.normal);
    WIDE_FENCE();
    visit->velocity = contact_relative_within(batch, visit->a.motion,
                                              reach.grounded ? visit->a.motion : visit->b.motion, reach);
    if (!batch->follows || solver->stage.kind != STAGE_SOLVE) return;
    if (visit->first) contact_look_ahead(solver, batch, moved_a, moved_b, reach);
    visit->velocity.friction.x += batch->following.swerve.x;
    visit->velocity.friction.y += batch->following.swerve.y;
    visit->velocity.normal.x += batch->following.swerve.z;
    if (!reach.lone && batch->has_lines)
        visit->velocity.normal = wide3_add(visit->velocity.normal, batch->following.tilt_swerve);
}

// The first and last stages, compiled for one reach.
#define DEFINE_STAGES(name, grounded, lone)                                                                    \
    static void read_##name(const Solver *solver, ContactBatch *batch, ContactVisit *visit) {                  \
        read_bodies(solver, batch, visit, (Reach){grounded, lone});                                            \
    }                                                                                                          \
    static void push_##name(const ContactBatch *batch, ContactVisit *visit) {                                  \
        contact_apply_within(batch, &visit->a, &visit->b, &visit->impulse, (Reach){grounded, lone});           \
    }
DEFINE_STAGES(patches, false, false)
DEFINE_STAGES(points, false, true)
DEFINE_STAGES(grounded_patches, true, false)
DEFINE_STAGES(grounded_points, true, true)

typedef void ContactReader(const Solver *solver, ContactBatch *batch, ContactVisit *visit);
typedef void ContactPusher(const ContactBatch *batch, ContactVisit *visit);
static ContactReader *const READERS[2][2] = {{read_patches, read_points},
                                             {read_grounded_patches, read_grounded_points}};
static ContactPusher *const PUSHERS[2][2] = {{push_patches, push_points},
                                             {push_grounded_patches, push_grounded_points}};

static void solve_one(ContactBatch *batch, const ContactSweep *sweep, ContactVisit *visit) {
    solve_plain(batch, sweep, visit, 1);
}
static void solve_two(ContactBatch *batch, const ContactSweep *sweep, ContactVisit *visit) {
    solve_plain(batch, sweep, visit, 2);
}
static void solve_four(ContactBatch *batch, const ContactSweep *sweep, ContactVisit *visit) {
    solve_plain(batch, sweep, visit, MANIFOLD_POINTS);
}

typedef void PatchStage(ContactBatch *batch, const ContactSweep *sweep, ContactVisit *visit);
// By the count of points; the first serves any batch.
static PatchStage *const SOLVERS[MANIFOLD_POINTS + 1] = {solve_unusual, solve_one, solve_two, solve_four,
                                                         solve_four};

WIDE_INLINE ContactSweep sweep_of(const Solver *solver) {
    const SolverStage *stage = &solver->stage;
    bool lasting = stage->kind == STAGE_SOLVE || stage->kind == STAGE_RELAX;
    float rate = 1 / solver->substep_time, tolerance = solver->problem->settings->tolerance;
    return (ContactSweep){wide_splat(rate),
                          wide_splat(lasting ? solver->bias * rate : 0),
                          wide_splat(lasting ? 1 / (1 + solver->compliance / stage->share) : 1),
                          wide_splat(1 / stage->share),
                          wide_splat(TUNE_STRUCK * tolerance * rate),
                          solver,
                          stage->kind == STAGE_RELAX,
                          lasting};
}

WIDE_INLINE void prefetch_frame(const Solver *solver, uint32_t index) {
    const ContactBatch *batch = solver_batch_data(solver, index);
    prefetch_line(batch->a);
    prefetch_line(batch->b);
    if (batch->watched) prefetch_bytes(&batch->watch, sizeof batch->watch);
    if (!batch->behind)
        prefetch_bytes(&batch->axes, offsetof(ContactBatch, points) - offsetof(ContactBatch, axes));
}

WIDE_INLINE void prefetch_points(const ContactBatch *batch) {
    if (batch->behind) return;
    prefetch_bytes(batch->points, (size_t)batch->count * sizeof(ContactPoint));
    if (batch->follows) prefetch_bytes(&batch->following, sizeof batch->following);
}

// A batch with no active lane has work only in a stage's first sweep.
void WIDE(contact_solve)(Solver *solver, TaskRange run, Operation operation) {
    (void)operation;
    const ContactSweep sweep = sweep_of(solver);
    bool usual = sweep.lasting && solver->problem->settings->friction == FRICTION_PATCH,
         begins = solver->stage.first && sweep.lasting;
    ContactBatch *batches[RUN_BATCHES];
    ContactVisit visits[RUN_BATCHES];
    BatchLanes *lanes[RUN_BATCHES];
    size_t count = 0;
    for (uint32_t index = run.begin; index < run.end; index++) {
        ContactBatch *batch = batches[count] = solver_batch_data(solver, index);
        lanes[count] = &solver->lanes.items[index];
        ContactVisit *visit = &visits[count];
        visit->active = lanes[count]->active;
        visit->residual = lanes[count]->residual = WIDE_ZERO;
        if (solver_outgrows_cache(solver) && index + 2 * RUN_BATCHES < solver->contact_batches)
            prefetch_line(&((const ContactBatch *)solver_batch_data(solver, index + 2 * RUN_BATCHES))->watched);
        if (!begins && !wide_any(visit->active)) continue;
        if (solver->stage.kind == STAGE_PUSH && !contact_is_disturbed(batch)) continue;
        WideMask woken = {0};
        visit->first = solver->stage.first || batch->behind;
        if (batch->watched) {
            woken = contact_wake(solver, batch, visit->active);
            visit->active &= ~batch->watch.lanes;
            batch->behind = visit->first && !wide_any(visit->active);
            if (!wide_any(visit->active)) continue;
        }
        if (begins) begin_stage(batch, solver);
        if (begins && sweep.relaxing) contact_note_lasting(batch);
        READERS[batch->reach.grounded][batch->reach.lone](solver, batch, &visits[count++]);
        if (wide_any(woken) && sweep.lasting)
            batch->anchor = wide3_select(woken, wide3_negate(visit->moved.friction), batch->anchor);
    }
    size_t ahead = solver_outgrows_cache(solver) ? solver->contact_batches - run.end : 0;
    for (size_t i = 0; i < count; i++) {
        if (i < ahead) prefetch_frame(solver, run.end + (uint32_t)i);
        SOLVERS[usual && !batches[i]->special ? batches[i]->count : 0](batches[i], &sweep, &visits[i]);
    }
    for (size_t i = 0; i < count; i++) {
        if (i < ahead) prefetch_points(solver_batch_data(solver, run.end + (uint32_t)i));
        PUSHERS[batches[i]->reach.grounded][batches[i]->reach.lone](batches[i], &visits[i]);
        lanes[i]->residual = 0.5F * visits[i].residual;
    }
}

void WIDE(contact_laws)(const Solver *solver, const ContactBatch *batch, ContactLaws *laws) {
    const ContactSweep sweep = sweep_of(solver);
    PatchMotion moved = contact_moved(batch);
    Wide3 surface = batch->special ? batch->surface : WIDE3_ZERO;
    for (int i = 0; i < batch->count; i++) {
        const ContactPoint *point = &batch->points[i];
        laws->target[i] = sweep.lasting ? -point_bias(batch, &sweep, point,
                                                      contact_at_point(point, moved.normal, point->separation))
                                        : -batch->impact.bias[i];
        // An overlap is taken back no faster than sweeps would; but a swerve is no overlap.
        if (sweep.lasting)
            laws->target[i] = wide_min(laws->target[i],
                                       wide_select(batch->sprung, wide_splat(INFINITY), batch->return_speed));
    }
    laws->drift = wide3_sub_scaled(moved.friction, surface, wide_splat(solver->stage.time));
    // What sweeps have let an anchor stretch by comes back no faster than an overlap.
    Wide3 stretch = wide3_add(batch->anchor, laws->drift),
          rim = {stretch.x, stretch.y, stretch.z * batch->radius};
    laws->friction_target = wide3_sub_scaled(
        surface, stretch,
        wide_min(sweep.drift_rate, batch->return_speed / wide_max(wide3_length(rim), wide_splat(1e-20F))));
    if (batch->follows && solver->stage.kind == STAGE_SOLVE) {
        for (int i = 0; i < batch->count; i++) laws->target[i] -= batch->following.swerve.z;
        for (int i = 0; batch->has_lines && i < batch->count; i++)
            laws->target[i] -= contact_at_point(&batch->points[i], batch->following.tilt_swerve, WIDE_ZERO);
        laws->friction_target.x -= batch->following.swerve.x;
        laws->friction_target.y -= batch->following.swerve.y;
    }
    Wide3 slip = wide3_sub(
        contact_relative(batch, load_velocities(batch->a).motion, load_velocities(batch->b).motion).friction,
        surface);
    slip.z *= batch->radius;
    WideMask sliding = wide_greater(wide3_dot(slip, slip), sweep.lasting ? batch->sliding_speed : WIDE_ZERO);
    laws->friction = wide_select(sliding, batch->dynamic_friction, batch->static_friction);
}
