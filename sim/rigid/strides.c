#include "sim/rigid/strides.h"

#include "sim/rigid/energy_monitor.h"
#include "sim/rigid/kinematic.h"
#include "sim/rigid/state.h"
#include "sim/rigid/step_control.h"

// Groups that cost less in all are solved in about the time that it takes to wake another thread.
enum { LEAST_SHARED_COST = 500 };
enum { SETTLING_AHEAD = 8 };
// An error counts as unmet once it has been over the tolerance for this many seconds, and has not fallen to
// this share in them. Impacts and overlaps at the start are over by then.
static const float UNMET_TIME = 0.25F, CLOSING_SHARE = 0.9F;

// Whether it has gone further off both its start and its free path than its boxes have room for.
static bool has_strayed(const Body *body, float time) {
    float room = body->margin * body->margin;
    Vec3 expected = vec3_scale(vec3_add_scaled(body->stride_velocity, body->acceleration, time / 2), time);
    float swing = vec3_length_squared(vec3_add_scaled(body->stride_turn, body->stride_spin, -time)) *
                  body->spin_reach * body->spin_reach;
    return float_min(vec3_length_squared(body->stride_travel),
                     vec3_length_squared(vec3_sub(body->stride_travel, expected))) +
               swing >
           room;
}

static void settle_body(Rigid *rigid, RigidWorker *worker, uint32_t index, const IslandPlan *plan) {
    const Body *body = &rigid->bodies[index];
    BodyRecord *record = &rigid->records[index];
    bool first = record->moved_step != rigid->step + 1;
    record_enter_step(record, rigid->step, body->stride_orientation);
    record->travel = vec3_add(record->travel, body->stride_travel);
    record->turn = vec3_add(record->turn, body->stride_turn);
    record->stride = plan->ticks;
    record->substeps += plan->effort.substeps;
    record->kept_share = 1;
    record->strayed = !first || has_strayed(body, plan->effort.time);
    record->effort = plan->memory;
    rigid->clock.ticks[index] += plan->ticks;
    if (rigid->clock.ticks[index] == TICKS) worker->hash_change += rigid_rehash(rigid, index);
    if (rigid->scene->solver.sleep) sleep_note_stride(rigid, index, plan->effort.time);
    if (!body_is_finite(body)) worker->not_finite = count_min(worker->not_finite, index);
}

static float mean_surplus(const Island *island, const EffortMemory *old, uint32_t substeps) {
    return (old->surplus * TUNE_NEED_SUBSTEPS + island->outcome.surplus / island->mass) /
           (TUNE_NEED_SUBSTEPS + (float)substeps);
}

// Sound contacts take more energy than they give back, in a blow or in a vibration. But a sweep passes a change
// of force on late where contacts crowd on a light body, and that lag feeds their vibration. More sweeps
// shorten it. So those double while the contacts make energy. They halve quickly in a blow, and else slowly
// once they are not needed.
static float adjust_stilling(const Rigid *rigid, const Island *island, const EffortMemory *old,
                             uint32_t substeps) {
    float stored = island->outcome.stored, growth = stored > 0 ? old->surplus * island->mass / stored : -1;
    float least = TUNE_RINGING * rigid->scene->solver.tolerance, fastest = 1 / TUNE_NEED_SUBSTEPS, change = 0;
    if (growth > least)
        change = float_clamp(growth, 1 / TUNE_LOAD_SUBSTEPS, fastest);
    else if (growth < -least || !island->outcome.stilled)
        change = growth < -fastest ? -fastest : -TUNE_STILLING_FADING / TUNE_LOAD_SUBSTEPS;
    return float_clamp(old->stilling + change * (float)substeps, 0, TUNE_MOST_STILLING);
}

// A contact that has bounced open hides it for a moment, so a lower measure is believed only slowly.
static float recall_leverage(const Island *island, const EffortMemory *old, float time) {
    float measured = island->outcome.leverage;
    return measured > 0 ? float_max(measured, old->leverage / (1 + time / TUNE_IMPACT_MEMORY)) : old->leverage;
}

