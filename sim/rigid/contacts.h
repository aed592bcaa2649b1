// The contact stage: brings the patches of the live pairs up to date, on all threads.
#pragma once

#include "sim/collision/cast.h"
#include "sim/rigid/pairs.h"
#include "sim/rigid/proxies.h"

// Working memory for one thread.
typedef struct ContactScratch {
    NarrowScratch *narrow;
    CastScratch cast;
    ManifoldArray manifolds, kept;
    ARRAY(Patch) fresh;
    IndexArray touched_sleepers;
    bool has_ended_pairs;
} ContactScratch;

bool contacts_create_scratch(ContactScratch *scratch, Isa isa);
void contacts_free_scratch(ContactScratch *scratch);

// Tests the live pairs that have not been tested in this step, and wakes the sleepers that they touch.
bool contacts_update(Rigid *rigid, bool first_round);

// The tolerances of a pair of parts.
static inline float contacts_size(const Part *a, const Part *b) {
    return float_min(float_min(a->size, b->size), 2 * a->geometry->reach);
}
float contacts_slop(const Part *a, const Part *b);
// Whether a pair is kept from passing through each other at any speed.
bool contacts_are_continuous(const Rigid *rigid, uint32_t body_a, uint32_t body_b);
// The manifolds of two parts, a the one of smaller reach, when two moving shapes are at `fraction` of their
// way.
bool contacts_at_fraction(const Rigid *rigid, ContactScratch *scratch, const MovingShape shapes[2],
                          float fraction, float margin, float slop, NarrowResult *result);
