// Sorts many keys on all threads.
#pragma once

#include "sim/base/sort.h"
#include "sim/tasks/tasks.h"

// Working memory that keeps its room. Starts zeroed but for `tasks`, which may be NULL.
typedef struct RadixSorter {
    Tasks *tasks;
    KeyArray spare;
    IndexArray counts;
} RadixSorter;

void radix_sorter_free(RadixSorter *sorter);

// A stable sort by the `bits` bits from `shift` upwards. May swap the array's block for the sorter's own.
// False when memory runs out.
bool radix_sort(RadixSorter *sorter, KeyArray *keys, uint32_t shift, uint32_t bits);

// The bits that it takes to write every number below `count`.
static inline uint32_t radix_bits_below(uint32_t count) {
    return count > 1 ? 32 - (uint32_t)__builtin_clz(count - 1) : 1;
}
