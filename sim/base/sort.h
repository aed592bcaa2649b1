// Sorting: of indices, of records by the 64-bit key that they start with, and of many keys on all threads.
#pragma once

#include "sim/base/memory.h"

void sort_indices(uint32_t *indices, size_t count);
// Keys should differ: the order of equal ones is not fixed.
void sort_by_key(void *records, size_t count, size_t size);
// Sorts the indices from `sorted` on, and merges them with the ones before. False when memory runs out.
bool sort_merge_tail(IndexArray *indices, size_t sorted);

typedef ARRAY(uint64_t) KeyArray;

// Working memory that keeps its room. Starts zeroed but for `tasks`, which may be NULL.
typedef struct RadixSorter {
    struct Tasks *tasks;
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
