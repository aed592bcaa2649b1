// The links of one robot that do not collide: those that are joined, though it be through welds or links with
// no shape, and those that overlap at the start.
#pragma once

#include "sim/base/sort.h"
#include "sim/rigid/view.h"

typedef struct Exclusions {
    uint32_t *welds;   // for each body, the first of those that are welded to it; NULL in a scene with no robot
    KeyArray joined;   // sorted pairs of those
    KeyArray touching; // and of bodies
} Exclusions;

// False when memory runs out.
bool exclusions_create(Rigid *rigid);
void exclusions_free(Exclusions *exclusions);
bool exclusions_forbid_contact(const Exclusions *exclusions, uint32_t a, uint32_t b);
// Whether any two parts of the bodies are within a graze of each other.
bool exclusions_touch_at_start(Rigid *rigid, const uint32_t bodies[2]);
