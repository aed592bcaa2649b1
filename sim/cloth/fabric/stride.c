// Takes a group of fabrics through a span, stride by stride, and chooses the lengths of its strides and
// substeps.
#include "sim/cloth/fabric/state.h"

// In a stride, no vertex passes another by more than this many edges, and no obstacle turns by more radians.
#define MOST_PASSING 0.7F
#define MOST_TURN 0.2F
#define STRIDE_GROWTH 1.25F
// A far smaller stride would be lost in the rounding of the time.
#define LEAST_SPAN_SHARE 1e-6F
#define EASE_FALL 0.88F

static Bounds velocity_bounds(const ContactSpace *space) {
    Bounds speeds = BOUNDS_EMPTY;
    for (size_t i = 0; i < space->chunks.count; i++)
        speeds = bounds_join(speeds, space->chunks.items[i]->speeds);
    return speeds;
}

// The time in which the fastest vertex passes an edge, against the middle of their velocities.
static float passing_time(const ContactSpace *space) {
    Bounds speeds = velocity_bounds(space);
    float edge = INFINITY;
    for (size_t i = 0; i < space->layers.count; i++) edge = float_min(edge, space->layers.items[i]->mean_edge);
    return edge / (vec3_largest(vec3_sub(speeds.high, speeds.low)) / 2 + 1e-9F);
}

// An even share of what is left of the span.
static float plan_stride(const FabricGroup *group, float left) {
    const ContactSpace *space = &group->space;
    if (!(left > 0)) return 0;
    float longest = float_min(group->stride, MOST_PASSING * passing_time(space));
    for (size_t i = 0; i < space->obstacles.count; i++) {
        float spin = vec3_length(space->movers.items[space->obstacles.items[i].mover].spin);
        if (!space->obstacles.items[i].dormant && spin * longest > MOST_TURN) longest = MOST_TURN / spin;
    }
    longest = float_max(longest, float_max(FABRIC_SHORTEST_STRIDE, LEAST_SPAN_SHARE * (space->time + left)));
    return left / float_max(ceilf(left / longest - 0.01F), 1);
}

// The horizon follows how long the lists last.
static bool keep_listed(FabricGroup *group, float ahead, float left) {
    ContactSpace *space = &group->space;
    space->ahead = ahead;
    bool listed = space_is_listed(space), woke = false, strayed = false;
    if (listed && !space_watch(space, &woke)) return false;
    if (listed && !woke) return true;
    for (size_t i = 0; i < space->chunks.count; i++) strayed |= space->chunks.items[i]->strayed;
    if (!listed && space->age > 0)
        group->horizon = strayed ? (group->horizon + space->age) / 2
                                 : float_min(2 * space->horizon, 16 * FABRIC_LONGEST_STRIDE);
    Bounds speeds = velocity_bounds(space);
    space->mean_velocity = vec3_lerp(speeds.low, speeds.high, 0.5F);
    space->horizon = 1.02F * float_max(float_min(float_min(group->horizon, left), passing_time(space)), ahead);
    return space_seek(space);
}

// Sets the substep and the period, and returns the substeps in a period.
static uint32_t divide_stride(FabricGroup *group, uint32_t *periods) {
    ContactSpace *space = &group->space;
    Bounds speeds = velocity_bounds(space);
    float substep = INFINITY, period = INFINITY,
          speed = vec3_length(vec3_max(vec3_abs(speeds.low), vec3_abs(speeds.high)));
    for (size_t i = 0; i < space->layers.count; i++) {
        const FabricCloth *cloth = group_cloth(group, i);
        substep = float_min(substep, cloth->longest_substep * group->ease);
        period = float_min(period, float_min(cloth->longest_period, air_longest_period(group, cloth, speed)));
    }
    for (size_t i = 0; i < space->chunks.count; i++)
        if (space->chunks.items[i]->urgency * substep > CONTACT_MOST_CLOSING)
            substep = CONTACT_MOST_CLOSING / space->chunks.items[i]->urgency;
    substep = float_max(substep, FABRIC_SHORTEST_SUBSTEP);
    // A period of few substeps is a whole number of the longest.
    if (period < 4 * substep) period = substep * float_max(floorf(period / substep), 1);
    *periods = (uint32_t)float_max(ceilf(space->stride / period), 1);
    space->period = space->stride / (float)*periods;
    uint32_t count = (uint32_t)float_max(ceilf(space->period / substep - 0.01F), 1);
    space->substep = space->period / (float)count;
    return count;
}

