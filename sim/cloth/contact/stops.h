// Keeps a body that cloth pushes out of what it stands on or carries, and passes the push on.
#pragma once

#include "sim/cloth/surroundings.h"

// What fabric has done to a body so far in this step. The travel and turn are taken back to the step's start,
// so that they are linear in time.
typedef struct BodyLoad {
    BodyNudge nudge;
    // Turns do not add up as vectors. A jointed body had made this twist when its own added up to `summed`.
    Vec3 twist, summed;
    float damped; // the start of the last substep in which it was
    bool touched;
    bool flung; // its linkage is, and so its joints are spared the load
    bool held;  // as its mobility is
} BodyLoad;

// A body's part in one substep.
typedef struct Push {
    uint32_t body;
    Mobility mobility;
    double motion[FREEDOMS], impulse[FREEDOMS]; // its change of velocity, and all that cloth and stops gave it
} Push;

// A stop's normal and its two tangents.
typedef struct StopRows {
    uint32_t other;                              // among the pushes
    double rows[2][3][FREEDOMS];                 // for the body and for the other
    double motions[2][3][FREEDOMS];              // that a unit impulse along each gives them
    double speeds[3], responses[3], impulses[3]; // the first are before any push, less what the gap allows
    double friction;
    double standing,
        holding; // the impulse that it gives with no cloth, and so can withdraw; that again if it sticks
} StopRows;

typedef struct Stops {
    StopArray all;      // of this step
    ARRAY(Push) pushes; // on one body, and then on those that stop it
    ARRAY(StopRows) rows;
} Stops;

// How each freedom moves a point along a direction.
static inline void stops_fill_row(double row[FREEDOMS], Vec3 arm, Vec3 way) {
    Vec3 moment = vec3_cross(arm, way);
    for (int axis = 0; axis < 3; axis++) {
        row[axis] = (double)vec3_component(way, axis);
        row[axis + 3] = (double)vec3_component(moment, axis);
    }
}

// The first of a body's stops, or NULL.
const Stop *stops_find(const Stops *stops, uint32_t body);
// The mean of the normals of a body's stops that touch it; or zero.
Vec3 stops_closed_normal(const Stops *stops, uint32_t body);
// Has a body's closed stops bear this force between them: the step's mean, where theirs are of its last moment.
void stops_bear(Stops *stops, uint32_t body, Vec3 force);
// Corrects the one push in the list, which acts from `since` seconds into the step, and adds those on the
// bodies that stop it. False when memory runs out.
bool stops_resist(Stops *stops, const Surroundings *around, const BodyLoad *loads, const Stop *first,
                  float since, float duration);
void stops_free(Stops *stops);
