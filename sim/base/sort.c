#include "sim/base/sort.h"

#include <string.h>

enum { FEW_KEYS = 32 }; // quicker by insertion

static int compare_indices(const void *left, const void *right) {
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

static int compare_keys(const void *left, const void *right) {
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

void sort_indices(uint32_t *indices, size_t count) {
    for (size_t i = 1; i < count; i++) {
        if (indices[i - 1] <= indices[i]) continue;
        if (count > FEW_KEYS) {
            qsort(indices, count, sizeof *indices, compare_indices);
            return;
        }
        uint32_t index = indices[i];
        size_t at = i;
        for (; at > 0 && indices[at - 1] > index; at--) indices[at] = indices[at - 1];
        indices[at] = index;
    }
}

void sort_by_key(void *records, size_t count, size_t size) {
    for (const char *record = records; count > 1 && record < (char *)records + (count - 1) * size;
         record += size) {
        if (compare_keys(record, record + size) <= 0) continue;
        qsort(records, count, size, compare_keys);
        return;
    }
}

void sort_distinct_keys(KeyArray *keys) {
    size_t kept = 0;
    sort_by_key(keys->items, keys->count, sizeof *keys->items);
    for (size_t i = 0; i < keys->count; i++)
        if (kept == 0 || keys->items[i] != keys->items[kept - 1]) keys->items[kept++] = keys->items[i];
    keys->count = kept;
}

void *sort_find_key(const void *records, size_t count, size_t size, uint64_t key) {
    return count ? bsearch(&key, records, count, size, compare_keys) : NULL;
}

// The tail is copied past the end, so that the merge can run backwards in place.
bool sort_merge_tail(IndexArray *indices, size_t sorted) {
    size_t out = indices->count, tail = out - sorted;
    if (tail == 0) return true;
    if (!ARRAY_RESERVE(*indices, out + tail)) return false;
    uint32_t *items = indices->items, *copy = memcpy(items + out, items + sorted, tail * sizeof *items);
    sort_indices(copy, tail);
    while (tail > 0)
        items[--out] = sorted > 0 && items[sorted - 1] > copy[tail - 1] ? items[--sorted] : copy[--tail];
    return true;
}
