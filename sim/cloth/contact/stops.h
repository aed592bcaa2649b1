// Keeps a body that cloth pushes out of what it stands on or carries, and passes the push on.
#pragma once

#include "sim/cloth/surroundings.h"

// Work that nothing has paid for, and the energy that it is held against.
typedef struct EnergyAudit {
    float work, energy;
    uint32_t body; // one of those that it is summed over
} EnergyAudit;

// What fabric has done to a body so far in this span. The travel and turn are taken back to the span's start,
// so that they are linear in time.
typedef struct BodyLoad {
    BodyNudge nudge;
    // Turns do not add up as vectors. It had made this twist when its own added up to `summed`.
    Vec3 twist, summed;
    Vec3 swept;        // the travel for which its stops were last looked for
    float damped;      // the start of the last substep in which it was
    uint32_t cloth;    // one of the first group to push it
    EnergyAudit audit; // of the set that it leads
    bool touched;
    bool held; // as its mobility is
} BodyLoad;

// A body's part in one substep.
typedef struct Push {
    uint32_t body;
    Mobility mobility;
    double motion[FREEDOMS], impulse[FREEDOMS]; // its change of velocity, and all that cloth and stops gave it
    bool spread;                                // in a pile: that has its stops
} Push;

// A stop's normal and its two tangents.
typedef struct StopRows {
    Stop stop;
    uint32_t sides[2];                           // among the pushes
    double rows[2][3][FREEDOMS];                 // for the body and for the other
    double motions[2][3][FREEDOMS];              // that a unit impulse along each gives them
    double speeds[3], responses[3], impulses[3]; // the first are before any push, less what the gap allows
    double friction;
    double standing,
        holding; // the impulse that it gives with no cloth, and so can withdraw; that again if it sticks
} StopRows;

// Bodies that push each other. Its impulses of one substep are the first guess for the next.
typedef struct Pile {
    ARRAY(Push) pushes;
    ARRAY(StopRows) rows;
    uint32_t *places; // one a body: among the pushes, if it is there
    float duration;   // of the last substep
} Pile;

typedef struct Stops {
    StopArray all;   // of this span
    StopArray met;   // that nudges have come to since, in no order
    StopArray ahead; // of one body
    Pile lone;       // of one push, and the bodies that stop it
    Pile shared;     // of a group's bodies that have no joints, and all that they pass their pushes on to
} Stops;

static inline void pile_clear(Pile *pile) { pile->pushes.count = pile->rows.count = 0; }

// How each freedom moves a point along a direction.
static inline void stops_fill_row(double row[FREEDOMS], Vec3 arm, Vec3 way) {
    Vec3 moment = vec3_cross(arm, way);
    for (int axis = 0; axis < 3; axis++) {
        row[axis] = (double)vec3_component(way, axis);
        row[axis + 3] = (double)vec3_component(moment, axis);
    }
}

// In metres.
#define CLOSED_GAP 5e-4F

static inline uint32_t stop_body(const Stop *stop) { return (uint32_t)(stop->key >> 32); }

// The first of a body's stops, or NULL.
const Stop *stops_find(const Stops *stops, uint32_t body);
static inline const Stop *stops_next(const Stops *stops, const Stop *stop) {
    return stop + 1 < ARRAY_END(stops->all) && stop_body(stop + 1) == stop_body(stop) ? stop + 1 : NULL;
}
// The mean of the normals of a body's stops that touch it; or zero.
Vec3 stops_closed_normal(const Stops *stops, uint32_t body);
// Has a body's closed stops bear this force between them: the span's mean, where theirs are of its last moment.
void stops_bear(Stops *stops, uint32_t body, Vec3 force);
// A body's place in a pile. It is added with this mobility, or if that is NULL with its own. NO_INDEX when
// memory runs out.
uint32_t pile_join(Pile *pile, const Rigid *rigid, uint32_t body, const Mobility *mobility);
// Gives a body another mobility, if it is a member.
void pile_reweigh(Pile *pile, uint32_t body, const Mobility *mobility);
// Adds a member's stops, and the bodies that stop it. False when memory runs out.
bool pile_spread(Pile *pile, const Stops *stops, const Rigid *rigid, uint32_t place);
// Finds the further stops of a body that has come to travel another way in the span. False when memory runs
// out.
bool stops_look_ahead(Stops *stops, Rigid *rigid, uint32_t body, BodyLoad *load, float span);
// Adds what the stops do to the pushes, which act from `since` seconds into a span of `span`.
void pile_resist(Pile *pile, const BodyLoad *loads, float span, float since, float duration);
void stops_free(Stops *stops);
