#include "sim/rigid/clock.h"

#include <string.h>

#include "sim/math/functions.h"
#include "sim/rigid/kinematic.h"
#include "sim/rigid/state.h"

// A round has few bodies if there are this many times more awake.
enum { FEW = 6, WORD_BITS = 64 };

bool clock_create(RoundClock *clock, const Scene *scene) {
    clock->intervals = (uint32_t)fmin(ceil(1 / (scene->rate * TUNE_LONGEST_STEP)), UINT32_MAX);
    clock->interval_time = 1 / (scene->rate * clock->intervals);
    clock->ticks = memory_allocate(scene->bodies.count + 1, sizeof *clock->ticks);
    for (size_t i = 0; clock->ticks && i <= scene->bodies.count; i++) clock->ticks[i] = NO_TICK;
    clock->words = scene->bodies.count / WORD_BITS + 1;
    clock->waiting = memory_allocate(CLOCK_LEVELS * clock->words, sizeof *clock->waiting);
    return clock->ticks && clock->waiting;
}

void clock_free(RoundClock *clock) {
    free(clock->ticks);
    ARRAY_FREE(clock->due);
    ARRAY_FREE(clock->due_pairs);
    free(clock->waiting);
}

double clock_time(const Rigid *rigid, uint32_t tick) {
    const RoundClock *clock = &rigid->clock;
    return (rigid->step + (clock->interval + (double)tick / TICKS) / clock->intervals) / rigid->scene->rate;
}

static void begin_round(RoundClock *clock, uint32_t tick) {
    clock->tick = tick;
    clock->round++;
    clock->horizon = (float)clock_offset(clock, tick ? tick & (~tick + 1) : TICKS);
}

void clock_begin_interval(Rigid *rigid) {
    for (size_t i = 0; i < rigid->active.count; i++) {
        uint32_t index = rigid->active.items[i];
        if (rigid->clock.ticks[index] != NO_TICK) rigid->clock.ticks[index] = 0;
    }
    begin_round(&rigid->clock, 0);
}

static uint32_t level_of(uint32_t tick) { return (uint32_t)__builtin_ctz(tick); }

// Starts or ends a body's wait for the tick that it has reached. All awake ones are at the first and the last.
static void set_waiting(RoundClock *clock, uint32_t index, bool waits) {
    if (clock->ticks[index] % TICKS == 0) return;
    uint32_t level = level_of(clock->ticks[index]);
    uint64_t *word = &clock->waiting[level * clock->words + index / WORD_BITS], bit = 1ULL << index % WORD_BITS;
    assert(((*word & bit) != 0) != waits);
    *word ^= bit;
    clock->counts[level] += waits ? 1 : UINT32_MAX;
}

void clock_enlist(RoundClock *clock, uint32_t index) {
    clock->ticks[index] = clock->tick;
    set_waiting(clock, index, true);
}

bool clock_next_round(Rigid *rigid) {
    RoundClock *clock = &rigid->clock;
    uint32_t level = 0;
    if (clock->tick > 0) {
        clock->counts[level_of(clock->tick)] = 0;
        memset(clock->waiting + level_of(clock->tick) * clock->words, 0, clock->words * sizeof *clock->waiting);
    }
    for (size_t i = 0; i < clock->due.count; i++) set_waiting(clock, clock->due.items[i], true);
    while (level < CLOCK_LEVELS - clock->cuts && clock->counts[level] == 0) level++;
    if ((clock->tick >> level) + 1 == TICKS >> level) {
        clock->tick = 0;
        clock->few = false;
        return false;
    }
    begin_round(clock, ((clock->tick >> level) + 1) << level);
    kinematic_place(rigid);
    return true;
}

void clock_abandon(RoundClock *clock) {
    memset(clock->waiting, 0, CLOCK_LEVELS * clock->words * sizeof *clock->waiting);
    memset(clock->counts, 0, sizeof clock->counts);
    clock->interval = clock->tick = 0;
    clock->few = false;
}

