// Reads what the substeps have made of a contact batch, and writes it back to its eight patches.
#include "sim/solver/contact_lanes.h"

// An overlap counts as new as far as this many steps like the last would have made it.
static const float GROWING_STEPS = 4;
// Friction at this share of its limit may be sliding, as a twist takes a part.
static const float SLIDING_SHARE = 0.7F;
// A push is stuck where it has mended less than this share of what it was to, or has made an overlap
// elsewhere by this share of the tolerance.
static const float STUCK_SHARE = 0.15F;

// A load of fewer times its own weight stores too little to throw a body by the tolerance.
static const float RECOILING_WEIGHTS = 16;
enum { PATCHES_AHEAD = 2 }; // batches

// The stretch of an anchor turns with its two bodies, as far as they turn together. If it stayed with the
// world's axes, a load on a turntable would creep by that stretch in each radian.
static void turn_anchor(ContactBatch *batch) {
    Wide a = wide3_dot(load_displacement(batch->a, load_velocities(batch->a)).angular, batch->axes.z),
         b = wide3_dot(load_displacement(batch->b, load_velocities(batch->b)).angular, batch->axes.z);
    Wide angle =
             wide_keep(batch->following.lanes, wide_max(wide_min(a, b), wide_min(wide_max(a, b), WIDE_ZERO))),
         cosine = wide_fnma(0.5F * angle, angle, wide_splat(1));
    Wide3 stretch = batch->anchor;
    batch->anchor.x = wide_fnma(angle, stretch.y, cosine * stretch.x);
    batch->anchor.y = wide_fma(angle, stretch.x, cosine * stretch.y);
}

WIDE_INLINE WideMask is_rough(const ContactBatch *batch, Wide pressure) {
    WideMask bore = wide_greater(batch->first_force, WIDE_ZERO);
    Wide limit = SLIDING_SHARE * batch->dynamic_friction * pressure;
    WideMask slides =
        wide_greater(wide_fma(batch->friction.x, batch->friction.x, batch->friction.y * batch->friction.y),
                     limit * limit) |
        wide_greater(wide_abs(batch->friction.z), limit * batch->radius);
    return (bore ^ wide_greater(pressure, WIDE_ZERO)) | slides | contact_is_special(batch);
}

// Whether it has begun to slip, or its force has far outgrown the lasting one, by more than passes for rest.
// `stored` is the sum of force times give over its points, and `slipped` is as it was before the stride.
WIDE_INLINE WideMask has_shifted(const Solver *solver, const ContactBatch *batch, Wide stored, Wide slipped) {
    float compliance = solver->substep_time * solver->substep_time / TUNE_STIFFNESS;
    Wide least = (TUNE_AT_REST * solver->problem->settings->tolerance) * batch->size,
         lasting = compliance * batch->strain_energy, give_squared = compliance * stored * batch->points[0].own;
    return (wide_less_equal(slipped, least) & wide_greater(batch->slipped, least)) |
           (wide_greater(stored, TUNE_SHIFT * lasting) & wide_greater(give_squared, least * least));
}

// The spring of a steady load that has gone throws the light body that bore it, with an energy that is nothing
// to their island. Its hop is the work that it was given, over its weight.
WIDE_INLINE WideMask has_recoiled(const Solver *solver, const ContactBatch *batch, Wide pressure) {
    if (vec3_is_zero(solver->problem->gravity)) return (WideMask){0};
    Wide own = batch->points[0].own, gravity = wide_splat(vec3_length(solver->problem->gravity)),
         squeeze = batch->first_force * own;
    return wide_equal(pressure, WIDE_ZERO) & wide_greater(squeeze, RECOILING_WEIGHTS * gravity) &
           wide_less(squeeze * batch->first_force, 2 * MANIFOLD_POINTS * batch->strain_energy) &
           wide_greater(batch->returned * own, solver->problem->settings->tolerance * gravity * batch->size);
}