static void find_slow_forces(FabricGroup *group, bool first) {
    ContactSpace *space = &group->space;
    if (first) air_set_wind(group);
    for (size_t i = 0; i < space->layers.count; i++) {
        FabricCloth *cloth = group_cloth(group, i);
        cloth->state.parity ^= 1;
        if (cloth->layer.source->fabric.shrink != 1)
            cloth->state.shrunk = float_min((cloth->state.age + space->time) / FABRIC_SHRINKING, 1);
        if (first) cloth->conditions.air = group->air;
        if (first || cloth->state.pressure != 0) guides_set_field(group, cloth);
        cloth_send_conditions(space, cloth);
    }
    CHUNKS_RUN(space, fabric_look_ahead, 0);
    for (size_t i = 0; i < space->layers.count; i++) pressure_balance(space, group_cloth(group, i));
    CHUNKS_RUN(space, fabric_bend, 0);
    CHUNKS_RUN(space, fabric_sum_slow_forces, 0);
}

// After a substep that began at `time`; the space's own is its end.
static bool push_bodies(FabricGroup *group, float time) {
    ContactSpace *space = &group->space;
    for (size_t i = 0; i < space->layers.count; i++) guides_fetch_pulls(group, group_cloth(group, i));
    if (!space_collect_reactions(space)) return false;
    for (size_t i = 0; i < space->layers.count; i++) {
        FabricCloth *cloth = group_cloth(group, i);
        if (!cloth->pulling) continue;
        for (Mover *mover = space->movers.items; mover < ARRAY_END(space->movers); mover++)
            if (mover->yields && mover->carries) {
                mover->engaged = true;
                mover_pose(mover, space->feedback, space->time);
            }
        guides_pull(group, cloth);
    }
    for (Mover *mover = space->movers.items; mover < ARRAY_END(space->movers); mover++)
        if (mover->yields && (mover->engaged || mover->touched) &&
            !mover_react(mover, space->feedback, time, space->substep))
            return false;
    if (!feedback_settle(space->feedback, time, space->substep)) return false;
    for (Mover *mover = space->movers.items; mover < ARRAY_END(space->movers); mover++)
        if (mover->yields) mover_keep_twist(mover, space->feedback, space->time);
    return true;
}

static bool has_seams(const FabricGroup *group) {
    for (size_t i = 0; i < group->space.layers.count; i++)
        if (group_cloth(group, i)->stitch_count) return true;
    return false;
}

static bool take_substeps(FabricGroup *group) {
    ContactSpace *space = &group->space;
    uint32_t periods, count = divide_stride(group, &periods);
    float start = space->time;
    space->has_pushes = space->tangled || has_seams(group);
    space->elapsed = 0;
    for (uint32_t substep = 0; substep < periods * count; substep++) {
        if (substep % count == 0) find_slow_forces(group, substep == 0);
        for (size_t i = 0; space->has_yielding && i < space->layers.count; i++)
            if (group_cloth(group, i)->tied) guides_tie(group, group_cloth(group, i));
        CHUNKS_RUN(space, fabric_stretch, 0);
        CHUNKS_RUN(space, fabric_move, 0);
        float time = space->time;
        bool last = substep + 1 == periods * count;
        space->elapsed = last ? space->stride : (float)(substep + 1) * space->substep;
        space->time = start + space->elapsed;
        if (space->has_yielding && !push_bodies(group, time)) return false;
        space_pose(space, last);
        for (size_t i = 0; space->has_yielding && i < space->layers.count; i++)
            if (group_cloth(group, i)->pulling) guides_follow(group, group_cloth(group, i));
    }
    for (size_t i = 0; i < space->layers.count; i++) guides_end_stride(group, group_cloth(group, i));
    group->substeps += periods * count;
    return space_hear_reports(space);
}

