// The joint kernel of the stages, for a shape that may be a constant.
#pragma once

#include "sim/solver/joint_laws.h"
#include "sim/solver/joint_tree.h"

// What a batch of this shape reads in beginning a stage, or else in a sweep up.
WIDE_INLINE void prefetch_batch(const JointBatch *batch, const JointShape *shape, bool begins) {
    prefetch_bytes(batch, begins ? offsetof(JointBatch, blocks) : offsetof(JointBatch, total_impulse));
    UNROLLED
    for (int i = 0; i < shape->solved; i++) {
        const RowBatch *row = &batch->rows[i];
        if (i >= counts_of(shape).first) prefetch_bytes(&row->row, sizeof row->row);
        prefetch_line(&row->impulse);
        prefetch_line(&row->law.target);
        if (!begins) prefetch_bytes(&row->change, offsetof(RowBatch, factor[2]) - offsetof(RowBatch, change));
    }
}

// A push or a bounce has set its laws already. A batch with no active lane has no part in a later sweep.
WIDE_INLINE void sweep_blocks(Solver *solver, TaskRange run, Operation operation, const JointShape *shape,
                              bool known) {
    bool lasting = solver->stage.kind == STAGE_SOLVE || solver->stage.kind == STAGE_RELAX;
    for (uint32_t index = run.begin; index < run.end; index++) {
        if (solver_outgrows_cache(solver) && operation != OPERATION_SWEEP_BACK &&
            index + 1 < solver->batches.count &&
            solver->batches.items[index + 1].kind == solver->batches.items[index].kind)
            prefetch_batch(solver_batch_data(solver, index + 1), shape, operation == OPERATION_BEGIN);
        if (operation == OPERATION_BEGIN) {
            solver->lanes.items[index].residual = WIDE_ZERO;
            if (lasting) begin_stage(solver, index, shape, known);
        } else if (!solver_is_first_lasting_sweep(solver) && !wide_any(solver->lanes.items[index].active)) {
            solver->lanes.items[index].residual = WIDE_ZERO;
        } else if (operation == OPERATION_SWEEP) {
            sweep_up(solver, index, shape);
        } else {
            sweep_down(solver, index, shape);
        }
    }
}
