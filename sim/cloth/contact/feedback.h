// What fabric does to dynamic bodies. They have taken their step already: its pushes are added to their ways,
// substep by substep, and handed over at the end.
#pragma once

#include "sim/cloth/contact/stops.h"

typedef struct SavedLoad {
    uint32_t body;
    BodyLoad load;
} SavedLoad;

// The bodies that a push on the first of them moves, as rigid_weigh_linkage gives them.
typedef struct Linkage {
    uint32_t count;
    const uint32_t *bodies;
    const Mobility *mobilities;
} Linkage;

typedef struct Feedback {
    const Surroundings *around;
    BodyLoad *loads;   // one a body
    bool *lulled;      // one a body: it fell asleep together with a cloth
    uint32_t *movers;  // one a body: its mover in the group that last had it
    Vec3 *withheld;    // one a body: the gravity that the rigid step leaves out
    IndexArray borne;  // those that have any, while they are chosen
    IndexArray loaded; // bodies, in this step
    ARRAY(SavedLoad) saved;
    Stops stops;
    Worst removed; // energy, in this step
} Feedback;

// Takes these from a nudge's velocities, from `time` into the step on.
void nudge_slow(BodyNudge *nudge, Vec3 velocity, Vec3 spin, float time);

// All return false when memory runs out.
bool feedback_create(Feedback *feedback, const Surroundings *around);
// A body's load, to be changed; or NULL.
BodyLoad *feedback_load(Feedback *feedback, uint32_t body);
// Applies an impulse that acts from `time` into the step. `carried` is the inertia of what is pinned to the
// body.
bool feedback_push(Feedback *feedback, Push push, const double *carried, const Linkage *linkage, float time,
                   float duration);
// The same for bodies with no joints, which answer together with all that they touch: after the last of a
// substep's, settle them.
bool feedback_share(Feedback *feedback, const Push *push);
bool feedback_settle(Feedback *feedback, float time, float duration);
// Lets the pushes from now on be taken back.
bool feedback_save(Feedback *feedback);
void feedback_restore(Feedback *feedback);
// Takes back all of the step's.
void feedback_clear(Feedback *feedback);
// Hands them to the rigid bodies.
bool feedback_finish(Feedback *feedback);
void feedback_free(Feedback *feedback);
