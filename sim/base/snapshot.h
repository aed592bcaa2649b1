// Carries a world's state to or from a checkpoint. One function lists a module's state for both directions.
#pragma once

#include "sim/base/memory.h"

typedef struct Snapshot {
    bool restoring; // false: the bytes are written out; true: they are filled in
    bool (*transfer)(void *context, void *bytes, size_t size);
    void *context;
} Snapshot;

static inline bool snapshot_bytes(Snapshot *snapshot, void *bytes, size_t size) {
    return size == 0 || snapshot->transfer(snapshot->context, bytes, size);
}

// The items must hold no pointers.
#define SNAPSHOT_VALUE(snapshot, value) snapshot_bytes(snapshot, &(value), sizeof(value))
#define SNAPSHOT_ARRAY(snapshot, array)                                                                        \
    snapshot_array(snapshot, &(array).items, &(array).count, &(array).capacity, sizeof *(array).items)

// For the macro above; `items` is the address of the array's pointer.
bool snapshot_array(Snapshot *snapshot, void *items, size_t *count, size_t *capacity, size_t size);

// A snapshot in memory, of the state that a function lists. Both return false when memory runs out.
typedef ARRAY(char) SnapshotCopy;
typedef bool SnapshotLister(void *owner, Snapshot *snapshot);
bool snapshot_copy(SnapshotCopy *copy, SnapshotLister *list, void *owner);
bool snapshot_put_back(const SnapshotCopy *copy, SnapshotLister *list, void *owner);