typedef enum StrideOutcome { STRIDE_KEPT, STRIDE_TOO_LONG, STRIDE_TOO_COARSE, STRIDE_FAILED } StrideOutcome;

// The most mass that was added in a stride, as shares.
typedef struct AddedMass {
    float own;   // of the cloth or the body that it was added to
    float error; // that, or less for a vertex that is wedged under a body, and so moves with its mass
} AddedMass;

static float pushed_mass(const ContactSpace *space) {
    const Feedback *feedback = space->feedback;
    float pushed = 0;
    for (size_t i = 0; space->has_yielding && i < feedback->loaded.count; i++)
        if (feedback->loads[feedback->loaded.items[i]].cloth == feedback->cloth)
            pushed += feedback->around->scene->bodies.items[feedback->loaded.items[i]].mass.mass;
    // These have not moved for it, as what they stand on has let go by as much.
    for (const Mover *mover = space->movers.items; mover < ARRAY_END(space->movers); mover++)
        if (mover->touched && !feedback->loads[mover->body].touched)
            pushed += feedback->around->scene->bodies.items[mover->body].mass.mass;
    return pushed;
}

static AddedMass weigh_added_mass(ContactSpace *space, float pushed) {
    AddedMass most = {0};
    for (size_t i = 0; i < space->layers.count; i++) {
        const FabricCloth *cloth = (const FabricCloth *)space->layers.items[i];
        float added = 0, stretched = 0;
        for (uint32_t k = 0; k < cloth->layer.chunk_count; k++) {
            added += cloth->layer.chunks[k].added_mass;
            stretched += cloth->layer.chunks[k].stretched_mass;
        }
        most.own = float_max(most.own, added / cloth->mass);
        most.error = float_max(most.error, float_max(stretched / cloth->mass, added / (cloth->mass + pushed)));
    }
    for (Mover *mover = space->movers.items; mover < ARRAY_END(space->movers); mover++) {
        most.own = float_max(most.own, mover->added);
        most.error = float_max(most.error, mover->added);
        mover->added = 0;
    }
    return most;
}

// Shortens the substeps while the added mass is near the tolerance, and lengthens them well under it. Returns
// false if the stride is to be taken again.
static bool review_mass(FabricGroup *group) {
    ContactSpace *space = &group->space;
    float pushed = pushed_mass(space), fading = space->burden / (1 + space->stride / FABRIC_BURDEN_MEMORY);
    space->burden = float_max(pushed, fading > group_cloth(group, 0)->mass ? fading : 0);
    AddedMass added = weigh_added_mass(space, pushed);
    float tolerance = space->feedback->around->scene->solver.tolerance, longest = INFINITY;
    for (size_t i = 0; i < space->layers.count; i++)
        longest = float_min(longest, group_cloth(group, i)->longest_substep);
    float ease = float_min(group->ease, space->substep / longest),
          least = 1 / (space->burden > 0 ? FABRIC_UTMOST_REFINEMENT : FABRIC_MOST_REFINEMENT),
          excess = (ease * FABRIC_MOST_REFINEMENT > 1.1F ? added.own : added.error) / tolerance;
    bool again = excess > 1 && ease > 1.1F * least && space->substep > 2 * FABRIC_SHORTEST_SUBSTEP;
    group->ease = again            ? ease * float_clamp(EASE_FALL / sqrtf(excess), 0.5F, 0.8F)
                  : excess > 0.75F ? ease * EASE_FALL
                  : excess < 0.4F  ? group->ease * 1.08F
                                   : group->ease;
    group->ease = float_clamp(group->ease, float_min(least, 1.25F * ease), 1);
    group->ease = float_max(group->ease, 1 / FABRIC_UTMOST_REFINEMENT);
    if (!again) group->residual = float_max(group->residual, added.error);
    return !again;
}

