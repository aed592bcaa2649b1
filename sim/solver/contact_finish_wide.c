// Reads what the substeps have made of a contact batch, and writes it back to its eight patches.
#include "sim/rigid/continuous.h"
#include "sim/rigid/state.h"
#include "sim/solver/contact_lanes.h"

// A contact that sinks by this share of its size in one step has had too few substeps for its load.
static const float CRUSHED_SHARE = 0.12F;

WIDE_INLINE PatchMotion motion_so_far(const ContactBatch *batch) {
    return contact_relative(batch, load_displacement(batch->a, load_velocities(batch->a)),
                            load_displacement(batch->b, load_velocities(batch->b)));
}

uint32_t WIDE(contact_find_crushed)(const Solver *solver, uint32_t index) {
    const ContactBatch *batch = solver_batch_data(solver, index);
    Wide3 moved = motion_so_far(batch).normal;
    Wide sink = WIDE_ZERO;
    for (int i = 0; i < batch->count; i++) {
        const ContactPoint *point = &batch->points[i];
        sink = wide_min(sink, contact_at_point(point, moved, wide_max(point->separation, WIDE_ZERO)));
    }
    WideMask crushed = wide_less(sink, -CRUSHED_SHARE * wide_load_rows(batch->patches, PATCH_ROW(size)).x);
    if (batch->special) crushed &= ~batch->sprung & wide_equal(batch->max_impulse, wide_splat(INFINITY));
    return wide_mask_bits(crushed);
}

WIDE_INLINE void store_row(float *const patches[LANES], size_t row, const Wide values[MANIFOLD_POINTS]) {
    wide_store_rows(patches, row, (Wide4){values[0], values[1], values[2], values[3]});
}

static void note_sunk(Solver *solver, uint32_t index, WideMask sunk) {
    const Batch *header = &solver->batches.items[index];
    for (uint32_t lane = 0; lane < header->count; lane++) {
        const Link *link = &solver->links.items[header->first_link + lane];
        uint32_t place = count_min(link->a, link->b);
        if (sunk[lane] && count_max(link->a, link->b) == NO_INDEX)
            solver->body_batches.items[place / LANES].sunk |= 1U << place % LANES;
    }
}

static void finish_batch(Solver *solver, uint32_t index) {
    Batch *header = &solver->batches.items[index];
    const ContactBatch *batch = solver_batch_data(solver, index);
    Patch spare;
    float *patches[LANES];
    memcpy(patches, batch->patches, sizeof patches);
    if (header->count < LANES) spare = *(const Patch *)patches[0];
    for (uint32_t lane = header->count; lane < LANES; lane++) patches[lane] = (float *)&spare;
    PatchMotion moved = motion_so_far(batch);
    Wide rate = wide_splat(1 / solver->substep_time), squeeze = WIDE_ZERO, deepest = WIDE_ZERO;
    Wide separation[MANIFOLD_POINTS], force[MANIFOLD_POINTS], total[MANIFOLD_POINTS];
    Wide4 facts = wide_load_rows(patches, PATCH_ROW(size));
    Wide size = facts.x;
    uint32_t touching = 0;
#pragma GCC unroll 4
    for (int i = 0; i < MANIFOLD_POINTS; i++) {
        const ContactPoint *point = &batch->points[i];
        separation[i] = wide_splat(PATCH_NO_POINT);
        force[i] = total[i] = WIDE_ZERO;
        if (i >= batch->count) continue;
        separation[i] = contact_at_point(point, moved.normal, point->separation - batch->excess[i]);
        deepest = wide_min(deepest, separation[i]);
        touching = touching << LANES | wide_mask_bits(wide_less_equal(separation[i], facts.y));
        force[i] = point->impulse * rate;
        if (solver->rigid->wants_impulses) total[i] = batch->total_impulse[i];
        squeeze = wide_max(squeeze, point->compliance * force[i]);
    }
    header->touching = (uint32_t)__builtin_popcount(touching & ((1U << header->count) - 1) * 0x01010101U);
    WideMask sunk = wide_less(deepest, -SUNK_SHARE * size);
    if (wide_any(sunk)) note_sunk(solver, index, sunk);
    Softness softness = solver->contact_softness;
    Wide load = wide_keep(~batch->sprung,
                          squeeze * (softness.give > 0 ? softness.load_scale / softness.give : 0) / size);
    load = sustain_load(solver, load, wide_load_rows(patches, PATCH_ROW(friction)).w);
    Wide3 drift = wide3_add(batch->anchor, moved.friction);
    drift.z = wide_keep(wide_greater(batch->radius, WIDE_ZERO), drift.z);
    if (batch->special) {
        drift = wide3_sub(drift, contact_surface_travel(batch, wide_splat(solver->rigid->step_time)));
        wide_store_rows(patches, PATCH_ROW(rolling_torque),
                        wide4_from3(wide3_scale(batch->rolling_impulse, rate), batch->rolling));
    }
    store_row(patches, PATCH_ROW(separation), separation);
    store_row(patches, PATCH_ROW(force), force);
    if (solver->rigid->wants_impulses) store_row(patches, PATCH_ROW(impulse), total);
    wide_store_rows(patches, PATCH_ROW(friction), wide4_from3(wide3_scale(batch->friction, rate), load));
    wide_store_rows(patches, PATCH_ROW(drift), wide4_from3(drift, batch->radius));
}

void WIDE(contact_finish)(Solver *solver, TaskRange run, Operation operation) {
    (void)operation;
    for (uint32_t index = run.begin; index < run.end; index++) finish_batch(solver, index);
}
