// The pairs of parts whose enlarged boxes overlap, kept from step to step.
#pragma once

#include "sim/base/snapshot.h"
#include "sim/constraints/patch.h"
#include "sim/rigid/view.h"

// A body with more parts than this has its contacts bundled.
enum { FEW_PARTS = 8 };

// What a pair remembers between tests. Part a is the one of smaller reach. The first cache line is all that the
// test of two convex shapes needs.
typedef struct Pair {
    _Alignas(MEMORY_ALIGNMENT) Patch *more; // all the patches, once there have been several
    uint32_t part_a, part_b;
    PatchGrip grip;
    bool plain : 1;    // it has touched, and every patch of it has this grip and nothing more
    bool compound : 1; // one of its bodies has many parts: see bundles.h
    bool seamed : 1;   // one of its parts may have a seam: see seams.h
    bool cylinder : 1; // one of its parts is one
    uint8_t crushed;   // the depth at which its parts meet, in 255ths of its size: see crushing.c
    uint32_t capacity;
    NarrowCache cache;
    uint32_t next;          // in the list of free pairs, or of a sleeping island's
    uint32_t dormant_count; // its patches, while it is in a sleeping island's list
    _Alignas(MEMORY_ALIGNMENT) Patch first;
} Pair;

typedef enum PairRole {
    PAIR_SOLID,
    PAIR_REPORTED, // neither body can be pushed, but their touch is reported
    PAIR_TRIGGER,
    PAIR_ENDED, // to be taken out of the list
} PairRole;

// An impact that a pair's patches foresee. A contact that moves over a curve counts as one that is due now.
typedef struct Approach {
    float time;   // until it; infinite if there is none
    float leeway; // seconds by which a test may come before it, for each joule that its island has
    float least;  // and at least
    bool round;   // its patches may have to catch up
    bool bounces; // the pair has restitution, whether or not there is one
    bool open;    // all its gaps are: see TUNE_OPEN_GAP
} Approach;

// A pair with an active body in it. This is all that the serial stages read, so it is small.
typedef struct LivePair {
    BroadPair key;
    uint32_t pair, body_a, body_b;
    uint32_t patch_count;
    float freshness;  // how much further the bodies may move against each other before the pair is tested again
    uint32_t round;   // in which it was last looked at
    uint8_t role;     // a PairRole
    uint8_t points;   // the most in any of its patches
    bool bundled;     // it has contacts, which its own patches or another pair's stand for
    bool out_of_step; // its bodies were at different times then

    float load, strain_energy; // the largest and the sum of its patches': see Constraint
    float time_limit;          // the longest stride that its last test holds for
    float flight_limit;        // likewise, if nothing acts on its bodies but their forces
    bool inside;               // a trigger that is overlapped, or a body on its way through a one-way surface
    bool distant;              // it has no contact, and is new, fast or out of step: see flight.h
    bool has_more;             // its patches are not in its Pair
    Approach approach;
} LivePair;

typedef ARRAY(LivePair) LivePairArray;

// Part a or b, for a side of 0 or 1. A body's parts are numbered in a row, in the order of the bodies.
static inline uint32_t live_pair_part(const LivePair *live, int side) {
    return (uint32_t)(live->key >> ((live->body_a < live->body_b) != side ? 32 : 0));
}

// How many pairs leave a task's range of the live list, and those before it.
typedef struct PairShare {
    uint32_t leaving, left_before;
} PairShare;

typedef struct Pairs {
    ARRAY(Pair) pool;
    uint32_t free;       // the first unused pair in the pool
    LivePairArray live;  // sorted by key, but for those at its end that rounds of few bodies have added
    size_t unsorted;     // the count of those
    LivePairArray added; // on their way into that list
    BroadPairArray found;
    bool has_ended; // some live pair has

    // For making the live list anew on all threads.
    LivePairArray spare;
    ARRAY(PairShare) shares;
    IndexArray leaving;   // each task's from the start of its range
    ARRAY(uint8_t) roles; // of the found pairs

    // For rounds of few bodies, each part's live pairs are a list. A link is twice a pair's place, plus 1 for
    // its higher part. The lists are dropped when pairs change places.
    uint32_t *first_links;
    IndexArray links;
} Pairs;

static inline Patch *pair_patches(Pair *pair) { return pair->more ? pair->more : &pair->first; }
// The same, but it leaves the pair's first cache line alone if it can.
static inline Patch *live_pair_patches(const Pairs *pairs, const LivePair *live) {
    Pair *pair = &pairs->pool.items[live->pair];
    return live->has_more ? pair->more : &pair->first;
}
// Makes room, and loses the patches that were there.
bool pair_reserve(Pair *pair, uint32_t patch_count);

void pairs_free(Pairs *pairs);
// What two bodies are to each other now; PAIR_ENDED if nothing.
PairRole pairs_role(const Rigid *rigid, uint32_t body_a, uint32_t body_b);
// Asks the broad phase about the parts that have moved, and brings new and woken pairs into the live list.
bool pairs_update(Rigid *rigid);
// Sorts the live list, if it has to be.
bool pairs_put_in_order(Rigid *rigid);
// Drops the live pairs that have ended, and hands those of sleeping islands to their leaders.
bool pairs_retire(Rigid *rigid);
// Takes back a sleeping island's pairs, for the next update.
bool pairs_wake(Rigid *rigid, uint32_t leader);
bool pairs_snapshot(Pairs *pairs, Snapshot *snapshot);
