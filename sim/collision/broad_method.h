// What the broad phase gives each of its methods, and asks of it.
#pragma once

#include "sim/collision/broad.h"

// What one thread has found.
typedef struct BroadWorker {
    _Alignas(MEMORY_ALIGNMENT) KeyArray pairs;
    RadixSorter sorter;
    IndexArray queue, slots;
    bool failed;
} BroadWorker;

// One update. Each pair goes to exactly one worker, in any order.
typedef struct BroadRound {
    BroadProxies proxies;
    Isa isa;
    Tasks *tasks;
    BroadWorker *workers;
    const uint32_t *moved;
    uint32_t moved_count;
    bool first;
} BroadRound;

// A method's state is `size` bytes that start zeroed. `update` is false when memory runs out.
typedef struct BroadAlgorithm {
    size_t size;
    bool (*update)(void *state, const BroadRound *round);
    void (*release)(void *state);
} BroadAlgorithm;

extern const BroadAlgorithm broad_sap, broad_mbp, broad_abp;

static inline bool broad_may_pair(const BroadProxies *proxies, uint32_t a, uint32_t b) {
    return proxies->aggregates[a] == NO_INDEX || proxies->aggregates[a] != proxies->aggregates[b];
}
