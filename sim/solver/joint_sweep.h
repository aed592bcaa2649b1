// The joint kernel of the stages, for a shape that may be a constant.
#pragma once

#include "sim/solver/joint_laws.h"
#include "sim/solver/joint_tree.h"

// A push or a bounce has set its laws already. A batch with no active lane has no part in a later sweep.
WIDE_INLINE void sweep_blocks(Solver *solver, TaskRange run, Operation operation, const JointShape *shape,
                              bool known) {
    bool lasting = solver->stage.kind == STAGE_SOLVE || solver->stage.kind == STAGE_RELAX;
    for (uint32_t index = run.begin; index < run.end; index++) {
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
