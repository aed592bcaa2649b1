// Solves the commonest shapes of joint block by code that is compiled for each: balls, hinges and welds.
// The portable back end has no use for the speed.
#ifndef WIDE_PORTABLE
#define UNROLLED _Pragma("GCC unroll 6")
#include "sim/solver/joint_sweep.h"

// clang-format off
#define POINT_ROWS {MEASURE_POINT, 0, 0}, {MEASURE_POINT, 1, 0}, {MEASURE_POINT, 2, 0}
#define HINGE_ROWS POINT_ROWS, {MEASURE_TILT, 1, 0}, {MEASURE_TILT, 2, 0}, {MEASURE_HINGE, 0, 0}
// clang-format on

static const JointShape BALL = {3, 3, 3, BLOCK_ROWS, {POINT_ROWS}};
static const JointShape LIMITED_BALL = {
    3, 5, 5, BLOCK_ROWS, {POINT_ROWS, {MEASURE_CONE, 0, 0}, {MEASURE_TWIST, 0, 0}}};
static const JointShape FREE_HINGE = {5, 5, 6, BLOCK_ROWS, {HINGE_ROWS}};
static const JointShape WORKING_HINGE = {5, 6, 6, BLOCK_ROWS, {HINGE_ROWS}};
static const JointShape WELD = {
    6, 6, 6, BLOCK_ROWS, {POINT_ROWS, {MEASURE_TURN, 0, 0}, {MEASURE_TURN, 1, 0}, {MEASURE_TURN, 2, 0}}};

#define DEFINE_KERNEL(name, shape)                                                                             \
    static __attribute__((noinline)) void name(Solver *solver, TaskRange run, Operation operation) {           \
        sweep_blocks(solver, run, operation, &(shape), true);                                                  \
    }
DEFINE_KERNEL(solve_balls, BALL)
DEFINE_KERNEL(solve_limited_balls, LIMITED_BALL)
DEFINE_KERNEL(solve_free_hinges, FREE_HINGE)
DEFINE_KERNEL(solve_working_hinges, WORKING_HINGE)
DEFINE_KERNEL(solve_welds, WELD)

static const struct {
    const JointShape *shape;
    void (*solve)(Solver *solver, TaskRange run, Operation operation);
} KERNELS[] = {{&BALL, solve_balls},
               {&FREE_HINGE, solve_free_hinges},
               {&LIMITED_BALL, solve_limited_balls},
               {&WORKING_HINGE, solve_working_hinges},
               {&WELD, solve_welds}};

static uint8_t find_kernel(const JointShape *shape) {
    uint8_t index = 0;
    while (index < COUNT_OF(KERNELS) && memcmp(shape, KERNELS[index].shape, sizeof *shape) != 0) index++;
    return index;
}
#else
#include "sim/math/wide.h"
#include "sim/solver/joint.h"
#endif

void WIDE(joint_solve)(Solver *solver, TaskRange run, Operation operation) {
#ifndef WIDE_PORTABLE
    uint8_t *memo = &solver->batches.items[run.begin].kernel;
    if (*memo == 0) *memo = (uint8_t)(1 + find_kernel(batch_shape(solver, run.begin)));
    if (*memo <= COUNT_OF(KERNELS)) {
        KERNELS[*memo - 1].solve(solver, run, operation);
        return;
    }
#endif
    WIDE(joint_solve_any)(solver, run, operation);
}
