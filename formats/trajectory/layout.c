#include "formats/trajectory/layout.h"

#include <zlib.h>

// A dump without any ends before their count.
static void wire_measures(Wire *wire, MeasureResults *measures) {
    uint32_t count = (uint32_t)measures->list.count;
    if (wire->out ? !count : !wire_left(wire)) return;
    wire->arena = &measures->arena;
    WIRE_VALUE(wire, count);
    for (uint32_t i = 0; i < count && wire_is_sound(wire); i++) {
        MeasureResult result = wire->out ? measures->list.items[i] : (MeasureResult){.tolerance = -1};
        wire_name(wire, &result.name);
        wire_name(wire, &result.unit);
        WIRE_VALUE(wire, result.value);
        if (!wire->out && wire_is_sound(wire)) wire_allocated(wire, ARRAY_PUSH(measures->list, result));
    }
}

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
    wire_measures(wire, &index->measures);
}

void trajectory_index_free(TrajectoryIndex *index) {
    ARRAY_FREE(index->chunks);
    measure_results_free(&index->measures);
}

uint32_t layout_checksum(const void *bytes, size_t size) { return (uint32_t)crc32_z(0, bytes, size); }
