// Runs one operation over all of a group's bodies or constraints, on all of the solver's threads.
#include "sim/solver/state.h"

typedef struct SolverPass {
    Solver *solver;
    Operation operation;
    BodyPass bodies;
    uint32_t level; // of the regions now running
} SolverPass;

static void move_bodies(const SolverPass *pass, uint32_t begin, uint32_t end) {
    if (begin < end) WIDE_PICK(pass->solver->problem->isa, solver_move_bodies)
    (pass->solver, pass->bodies, (TaskRange){begin / LANES, tasks_needed(end, LANES)});
}

static void body_task(void *context, uint32_t task, uint32_t worker) {
    (void)worker;
    const SolverPass *pass = context;
    uint32_t depth = pass->solver->levels - pass->level, top = (1U << pass->level) + task;
    const Region *regions = pass->solver->regions.items;
    move_bodies(pass, regions[top << depth].bodies.begin, regions[((top + 1) << depth) - 1].bodies.end);
}

void solver_pass_bodies(Solver *solver, BodyPass pass) {
    SolverPass shared = {.solver = solver, .bodies = pass, .level = solver->shared_level};
    tasks_run(solver->tasks, 1U << shared.level, body_task, &shared);
    move_bodies(&shared, solver->dynamic_count, (uint32_t)solver->sources.count);
}

static void run_batches(Solver *solver, Operation operation, TaskRange batches) {
    WIDE_PICK(solver->problem->isa, solver_run_batches)(solver, operation, batches);
}

// A region's contacts come before those of its halves.
static void region_task(void *context, uint32_t task, uint32_t worker) {
    (void)worker;
    const SolverPass *pass = context;
    Solver *solver = pass->solver;
    uint32_t depths = pass->level == solver->shared_level ? solver->levels - pass->level + 1 : 1;
    for (uint32_t depth = 0, top = (1U << pass->level) + task; depth < depths; depth++)
        for (uint32_t i = top << depth; i < (top + 1) << depth; i++)
            run_batches(solver, pass->operation, solver->regions.items[i].batches);
}

static void part_task(void *context, uint32_t task, uint32_t worker) {
    (void)worker;
    const SolverPass *pass = context;
    Solver *solver = pass->solver;
    TaskRange batches = solver->parts.items[task].batches;
    WIDE_PICK(solver->problem->isa, solver_run_batches)(solver, pass->operation, batches);
    if (pass->operation == OPERATION_SWEEP && !solver->effort.direct_joints)
        WIDE_PICK(solver->problem->isa, solver_run_batches)(solver, OPERATION_SWEEP_BACK, batches);
}

void solver_pass_joints(Solver *solver, Operation operation) {
    if (solver_has_joints(solver))
        tasks_run(solver->tasks, (uint32_t)solver->parts.count, part_task,
                  &(SolverPass){.solver = solver, .operation = operation});
}

// The joints have the last word. Where the direct solver has them, one idle sweep finds their rows' responses.
void solver_pass_constraints(Solver *solver, Operation operation) {
    SolverPass pass = {.solver = solver, .operation = operation};
    for (; solver->contact_count && pass.level <= solver->shared_level; pass.level++)
        tasks_run(solver->tasks, 1U << pass.level, region_task, &pass);
    if (operation == OPERATION_SWEEP && solver->effort.direct_joints &&
        !(solver->stage.first && solver->stage.time == 0))
        return;
    solver_pass_joints(solver, operation);
}
