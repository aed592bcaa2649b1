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

// After the substeps. A spring's energy is itself off by a tolerance.
static inline Wide bound_work(const Solver *solver, const JointBatch *batch, const JointShape *shape) {
    WideMask bounded =
        wide_greater(batch->work, WIDE_ZERO) & wide_greater_equal(batch->stored, WIDE_ZERO) & ~batch->broken;
    if (!wide_any(bounded)) return batch->work;
    float slack = float_max(solver->problem->settings->tolerance, DEFAULT_TOLERANCE);
    Wide given = (1 + slack) * batch->stored - (1 - slack) * stored_energy(batch, shape);
    return wide_select(bounded, wide_min(batch->work, given), batch->work);
}
