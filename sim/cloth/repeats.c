#include "sim/cloth/repeats.h"

#include "sim/base/hash.h"
#include "sim/base/sort.h"

typedef struct FaceKey {
    uint64_t key;
    uint32_t face;
} FaceKey;

uint32_t *repeats_find_originals(const ClothSurface *surface, const uint64_t *names) {
    uint32_t count = surface->face_count;
    FaceKey *keys = memory_allocate(count, sizeof *keys);
    if (!keys) return NULL;
    for (uint32_t face = 0; face < count; face++) {
        keys[face].face = face;
        for (uint32_t i = surface->face_starts[face]; i < surface->face_starts[face + 1]; i++)
            keys[face].key += hash_mix(names[surface->corners[i]]);
    }
    sort_by_key(keys, count, sizeof *keys);
    uint32_t *originals = memory_allocate(count, sizeof *originals);
    for (uint32_t begin = 0, end = 0; originals && begin < count; begin = end) {
        uint32_t first = keys[begin].face;
        for (; end < count && keys[end].key == keys[begin].key; end++) first = count_min(first, keys[end].face);
        for (uint32_t i = begin; i < end; i++) originals[keys[i].face] = first;
    }
    free(keys);
    return originals;
}
