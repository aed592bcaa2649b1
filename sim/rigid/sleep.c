#include "sim/rigid/sleep.h"

#include "sim/base/sort.h"
#include "sim/rigid/state.h"

// Metres or radians a second: about what rounding leaves of a motion that has been cancelled.
static const float ROUNDING_SPEED = 1e-6F;

// A body is setting off if it has gained speed for the first share of its wake counter, and has the second
// share of the energy at which it would be awake.
static const float GAINING_SHARE = 0.7F, NOTICED_SHARE = 1e-6F;

// A body has shown both ends of a sway once its distance from where that began has fallen, risen and fallen.
// Before that, one that is moving may only be past the turning point of a wider swing.
enum { SWAY_REVERSALS = 3 };

// The default sleep threshold suits bodies of this reach in metres and larger; it shrinks with smaller ones.
static const float SLEEP_REACH = 0.1F;

// Its pairs with resting bodies were dropped when it stopped, so the broad phase looks for them again.
bool sleep_activate(Rigid *rigid, uint32_t body) {
    if (rigid->bodies[body].active) return true;
    rigid->bodies[body].active = true;
    rigid->islands.same_members = false;
    rigid->records[body].rest.time = 0;
    if (rigid->bodies[body].kind == BODY_DYNAMIC) clock_enlist(&rigid->clock, body);
    rigid->hash += rigid_rehash(rigid, body);
    return proxies_look_again(rigid, body) && ARRAY_PUSH(rigid->active, body);
}

void sleep_deactivate(Rigid *rigid, uint32_t index) {
    Body *body = &rigid->bodies[index];
    body->active = false;
    BodyRecord *record = &rigid->records[index];
    record->travel = record->turn = body->stride_travel = body->stride_turn = (Vec3){0, 0, 0};
    record->start_orientation = body->orientation;
    body->spin_travel = 0;
    rigid->clock.ticks[index] = NO_TICK;
    rigid->has_new_sleepers = true;
    rigid->islands.same_members = false;
    rigid->hash += rigid_rehash(rigid, index);
}

bool sleep_wake(Rigid *rigid, uint32_t body) {
    uint32_t leader = rigid->records[body].sleep_leader;
    rigid->records[body].rest.time = 0;
    if (leader == NO_INDEX) return true;
    for (uint32_t member = leader; member != NO_INDEX; member = rigid->records[member].next_sleeper) {
        rigid->records[member].sleep_leader = NO_INDEX;
        if (!sleep_activate(rigid, member) || !rigid_add_event(rigid, (Event){EVENT_WAKE, member, NO_INDEX, 0}))
            return false;
    }
    return pairs_wake(rigid, leader);
}

bool sleep_wake_around(Rigid *rigid, uint32_t body) {
    IndexArray *found = &rigid->workers[0].found;
    found->count = 0;
    for (uint32_t part = rigid->first_parts[body]; part < rigid->first_parts[body + 1]; part++)
        if (!broad_query_box(rigid->proxies.broad, rigid->proxies.boxes[part], found)) return false;
    for (size_t i = 0; i < found->count; i++) {
        uint32_t other = rigid->parts[found->items[i]].body;
        PairRole role = other == body ? PAIR_ENDED : pairs_role(rigid, body, other);
        if (role != PAIR_ENDED && !proxies_look_again(rigid, other)) return false;
        if (role == PAIR_SOLID && !sleep_wake(rigid, other)) return false;
    }
    return joints_wake_partners(rigid, body);
}

bool sleep_begin(Rigid *rigid, const uint32_t *bodies, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        Body *body = &rigid->bodies[bodies[i]];
        BodyRecord *record = &rigid->records[bodies[i]];
        body->velocity = body->angular_velocity = body->carry = (Vec3){0, 0, 0};
        if (rigid->joint_records.geared.count) joints_note_velocity(rigid, bodies[i]);
        record->sleep_leader = bodies[0];
        record->next_sleeper = i + 1 < count ? bodies[i + 1] : NO_INDEX;
        sleep_deactivate(rigid, bodies[i]);
        if (record->strayed && !proxies_reset(rigid, bodies[i])) return false;
        if (!rigid_add_event(rigid, (Event){EVENT_SLEEP, bodies[i], NO_INDEX, 0})) return false;
    }
    return true;
}

// Whether a body that nothing holds would go on moving, however slowly: it falls, or it coasts undamped.
static bool is_adrift(const Rigid *rigid, const Body *body) {
    return !vec3_is_zero(vec3_mul(vec3_scale(rigid->gravity, body->gravity_scale), body->inverse_mass)) ||
           (body->linear_damping == 0 && vec3_length(body->velocity) > ROUNDING_SPEED) ||
           (body->angular_damping == 0 && vec3_length(body->angular_velocity) > ROUNDING_SPEED);
}

static float rest_energy(const SceneBody *source, const Body *body) {
    if (source->sleep_threshold != DEFAULT_SLEEP_THRESHOLD) return source->sleep_threshold;
    float smallness = float_min(float_max(body->spin_reach, body->size / 2) / SLEEP_REACH, 1);
    return source->sleep_threshold * smallness * smallness;
}

