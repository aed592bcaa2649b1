// Takes a group of fabrics through a step, stride by stride, and chooses the lengths of its strides and
// substeps.
#include "sim/cloth/fabric/state.h"

#include <string.h>

// In a stride, no vertex passes another by more than this many edges, and no obstacle turns by more radians.
#define MOST_PASSING 0.7F
#define MOST_TURN 0.2F
#define STRIDE_GROWTH 1.25F
// A far smaller stride would be lost in the rounding of the time.
#define LEAST_STEP_SHARE 1e-6F
// Added mass of this many times the tolerance has a stride taken again.
#define RETRIED_EXCESS 4.0F

#define RUN(kernel) space_run(space, WIDE_PICK(space->isa, kernel))

static size_t chunk_rows(const ContactChunk *chunk) {
    return (size_t)(chunk->leaves[ELEMENT_POINTS].end - chunk->leaves[ELEMENT_POINTS].begin) * LANES;
}

static void save_chunk(const ContactSpace *space, ContactChunk *chunk, uint32_t worker) {
    (void)worker;
    const FabricCloth *cloth = chunk_cloth(chunk);
    size_t first = chunk_first_node(chunk), count = chunk_rows(chunk),
           block = chunk->leaves[ELEMENT_POINTS].begin;
    chunk->added_mass = 0;
    memcpy(space->nodes->start + first, space->nodes->place + first, count * sizeof(Row));
    memcpy(cloth->first_velocities + block * LANES, space->nodes->velocity + first, count * sizeof(Row));
    memcpy(cloth->first_memories + block, cloth->vertex_memories + block, count / LANES * sizeof(VertexMemory));
}

static void restore_chunk(const ContactSpace *space, ContactChunk *chunk, uint32_t worker) {
    (void)worker;
    const FabricCloth *cloth = chunk_cloth(chunk);
    size_t first = chunk_first_node(chunk), count = chunk_rows(chunk),
           block = chunk->leaves[ELEMENT_POINTS].begin;
    memcpy(space->nodes->place + first, space->nodes->start + first, count * sizeof(Row));
    memcpy(space->nodes->velocity + first, cloth->first_velocities + block * LANES, count * sizeof(Row));
    memcpy(cloth->vertex_memories + block, cloth->first_memories + block, count / LANES * sizeof(VertexMemory));
}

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

// An even share of what is left of the step.
static float plan_stride(const FabricGroup *group, float left) {
    const ContactSpace *space = &group->space;
    if (!(left > 0)) return 0;
    float longest = float_min(group->stride, MOST_PASSING * passing_time(space));
    for (size_t i = 0; i < space->obstacles.count; i++) {
        float spin = vec3_length(space->movers.items[space->obstacles.items[i].mover].spin);
        if (spin * longest > MOST_TURN) longest = MOST_TURN / spin;
    }
    longest = float_max(longest, float_max(FABRIC_SHORTEST_STRIDE, LEAST_STEP_SHARE * (space->time + left)));
    return left / float_max(ceilf(left / longest - 0.01F), 1);
}

// The horizon follows how long the lists last.
static bool keep_listed(FabricGroup *group, float ahead, float left) {
    ContactSpace *space = &group->space;
    if (space_is_listed(space, ahead)) return true;
    bool strayed = false;
    for (size_t i = 0; i < space->chunks.count; i++) strayed |= space->chunks.items[i]->strayed;
    if (space->age > 0)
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
    group->period = space->stride / (float)*periods;
    uint32_t count = (uint32_t)float_max(ceilf(group->period / substep - 0.01F), 1);
    space->substep = group->period / (float)count;
    return count;
}