// Leaves each point's separation as it is now, and the anchor as far off as it is now.
static void measure_batch(Solver *solver, uint32_t index) {
    ContactBatch *batch = solver_batch_data(solver, index);
    PatchMotion moved = contact_moved(batch);
    Wide deepest = WIDE_ZERO, deepest_start = WIDE_ZERO, growth = WIDE_ZERO, earned = WIDE_ZERO,
         pressure = WIDE_ZERO, energy = WIDE_ZERO, touching = WIDE_ZERO;
    WideMask stuck = {0}, landed = {0};
    const SolverSettings *settings = solver->problem->settings;
    Wide furthest = wide_splat(settings->max_depenetration_velocity * solver->effort.time);
    Wide3 pushed = solver->overlapping ? batch->pushed : WIDE3_ZERO;
    for (int i = 0; i < batch->count; i++) {
        ContactPoint *point = &batch->points[i];
        Wide point_start = point->separation,
             now = point->separation = contact_at_point(point, moved.normal, point_start - batch->hidden[i]);
        deepest = wide_min(deepest, now);
        deepest_start = wide_min(deepest_start, point_start - batch->hidden[i]);
        Wide unpushed = contact_at_point(point, wide3_sub(moved.normal, pushed), point_start);
        growth = wide_max(growth, wide_min(point_start, WIDE_ZERO) - unpushed);
        Wide first = contact_spring_force(solver, point, point_start),
             last = contact_spring_force(solver, point, unpushed);
        earned += last - first;
        batch->work += 0.5F * (first * point_start - last * unpushed);
        Wide room = settings->tolerance * batch->size,
             least = wide_select(wide_greater(batch->excess[i], WIDE_ZERO),
                                 STUCK_SHARE * solver->effort.push_share * wide_min(batch->excess[i], furthest),
                                 -STUCK_SHARE * room);
        stuck |= wide_less(now, -room) & wide_less(contact_at_point(point, pushed, WIDE_ZERO), least);
        touching += wide_keep(wide_less_equal(now, batch->slop), wide_splat(1));
        landed |= wide_greater(point_start, batch->slop) & wide_greater(point->impulse, WIDE_ZERO);
        pressure += point->impulse;
        energy = wide_fma(point->own * point->impulse, point->impulse, energy);
    }
    batch->elastic_force += wide_max(earned, WIDE_ZERO);
    Wide3 dragged = wide3_sub(batch->anchor, batch->first_anchor);
    dragged.z *= batch->radius;
    Wide slip = wide3_length(dragged), slipped = batch->slipped;
    batch->slipped = wide_keep(wide_greater(wide_min(slip, pressure), WIDE_ZERO), slip + slipped);
    batch->anchor = wide3_add(batch->anchor, moved.friction);
    batch->anchor.z = wide_keep(wide_greater(batch->radius, WIDE_ZERO), batch->anchor.z);
    if (batch->special)
        batch->anchor = wide3_sub_scaled(batch->anchor, batch->surface, wide_splat(solver->effort.time));
    if (batch->follows && !batch->reach.grounded) turn_anchor(batch);
    Wide scale = wide_keep(~contact_is_soft(batch), 1.0F / batch->size);
    WideMask springs = solver->lanes.items[index].swept & ~contact_is_soft(batch);
    // The impulses are those of half a substep.
    Wide stored = wide_keep(springs, energy * (4 / TUNE_STIFFNESS));
    batch->growth = growth * scale;
    batch->returned = wide_keep(~contact_is_soft(batch), batch->returned);
    BatchOutcome outcome = {.error = wide_max(-deepest * scale, -deepest_start * scale),
                            .new_error = wide_clamp(-deepest, growth, GROWING_STEPS * growth) * scale,
                            .growth = batch->growth,
                            .returned = batch->returned,
                            .touching = touching,
                            .stuck = stuck & ~contact_is_soft(batch),
                            .rough = landed | is_rough(batch, pressure),
                            .shifted = springs & has_shifted(solver, batch, stored, slipped),
                            .recoiled = springs & has_recoiled(solver, batch, pressure),
                            .stored = stored,
                            .surplus = wide_keep(springs, batch->work),
                            .driven = driven_lanes(solver, index)};
    batch->pressed |= wide_greater(pressure, WIDE_ZERO);
    if (batch->special) {
        outcome.rate = wide_keep(batch->pressed, batch->spring_rate);
        outcome.driven |= batch->sprung | wide_greater(wide3_dot(batch->surface, batch->surface), WIDE_ZERO);
    }
    batch->pressed &= ~contact_is_soft(batch);
    WIDE(solver_add_outcome)(solver, index, &outcome);
}

WIDE_INLINE void store_row(float *const patches[LANES], size_t row, const Wide values[MANIFOLD_POINTS]) {
    wide_store_rows(patches, row, (Wide4){values[0], values[1], values[2], values[3]});
}

// A force that has only come in this stride may be a blow, and is no preload. But an island's first stride
// has no other.
static Wide preloading_after(const Solver *solver, uint32_t index) {
    const ContactBatch *batch = solver_batch_data(solver, index);
    Wide rigid = wide_splat(solver->effort.direct_troubled ? 0 : WAS_RIGID);
    if (solver->effort.direct_load >= 0) rigid = wide_keep(wide_greater(batch->first_force, WIDE_ZERO), rigid);
    return wide_select(solver->lanes.items[index].swept, batch->preloading, rigid);
}

