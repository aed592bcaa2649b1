// What leads a fabric: its pins, the places that limit its vertices, and the frame that it is in.
#include "sim/cloth/fabric/state.h"

#include "sim/cloth/contact/obstacles.h"
#include "sim/cloth/holds.h"
#include "sim/cloth/motion.h"
#include "sim/math/functions.h"
#include "sim/math/lane.h"

// A held vertex that is nearer than this to its pin, in metres, is on it.
#define ON_PIN 1e-5F

static float span_rate(const FabricGroup *group) { return (float)group->space.feedback->span.rate; }

// The arm at which a hold's pin is, at the share of the step that the sheet's targets are for.
static Vec3 arm_of_pin(const ContactSpace *space, const ClothSheet *sheet, uint32_t index, const Mover *mover) {
    Vec3 target =
        dvec3_difference(dvec3_offset(sheet->state.origin, points_get(sheet->targets, index)), space->origin);
    return mover_arm_at_end(mover, space->origin, target);
}

static void find_targets(ClothSheet *sheet, float share) {
    sheet->share_now = share;
    sheet->frame = placement_of(motion_frame(sheet), sheet->state.origin);
    holds_find_targets(sheet);
}

// A vertex starts from where it is, so that any jump of its pin is spread over what is left of the step.
static void spread_jumps(const ContactSpace *space, FabricCloth *cloth) {
    Span span = space->feedback->span;
    find_targets(cloth->sheet, span.from);
    for (uint32_t i = 0; i < cloth->holds.count; i++) {
        HeldVertex *hold = &cloth->holds.items[i];
        Vec3 lag =
            vec3_sub(hold->arms[0], arm_of_pin(space, cloth->sheet, i, &space->movers.items[hold->mover]));
        hold->arms[1] = vec3_add_scaled(hold->arms[1], lag, (1 - span.to) / (1 - span.from));
    }
}

static bool add_hold(FabricGroup *group, FabricCloth *cloth, uint32_t index) {
    ContactSpace *space = &group->space;
    const ClothSheet *sheet = cloth->sheet;
    uint32_t vertex = cloth->vertex_of[sheet->holds.items[index].particle];
    HeldVertex hold = {.node = cloth->layer.first + vertex,
                       .mover = space_mover(space, holds_carrier(sheet, sheet->holds.items[index]))};
    if (hold.mover == NO_INDEX) return false;
    Mover *mover = &space->movers.items[hold.mover];
    hold.arms[0] = vec3_sub(row_vector(space->nodes.place[hold.node]), mover->first_center);
    hold.arms[1] = arm_of_pin(space, sheet, index, mover);
    hold.pulls = mover->yields && cloth->layer.two_way;
    if (hold.pulls) mover_carry(mover, hold.arms[0], cloth->vertices[vertex / LANES].mass[vertex % LANES], 0);
    cloth->pulling |= hold.pulls;
    space->nodes.marks[hold.node] = NODE_HELD;
    return ARRAY_PUSH(cloth->holds, hold) && ARRAY_PUSH(cloth->layer.held, hold.node);
}

// The frame's velocity and spin change from span to span. Each inertia scale below 1 gives the cloth a share of
// that.
static void ride_along(const FabricGroup *group, FabricCloth *cloth) {
    const Mover *mover = &group->space.movers.items[cloth->frame];
    const SceneCloth *source = cloth->layer.source;
    const Nodes *nodes = &group->space.nodes;
    Vec3 velocity = vec3_scale(dvec3_difference(mover->end.position, mover->start.position), span_rate(group));
    Vec3 spin = vec3_scale(mover->turn, span_rate(group)),
         origin = dvec3_difference(mover->start.position, group->space.origin);
    Vec3 push = vec3_scale(vec3_sub(velocity, cloth->state.frame_velocity), 1 - source->attach.linear);
    Vec3 turn = vec3_scale(vec3_sub(spin, cloth->state.frame_spin), 1 - source->attach.angular);
    for (uint32_t node = cloth->layer.first; cloth->rides && node < cloth->layer.first + cloth->layer.count;
         node++)
        nodes->velocity[node] +=
            row_of(vec3_add(push, vec3_cross(turn, vec3_sub(row_vector(nodes->place[node]), origin))), 0);
    cloth->places_sent = false;
    cloth->state.frame_velocity = velocity;
    cloth->state.frame_spin = spin;
}

