#include "sim/tasks/radix_sort.h"

#include <string.h>

enum {
    WIDEST_DIGIT = 17,     // its counts still fit the second cache
    FEW_KEYS = 32,         // quicker by insertion
    SMALLEST_SHARE = 4096, // keys that repay a thread's own counts
};

// One digit's pass. Each share of the keys has its own row of counts.
typedef struct DigitPass {
    const uint64_t *from;
    uint64_t *to;
    uint32_t *counts;
    size_t key_count;
    uint32_t share, shift, values;
} DigitPass;

static void count_digits(void *context, uint32_t task, uint32_t worker) {
    (void)worker;
    const DigitPass pass = *(const DigitPass *)context;
    uint32_t *counts = pass.counts + (size_t)task * pass.values;
    TaskRange range = tasks_range(task, pass.key_count, pass.share);
    memset(counts, 0, pass.values * sizeof *counts);
    for (uint32_t i = range.begin; i < range.end; i++) counts[pass.from[i] >> pass.shift & (pass.values - 1)]++;
}

static void counts_to_starts(DigitPass pass, uint32_t shares) {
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
    const DigitPass pass = *(const DigitPass *)context;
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
        DigitPass pass = {keys->items, sorter->spare.items, sorter->counts.items, count, share,
                          shift,       1U << width};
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
