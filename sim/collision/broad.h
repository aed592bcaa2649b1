// The broad phase: which boxes overlap. Every method finds exactly the same pairs.
#pragma once

#include "sim/geometry/box_tree.h"

typedef enum BroadMethod { BROAD_AUTO, BROAD_SAP, BROAD_MBP, BROAD_ABP } BroadMethod;

// One proxy for each part of each body. The arrays stay the caller's and outlive the broad phase.
typedef struct BroadProxies {
    uint32_t count;
    uint32_t first_moving; // the boxes before this never change, and never pair with each other
    const Bounds *boxes;   // in the world; finite, but a plane's is vast
    // Proxies with one aggregate other than NO_INDEX never pair: the parts of a body, or the members of a kit
    // that does not collide with itself.
    const uint32_t *aggregates;
} BroadProxies;

// The lower proxy in the high half, so that sorting the numbers sorts the pairs.
typedef uint64_t BroadPair;
typedef KeyArray BroadPairArray;

static inline BroadPair broad_pair(uint32_t a, uint32_t b) {
    return a < b ? (uint64_t)a << 32 | b : (uint64_t)b << 32 | a;
}
static inline uint32_t broad_pair_low(BroadPair pair) { return (uint32_t)(pair >> 32); }
static inline uint32_t broad_pair_high(BroadPair pair) { return (uint32_t)pair; }

typedef struct Broad Broad;

// Reads the static boxes. NULL when memory runs out.
Broad *broad_create(BroadMethod method, BroadProxies proxies, Isa isa, Tasks *tasks);
void broad_destroy(Broad *broad);

// `moved` lists, in rising order, the proxies whose boxes changed since the last call; in the first call, every
// moving one. Replaces `pairs` with each overlapping pair that has a moved proxy in it, once and sorted.
// The cost follows the moved proxies, not the resting ones. False when memory runs out.
bool broad_update(Broad *broad, const uint32_t *moved, size_t moved_count, BroadPairArray *pairs);

// Appends the proxies whose boxes, as of the last update, meet a box; in rising order.
// Many threads may ask at once. False when memory runs out.
bool broad_query_box(const Broad *broad, Bounds box, IndexArray *found);
// Whether a box may meet a static proxy's. Quick, and seldom wrong by much.
bool broad_meets_static(const Broad *broad, Bounds box);
// Visits those on a box's path, roughly the nearest first, as far along the path as the visitor wants.
void broad_walk_path(const Broad *broad, Bounds box, Vec3 travel, BoxVisitor *visit, void *context);
