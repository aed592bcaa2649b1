#include "sim/base/sort.h"

#include <string.h>

#include "sim/tasks/tasks.h"

enum {
    WIDEST_DIGIT = 17,     // its counts still fit the second cache
    FEW_KEYS = 32,         // quicker by insertion
    SMALLEST_SHARE = 4096, // keys that repay a thread's own counts
};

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

// One digit's pass. Each share of the keys has its own row of counts.
typedef struct Pass {
    const uint64_t *from;
    uint64_t *to;
    uint32_t *counts;
    size_t key_count;
    uint32_t share, shift, values;
} Pass;

static void count_digits(void *context, uint32_t task, uint32_t worker) {
    (void)worker;
    const Pass pass = *(const Pass *)context;
    uint32_t *counts = pass.counts + (size_t)task * pass.values;
    TaskRange range = tasks_range(task, pass.key_count, pass.share);
    memset(counts, 0, pass.values * sizeof *counts);
    for (uint32_t i = range.begin; i < range.end; i++) counts[pass.from[i] >> pass.shift & (pass.values - 1)]++;
}

static void counts_to_starts(Pass pass, uint32_t shares) {
    uint32_t start = 0;
    for (uint32_t value = 0; value < pass.values; value++) {
        for (size_t share = 0; share < shares; share++) {
            uint32_t *entry = &pass.counts[share * pass.values + value], count = *entry;
            *entry = start;
            start += count;
        }
    }
}

static void scatter_keys(void *context, uint32_t task, uint32_t worker) {
    (void)worker;
    const Pass pass = *(const Pass *)context;
    uint32_t *starts = pass.counts + (size_t)task * pass.values;
    TaskRange range = tasks_range(task, pass.key_count, pass.share);
    for (uint32_t i = range.begin; i < range.end; i++) {
        uint64_t key = pass.from[i];
        pass.to[starts[key >> pass.shift & (pass.values - 1)]++] = key;
    }
}

static void sort_by_insertion(KeyArray keys, uint64_t field) {
    for (size_t i = 1; i < keys.count; i++) {
        uint64_t key = keys.items[i];
        size_t at = i;
        for (; at > 0 && (keys.items[at - 1] & field) > (key & field); at--)
            keys.items[at] = keys.items[at - 1];
        keys.items[at] = key;
    }
}

bool radix_sort(RadixSorter *sorter, KeyArray *keys, uint32_t shift, uint32_t bits) {
    size_t count = keys->count;
    if (count <= FEW_KEYS) {
        sort_by_insertion(*keys, UINT64_MAX >> (64 - bits) << shift);
        return true;
    }
    if (count > UINT32_MAX) return false;
    uint32_t share = tasks_needed(count, tasks_thread_count(sorter->tasks));
    if (share < SMALLEST_SHARE) share = SMALLEST_SHARE;
    uint32_t shares = tasks_needed(count, share), widest = radix_bits_below((uint32_t)count / shares);
    // Summing the counts is serial work, so there are fewer of them than keys.
    if (widest > 1) widest--;
    if (widest > WIDEST_DIGIT) widest = WIDEST_DIGIT;
    sorter->spare.count = 0;
    if (!ARRAY_RESIZE(sorter->spare, count) || !ARRAY_RESERVE(sorter->counts, (size_t)shares << widest))
        return false;
    for (uint32_t passes = tasks_needed(bits, widest); passes > 0; passes--) {
        uint32_t width = bits / passes;
        Pass pass = {keys->items, sorter->spare.items, sorter->counts.items, count, share, shift, 1U << width};
        tasks_run(sorter->tasks, shares, count_digits, &pass);
        counts_to_starts(pass, shares);
        tasks_run(sorter->tasks, shares, scatter_keys, &pass);
        KeyArray sorted = sorter->spare;
        sorter->spare = *keys;
        *keys = sorted;
        shift += width;
        bits -= width;
    }
    return true;
}

void radix_sorter_free(RadixSorter *sorter) {
    ARRAY_FREE(sorter->spare);
    ARRAY_FREE(sorter->counts);
}