static void remember_effort(Rigid *rigid, const Island *island, IslandPlan *plan, Effort effort) {
    const EffortMemory *old = &plan->memory;
    bool trapped = plan->tries.stuck &&
                   island->outcome.error.value > TUNE_BURIED * rigid->scene->solver.tolerance &&
                   (island->outcome.stuck || plan->tries.pushed_error > 0),
         dense = (plan->has_loops || island->outcome.swept_frequency > 0) && !effort.breaks &&
                 plan->effort.direct_joints && !effort.direct_joints &&
                 !effort_has_direct_contacts(&plan->effort);
    float rate =
        dense || effort.substeps != plan->effort.substeps ? (float)effort.substeps / effort.time : plan->rate;
    float remembered = tune_remembered(effort.time, effort.substeps, TUNE_NEED_SUBSTEPS);
    plan->effort = effort;
    plan->memory = (EffortMemory){
        .needed_rate = float_max(old->needed_rate, effort.direct_troubled ? 0 : plan->tries.rate) * remembered,
        .rolling_rate = old->rolling_rate * remembered,
        .rate = rate,
        .stride_rate = old->stride_rate / (1 + TUNE_RETRY_SUBSTEPS / (float)effort.substeps),
        .direct_load = effort.direct_load,
        .energy = energy_audit(rigid, island, plan),
        .factorings = old->factorings / (1 + effort.time / TUNE_COST_MEMORY),
        .direct_time = float_max(old->direct_time - effort.time, 0),
        .trap_time = trapped ? TUNE_TRAP_MEMORY : float_max(old->trap_time - effort.time, 0),
        .dense_time = dense ? TUNE_COST_MEMORY : float_max(old->dense_time - effort.time, 0),
        .surplus = mean_surplus(island, old, effort.substeps),
        .stilling = adjust_stilling(rigid, island, old, effort.substeps),
        .leverage = recall_leverage(island, old, effort.time),
        .tipping = old->tipping / (1 + effort.time / TUNE_LOAD_MEMORY),
        .measured_strain = old->measured_strain,
        .debt = float_max(old->debt - TUNE_DOUBT_SHARE, 0),
        .tree_depth = island->outcome.tree_depth,
        .swept_loops = plan->swept_loops};
}

static inline void prefetch_record(const Rigid *rigid, const Island *island, uint32_t place) {
    uint32_t index = rigid->islands.bodies.items[island->first_body + place];
    prefetch_bytes(&rigid->records[index], offsetof(BodyRecord, unmet));
    if (!rigid->scene->solver.sleep) return;
    prefetch_line(&rigid->records[index].rest);
    prefetch_line(&rigid->scene->bodies.items[index].sleep_threshold);
}

static inline void prefetch_joint(const Rigid *rigid, const Island *island, uint32_t place) {
    const Constraint *joint = &rigid->islands.constraints.items[island->first_constraint + place];
    if (joint->kind == CONSTRAINT_COUPLING) return;
    uint32_t index = rigid->joints.blocks.items[joint->item].joint;
    prefetch_line(&rigid->joints.list[index]);
    prefetch_line(&rigid->joint_records.list[index]);
    prefetch_line(&rigid->joint_records.list[index].window);
}

static void settle_island(Rigid *rigid, RigidWorker *worker, uint32_t index, Effort effort) {
    const Island *island = &rigid->islands.list.items[index];
    IslandPlan *plan = &rigid->islands.plans.items[index];
    const uint32_t *members = rigid->islands.bodies.items + island->first_body;
    remember_effort(rigid, island, plan, effort);
    plan->drowsy = rigid->scene->solver.sleep && !plan->driven;
    for (uint32_t i = 0; i < island->body_count; i++) {
        if (i + SETTLING_AHEAD < island->body_count) prefetch_record(rigid, island, i + SETTLING_AHEAD);
        settle_body(rigid, worker, members[i], plan);
        rigid->bodies[members[i]].give =
            2 * float_min(island->outcome.error.value, rigid->scene->solver.tolerance);
        rigid->records[members[i]].first_bounce = island->outcome.bounced ? island->outcome.first_bounce : -1;
        rigid->records[members[i]].last_bounce = island->outcome.last_bounce;
        rigid->records[members[i]].next_mate = members[i + 1 < island->body_count ? i + 1 : 0];
        plan->drowsy = plan->drowsy && sleep_is_due(rigid, members[i], plan->supported);
    }
    for (uint32_t i = 0; rigid->scene->solver.sleep && i < island->body_count; i++)
        rigid->records[members[i]].drowsy = plan->drowsy;
    for (uint32_t i = 0; i < plan->joint_count; i++) {
        if (i + SETTLING_AHEAD < plan->joint_count) prefetch_joint(rigid, island, i + SETTLING_AHEAD);
        worker->failed |=
            !joints_note_stride(rigid, &rigid->islands.constraints.items[island->first_constraint + i],
                                plan->ticks, &worker->broken);
    }
}

