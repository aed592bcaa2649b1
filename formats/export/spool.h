// Takes data frame by frame and gives it back track by track, through a scratch file and a bounded buffer.
#pragma once

#include "formats/file.h"

typedef struct Track {
    uint64_t start; // of its first item, with all tracks laid end to end
    size_t item_size;
} Track;

// Starts zeroed but for `frame_count`.
typedef struct Spool {
    uint32_t frame_count;
    ARRAY(Track) tracks;
    uint64_t size; // of all tracks
    OutputFile file;
    Text frames; // the caller adds each track's item to this, in order
    Text window; // the bytes last read, which start at `window_start`
    uint64_t window_start;
    uint32_t frames_written, frames_ended;
} Spool;

// False when memory runs out.
bool spool_add_track(Spool *spool, size_t item_size);
// The scratch file goes in the folder of `path`, which is not touched itself.
bool spool_open(Spool *spool, const char *path, Error *error);
void spool_free(Spool *spool);

bool spool_end_frame(Spool *spool, Error *error);
// After the last frame. Valid until the next call; NULL on failure.
const void *spool_item(Spool *spool, size_t track, uint32_t frame, Error *error);
// Appends all the tracks to a file.
bool spool_copy(Spool *spool, OutputFile *file, Error *error);
