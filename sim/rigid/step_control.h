// Chooses each island's stride, its substeps and its solver from its own errors, against the tolerance.
//
// The stride is as long as its pairs' tests hold for. The substeps are as many as its spins, its springs and
// its joints' forces ask for, and as keep each swept constraint's yielding within the tolerance. Constraints
// that would need more than the direct solver costs go to that. A stride whose errors then turn out to be over
// the tolerance is planned again, and taken again.
#pragma once

#include "sim/rigid/state.h"

// Fills in the plans of the round's islands, on all threads.
void step_control_plan(Rigid *rigid);

// Judges the outcome of an island's try, which had so many substeps. Returns true, with a new plan, if it is to
// be tried again. The worker lends its memory.
bool step_control_revise(const Rigid *rigid, uint32_t island, uint32_t substeps, RigidWorker *worker);
// The cost of one sweep: see tuning.h.
float step_control_sweep_cost(const Island *island, const IslandPlan *plan);
// Likewise, if the direct solver takes some constraints, with all joints among them.
float step_control_direct_cost(const Island *island, float constraints);
// For both: sets an island's effort from its survey, its memory and its tries.
void step_control_choose(const Rigid *rigid, const Island *island, IslandPlan *plan);
// For both: the loads on an island's contacts have shifted, and they store this energy. Returns whether its
// stride has now been given to the direct solver, to measure its leverage anew.
bool step_control_doubt(const Rigid *rigid, const Island *island, IslandPlan *plan, float stored);
