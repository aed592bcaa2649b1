// Looks at where a try at a stride has left the pairs that touch. A patch is a few points on one plane, and the
// solver sees no overlap beside them: where a corner swings round, or a rod rolls over a log.
#pragma once

#include "sim/rigid/state.h"

// The deepest overlap in the island as a share of its pair's size, if one is over `least`, and else `least`.
// Negative, or with a worker marked as failed, when memory runs out.
float dips_find(const Rigid *rigid, RigidWorker *worker, const Island *island, float time, float least);

// A pair whose bodies have swung far enough to be deeper than `depth`.
typedef struct DipSuspect {
    const Pose *motions[2]; // the travel and the rotation of each body
    const Patch *patch;
    const LivePair *live;
    float depth;
} DipSuspect;

// Most convex shapes are still parted by their patch's normal, once that has turned with one of them. Moves the
// other suspects to the front, and counts them.
WIDE_DECLARE(uint32_t, dips_sift, (const Rigid *rigid, DipSuspect *suspects, uint32_t count));
