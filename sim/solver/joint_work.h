// Bounds the work of a block's drives and springs in a stride. Springs with no motor can give no more than they
// held, which shows an instability that feeds on them.
#pragma once

#include "sim/solver/joint_lanes.h"

// Whether a row's force is that of its energy, but for losses.
static inline bool only_stores(const JointShape *shape, int index, const FreeRow *row) {
    return shape->rows[index].measure != MEASURE_CUSTOM && row->velocity == 0 && !row->table &&
           row->effort == 0 && row->armature == 0 &&
           (index != shape->round_drive || row->max_force >= JOINT_UNBOUNDED);
}

// Where the rows were last measured. It is negative in a lane whose rows do more than store it.
static inline Wide stored_energy(const JointBatch *batch, const JointShape *shape) {
    Wide energy = WIDE_ZERO;
    WideMask others = {0};
    for (int i = shape->locked; i < shape->solved; i++) {
        const RowBatch *own = &batch->rows[i];
        if (!own->driven && !own->sprung && !own->passive) continue;
        Wide value = row_coordinate(&own->row, shape->rows[i]);
        for (int lane = 0; lane < LANES; lane++) {
            const FreeRow *row = (const FreeRow *)batch->free_rows[lane] + (i - shape->locked);
            if (!own->works[lane] || (lane > 0 && batch->blocks[lane] == batch->blocks[0])) continue;
            if (only_stores(shape, i, row))
                energy[lane] += (float)joints_row_energy(row, (double)value[lane]);
            else
                others[lane] = -1;
        }
    }
    return wide_select(others, wide_splat(-1), energy);
}

static inline Motion given_motion(const Solver *solver, const JointBatch *batch, int side) {
    float *bodies[LANES];
    for (int lane = 0; lane < LANES; lane++)
        bodies[lane] =
            (float *)&solver->problem->bodies[((const JointBlock *)batch->blocks[lane])->bodies[side]];
    return (Motion){wide3_from4(wide_load_rows(bodies, BODY_ROW(velocity))),
                    wide3_from4(wide_load_rows(bodies, BODY_ROW(angular_velocity)))};
}

// Before the substeps: the square of the speed at which the bodies come moving against its rigid rows.
// That of a spin is as far out as any body of its island can be.
static inline Wide speed_against(const Solver *solver, uint32_t index, const JointShape *shape) {
    const JointBatch *batch = solver_batch_data(solver, index);
    Wide furthest = batch->span;
    for (int lane = 0; lane < LANES; lane++) {
        const Island *island = solver->members.items[solver->lanes.items[index].islands[lane]].island;
        furthest[lane] += island ? 2 * island->reach : 0;
    }
    RowCounts counts = counts_of(shape);
    Motion a = given_motion(solver, batch, 0), b = given_motion(solver, batch, 1);
    Wide3 parting = wide3_sub(wide3_add_cross(b.linear, b.angular, batch->arm_b),
                              wide3_add_cross(a.linear, a.angular, batch->arm_a));
    Wide squared = counts.anchored ? wide3_dot(parting, parting) : WIDE_ZERO;
    for (int i = counts.first; i < counts.solved; i++) {
        Wide speed = free_rate(batch, counts, i, a, b);
        if (row_is_angular(shape->rows[i])) speed *= furthest;
        if (i >= counts.locked)
            speed = wide_keep(wide_equal(batch->rows[i].lower, batch->rows[i].upper), speed);
        squared = wide_fma(speed, speed, squared);
    }
    return squared;
}

// The lanes with a row that truly takes or gives energy whenever it moves.
static inline WideMask working_rows(const JointBatch *batch, const JointShape *shape) {
    WideMask lanes = wide_less(batch->stored, WIDE_ZERO);
    for (const RowBatch *row = batch->rows + shape->locked; row < batch->rows + shape->solved; row++) {
        lanes |= wide_greater(row->drive_damping + row->limit_damping, WIDE_ZERO) |
                 (wide_equal(row->drive_stiffness, WIDE_ZERO) & wide_less(row->min_force, row->max_force));
        if (row->passive) lanes |= wide_greater(row->friction + row->damping, WIDE_ZERO);
    }
    return lanes;
}

// After the substeps. A spring's energy is itself off by a tolerance.
static inline void bound_work(const Solver *solver, JointBatch *batch, const JointShape *shape) {
    WideMask stores = wide_greater_equal(batch->stored, WIDE_ZERO) & ~batch->broken;
    float slack = float_max(solver->problem->settings->tolerance, DEFAULT_TOLERANCE);
    Wide left = stored_energy(batch, shape), given = (1 + slack) * batch->stored - (1 - slack) * left;
    batch->most_work =
        wide_select(stores & wide_greater(batch->work, WIDE_ZERO), wide_min(batch->work, given), batch->work);
    batch->overstated = wide_keep(stores, batch->most_work - (batch->stored - left));
}
