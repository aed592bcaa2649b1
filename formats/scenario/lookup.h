// A hash table from bytes to an index. It is never walked, so no order comes from it.
#pragma once

#include "sim/base/memory.h"

// Starts zeroed.
typedef struct Lookup {
    struct LookupSlot *slots;
    size_t count, capacity;
} Lookup;

// NO_INDEX when the key is not there.
uint32_t lookup_find(const Lookup *lookup, const void *key, size_t size);
// Adds a key or replaces its value. The key is not copied. False when memory runs out.
bool lookup_set(Lookup *lookup, const void *key, size_t size, uint32_t value);
void lookup_free(Lookup *lookup);
