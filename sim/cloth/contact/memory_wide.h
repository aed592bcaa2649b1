// What pairs remember of the last stride.
#pragma once

#include "sim/base/hash.h"
#include "sim/cloth/contact/rows_wide.h"

// The bit that is set in the key of a PAIR_FACE, and in no other.
#define KEY_OF_FACE ((uint64_t)1 << 63)

// The same whichever way round an obstacle's corners come.
WIDE_INLINE uint64_t pair_key(const ContactSpace *space, PairKind kind, const uint32_t corners[4],
                              uint32_t solid) {
    GLOBAL const uint32_t *names = space->nodes.names;
    uint32_t first = names[corners[0]], middle = names[corners[1]], second = names[corners[2]];
    if (kind < PAIR_SOLID) second += names[corners[3]];
    uint64_t key = hash_mix(kind >= PAIR_SOLID
                                ? (uint64_t)space->obstacles.items[solid].name << 32 | (first + middle + second)
                            : pair_is_of_edges(kind) ? (uint64_t)(first + middle) << 32 | second
                                                     : (uint64_t)first << 32 | (second + middle));
    return kind == PAIR_FACE ? key | KEY_OF_FACE : key & ~KEY_OF_FACE;
}

// Finds a chunk's memory by its key. Of two with one key, that is the first.
typedef struct MemoryIndex {
    GLOBAL const ContactMemory *memories;
    GLOBAL uint32_t *table; // counted from 1; NULL if there are none
    uint32_t mask;
} MemoryIndex;

// It takes the scratch's `words`.
WIDE_INLINE MemoryIndex index_memories(GLOBAL const ContactChunk *chunk, GLOBAL ContactScratch *scratch,
                                       Team team) {
    uint32_t count = (uint32_t)chunk->memories.count, size = count ? LANES : 0;
    while (size < 2 * count) size *= 2;
    TEAM_CLEAR(scratch->words);
    if (TEAM_APPEND(team, scratch->words, TEAM_ITEM == 0 ? size : 0) == NO_INDEX) size = count = 0;
    MemoryIndex index = {chunk->memories.items, count ? scratch->words.items : NULL, size - 1};
    EACH_ITEM (i, 0, size) index.table[i] = 0;
    team_sync();
    EACH_ITEM (number, 1, count + 1) {
        uint64_t key = index.memories[number - 1].key;
        for (uint32_t i = (uint32_t)key & index.mask;; i = (i + 1) & index.mask) {
            uint32_t held = team_claim(&index.table[i], number);
            if (held && index.memories[held - 1].key != key) continue;
            if (held) team_lower(&index.table[i], number);
            break;
        }
    }
    team_sync();
    return index;
}

WIDE_INLINE GLOBAL const ContactMemory *recall(MemoryIndex index, uint64_t key) {
    for (uint32_t i = (uint32_t)key & index.mask; index.table && index.table[i]; i = (i + 1) & index.mask)
        if (index.memories[index.table[i] - 1].key == key) return &index.memories[index.table[i] - 1];
    return NULL;
}
