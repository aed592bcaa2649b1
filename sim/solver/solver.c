#include "sim/solver/solver.h"

#include "sim/rigid/state.h"

// The give is a rate in 1/s times the substep, up to a largest. The rate is near that at which a loaded island
// vibrates, where it damps best. The stiffness is the bias over the give: a slow vibration dies away while 1 /
// bias - 1 / give is over a half, and else grows.
typedef struct Temper {
    float give_rate, largest_give, stiffness;
} Temper;

static const Temper CONTACT_TEMPER = {96, 0.0625F, 0.8F}, JOINT_TEMPER = {144, 0.15F, 0.85F};
// With one long substep a spring would sag too far, so PGS is rigid, and leaves overlaps to the pushing sweeps.
static const Softness PGS_CONTACT_SOFTNESS = {0, 0, 0}, PGS_JOINT_SOFTNESS = {0, 0.3F, 0};

enum {
    PUSH_SWEEPS = 4,
    BOUNCE_SWEEPS = 32, // each carries an impact at least one body further; the substep's solve takes the rest
    SHARED_LINKS = 600, // a smaller group gains nothing from several threads
    BATCHES_PER_TASK = 16,
};

void solver_free(Solver *solver) {
    ARRAY_FREE(solver->sources);
    ARRAY_FREE(solver->bodies);
    ARRAY_FREE(solver->body_batches);
    ARRAY_FREE(solver->links);
    ARRAY_FREE(solver->batches);
    ARRAY_FREE(solver->color_starts);
    ARRAY_FREE(solver->storage);
    ARRAY_FREE(solver->used_colors);
    ARRAY_FREE(solver->spill_colors);
    ARRAY_FREE(solver->colors);
    ARRAY_FREE(solver->counts);
    ARRAY_FREE(solver->unsorted);
}

// One pass over some batches of a group: on the calling thread, or on all of `tasks`.
typedef struct Pass {
    Solver *solver;
    Tasks *tasks;
    uint32_t worker;
    uint32_t what; // an Operation, or the parts of a pass over the bodies
    uint32_t first, count, task_count;
} Pass;

static TaskRange pass_share(const Pass *pass, uint64_t task) {
    return (TaskRange){pass->first + (uint32_t)(task * pass->count / pass->task_count),
                       pass->first + (uint32_t)((task + 1) * pass->count / pass->task_count)};
}

static void body_task(void *context, uint32_t task, uint32_t worker) {
    const Pass *pass = context;
    WIDE_PICK(pass->solver->rigid->isa, solver_move_bodies)
    (pass->solver, pass->what, pass_share(pass, task), pass->tasks ? worker : pass->worker);
}

static void batch_task(void *context, uint32_t task, uint32_t worker) {
    (void)worker;
    const Pass *pass = context;
    WIDE_PICK(pass->solver->rigid->isa, solver_run_batches)
    (pass->solver, (Operation)pass->what, pass_share(pass, task));
}

// Tasks are even in size and in number for each thread, as all wait for the last.
static void run_pass(Pass pass, TaskFunction *function, uint32_t what, uint32_t first, uint32_t end) {
    uint32_t threads = tasks_thread_count(pass.tasks), count = end - first;
    pass.what = what;
    pass.first = first;
    pass.count = count;
    pass.task_count = count < 4 || threads == 1 ? 1
                      : count < 2 * threads     ? count / 2
                                                : threads * tasks_needed(count, 4 * BATCHES_PER_TASK * threads);
    tasks_run(pass.tasks, pass.task_count, function, &pass);
}

static void move_bodies(Pass pass, uint32_t parts) {
    run_pass(pass, body_task, parts, 0, (uint32_t)pass.solver->body_batches.count);
}

// Batches of one colour share no body. On one thread, all of them in order is the same thing.
static void sweep(Pass pass, Operation operation) {
    const IndexArray *starts = &pass.solver->color_starts;
    if (!pass.tasks || operation == OPERATION_FINISH) {
        run_pass(pass, batch_task, operation, 0, (uint32_t)pass.solver->batches.count);
        return;
    }
    for (size_t color = 0; color + 1 < starts->count; color++)
        run_pass(pass, batch_task, operation, starts->items[color], starts->items[color + 1]);
}

static void bounce(Pass pass) {
    for (int i = 0; i < BOUNCE_SWEEPS; i++) {
        pass.solver->bounced = false;
        sweep(pass, OPERATION_BOUNCE);
        if (!pass.solver->bounced) return;
    }
}

// Returns the parts of the bodies' pass that are still to do before the first substep.
static uint32_t prepare(Pass pass) {
    Solver *solver = pass.solver;
    solver->overlapping = solver->bouncy = false;
    move_bodies(pass, BODIES_LOAD);
    sweep(pass, OPERATION_PREPARE);
    if (!solver->overlapping) return BODIES_TAKE_WARM_START | BODIES_START;
    move_bodies(pass, BODIES_TAKE_WARM_START);
    for (int i = 0; i < PUSH_SWEEPS; i++) sweep(pass, OPERATION_PUSH);
    return BODIES_START;
}