typedef struct Striding {
    Rigid *rigid;
    Problem problem;
    double total_cost;
} Striding;

static double effort_cost(const Effort *effort, uint32_t bodies, uint32_t constraints, uint32_t sweeps) {
    return (double)sweeps * constraints * (effort->direct_joints ? (double)TUNE_DIRECT_COST : 1) +
           (double)effort->substeps * bodies / 2;
}

static bool try_group(const Striding *striding, RigidWorker *worker, const Group *group, Tasks *tasks) {
    Islands *islands = &striding->rigid->islands;
    if (!solver_try(worker->solver, &striding->problem, group, tasks)) {
        worker->failed = true;
        return false;
    }
    Effort effort = solver_effort(worker->solver);
    for (uint32_t i = group->first_island; i != NO_INDEX; i = islands->list.items[i].next) {
        const Island *island = &islands->list.items[i];
        islands->plans.items[i].work +=
            effort_cost(&effort, island->body_count, island->constraint_count, island->outcome.sweeps);
    }
    return true;
}

// Asks for what settling a small island is going to need. A large one does that as it goes.
static void prefetch_island(const Rigid *rigid, uint32_t index) {
    const Island *island = &rigid->islands.list.items[index];
    for (uint32_t i = 0; i < count_min(island->body_count, SETTLING_AHEAD); i++)
        prefetch_record(rigid, island, i);
    for (uint32_t i = 0; i < count_min(rigid->islands.plans.items[index].joint_count, SETTLING_AHEAD); i++)
        prefetch_joint(rigid, island, i);
}

// Judges the islands of the last try, and keeps those that will do. Returns a list with the others added.
static uint32_t keep_group(Rigid *rigid, RigidWorker *worker, const Group *group, uint32_t waiting) {
    Islands *islands = &rigid->islands;
    Effort effort = solver_effort(worker->solver);
    uint32_t lists[2] = {NO_INDEX, waiting};
    for (uint32_t i = group->first_island, next, place = 0; i != NO_INDEX; i = next, place++) {
        IslandPlan *plan = &islands->plans.items[i];
        uint32_t ticks = plan->ticks;
        bool again = step_control_revise(rigid, i, effort.substeps, worker);
        if (again) solver_discard(worker->solver, place);
        if (!again) plan->ticks = ticks;
        if (!again) prefetch_island(rigid, i);
        next = islands->list.items[i].next;
        islands->list.items[i].next = lists[again];
        lists[again] = i;
    }
    solver_keep(worker->solver);
    for (uint32_t i = lists[false]; i != NO_INDEX; i = islands->list.items[i].next)
        settle_island(rigid, worker, i, effort);
    return lists[true];
}

static void solve_group(const Striding *striding, const Group *group, Tasks *tasks, uint32_t thread) {
    Rigid *rigid = striding->rigid;
    RigidWorker *worker = &rigid->workers[thread];
    uint32_t waiting = NO_INDEX;
    worker->helpers = tasks;
    for (Group next = *group; try_group(striding, worker, &next, tasks);
         next = islands_group_from(&rigid->islands, &waiting)) {
        waiting = keep_group(rigid, worker, &next, waiting);
        if (waiting == NO_INDEX) return;
    }
}

