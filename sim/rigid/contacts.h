// The contact stage: brings the patches of the live pairs up to date, on all threads.
#pragma once

#include "sim/collision/cast.h"
#include "sim/rigid/pairs.h"
#include "sim/rigid/proxies.h"

enum { CONTACTS_PER_TASK = 256 };

// An overlap under this share of a pair's size, and this many metres, is a graze.
#define CONTACTS_SLOP_SHARE 0.005F
#define CONTACTS_LARGEST_SLOP 0.002F

// One pair on its way through the narrow phase. It starts with three rows.
typedef struct ContactTest {
    PatchSite site;
    float reuse;   // how far the bodies may move against each other before their contacts are stale
    float near;    // the gap under which they need contacts even if they are not closing
    int32_t swept; // not 0 if they close so fast that they are tested where they are going to meet, too
    float leeway;  // the part of `near` that they may use up before they are tested again, if they are apart
    LivePair *live;
} ContactTest;

// The pairs of one task.
typedef struct ContactBench {
    LivePair *stale[CONTACTS_PER_TASK], *kept[CONTACTS_PER_TASK]; // the kept ones have patches that still hold
    ContactTest tests[CONTACTS_PER_TASK];
    NarrowPair pairs[CONTACTS_PER_TASK];
    NarrowResult results[CONTACTS_PER_TASK];
    uint32_t stale_count, kept_count, test_count;
} ContactBench;

// An order whose patch is to get more than a grip.
typedef struct SpecialOrder {
    size_t order;
    Surface surface;
} SpecialOrder;

// Working memory for one thread.
typedef struct ContactScratch {
    NarrowScratch *narrow;
    CastScratch cast;
    ContactBench *bench;
    ManifoldArray manifolds;
    ARRAY(PatchOrder) orders;
    ARRAY(SpecialOrder) specials;
    ARRAY(Patch) bequests;
    IndexArray touched_sleepers;
    bool has_ended_pairs;
} ContactScratch;

bool contacts_create_scratch(ContactScratch *scratch, Isa isa);
void contacts_free_scratch(ContactScratch *scratch);

// Tests the live pairs that have not been tested in this step, and wakes the sleepers that they touch.
bool contacts_update(Rigid *rigid, bool first_round);

// Sorts a range of the live pairs into the bench's stale and kept ones, and those that are still apart.
WIDE_DECLARE(void, contacts_sift, (const Rigid *rigid, TaskRange range, bool first_round, ContactBench *bench));
// Completes the bench's tests, which have their live pairs, and fills in its pairs.
WIDE_DECLARE(void, contacts_describe, (const Rigid *rigid, ContactBench *bench));

// The tolerances of a pair of parts.
static inline float contacts_size(const Part *a, const Part *b) {
    return float_min(float_min(a->size, b->size), 2 * a->geometry->reach);
}
float contacts_slop(const Part *a, const Part *b);
// Whether a pair is kept from passing through each other at any speed.
bool contacts_are_continuous(const Rigid *rigid, uint32_t body_a, uint32_t body_b);
// The manifolds of two parts, a the one of smaller reach, when their shapes are at `fraction` of their way.
// They leave out what b's `motion` against a would only graze.
bool contacts_at_fraction(const Rigid *rigid, ContactScratch *scratch, const MovingShape shapes[2],
                          float fraction, Vec3 motion, float margin, float slop, NarrowResult *result);
