#include "sim/base/snapshot.h"

#include <string.h>

bool snapshot_array(Snapshot *snapshot, void *items, size_t *count, size_t *capacity, size_t size) {
    size_t wanted = *count;
    if (!SNAPSHOT_VALUE(snapshot, wanted)) return false;
    if (wanted > *capacity && !memory_grow(items, capacity, 0, wanted, size)) return false;
    *count = wanted;
    void *first;
    memcpy(&first, items, sizeof first);
    return snapshot_bytes(snapshot, first, wanted * size);
}
