// Aligned blocks, growing arrays and arenas. Each call that can run out of memory says so in its result.
#pragma once

#include "sim/base/dialect.h"

// A cache line: enough for 8 lanes, and it keeps two threads' blocks apart.
enum { MEMORY_ALIGNMENT = 64 };

// An index that refers to nothing.
#define NO_INDEX UINT32_MAX

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

// An aligned array that starts zeroed and keeps its room when its count is lowered. Growing moves the items,
// and new ones are not initialised. The macros evaluate `array` more than once.
#define ARRAY(Type)                                                                                            \
    struct {                                                                                                   \
        Type GLOBAL *items;                                                                                    \
        size_t count, capacity;                                                                                \
    }

typedef ARRAY(uint32_t) IndexArray;
typedef ARRAY(uint64_t) KeyArray;

typedef struct IndexSpan {
    uint32_t begin, end;
} IndexSpan;

#ifndef DEVICE

#include <stdlib.h>

// Asks for a line that is soon to be read. It is to come only as far as the second-level cache: of a burst of
// requests for the first, the processor drops all but a few.
static inline void prefetch_line(const void *address) {
    __builtin_prefetch(address, 0, 2);
    // Without this, gcc drops the calls of a function that only prefetches.
    __asm__ volatile("");
}

// Likewise for the first bytes of something.
static inline void prefetch_bytes(const void *start, size_t size) {
#pragma GCC unroll 8
    for (size_t offset = 0; offset < size; offset += MEMORY_ALIGNMENT)
        prefetch_line((const char *)start + offset);
}

// A zeroed, aligned block for free(), or NULL. A count of 0 still gives a block.
void *memory_allocate(size_t count, size_t size);

#define ARRAY_RESERVE(array, wanted)                                                                           \
    ((wanted) <= (array).capacity ||                                                                           \
     memory_grow(&(array).items, &(array).capacity, (array).count, (wanted), sizeof *(array).items))
#define ARRAY_RESIZE(array, wanted) (ARRAY_RESERVE(array, wanted) && ((array).count = (wanted), true))
#define ARRAY_PUSH(array, ...)                                                                                 \
    (ARRAY_RESERVE(array, (array).count + 1) &&                                                                \
     ((array).items[(array).count] = (__VA_ARGS__), (array).count++, true))
// An empty array may have no items, and not even zero may be added to a null pointer.
#define ARRAY_END(array) ((array).count ? (array).items + (array).count : (array).items)
#define ARRAY_FREE(array) (free((array).items), (array).items = NULL, (array).count = (array).capacity = 0)

// For the macros above; `items` is the address of the array's pointer.
bool memory_grow(void *items, size_t *capacity, size_t count, size_t wanted, size_t size);

// Many blocks that are freed together. Starts zeroed.
typedef struct Arena {
    struct ArenaBlock *newest;
    size_t used, capacity;
} Arena;

// Zeroed memory, aligned for 8 lanes when the size of an item or of the whole is a multiple of 32; or NULL.
void *arena_allocate(Arena *arena, size_t count, size_t size);
void *arena_copy(Arena *arena, const void *items, size_t count, size_t size);
char *arena_copy_text(Arena *arena, const char *text);
void arena_free(Arena *arena);

#endif