static void read_limits(const FabricCloth *cloth) {
    const ClothSheet *sheet = cloth->sheet;
    for (uint32_t i = 0; i < cloth->layer.count; i++) {
        LimitPlaces *given = &cloth->limit_places[i / LANES];
        uint32_t particle = cloth->particles[i];
        int lane = (int)(i % LANES);
        wide3_set_lane(&given->first, lane, points_get(sheet->places[0], particle));
        wide3_set_lane(&given->last, lane, points_get(sheet->places[1], particle));
        if (sheet->max_distances) given->distance[lane] = sheet->max_distances[particle];
        if (!sheet->backstop_distances) continue;
        given->backstop[lane] = sheet->backstop_distances[particle];
        wide3_set_lane(&given->normal, lane, points_get(sheet->normals, particle));
    }
}

static bool have_rows(const FabricCloth *cloth, Row **rows) {
    if (!*rows) *rows = memory_allocate(geometry_blocks(cloth->layer.count), LANES * sizeof(Row));
    return *rows != NULL;
}

bool guides_begin_span(FabricGroup *group, FabricCloth *cloth) {
    ClothSheet *sheet = cloth->sheet;
    memset(group->space.nodes.marks + cloth->layer.first, 0, cloth->layer.count);
    if (cloth->limits) read_limits(cloth);
    find_targets(sheet, group->space.feedback->span.to);
    cloth->holds.count = cloth->layer.held.count = 0;
    cloth->pulling = false;
    for (uint32_t i = 0; i < sheet->holds.count; i++)
        if (!add_hold(group, cloth, i)) return false;
    if (group->space.feedback->span.to < 1) spread_jumps(&group->space, cloth);
    cloth->frame = space_mover(&group->space, sheet->source->attach.body);
    if (cloth->frame == NO_INDEX) return false;
    bool yields = cloth->layer.two_way && group->space.movers.items[cloth->frame].yields;
    cloth->rides = !yields;
    cloth->tied = yields && (cloth->limits || !vec3_is_zero(sheet->source->damping));
    cloth->pulling |= cloth->tied;
    if (sheet->source->attach.body != NO_INDEX) ride_along(group, cloth);
    return (!cloth->pulling || have_rows(cloth, &cloth->pulls)) &&
           (!cloth->tied || have_rows(cloth, &cloth->ties));
}

static Vec3 hold_target(const HeldVertex *hold, const Placement *pose, float share) {
    return placement_apply(pose, vec3_lerp(hold->arms[0], hold->arms[1], share));
}

static Vec3 hold_velocity(const FabricGroup *group, const HeldVertex *hold, Vec3 place) {
    return vec3_add_scaled(mover_velocity_at(&group->space.movers.items[hold->mover], place),
                           vec3_sub(hold->arms[1], hold->arms[0]), span_rate(group));
}

// A vertex that other cloth has kept from its pin catches up in about a span.
static void aim_holds(FabricGroup *group, FabricCloth *cloth) {
    ContactSpace *space = &group->space;
    float share = space->time * span_rate(group), length = space->stride * span_rate(group);
    for (HeldVertex *hold = cloth->holds.items; hold < ARRAY_END(cloth->holds); hold++) {
        if (hold->pulls) continue;
        const Mover *mover = &space->movers.items[hold->mover];
        Vec3 place = row_vector(space->nodes.place[hold->node]);
        Vec3 lag = vec3_sub(place, hold_target(hold, &mover->now, share));
        hold->goal = hold_target(hold, &mover->after, share + length);
        if (vec3_length(lag) > ON_PIN) hold->goal = vec3_add_scaled(hold->goal, lag, 1 - length);
        space->nodes.velocity[hold->node] =
            row_of(vec3_scale(vec3_sub(hold->goal, place), 1 / space->stride), 0);
        SEND(space, nodes.velocity, hold->node, 1);
    }
}

// What takes a point of the cloth's frame to its place, when its mover has this pose.
static Placement frame_at(const FabricGroup *group, const FabricCloth *cloth, const Placement *pose) {
    const Mover *mover = &group->space.movers.items[cloth->frame];
    const ClothSheet *sheet = cloth->sheet;
    if (mover->body == NO_INDEX) return placement_of(sheet->state.frame, group->space.origin);
    return (Placement){mat3_mul(pose->rotation, mat3_from_quat(quat_mul(mover->start.orientation,
                                                                        sheet->attachment.orientation))),
                       placement_apply(pose, mover_arm(mover, dvec3_from(sheet->attachment.position)))};
}

