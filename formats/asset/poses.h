// Reads a table of times and poses: by its header, or with none by the order of its columns.
#pragma once

#include "formats/asset/scan.h"
#include "sim/scene/body.h"

typedef struct PoseTable {
    ARRAY(PathKey) keys;
    bool has_turn;
} PoseTable;

// The table starts zeroed. Free its keys whatever this returns.
bool poses_read(const char *text, PoseTable *poses, Error *error);
