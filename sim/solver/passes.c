#include "sim/solver/passes.h"

#include "sim/solver/balance.h"

// The give is a rate in 1/s times the substep, up to a largest. The rate is near that at which a loaded island
// vibrates, where it damps best. The stiffness is the bias over the give: a slow vibration dies away while
// 1 / bias - 1 / give is over a half, and else grows.
typedef struct Temper {
    float give_rate, largest_give, stiffness;
} Temper;

static const Temper CONTACT_TEMPER = {150, 0.08F, 0.8F}, JOINT_TEMPER = {144, 0.15F, 0.85F};
// With one long substep a spring would sag too far, so PGS is rigid, and leaves overlaps to the pushing sweeps.
static const Softness PGS_CONTACT_SOFTNESS = {0, 0, 0}, PGS_JOINT_SOFTNESS = {0, 0.3F, 0};

enum {
    PUSH_SWEEPS = 4,
    STOPPING_SWEEPS = 24,
    RUBBING_SWEEPS = 8,
    BOUNCE_ROUNDS = 32,   // each carries an impact one body further; the substep's solve takes the rest
    TASKS_PER_THREAD = 2, // spare ones even out the threads, and each doubling costs a wait in every sweep
};

static void move_bodies(const Pass *pass, TaskRange bodies, uint32_t worker) {
    TaskRange batches = {bodies.begin / LANES, tasks_needed(bodies.end, LANES)};
    if (pass->parts && bodies.begin < bodies.end)
        WIDE_PICK(pass->solver->rigid->isa, solver_move_bodies)(pass->solver, pass->parts, batches, worker);
}

static void region_task(void *context, uint32_t task, uint32_t worker) {
    const Pass *pass = context;
    Solver *solver = pass->solver;
    uint32_t depths = pass->level == pass->shared_level ? solver->levels - pass->level + 1 : 1;
    for (uint32_t depth = 0, top = (1U << pass->level) + task; depth < depths; depth++) {
        for (uint32_t i = top << depth; i < (top + 1) << depth; i++) {
            const Region *region = &solver->regions.items[i];
            if (pass->operation != OPERATION_NONE)
                WIDE_PICK(solver->rigid->isa, solver_run_batches)(solver, pass->operation, region->batches);
            move_bodies(pass, region->bodies, pass->tasks ? worker : pass->worker);
        }
    }
}

static void run_pass(Pass pass, Operation operation, uint32_t parts) {
    pass.operation = operation;
    pass.parts = parts;
    for (pass.level = operation == OPERATION_NONE ? pass.shared_level : 0; pass.level <= pass.shared_level;
         pass.level++)
        tasks_run(pass.tasks, 1U << pass.level, region_task, &pass);
    move_bodies(&pass, (TaskRange){pass.solver->dynamic_count, (uint32_t)pass.solver->sources.count},
                pass.worker);
}

static void backward_task(void *context, uint32_t task, uint32_t worker) {
    (void)worker;
    const Pass *pass = context;
    Solver *solver = pass->solver;
    uint32_t depths = pass->level == pass->shared_level ? solver->levels - pass->level + 1 : 1;
    for (uint32_t depth = depths, top = (1U << pass->level) + task; depth-- > 0;)
        for (uint32_t i = top << depth; i < (top + 1) << depth; i++)
            WIDE_PICK(solver->rigid->isa, solver_solve_backwards)(solver, solver->regions.items[i].batches);
}

// A sweep and its mirror image make a symmetric iteration, which a warm start cannot turn into a growing one.
static void sweep_backwards(Pass pass) {
    for (pass.level = pass.shared_level + 1; pass.level-- > 0;)
        tasks_run(pass.tasks, 1U << pass.level, backward_task, &pass);
}

static void color_task(void *context, uint32_t task, uint32_t worker) {
    const Pass *pass = context;
    RigidWorker *self = &pass->solver->rigid->workers[pass->tasks ? worker : pass->worker];
    // Counting through the tree from left to right gives each thread the regions that it is going to solve.
    uint32_t height = (uint32_t)__builtin_ctz(task + 1);
    uint32_t region = (1U << (pass->solver->levels - height)) + (task >> (height + 1));
    if (!solver_color_region(pass->solver, region, &self->solver.palette))
        atomic_store(&pass->solver->failed, true);
}

static bool lay_out(Pass *pass, const Group *group) {
    Solver *solver = pass->solver;
    solver->links.count = solver->batches.count = 0;
    if (!solver_list_regions(solver, group) || !ARRAY_RESIZE(solver->links, group->link_count) ||
        !ARRAY_RESIZE(solver->batches, group->link_count))
        return false;
    tasks_run(pass->tasks, (uint32_t)solver->regions.count - ROOT_REGION, color_task, pass);
    while (pass->tasks && pass->shared_level < solver->levels &&
           1U << pass->shared_level < TASKS_PER_THREAD * tasks_thread_count(pass->tasks))
        pass->shared_level++;
    return !solver->failed && solver_make_room(solver);
}

// The parts of the bodies' pass that lead into a substep.
static uint32_t lead_in(const Solver *solver) { return solver->bouncy ? BODIES_BOUNCE : BODIES_ACCELERATE; }

