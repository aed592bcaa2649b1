#include "sim/rigid/spans.h"

#include "sim/rigid/state.h"

_Static_assert((int)SPAN_MOST_CUTS <= (int)CLOCK_LEVELS, "a span is a whole number of ticks");

void spans_stop_at(Rigid *rigid, uint32_t cuts) { rigid->clock.cuts = cuts; }

bool spans_are_between(const Rigid *rigid, uint32_t cuts) { return rigid->clock.tick % (TICKS >> cuts) == 0; }

// An interval that is over is at tick 0 again.
Span spans_last(const Rigid *rigid, uint32_t cuts) {
    const RoundClock *clock = &rigid->clock;
    double whole = (double)clock->intervals * TICKS, length = TICKS >> cuts,
           end = (double)clock->interval * TICKS + (clock->tick ? clock->tick : TICKS);
    return (Span){rigid->scene->rate * (whole / length), (float)((end - length) / whole), (float)(end / whole),
                  cuts};
}

static bool is_ahead(const Rigid *rigid, uint32_t body) {
    return rigid->clock.tick > 0 && clock_is_ahead(&rigid->clock, body);
}

// A body as it was at the round's time.
static const Body *body_now(const Rigid *rigid, uint32_t index, Body *copy) {
    if (!is_ahead(rigid, index)) return &rigid->bodies[index];
    *copy = rigid->bodies[index];
    clock_step_back(rigid, index, copy);
    return copy;
}

bool spans_begin(const Rigid *rigid, BodyWays *ways) {
    if (!ways->places) ways->places = memory_allocate(rigid->scene->bodies.count, sizeof *ways->places);
    if (!ways->places || !ARRAY_RESIZE(ways->marked, rigid->active.count) ||
        !ARRAY_RESIZE(ways->starts, rigid->active.count))
        return false;
    for (uint32_t i = 0; i < rigid->active.count; i++) {
        uint32_t index = ways->marked.items[i] = rigid->active.items[i];
        Body copy;
        const Body *body = body_now(rigid, index, &copy);
        ways->places[index] = i;
        ways->starts.items[i] = (BodyStart){.pose = body_pose(body)};
        if (body->kind == BODY_DYNAMIC)
            ways->starts.items[i].energy =
                (body->mass * vec3_length_squared(body->velocity) + body_twice_spin_energy(body)) / 2;
    }
    return true;
}

static bool is_marked(const BodyWays *ways, uint32_t body) {
    return ways->places[body] < ways->marked.count && ways->marked.items[ways->places[body]] == body;
}

// One that has woken since had not moved in this step.
static WorldPose start_of(const Rigid *rigid, const BodyWays *ways, uint32_t index) {
    return is_marked(ways, index) ? ways->starts.items[ways->places[index]].pose
                                  : record_start_pose(&rigid->records[index], &rigid->bodies[index]);
}

float spans_start_energy(const BodyWays *ways, uint32_t body) {
    return is_marked(ways, body) ? ways->starts.items[ways->places[body]].energy : 0;
}

void spans_limit_strides(Rigid *rigid, Bounds box, uint32_t cuts) {
    float time = (float)clock_offset(&rigid->clock, TICKS >> cuts);
    for (size_t i = 0; i < rigid->active.count; i++) {
        uint32_t index = rigid->active.items[i];
        const Body *body = &rigid->bodies[index];
        Bounds way = bounds_grow((Bounds){0}, body->reach + vec3_length(body->velocity) * time);
        if (rigid->clock.ticks[index] != rigid->clock.tick ||
            !bounds_overlap(box, bounds_at(body->center, way)))
            continue;
        BodyRecord *record = &rigid->records[index];
        record->time_limit = float_min(record->time_limit, time);
        record->cuts = (uint8_t)count_max(record->cuts, cuts);
    }
}

bool spans_end(Rigid *rigid, BodyWays *ways, uint32_t cuts) {
    float time = (float)rigid->clock.interval_time;
    ways->parts.count = 0;
    for (size_t i = 0; i < rigid->active.count; i++) {
        uint32_t index = rigid->active.items[i];
        if (rigid->records[index].cuts == cuts) rigid->records[index].cuts = 0;
        if (!rigid->bodies[index].active) continue;
        Body copy;
        const Body *body = body_now(rigid, index, &copy);
        WorldPose start = start_of(rigid, ways, index);
        // The chord of a turn is at most twice the distance between its quaternions, and whole turns hide in
        // it.
        Quat turn = quat_mul(body->orientation, quat_inverse(start.orientation));
        float angle = float_max(4 * vec3_length(quat_vector(turn)), vec3_length(body->angular_velocity) * time);
        for (uint32_t k = rigid->first_parts[index]; k < rigid->first_parts[index + 1]; k++) {
            Bounds box =
                proxies_sweep_bounds(&rigid->parts[k], start, dvec3_difference(body->center, start.position),
                                     angle * body->spin_reach);
            if (!ARRAY_PUSH(ways->parts, (PartWay){bounds_grow(box, rigid->parts[k].margin), k})) return false;
        }
    }
    return true;
}

// The broad phase has the boxes of moving parts for their coming strides, and not for the last.
bool spans_find_parts(const Rigid *rigid, const BodyWays *ways, Bounds box, IndexArray *parts) {
    size_t kept = 0;
    parts->count = 0;
    if (!broad_query_box(rigid->proxies.broad, box, parts)) return false;
    for (size_t i = 0; i < parts->count; i++)
        if (!rigid->bodies[rigid->parts[parts->items[i]].body].active) parts->items[kept++] = parts->items[i];
    parts->count = kept;
    for (const PartWay *way = ways->parts.items; way < ARRAY_END(ways->parts); way++)
        if (bounds_overlap(box, way->box) && !ARRAY_PUSH(*parts, way->part)) return false;
    return true;
}

void spans_recall(Rigid *rigid, uint32_t body) {
    if (is_ahead(rigid, rigid_carrier(rigid, body))) clock_take_back_island(rigid, rigid_carrier(rigid, body));
}

BodyView spans_view(const Rigid *rigid, const BodyWays *ways, uint32_t body) {
    uint32_t carrier = rigid_carrier(rigid, body);
    BodyView view = rigid_view(rigid, body);
    assert(!is_ahead(rigid, carrier));
    if (!rigid->bodies[carrier].active) return view;
    WorldPose start = start_of(rigid, ways, carrier);
    BodyState state;
    Body then = rigid->bodies[carrier];
    then.center = start.position;
    then.orientation = start.orientation;
    body_read_state(&then, &rigid->frames[body], &state);
    view.start = state.pose;
    return view;
}

void spans_free(BodyWays *ways) {
    ARRAY_FREE(ways->marked);
    free(ways->places);
    ARRAY_FREE(ways->starts);
    ARRAY_FREE(ways->parts);
}
