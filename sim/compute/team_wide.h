// The loops and calls of a team, for *_wide.c files: see team.h.
#pragma once

#include "sim/compute/team.h"
#include "sim/math/wide.h"

#ifdef DEVICE
#include "sim/compute/team_device.h"
#else
#include "sim/compute/team_processor.h"
#endif

#define EACH_ITEM(i, begin, end) for (uint32_t i = (begin) + TEAM_ITEM; i < (end); i += TEAM_ITEMS)
#define EACH_BATCH(i, begin, end) for (uint32_t i = (begin) + TEAM_BATCH; i < (end); i += TEAM_BATCHES)
// The lanes that this item computes with.
#define EACH_OWN_LANE(lane) for (int lane = FIRST_LANE; lane < FIRST_LANE + WIDE_WIDTH; lane++)

// In a spare turn `i` is past the end: team_has tells, and team_within gives one that can be read.
#define ALL_ITEMS(i, begin, end)                                                                               \
    for (uint32_t i = (begin) + TEAM_ITEM; team_goes_on(i - TEAM_ITEM < (end)); i += TEAM_ITEMS)
#define ALL_BATCHES(i, begin, end)                                                                             \
    for (uint32_t i = (begin) + TEAM_BATCH; team_goes_on(i - TEAM_BATCH < (end)); i += TEAM_BATCHES)

WIDE_INLINE bool team_has(uint32_t i, uint32_t end) { return TEAM_ITEMS == 1 || i < end; }
WIDE_INLINE uint32_t team_within(uint32_t i, uint32_t end) { return team_has(i, end) ? i : end - 1; }

// Makes room at an ARRAY's end for `count` more from each item, in the order of the items, and gives the index
// of this one's first. NO_INDEX when memory runs out.
#define TEAM_APPEND(team, array, count)                                                                        \
    team_reserve(team, (GLOBAL TeamList *)&(array), count, sizeof *(array).items, 1)
// Likewise for an ARRAY of batches, whose count and capacity are of lanes.
#define TEAM_APPEND_LANES(team, array, count)                                                                  \
    team_reserve(team, (GLOBAL TeamList *)&(array), count, sizeof *(array).items / LANES, LANES)
// Gives back the room of such an ARRAY if most of it is spare. For one item.
#define TEAM_TRIM_LANES(team, array)                                                                           \
    team_trim(team, (GLOBAL TeamList *)&(array), sizeof *(array).items / LANES, LANES)

// The whole team empties an ARRAY.
#define TEAM_CLEAR(array) team_set_count((GLOBAL TeamList *)&(array), 0)

WIDE_INLINE void team_set_count(GLOBAL TeamList *list, size_t count) {
    team_sync();
    if (TEAM_ITEM == 0) list->count = count;
    team_sync();
}

// The batches that hold this many lanes.
WIDE_INLINE uint32_t batches_of(size_t lanes) { return (uint32_t)(lanes + LANES - 1) / LANES; }
