// Gathers what a step has come to for each island.
#include "sim/solver/state.h"

// In tolerances a step.
static const float TROUBLED_GROWTH = 0.05F;
// Times what troubles a contact at all.
static const float GRAVE = 5;

static uint32_t source_of(const Solver *solver, uint32_t place) {
    return place == NO_INDEX ? NO_INDEX : solver->sources.items[place];
}

static void note_trouble(const Solver *solver, Island *island, const Constraint *contact,
                         const BatchOutcome *own, int lane) {
    Outcome *outcome = &island->outcome;
    float tolerance = solver->problem->settings->tolerance;
    float returned = own->returned[lane] * (float)island->constraint_count,
          allowed = tolerance * TUNE_RETURN_OF_WEIGHT * island->least_energy,
          growth = own->growth[lane] / tolerance;
    bool unsolved = own->pressed[lane] && (outcome->stalled || outcome->jammed || outcome->stuck);
    if (!(returned > allowed || growth > TROUBLED_GROWTH || unsolved)) return;
    Trouble trouble =
        returned > GRAVE * allowed || growth > GRAVE * TROUBLED_GROWTH ? TROUBLE_GRAVE : TROUBLE_SOME;
    Constraint *source = &solver->problem->constraints[contact->index];
    if (trouble <= source->troubled) return;
    Trouble least = effort_least_trouble(&solver->effort);
    outcome->newly_troubled += source->troubled < least && trouble >= least;
    source->troubled = trouble & 3;
}

static void gather_contact(Outcome *outcome, const BatchOutcome *own, int lane) {
    outcome->returned += own->returned[lane];
    outcome->surplus += own->surplus[lane];
    outcome->stored += own->stored[lane];
    outcome->shifted |= own->shifted[lane] != 0;
    outcome->touching += (uint32_t)own->touching[lane];
}

static void gather_joint(Outcome *outcome, const BatchOutcome *own, int lane) {
    outcome->pushed_error = float_max(outcome->pushed_error, own->pushed_error[lane]);
    outcome->swept_frequency = float_max(outcome->swept_frequency, own->swept_frequency[lane]);
    outcome->gain -= own->work[lane];
    outcome->against += own->against[lane];
    outcome->overstated += own->overstated[lane];
    outcome->sprung += own->sprung[lane];
    outcome->rounded |= own->rounded[lane] != 0;
}

static void gather_batch(Solver *solver, uint32_t index) {
    const Batch *batch = &solver->batches.items[index];
    const BatchOutcome *own = &solver->outcomes.items[index];
    const BatchLanes *lanes = &solver->lanes.items[index];
    bool in_tree = batch->kind > CONSTRAINT_COUPLING && !batch->closes_loops;
    for (int lane = 0; lane < (int)batch->count; lane++) {
        Island *island = solver->members.items[lanes->islands[lane]].island;
        Outcome *outcome = &island->outcome;
        const Constraint *constraint = &solver->constraints.items[batch->first + (uint32_t)lane];
        float error = float_max(own->error[lane], own->start_error[lane]);
        if (error > outcome->error.value)
            outcome->error = (Worst){error, source_of(solver, constraint->a), source_of(solver, constraint->b)};
        float *worst = in_tree ? &outcome->limit_error : &outcome->new_error;
        *worst = float_max(*worst, own->new_error[lane]);
        if (in_tree) outcome->tree_error = float_max(outcome->tree_error, own->locked_error[lane]);
        if (!in_tree) outcome->growth = float_max(outcome->growth, own->growth[lane]);
        outcome->rate = float_max(outcome->rate, own->rate[lane]);
        outcome->driven |= own->driven[lane] != 0;
        outcome->rough |= own->rough[lane] != 0;
        if (batch->kind >= CONSTRAINT_COUPLING) {
            gather_joint(outcome, own, lane);
            continue;
        }
        note_trouble(solver, island, constraint, own, lane);
        gather_contact(outcome, own, lane);
    }
}

void solver_gather_outcomes(Solver *solver) {
    for (uint32_t place = 0; place < solver->dynamic_count; place++) {
        Island *island = solver->members.items[solver->body_members.items[place]].island;
        if (!island) continue;
        const BodyBatch *batch = &solver->body_batches.items[place / LANES];
        island->outcome.gain += batch->gain[place % LANES];
        int lane = (int)(place % LANES);
        const Wide4 *turn = &batch->rotation;
        solver->problem->tried[solver->sources.items[place]] =
            (Pose){{batch->travel.x[lane], batch->travel.y[lane], batch->travel.z[lane]},
                   {turn->x[lane], turn->y[lane], turn->z[lane], turn->w[lane]}};
        float surprise = solver->problem->surprises[solver->sources.items[place]] =
            batch->surprise[place % LANES];
        island->outcome.surprise = float_max(island->outcome.surprise, surprise);
    }
    for (uint32_t i = 0; solver->overlapping && i < solver->contact_batches; i++)
        for (int lane = 0; lane < (int)solver->batches.items[i].count; lane++)
            solver->members.items[solver->lanes.items[i].islands[lane]].island->outcome.stuck |=
                solver->outcomes.items[i].stuck[lane] != 0;
    for (uint32_t i = 0; i < solver->batches.count; i++) gather_batch(solver, i);
}
