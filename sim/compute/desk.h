// What the host and a device's kernels tell each other.
#pragma once

#include "sim/base/dialect.h"

// A device's memory is some slabs, and kernels follow plain pointers from one into another. Each kernel is
// given them all, and does nothing unless they lie where they did.
enum { DEVICE_SLABS = 12, ARGUMENT_WORDS = 96, POOL_UNIT = 64 };

// At the start of the first slab.
typedef struct DeviceDesk {
    uint64_t pool;       // from which kernels take room for their lists
    uint32_t used, size; // of that, in POOL_UNITs
    uint32_t ran_short, moved;
    uint64_t launches;            // that have begun, since the pool was made
    uint64_t slabs[DEVICE_SLABS]; // where they lay when the last was added
} DeviceDesk;

_Static_assert(sizeof(DeviceDesk) % POOL_UNIT == 0, "what follows the desk is aligned");

// A slab's term in a sum that changes if any of them moves, even to another's place.
static inline uint64_t slab_term(uint32_t slab, uint64_t address) { return (2 * slab + 1) * address; }

typedef struct KernelArgument {
    uint64_t words[ARGUMENT_WORDS];
} KernelArgument;

typedef struct DeviceCopy {
    uint64_t to, from, size;
} DeviceCopy;
