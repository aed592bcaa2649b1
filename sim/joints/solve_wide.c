// Solves the commonest shapes of joint block with their loops unrolled: balls, hinges and welds.
#ifndef WIDE_PORTABLE
#define UNROLLED _Pragma("GCC unroll 6")
#endif
#include "sim/joints/sweep.h"

void WIDE(joint_solve)(Solver *solver, uint32_t index, Operation operation) {
    JointBatch *batch = solver_batch_data(solver, index);
    const JointShape *shape = batch_shape(solver, index);
    Counts counts = shape_counts(shape, operation);
    int locked = counts.anchored ? counts.locked : 0, solved = counts.solved;
    if (locked == 3 && solved == 3)
        solve_block(solver, batch, shape, (Counts){true, 3, 3}, operation);
    else if (locked == 3 && solved == 5)
        solve_block(solver, batch, shape, (Counts){true, 3, 5}, operation);
    else if (locked == 5 && solved == 5)
        solve_block(solver, batch, shape, (Counts){true, 5, 5}, operation);
    else if (locked == 5 && solved == 6)
        solve_block(solver, batch, shape, (Counts){true, 5, 6}, operation);
    else if (locked == 6 && solved == 6)
        solve_block(solver, batch, shape, (Counts){true, 6, 6}, operation);
    else
        WIDE(joint_solve_any)(solver, index, operation);
}
