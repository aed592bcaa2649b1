// What a nudge did not spend on moving its bodies has gone into their joints. This finds each joint's share of
// that, and books it. It is not put on the bodies as forces, which would cancel only until those had turned.
#pragma once

#include "sim/rigid/view.h"

// An impulse on a body and its moment about the centre of mass; or a force and a torque.
typedef struct BodyPush {
    uint32_t body;
    Vec3 linear, angular;
} BodyPush;

typedef ARRAY(BodyPush) BodyPushes;

typedef struct BorneBody {
    uint32_t body;
    double weights[FREEDOMS], left[FREEDOMS], change[FREEDOMS];
} BorneBody;

enum { BEARING_SIDES = 4 }; // of a gear or a rack

typedef struct BearingRow {
    uint32_t joint, count, sides[BEARING_SIDES]; // those that are dynamic, among the bodies
    Vec3 linear, angular;                        // what its joint books for a unit of impulse,
    BodyPush pushes[BEARING_SIDES];              // and what its sides get
    bool limit;
    double entries[BEARING_SIDES][FREEDOMS];
    double impulse, slope, way;
} BearingRow;

// Starts zeroed.
typedef struct Reactions {
    uint32_t *places; // one a body: among the bodies, if it is there
    ARRAY(BorneBody) bodies;
    ARRAY(BearingRow) rows;
    // What hard limits have borne. It has to act on the bodies, since a limit holds only while it is pressed.
    BodyPushes limits;
} Reactions;

// Gives what the joints have taken of a body's nudge.
typedef BodyPush PushFinder(const void *context, uint32_t body);

static inline void reactions_clear(Reactions *reactions) { reactions->bodies.count = 0; }
// For a span of that many cuts that has just ended, and all that is joined to a body, unless that has been done
// since the last clearing. Breaks the joints that have borne too much, and gives the largest share by which one
// has. False when memory runs out.
bool reactions_book(Reactions *reactions, Rigid *rigid, uint32_t body, uint32_t cuts, PushFinder *find,
                    const void *context, float *excess);
void reactions_free(Reactions *reactions);
