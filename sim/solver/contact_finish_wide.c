// Reads what the substeps have made of a contact batch, and writes it back to its eight patches.
#include "sim/solver/contact_lanes.h"

// An overlap counts as new as far as this many steps like the last would have made it.
static const float GROWING_STEPS = 4;

// Leaves each point's separation as it is now, and the anchor as far off as it is now.
static void measure_batch(Solver *solver, uint32_t index) {
    ContactBatch *batch = solver_batch_data(solver, index);
    BatchOutcome *outcome = &solver->outcomes.items[index];
    PatchMotion moved = contact_moved(batch);
    Wide deepest = WIDE_ZERO, growth = WIDE_ZERO, pressure = WIDE_ZERO,
         slop = wide_load_rows(batch->patches, PATCH_ROW(size)).y;
    WideInt touching = {0};
    Wide3 pushed = solver->overlapping ? batch->pushed : WIDE3_ZERO;
    for (int i = 0; i < batch->count; i++) {
        ContactPoint *point = &batch->points[i];
        Wide point_start = point->separation,
             now = point->separation = contact_at_point(point, moved.normal, point_start - batch->excess[i]);
        deepest = wide_min(deepest, now);
        growth = wide_max(growth, wide_min(point_start, WIDE_ZERO) -
                                      contact_at_point(point, wide3_sub(moved.normal, pushed), point_start));
        touching -= wide_less_equal(now, slop);
        pressure += point->impulse;
    }
    batch->anchor = wide3_add(batch->anchor, moved.friction);
    batch->anchor.z = wide_keep(wide_greater(batch->radius, WIDE_ZERO), batch->anchor.z);
    Wide scale = wide_keep(~contact_is_soft(batch), 1.0F / batch->size);
    *outcome = (BatchOutcome){.error = -deepest * scale,
                              .new_error = wide_clamp(-deepest, growth, GROWING_STEPS * growth) * scale,
                              .growth = growth * scale,
                              .returned = wide_keep(~contact_is_soft(batch), batch->returned),
                              .touching = touching,
                              .driven = driven_lanes(solver, index)};
    outcome->pressed = (wide_greater(pressure, WIDE_ZERO) | batch->pressed) & ~contact_is_soft(batch);
    if (!batch->special) return;
    batch->anchor = wide3_sub_scaled(batch->anchor, batch->surface, wide_splat(solver->effort.time));
    outcome->rate = wide_keep(wide_greater(pressure, WIDE_ZERO) | batch->pressed, batch->spring_rate);
    outcome->driven |= batch->sprung | wide_greater(wide3_dot(batch->surface, batch->surface), WIDE_ZERO);
}

WIDE_INLINE void store_row(float *const patches[LANES], size_t row, const Wide values[MANIFOLD_POINTS]) {
    wide_store_rows(patches, row, (Wide4){values[0], values[1], values[2], values[3]});
}

// The last stage's impulses are those of half a substep.
static void keep_batch(Solver *solver, uint32_t index) {
    const ContactBatch *batch = solver_batch_data(solver, index);
    Patch spare;
    float *patches[LANES];
    for (int lane = 0; lane < LANES; lane++)
        patches[lane] = is_kept(solver, index, lane) ? batch->patches[lane] : (float *)&spare;
    Wide rate = wide_splat(2 / solver->substep_time), squeeze = WIDE_ZERO, energy = WIDE_ZERO;
    Wide separation[MANIFOLD_POINTS], force[MANIFOLD_POINTS], total[MANIFOLD_POINTS];
#pragma GCC unroll 4
    for (int i = 0; i < MANIFOLD_POINTS; i++) {
        const ContactPoint *point = &batch->points[i];
        separation[i] = wide_splat(PATCH_NO_POINT);
        force[i] = total[i] = WIDE_ZERO;
        if (i >= batch->count) continue;
        separation[i] = point->separation;
        force[i] = point->impulse * rate;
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
    wide_store_rows(patches, PATCH_ROW(rounding_a), rest);
    if (batch->special)
        wide_store_rows(patches, PATCH_ROW(rolling_torque),
                        wide4_from3(wide3_scale(batch->rolling_impulse, rate), batch->rolling));
    store_row(patches, PATCH_ROW(separation), separation);
    store_row(patches, PATCH_ROW(force), force);
    if (solver->problem->keeps_impulses) store_row(patches, PATCH_ROW(impulse), total);
    wide_store_rows(patches, PATCH_ROW(friction), wide4_from3(wide3_scale(batch->friction, rate), lasting));
    wide_store_rows(patches, PATCH_ROW(drift), wide4_from3(batch->anchor, batch->radius));
}

void WIDE(contact_finish)(Solver *solver, TaskRange run, Operation operation) {
    for (uint32_t index = run.begin; index < run.end; index++)
        (operation == OPERATION_MEASURE ? measure_batch : keep_batch)(solver, index);
}