static inline void list_body(Rigid *rigid, uint32_t index, size_t *count) {
    IndexArray *due = &rigid->clock.due;
    assert(rigid->clock.ticks[index] == rigid->clock.tick);
    if (*count >= due->count || due->items[*count] != index) rigid->islands.same_members = false;
    due->items[(*count)++] = index;
}

bool clock_list_bodies(Rigid *rigid) {
    RoundClock *clock = &rigid->clock;
    if (!ARRAY_RESERVE(clock->due, rigid->active.count + 1)) return false;
    size_t count = 0;
    for (size_t i = 0; clock->tick == 0 && i < rigid->active.count; i++)
        if (clock->ticks[rigid->active.items[i]] == 0) list_body(rigid, rigid->active.items[i], &count);
    const uint64_t *words = clock->tick ? clock->waiting + level_of(clock->tick) * clock->words : NULL;
    for (uint32_t i = 0; words && count < clock->counts[level_of(clock->tick)]; i++)
        for (uint64_t bits = words[i]; bits; bits &= bits - 1)
            list_body(rigid, i * WORD_BITS + (uint32_t)__builtin_ctzll(bits), &count);
    rigid->islands.same_members &= count == clock->due.count;
    clock->due.count = count;
    clock->few = clock->tick > 0 && FEW * count < rigid->active.count;
    clock->has_newcomers = false;
    return true;
}

// The offset at a share of a stride, on the cubic through its ends and their velocities. It is exact in free
// flight.
static Vec3 interpolate(Vec3 whole, Vec3 first, Vec3 last, float share, float time) {
    float rest = 1 - share;
    return vec3_add_scaled(
        vec3_add_scaled(vec3_scale(whole, share * share * (3 - 2 * share)), first, time * share * rest * rest),
        last, -time * share * share * rest);
}

static float share_behind(const Rigid *rigid, uint32_t index) {
    return 1 - (float)(rigid->clock.ticks[index] - rigid->clock.tick) / (float)rigid->records[index].stride;
}

// Where a body was at a share of its stride.
typedef struct Passing {
    Vec3 travel, turn, velocity;
    float change; // the share of the stride's change of spin that it had
} Passing;

// A velocity stays between those at the ends, as an impact in the stride would bend the cubic's beyond them.
static Passing pass_smoothly(const Body *body, float share, float time) {
    return (Passing){interpolate(body->stride_travel, body->stride_velocity, body->velocity, share, time),
                     interpolate(body->stride_turn, body->stride_spin, body->angular_velocity, share, time),
                     vec3_lerp(body->stride_velocity, body->velocity, share), share};
}

// Before a bounce it is on its way from the start, and after one on its way to the end. A mean of the two would
// lose the bounce's energy.
static Passing pass_bounces(const Body *body, const BodyRecord *record, float share, float time) {
    float since = share * time, left = time - since;
    float change = share <= record->first_bounce ? 0
                   : share > record->last_bounce
                       ? 1
                       : (share - record->first_bounce) / (record->last_bounce - record->first_bounce);
    Vec3 early = vec3_add_scaled(body->stride_velocity, body->trend, since),
         late = vec3_add_scaled(body->velocity, body->trend, -left);
    return (Passing){vec3_lerp(vec3_scale(vec3_add(body->stride_velocity, early), since / 2),
                               vec3_add_scaled(body->stride_travel, vec3_add(body->velocity, late), -left / 2),
                               change),
                     vec3_lerp(vec3_scale(body->stride_spin, since),
                               vec3_add_scaled(body->stride_turn, body->angular_velocity, -left), change),
                     vec3_lerp(early, late, change), change};
}

static inline Passing pass(const Rigid *rigid, uint32_t index) {
    const Body *body = &rigid->bodies[index];
    const BodyRecord *record = &rigid->records[index];
    float share = share_behind(rigid, index), time = (float)clock_offset(&rigid->clock, record->stride);
    assert(share > 0 && share < 1);
    return record->first_bounce < 0 ? pass_smoothly(body, share, time)
                                    : pass_bounces(body, record, share, time);
}

