// The sweeps for bounces, which come between substeps: that retraces the path of a fall, and so loses no
// energy.
//
// All patches that are closing fast are stopped together, and then get their restitution times the same
// impulses again. That cannot gain energy, and treats like patches alike. Those that it makes close are the
// next round's (Smith and others, "Reflections on Simultaneous Impact", 2012). A patch that is within its
// tolerance is left alone, so the further sweeps that another island needs change nothing.
#include "sim/rigid/state.h"
#include "sim/solver/contact_lanes.h"

// Bodies that bounce across a gap of more than this share of their size are first taken to where they meet.
static const float VISIBLE_GAP = 0.5F;
// As a share of the speed of the impact.
static const float TOLERANCE = 2e-5F;

// Whether any lane has work left in this phase.
typedef bool Phase(const Solver *solver, ContactBatch *batch, Velocities a, Velocities b);

static bool find_impacts(const Solver *solver, ContactBatch *batch, Velocities a, Velocities b) {
    Impact *impact = &batch->impact;
    Wide3 moved =
              contact_relative(batch, load_displacement(batch->a, a), load_displacement(batch->b, b)).normal,
          velocity = contact_relative(batch, a.motion, b.motion).normal;
    Wide nearest = wide_splat(INFINITY), delay = WIDE_ZERO, fastest = WIDE_ZERO;
    for (int i = 0; i < batch->count; i++) {
        const ContactPoint *point = &batch->points[i];
        Wide speed = contact_at_point(point, velocity, WIDE_ZERO),
             gap = contact_at_point(point, moved, point->separation);
        WideMask closes =
            wide_less(gap + speed * solver->substep_time, WIDE_ZERO) & wide_greater(point->mass, WIDE_ZERO);
        fastest = wide_max(fastest, wide_keep(closes, -speed));
        impact->bias[i] = wide_keep(~closes, wide_splat(PATCH_NO_POINT));
        impact->stopping[i] = WIDE_ZERO;
        closes &= wide_less(gap, nearest);
        nearest = wide_select(closes, gap, nearest);
        delay = wide_select(closes, gap / -speed, delay);
    }
    impact->hit = wide_greater(fastest, wide_splat(solver->rigid->scene->solver.bounce_threshold)) &
                  wide_greater(batch->restitution, WIDE_ZERO);
    if (!wide_any(impact->hit)) return false;
    impact->tolerance = TOLERANCE * fastest;
    impact->friction = WIDE3_ZERO;
    impact->delay = wide_keep(
        impact->hit & wide_greater(nearest, VISIBLE_GAP * wide_load_rows(batch->patches, PATCH_ROW(size)).x),
        delay);
    return true;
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

static void strike(const Solver *solver, const ContactBatch *batch, Velocities a, Velocities b,
                   PatchMotion impulse) {
    contact_apply(batch, a, b, impulse);
    if (!wide_any(wide_greater(batch->impact.delay, WIDE_ZERO))) return;
    postpone(solver, batch->a, a, batch->impact.delay);
    postpone(solver, batch->b, b, batch->impact.delay);
}

static bool stop(const Solver *solver, ContactBatch *batch, Velocities a, Velocities b) {
    Impact *impact = &batch->impact;
    Wide3 velocity = contact_relative(batch, a.motion, b.motion).normal;
    WideMask unmet = {0};
    for (int i = 0; i < batch->count; i++) {
        Wide speed = contact_at_point(&batch->points[i], velocity, impact->bias[i]);
        unmet |= wide_less(speed, -impact->tolerance) |
                 (wide_greater(speed, impact->tolerance) & wide_greater(impact->stopping[i], WIDE_ZERO));
    }
    unmet &= impact->hit;
    if (!wide_any(unmet)) return false;
    Wide3 impulse =
        contact_project(batch, unmet, velocity, impact->bias, impact->stopping, CONTACT_SHARING_ROUNDS);
    strike(solver, batch, a, b, (PatchMotion){impulse, WIDE3_ZERO});
    return true;
}

static bool restore(const Solver *solver, ContactBatch *batch, Velocities a, Velocities b) {
    Impact *impact = &batch->impact;
    Wide3 impulse = WIDE3_ZERO;
    impact->grip = WIDE_ZERO;
    for (int i = 0; i < batch->count; i++) {
        Wide back = batch->restitution * impact->stopping[i], whole = impact->stopping[i] + back;
        impulse = contact_add_impulse(impulse, &batch->points[i], back);
        batch->total_impulse[i] += whole;
        impact->given[i] += whole;
        impact->grip += batch->dynamic_friction * whole;
    }
    strike(solver, batch, a, b, (PatchMotion){impulse, WIDE3_ZERO});
    return false;
}

// A step towards no slip, as long as the normal impulse allows.
static bool rub(const Solver *solver, ContactBatch *batch, Velocities a, Velocities b) {
    Impact *impact = &batch->impact;
    Wide3 slip = contact_relative(batch, a.motion, b.motion).friction, before = impact->friction;
    if (batch->special) slip = wide3_sub(slip, batch->surface);
    Wide3 after = {before.x - wide_fma(batch->stick_xx, slip.x, batch->stick_xy * slip.y),
                   before.y - wide_fma(batch->stick_yy, slip.y, batch->stick_xy * slip.x), WIDE_ZERO};
    clamp_round(&after.x, &after.y, impact->grip);
    WideMask unmet = impact->hit & wide_greater(wide_abs(after.x - before.x) + wide_abs(after.y - before.y),
                                                impact->tolerance * batch->slip_mass);
    if (!wide_any(unmet)) return false;
    impact->friction = wide3_select(unmet, after, before);
    strike(solver, batch, a, b, (PatchMotion){WIDE3_ZERO, wide3_sub(impact->friction, before)});
    return true;
}

void WIDE(contact_bounce)(Solver *solver, TaskRange run, Operation operation) {
    (void)operation;
    static Phase *const PHASES[] = {
        [BOUNCE_FIND] = find_impacts, [BOUNCE_STOP] = stop, [BOUNCE_RESTORE] = restore, [BOUNCE_RUB] = rub};
    for (uint32_t index = run.begin; index < run.end; index++) {
        ContactBatch *batch = solver_batch_data(solver, index);
        if (!batch->bouncy || (solver->bounce_phase != BOUNCE_FIND && !wide_any(batch->impact.hit))) continue;
        if (PHASES[solver->bounce_phase](solver, batch, load_velocities(batch->a), load_velocities(batch->b)))
            raise_flag(&solver->bounced);
    }
}
