// The contact stage: brings the patches of the live pairs up to date, on all threads.
#pragma once

#include "sim/collision/cast.h"
#include "sim/rigid/bundles.h"
#include "sim/rigid/pairs.h"
#include "sim/rigid/proxies.h"
#include "sim/rigid/seams.h"

enum { CONTACTS_PER_TASK = 256 };

// One pair on its way through the narrow phase. It starts with five rows.
typedef struct ContactTest {
    PatchSite site;
    float reuse;  // how far the bodies may move against each other before their contacts are stale
    float near;   // the gap under which they need contacts even if they are at rest
    float speed;  // the most at which they can be closing
    float leeway; // the part of `near` that they may use up before they are tested again, if they are apart
    float acceleration;
    float shortfall; // how much further they can close before the horizon than the test looks
    float padding[2];
    LivePair *live;
    const Body *a, *b; // as they are at the round's time
} ContactTest;

// The pairs of one task.
typedef struct ContactBench {
    LivePair *stale[CONTACTS_PER_TASK], *kept[CONTACTS_PER_TASK]; // the kept ones have patches that still hold
    ContactTest tests[CONTACTS_PER_TASK];
    NarrowPair pairs[CONTACTS_PER_TASK];
    NarrowResult results[CONTACTS_PER_TASK];
    NarrowCache caches[CONTACTS_PER_TASK]; // copies, for tests that are to leave no trace: see dips.h
    Body borrowed[CONTACTS_PER_TASK];      // copies of bodies that are ahead, beside the tests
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
    BundleScratch bundles;
    SeamScratch seams;
    IndexArray touched_sleepers, touched_ahead;
    bool has_ended_pairs;
    float impact_travel; // TUNE_IMPACT_TRAVEL, at the scene's tolerance
    ARRAY(float) swings; // of an island's bodies, and the deepest dip that this thread has found: see dips.h
    float deepest_dip;
} ContactScratch;

bool contacts_create_scratch(ContactScratch *scratch, Isa isa);
void contacts_free_scratch(ContactScratch *scratch);

// Tests the round's pairs that have not been looked at in it, and wakes the sleepers that they touch.
bool contacts_update(Rigid *rigid);

// Sorts a range of the round's pairs into the bench's stale and kept ones, and those that are still apart.
WIDE_DECLARE(void, contacts_sift, (const Rigid *rigid, TaskRange range, ContactBench *bench));
// Completes the bench's tests, which have their live pairs and bodies, and fills in its pairs.
WIDE_DECLARE(void, contacts_describe, (const Rigid *rigid, ContactBench *bench));

// A point of a patch between two bodies, with the lower body first.
ContactState contacts_describe_point(const Rigid *rigid, uint32_t a, uint32_t b, const Patch *patch,
                                     uint32_t point);

// The tolerances of a pair of parts.
static inline float contacts_size(const Part *a, const Part *b) {
    return float_min(float_min(a->size, b->size), 2 * a->geometry->reach);
}
// An overlap under this share of that size, and under this many metres, is a graze. The narrow phase's rounding
// sets the least share.
static inline float contacts_slop_share(const SolverSettings *settings) {
    return float_clamp(settings->tolerance / 4, 2e-4F, 0.005F);
}
#define CONTACTS_LARGEST_SLOP 0.002F

static inline float contacts_slop(const SolverSettings *settings, const Part *a, const Part *b) {
    return float_min(contacts_slop_share(settings) * contacts_size(a, b), CONTACTS_LARGEST_SLOP);
}
