// The balance of an island's energy over a step.
//
// Joints can swing a light body faster than the substeps follow, and a body can spin away from the pose that
// its contacts were made for. Either may gain energy. No rule foresees every such case, so the solver checks
// each step before it keeps it. It also looks for contacts that joints have crushed.
#pragma once

#include "sim/rigid/state.h"

// A heap that has been halved loses far more than it can gain, unless it bounces or has to be very stiff.
static inline bool balance_is_kept(const Solver *solver) {
    return (solver->has_joints || solver->levels == 0 || solver->bouncy || solver_is_heavy(solver)) &&
           solver->rigid->scene->solver.position_iterations == 0;
}

// Whether a group may touch a kinematic body, a conveyor or a sprung surface.
static inline bool balance_has_drivers(const Solver *solver) {
    return solver->has_kinematic || solver->rigid->scene->contact_rules.count > 0;
}

// Fills in the ledger of each island of a group whose substeps have run. False if one is suspect.
bool balance_check(Solver *solver, const Group *group);
// Takes each island's excess out of its motion, and leaves its momentum as far as it can.
void balance_enforce(Solver *solver, const Group *group);
// Hands the ledgers on to the next step, once the bodies and joints have been written back.
void balance_close(Rigid *rigid, const Group *group);
