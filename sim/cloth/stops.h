// Keeps a body that cloth pushes out of what it stands on or carries, and passes the push on.
#pragma once

#include "sim/cloth/surroundings.h"

// A body's part in one iteration.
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
// Corrects the one push in the list, which acts from `since` seconds into the step, and adds those on the
// bodies that stop it. False when memory runs out.
bool stops_resist(Stops *stops, const Surroundings *around, const Stop *first, float since);
void stops_free(Stops *stops);
