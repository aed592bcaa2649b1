// The two contact sweeps that stand apart from the substeps' forces: bounces, and pushing out of overlaps.
#include "sim/rigid/state.h"
#include "sim/solver/contact_lanes.h"

// Enough for four points to share an impact to a few parts in a million.
enum { BOUNCE_ROUNDS = 12 };
// Bodies that bounce across a gap of more than this share of their size are first taken to where they meet.
static const float VISIBLE_GAP = 0.5F;

// Frictionless projected Gauss-Seidel on `impulses`, until each point's velocity is at least -bias.
// Returns the change of impulse.
WIDE_INLINE Wide3 project(const ContactBatch *batch, int count, Wide3 velocity,
                          const Wide bias[MANIFOLD_POINTS], Wide impulses[MANIFOLD_POINTS], int rounds) {
    Wide3 sum = WIDE3_ZERO;
    for (int round = 0; round < rounds; round++) {
        for (int i = 0; i < count; i++) {
            const ContactPoint *point = &batch->points[i];
            Wide3 response =
                wide_symmetric_apply(batch->normal_response, (Wide3){wide_splat(1), point->y, -point->x});
            Wide mass = wide_keep(wide_greater(point->mass, WIDE_ZERO),
                                  1.0F / contact_at_point(point, response, WIDE_ZERO));
            Wide change = wide_max(-mass * contact_at_point(point, velocity, bias[i]), -impulses[i]);
            impulses[i] += change;
            velocity = wide3_add_scaled(velocity, response, change);
            sum = contact_add_impulse(sum, point, change);
        }
    }
    return sum;
}

// The velocities stand for displacements here: an excess is removed, and a gap may be used up.
static void push_batch(Solver *solver, uint32_t index) {
    ContactBatch *batch = solver_batch_data(solver, index);
    int count = batch->count;
    Wide furthest =
             wide_splat(solver->rigid->scene->solver.max_depenetration_velocity * solver->rigid->step_time),
         bias[MANIFOLD_POINTS] = {0};
    Velocities a = load_velocities(batch->a), b = load_velocities(batch->b);
    Wide3 velocity = contact_relative(batch, a.motion, b.motion).normal;
    WideMask busy = {0};
    for (int i = 0; i < count; i++) {
        bias[i] = wide_max(batch->points[i].separation, WIDE_ZERO) - wide_min(batch->excess[i], furthest);
        busy |= wide_less(contact_at_point(&batch->points[i], velocity, bias[i]), WIDE_ZERO) |
                wide_greater(batch->push_impulse[i], WIDE_ZERO);
    }
    if (wide_any(busy))
        contact_apply(batch, a, b,
                      (PatchMotion){project(batch, count, velocity, bias, batch->push_impulse, 1), WIDE3_ZERO});
}

void WIDE(contact_push)(Solver *solver, TaskRange run, Operation operation) {
    (void)operation;
    for (uint32_t index = run.begin; index < run.end; index++) push_batch(solver, index);
}

// The friction of an impact: a step towards no slip, as long as the normal impulse allows.
static Wide3 impact_friction(const ContactBatch *batch, Wide3 slip, Wide normal_impulse) {
    if (batch->special) slip = wide3_sub(slip, batch->surface);
    Wide3 impulse = {-wide_fma(batch->stick_xx, slip.x, batch->stick_xy * slip.y),
                     -wide_fma(batch->stick_yy, slip.y, batch->stick_xy * slip.x), WIDE_ZERO};
    clamp_round(&impulse.x, &impulse.y, batch->dynamic_friction * normal_impulse);
    return impulse;
}

// Moves a body as if it had kept its velocity from `before` for a little longer.
static void postpone(const Solver *solver, float *const rows[LANES], Velocities before, Wide delay) {
    Velocities after = load_velocities(rows);
    Wide4 third = wide_load_rows(rows, DISPLACEMENT_ROW);
    Wide3 shift = wide3_scale(wide3_sub(before.motion.linear, after.motion.linear), delay);
    store_velocities(rows, (Velocities){after.motion, after.travel_x + shift.x, after.travel_y + shift.y});
    wide_store_rows(rows, DISPLACEMENT_ROW, (Wide4){third.x + shift.z, third.y, third.z, third.w});
    copy_travel(solver, rows);
}