// The pressure on a sewn cloth does not quite add up to nothing, as its seams are open; yet it would not drive
// a real one.
static void balance_pressure(FabricCloth *cloth) {
    if (cloth->state.pressure == 0 || !cloth->stitch_count || cloth->holds.count) return;
    const Elements *triangles = &cloth->layer.elements[ELEMENT_TRIANGLES];
    Vec3 area = {0};
    for (size_t leaf = 0; leaf < triangles->leaf_count; leaf++)
        for (size_t lane = 0; lane < triangles->counts[leaf]; lane++) {
            const LaneNodes *corners = &triangles->corners[3 * leaf];
            Row origin = cloth->ahead[corners[0].at[lane] - cloth->layer.first];
            area = vec3_add(
                area, vec3_cross(row_vector(cloth->ahead[corners[1].at[lane] - cloth->layer.first] - origin),
                                 row_vector(cloth->ahead[corners[2].at[lane] - cloth->layer.first] - origin)));
        }
    cloth->field.push =
        vec3_add_scaled(cloth->field.push, area, -cloth->state.pressure * cloth->outward / (2 * cloth->mass));
}

static void find_slow_forces(FabricGroup *group, bool first) {
    ContactSpace *space = &group->space;
    if (first) air_set_wind(group);
    RUN(fabric_look_ahead);
    for (size_t i = 0; i < space->layers.count; i++) {
        FabricCloth *cloth = group_cloth(group, i);
        cloth->state.parity ^= 1;
        if (cloth->layer.source->fabric.shrink != 1)
            cloth->state.shrunk = float_min((cloth->state.age + space->time) / FABRIC_SHRINKING, 1);
        if (!first) continue;
        guides_set_field(group, cloth);
        balance_pressure(cloth);
    }
    RUN(fabric_bend);
    RUN(fabric_sum_slow_forces);
}

// After a substep that began at `time`; the space's own is its end.
static bool push_bodies(FabricGroup *group, float time) {
    ContactSpace *space = &group->space;
    space_collect_reactions(space);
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
    return true;
}

static bool take_substeps(FabricGroup *group) {
    ContactSpace *space = &group->space;
    uint32_t periods, count = divide_stride(group, &periods);
    float start = space->time;
    group->has_pushes = space->tangled;
    for (size_t i = 0; i < space->layers.count; i++)
        group->has_pushes |= group_cloth(group, i)->stitch_count > 0;
    group->elapsed = 0;
    for (uint32_t substep = 0; substep < periods * count; substep++) {
        if (substep % count == 0) find_slow_forces(group, substep == 0);
        if (space->tangled) space_push_apart(space, group->pushes);
        for (size_t i = 0; group->has_pushes && i < space->layers.count; i++)
            seams_pull(group, group_cloth(group, i));
        RUN(fabric_stretch);
        RUN(fabric_move);
        group->viscosity = FABRIC_VISCOSITY;
        float time = space->time;
        bool last = substep + 1 == periods * count;
        group->elapsed = last ? space->stride : (float)(substep + 1) * space->substep;
        space->time = start + group->elapsed;
        if (space->has_yielding && !push_bodies(group, time)) return false;
        space_pose(space, last);
        for (size_t i = 0; space->has_yielding && i < space->layers.count; i++)
            if (group_cloth(group, i)->pulling) guides_follow(group, group_cloth(group, i));
    }
    for (size_t i = 0; i < space->layers.count; i++) guides_end_stride(group, group_cloth(group, i));
    group->substeps += periods * count;
    return true;
}

typedef enum StrideOutcome { STRIDE_KEPT, STRIDE_TOO_LONG, STRIDE_TOO_COARSE, STRIDE_NO_MEMORY } StrideOutcome;

// Shortens the substeps while a cloth's or a body's added mass is near the tolerance, and lengthens them well
// under it. Returns false if it is so far over that the stride is better taken again.
static bool review_mass(FabricGroup *group) {
    const ContactSpace *space = &group->space;
    float worst = 0, longest = INFINITY;
    for (size_t i = 0; i < space->layers.count; i++) {
        const FabricCloth *cloth = group_cloth(group, i);
        float added = 0;
        for (uint32_t k = 0; k < cloth->layer.chunk_count; k++) added += cloth->layer.chunks[k].added_mass;
        worst = float_max(worst, added / cloth->mass);
        longest = float_min(longest, cloth->longest_substep);
    }
    for (Mover *mover = space->movers.items; mover < ARRAY_END(space->movers); mover++) {
        worst = float_max(worst, mover->added);
        mover->added = 0;
    }
    float excess = worst / space->feedback->around->scene->solver.tolerance,
          ease = float_min(group->ease, space->substep / longest);
    bool again = excess > RETRIED_EXCESS && ease * FABRIC_MOST_REFINEMENT > 1.1F;
    group->ease = again            ? ease / 2
                  : excess > 0.75F ? ease * 0.88F
                  : excess < 0.4F  ? group->ease * 1.08F
                                   : group->ease;
    group->ease = float_clamp(group->ease, 1 / FABRIC_MOST_REFINEMENT, 1);
    if (!again) group->residual = float_max(group->residual, worst);
    return !again;
}

