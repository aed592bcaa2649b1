#include "sim/rigid/clock.h"

#include "sim/math/functions.h"
#include "sim/rigid/kinematic.h"
#include "sim/rigid/state.h"

bool clock_create(RoundClock *clock, const Scene *scene) {
    clock->intervals = (uint32_t)fmin(ceil(1 / (scene->rate * TUNE_LONGEST_STEP)), UINT32_MAX);
    clock->interval_time = 1 / (scene->rate * clock->intervals);
    clock->ticks = memory_allocate(scene->bodies.count + 1, sizeof *clock->ticks);
    for (size_t i = 0; clock->ticks && i <= scene->bodies.count; i++) clock->ticks[i] = NO_TICK;
    return clock->ticks != NULL;
}

void clock_free(RoundClock *clock) {
    free(clock->ticks);
    ARRAY_FREE(clock->due);
    ARRAY_FREE(clock->due_pairs);
    ARRAY_FREE(clock->loans);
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

bool clock_next_round(Rigid *rigid) {
    uint32_t earliest = TICKS;
    for (size_t i = 0; i < rigid->active.count; i++)
        earliest = count_min(earliest, rigid->clock.ticks[rigid->active.items[i]]);
    assert(earliest > rigid->clock.tick);
    if (earliest == TICKS) {
        rigid->clock.tick = 0;
        return false;
    }
    begin_round(&rigid->clock, earliest);
    kinematic_place(rigid);
    return true;
}

bool clock_list_bodies(Rigid *rigid) {
    RoundClock *clock = &rigid->clock;
    if (!ARRAY_RESERVE(clock->due, rigid->active.count + 1)) return false;
    size_t count = 0, before = clock->due.count;
    bool same = true;
    for (size_t i = 0; i < rigid->active.count; i++) {
        uint32_t index = rigid->active.items[i];
        if (clock->ticks[index] != clock->tick) continue;
        same = same && count < before && clock->due.items[count] == index;
        clock->due.items[count++] = index;
    }
    rigid->islands.same_members &= same && count == before;
    clock->due.count = count;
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

// Puts a body where it was at the round's time. Returns the travel and the turn that this undoes.
static Twist step_back(Rigid *rigid, uint32_t index) {
    Body *body = &rigid->bodies[index];
    const BodyRecord *record = &rigid->records[index];
    float share = share_behind(rigid, index), time = (float)clock_offset(&rigid->clock, record->stride);
    assert(share > 0 && share < 1);
    Passing then =
        record->first_bounce < 0 ? pass_smoothly(body, share, time) : pass_bounces(body, record, share, time);
    Twist undone = {vec3_sub(body->stride_travel, then.travel), vec3_sub(body->stride_turn, then.turn)};
    Vec3 own = vec3_lerp(quat_unrotate(body->stride_orientation, body->stride_spin),
                         quat_unrotate(body->orientation, body->angular_velocity), then.change);
    body->center = dvec3_offset(body->center, vec3_negate(undone.linear));
    body->orientation = quat_slerp(quat_turned(body->stride_orientation, then.turn),
                                   quat_turned(body->orientation, vec3_negate(undone.angular)), then.change);
    body->velocity = then.velocity;
    body->angular_velocity = quat_rotate(body->orientation, own);
    body_obey_locks(body);
    return undone;
}

static bool borrow(Rigid *rigid, uint32_t index) {
    const Body *body = &rigid->bodies[index];
    uint32_t tick = rigid->clock.ticks[index];
    if (tick == NO_TICK || tick == rigid->clock.tick || rigid->records[index].borrowed) return true;
    if (!ARRAY_PUSH(rigid->clock.loans, (Loan){index, body_pose(body), body->velocity, body->angular_velocity}))
        return false;
    rigid->records[index].borrowed = true;
    step_back(rigid, index);
    return true;
}

// What a pair knows of its bodies' last strides says nothing once they are of different times.
bool clock_list_pairs(Rigid *rigid) {
    RoundClock *clock = &rigid->clock;
    if (!ARRAY_RESERVE(clock->due_pairs, rigid->pairs.live.count)) return false;
    size_t count = 0;
    for (uint32_t i = 0; i < rigid->pairs.live.count; i++) {
        LivePair *live = &rigid->pairs.live.items[i];
        if (clock->tick > 0) {
            uint32_t a = clock->ticks[live->body_a], b = clock->ticks[live->body_b];
            if ((a != clock->tick && b != clock->tick) || live->role != PAIR_SOLID) continue;
            live->out_of_step = a != b && count_max(a, b) != NO_TICK;
            if (live->out_of_step && live->round != clock->round &&
                !borrow(rigid, a > b ? live->body_a : live->body_b))
                return false;
        }
        clock->due_pairs.items[count++] = i;
    }
    clock->due_pairs.count = count;
    return true;
}

static void take_back(Rigid *rigid, uint32_t first) {
    RoundClock *clock = &rigid->clock;
    for (uint32_t index = first; clock->ticks[index] != clock->tick; index = rigid->records[index].next_mate) {
        BodyRecord *record = &rigid->records[index];
        record->kept_share = share_behind(rigid, index);
        joints_take_back(rigid, index);
        Twist undone = step_back(rigid, index);
        record->travel = vec3_sub(record->travel, undone.linear);
        record->turn = vec3_sub(record->turn, undone.angular);
        record->rest.time = 0;
        record->strayed = true;
        rigid->bodies[index].spin_travel = INFINITY;
        clock->ticks[index] = clock->tick;
    }
    clock->has_newcomers = true;
}

void clock_settle_loans(Rigid *rigid) {
    RoundClock *clock = &rigid->clock;
    if (clock->loans.count == 0) return;
    for (const Loan *loan = clock->loans.items; loan < clock->loans.items + clock->loans.count; loan++) {
        Body *body = &rigid->bodies[loan->body];
        body->center = loan->pose.position;
        body->orientation = loan->pose.orientation;
        body->velocity = loan->velocity;
        body->angular_velocity = loan->angular_velocity;
        rigid->records[loan->body].borrowed = false;
    }
    clock->loans.count = 0;
    for (size_t i = 0; i < clock->due_pairs.count; i++) {
        const LivePair *live = &rigid->pairs.live.items[clock->due_pairs.items[i]];
        if (!live->out_of_step || live->patch_count == 0) continue;
        uint32_t ahead = clock->ticks[live->body_a] > clock->ticks[live->body_b] ? live->body_a : live->body_b;
        if (clock->ticks[ahead] != clock->tick) take_back(rigid, ahead);
    }
}