static void aim_limits(const FabricGroup *group, FabricCloth *cloth) {
    const ContactSpace *space = &group->space;
    const Mover *mover = &space->movers.items[cloth->frame];
    for (int end = 0; end < 2; end++) {
        cloth->conditions.frames[end] = frame_at(group, cloth, end ? &mover->after : &mover->now);
        cloth->conditions.shares[end] = space_step_share(space, space->time + (float)end * space->stride);
    }
    cloth_send_conditions(space, cloth);
}

static bool fetch_holds(FabricGroup *group) {
    ContactSpace *space = &group->space;
    for (size_t i = 0; space->remote && i < space->layers.count; i++) {
        const FabricCloth *cloth = group_cloth(group, i);
        for (const HeldVertex *hold = cloth->holds.items; hold < ARRAY_END(cloth->holds); hold++)
            if (hold->pulls)
                FETCH(space, nodes.velocity, hold->node, 1);
            else
                FETCH(space, nodes.place, hold->node, 1);
    }
    return space_wait(space);
}

bool guides_begin_stride(FabricGroup *group) {
    ContactSpace *space = &group->space;
    if (!fetch_holds(group)) return false;
    for (Mover *mover = space->movers.items; mover < ARRAY_END(space->movers); mover++) {
        mover->before = mover->after = mover->now;
        if (!mover->carries) continue;
        mover_pose(mover, space->feedback, space->time + space->stride);
        mover->after = mover->now;
        mover_pose(mover, space->feedback, space->time);
    }
    for (size_t i = 0; i < space->layers.count; i++) {
        aim_holds(group, group_cloth(group, i));
        if (group_cloth(group, i)->limits) aim_limits(group, group_cloth(group, i));
    }
    space_show_movers(space);
    return true;
}

// What damping takes of the velocity within the frame each second, if it is held for that duration.
static Mat3 damping_rates(const FabricGroup *group, const FabricCloth *cloth, float duration) {
    const SceneCloth *source = cloth->layer.source;
    float rates[3] = {0};
    for (int axis = 0; axis < 3; axis++) {
        double kept = 1 - (double)vec3_component(source->damping, axis);
        if (kept < 1)
            rates[axis] =
                (float)(1 - math_power(kept, (double)(source->stiffness_frequency * duration))) / duration;
    }
    Mat3 diagonal = mat3_diagonal((Vec3){rates[0], rates[1], rates[2]});
    if (rates[0] == rates[1] && rates[1] == rates[2]) return diagonal;
    return mat3_rotate_tensor(frame_at(group, cloth, &group->space.movers.items[cloth->frame].now).rotation,
                              diagonal);
}

// Gravity, damping, and the frame's turning.
void guides_set_field(const FabricGroup *group, FabricCloth *cloth) {
    const SceneCloth *source = cloth->layer.source;
    const Mover *mover = &group->space.movers.items[cloth->frame];
    Field *field = &cloth->conditions.field;
    *field = (Field){.push = vec3_add(cloth->sheet->around->gravity, cloth->sheet->acceleration)};
    if (cloth->tied) return;
    field->keep = mat3_scale(damping_rates(group, cloth, group->space.period), -1);
    if (mover->body == NO_INDEX) return;
    Vec3 origin = placement_apply(&mover->now, mover_arm(mover, (DVec3){0}));
    Vec3 velocity = mover_velocity_at(mover, origin);
    cloth->conditions.carousel = (Carousel){vec3_add_scaled(origin, velocity, -group->space.elapsed), velocity,
                                            mover->spin, cloth->rides ? 1 - source->attach.centrifugal : 0};
    field->pull = mat3_mul(field->keep, crossing_with(vec3_negate(mover->spin)));
    field->push =
        vec3_sub(field->push, vec3_add(mat3_apply(field->keep, velocity), mat3_apply(field->pull, origin)));
}

