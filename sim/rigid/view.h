// The rigid bodies as cloth and queries see them, after the rigid part of a step. See also spans.h.
#pragma once

#include "sim/frame.h"
#include "sim/scene.h"

typedef struct Rigid Rigid;

typedef struct BodyView {
    WorldPose start, end; // of the body's frame, over the step; `start` is after any teleport
    DVec3 center;         // of mass, at the end
    Vec3 velocity, angular_velocity;
    Vec3 inverse_mass;    // along each of the world's axes; 0 where it is locked or not dynamic
    Mat3 inverse_inertia; // about the world's axes
    float size;           // its width at the thinnest part
    bool asleep, disabled;
} BodyView;

// Many threads may ask at once.
BodyView rigid_view(const Rigid *rigid, uint32_t index);
// Its proxies are the scene's parts, and each box covers its part's whole way through the step.
const Broad *rigid_broad_phase(const Rigid *rigid);

// A body's velocity and spin, or an impulse and its moment.
enum { FREEDOMS = 6 };

// The motion that each unit impulse gives a body, about its centre of mass and the world's axes.
typedef struct Mobility {
    double rates[FREEDOMS][FREEDOMS];
    bool held;   // joints to a support take some of them
    bool linked; // joints pass some on to other bodies
} Mobility;

static inline bool mobility_is_jointed(const Mobility *mobility) { return mobility->held || mobility->linked; }

// Only its joints to supports count.
Mobility rigid_mobility(const Rigid *rigid, uint32_t index);

// A linkage is a body and the nearest that its joints take along at once. The rest follow in the next span.
enum { LINKAGE_BODIES = 24 };

// Returns their number. The body itself is the first.
uint32_t rigid_list_linkage(const Rigid *rigid, uint32_t index, uint32_t bodies[LINKAGE_BODIES]);
// The motion of each for an impulse on the first.
void rigid_weigh_linkage(const Rigid *rigid, const uint32_t *bodies, uint32_t count, Mobility *mobilities);

// A point at which a body touches, or may soon touch, another.
typedef struct Stop {
    uint64_t key; // the body in the upper half, and the stop's place as it was found in the lower
    uint32_t other;
    Vec3 normal;         // the way in which it pushes the body
    Vec3 arm, other_arm; // from their centres of mass
    Vec3 slip;           // the body's velocity there, against the other's
    float gap, friction;
    float force; // that it bore at the end of its stride
    bool slides;
    bool firm; // the other body is driven, or still
} Stop;

typedef ARRAY(Stop) StopArray;

// Lists those of all awake bodies, by key. False when memory runs out.
bool rigid_find_stops(const Rigid *rigid, StopArray *stops);
// Lists one, with no friction, for each thing that a body's convex parts would meet on a further travel. From
// one thread at a time.
bool rigid_sweep_stops(Rigid *rigid, uint32_t body, Vec3 travel, StopArray *ahead);

// What cloth did to a dynamic body during a span. Turns are rotation vectors about the centre of mass.
typedef struct BodyNudge {
    Vec3 travel, turn, velocity, angular_velocity;
    Vec3 impulse, angular_impulse; // all that it gave
    Vec3 slowed, angular_slowed;   // taken from those velocities again, and not by joints
    bool jointed;                  // what did not move the body has gone into its joints
} BodyNudge;

// Finds the share of a body's nudge in travel and turn that takes it through nothing static or kinematic.
bool rigid_free_share(Rigid *rigid, uint32_t body, const BodyNudge *nudge, float *share);
// Finds about how deep a body's nudge takes it into another that has its own, as a share of their size. That is
// 0 if it is far under the tolerance.
typedef const BodyNudge *NudgeFinder(const void *context, uint32_t body);
bool rigid_nudge_overlap(Rigid *rigid, uint32_t body, NudgeFinder *find, const void *context, Worst *overlap);
// Likewise, how far it may take one of its joints past a hard limit.
float rigid_nudge_overrun(const Rigid *rigid, uint32_t body, NudgeFinder *find, const void *context);
// Until the end of the step. False when memory runs out.
bool rigid_add_force(Rigid *rigid, uint32_t body, Vec3 force, Vec3 torque);
// Adds the nudge to the body's state and wakes it. From one thread at a time. False when memory runs out.
bool rigid_nudge(Rigid *rigid, uint32_t body, BodyNudge nudge);
// Puts awake bodies to sleep that have come to rest with a cloth. They wake together. False when memory runs
// out.
bool rigid_lull(Rigid *rigid, const uint32_t *bodies, uint32_t count);
