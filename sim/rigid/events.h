// Which bodies touch, and the events that come of a change in that. Each bool is false when memory runs out.
#pragma once

#include "sim/rigid/view.h"

// Two bodies in contact, or a body in a trigger.
typedef struct Touch {
    BroadPair key; // of the bodies
    float impulse;
    uint16_t firm; // else they are only near enough for an earlier touch to last
    uint16_t trigger;
} Touch;

typedef ARRAY(Touch) TouchArray;

typedef struct Touches {
    TouchArray current; // sorted, one for each pair of bodies
    TouchArray found, next;
} Touches;

void touches_free(Touches *touches);
// Notes a hit that no contact stands for.
bool touches_add_hit(Rigid *rigid, uint32_t body_a, uint32_t body_b, float impulse);
bool touches_update(Rigid *rigid);