// With both frames the same, a limit's own velocity is only that of its guide.
void guides_tie(FabricGroup *group, FabricCloth *cloth) {
    ContactSpace *space = &group->space;
    Mover *mover = &space->movers.items[cloth->frame];
    FabricConditions *conditions = &cloth->conditions;
    mover_pose(mover, space->feedback, space->time);
    conditions->frames[0] = conditions->frames[1] = frame_at(group, cloth, &mover->now);
    conditions->carousel = (Carousel){mover->now.position, mover->velocity, mover->spin, 0};
    conditions->drag = mat3_scale(damping_rates(group, cloth, space->substep), -1);
    cloth_send_conditions(space, cloth);
}

void guides_fetch_pulls(FabricGroup *group, FabricCloth *cloth) {
    ContactSpace *space = &group->space;
    if (!space->remote || !cloth->pulling) return;
    if (cloth->tied) {
        FETCH(space, nodes.place, cloth->layer.first, cloth->layer.count);
        FETCH_OF(space, cloth, ties, 0, cloth->layer.count);
    }
    for (const HeldVertex *hold = cloth->holds.items; hold < ARRAY_END(cloth->holds); hold++) {
        if (!hold->pulls) continue;
        FETCH(space, nodes.velocity, hold->node, 1);
        FETCH_OF(space, cloth, pulls, hold->node - cloth->layer.first, 1);
    }
}

static void pull_frame(ContactSpace *space, const FabricCloth *cloth) {
    Mover *mover = &space->movers.items[cloth->frame];
    for (uint32_t i = 0; i < cloth->layer.count; i++) {
        if (cloth->ties[i][3] == 0) continue;
        Vec3 arm = vec3_sub(row_vector(space->nodes.place[cloth->layer.first + i]), mover->now.position),
             impulse = row_vector(cloth->ties[i] * -space->substep);
        mover_add_impulse(mover, impulse, vec3_cross(arm, impulse));
        mover_carry(mover, arm, 0, cloth->ties[i][3]);
    }
}

// The body takes the force on the vertex, less what it takes to keep the vertex moving with it.
void guides_pull(FabricGroup *group, FabricCloth *cloth) {
    ContactSpace *space = &group->space;
    if (cloth->tied) pull_frame(space, cloth);
    for (const HeldVertex *hold = cloth->holds.items; hold < ARRAY_END(cloth->holds); hold++) {
        if (!hold->pulls) continue;
        Mover *mover = &space->movers.items[hold->mover];
        uint32_t vertex = hold->node - cloth->layer.first;
        Vec3 place = hold_target(hold, &mover->now, space->time * span_rate(group));
        Vec3 lack = vec3_sub(hold_velocity(group, hold, place), row_vector(space->nodes.velocity[hold->node]));
        float mass = cloth->vertices[vertex / LANES].mass[vertex % LANES];
        Vec3 impulse = vec3_add_scaled(row_vector(cloth->pulls[vertex] * space->substep), lack, -mass);
        Vec3 arm = vec3_sub(place, mover->now.position);
        mover_add_impulse(mover, impulse, vec3_cross(arm, impulse));
        // The vertex's own mass, which the body carries, is enough for the stiffness that it has at rest.
        mover_carry(mover, arm, mass,
                    cloth->pulls[vertex][3] - FABRIC_STABLE * mass / (space->substep * space->substep));
    }
}

void guides_follow(FabricGroup *group, FabricCloth *cloth) {
    ContactSpace *space = &group->space;
    for (HeldVertex *hold = cloth->holds.items; hold < ARRAY_END(cloth->holds); hold++) {
        if (!hold->pulls) continue;
        hold->goal = hold_target(hold, &space->movers.items[hold->mover].now, space->time * span_rate(group));
        space->nodes.place[hold->node] = row_of(hold->goal, 0);
        space->nodes.velocity[hold->node] =
            row_of(hold_velocity(group, hold, hold->goal), space->nodes.velocity[hold->node][3]);
        SEND(space, nodes.place, hold->node, 1);
        SEND(space, nodes.velocity, hold->node, 1);
    }
}

void guides_end_stride(FabricGroup *group, FabricCloth *cloth) {
    for (const HeldVertex *hold = cloth->holds.items; hold < ARRAY_END(cloth->holds); hold++) {
        group->space.nodes.place[hold->node] = row_of(hold->goal, 0);
        SEND(&group->space, nodes.place, hold->node, 1);
    }
}
