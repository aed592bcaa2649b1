// What contacts do about a push or a bounce, in which the usual sweeps work on impulses of another kind.
#include "sim/solver/contact_lanes.h"

// A point takes part in a bounce if its present speed would close its gap in this many times the time until the
// next search. The margin is for what forces add to that speed, or the sweeps would stop it first.
static const float LOOK_AHEAD = 1.02F;

static void clear_impulses(const Solver *solver, ContactBatch *batch, bool sums) {
    for (int i = 0; i < batch->count; i++) {
        if (sums && solver->problem->keeps_impulses) batch->total_impulse[i] += batch->points[i].impulse;
        batch->points[i].impulse = WIDE_ZERO;
    }
    batch->friction = batch->rolling_impulse = WIDE3_ZERO;
}

// In a push an excess is removed, and a gap may be used up. Returns the lanes that have one.
static WideMask set_aside(const Solver *solver, ContactBatch *batch) {
    WideMask overlapping = {0};
    Impact *impact = &batch->impact;
    Wide furthest = wide_splat(solver->problem->settings->max_depenetration_velocity * solver->effort.time);
    for (int i = 0; i < batch->count; i++) {
        impact->bias[i] = wide_select(contact_is_soft(batch), wide_splat(PATCH_NO_POINT),
                                      wide_max(batch->points[i].separation, WIDE_ZERO) -
                                          wide_min(batch->excess[i], furthest) * solver->effort.push_share);
        overlapping |= wide_greater(batch->excess[i], WIDE_ZERO);
    }
    contact_note_lasting(batch);
    impact->pressure = WIDE_ZERO;
    clear_impulses(solver, batch, solver->stage.sums);
    batch->disturbed = wide_any(overlapping);
    return overlapping;
}

static void take_up(const Solver *solver, ContactBatch *batch) {
    if (solver->stage.kind == STAGE_PUSH) {
        batch->pushed = !contact_is_disturbed(batch) ? WIDE3_ZERO
                                                     : contact_relative(batch, load_velocities(batch->a).motion,
                                                                        load_velocities(batch->b).motion)
                                                           .normal;
        batch->pressed |= wide_greater(contact_impulse(batch).normal.x, WIDE_ZERO);
    }
    clear_impulses(solver, batch, solver->stage.kind == STAGE_IMPACT);
    for (int i = 0; i < batch->count; i++) batch->points[i].impulse = batch->impact.lasting[i];
    batch->friction = batch->impact.lasting_friction;
    batch->rolling_impulse = batch->impact.lasting_rolling;
}

WIDE_INLINE Wide bounce_speed(const Solver *solver, const ContactBatch *batch, Wide gravity) {
    float given = solver->problem->settings->bounce_threshold;
    Wide pressing = gravity;
    for (int i = 0; i < batch->count; i++)
        pressing =
            wide_max(pressing, batch->impact.lasting[i] * batch->points[i].own * (2 / solver->substep_time));
    return given >= 0 ? wide_splat(given) : least_bounce_speed(solver, pressing, gravity, batch->size);
}

// A patch that can bounce takes part only once it is hit, so that a blow goes from each body to the next. One
// that cannot takes part wherever it touches. Returns the lanes that are hit.
static WideMask find_impacts(const Solver *solver, ContactBatch *batch, BatchLanes *lanes) {
    Impact *impact = &batch->impact;
    clear_impulses(solver, batch, true);
    Wide3 moved = contact_moved(batch).normal;
    Wide3 velocity =
        contact_relative(batch, load_velocities(batch->a).motion, load_velocities(batch->b).motion).normal;
    Wide gravity = wide_abs(wide3_dot(wide3_splat(solver->problem->gravity), batch->axes.z)),
         fastest = WIDE_ZERO;
    Wide touching = wide_fma(gravity, wide_splat(solver->stage.ahead * solver->stage.ahead),
                             TUNE_LAST_BOUNCE * solver->problem->settings->tolerance * batch->size);
    WideMask near[MANIFOLD_POINTS], elastic = wide_greater(batch->restitution, WIDE_ZERO);
    for (int i = 0; i < batch->count; i++) {
        const ContactPoint *point = &batch->points[i];
        Wide speed = contact_at_point(point, velocity, WIDE_ZERO),
             gap = contact_at_point(point, moved, point->separation);
        Wide closing = wide_keep(elastic, wide_min(speed, WIDE_ZERO)) * (LOOK_AHEAD * solver->stage.ahead);
        near[i] = wide_less(gap + closing, touching) & wide_greater(point->mass, WIDE_ZERO);
        fastest = wide_max(fastest, wide_keep(near[i], -speed));
    }
    impact->hit = elastic & wide_greater(fastest, bounce_speed(solver, batch, gravity));
    impact->pressure = WIDE_ZERO;
    impact->closing = fastest;
    WideMask takes_part = (impact->hit | ~elastic) & ~contact_is_soft(batch);
    lanes->idle = ~(WideMask){0};
    for (int i = 0; i < batch->count; i++) {
        impact->bias[i] = wide_keep(~(near[i] & takes_part), wide_splat(PATCH_NO_POINT));
        lanes->idle &= ~(near[i] & takes_part);
    }
    return impact->hit;
}

