#include "sim/collision/broad_sweep.h"

#include <string.h>

uint64_t sweep_key(float coordinate, uint32_t number) {
    float one_zero = coordinate + 0.0F;
    uint32_t bits;
    memcpy(&bits, &one_zero, sizeof bits);
    return (uint64_t)(bits >> 31 ? ~bits : bits | 1U << 31) << 32 | number;
}

bool sweep_set_add(SweepSet *set, const BroadProxies *proxies, uint32_t proxy) {
    return ARRAY_PUSH(set->arriving, sweep_key(proxies->boxes[proxy].low.x, proxy));
}

static void swap_keys(KeyArray *a, KeyArray *b) {
    KeyArray kept = *a;
    *a = *b;
    *b = kept;
}

// Merges the moved keys into the resting ones, leaving out the proxies that have moved again.
static bool come_to_rest(SweepSet *set, const bool *has_moved) {
    KeyArray a = set->resting, b = set->moved;
    set->spare.count = 0;
    if (!ARRAY_RESERVE(set->spare, a.count + b.count)) return false;
    for (size_t i = 0, k = 0; i < a.count || k < b.count;) {
        uint64_t key = k == b.count || (i < a.count && a.items[i] < b.items[k]) ? a.items[i++] : b.items[k++];
        if (!has_moved[(uint32_t)key]) set->spare.items[set->spare.count++] = key;
    }
    swap_keys(&set->resting, &set->spare);
    return true;
}

bool sweep_set_advance(SweepSet *set, const bool *has_moved, RadixSorter *sorter) {
    if (!come_to_rest(set, has_moved) || !radix_sort(sorter, &set->arriving, 32, 32)) return false;
    set->moved.count = 0;
    // Proxies that have not moved arrive only in an empty set, so appending them keeps it sorted.
    for (size_t i = 0; i < set->arriving.count; i++) {
        uint64_t key = set->arriving.items[i];
        KeyArray *keys = has_moved[(uint32_t)key] ? &set->moved : &set->resting;
        if (!ARRAY_PUSH(*keys, key)) return false;
    }
    set->arriving.count = 0;
    return true;
}

void sweep_set_free(SweepSet *set) {
    ARRAY_FREE(set->resting);
    ARRAY_FREE(set->moved);
    ARRAY_FREE(set->arriving);
    ARRAY_FREE(set->spare);
}

void sweep_flag_moved(bool *has_moved, const BroadRound *round, bool value) {
    for (uint32_t i = 0; i < round->moved_count; i++) has_moved[round->moved[i]] = value;
}

bool sweep_list_add(SweepList *list, Bounds box, uint32_t proxy) {
    uint32_t lane = list->count % LANES;
    if (lane == 0 && !ARRAY_PUSH(list->blocks, (BoxNode){.leaf = true})) return false;
    BoxNode *block = &list->blocks.items[list->count++ / LANES];
    box_node_set_lane(block, lane, box);
    block->children[block->count++] = proxy;
    return true;
}

void sweep_bucket_clear(SweepBucket *bucket) {
    bucket->resting.blocks.count = bucket->moved.blocks.count = 0;
    bucket->resting.count = bucket->moved.count = 0;
}

static bool add_all(SweepList *list, KeyArray keys, const Bounds *boxes) {
    for (size_t i = 0; i < keys.count; i++)
        if (!sweep_list_add(list, boxes[(uint32_t)keys.items[i]], (uint32_t)keys.items[i])) return false;
    return true;
}

bool sweep_bucket_fill(SweepBucket *bucket, const SweepSet *set, const Bounds *boxes) {
    sweep_bucket_clear(bucket);
    return add_all(&bucket->resting, set->resting, boxes) && add_all(&bucket->moved, set->moved, boxes);
}

void sweep_bucket_free(SweepBucket *bucket) {
    ARRAY_FREE(bucket->resting.blocks);
    ARRAY_FREE(bucket->moved.blocks);
}
