// Shares the groups out among the threads, and solves again the islands that turn out to need more effort.
#include "sim/solver/balance.h"
#include "sim/solver/passes.h"

enum { REFINEMENTS = 3 };
// Groups that cost less in all are solved in about the time that it takes to wake another thread.
enum { LEAST_SHARED_COST = 500 };
// Of an exact joint, in swept ones.
enum { EXACT_COST = 20 };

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

static void keep_result(Pass pass, const Group *group) {
    balance_enforce(pass.solver, group);
    passes_keep(pass);
    balance_close(pass.solver->rigid, group);
}

static bool try_again(Pass *pass, const Group *group) {
    if (!passes_try(pass, group)) return false;
    balance_check(pass->solver, group);
    return true;
}

// Solves an island again with ever more effort, for as long as that halves the energy that it gains, or a
// contact is crushed.
static void refine(Pass pass, Group group) {
    Rigid *rigid = pass.solver->rigid;
    const Island *island = &rigid->islands.list.items[group.first_island];
    const Ledger *ledger = &island->ledger;
    Effort modest = group.effort;
    float wanted = INFINITY;
    for (int i = 0; i < REFINEMENTS && ledger->jointed; i++) {
        if (!ledger->crushed && (ledger->gain == GAIN_SLIGHT || ledger->excess > wanted)) break;
        if (group.effort.exact) wanted = ledger->excess / 2;
        if (!effort_refine(rigid->scene, &group.effort)) break;
        if (!modest.exact) modest = group.effort;
        if (!try_again(&pass, &group)) return;
    }
    if (ledger->jointed)
        islands_hold_effort(rigid, island,
                            ledger->gain == GAIN_SLIGHT && !ledger->crushed ? group.effort : modest);
    group.effort = modest;
    group.effort.rounded = true;
    if (ledger->gain == GAIN_GROSS && !try_again(&pass, &group)) return;
    keep_result(pass, &group);
}

// Returns the suspect islands, as a list, if the group has several. They have not been moved.
static uint32_t solve_together(Pass pass, Group group) {
    uint32_t suspects = NO_INDEX;
    while (passes_try(&pass, &group)) {
        if (balance_check(pass.solver, &group))
            keep_result(pass, &group);
        else if (group.first_island == group.last_island)
            refine(pass, group);
        else if (islands_take_suspects(&pass.solver->rigid->islands, &group, &suspects))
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
    uint64_t cost = (uint64_t)(group->link_count + group->body_count / 2) * effort_substeps(group->effort) *
                    group->effort.sweeps;
    return group->effort.exact ? EXACT_COST * cost : cost;
}

typedef struct Schedule {
    Rigid *rigid;
    uint64_t total_cost;
} Schedule;

// A group that costs over half of a thread's part would keep the other threads waiting, and so is shared by
// all.
static bool is_shared(const Schedule *schedule, const Group *group) {
    uint64_t workers = schedule->rigid->worker_count;
    return workers > 1 && group->levels > 0 && !group->effort.exact &&
           2 * workers * group_cost(group) > schedule->total_cost;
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
    Schedule schedule = {rigid, total};
    for (uint32_t i = 0; i < count; i++)
        if (is_shared(&schedule, &groups[i])) solve_group(rigid, &groups[i], rigid->tasks, 0);
    tasks_run(total < LEAST_SHARED_COST ? NULL : rigid->tasks, count, group_task, &schedule);
    return !rigid_has_failed(rigid);
}
