// A device's back end of team_wide.h. TEAM_ITEMS and ON_GPU come from the build's options.
#pragma once

#include "sim/compute/desk.h"

#define TEAM_ITEM ((uint32_t)get_local_id(0))
#define TEAM_BATCH (TEAM_ITEM / LANES)
#define TEAM_BATCHES (TEAM_ITEMS / LANES)

#define EACH_OF_FEW _Pragma("unroll")
#define EACH_LANE(lane, mask) for (int lane = FIRST_LANE, lane##_left = (mask); lane##_left; lane##_left = 0)
#define ALL_LANES(lane, mask) EACH_LANE (lane, 1)
#define FOR_FOUR(function, ...)                                                                                \
    _Pragma("unroll 1") for (int four = 0; team_goes_on(four < 4); four++) function(__VA_ARGS__, four)
// NVIDIA's compiler takes minutes over a row of large loops of which each counts on from the last.
#define FOR_SIX(function, ...) _Pragma("unroll 1") for (int six = 0; six < 6; six++) function(__VA_ARGS__, six)

// Items add up in runs of this many.
enum { TEAM_RUN = 16 };

typedef struct TeamRoom {
    float summed[TEAM_SUMS][TEAM_MOST_SUMMED];
    uint32_t words[TEAM_ITEMS], runs[TEAM_ITEMS / TEAM_RUN];
    GLOBAL const uint4 *moved; // a list's old items,
    uint32_t moving, first;    // how many of these they fill, and where its new ones start
} TeamRoom;

#define EACH_SLAB(does)                                                                                        \
    does(0) does(1) does(2) does(3) does(4) does(5) does(6) does(7) does(8) does(9) does(10) does(11)
#define SLAB_PARAMETER(i) , GLOBAL uchar *slab##i
#define SLAB_TERM(i) +slab_term(i, (uint64_t)slab##i)
#define KERNEL_HEAD(name)                                                                                      \
    __kernel __attribute__((reqd_work_group_size(TEAM_ITEMS, 1, 1))) void name(                                \
        KernelArgument argument, uint64_t slab_sum EACH_SLAB(SLAB_PARAMETER))

// Defines a kernel that runs `body` with `team`, and with `given`, which is its argument as a Type.
#define KERNEL(name, Type, body)                                                                               \
    KERNEL_HEAD(name) {                                                                                        \
        __local TeamRoom room;                                                                                 \
        Team team = {get_group_id(0), &room, (GLOBAL DeviceDesk *)slab0};                                      \
        union {                                                                                                \
            KernelArgument words;                                                                              \
            Type value;                                                                                        \
        } both = {argument};                                                                                   \
        const Type *given = &both.value;                                                                       \
        if (get_global_id(0) == 0) team.desk->launches++;                                                      \
        if (slab_sum != 0 EACH_SLAB(SLAB_TERM)) {                                                              \
            team.desk->moved = 1;                                                                              \
            return;                                                                                            \
        }                                                                                                      \
        body;                                                                                                  \
    }

WIDE_INLINE bool team_has_lane(WideMask mask) { return mask; }

// Where a block is one barrier and a branch, pocl 3.1 takes it that all items go the same way. Two avoid that.
WIDE_INLINE void team_sync(void) {
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    if (!ON_GPU) barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
}

// A compiler for processors copies all that follows a barrier which may be passed by, and so takes minutes over
// a few in a row. A barrier in a loop's test leaves no way past.
WIDE_INLINE bool team_goes_on(bool test) { return team_sync(), test; }
#define TEAM_IF(test) for (bool team_due = (test); team_goes_on(team_due); team_due = false)

WIDE_INLINE bool team_any(Team team, bool value) {
    team_sync();
    if (TEAM_ITEM == 0) team.room->words[0] = 0;
    team_sync();
    if (value) team.room->words[0] = 1;
    team_sync();
    return team.room->words[0];
}

WIDE_INLINE float largest_of(__local const uint32_t *words, int count) {
    float most = as_float(words[0]);
    for (int i = 1; i < count; i++) most = wide_max(most, as_float(words[i]));
    return most;
}

