// Reads point caches: PC2 and MDD.
#pragma once

#include "formats/asset/bytes.h"
#include "sim/math/vector.h"

typedef struct CacheFile {
    uint32_t frame_count, point_count;
    double frames_per_second; // from an MDD file's times if they are even; else 0
    double frames_per_sample; // a PC2 file may keep only every so many frames; else 1
    double start_frame;       // of the first sample of a PC2 file; else 0
    Vec3 *points;             // frame after frame, in the arena
} CacheFile;

// The content tells which of the two it is.
bool cache_read(CacheFile *cache, Bytes bytes, Arena *arena, Error *error);
