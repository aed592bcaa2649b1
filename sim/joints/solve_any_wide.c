// Solves joint blocks of any shape.
#include "sim/joints/sweep.h"

void WIDE(joint_solve_any)(Solver *solver, TaskRange run, Operation operation) {
    solve_blocks(solver, run, batch_shape(solver, run.begin), operation, false);
}