WIDE_INLINE void team_max(Team team, float *values, int count) {
    __local TeamRoom *room = team.room;
    for (int i = 0; i < count; i++) {
        team_sync();
        room->words[TEAM_ITEM] = as_uint(values[i]);
        team_sync();
        if (TEAM_ITEM < TEAM_ITEMS / TEAM_RUN)
            room->runs[TEAM_ITEM] = as_uint(largest_of(room->words + TEAM_ITEM * TEAM_RUN, TEAM_RUN));
        team_sync();
        values[i] = largest_of(room->runs, TEAM_ITEMS / TEAM_RUN);
    }
}

// The host then makes the pool larger, and runs the kernel again.
WIDE_INLINE void team_fail(Team team) { team.desk->ran_short = 1; }

// For one item. A list that moves leaves its old room unused.
WIDE_INLINE void lengthen_list(Team team, GLOBAL TeamList *list, uint32_t added, size_t size, size_t grain) {
    size_t first = list->count, wanted = (first + added + grain - 1) / grain * grain;
    team.room->moving = 0;
    team.room->first = NO_INDEX;
    if (wanted > list->capacity) {
        size_t capacity = 2 * wanted, units = (capacity * size + POOL_UNIT - 1) / POOL_UNIT;
        GLOBAL DeviceDesk *desk = team.desk;
        uint32_t start = units <= desk->size ? atomic_add(&desk->used, (uint32_t)units) : 0;
        if (start + units > desk->size) {
            // So that failures cannot carry it round.
            atomic_min(&desk->used, desk->size);
            team_fail(team);
            return;
        }
        team.room->moved = list->items;
        team.room->moving = ((first + grain - 1) / grain * grain * size + sizeof(uint4) - 1) / sizeof(uint4);
        list->items = (GLOBAL void *)(desk->pool + (uint64_t)start * POOL_UNIT);
        list->capacity = capacity;
    }
    list->count = first + added;
    team.room->first = first;
}

WIDE_INLINE uint32_t team_reserve(Team team, GLOBAL TeamList *list, uint32_t count, size_t size, size_t grain) {
    __local TeamRoom *room = team.room;
    team_sync();
    room->words[TEAM_ITEM] = count;
    team_sync();
    if (TEAM_ITEM < TEAM_ITEMS / TEAM_RUN) {
        uint32_t sum = 0;
        for (uint32_t i = TEAM_ITEM * TEAM_RUN; i < (TEAM_ITEM + 1) * TEAM_RUN; i++) {
            uint32_t own = room->words[i];
            room->words[i] = sum;
            sum += own;
        }
        room->runs[TEAM_ITEM] = sum;
    }
    team_sync();
    if (TEAM_ITEM == 0) {
        uint32_t sum = 0;
        for (int i = 0; i < TEAM_ITEMS / TEAM_RUN; i++) {
            uint32_t own = room->runs[i];
            room->runs[i] = sum;
            sum += own;
        }
        lengthen_list(team, list, sum, size, grain);
    }
    team_sync();
    for (uint32_t i = TEAM_ITEM; i < room->moving; i += TEAM_ITEMS)
        ((GLOBAL uint4 *)list->items)[i] = room->moved[i];
    team_sync();
    return room->first == NO_INDEX ? NO_INDEX
                                   : room->first + room->runs[TEAM_ITEM / TEAM_RUN] + room->words[TEAM_ITEM];
}

// The pool takes nothing back.
WIDE_INLINE void team_trim(Team team, GLOBAL TeamList *list, size_t size, size_t grain) {}

WIDE_INLINE void team_signal(GLOBAL uint32_t *flag) { *flag = 1; }
WIDE_INLINE uint32_t team_claim(GLOBAL uint32_t *word, uint32_t value) {
    return atomic_cmpxchg(word, 0, value);
}
WIDE_INLINE void team_lower(GLOBAL uint32_t *word, uint32_t value) { atomic_min(word, value); }

// The values are in the team's room.
typedef struct TeamSums {
    int unused;
} TeamSums;

WIDE_INLINE void team_add(Team team, TeamSums *sums, int which, uint32_t batch, Wide value) {
    team.room->summed[which][batch * LANES + FIRST_LANE] = value;
}

// In the order of wide_sum.
WIDE_INLINE float team_sum(Team team, const TeamSums *sums, int which, uint32_t batches) {
    float8 sum = 0;
    for (uint32_t i = 0; i < batches; i++) sum += vload8(i, team.room->summed[which]);
    float4 four = sum.lo + sum.hi;
    return (four.x + four.z) + (four.y + four.w);
}
