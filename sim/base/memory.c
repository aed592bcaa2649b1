#include "sim/base/memory.h"

#include <string.h>

enum { ARENA_BLOCK_BYTES = 64 * 1024, SMALLEST_ARRAY = 8 };

// The payload starts MEMORY_ALIGNMENT bytes after this header.
struct ArenaBlock {
    struct ArenaBlock *older;
};

static bool too_large(size_t count, size_t size) { return size && count > SIZE_MAX / 4 / size; }

static void *allocate_uninitialised(size_t count, size_t size) {
    if (too_large(count, size)) return NULL;
    return aligned_alloc(MEMORY_ALIGNMENT, (count * size / MEMORY_ALIGNMENT + 1) * MEMORY_ALIGNMENT);
}

void *memory_allocate(size_t count, size_t size) {
    void *block = allocate_uninitialised(count, size);
    return block ? memset(block, 0, count * size) : NULL;
}

bool memory_grow(void *items, size_t *capacity, size_t count, size_t wanted, size_t size) {
    size_t room = *capacity + *capacity / 2 + SMALLEST_ARRAY;
    if (room < wanted) room = wanted;
    void *larger = allocate_uninitialised(room, size), *smaller;
    if (!larger) return false;
    memcpy(&smaller, items, sizeof smaller);
    if (count) memcpy(larger, smaller, count * size);
    free(smaller);
    memcpy(items, &larger, sizeof larger);
    *capacity = room;
    return true;
}

// A large request gets a block of its own, behind the newest, whose free room stays in use.
static void *arena_add_block(Arena *arena, size_t bytes) {
    bool alone = bytes > ARENA_BLOCK_BYTES / 4;
    size_t capacity = alone ? bytes : ARENA_BLOCK_BYTES;
    struct ArenaBlock *block = memory_allocate(1, MEMORY_ALIGNMENT + capacity);
    if (!block) return NULL;
    if (alone && arena->newest) {
        block->older = arena->newest->older;
        arena->newest->older = block;
    } else {
        block->older = arena->newest;
        *arena = (Arena){block, bytes, capacity};
    }
    return (char *)block + MEMORY_ALIGNMENT;
}

void *arena_allocate(Arena *arena, size_t count, size_t size) {
    if (too_large(count, size)) return NULL;
    size_t bytes = count * size, alignment = bytes % 32 ? 16 : 32;
    size_t start = (arena->used + alignment - 1) / alignment * alignment;
    if (!arena->newest || start + bytes > arena->capacity) return arena_add_block(arena, bytes);
    arena->used = start + bytes;
    return (char *)arena->newest + MEMORY_ALIGNMENT + start;
}

void *arena_copy(Arena *arena, const void *items, size_t count, size_t size) {
    void *copy = arena_allocate(arena, count, size);
    if (copy && count) memcpy(copy, items, count * size);
    return copy;
}

char *arena_copy_text(Arena *arena, const char *text) { return arena_copy(arena, text, strlen(text) + 1, 1); }

void arena_free(Arena *arena) {
    while (arena->newest) {
        struct ArenaBlock *block = arena->newest;
        arena->newest = block->older;
        free(block);
    }
    *arena = (Arena){0};
}
