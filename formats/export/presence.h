// The frames at which a stage's bodies vanish, being disabled, and at which they come back.
#pragma once

#include "formats/export/stage.h"

// The changes of a body take turns, and the first hides it.
typedef struct PresenceChange {
    uint32_t frame, body; // together a key for sort_by_key
} PresenceChange;

// Starts zeroed.
typedef struct Presence {
    bool *hidden; // for each of the scene's bodies, in the last frame noted
    ARRAY(PresenceChange) changes;
} Presence;

typedef struct PresenceChanges {
    const PresenceChange *items;
    size_t count;
} PresenceChanges;

// Takes each of the stage's frames in turn.
bool presence_note(Presence *presence, const Stage *stage, uint32_t frame, Error *error);
// After the last frame.
PresenceChanges presence_changes(const Presence *presence, uint32_t body);
void presence_free(Presence *presence);

static inline bool presence_starts_hidden(PresenceChanges changes) {
    return changes.count && changes.items[0].frame == 0;
}
