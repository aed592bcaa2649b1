// Two-way cloth: bodies take back, iteration by iteration, the pushes that they gave to particles.
#pragma once

#include "sim/cloth/sheet.h"
#include "sim/cloth/stops.h"

// One body's share of an iteration.
typedef struct BodyReaction {
    uint32_t body;
    DVec3 center;
    float share, duration;              // the iteration's end, as a share of the step, and its length
    double carried[FREEDOMS][FREEDOMS]; // the inertia of the particles that must move with the body
    double motion[FREEDOMS];            // first the impulse that it gave; then its change of velocity
    float mass;
    Vec3 force;              // that the cloth puts on it
    const ClothSheet *noted; // the last that was told of this load
} BodyReaction;

typedef struct ClothCoupling {
    ARRAY(BodyReaction) reactions;
    IndexArray loaded; // bodies, in this step
    Stops stops;
} ClothCoupling;

// Both return false when memory runs out.
// Moves the touched bodies, and the particles with them, and empties the sheets' touches.
bool coupling_react(ClothCoupling *coupling, Surroundings *around, ClothSheet *const *sheets, size_t count);
// Hands the step's loads to the rigid bodies.
bool coupling_finish(ClothCoupling *coupling, Surroundings *around);
void coupling_free(ClothCoupling *coupling);
