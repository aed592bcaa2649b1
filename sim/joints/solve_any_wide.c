// Solves joint blocks of any shape.
#include "sim/joints/sweep.h"

void WIDE(joint_solve_any)(Solver *solver, uint32_t index, Operation operation) {
    const JointShape *shape = batch_shape(solver, index);
    solve_block(solver, solver_batch_data(solver, index), shape, shape_counts(shape, operation), operation);
}
