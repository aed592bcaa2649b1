#include "sim/rigid/sleep.h"

#include "sim/base/sort.h"
#include "sim/rigid/state.h"

// Metres or radians a second: about what rounding leaves of a motion that has been cancelled.
static const float ROUNDING_SPEED = 1e-6F;

// A body is setting off if it has gained speed for the first share of its wake counter, and has the second
// share of the energy at which it would be awake.
static const float GAINING_SHARE = 0.7F, NOTICED_SHARE = 1e-4F;

// Its pairs with resting bodies were dropped when it stopped, so the broad phase looks for them again.
bool sleep_activate(Rigid *rigid, uint32_t body) {
    if (rigid->bodies[body].active) return true;
    rigid->bodies[body].active = true;
    rigid->islands.same_members = false;
    rigid->bodies[body].rest_time = 0;
    rigid->hash += rigid_rehash(rigid, body);
    return proxies_look_again(rigid, body) && ARRAY_PUSH(rigid->active, body);
}

void sleep_deactivate(Rigid *rigid, uint32_t index) {
    Body *body = &rigid->bodies[index];
    body->active = false;
    body->travel = body->turn = (Vec3){0, 0, 0};
    body->spin_travel = 0;
    body->start_orientation = body->orientation;
    rigid->has_new_sleepers = true;
    rigid->islands.same_members = false;
    rigid->hash += rigid_rehash(rigid, index);
}

bool sleep_wake(Rigid *rigid, uint32_t body) {
    uint32_t leader = rigid->bodies[body].sleep_leader;
    rigid->bodies[body].rest_time = 0;
    if (leader == NO_INDEX) return true;
    for (uint32_t member = leader; member != NO_INDEX; member = rigid->bodies[member].next_sleeper) {
        rigid->bodies[member].sleep_leader = NO_INDEX;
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
        body->velocity = body->angular_velocity = (Vec3){0, 0, 0};
        body->sleep_leader = bodies[0];
        body->next_sleeper = i + 1 < count ? bodies[i + 1] : NO_INDEX;
        sleep_deactivate(rigid, bodies[i]);
        if (body->strayed && !proxies_reset(rigid, bodies[i])) return false;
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

static bool is_resting(const Rigid *rigid, const Island *island) {
    const uint32_t *bodies = rigid->islands.bodies.items + island->first_body;
    if (island->driven) return false;
    for (uint32_t i = 0; i < island->body_count; i++) {
        const Body *body = &rigid->bodies[bodies[i]];
        float wait = rigid->scene->bodies.items[bodies[i]].wake_counter;
        if (body->rest_time <= 0 || body->rest_time < wait) return false;
        if (body->gaining_time > GAINING_SHARE * wait &&
            body->slow_speed > NOTICED_SHARE * 2 * body->rest_energy)
            return false;
        if (!island->supported && is_adrift(rigid, body)) return false;
    }
    return true;
}

bool sleep_resting_islands(Rigid *rigid) {
    const Islands *islands = &rigid->islands;
    for (size_t i = 0; rigid->scene->solver.sleep && i < islands->list.count; i++) {
        const Island *island = &islands->list.items[i];
        if (is_resting(rigid, island) &&
            !sleep_begin(rigid, islands->bodies.items + island->first_body, island->body_count))
            return false;
    }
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
