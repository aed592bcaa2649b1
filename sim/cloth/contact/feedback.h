// What fabric does to dynamic bodies. They have taken their span already: its pushes are added to their ways,
// substep by substep, and handed over at the end.
#pragma once

#include "sim/cloth/contact/stops.h"
#include "sim/rigid/reactions.h"
#include "sim/rigid/spans.h"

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

// A force that hard limits have borne in a cloth's last span. It acts on their body through the next.
typedef struct LimitLoad {
    BodyPush push;
    uint32_t cloth;
} LimitLoad;

typedef ARRAY(LimitLoad) LimitLoads;

typedef struct Feedback {
    const Surroundings *around;
    Span span;
    const BodyWays *ways;
    uint32_t cloth;    // one of the group that is pushing
    BodyLoad *loads;   // one a body
    bool *lulled;      // one a body: it fell asleep together with a cloth
    uint32_t *movers;  // one a body: its mover in the group that last had it
    float *crowdings;  // one a body: its mover's, as the last span ended
    uint32_t *leaders; // one a body, for sets of those that are loaded
    IndexArray loaded; // bodies, in this span
    ARRAY(SavedLoad) saved;
    Stops stops;
    Reactions reactions;
    LimitLoads limit_loads;
} Feedback;

static inline BodyView feedback_view(const Feedback *feedback, uint32_t body) {
    return spans_view(feedback->around->rigid, feedback->ways, body);
}

// Adds these to a nudge's velocities, from `time` into the span on.
void nudge_change(BodyNudge *nudge, Vec3 velocity, Vec3 spin, float time);
// Takes them away again, as no joint has done.
void nudge_slow(BodyNudge *nudge, Vec3 velocity, Vec3 spin, float time);

// All return false when memory runs out.
bool feedback_create(Feedback *feedback, const Surroundings *around);
// A body's load, to be changed; or NULL.
BodyLoad *feedback_load(Feedback *feedback, uint32_t body);
// Applies an impulse that acts from `time` into the span. `carried` is the inertia of what is pinned to the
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
// Takes back all of the span's.
void feedback_clear(Feedback *feedback);
// Makes the nudges those of the span's end.
void feedback_end_span(Feedback *feedback);
// Hands them to the rigid bodies.
bool feedback_finish(Feedback *feedback);
void feedback_free(Feedback *feedback);
