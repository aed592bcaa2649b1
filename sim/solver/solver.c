// The order of a step's stages.
#include "sim/solver/state.h"

// Each carries a bounce one body further. What is left after them all is stopped without one.
enum { MOST_IMPACT_ROUNDS = 256 };
// Spare ones even out the threads, and each doubling costs a wait in every sweep.
enum { TASKS_PER_THREAD = 2 };

Solver *solver_create(void) { return memory_allocate(1, sizeof(Solver)); }

void solver_destroy(Solver *solver) {
    if (!solver) return;
    for (Palette *palette = solver->palettes.items;
         palette && palette < solver->palettes.items + solver->palettes.count; palette++) {
        ARRAY_FREE(palette->bodies);
        ARRAY_FREE(palette->keys);
        ARRAY_FREE(palette->counts);
    }
    direct_free(&solver->direct);
    void *blocks[] = {solver->members.items,     solver->sources.items,        solver->body_members.items,
                      solver->bodies.items,      solver->tree_bodies.items,    solver->body_batches.items,
                      solver->constraints.items, solver->batches.items,        solver->lanes.items,
                      solver->outcomes.items,    solver->storage.items,        solver->regions.items,
                      solver->sets.items,        solver->links.items,          solver->spots.items,
                      solver->places.items,      solver->body_regions.items,   solver->contact_regions.items,
                      solver->unsorted.items,    solver->palettes.items,       solver->nodes.items,
                      solver->joint_keys.items,  solver->joint_children.items, solver};
    for (size_t i = 0; i < COUNT_OF(blocks); i++) free(blocks[i]);
}

static void color_task(void *context, uint32_t task, uint32_t worker) {
    Solver *solver = context;
    // Counting through the tree from left to right gives each thread the regions that it is going to solve.
    uint32_t height = (uint32_t)__builtin_ctz(task + 1);
    uint32_t region = (1U << (solver->levels - height)) + (task >> (height + 1));
    if (!solver_color_region(solver, region, &solver->palettes.items[worker]))
        atomic_store(&solver->failed, true);
}

static bool lay_out(Solver *solver, const Group *group) {
    uint32_t threads = solver->tasks ? tasks_thread_count(solver->tasks) : 1;
    while (solver->palettes.count < threads)
        if (!ARRAY_PUSH(solver->palettes, (Palette){0})) return false;
    solver->constraints.count = solver->batches.count = 0;
    if (!ARRAY_RESERVE(solver->constraints, 1) || !ARRAY_RESIZE(solver->constraints, group->constraint_count) ||
        !ARRAY_RESIZE(solver->batches, group->constraint_count) || !solver_list_regions(solver, group))
        return false;
    tasks_run(solver->tasks, (uint32_t)solver->regions.count - ROOT_REGION, color_task, solver);
    solver->shared_level = 0;
    while (solver->tasks && solver->shared_level < solver->levels &&
           1U << solver->shared_level < TASKS_PER_THREAD * threads)
        solver->shared_level++;
    return !solver->failed && solver_order_joints(solver) && solver_make_room(solver);
}

static bool settle_effort(Solver *solver, Effort effort) {
    solver->effort = effort;
    solver->direct.residual = 0;
    Planning planning = effort_is_direct(&effort) ? direct_plan(solver) : PLAN_MADE;
    if (planning == PLAN_TOO_DENSE) {
        solver->effort.substeps = effort.swept_substeps;
        solver->effort.direct_joints = solver->effort.direct_troubled = false;
        solver->effort.direct_load = INFINITY;
    }
    solver->substep_time = effort.time / (float)solver->effort.substeps;
    // With one long substep a spring would sag too far, so PGS is rigid, and leaves overlaps to the pushes.
    bool rigid = solver->problem->settings->kind == SOLVER_PGS;
    solver->compliance = rigid ? 0 : TUNE_COMPLIANCE;
    solver->bias = TUNE_STIFFNESS * solver->compliance;
    return planning != PLAN_NO_MEMORY;
}

static void converge_all(Solver *solver) {
    for (size_t i = 0; i + 1 < solver->members.count; i++) solver->members.items[i].busy = true;
    solver_converge(solver);
}

// Setting aside leaves a residual in the islands that have an overlap.
static void push(Solver *solver) {
    solver->stage.kind = STAGE_PUSH;
    solver_pass_constraints(solver, OPERATION_SET_ASIDE);
    solver_gather_residuals(solver);
    for (size_t i = 0; i + 1 < solver->members.count; i++)
        solver->members.items[i].busy = solver->members.items[i].residual > 0;
    solver_converge(solver);
    solver_pass_constraints(solver, OPERATION_TAKE_UP);
    solver_pass_bodies(solver, BODIES_TAKE_PUSH);
}

static void converge_hit(Solver *solver) {
    for (size_t i = 0; i + 1 < solver->members.count; i++)
        solver->members.items[i].busy = solver->members.items[i].hit;
    solver_converge(solver);
}

static void retract(Solver *solver) {
    bool any = false;
    for (size_t i = 0; i + 1 < solver->members.count; i++)
        any |= solver->members.items[i].busy = solver->members.items[i].broke;
    if (!any) return;
    solver_pass_constraints(solver, OPERATION_RETRACT);
    solver_converge(solver);
}

// Marks the islands in which something is about to strike, as their residuals say.
static bool find_impacts(Solver *solver, float share) {
    bool any = false;
    solver_pass_constraints(solver, OPERATION_FIND_IMPACTS);
    solver_gather_residuals(solver);
    for (Member *member = solver->members.items; member < solver->members.items + solver->members.count - 1;
         member++)
        any |= member->hit = member->residual > 0;
    for (Member *member = solver->members.items;
         any && member < solver->members.items + solver->members.count - 1; member++) {
        Outcome *outcome = &member->island->outcome;
        member->broke = false;
        if (!member->hit) continue;
        outcome->last_bounce = share;
        if (!outcome->bounced) outcome->first_bounce = share;
        outcome->bounced = true;
    }
    return any;
}

