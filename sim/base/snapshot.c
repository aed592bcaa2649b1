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

static bool measure_bytes(void *context, void *bytes, size_t size) {
    (void)bytes;
    *(size_t *)context += size;
    return true;
}

static bool write_bytes(void *context, void *bytes, size_t size) {
    char **next = context;
    memcpy(*next, bytes, size);
    *next += size;
    return true;
}

static bool read_bytes(void *context, void *bytes, size_t size) {
    const char **next = context;
    memcpy(bytes, *next, size);
    *next += size;
    return true;
}

bool snapshot_copy(SnapshotCopy *copy, SnapshotLister *list, void *owner) {
    size_t size = 0;
    list(owner, &(Snapshot){false, measure_bytes, &size});
    // It is among the largest arrays, and each move leaves a hole of its size. Room that is unused costs
    // nothing.
    if (size > copy->capacity) {
        ARRAY_FREE(*copy);
        if (!ARRAY_RESERVE(*copy, 2 * size)) return false;
    }
    copy->count = size;
    char *next = copy->items;
    return list(owner, &(Snapshot){false, write_bytes, &next});
}

bool snapshot_put_back(const SnapshotCopy *copy, SnapshotLister *list, void *owner) {
    const char *next = copy->items;
    return list(owner, &(Snapshot){true, read_bytes, &next});
}
