// Solves the commonest shapes of joint block by code that is compiled for each: balls, hinges and welds.
#ifndef WIDE_PORTABLE
#define UNROLLED _Pragma("GCC unroll 6")
#endif
#include "sim/joints/sweep.h"

#define POINT_ROWS                                                                                             \
    {MEASURE_POINT, 0, 0}, {MEASURE_POINT, 1, 0}, { MEASURE_POINT, 2, 0 }
#define HINGE_ROWS                                                                                             \
    POINT_ROWS, {MEASURE_TILT, 1, 0}, {MEASURE_TILT, 2, 0}, { MEASURE_HINGE, 0, 0 }

static const JointShape BALL = {3, 3, 3, BLOCK_ROWS, false, {POINT_ROWS}};
static const JointShape LIMITED_BALL = {
    3, 5, 5, BLOCK_ROWS, false, {POINT_ROWS, {MEASURE_CONE, 0, 0}, {MEASURE_TWIST, 0, 0}}};
static const JointShape FREE_HINGE = {5, 5, 6, BLOCK_ROWS, false, {HINGE_ROWS}};
static const JointShape WORKING_HINGE = {5, 6, 6, BLOCK_ROWS, false, {HINGE_ROWS}};
static const JointShape WELD = {
    6, 6, 6, BLOCK_ROWS, true, {POINT_ROWS, {MEASURE_TURN, 0, 0}, {MEASURE_TURN, 1, 0}, {MEASURE_TURN, 2, 0}}};

// The portable back end has no use for the speed.
WIDE_INLINE bool solve_as(const JointShape *known, const Solver *solver, TaskRange run, Operation operation) {
#ifdef WIDE_PORTABLE
    operation = OPERATION_PUSH;
#endif
    if (operation == OPERATION_PUSH || memcmp(batch_shape(solver, run.begin), known, sizeof *known) != 0)
        return false;
    solve_blocks(solver, run, known, operation, true);
    return true;
}

void WIDE(joint_solve)(Solver *solver, TaskRange run, Operation operation) {
    if (!solve_as(&BALL, solver, run, operation) && !solve_as(&FREE_HINGE, solver, run, operation) &&
        !solve_as(&LIMITED_BALL, solver, run, operation) && !solve_as(&WORKING_HINGE, solver, run, operation) &&
        !solve_as(&WELD, solver, run, operation))
        WIDE(joint_solve_any)(solver, run, operation);
}