static double group_cost(const Group *group) {
    return effort_cost(&group->effort, group->body_count, group->constraint_count,
                       group->effort.substeps * group->effort.sweeps);
}

// A group that costs over half of a thread's part would keep the other threads waiting, and so is shared by
// all.
static bool is_shared(const Striding *striding, const Group *group) {
    uint32_t workers = striding->rigid->worker_count;
    return workers > 1 && group->levels > 0 && !group->effort.direct_joints &&
           2 * workers * group_cost(group) > striding->total_cost;
}

static void group_task(void *context, uint32_t task, uint32_t worker) {
    const Striding *striding = context;
    const Group *group = &striding->rigid->islands.groups.items[task];
    if (!is_shared(striding, group)) solve_group(striding, group, NULL, worker);
}

// It is followed on the first body of the constraint that has the island's error.
static void note_unmet(Rigid *rigid, Worst error, float time) {
    if (!(error.value > rigid->scene->solver.tolerance)) return;
    BodyRecord *record =
        &rigid->records[error.a != NO_INDEX && rigid->bodies[error.a].kind == BODY_DYNAMIC ? error.a : error.b];
    double now = clock_time(rigid, rigid->clock.tick);
    if (record->unmet.error == 0 || now > record->unmet.until + rigid->clock.interval_time ||
        error.value < CLOSING_SHARE * record->unmet.error)
        record->unmet = (Unmet){now, now, error.value};
    record->unmet.until = now + (double)time;
    if (record->unmet.until - record->unmet.since >= (double)UNMET_TIME)
        worst_raise(&rigid->report.unmet, error);
}

static bool report_island(Rigid *rigid, const Island *island, const IslandPlan *plan) {
    SolverReport *report = &rigid->report;
    uint32_t first = rigid->islands.bodies.items[island->first_body];
    worst_raise(&report->substeps, (Worst){(float)rigid->records[first].substeps, first, NO_INDEX});
    worst_raise(&report->residual, (Worst){island->outcome.residual, first, NO_INDEX});
    worst_raise(&report->overlap, island->outcome.error);
    note_unmet(rigid, island->outcome.error, plan->effort.time);
    if (plan->removed.value > rigid->most_removed) report->energy_removed.a = plan->removed.a;
    rigid->most_removed = float_max(rigid->most_removed, plan->removed.value);
    report->energy_removed.value += plan->removed.value;
    IslandCost *cost = &rigid->costs[first];
    *cost = (IslandCost){cost->work + plan->work, first, count_max(cost->most_bodies, island->body_count),
                         float_max(cost->highest_rate, (float)plan->effort.substeps / plan->effort.time),
                         cost->direct || effort_is_direct(&plan->effort)};
    bool ends_step = rigid->clock.ticks[first] == TICKS && rigid->clock.interval + 1 == rigid->clock.intervals;
    return !(plan->drowsy && ends_step) || ARRAY_PUSH(rigid->drowsy, first);
}

bool strides_take(Rigid *rigid) {
    Islands *islands = &rigid->islands;
    Striding striding = {rigid,
                         {&rigid->scene->solver, rigid->isa, rigid->gravity, rigid->wants_impulses,
                          rigid->bodies, rigid->surprises, rigid->tried, rigid_world_body(rigid),
                          &rigid->joints, islands->bodies.items, islands->constraints.items,
                          islands->list.items, kinematic_twist, rigid},
                         0};
    uint32_t count = (uint32_t)islands->groups.count;
    for (uint32_t i = 0; i < count; i++) striding.total_cost += group_cost(&islands->groups.items[i]);
    for (uint32_t i = 0; i < count; i++)
        if (is_shared(&striding, &islands->groups.items[i]))
            solve_group(&striding, &islands->groups.items[i], rigid->tasks, 0);
    tasks_run(striding.total_cost < LEAST_SHARED_COST ? NULL : rigid->tasks, count, group_task, &striding);
    if (rigid_has_failed(rigid)) return false;
    for (size_t i = 0; i < islands->list.count; i++)
        if (!report_island(rigid, &islands->list.items[i], &islands->plans.items[i])) return false;
    return true;
}
