// The distance joints that a picture draws as cords. It draws none unless the dump tells which have broken.
#pragma once

#include "formats/trajectory/selection.h"

typedef struct Cord {
    uint32_t joint;
    uint32_t broken_at; // a step, or NO_INDEX
} Cord;

typedef ARRAY(Cord) CordArray;

// Appends those between selected bodies, or such a body and the world.
bool cords_find(CordArray *cords, const char *path, const Selection *selection, Error *error);
// Where end 0 or 1 is, given the bodies' present states.
DVec3 cord_end(const Scene *scene, Cord cord, int end, const BodyState *bodies);