Vec3 clock_look_back(const Rigid *rigid, uint32_t index, Vec3 *velocity) {
    Passing then = pass(rigid, index);
    *velocity = then.velocity;
    return vec3_sub(rigid->bodies[index].stride_travel, then.travel);
}

// For two estimates of one orientation, which are near each other.
static Quat blend(Quat a, Quat b, float share) {
    a = quat_scale(a, 1 - share);
    b = quat_scale(b, quat_dot(a, b) < 0 ? -share : share);
    return quat_normalize((Quat){a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w});
}

Twist clock_step_back(const Rigid *rigid, uint32_t index, Body *body) {
    Passing then = pass(rigid, index);
    Twist undone = {vec3_sub(body->stride_travel, then.travel), vec3_sub(body->stride_turn, then.turn)};
    Vec3 own = vec3_lerp(quat_unrotate(body->stride_orientation, body->stride_spin),
                         quat_unrotate(body->orientation, body->angular_velocity), then.change);
    body->center = dvec3_offset(body->center, vec3_negate(undone.linear));
    body->orientation = blend(quat_turned(body->stride_orientation, then.turn),
                              quat_turned(body->orientation, vec3_negate(undone.angular)), then.change);
    body->velocity = then.velocity;
    body->angular_velocity = quat_rotate(body->orientation, own);
    body_obey_locks(body);
    return undone;
}

// What a pair knows of its bodies' last strides says nothing once they are of different times.
static inline void list_pair(Rigid *rigid, uint32_t index) {
    RoundClock *clock = &rigid->clock;
    LivePair *live = &rigid->pairs.live.items[index];
    uint32_t a = clock->ticks[live->body_a], b = clock->ticks[live->body_b];
    if ((a != clock->tick && b != clock->tick) || live->role != PAIR_SOLID) return;
    live->out_of_step = a != b && count_max(a, b) != NO_TICK;
    clock->due_pairs.items[clock->due_pairs.count++] = index;
}

// A pair of two due bodies is listed for the higher.
static void list_pairs_of(Rigid *rigid, uint32_t body) {
    const Pairs *pairs = &rigid->pairs;
    for (uint32_t part = rigid->first_parts[body]; part < rigid->first_parts[body + 1]; part++) {
        for (uint32_t link = pairs->first_links[part]; link != NO_INDEX; link = pairs->links.items[link]) {
            uint32_t other = pairs->live.items[link / 2].body_a ^ pairs->live.items[link / 2].body_b ^ body;
            if (other < body || rigid->clock.ticks[other] != rigid->clock.tick) list_pair(rigid, link / 2);
        }
    }
}

bool clock_list_pairs(Rigid *rigid) {
    RoundClock *clock = &rigid->clock;
    uint32_t count = (uint32_t)rigid->pairs.live.count;
    clock->due_pairs.count = 0;
    if (!ARRAY_RESERVE(clock->due_pairs, count)) return false;
    if (clock->few) {
        for (size_t i = 0; i < clock->due.count; i++) list_pairs_of(rigid, clock->due.items[i]);
    } else if (clock->tick > 0) {
        for (uint32_t i = 0; i < count; i++) list_pair(rigid, i);
    } else {
        for (uint32_t i = 0; i < count; i++) clock->due_pairs.items[i] = i;
        clock->due_pairs.count = count;
    }
    return true;
}

void clock_take_back_island(Rigid *rigid, uint32_t first) {
    RoundClock *clock = &rigid->clock;
    for (uint32_t index = first; clock->ticks[index] != clock->tick; index = rigid->records[index].next_mate) {
        BodyRecord *record = &rigid->records[index];
        record->kept_share = share_behind(rigid, index);
        joints_take_back(rigid, index);
        Twist undone = clock_step_back(rigid, index, &rigid->bodies[index]);
        record->travel = vec3_sub(record->travel, undone.linear);
        record->turn = vec3_sub(record->turn, undone.angular);
        record->rest.time = 0;
        record->strayed = true;
        rigid->bodies[index].spin_travel = INFINITY;
        set_waiting(clock, index, false);
        clock_enlist(clock, index);
    }
    clock->has_newcomers = true;
}
