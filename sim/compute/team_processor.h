// A processor's back end of team_wide.h.
#pragma once

enum { TEAM_ITEM = 0, TEAM_ITEMS = 1, TEAM_BATCH = 0, TEAM_BATCHES = 1 };
// A list is trimmed when it has this many times the room that it needs.
enum { TEAM_SPARE_SHARE = 8 };

#define EACH_OF_FEW _Pragma("GCC unroll 12")
// The lanes of a mask. With ALL_LANES, the body must ask team_has_lane.
#define EACH_LANE(lane, mask)                                                                                  \
    for (int lane##_bits = (int)wide_mask_bits(mask), lane;                                                    \
         lane##_bits && (lane = __builtin_ctz((uint32_t)lane##_bits), true); lane##_bits &= lane##_bits - 1)
#define ALL_LANES(lane, mask) EACH_LANE (lane, mask)
// Calls a function with 0 to 3 as its last argument: here a copy of it for each, and on a device one for all.
#define FOR_FOUR(function, ...)                                                                                \
    (function(__VA_ARGS__, 0), function(__VA_ARGS__, 1), function(__VA_ARGS__, 2), function(__VA_ARGS__, 3))
// Likewise with 0 to 5, for a function that does not need the whole team.
#define FOR_SIX(function, ...)                                                                                 \
    (FOR_FOUR(function, __VA_ARGS__), function(__VA_ARGS__, 4), function(__VA_ARGS__, 5))

WIDE_INLINE bool team_has_lane(WideMask mask) { return (void)mask, true; }
WIDE_INLINE void team_sync(void) {}
WIDE_INLINE bool team_goes_on(bool test) { return test; }
#define TEAM_IF(test) if (test)
WIDE_INLINE bool team_any(Team team, bool value) { return (void)team, value; }
WIDE_INLINE void team_max(Team team, const float *values, int count) { (void)team, (void)values, (void)count; }

WIDE_INLINE void team_fail(Team team) { atomic_store_explicit(team.failed, true, memory_order_relaxed); }

// Lists last for a run and are much of its memory, so they get only an eighth to spare.
static inline bool team_refit(Team team, TeamList *list, size_t wanted, size_t size, size_t grain) {
    size_t capacity = 0, used = (list->count + grain - 1) / grain * grain;
    bool done =
        wanted < NO_INDEX && memory_grow(&list->items, &capacity, used, wanted + wanted / 8 + grain, size);
    if (done)
        list->capacity = capacity;
    else
        team_fail(team);
    return done;
}

WIDE_INLINE uint32_t team_reserve(Team team, TeamList *list, uint32_t count, size_t size, size_t grain) {
    size_t first = list->count, wanted = (first + count + grain - 1) / grain * grain;
    if (wanted > list->capacity && !team_refit(team, list, wanted, size, grain)) return NO_INDEX;
    list->count = first + count;
    return (uint32_t)first;
}

WIDE_INLINE void team_trim(Team team, TeamList *list, size_t size, size_t grain) {
    if (list->capacity > TEAM_SPARE_SHARE * (list->count + grain))
        team_refit(team, list, list->count, size, grain);
}

// Sets a flag that other teams may set too.
WIDE_INLINE void team_signal(uint32_t *flag) {
    if (!__atomic_load_n(flag, __ATOMIC_RELAXED)) __atomic_store_n(flag, 1, __ATOMIC_RELAXED);
}

// These two are for a word of the team's own. Gives what it held, and replaces that only if it was 0.
WIDE_INLINE uint32_t team_claim(uint32_t *word, uint32_t value) {
    uint32_t held = *word;
    if (!held) *word = value;
    return held;
}

WIDE_INLINE void team_lower(uint32_t *word, uint32_t value) { *word = value < *word ? value : *word; }

// Starts zeroed.
typedef struct TeamSums {
    Wide sums[TEAM_SUMS];
} TeamSums;

// Each batch from 0 on gives one value to each sum.
WIDE_INLINE void team_add(Team team, TeamSums *sums, int which, uint32_t batch, Wide value) {
    (void)team, (void)batch;
    sums->sums[which] += value;
}

// Only item 0 gets it, after a team_sync.
WIDE_INLINE float team_sum(Team team, const TeamSums *sums, int which, uint32_t batches) {
    (void)team, (void)batches;
    return wide_sum(sums->sums[which]);
}
