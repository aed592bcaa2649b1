// Hands the batches to the kernels for their kinds, in runs.
#include "sim/math/wide.h"
#include "sim/solver/contact.h"
#include "sim/solver/joint.h"

typedef void Kernel(Solver *solver, TaskRange run, Operation operation);

static Kernel *kernel_for(uint32_t kind, Operation operation) {
    static Kernel *const CONTACT_KERNELS[OPERATION_KEEP + 1] = {
        [OPERATION_PREPARE] = WIDE(contact_prepare),  [OPERATION_SWEEP] = WIDE(contact_solve),
        [OPERATION_SET_ASIDE] = WIDE(contact_impact), [OPERATION_FIND_IMPACTS] = WIDE(contact_impact),
        [OPERATION_RESTITUTE] = WIDE(contact_impact), [OPERATION_RETRACT] = WIDE(contact_impact),
        [OPERATION_TAKE_UP] = WIDE(contact_impact),   [OPERATION_MEASURE] = WIDE(contact_finish),
        [OPERATION_KEEP] = WIDE(contact_finish)};
    static Kernel *const JOINT_KERNELS[OPERATION_KEEP + 1] = {[OPERATION_PREPARE] = WIDE(joint_prepare),
                                                              [OPERATION_BEGIN] = WIDE(joint_solve),
                                                              [OPERATION_SWEEP] = WIDE(joint_solve),
                                                              [OPERATION_SWEEP_BACK] = WIDE(joint_solve),
                                                              [OPERATION_SET_ASIDE] = WIDE(joint_impact),
                                                              [OPERATION_FIND_IMPACTS] = WIDE(joint_impact),
                                                              [OPERATION_RESTITUTE] = WIDE(joint_impact),
                                                              [OPERATION_TAKE_UP] = WIDE(joint_impact),
                                                              [OPERATION_MEASURE_GROWTH] = WIDE(joint_finish),
                                                              [OPERATION_MEASURE] = WIDE(joint_finish),
                                                              [OPERATION_KEEP] = WIDE(joint_finish)};
    if (kind == CONSTRAINT_COUPLING) return WIDE(coupling_kernel);
    return (kind < CONSTRAINT_COUPLING ? CONTACT_KERNELS : JOINT_KERNELS)[operation];
}

static void run_backwards(Solver *solver, TaskRange batches) {
    const Batch *list = solver->batches.items;
    for (TaskRange run = {0, batches.end}; run.end > batches.begin; run.end = run.begin) {
        run.begin = run.end - 1;
        while (run.begin > batches.begin && run.end - run.begin < RUN_BATCHES &&
               list[run.begin - 1].like_left > 1)
            run.begin--;
        WIDE(joint_solve)(solver, run, OPERATION_SWEEP_BACK);
    }
}

void WIDE(solver_run_batches)(Solver *solver, Operation operation, BatchSet *set) {
    TaskRange batches = set->batches;
    for (TaskRange run = {batches.begin, 0}; run.begin < batches.end; run.begin = run.end) {
        const Batch *first = &solver->batches.items[run.begin];
        run.end = count_min(run.begin + count_min(first->like_left, RUN_BATCHES), batches.end);
        kernel_for(first->kind, operation)(solver, run, operation);
    }
    if (operation == OPERATION_SWEEP && set >= solver_tree_sets(solver) && !solver->effort.direct_joints)
        run_backwards(solver, batches);
    if (solver->levels == 0) return;
    bool leaves_residual =
        operation == OPERATION_SWEEP || operation == OPERATION_SET_ASIDE || operation == OPERATION_FIND_IMPACTS;
    Wide sum = WIDE_ZERO;
    for (uint32_t i = batches.begin; leaves_residual && i < batches.end; i++)
        sum += solver->lanes.items[i].residual;
    set->residual = wide_sum(sum);
}
