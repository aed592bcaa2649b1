#include "formats/scenario/lookup.h"

#include "sim/base/hash.h"

enum { FIRST_CAPACITY = 32 };

typedef struct LookupSlot {
    const void *key; // NULL in a free slot
    size_t size;
    uint32_t hash, value;
} LookupSlot;

static LookupSlot *find_slot(const Lookup *lookup, const void *key, size_t size, uint32_t hash) {
    for (size_t i = hash;; i++) {
        LookupSlot *slot = &lookup->slots[i & (lookup->capacity - 1)];
        if (!slot->key || (slot->hash == hash && slot->size == size && memcmp(slot->key, key, size) == 0))
            return slot;
    }
}

static bool grow(Lookup *lookup) {
    Lookup larger = {.count = lookup->count,
                     .capacity = lookup->capacity ? 2 * lookup->capacity : FIRST_CAPACITY};
    larger.slots = memory_allocate(larger.capacity, sizeof *larger.slots);
    if (!larger.slots) return false;
    for (size_t i = 0; i < lookup->capacity; i++) {
        LookupSlot slot = lookup->slots[i];
        if (slot.key) *find_slot(&larger, slot.key, slot.size, slot.hash) = slot;
    }
    free(lookup->slots);
    *lookup = larger;
    return true;
}

uint32_t lookup_find(const Lookup *lookup, const void *key, size_t size) {
    if (!lookup->count) return NO_INDEX;
    const LookupSlot *slot = find_slot(lookup, key, size, (uint32_t)hash_bytes(0, key, size));
    return slot->key ? slot->value : NO_INDEX;
}

bool lookup_set(Lookup *lookup, const void *key, size_t size, uint32_t value) {
    if (2 * lookup->count >= lookup->capacity && !grow(lookup)) return false;
    uint32_t hash = (uint32_t)hash_bytes(0, key, size);
    LookupSlot *slot = find_slot(lookup, key, size, hash);
    lookup->count += !slot->key;
    *slot = (LookupSlot){key, size, hash, value};
    return true;
}

void lookup_free(Lookup *lookup) {
    free(lookup->slots);
    *lookup = (Lookup){0};
}