static void prepare(Pass pass) {
    Solver *solver = pass.solver;
    solver->overlapping = solver->bouncy = false;
    run_pass(pass, OPERATION_NONE, BODIES_LOAD);
    run_pass(pass, OPERATION_PREPARE, 0);
    uint32_t start = BODIES_START | lead_in(solver);
    run_pass(pass, OPERATION_NONE, BODIES_TAKE_WARM_START | (solver->overlapping ? 0 : start));
    for (int i = 1; solver->overlapping && i <= PUSH_SWEEPS; i++)
        run_pass(pass, OPERATION_PUSH, i == PUSH_SWEEPS ? start : 0);
}

// Sweeps until nothing is left to do. Returns whether there was anything.
static bool run_bounce_phase(Pass pass, BouncePhase phase, int most_sweeps) {
    pass.solver->bounce_phase = phase;
    for (int i = 0; i < most_sweeps; i++) {
        pass.solver->bounced = false;
        run_pass(pass, OPERATION_BOUNCE, 0);
        if (!pass.solver->bounced) return i > 0;
    }
    return true;
}

static void bounce(Pass pass) {
    int rounds = 0;
    for (; rounds < BOUNCE_ROUNDS && run_bounce_phase(pass, BOUNCE_FIND, 1); rounds++) {
        run_bounce_phase(pass, BOUNCE_STOP, STOPPING_SWEEPS);
        run_bounce_phase(pass, BOUNCE_RESTORE, 1);
        run_bounce_phase(pass, BOUNCE_RUB, RUBBING_SWEEPS);
    }
    if (pass.solver->effort.exact && rounds > 0) exact_pass_on_bounce(pass.solver);
    run_pass(pass, OPERATION_NONE, BODIES_BOUNCE | BODIES_ACCELERATE);
}

// One of a substep's sweeps, and the pass over the bodies that follows it. The exact solver has the last word.
static void sweep(Pass pass, Operation operation, bool first, uint32_t parts) {
    Solver *solver = pass.solver;
    bool relaxing = operation == OPERATION_RELAX;
    if (solver->effort.exact && first) {
        exact_begin(solver, relaxing);
        // Later substeps start from the last solution.
        if (solver->has_contacts && solver->substep == 0) exact_solve(solver);
    }
    solver->totalling = solver->last_sweep = false;
    if (solver->symmetric && !relaxing) sweep_backwards(pass);
    solver->last_sweep = parts & BODIES_ADVANCE;
    solver->totalling = parts & (BODIES_ACCELERATE | BODIES_BOUNCE | BODIES_FINISH);
    run_pass(pass, operation, solver->effort.exact ? 0 : parts);
    if (!solver->effort.exact) return;
    if (parts || solver->has_contacts) exact_solve(solver);
    if (!parts) return;
    exact_end(solver, relaxing);
    run_pass(pass, OPERATION_NONE, parts);
}

static void solve(Pass pass) {
    Solver *solver = pass.solver;
    Effort effort = solver->effort;
    prepare(pass);
    for (solver->substep = 0; solver->substep < effort.substeps; solver->substep++) {
        bool last = solver->substep + 1 == effort.substeps;
        uint32_t next = !last ? lead_in(solver) : effort.relaxing ? 0 : BODIES_FINISH;
        if (solver->bouncy) bounce(pass);
        for (uint32_t i = 1; i <= effort.sweeps; i++)
            sweep(pass, OPERATION_SOLVE, i == 1, i == effort.sweeps ? BODIES_ADVANCE | next : 0);
    }
    for (uint32_t i = 1; i <= effort.relaxing; i++)
        sweep(pass, OPERATION_RELAX, i == 1, i == effort.relaxing ? BODIES_FINISH : 0);
}

static Softness softness_at(Temper temper, float rate) {
    float give = float_min(temper.give_rate / rate, temper.largest_give);
    float share =
        float_min((EFFORT_DAMPED_RATE + (rate - EFFORT_DAMPED_RATE) * EFFORT_STIFFENING_SHARE) / rate, 1);
    return (Softness){give, give * temper.stiffness * share * share, 1 / temper.stiffness};
}

// An island whose joints are too dense a net for the exact solver takes the substeps that sweeps need.
static bool settle_effort(Solver *solver, Effort effort) {
    const Rigid *rigid = solver->rigid;
    Planning planning = effort.exact ? exact_plan(solver) : PLAN_TOO_DENSE;
    solver->symmetric = effort.exact;
    effort.exact = planning == PLAN_MADE;
    effort.substeps = effort_substeps(effort);
    bool pgs = rigid->scene->solver.kind == SOLVER_PGS;
    solver->effort = effort;
    solver->substep_time = rigid->step_time / (float)effort.substeps;
    solver->contact_softness =
        pgs ? PGS_CONTACT_SOFTNESS : softness_at(CONTACT_TEMPER, 1 / solver->substep_time);
    solver->joint_softness = pgs ? PGS_JOINT_SOFTNESS : softness_at(JOINT_TEMPER, 1 / solver->substep_time);
    solver->keeps_totals = rigid->wants_impulses || balance_has_drivers(solver);
    return planning != PLAN_NO_MEMORY;
}

bool passes_try(Pass *pass, const Group *group) {
    if (!lay_out(pass, group) || !settle_effort(pass->solver, group->effort)) {
        pass->solver->rigid->workers[pass->worker].failed = true;
        return false;
    }
    solve(*pass);
    return true;
}

void passes_keep(Pass pass) {
    run_pass(pass, OPERATION_FINISH, BODIES_UNLOAD);
    const Solver *solver = pass.solver;
    for (size_t i = 0; i < solver->batches.count; i++)
        solver->rigid->workers[pass.worker].touching += solver->batches.items[i].touching;
}
