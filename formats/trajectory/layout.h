// The frame of a trajectory file: its magic, its records and its index. The writer and the reader share it.
#pragma once

#include "formats/measure.h"
#include "formats/trajectory/trajectory.h"
#include "formats/trajectory/wire.h"

// The high bit, the line end and the end-of-text mark show at once if the file was sent as text.
#define TRAJECTORY_MAGIC "\x89TRAJ\r\n\x1a"

// A record is a section and its CRC-32. The file ends with the offset of the index.
#define RECORD_HEADER TAG('H', 'E', 'A', 'D')
#define RECORD_SLICE TAG('S', 'L', 'C', 'E')
#define RECORD_INDEX TAG('I', 'N', 'D', 'X')

enum {
    MAGIC_BYTES = sizeof TRAJECTORY_MAGIC - 1,
    FIRST_RECORD_OFFSET = MAGIC_BYTES + sizeof(uint32_t),
    RECORD_HEAD_BYTES = sizeof(uint32_t) + sizeof(uint64_t),
    CHECKSUM_BYTES = sizeof(uint32_t),
    TRAILER_BYTES = sizeof(uint64_t),
    CHUNK_FRAMES = 64,
};

// A slice is a run of steps. A chunk is a run of slices whose frames are predicted only from each other.
typedef struct SliceHead {
    uint32_t first_step;
    uint32_t age; // the frames of its chunk that came before it
} SliceHead;

typedef struct ChunkEntry {
    uint64_t offset; // of the slice that holds its first frame
    uint32_t step;   // of that frame
    uint32_t frame;  // its number in the file
} ChunkEntry;

typedef struct TrajectoryIndex {
    TrajectorySummary summary;
    ARRAY(ChunkEntry) chunks;
    MeasureResults measures;
} TrajectoryIndex;

void wire_index(Wire *wire, TrajectoryIndex *index);
void trajectory_index_free(TrajectoryIndex *index);
uint32_t layout_checksum(const void *bytes, size_t size);
