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

// What a pair's contacts gave in a stride that was not the step's last.
typedef struct SpentContact {
    BroadPair key; // of the parts
    uint32_t order;
    bool listed;
    ContactState contact;
} SpentContact;

typedef struct Touches {
    ARRAY(SpentContact) spent; // of this step; at its end, sorted and one for each pair
    TouchArray current;        // sorted, one for each pair of bodies
    TouchArray found, next;
} Touches;

void touches_free(Touches *touches);
// Takes the impulses out of the round's patches before those are renewed.
bool touches_note_spent(Rigid *rigid);
void touches_merge_spent(Touches *touches);
bool touches_update(Rigid *rigid);
