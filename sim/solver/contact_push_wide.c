// The sweep that pushes bodies out of overlaps.
#include "sim/rigid/state.h"
#include "sim/solver/contact_lanes.h"

// From an excess of this share of its size, a patch's points share the push evenly, or it would tip its bodies.
static const float DEEP_SHARE = 0.03F;

// A push shared by mass would drive a light body into its support, and never lift a heavy one off it. So that
// one is lifted alone. Returns the lanes.
static WideMask lift_heavy(const Solver *solver, uint32_t index, WideMask deep, Wide needed) {
    const Batch *header = &solver->batches.items[index];
    const ContactBatch *batch = solver_batch_data(solver, index);
    WideMask lifted = {0};
    for (int lane = 0; lane < (int)header->count; lane++) {
        const Link *link = &solver->links.items[header->first_link + (uint32_t)lane];
        if (!deep[lane] || count_max(link->a, link->b) >= solver->dynamic_count) continue;
        const Body *a = &solver->rigid->bodies[solver->sources.items[link->a]],
                   *b = &solver->rigid->bodies[solver->sources.items[link->b]];
        bool second = b->mass > a->mass;
        const Body *heavy = second ? b : a, *light = second ? a : b;
        if (heavy->depth <= light->depth || heavy->mass <= EFFORT_CONTRAST * light->mass ||
            vec3_smallest(heavy->inverse_mass) == 0)
            continue;
        SolverBody *moved = &solver->bodies.items[second ? link->b : link->a];
        moved->velocity = vec3_add_scaled(moved->velocity, wide3_lane(batch->axes.z, lane),
                                          second ? needed[lane] : -needed[lane]);
        lifted[lane] = -1;
    }
    return lifted;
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
    Wide needed = WIDE_ZERO, excess = WIDE_ZERO;
    for (int i = 0; i < count; i++) {
        bias[i] = wide_max(batch->points[i].separation, WIDE_ZERO) - wide_min(batch->excess[i], furthest);
        needed = wide_max(needed, -contact_at_point(&batch->points[i], velocity, bias[i]));
        excess = wide_max(excess, batch->excess[i]);
        busy |= wide_greater(batch->push_impulse[i], WIDE_ZERO);
    }
    busy |= wide_greater(needed, WIDE_ZERO);
    if (!wide_any(busy)) return;
    WideMask deep = wide_greater(excess, DEEP_SHARE * wide_load_rows(batch->patches, PATCH_ROW(size)).x);
    Wide3 impulse = WIDE3_ZERO;
    if (wide_any(deep)) {
        WideMask lifted = lift_heavy(solver, index, deep, needed);
        a = load_velocities(batch->a);
        b = load_velocities(batch->b);
        impulse =
            contact_project(batch, deep & ~lifted, velocity, bias, batch->push_impulse, CONTACT_SHARING_ROUNDS);
    }
    impulse = wide3_add(impulse, contact_project(batch, ~deep, velocity, bias, batch->push_impulse, 1));
    contact_apply(batch, a, b, (PatchMotion){impulse, WIDE3_ZERO});
}

void WIDE(contact_push)(Solver *solver, TaskRange run, Operation operation) {
    (void)operation;
    for (uint32_t index = run.begin; index < run.end; index++) push_batch(solver, index);
}
