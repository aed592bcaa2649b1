// Writes one run into a page: its frames in chunks that unpack alone, and then its description.
#pragma once

#include "formats/file.h"
#include "formats/trajectory/reader.h"
#include "formats/viewer/scene.h"

typedef struct FramesPlan {
    const char *label;
    uint32_t number;      // of the run in its page
    uint32_t first, last; // steps
    double spacing;       // the first recorded step at or after each multiple of this is kept; so is the last
    uint32_t marked;      // a step that is kept in any case, or NO_INDEX
    double quantum;       // metres
    uint64_t byte_limit;  // of the page, by the end of this run
} FramesPlan;

typedef struct FramesResult {
    uint32_t frame_count;
    uint32_t last_step; // that was written
    bool overflowed;    // it stopped at the limit, and the page is of no use
} FramesResult;

// Failures go to the stream's error.
bool frames_write(TextStream *page, TrajectoryReader *reader, const ViewerScene *shown, FramesPlan plan,
                  FramesResult *result);
