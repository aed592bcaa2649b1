// Runs one operation over all of a group's bodies or constraints, on all of the solver's threads.
#include "sim/solver/state.h"

typedef struct SolverPass {
    Solver *solver;
    Operation operation;
    BodyPass bodies;
    BatchSet *sets; // one for each region, or the trees'
    uint32_t level; // of the regions now running
} SolverPass;

// The smallest regions in one of those that the threads share.
static TaskRange leaves_of(const Solver *solver, uint32_t task) {
    uint32_t depth = solver->levels - solver->shared_level, top = (1U << solver->shared_level) + task;
    return (TaskRange){top << depth, (top + 1) << depth};
}

static void move_bodies(Solver *solver, BodyPass pass, uint32_t begin, uint32_t end) {
    if (begin < end) WIDE_PICK(solver->problem->isa, solver_move_bodies)
    (solver, pass, (TaskRange){begin / LANES, tasks_needed(end, LANES)});
}

static void body_task(void *context, uint32_t task, uint32_t worker) {
    (void)worker;
    const SolverPass *pass = context;
    const Region *regions = pass->solver->regions.items;
    TaskRange leaves = leaves_of(pass->solver, task);
    move_bodies(pass->solver, pass->bodies, regions[leaves.begin].bodies.begin,
                regions[leaves.end - 1].bodies.end);
}

void solver_pass_bodies(Solver *solver, BodyPass pass) {
    if (solver->shared_level == 0)
        move_bodies(solver, pass, 0, solver->dynamic_count);
    else
        tasks_run(solver->tasks, 1U << solver->shared_level, body_task,
                  &(SolverPass){.solver = solver, .bodies = pass});
    move_bodies(solver, pass, solver->dynamic_count, (uint32_t)solver->sources.count);
}

static void energy_task(void *context, uint32_t task, uint32_t worker) {
    (void)worker;
    Solver *solver = context;
    TaskRange leaves = leaves_of(solver, task);
    for (Region *leaf = solver->regions.items + leaves.begin; leaf < solver->regions.items + leaves.end; leaf++)
        leaf->energy = WIDE_PICK(solver->problem->isa, solver_linear_energy)(
            solver, leaf->bodies, solver->members.items->island->velocity);
}

float solver_island_energy(Solver *solver, const Member *member) {
    if (solver->levels == 0)
        return WIDE_PICK(solver->problem->isa, solver_linear_energy)(
            solver, (TaskRange){member->first_place, member->first_place + member->island->body_count},
            member->island->velocity);
    tasks_run(solver->tasks, 1U << solver->shared_level, energy_task, solver);
    float sum = 0;
    for (size_t i = solver->regions.count / 2; i < solver->regions.count; i++)
        sum += solver->regions.items[i].energy;
    return sum;
}

static void run_set(Solver *solver, Operation operation, BatchSet *set) {
    if (set->batches.begin < set->batches.end) WIDE_PICK(solver->problem->isa, solver_run_batches)
    (solver, operation, set);
}

// A region's constraints come before those of its halves.
static void region_task(void *context, uint32_t task, uint32_t worker) {
    (void)worker;
    const SolverPass *pass = context;
    Solver *solver = pass->solver;
    uint32_t depths = pass->level == solver->shared_level ? solver->levels - pass->level + 1 : 1;
    for (uint32_t depth = 0, top = (1U << pass->level) + task; depth < depths; depth++)
        for (uint32_t i = top << depth; i < (top + 1) << depth; i++)
            run_set(solver, pass->operation, &pass->sets[i]);
}

static void pass_regions(Solver *solver, Operation operation, BatchSet *sets) {
    SolverPass pass = {.solver = solver, .operation = operation, .sets = sets};
    if (solver->levels == 0) run_set(solver, operation, &sets[ROOT_REGION]);
    for (; solver->levels > 0 && pass.level <= solver->shared_level; pass.level++)
        tasks_run(solver->tasks, 1U << pass.level, region_task, &pass);
}

static void tree_task(void *context, uint32_t task, uint32_t worker) {
    (void)worker;
    const SolverPass *pass = context;
    run_set(pass->solver, pass->operation, &pass->sets[task]);
}

void solver_pass_joints(Solver *solver, Operation operation) {
    if (!solver_has_joints(solver)) return;
    BatchSet *trees = solver_tree_sets(solver);
    if (solver->loop_count > 0) pass_regions(solver, operation, solver_loop_sets(solver));
    tasks_run(solver->tasks, (uint32_t)(ARRAY_END(solver->sets) - trees), tree_task,
              &(SolverPass){.solver = solver, .operation = operation, .sets = trees});
}

// The joints have the last word. Where the direct solver has them, one idle sweep finds their rows' responses.
void solver_pass_constraints(Solver *solver, Operation operation) {
    if (solver->contact_count > 0) pass_regions(solver, operation, solver->sets.items);
    if (operation == OPERATION_RETRACT) return;
    if (operation == OPERATION_SWEEP && solver->effort.direct_joints &&
        !(solver->stage.first && solver->stage.time == 0))
        return;
    solver_pass_joints(solver, operation);
}