static void restitute(const Solver *solver, ContactBatch *batch) {
    WideMask pressed = wide_greater(contact_impulse(batch).normal.x, WIDE_ZERO);
    Wide3 impulse = WIDE3_ZERO;
    for (int i = 0; i < batch->count; i++) {
        Wide back = batch->impact.given[i] =
            wide_keep(batch->impact.hit, batch->restitution * batch->points[i].impulse);
        impulse = contact_add_impulse(impulse, &batch->points[i], back);
        batch->total_impulse[i] += back;
    }
    clear_impulses(solver, batch, true);
    batch->impact.pressure = impulse.x;
    batch->pressed |= pressed;
    if (wide_any(batch->impact.hit))
        contact_apply(batch, load_velocities(batch->a), load_velocities(batch->b),
                      (PatchMotion){impulse, WIDE3_ZERO});
}

// Restitution is a share of the impulse that stopped a body with all that held it. Once a joint has broken, a
// light body would be shot away by that. So it is taken back as far as the bodies part faster than their
// restitution allows.
static void retract(const Solver *solver, ContactBatch *batch, const BatchLanes *lanes) {
    Impact *impact = &batch->impact;
    WideMask freed = impact->hit;
    for (int lane = 0; lane < LANES; lane++) freed[lane] &= -solver->members.items[lanes->islands[lane]].broke;
    if (!wide_any(freed)) return;
    Wide3 given = WIDE3_ZERO;
    for (int i = 0; i < batch->count; i++)
        given = contact_add_impulse(given, &batch->points[i], impact->given[i]);
    Velocities a = load_velocities(batch->a), b = load_velocities(batch->b);
    Wide excess = wide3_dot(given, contact_relative(batch, a.motion, b.motion).normal) -
                  given.x * batch->restitution * impact->closing,
         response = wide3_dot(given, wide_symmetric_apply(batch->normal_response, given)),
         share =
             wide_keep(freed, wide_clamp(excess * wide_inverse_or_zero(response), WIDE_ZERO, wide_splat(1)));
    for (int i = 0; i < batch->count; i++) batch->total_impulse[i] -= share * impact->given[i];
    impact->pressure -= share * impact->pressure;
    contact_apply(batch, a, b, (PatchMotion){wide3_scale(given, -share), WIDE3_ZERO});
}

void WIDE(contact_impact)(Solver *solver, TaskRange run, Operation operation) {
    for (uint32_t index = run.begin; index < run.end; index++) {
        ContactBatch *batch = solver_batch_data(solver, index);
        BatchLanes *lanes = &solver->lanes.items[index];
        if (operation == OPERATION_SET_ASIDE)
            lanes->residual = wide_keep(set_aside(solver, batch), wide_splat(1));
        if (operation == OPERATION_TAKE_UP) take_up(solver, batch);
        if (operation == OPERATION_RESTITUTE && !wide_all(lanes->idle)) restitute(solver, batch);
        if (operation == OPERATION_RETRACT && !wide_all(lanes->idle)) retract(solver, batch, lanes);
        if (operation == OPERATION_FIND_IMPACTS)
            lanes->residual = wide_keep(find_impacts(solver, batch, lanes), wide_splat(1));
    }
}
