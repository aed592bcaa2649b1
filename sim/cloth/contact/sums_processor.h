// A processor's back end of sums_wide.h.
//
// A chunk's `sums` has eight rows that nothing reads, and then eight for each of its `blocks`. The chunk that
// owns a block is told of them by a delivery. `slot_of` gives a block's place, and is all zero between chunks.
#pragma once

WIDE_INLINE void sums_begin(const ContactSpace *space, ContactChunk *chunk) {
    (void)space;
    chunk->blocks.count = chunk->deliveries.count = 0;
}

WIDE_INLINE uint32_t sums_slot(const ContactSpace *space, ContactChunk *chunk, Team team, uint32_t node) {
    if (node >= space->nodes.cloth_count) return node % LANES;
    uint32_t *slot = &space->scratches[team.worker].slot_of[node / LANES];
    if (!*slot && ARRAY_PUSH(chunk->blocks, node / LANES)) *slot = (uint32_t)chunk->blocks.count;
    if (!*slot) team_fail(team);
    return *slot * LANES + node % LANES;
}

WIDE_INLINE void sums_end(const ContactSpace *space, ContactChunk *chunk, Team team) {
    for (size_t i = 0; i < chunk->blocks.count; i++)
        space->scratches[team.worker].slot_of[chunk->blocks.items[i]] = 0;
    chunk->sums.count = 0;
    if (chunk->blocks.count && !ARRAY_RESIZE(chunk->sums, (chunk->blocks.count + 1) * LANES)) team_fail(team);
}

WIDE_INLINE void sums_clear(ContactChunk *chunk) {
    if (chunk->sums.count) memset(chunk->sums.items, 0, chunk->sums.count * sizeof(Row));
}

WIDE_INLINE void sums_add(const ContactSpace *space, ContactChunk *chunk, const ContactLanes *lanes,
                          WideMask near, Wide4 force, const Wide *weights, int count) {
    (void)space;
    Row rows[4][LANES], *sums = chunk->sums.items;
    EACH_OF_FEW
    for (int k = 0; k < count; k++)
        rows_store(rows[k], wide3_scale(wide3_from4(force), weights[k]), force.w * wide_abs(weights[k]));
    EACH_LANE (lane, near) {
        EACH_OF_FEW
        for (int k = 0; k < count; k++) sums[lanes->slots[k].at[lane]] += rows[k][lane];
    }
}

WIDE_INLINE void sums_skip(const ContactSpace *space, const ContactLanes *lanes, int count) {
    (void)space, (void)lanes, (void)count;
}

typedef struct ChunkSums {
    Row rows[CHUNK_VERTICES];
    uint32_t touched; // a bit for each block
} ChunkSums;

WIDE_INLINE void sums_collect(ChunkSums *sums, const ContactChunk *chunk) {
    uint32_t touched = 0;
    for (const Delivery *next = chunk->deliveries.items; next < ARRAY_END(chunk->deliveries); next++) {
        float *to = (float *)(sums->rows + next->block * LANES);
        WideMask earlier = wide_int_splat(-(int32_t)(touched >> next->block & 1));
        EACH_OF_FEW
        for (int k = 0; k < 4 * LANES; k += LANES)
            wide_store(to + k,
                       wide_keep(earlier, wide_load(to + k)) + wide_load((const float *)next->rows + k));
        touched |= 1U << next->block;
    }
    sums->touched = touched;
}

// Of the chunk's block of that number, which starts at that node.
WIDE_INLINE Wide4 sums_of_block(const ContactSpace *space, const ChunkSums *sums, uint32_t block,
                                uint32_t first) {
    (void)space, (void)first;
    return sums->touched >> block & 1 ? rows_load(sums->rows + block * LANES) : (Wide4){0};
}
