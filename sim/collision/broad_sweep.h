// Box pruning: boxes sorted by their low x, each tested against those that start before it ends.
#pragma once

#include "sim/collision/broad_method.h"

// A coordinate above a number, such that the keys sort by the coordinate.
uint64_t sweep_key(float coordinate, uint32_t number);

// The proxies of one part of the world, as sorted keys. Starts zeroed.
typedef struct SweepSet {
    KeyArray resting, moved;
    KeyArray arriving; // the caller adds the moved proxies that now belong here, and at first the static ones
    KeyArray spare;
} SweepSet;

bool sweep_set_add(SweepSet *set, const BroadProxies *proxies, uint32_t proxy);
// Drops the proxies that `has_moved`, lets the others rest, and sorts those that arrived.
bool sweep_set_advance(SweepSet *set, const bool *has_moved, RadixSorter *sorter);
void sweep_set_free(SweepSet *set);
// Sets or clears `has_moved` for the round's moved proxies.
void sweep_flag_moved(bool *has_moved, const BroadRound *round, bool value);

// Sorted boxes, eight to a block, with their proxies as its children. Starts zeroed.
typedef struct SweepList {
    ARRAY(BoxNode) blocks;
    uint32_t count;
} SweepList;

typedef struct SweepBucket {
    SweepList resting, moved;
} SweepBucket;

bool sweep_list_add(SweepList *list, Bounds box, uint32_t proxy);
void sweep_bucket_clear(SweepBucket *bucket);
// Replaces the bucket's boxes with all those of the set.
bool sweep_bucket_fill(SweepBucket *bucket, const SweepSet *set, const Bounds *boxes);
void sweep_bucket_free(SweepBucket *bucket);

// Finds the pairs with a moved proxy between two buckets, or within one if they are the same.
WIDE_DECLARE(void, sweep_buckets,
             (const SweepBucket *a, const SweepBucket *b, const BroadProxies *proxies, BroadWorker *worker));
