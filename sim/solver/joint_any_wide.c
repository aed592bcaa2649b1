// Solves joint blocks of any shape.
#include "sim/solver/joint_sweep.h"

void WIDE(joint_solve_any)(Solver *solver, TaskRange run, Operation operation) {
    sweep_blocks(solver, run, operation, batch_shape(solver, run.begin), false);
}
