#include "formats/trajectory/layout.h"

#include <zlib.h>

void wire_index(Wire *wire, TrajectoryIndex *index) {
    TrajectorySummary *summary = &index->summary;
    WIRE_VALUE(wire, summary->last_step);
    WIRE_VALUE(wire, summary->frame_count);
    wire_below(wire, &summary->last_frame_step, (size_t)summary->last_step + 1);
    WIRE_VALUE(wire, summary->run_hash);
    wire_flag(wire, &summary->partial);
    uint32_t count = (uint32_t)index->chunks.count;
    wire_below(wire, &count, wire->out ? SIZE_MAX : wire_left(wire) / sizeof(ChunkEntry) + 1);
    if (!wire_allocated(wire, ARRAY_RESIZE(index->chunks, count))) return;
    for (uint32_t i = 0; i < count; i++) {
        ChunkEntry *chunk = &index->chunks.items[i];
        WIRE_VALUE(wire, *chunk);
        wire_require(wire, i == 0 || (chunk->offset > chunk[-1].offset && chunk->step > chunk[-1].step));
    }
}

uint32_t layout_checksum(const void *bytes, size_t size) { return (uint32_t)crc32_z(0, bytes, size); }
