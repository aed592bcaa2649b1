// Hands the batches to the kernels for their kinds, in runs.
#include "sim/joints/kernels.h"
#include "sim/math/wide.h"
#include "sim/solver/contact.h"

typedef void Kernel(Solver *solver, TaskRange run, Operation operation);

// Joints take no part in the sweeps for bounces: the exact solver or the solve that follows passes those on.
static Kernel *kernel_for(const Solver *solver, uint32_t kind, Operation operation) {
    static Kernel *const kernels[3][OPERATION_FINISH + 1] = {
        {WIDE(contact_prepare), WIDE(contact_push), WIDE(contact_bounce), WIDE(contact_solve),
         WIDE(contact_solve), WIDE(contact_finish)},
        {WIDE(coupling_prepare), WIDE(coupling_solve), NULL, WIDE(coupling_solve), WIDE(coupling_solve),
         WIDE(coupling_finish)},
        {WIDE(joint_prepare), WIDE(joint_solve), NULL, WIDE(joint_solve), WIDE(joint_solve),
         WIDE(joint_finish)},
    };
    if (solver->effort.exact && kind >= LINK_COUPLING &&
        (operation == OPERATION_SOLVE || operation == OPERATION_RELAX))
        return NULL;
    return kernels[(kind >= LINK_COUPLING) + (kind >= LINK_FIRST_JOINT)][operation];
}

void WIDE(solver_run_batches)(Solver *solver, Operation operation, TaskRange batches) {
    for (TaskRange run = {batches.begin, 0}; run.begin < batches.end; run.begin = run.end) {
        const Batch *first = &solver->batches.items[run.begin];
        run.end = run.begin + (first->like_left < RUN_BATCHES ? first->like_left : RUN_BATCHES);
        if (run.end > batches.end) run.end = batches.end;
        Kernel *kernel = kernel_for(solver, first->kind, operation);
        if (kernel) kernel(solver, run, operation);
    }
}

void WIDE(solver_solve_backwards)(Solver *solver, TaskRange batches) {
    const Batch *list = solver->batches.items;
    for (TaskRange run = {0, batches.end}; run.end > batches.begin; run.end = run.begin) {
        run.begin = run.end - 1;
        while (run.begin > batches.begin && run.end - run.begin < RUN_BATCHES &&
               list[run.begin - 1].like_left > 1)
            run.begin--;
        Kernel *kernel = kernel_for(solver, list[run.begin].kind, OPERATION_SOLVE);
        if (kernel) kernel(solver, run, OPERATION_SOLVE);
    }
}
