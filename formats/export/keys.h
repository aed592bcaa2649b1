// The keys of the moving bodies. A player moves a body's origin in a line from key to key, which takes a blade
// off its hub. So a body that would stray from its joints, or about its centre of mass, gets several keys in a
// frame.
#pragma once

#include "formats/export/stage.h"

// A body has 1, 2, 4, 8 or 16 keys in a frame. Times are floats, which go on rising for so many keys.
enum { KEYS_LEVELS = 5, KEYS_MOST = 1 << 22 };

// Starts zeroed.
typedef struct Keys {
    uint32_t *counts,
        *firsts;   // for each of the scene's bodies: its keys in a frame, and their place in `poses`
    uint32_t most; // of the counts
    WorldPose *poses;
} Keys;

// Call keys_free whatever it returns.
bool keys_plan(Keys *keys, Stage *stage, Error *error);
void keys_free(Keys *keys);

// Takes the stage to each frame in turn.
bool keys_go_to(Keys *keys, Stage *stage, uint32_t frame, Error *error);

// Evenly spaced since the frame before, with the frame's own last. Of frame 0's, only that one counts.
static inline const WorldPose *keys_of(const Keys *keys, uint32_t body) {
    return keys->poses + keys->firsts[body];
}
