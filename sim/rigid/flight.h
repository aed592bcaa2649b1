// Finds what a body meets along the way that it really went in a step. Any thread may ask.
#pragma once

#include "sim/rigid/state.h"

// What is left of a body's step.
typedef struct Flight {
    uint32_t body;
    float elapsed; // the share of the step that is behind it
    WorldPose start;
    Vec3 travel, turn;
    Vec3 turned;    // so far
    float approach; // the speed of its last hit
    float stride;   // the share of its size that it then flies blind
} Flight;

typedef struct Hit {
    float fraction; // of the flight; above 1 for none
    uint32_t part, other;
} Hit;

// Where and how two parts meet: the normal points from the one that is hit towards the flying one.
typedef struct Meeting {
    DVec3 points[MANIFOLD_POINTS];
    uint32_t count;
    Vec3 normal;
    uint32_t cell_material;
} Meeting;

Flight flight_whole(const Rigid *rigid, uint32_t index);
// These set worker->failed when memory runs out.
Hit flight_find_hit(const Rigid *rigid, RigidWorker *worker, const Flight *flight);
// Of the patches at the hit, the nearest that the flight runs into; with its nearest points.
bool flight_find_meeting(const Rigid *rigid, RigidWorker *worker, const Flight *flight, Hit hit,
                         Meeting *meeting);
// The share of its step that takes a small ball at a body's centre half way to a static body; 1 if it meets
// none.
float flight_core_fraction(const Rigid *rigid, RigidWorker *worker, uint32_t index);
