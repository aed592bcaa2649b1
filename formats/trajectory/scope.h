// Takes what a comparison ignores out of the steps of two trajectories.
#pragma once

#include "formats/trajectory/pairing.h"
#include "formats/trajectory/reader.h"

// Starts zeroed. It holds one side's step, with arrays of its own.
typedef struct ScopedStep {
    TrajectoryStep step;
    TrajectoryFrame frame;
    EventArray events;
    QueryHitArray hits;
    ContactStateArray contacts;
} ScopedStep;

// Leaves out the events and the contacts of what is ignored, and all the hits of a query that has found such a
// body on either side. False when memory runs out.
bool scope_steps(ScopedStep scoped[2], const Pairing *pairing, const TrajectoryStep *const steps[2]);
void scope_free(ScopedStep *scoped);