// Zones can do no more for the pairs that still fail. What is animated cannot be stopped, and so is no fault.
static void note_unproved(FabricGroup *group, bool *suspect) {
    ContactSpace *space = &group->space;
    for (size_t i = 0; i < space->chunks.count; i++) {
        const ContactChunk *chunk = space->chunks.items[i];
        for (size_t k = 0; k < chunk->too_near.count; k++) {
            const FailedPair *pair = &chunk->too_near.items[k];
            if (pair->apart || space_is_animated_to(space, pair) || space_zone_keeps_apart(space, pair))
                continue;
            space->unproved |= pair->obstacle == NO_INDEX;
            *suspect = group->unmet = true;
        }
    }
}

// `suspect` is set if an obstacle may have passed through.
static StrideOutcome judge_stride(FabricGroup *group, float left, bool *suspect) {
    ContactSpace *space = &group->space;
    if (!review_mass(group)) return STRIDE_TOO_COARSE;
    float shortest = float_max(FABRIC_SHORTEST_RETRY, 2 * LEAST_SPAN_SHARE * (space->time + left));
    space->past = space->stride;
    space->age += space->stride;
    for (bool moved = true; moved;) {
        if (!keep_listed(group, plan_stride(group, left), left)) return STRIDE_FAILED;
        if (!space_verify(space)) return STRIDE_FAILED;
        bool too_near = false;
        for (size_t i = 0; i < space->chunks.count; i++) {
            const ContactChunk *chunk = space->chunks.items[i];
            too_near |= chunk->too_near.count > 0;
            space->unproved |= chunk->touching;
            *suspect |= chunk->breached;
        }
        if (!too_near) break;
        if (space->stride > shortest) return STRIDE_TOO_LONG;
        for (size_t i = 0; i < space->layers.count; i++) {
            FabricCloth *cloth = group_cloth(group, i);
            FETCH_OF(space, cloth, vertex_memories, 0, geometry_blocks(cloth->layer.count));
        }
        if (!space_bind_zones(space, &moved)) return STRIDE_FAILED;
        if (!moved) note_unproved(group, suspect);
    }
    if (!space->members.count) return STRIDE_KEPT;
    space->horizon = -1;
    space->age = 0;
    return space_settle_zones(space) ? STRIDE_KEPT : STRIDE_FAILED;
}

static void review_stride(FabricGroup *group) {
    for (size_t i = 0; i < group->space.chunks.count; i++) {
        const ContactChunk *chunk = group->space.chunks.items[i];
        const FabricCloth *cloth = chunk_cloth(chunk);
        group->overlap =
            float_max(group->overlap, chunk->overlap * cloth->layer.thickness / cloth->layer.mean_edge);
        group->escaped |= !bounds_contain(cloth->reach, chunk->box) && isfinite(cloth->caution);
    }
    group->stride = float_min(group->stride * STRIDE_GROWTH, FABRIC_LONGEST_STRIDE);
}

static bool begin_stride(FabricGroup *group, float left, bool *suspect) {
    ContactSpace *space = &group->space;
    space->stride = plan_stride(group, left);
    space->past = 0;
    space_mark_start(space);
    if (space->horizon < 0) {
        if (!keep_listed(group, space->stride, left)) return false;
        // What has only now come near may ask for less.
        space->stride = float_min(space->stride, plan_stride(group, left));
    }
    if (!guides_begin_stride(group)) return false;
    CHUNKS_RUN(space, fabric_begin_stride, 0);
    for (Mover *mover = space->movers.items; mover < ARRAY_END(space->movers); mover++)
        mover->first_crowding = mover->crowding;
    if ((space->has_yielding && !feedback_save(space->feedback)) ||
        ((*suspect || space->tangled) && !space_untangle(space)))
        return false;
    *suspect = false;
    return space_select(space);
}