// A patch that would close in the coming substep, faster than the threshold, is reflected before it does. The
// impulse that would stop it is scaled along its own direction to (1 + e) times the least kinetic energy, so no
// bounce gains energy, however many points or bodies take part. Reflecting between substeps retraces the path
// of the fall, so an elastic bounce loses none either.
static void bounce_batch(Solver *solver, uint32_t index) {
    ContactBatch *batch = solver_batch_data(solver, index);
    if (!batch->bouncy) return;
    int count = batch->count;
    Velocities a = load_velocities(batch->a), b = load_velocities(batch->b);
    Wide3 moved =
        contact_relative(batch, load_displacement(batch->a, a), load_displacement(batch->b, b)).normal;
    PatchMotion velocity = contact_relative(batch, a.motion, b.motion);
    Wide bias[MANIFOLD_POINTS] = {0}, impulses[MANIFOLD_POINTS] = {0},
         threshold = wide_splat(-solver->rigid->scene->solver.bounce_threshold);
    Wide nearest = wide_splat(INFINITY), delay = WIDE_ZERO;
    WideMask hit = {0};
    for (int i = 0; i < count; i++) {
        const ContactPoint *point = &batch->points[i];
        Wide speed = contact_at_point(point, velocity.normal, WIDE_ZERO),
             gap = contact_at_point(point, moved, point->separation);
        WideMask closes = wide_less(gap + speed * solver->substep_time, WIDE_ZERO);
        hit |= closes & wide_less(speed, threshold) & wide_greater(point->mass, WIDE_ZERO);
        bias[i] = wide_keep(~closes, wide_splat(PATCH_NO_POINT));
        closes &= wide_less(gap, nearest);
        nearest = wide_select(closes, gap, nearest);
        delay = wide_select(closes, gap / -speed, delay);
    }
    hit &= wide_greater(batch->restitution, WIDE_ZERO);
    if (!wide_any(hit)) return;
    Wide3 stop = project(batch, count, velocity.normal, bias, impulses, BOUNCE_ROUNDS);
    Wide least = -wide3_dot(stop, velocity.normal) *
                 wide_inverse_or_zero(wide3_dot(stop, wide_symmetric_apply(batch->normal_response, stop)));
    Wide scale = wide_keep(hit, (1.0F + batch->restitution) * wide_max(least, WIDE_ZERO));
    PatchMotion impulse = {wide3_scale(stop, scale), WIDE3_ZERO};
    impulse.friction =
        impact_friction(batch, contact_respond(batch, velocity, impulse).friction, impulse.normal.x);
    contact_apply(batch, a, b, impulse);
    WideMask early =
        hit & wide_greater(nearest, VISIBLE_GAP * wide_load_rows(batch->patches, PATCH_ROW(size)).x);
    if (wide_any(early)) {
        postpone(solver, batch->a, a, wide_keep(early, delay));
        postpone(solver, batch->b, b, wide_keep(early, delay));
    }
    for (int i = 0; i < count; i++) {
        batch->total_impulse[i] += impulses[i] * scale;
        batch->bounce_impulse[i] += impulses[i] * scale;
    }
    raise_flag(&solver->bounced);
}

void WIDE(contact_bounce)(Solver *solver, TaskRange run, Operation operation) {
    (void)operation;
    for (uint32_t index = run.begin; index < run.end; index++) bounce_batch(solver, index);
}

void WIDE(contact_scale_bounces)(Solver *solver, uint32_t index, float factor) {
    ContactBatch *batch = solver_batch_data(solver, index);
    for (int i = 0; batch->bouncy && i < batch->count; i++) {
        batch->total_impulse[i] += batch->bounce_impulse[i] * (factor - 1);
        batch->bounce_impulse[i] = WIDE_ZERO;
    }
}
