// The rigid bodies as cloth and queries see them, after the rigid part of a step.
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
    bool held;      // joints to a support, or its rider, take some of them
    uint32_t rider; // the heaviest body that touches it, if that is far heavier; or NO_INDEX
    double rider_rates[FREEDOMS][FREEDOMS]; // the rider's motion for the same impulses
} Mobility;

// Once in a step, before any mobility is asked for.
void rigid_find_riders(Rigid *rigid);
Mobility rigid_mobility(const Rigid *rigid, uint32_t index);

// What cloth did to a dynamic body during the step. Turns are rotation vectors about the centre of mass.
typedef struct BodyNudge {
    Vec3 travel, turn, velocity, angular_velocity;
    Vec3 impulse, angular_impulse; // all that it gave
    bool held;                     // what did not move the body is to load its joints and contacts
} BodyNudge;

// Finds the share of a body's nudge in travel and turn that takes it through nothing, while all bodies move by theirs.
typedef const BodyNudge *NudgeOf(const void *context, uint32_t body);
bool rigid_free_share(Rigid *rigid, uint32_t body, NudgeOf *nudge_of, const void *context, float *share);
// Adds the nudge to the body's state and wakes it. From one thread at a time. False when memory runs out.
bool rigid_nudge(Rigid *rigid, uint32_t body, BodyNudge nudge);