// In sizes and radians.
static float stay_on(Stay *stay, const Body *body, float time) {
    *stay = (Stay){stay->time + time, vec3_add(stay->travel, body->stride_travel),
                   vec3_add(stay->turn, body->stride_turn)};
    return vec3_length(stay->travel) / body->size + vec3_length(stay->turn);
}

// Slowness is not equilibrium: a flywheel, a servo or a pendulum at its turning point would go on. So unless a
// body gives a threshold of its own, it must also stay put while it waits. Or it may sway within the tolerance,
// as a tower does on its contacts, if on the whole it has been as still.
void sleep_note_stride(Rigid *rigid, uint32_t index, float time) {
    const SceneBody *source = &rigid->scene->bodies.items[index];
    const Body *body = &rigid->bodies[index];
    Rest *rest = &rigid->records[index].rest;
    float squared = float_max(vec3_length_squared(body->stride_travel) / (time * time),
                              vec3_length_squared(body->velocity));
    float most = 2 * rigid->sleep_threshold, tolerance = rigid->scene->solver.tolerance;
    if (squared < most) most = 2 * rest_energy(source, body);
    if (squared < most) squared += body_twice_spin_energy(body) / body->mass;
    if (squared >= most) {
        rest->time = 0;
        return;
    }
    if (rest->time == 0) *rest = (Rest){.speed = INFINITY};
    rest->time += time;
    rest->gaining_time = squared > rest->speed ? rest->gaining_time + time : 0;
    rest->speed = squared;
    if (stay_on(&rest->still, body, time) > TUNE_AT_REST * tolerance) rest->still = (Stay){0};
    float swayed = stay_on(&rest->swaying, body, time);
    rest->reversals += (rest->reversals % 2 == 1) != (swayed < rest->swayed);
    rest->swayed = swayed;
    if (swayed > tolerance) {
        rest->swaying = (Stay){0};
        rest->swayed = 0;
        rest->reversals = 0;
    }
    rest->settled = source->sleep_threshold != DEFAULT_SLEEP_THRESHOLD ||
                    rest->still.time >= source->wake_counter ||
                    (rest->swaying.time > source->wake_counter &&
                     (rest->reversals >= SWAY_REVERSALS || 2 * rest->still.time > source->wake_counter) &&
                     swayed * source->wake_counter < TUNE_AT_REST * tolerance * rest->swaying.time);
}

bool sleep_is_due(const Rigid *rigid, uint32_t index, bool supported) {
    const SceneBody *source = &rigid->scene->bodies.items[index];
    const Rest *rest = &rigid->records[index].rest;
    if (rest->time <= 0 || rest->time < source->wake_counter || !rest->settled) return false;
    if (rest->gaining_time > GAINING_SHARE * source->wake_counter &&
        rest->speed > NOTICED_SHARE * 2 * rest_energy(source, &rigid->bodies[index]))
        return false;
    return supported || !is_adrift(rigid, &rigid->bodies[index]);
}

// An island is the ring of its last stride. Its bodies may have been disturbed since.
bool sleep_resting_islands(Rigid *rigid) {
    IndexArray *ring = &rigid->workers[0].found;
    for (size_t i = 0; i < rigid->drowsy.count; i++) {
        uint32_t first = rigid->drowsy.items[i], index = first;
        bool resting = true;
        ring->count = 0;
        do {
            resting &= rigid->bodies[index].active && rigid->records[index].rest.time > 0 &&
                       rigid->records[index].drowsy;
            if (!ARRAY_PUSH(*ring, index)) return false;
            index = rigid->records[index].next_mate;
        } while (resting && index != first);
        if (!resting) continue;
        sort_indices(ring->items, ring->count);
        if (!sleep_begin(rigid, ring->items, (uint32_t)ring->count)) return false;
    }
    rigid->drowsy.count = 0;
    return true;
}

// Joined bodies sleep together unless the scenario says otherwise, so partners are checked only after a change.
bool sleep_tidy(Rigid *rigid) {
    IndexArray *active = &rigid->active;
    if (!rigid->has_new_sleepers && rigid->active_sorted == active->count) return true;
    for (size_t i = rigid->has_new_sleepers ? 0 : rigid->active_sorted;
         rigid->scene->joints.count && i < active->count; i++)
        if (rigid->bodies[active->items[i]].active && !joints_wake_partners(rigid, active->items[i]))
            return false;
    if (!sort_merge_tail(active, rigid->active_sorted)) return false;
    size_t kept = 0;
    for (size_t i = 0; i < active->count; i++) {
        uint32_t body = active->items[i];
        if (rigid->bodies[body].active && (kept == 0 || active->items[kept - 1] != body))
            active->items[kept++] = body;
    }
    active->count = rigid->active_sorted = kept;
    return !rigid->has_new_sleepers || pairs_retire(rigid);
}
