// Sorting: of indices, and of records by the 64-bit key that they start with.
#pragma once

#include "sim/base/memory.h"

void sort_indices(uint32_t *indices, size_t count);
// Keys should differ: the order of equal ones is not fixed.
void sort_by_key(void *records, size_t count, size_t size);
// Sorts the indices from `sorted` on, and merges them with the ones before. False when memory runs out.
bool sort_merge_tail(IndexArray *indices, size_t sorted);

// Sorts the keys, and keeps one of each.
void sort_distinct_keys(KeyArray *keys);
// Among sorted records. NULL if none has the key.
void *sort_find_key(const void *records, size_t count, size_t size, uint64_t key);