// Poisson's law: all that is closing is stopped together, and then gets its restitution times the same impulses
// again. What that makes close is the next round's (Smith and others, "Reflections on Simultaneous Impact",
// 2012). Joints, friction and what touches without bouncing are solved in both halves.
static void bounce(Solver *solver, uint32_t substep) {
    const Effort *effort = &solver->effort;
    float share = (float)substep / (float)effort->substeps,
          ahead = solver->substep_time * (float)count_min(effort->bounce_substeps, effort->substeps - substep);
    SolverStage before = solver->stage;
    solver->stage = (SolverStage){.kind = STAGE_IMPACT,
                                  .share = 1,
                                  .rescale = 1,
                                  .sums = before.sums,
                                  .time = before.time,
                                  .ahead = ahead};
    solver_pass_bodies(solver, BODIES_SHOW);
    solver_pass_constraints(solver, OPERATION_SET_ASIDE);
    solver->stage.sums = false;
    for (int round = 0; round < MOST_IMPACT_ROUNDS && !solver_is_lost(solver) && find_impacts(solver, share);
         round++) {
        converge_hit(solver);
        solver_pass_constraints(solver, OPERATION_RESTITUTE);
        converge_hit(solver);
        if (solver->effort.breaks) retract(solver);
    }
    solver_pass_constraints(solver, OPERATION_TAKE_UP);
    solver_pass_bodies(solver, BODIES_TAKE_IMPACT);
    solver->stage = before;
    solver->stage.sums = false;
}

static void run_stage(Solver *solver, StageKind kind, float share, BodyPass lead_in, uint32_t drifts) {
    SolverStage *stage = &solver->stage;
    *stage = (SolverStage){kind,
                           share,
                           share / stage->share,
                           lead_in == BODIES_DRIFT_AND_KICK,
                           stage->sums,
                           true,
                           (float)drifts * solver->substep_time,
                           0};
    solver_pass_bodies(solver, lead_in);
    converge_all(solver);
    stage->sums = true;
    if (kind == STAGE_RELAX) solver_pass_bodies(solver, BODIES_TAKE_RESULT);
}

// Velocities are brought to the end of a substep only there, and where the step ends.
static bool looks_for_impacts(const Effort *effort, uint32_t substep) {
    return effort->bounces && substep % effort->bounce_substeps == 0;
}

static void run_step(Solver *solver) {
    uint32_t substeps = solver->effort.substeps;
    solver->overlapping = solver->all_busy = false;
    solver->curves = solver_has_joints(solver);
    solver->stage = (SolverStage){.kind = STAGE_SOLVE, .share = 0.5F, .rescale = 1};
    solver_pass_bodies(solver, BODIES_LOAD);
    solver_pass_constraints(solver, OPERATION_PREPARE);
    solver_pass_bodies(solver, BODIES_TAKE_WARM_START);
    if (solver->overlapping) push(solver);
    for (uint32_t i = 0; i < substeps && !solver_is_lost(solver); i++) {
        if (looks_for_impacts(&solver->effort, i)) bounce(solver, i);
        if (i == 0 || looks_for_impacts(&solver->effort, i))
            run_stage(solver, STAGE_SOLVE, 0.5F, BODIES_KICK, i);
        else
            run_stage(solver, STAGE_SOLVE, 1, BODIES_DRIFT_AND_KICK, i);
        if (i + 1 == substeps || looks_for_impacts(&solver->effort, i + 1))
            run_stage(solver, STAGE_RELAX, 0.5F, BODIES_DRIFT_AND_KICK, i + 1);
    }
    if (solver->effort.direct_joints && solver->direct.alone && solver->contact_count > 0 &&
        !solver_is_lost(solver))
        solver->members.items->island->outcome.leverage = direct_measure_leverage(solver);
    if (solver->overlapping) solver_pass_joints(solver, OPERATION_MEASURE_GROWTH);
    solver_pass_bodies(solver, BODIES_FINISH);
    solver_pass_constraints(solver, OPERATION_MEASURE);
    WIDE_PICK(solver->problem->isa, solver_gather_outcomes)(solver);
}

bool solver_try(Solver *solver, const Problem *problem, const Group *group, Tasks *tasks) {
    assert(group->effort.substeps > 0 && group->effort.time > 0);
    assert(group->island_count == 1 || (group->levels == 0 && !effort_is_direct(&group->effort)));
    solver->problem = problem;
    solver->tasks = tasks;
    if (!lay_out(solver, group) || !settle_effort(solver, group->effort)) return false;
    run_step(solver);
    if (group->effort.direct_troubled) WIDE_PICK(problem->isa, solver_note_trouble)(solver, false);
    return !solver->failed;
}

Effort solver_effort(const Solver *solver) { return solver->effort; }
void solver_discard(Solver *solver, uint32_t island) { solver->members.items[island].discarded = true; }

void solver_keep(Solver *solver) {
    size_t count = solver->members.count - 1, kept = 0;
    for (size_t i = 0; i < count; i++) kept += !solver->members.items[i].discarded;
    if (kept < count) WIDE_PICK(solver->problem->isa, solver_note_trouble)(solver, true);
    if (kept == 0) return;
    solver_pass_constraints(solver, OPERATION_KEEP);
    solver_pass_bodies(solver, BODIES_UNLOAD);
}