static void take_back(FabricGroup *group, float time) {
    ContactSpace *space = &group->space;
    CHUNKS_RUN(space, fabric_take_back, 0);
    for (Mover *mover = space->movers.items; mover < ARRAY_END(space->movers); mover++)
        mover->crowding = mover->first_crowding;
    if (space->has_yielding) feedback_restore(space->feedback);
    space->time = time;
    space_pose(space, true);
    space->horizon = -1;
    space->age = 0;
}

static float moving_mass(const ContactSpace *space, uint32_t node) {
    const FabricCloth *cloth = (const FabricCloth *)space->layers.items[space->nodes.owner[node]];
    uint32_t vertex = node - cloth->layer.first;
    return float_max(space->nodes.traits[node][TRAIT_MASS],
                     cloth->vertex_memories[vertex / LANES].peak[vertex % LANES] * space->substep *
                         space->substep / FABRIC_STABLE);
}

// A row of forces is one corner of a triangle.
static void note_wing(const ContactLayer *layer, uint32_t row, uint32_t other, uint32_t wings[2]) {
    if (row < FIRST_FORCE_ROW || wings[1] != NO_INDEX) return;
    size_t corner = (row - FIRST_FORCE_ROW) / LANES, lane = row % LANES;
    const LaneNodes *corners = layer->elements[ELEMENT_TRIANGLES].corners + corner / 3 * 3;
    uint32_t next = corners[(corner + 1) % 3].at[lane], last = corners[(corner + 2) % 3].at[lane];
    if (next == other || last == other) wings[wings[0] != NO_INDEX] = next == other ? last : next;
}

static void find_wings(const ContactLayer *layer, const uint32_t edge[2], uint32_t wings[2]) {
    const Gathering *around = &((const FabricCloth *)layer)->gathering;
    size_t vertex = edge[0] - layer->first, block = vertex / LANES;
    wings[0] = wings[1] = NO_INDEX;
    for (size_t i = 0; i < GATHERING_WIDTH; i++)
        note_wing(layer, around->rows[vertex * GATHERING_WIDTH + i], edge[1], wings);
    for (uint32_t i = around->extra_starts[block]; i < around->extra_starts[block + 1]; i++)
        if (around->extras[i] >> 32 == vertex) note_wing(layer, (uint32_t)around->extras[i], edge[1], wings);
}

void group_take_span(FabricGroup *group) {
    ContactSpace *space = &group->space;
    float span = (float)(1 / space->feedback->span.rate);
    bool suspect = true;
    space->time = space->age = 0;
    space->horizon = -1;
    space->tangled = false;
    space->moving_mass = moving_mass;
    space->find_wings = find_wings;
    space_pose(space, true);
    for (float left = span; left > 0 && !group->escaped && !space->failed;) {
        float time = space->time;
        StrideOutcome outcome = STRIDE_FAILED;
        if (begin_stride(group, left, &suspect) && take_substeps(group))
            outcome = judge_stride(group, space->stride < left ? span - space->time : 0, &suspect);
        space->failed |= outcome == STRIDE_FAILED;
        if (outcome == STRIDE_TOO_LONG) group->stride = space->stride / 2;
        if (outcome == STRIDE_TOO_LONG || outcome == STRIDE_TOO_COARSE) take_back(group, time);
        if (outcome != STRIDE_KEPT) continue;
        CHUNKS_RUN(space, contact_remember, STAGE_GROWS);
        if (has_seams(group)) CHUNKS_RUN(space, fabric_load_seams, 0);
        review_stride(group);
        left = space->stride < left ? span - space->time : 0;
    }
}