// `suspect` is set if an obstacle may have passed through.
static StrideOutcome judge_stride(FabricGroup *group, float left, bool *suspect) {
    ContactSpace *space = &group->space;
    if (!review_mass(group)) return STRIDE_TOO_COARSE;
    float shortest = float_max(FABRIC_SHORTEST_RETRY, 2 * LEAST_STEP_SHARE * (space->time + left));
    space->past = space->stride;
    space->age += space->stride;
    for (bool first = true, moved = true; moved; first = false) {
        if (!keep_listed(group, plan_stride(group, left), left)) return STRIDE_NO_MEMORY;
        RUN(chunk_verify);
        bool missed = false, too_near = false;
        for (size_t i = 0; i < space->chunks.count; i++) {
            const ContactChunk *chunk = space->chunks.items[i];
            if (chunk->out_of_memory) return STRIDE_NO_MEMORY;
            missed |= chunk->missed;
            too_near |= chunk->too_near.count > 0;
            space->unproved |= chunk->touching;
            *suspect |= chunk->missed || chunk->gave_way;
        }
        if ((missed || too_near) && space->stride > shortest) return STRIDE_TOO_LONG;
        if (!too_near) break;
        if (!space_bind_zones(space, first, &moved)) return STRIDE_NO_MEMORY;
    }
    return STRIDE_KEPT;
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
    Nodes *nodes = space->nodes;
    space->stride = plan_stride(group, left);
    space->past = 0;
    guides_begin_stride(group);
    space_run(space, save_chunk);
    if (space->points.count)
        memcpy(nodes->start + space->first_point, nodes->place + space->first_point,
               space->points.count * sizeof(Row));
    if ((space->has_yielding && !feedback_save(space->feedback)) ||
        (space->horizon < 0 && !keep_listed(group, space->stride, left)) ||
        ((*suspect || space->tangled) && !space_untangle(space)))
        return false;
    *suspect = false;
    return space_select(space);
}

static void take_back(FabricGroup *group, float time) {
    ContactSpace *space = &group->space;
    space_run(space, restore_chunk);
    if (space->has_yielding) feedback_restore(space->feedback);
    space->time = time;
    space_pose(space, true);
    space->horizon = -1;
    space->age = 0;
    group->viscosity = 0;
}

void group_step(FabricGroup *group) {
    ContactSpace *space = &group->space;
    float step = (float)(1 / space->feedback->around->scene->rate);
    bool suspect = true;
    space->time = space->age = 0;
    space->horizon = -1;
    space->tangled = false;
    group->viscosity = FABRIC_VISCOSITY;
    space_pose(space, true);
    for (float left = step; left > 0 && !group->escaped && !group->out_of_memory;) {
        float time = space->time;
        StrideOutcome outcome = STRIDE_NO_MEMORY;
        if (begin_stride(group, left, &suspect) && take_substeps(group))
            outcome = judge_stride(group, space->stride < left ? step - space->time : 0, &suspect);
        for (size_t i = 0; i < space->layers.count; i++)
            seams_end_stride(group, group_cloth(group, i), outcome == STRIDE_KEPT);
        group->out_of_memory = outcome == STRIDE_NO_MEMORY;
        if (outcome == STRIDE_TOO_LONG) group->stride = space->stride / 2;
        if (outcome == STRIDE_TOO_LONG || outcome == STRIDE_TOO_COARSE) take_back(group, time);
        if (outcome != STRIDE_KEPT) continue;
        space_run(space, chunk_remember);
        review_stride(group);
        left = space->stride < left ? step - space->time : 0;
    }
    for (size_t i = 0; i < space->chunks.count; i++)
        group->out_of_memory |= space->chunks.items[i]->out_of_memory;
}
