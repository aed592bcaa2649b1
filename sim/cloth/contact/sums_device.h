// A device's back end of sums_wide.h.
//
// Each corner of a contact has a row of the space's sums, and each vertex a run of those in order, with the
// chunk of each beside it. Four kernels find the runs. Their atomic counts decide only where a run lies.
#pragma once

// In a contact's first slot: its rows are not zero.
#define SLOT_IN_USE 0x80000000U
#define NO_SLOT 0x7fffffffU

WIDE_INLINE void sums_begin(const ContactSpace *space, GLOBAL ContactChunk *chunk) {
    EACH_ITEM (i, 0, chunk_rows(chunk)) space->sums.counts[chunk_first_node(chunk) + i] = 0;
    space->sums.counts[space->nodes.cloth_count] = 0;
}

WIDE_INLINE uint32_t sums_slot(const ContactSpace *space, GLOBAL ContactChunk *chunk, Team team,
                               uint32_t node) {
    return NO_SLOT;
}

WIDE_INLINE void sums_end(const ContactSpace *space, GLOBAL ContactChunk *chunk, Team team) {}
WIDE_INLINE void sums_clear(GLOBAL ContactChunk *chunk) {}

typedef enum SumsPass { SUMS_COUNT, SUMS_FILL, SUMS_RANK } SumsPass;

static void pass_corner(const SortedSums *sums, SumsPass pass, uint32_t node, uint64_t key,
                        GLOBAL uint32_t *slot) {
    if (pass == SUMS_COUNT) {
        *slot = atomic_inc(&sums->counts[node]);
        return;
    }
    uint32_t first = sums->firsts[node], place = first;
    if (pass == SUMS_FILL) {
        sums->keys.items[first + *slot] = key;
        return;
    }
    for (uint32_t i = first, end = first + sums->counts[node]; i < end; i++) place += sums->keys.items[i] < key;
    *slot = place;
    sums->rows.items[place] = 0;
    sums->chunks.items[place] = key >> 32;
}

static void pass_contacts(const ContactSpace *space, uint32_t task, SumsPass pass) {
    GLOBAL const ContactChunk *chunk = space->chunks.items[task];
    uint32_t before = 0;
    for (int i = 0; i < 2 * PAIR_KINDS; i++) {
        Contacts list = chunk->contacts[i / 2][i % 2];
        EACH_ITEM (index, 0, list.count) {
            GLOBAL ContactLanes *lanes = &list.items[index / LANES];
            for (int k = 0; OWN(lanes->gap) != -INFINITY && k < pair_corner_count(i / 2); k++)
                if (OWN_NODES(lanes->corners[k]) < space->nodes.cloth_count)
                    pass_corner(&space->sums, pass, OWN_NODES(lanes->corners[k]),
                                (uint64_t)task << 32 | (before + index) * 4 + k, &OWN_NODES(lanes->slots[k]));
        }
        before += list.count;
    }
}

STAGE(sums_count) { pass_contacts(space, task, SUMS_COUNT); }
STAGE(sums_fill) { pass_contacts(space, task, SUMS_FILL); }
STAGE(sums_rank) { pass_contacts(space, task, SUMS_RANK); }

STAGE(sums_place) {
    uint32_t first = chunk_first_node(space->chunks.items[task]);
    EACH_ITEM (node, first, first + chunk_rows(space->chunks.items[task]))
        space->sums.firsts[node] =
            atomic_add(&space->sums.counts[space->nodes.cloth_count], space->sums.counts[node]);
}

WIDE_INLINE void sums_add(const ContactSpace *space, GLOBAL ContactChunk *chunk, GLOBAL ContactLanes *lanes,
                          WideMask near, Wide4 force, const Wide *weights, int count) {
    EACH_OF_FEW
    for (int k = 0; k < 4; k++) {
        if (k == count) break;
        uint32_t slot = OWN_NODES(lanes->slots[k]);
        if (k == 0 && !(slot & SLOT_IN_USE)) OWN_NODES(lanes->slots[0]) = slot | SLOT_IN_USE;
        if ((slot &= NO_SLOT) != NO_SLOT)
            space->sums.rows.items[slot] = (Row){force.x * weights[k], force.y * weights[k],
                                                 force.z * weights[k], force.w * fabs(weights[k])};
    }
}

WIDE_INLINE void sums_skip(const ContactSpace *space, GLOBAL ContactLanes *lanes, int count) {
    if (!(OWN_NODES(lanes->slots[0]) & SLOT_IN_USE)) return;
    OWN_NODES(lanes->slots[0]) &= NO_SLOT;
    for (int k = 0; k < count; k++)
        if (OWN_NODES(lanes->slots[k]) != NO_SLOT) space->sums.rows.items[OWN_NODES(lanes->slots[k])] = 0;
}

typedef struct ChunkSums {
    int unused;
} ChunkSums;

WIDE_INLINE void sums_collect(ChunkSums *sums, GLOBAL const ContactChunk *chunk) {}

// No sum that starts at zero is ever a negative zero, so adding a zero changes none.
WIDE_INLINE Wide4 sums_of_block(const ContactSpace *space, const ChunkSums *sums, uint32_t block,
                                uint32_t first) {
    uint32_t begin = space->sums.firsts[first + FIRST_LANE],
             end = begin + space->sums.counts[first + FIRST_LANE];
    uint32_t last = NO_INDEX;
    Row whole = 0, share = 0;
    _Pragma("unroll 4") for (uint32_t i = begin; i < end; i++) {
        uint32_t chunk = space->sums.chunks.items[i];
        if (chunk != last) {
            whole += share;
            share = 0;
        }
        share += space->sums.rows.items[i];
        last = chunk;
    }
    whole += share;
    return wide_rows(&whole);
}
