// Hands each batch to the kernel for its kind.
#include "sim/joints/kernels.h"
#include "sim/math/wide.h"
#include "sim/solver/contact.h"

typedef void Kernel(Solver *solver, uint32_t batch, Operation operation);

// Joints take no part in a bounce: the solve that follows passes it on.
static Kernel *kernel_for(uint32_t kind, Operation operation) {
    static Kernel *const kernels[3][OPERATION_FINISH + 1] = {
        {WIDE(contact_prepare), WIDE(contact_push), WIDE(contact_bounce), WIDE(contact_solve),
         WIDE(contact_solve), WIDE(contact_finish)},
        {WIDE(coupling_prepare), WIDE(coupling_solve), NULL, WIDE(coupling_solve), WIDE(coupling_solve),
         WIDE(coupling_finish)},
        {WIDE(joint_prepare), WIDE(joint_solve), NULL, WIDE(joint_solve), WIDE(joint_solve),
         WIDE(joint_finish)},
    };
    return kernels[(kind >= LINK_COUPLING) + (kind >= LINK_FIRST_JOINT)][operation];
}

void WIDE(solver_run_batches)(Solver *solver, Operation operation, TaskRange batches) {
    for (uint32_t i = batches.begin; i < batches.end; i++) {
        Kernel *kernel = kernel_for(solver->batches.items[i].kind, operation);
        if (kernel) kernel(solver, i, operation);
    }
}