// The last stage's impulses are those of half a substep, but sweeps correct them by as much as whole ones. To
// double that correction once in each step would pump up a wall's vibrations. So a force is the sum of the half
// that the stage began with and the half that it came to.
static void keep_batch(Solver *solver, uint32_t index) {
    const ContactBatch *batch = solver_batch_data(solver, index);
    Patch spare;
    float *patches[LANES];
    for (int lane = 0; lane < LANES; lane++)
        patches[lane] = is_kept(solver, index, lane) ? batch->patches[lane] : (float *)&spare;
    Wide rate = wide_splat(1 / solver->substep_time), squeeze = WIDE_ZERO, energy = WIDE_ZERO;
    Wide separation[MANIFOLD_POINTS], force[MANIFOLD_POINTS], total[MANIFOLD_POINTS];
#pragma GCC unroll 4
    for (int i = 0; i < MANIFOLD_POINTS; i++) {
        const ContactPoint *point = &batch->points[i];
        separation[i] = wide_splat(PATCH_NO_POINT);
        force[i] = total[i] = WIDE_ZERO;
        if (i >= batch->count) continue;
        separation[i] = point->separation;
        force[i] = (point->impulse + batch->impact.lasting[i]) * rate;
        total[i] = batch->total_impulse[i] + point->impulse;
        squeeze = wide_max(squeeze, point->own * force[i]);
        energy = wide_fma(point->own * force[i], force[i], energy);
    }
    Wide load = wide_keep(~contact_is_soft(batch), squeeze / batch->size),
         lasting = lasting_load(solver, load, given_loads(solver, index));
    lasting = wide_select(solver->lanes.items[index].swept, lasting, wide_max(load, lasting));
    Wide share = wide_min(lasting * wide_inverse_or_zero(load), wide_splat(1));
    Wide4 rest = wide_load_rows(batch->patches, PATCH_ROW(rounding_a));
    float time = solver->effort.time;
    energy *= share * share;
    rest.z += (energy - rest.z) * wide_select(wide_greater(energy, rest.z),
                                              wide_splat(time / (time + TUNE_LOAD_RISE)),
                                              wide_splat(2 * time / (2 * time + TUNE_LOAD_MEMORY)));
    Wide whole = force[0] + force[1] + force[2] + force[3],
         elastic = wide_select(solver->lanes.items[index].swept,
                               wide_min(batch->elastic_force, wide_max(whole, batch->first_force)), whole);
    rest.w = wide_min(batch->first_force, whole);
    wide_store_rows(patches, PATCH_ROW(elastic_force),
                    (Wide4){elastic, batch->strained, batch->slipped, preloading_after(solver, index)});
    if (wide_any(wide_greater(batch->preloading, WIDE_ZERO)))
        store_row(patches, PATCH_ROW(preload), batch->preload);
    wide_store_rows(patches, PATCH_ROW(rounding_a), rest);
    if (batch->special)
        wide_store_rows(
            patches, PATCH_ROW(rolling_torque),
            wide4_from3(wide3_scale(wide3_add(batch->rolling_impulse, batch->impact.lasting_rolling), rate),
                        batch->rolling));
    store_row(patches, PATCH_ROW(separation), separation);
    store_row(patches, PATCH_ROW(force), force);
    if (solver->problem->keeps_impulses) store_row(patches, PATCH_ROW(impulse), total);
    wide_store_rows(
        patches, PATCH_ROW(friction),
        wide4_from3(wide3_scale(wide3_add(batch->friction, batch->impact.lasting_friction), rate), lasting));
    wide_store_rows(patches, PATCH_ROW(drift), wide4_from3(batch->anchor, batch->radius));
}

WIDE_INLINE void prefetch_results(const ContactBatch *batch) {
    prefetch_bytes(&batch->pushed, offsetof(ContactBatch, rolling_impulse) - offsetof(ContactBatch, pushed));
    prefetch_bytes(&batch->radius, offsetof(ContactBatch, points[2]) - offsetof(ContactBatch, radius));
}

void WIDE(contact_finish)(Solver *solver, TaskRange run, Operation operation) {
    for (uint32_t index = run.begin; index < run.end; index++) {
        if (solver_outgrows_cache(solver) && operation == OPERATION_KEEP)
            solver_prefetch_items(solver, index + PATCHES_AHEAD);
        if (solver_outgrows_cache(solver) && index + 1 < solver->contact_batches)
            prefetch_results(solver_batch_data(solver, index + 1));
        (operation == OPERATION_MEASURE ? measure_batch : keep_batch)(solver, index);
    }
}
