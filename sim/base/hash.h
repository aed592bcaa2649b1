// A 64-bit hash for states and names, and seeded random numbers. Both are the same on every machine.
#pragma once

#include "sim/base/dialect.h"

// 2^64 over the golden ratio.
#define HASH_STRIDE 0x9e3779b97f4a7c15U

// The SplitMix64 finaliser: a one-to-one map in which each input bit reaches every output bit.
static inline uint64_t hash_mix(uint64_t value) {
    value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9U;
    value = (value ^ (value >> 27)) * 0x94d049bb133111ebU;
    return value ^ (value >> 31);
}

// One-to-one in each argument, so a single changed word always changes the result.
static inline uint64_t hash_add(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * HASH_STRIDE;
    return hash ^ (hash >> 29);
}

#ifndef DEVICE

#include <string.h>

static inline uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size) {
    const unsigned char *next = bytes;
    uint64_t word;
    hash = hash_add(hash, size + HASH_STRIDE);
    for (; size >= sizeof word; size -= sizeof word, next += sizeof word) {
        memcpy(&word, next, sizeof word);
        hash = hash_add(hash, word);
    }
    word = 0;
    if (size) memcpy(&word, next, size);
    return hash_mix(hash ^ word);
}

// Any number seeds the state.
static inline uint64_t random_next(uint64_t *state) { return hash_mix(*state += HASH_STRIDE); }

static inline double random_between(uint64_t *state, double low, double high) {
    return low + (high - low) * ((double)(random_next(state) >> 11) * 0x1p-53);
}

#endif
