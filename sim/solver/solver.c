#include "sim/solver/solver.h"

#include "sim/rigid/state.h"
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
    REFINEMENTS = 3,
    BOUNCE_SWEEPS = 32, // each carries an impact at least one body further; the substep's solve takes the rest
    TASKS_PER_THREAD = 2, // spare ones even out the threads, and each doubling costs a wait in every sweep
};

void solver_free(Solver *solver) {
    ARRAY_FREE(solver->sources);
    ARRAY_FREE(solver->bodies);
    ARRAY_FREE(solver->body_batches);
    ARRAY_FREE(solver->links);
    ARRAY_FREE(solver->batches);
    ARRAY_FREE(solver->storage);
    ARRAY_FREE(solver->regions);
    ARRAY_FREE(solver->spots);
    ARRAY_FREE(solver->places);
    ARRAY_FREE(solver->body_regions);
    ARRAY_FREE(solver->link_regions);
    ARRAY_FREE(solver->unsorted);
    ARRAY_FREE(solver->palette.bodies);
    ARRAY_FREE(solver->palette.keys);
    ARRAY_FREE(solver->palette.counts);
    exact_free(&solver->exact);
}

// A sweep over a group's links and then a pass over its bodies: on the calling thread, or on all of `tasks`.
// A region's links come before those of its halves, and its bodies last, when nothing more will change them.
typedef struct Pass {
    Solver *solver;
    Tasks *tasks;
    uint32_t worker;
    uint32_t shared_level; // each region of this level is one task, with all that it contains
    Operation operation;
    uint32_t parts;
    uint32_t level; // now running
} Pass;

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

static void bounce(Pass pass) {
    pass.solver->bounced = true;
    for (int i = 0; i < BOUNCE_SWEEPS && pass.solver->bounced; i++) {
        pass.solver->bounced = false;
        run_pass(pass, OPERATION_BOUNCE, 0);
    }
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
    if (solver->symmetric && !relaxing) {
        bool totalling = solver->totalling, last = solver->last_sweep;
        solver->totalling = solver->last_sweep = false;
        sweep_backwards(pass);
        solver->totalling = totalling;
        solver->last_sweep = last;
    }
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
        for (uint32_t i = 1; i <= effort.sweeps; i++) {
            solver->last_sweep = i == effort.sweeps;
            solver->totalling = solver->last_sweep && !(last && effort.relaxing);
            sweep(pass, OPERATION_SOLVE, i == 1, solver->last_sweep ? BODIES_ADVANCE | next : 0);
        }
    }
    for (uint32_t i = 1; i <= effort.relaxing; i++) {
        solver->totalling = i == effort.relaxing;
        sweep(pass, OPERATION_RELAX, i == 1, solver->totalling ? BODIES_FINISH : 0);
    }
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

// Takes a group through its substeps, and leaves its bodies and constraints as they were. False without memory.
static bool try_group(Pass *pass, const Group *group) {
    if (!lay_out(pass, group) || !settle_effort(pass->solver, group->effort)) {
        pass->solver->rigid->workers[pass->worker].failed = true;
        return false;
    }
    solve(*pass);
    return true;
}

static void keep_result(Pass pass, const Group *group) {
    balance_enforce(pass.solver, group);
    run_pass(pass, OPERATION_FINISH, BODIES_UNLOAD);
    const Solver *solver = pass.solver;
    for (size_t i = 0; i < solver->batches.count; i++)
        solver->rigid->workers[pass.worker].touching += solver->batches.items[i].touching;
}

static bool try_again(Pass *pass, const Group *group) {
    if (!try_group(pass, group)) return false;
    balance_check(pass->solver, group);
    return true;
}

// Solves an island again with ever more effort, for as long as that halves the energy that it gains.
static void refine(Pass pass, Group group) {
    Rigid *rigid = pass.solver->rigid;
    const Island *island = &rigid->islands.list.items[group.first_island];
    const Ledger *ledger = &island->ledger;
    Effort modest = group.effort;
    float wanted = INFINITY;
    for (int i = 0;
         i < REFINEMENTS && ledger->jointed && ledger->gain != GAIN_SLIGHT && ledger->excess <= wanted; i++) {
        if (group.effort.exact) wanted = ledger->excess / 2;
        if (!effort_refine(rigid->scene, &group.effort)) break;
        if (!modest.exact) modest = group.effort;
        if (!try_again(&pass, &group)) return;
    }
    if (ledger->jointed)
        islands_hold_effort(rigid, island, ledger->gain == GAIN_SLIGHT ? group.effort : modest);
    group.effort = modest;
    group.effort.rounded = true;
    if (ledger->gain == GAIN_GROSS && !try_again(&pass, &group)) return;
    keep_result(pass, &group);
}

// Returns the islands that were out of balance, as a list, if the group has several. They have not been moved.
static uint32_t solve_together(Pass pass, Group group) {
    uint32_t suspects = NO_INDEX;
    while (try_group(&pass, &group)) {
        if (balance_check(pass.solver, &group))
            keep_result(pass, &group);
        else if (group.first_island == group.last_island)
            refine(pass, group);
        else if (islands_take_unbalanced(&pass.solver->rigid->islands, &group, &suspects))
            continue;
        break;
    }
    return suspects;
}

// A suspect is first tried alone, as a neighbour's overflow may have spoilt its lanes.
static void solve_group(Rigid *rigid, const Group *group, Tasks *tasks, uint32_t worker) {
    Pass pass = {.solver = &rigid->workers[worker].solver, .tasks = tasks, .worker = worker};
    pass.solver->rigid = rigid;
    for (uint32_t suspects = solve_together(pass, *group); suspects != NO_INDEX;) {
        uint32_t island = suspects;
        suspects = rigid->islands.list.items[island].next;
        solve_together(pass, islands_group_alone(&rigid->islands, island));
    }
}

static uint64_t group_cost(const Group *group) {
    return (uint64_t)(group->link_count + group->body_count / 2) * group->effort.substeps *
           group->effort.sweeps;
}

typedef struct Schedule {
    Rigid *rigid;
    uint64_t shared_cost; // a costlier group would keep the other threads waiting, and so is shared by all
} Schedule;

static bool is_shared(const Schedule *schedule, const Group *group) {
    return schedule->rigid->worker_count > 1 && group->levels > 0 && group_cost(group) > schedule->shared_cost;
}

static void group_task(void *context, uint32_t task, uint32_t worker) {
    const Schedule *schedule = context;
    const Group *group = &schedule->rigid->islands.groups.items[task];
    if (!is_shared(schedule, group)) solve_group(schedule->rigid, group, NULL, worker);
}

bool solver_run(Rigid *rigid) {
    const Group *groups = rigid->islands.groups.items;
    uint32_t count = (uint32_t)rigid->islands.groups.count;
    uint64_t total = 0;
    for (uint32_t i = 0; i < rigid->worker_count; i++) rigid->workers[i].touching = 0;
    for (uint32_t i = 0; i < count; i++) total += group_cost(&groups[i]);
    Schedule schedule = {rigid, total / (2 * rigid->worker_count)};
    for (uint32_t i = 0; i < count; i++)
        if (is_shared(&schedule, &groups[i])) solve_group(rigid, &groups[i], rigid->tasks, 0);
    tasks_run(rigid->tasks, count, group_task, &schedule);
    return !rigid_has_failed(rigid);
}