static void solve(Pass pass) {
    Solver *solver = pass.solver;
    uint32_t parts = prepare(pass);
    for (solver->substep = 0; solver->substep < solver->effort.substeps;
         solver->substep++, parts = BODIES_ADVANCE) {
        if (solver->bouncy) {
            move_bodies(pass, parts | BODIES_BOUNCE);
            bounce(pass);
            parts = BODIES_BOUNCE;
        }
        move_bodies(pass, parts | BODIES_ACCELERATE);
        for (uint32_t i = 1; i <= solver->effort.sweeps; i++) {
            solver->last_sweep = i == solver->effort.sweeps;
            solver->totalling = solver->last_sweep &&
                                !(solver->effort.relaxing && solver->substep + 1 == solver->effort.substeps);
            sweep(pass, OPERATION_SOLVE);
        }
    }
    if (solver->effort.relaxing) {
        move_bodies(pass, parts);
        for (uint32_t i = 1; i <= solver->effort.relaxing; i++) {
            solver->totalling = i == solver->effort.relaxing;
            sweep(pass, OPERATION_RELAX);
        }
        parts = 0;
    }
    move_bodies(pass, parts | BODIES_FINISH);
    sweep(pass, OPERATION_FINISH);
}

static Softness softness_at(Temper temper, float rate) {
    float give = float_min(temper.give_rate / rate, temper.largest_give);
    float share =
        float_min((EFFORT_DAMPED_RATE + (rate - EFFORT_DAMPED_RATE) * EFFORT_STIFFENING_SHARE) / rate, 1);
    return (Softness){give, give * temper.stiffness * share * share, 1 / temper.stiffness};
}

static void solve_group(Rigid *rigid, const Group *group, Tasks *tasks, uint32_t worker) {
    Solver *solver = &rigid->workers[worker].solver;
    bool pgs = rigid->scene->solver.kind == SOLVER_PGS;
    solver->rigid = rigid;
    solver->effort = group->effort;
    solver->substep_time = rigid->step_time / (float)group->effort.substeps;
    solver->contact_softness =
        pgs ? PGS_CONTACT_SOFTNESS : softness_at(CONTACT_TEMPER, 1 / solver->substep_time);
    solver->joint_softness = pgs ? PGS_JOINT_SOFTNESS : softness_at(JOINT_TEMPER, 1 / solver->substep_time);
    if (solver_lay_out(solver, group))
        solve((Pass){.solver = solver, .tasks = tasks, .worker = worker});
    else
        rigid->workers[worker].failed = true;
}

static uint64_t group_cost(const Group *group) {
    return (uint64_t)(group->link_count + group->body_count / 2) * group->effort.substeps *
           group->effort.sweeps;
}

typedef struct Schedule {
    Rigid *rigid;
    uint64_t
        shared_cost; // a group that costs more would keep the other threads waiting, and so is shared by all
} Schedule;

static bool is_shared(const Schedule *schedule, const Group *group) {
    return schedule->rigid->worker_count > 1 && group->link_count >= SHARED_LINKS &&
           group_cost(group) > schedule->shared_cost;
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
    for (uint32_t i = 0; i < count; i++) total += group_cost(&groups[i]);
    Schedule schedule = {rigid, total / (2 * rigid->worker_count)};
    for (uint32_t i = 0; i < count; i++)
        if (is_shared(&schedule, &groups[i])) solve_group(rigid, &groups[i], rigid->tasks, 0);
    tasks_run(rigid->tasks, count, group_task, &schedule);
    for (uint32_t i = 0; i < rigid->worker_count; i++)
        if (rigid->workers[i].failed) return false;
    return true;
}

static bool is_resting(const Body *body, float step_time) {
    float squared = float_max(vec3_length_squared(body->travel) / (step_time * step_time),
                              vec3_length_squared(body->velocity));
    return squared < 2 * body->rest_energy &&
           squared + body_twice_spin_energy(body) / body->mass < 2 * body->rest_energy;
}

void solver_settle_bodies(Rigid *rigid, const uint32_t *indices, Settling settling, uint32_t worker) {
    RigidWorker *self = &rigid->workers[worker];
    uint64_t hash_change = 0;
    for (uint32_t i = 0; i < settling.count; i++) {
        Body *body = &rigid->bodies[indices[i]];
        body->center = dvec3_offset(body->center, body->travel);
        hash_change += rigid_rehash(rigid, indices[i]);
        if (rigid->scene->solver.sleep)
            body->rest_time = is_resting(body, rigid->step_time) ? body->rest_time + rigid->step_time : 0;
        if (!(settling.finite >> i & 1)) {
            if (indices[i] < self->not_finite) self->not_finite = indices[i];
        } else if (settling.strayed >> i & 1 && !ARRAY_PUSH(self->strays, indices[i])) {
            self->failed = true;
        }
    }
    self->hash_change += hash_change;
}
