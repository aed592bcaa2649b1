// Sweeps a stage until each island's residual is within the tolerance.
//
// A Gauss-Seidel sweep lowers the dual energy of the stage's problem by its residual, so that is in joules. An
// island that has converged takes no part in the further sweeps that another one needs.
#include <string.h>

#include "sim/solver/state.h"

// Sweeps have stalled when the first number of them have not lowered the residual to this share of it.
enum { CHECKED_SWEEPS = 16, MOST_SWEEPS = 1024 };
static const float PROGRESS = 0.9F;
enum { PUSH_SWEEPS = 4 };
// Thorough sweeps go on to a share of the residual that is allowed, but no further than their number.
typedef struct Thoroughness {
    float share;
    uint32_t sweeps;
} Thoroughness;

static const Thoroughness THOROUGH[MOST_THOROUGH + 1] = {{1, 0}, {3e-3F, 48}, {5e-5F, 256}};

// Sweeps against a ring go on to this share of the residual that is allowed at rest.
static const float STILLED_SHARE = 1e-5F;

static inline bool is_all_zero(const Wide *lanes) {
    uint64_t words[sizeof *lanes / sizeof(uint64_t)];
    memcpy(words, lanes, sizeof words);
    return (words[0] | words[1] | words[2] | words[3]) == 0;
}

void solver_activate(Solver *solver) {
    const Member *members = solver->members.items;
    bool all_busy = true;
    for (size_t i = 0; i + 1 < solver->members.count; i++) all_busy &= members[i].busy;
    if (all_busy && solver->all_busy && solver->stage.kind != STAGE_IMPACT) return;
    solver->all_busy = all_busy && solver->stage.kind != STAGE_IMPACT;
    for (BatchLanes *lanes = solver->lanes.items; lanes < solver->lanes.items + solver->lanes.count; lanes++) {
        lanes->active = lanes->swept;
        if (solver->stage.kind == STAGE_IMPACT) lanes->active &= ~lanes->idle;
        if (all_busy) continue;
#pragma GCC unroll 8
        for (int lane = 0; lane < LANES; lane++) lanes->active[lane] &= -members[lanes->islands[lane]].busy;
    }
}

// A halved island always has the same lanes. Any other is summed in its constraints' order, whatever they are.
void solver_gather_residuals(Solver *solver) {
    Member *members = solver->members.items;
    for (size_t i = 0; i < solver->members.count; i++) members[i].residual = 0;
    if (solver->levels > 0) {
        for (size_t i = 0; i < solver->sets.count; i++) members->residual += solver->sets.items[i].residual;
        return;
    }
    for (const BatchLanes *lanes = solver->lanes.items; lanes < solver->lanes.items + solver->lanes.count;
         lanes++) {
        if (is_all_zero(&lanes->residual)) continue;
#pragma GCC unroll 8
        for (int lane = 0; lane < LANES; lane++)
            members[lanes->islands[lane]].residual += lanes->residual[lane];
    }
}

static float allowed_residual(const Solver *solver, const Member *member, float kinetic) {
    return solver->problem->settings->tolerance *
           (TUNE_RESIDUAL_OF_KINETIC * kinetic + TUNE_RESIDUAL_OF_WEIGHT * member->island->least_energy);
}

// Whether an island needs another sweep after `count` of them, counted from the last that it had to have.
static bool goes_on(Solver *solver, Member *member, uint32_t count) {
    Island *island = member->island;
    if (solver->stage.kind == STAGE_IMPACT) {
        if (count == 1)
            member->allowed = TUNE_RESIDUAL_OF_IMPACT * solver->problem->settings->tolerance * island->inner;
    } else if (count == 1) {
        member->allowed = allowed_residual(solver, member, island->inner);
    }
    // With the spins that it started with, which spares their inertias.
    if (solver->stage.kind != STAGE_IMPACT && member->residual > allowed_residual(solver, member, 0) &&
        (count > 1 || member->residual > member->allowed / 4))
        member->allowed =
            allowed_residual(solver, member, solver_island_energy(solver, member) + island->spin_energy);
    bool unmet = member->residual > member->allowed || (solver->stage.kind == STAGE_IMPACT && count == 1);
    if (unmet && count % CHECKED_SWEEPS == 1) {
        bool stalled = count > MOST_SWEEPS || (count > 1 && member->residual > PROGRESS * member->checked);
        member->checked = member->residual;
        island->outcome.stalled |= stalled;
        island->outcome.jammed |= stalled && solver->stage.kind == STAGE_IMPACT;
        unmet = !stalled;
    }
    Thoroughness more = THOROUGH[solver->effort.thorough];
    bool rings = count < solver->effort.stilling && solver->stage.kind == STAGE_SOLVE &&
                 !(effort_is_direct(&solver->effort) && solver->direct.alone) &&
                 member->residual > STILLED_SHARE * allowed_residual(solver, member, 0);
    island->outcome.stilled |= rings && 2 * count >= solver->effort.stilling;
    if (unmet || rings || (count < more.sweeps && member->residual > more.share * member->allowed)) return true;
    island->outcome.residual =
        float_max(island->outcome.residual, member->residual / (island->kinetic + island->least_energy));
    return false;
}

// Returns whether any island is still busy.
static bool judge_sweep(Solver *solver, uint32_t count) {
    const Effort *effort = &solver->effort;
    StageKind kind = solver->stage.kind;
    uint32_t least = kind == STAGE_PUSH
                         ? (effort->thorough && !effort_is_direct(effort) ? THOROUGH[1].sweeps : PUSH_SWEEPS)
                     : kind == STAGE_SOLVE ? effort->sweeps
                     : kind == STAGE_RELAX ? effort->relaxing
                                           : 1;
    bool measured = kind == STAGE_IMPACT || (kind != STAGE_PUSH && effort->converges), any = false;
    if (measured && count >= least) {
        solver_gather_residuals(solver);
        solver->members.items->residual += solver->direct.residual;
    }
    for (Member *member = solver->members.items; member < solver->members.items + solver->members.count - 1;
         member++) {
        if (!member->busy) continue;
        member->island->outcome.sweeps++;
        member->busy = count < least || (measured && goes_on(solver, member, count + 1 - least));
        any |= member->busy;
    }
    if (solver->effort.breaks && kind != STAGE_PUSH)
        any |= WIDE_PICK(solver->problem->isa, solver_break_joints)(solver);
    return any;
}

void solver_converge(Solver *solver) {
    if (solver->constraints.count == 0) return;
    solver->stage.first = true;
    solver_activate(solver);
    solver_pass_joints(solver, OPERATION_BEGIN);
    for (uint32_t count = 1;; count++) {
        solver_pass_constraints(solver, OPERATION_SWEEP);
        if (effort_is_direct(&solver->effort)) direct_solve(solver);
        solver->stage.first = false;
        if (!judge_sweep(solver, count)) return;
        solver_activate(solver);
    }
}
