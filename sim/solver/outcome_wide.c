// Gathers what a step has come to for each island.
#include "sim/solver/contact.h"
#include "sim/solver/lanes.h"

// In tolerances a step.
static const float TROUBLED_GROWTH = 0.05F;
// Times what troubles a contact at all.
static const float GRAVE = 5;

static uint32_t source_of(const Solver *solver, uint32_t place) {
    return place == NO_INDEX ? NO_INDEX : solver->sources.items[place];
}

WIDE_INLINE void add_rows(Outcome *outcome, const float *most, const float *sums) {
    wide_store(OUTCOME_MOST(outcome), wide_max(wide_load(OUTCOME_MOST(outcome)), wide_load(most)));
    wide_store(OUTCOME_SUMS(outcome), wide_load(OUTCOME_SUMS(outcome)) + wide_load(sums));
}

WIDE_INLINE void add_flags(Outcome *outcome, const BatchOutcome *own, WideMask lanes) {
    outcome->rounded |= wide_any(own->rounded & lanes);
    outcome->stuck |= wide_any(own->stuck & lanes);
    outcome->rough |= wide_any(own->rough & lanes);
    outcome->shifted |= wide_any(own->shifted & lanes);
    outcome->recoiled |= wide_any(own->recoiled & lanes);
    outcome->driven |= wide_any(own->driven & lanes);
}

// The threads of a halved island each leave a batch's sum for solver_gather_outcomes.
void WIDE(solver_add_outcome)(Solver *solver, uint32_t index, const BatchOutcome *own) {
    const Batch *batch = &solver->batches.items[index];
    WideInt islands = solver->lanes.items[index].islands;
    float values[LANES][2][LANES], *rows[LANES];
#pragma GCC unroll 8
    for (int lane = 0; lane < LANES; lane++) rows[lane] = (float *)values[lane];
    wide_store_rows(rows, 0, (Wide4){own->new_error, own->growth, own->limit_error, own->tree_error});
    wide_store_rows(rows, 4, (Wide4){own->pushed_error, own->rate, own->swept_frequency, WIDE_ZERO});
    wide_store_rows(rows, 8, (Wide4){own->returned, own->surplus, own->stored, own->against});
    wide_store_rows(rows, 12, (Wide4){-own->work, own->overstated, own->sprung, own->touching});
    if (solver->levels) solver->outcomes.items[index] = (Outcome){0};
    for (uint32_t lane = 0; lane < batch->count; lane++) {
        Outcome *outcome = solver->levels ? &solver->outcomes.items[index]
                                          : &solver->members.items[islands[lane]].island->outcome;
        if (lane == 0 || islands[lane] != islands[lane - 1])
            add_flags(outcome, own, wide_int_equal(islands, wide_int_splat(islands[lane])));
        add_rows(outcome, values[lane][0], values[lane][1]);
        if (!(own->error[lane] > outcome->error.value)) continue;
        const Constraint *constraint = &solver->constraints.items[batch->first + lane];
        outcome->error =
            (Worst){own->error[lane], source_of(solver, constraint->a), source_of(solver, constraint->b)};
    }
}

WIDE_INLINE void add_batch(Outcome *outcome, Outcome *batch) {
    add_rows(outcome, OUTCOME_MOST(batch), OUTCOME_SUMS(batch));
    if (batch->error.value > outcome->error.value) outcome->error = batch->error;
    outcome->rounded |= batch->rounded;
    outcome->stuck |= batch->stuck;
    outcome->rough |= batch->rough;
    outcome->shifted |= batch->shifted;
    outcome->recoiled |= batch->recoiled;
    outcome->driven |= batch->driven;
}

void WIDE(solver_gather_outcomes)(Solver *solver) {
    for (size_t i = 0; solver->levels && i < solver->batches.count; i++)
        add_batch(&solver->members.items->island->outcome, &solver->outcomes.items[i]);
    for (uint32_t place = 0; place < solver->dynamic_count; place++) {
        Island *island = solver->members.items[solver->body_members.items[place]].island;
        if (!island) continue;
        const BodyBatch *batch = &solver->body_batches.items[place / LANES];
        island->outcome.gain += batch->gain[place % LANES];
        island->outcome.surprise = float_max(island->outcome.surprise, batch->surprise[place % LANES]);
    }
}

static void note_trouble(const Solver *solver, Island *island, const Constraint *contact,
                         const ContactBatch *own, uint32_t lane) {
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

void WIDE(solver_note_trouble)(Solver *solver, bool only_discarded) {
    for (uint32_t index = 0; index < solver->contact_batches; index++) {
        const Batch *batch = &solver->batches.items[index];
        for (uint32_t lane = 0; lane < batch->count; lane++) {
            const Member *member = &solver->members.items[solver->lanes.items[index].islands[lane]];
            if (member->discarded || !only_discarded)
                note_trouble(solver, member->island, &solver->constraints.items[batch->first + lane],
                             solver_batch_data(solver, index), lane);
        }
    }
}
