// The one way in which cloth may change a rigid body.
#include "sim/base/sort.h"
#include "sim/geometry/operations.h"
#include "sim/math/functions.h"
#include "sim/rigid/mobility.h"
#include "sim/rigid/state.h"
#include "sim/rigid/surface.h"

// Contacts undo an overlap of this share of a pair's size by the way that it came.
static const float DEEPEST_SHARE = 0.25F;

static MovingShape nudged_part(const Rigid *rigid, const Part *part, const BodyNudge *nudge) {
    WorldPose pose = body_pose(&rigid->bodies[part->body]);
    return (MovingShape){{part->geometry, part_pose(part, pose)}, pose.position, nudge->travel, nudge->turn};
}

// Whether a part is a hard stop for another that moves against it by `travel`.
static bool stops(const Rigid *rigid, uint32_t obstacle, uint32_t mover, Vec3 travel) {
    uint32_t a = rigid->parts[obstacle].body, b = rigid->parts[mover].body;
    if (a == b || pairs_role(rigid, a, b) != PAIR_SOLID) return false;
    Surface surface = surface_between(rigid->scene, obstacle, mover, 0);
    return surface.max_force == INFINITY && !spring_is_set(surface.spring) &&
           vec3_dot(surface.one_way, travel) <= 0;
}

bool rigid_free_share(Rigid *rigid, uint32_t index, const BodyNudge *nudge, float *share) {
    const Body *body = &rigid->bodies[index];
    IndexArray *found = &rigid->workers->found;
    CastScratch *scratch = &rigid->workers->contacts.cast;
    *share = 1;
    if (vec3_is_zero(nudge->travel) && vec3_is_zero(nudge->turn)) return true;
    for (uint32_t i = rigid->first_parts[index]; i < rigid->first_parts[index + 1]; i++) {
        const Part *part = &rigid->parts[i];
        MovingShape own = nudged_part(rigid, part, nudge);
        Bounds way = proxies_sweep_bounds(part, body_pose(body), nudge->travel,
                                          vec3_length(nudge->turn) * body->spin_reach);
        found->count = 0;
        if (!broad_query_box(rigid->proxies.broad, way, found)) return false;
        for (size_t k = 0; k < found->count; k++) {
            const Part *other = &rigid->parts[found->items[k]];
            if (rigid->bodies[other->body].kind == BODY_DYNAMIC ||
                !stops(rigid, found->items[k], i, own.travel))
                continue;
            MovingShape obstacle = nudged_part(rigid, other, &(BodyNudge){0});
            *share = float_min(*share, cast_time_of_impact(scratch, &own, &obstacle,
                                                           DEEPEST_SHARE * contacts_size(part, other),
                                                           contacts_slop(&rigid->scene->solver, part, other)));
        }
    }
    return !scratch->failed;
}

static float nudged_way(const Body *body, const BodyNudge *nudge) {
    return vec3_length(nudge->turn) * body->spin_reach;
}

// Depths are tried from this share of the tolerance up, each four times the last. The first that is not reached
// bounds the overlap.
static const float LEAST_TRIED_DEPTH = 1.0F / 32;

static float nudged_overlap(Rigid *rigid, const Part *parts[2], const BodyNudge *nudges[2]) {
    float size = contacts_size(parts[0], parts[1]), tolerance = rigid->scene->solver.tolerance;
    float way = vec3_distance(nudges[0]->travel, nudges[1]->travel) +
                nudged_way(&rigid->bodies[parts[0]->body], nudges[0]) +
                nudged_way(&rigid->bodies[parts[1]->body], nudges[1]);
    MovingShape own = nudged_part(rigid, parts[0], nudges[0]), other = nudged_part(rigid, parts[1], nudges[1]);
    float depth = LEAST_TRIED_DEPTH * tolerance * size, bound = 0;
    while (depth < float_min(way, size) &&
           cast_time_of_impact(&rigid->workers->contacts.cast, &own, &other, depth, depth / 2) <= 1)
        bound = depth *= 4;
    return bound > 0 ? bound / size : 0;
}

bool rigid_nudge_overlap(Rigid *rigid, uint32_t index, NudgeFinder *find, const void *context, Worst *overlap) {
    const Body *body = &rigid->bodies[index];
    const BodyNudge *nudge = find(context, index);
    IndexArray *found = &rigid->workers->found;
    *overlap = (Worst){0, NO_INDEX, NO_INDEX};
    for (uint32_t i = rigid->first_parts[index]; i < rigid->first_parts[index + 1]; i++) {
        const Part *part = &rigid->parts[i];
        found->count = 0;
        if (!broad_query_box(
                rigid->proxies.broad,
                proxies_sweep_bounds(part, body_pose(body), nudge->travel, nudged_way(body, nudge)), found))
            return false;
        sort_indices(found->items, found->count);
        for (size_t k = 0; k < found->count; k++) {
            const Part *other = &rigid->parts[found->items[k]];
            if (!stops(rigid, found->items[k], i, nudge->travel)) continue;
            float depth = nudged_overlap(rigid, (const Part *[]){part, other},
                                         (const BodyNudge *[]){nudge, find(context, other->body)});
            if (depth > overlap->value) *overlap = (Worst){depth, index, other->body};
        }
    }
    return !rigid->workers->contacts.cast.failed;
}

// The most that nudges can take a block past a hard limit, in its sizes or in radians.
static float overrun_of(const Rigid *rigid, const JointBlock *block, NudgeFinder *find, const void *context) {
    const JointShape *shape = &rigid->joints.shapes.items[block->shape];
    Vec3 travel = {0}, turn = {0};
    for (int side = 0; side < 2; side++) {
        const Body *body = &rigid->bodies[block->bodies[side]];
        if (body->kind != BODY_DYNAMIC) continue;
        const BodyNudge *nudge = find(context, block->bodies[side]);
        Vec3 arm = dvec3_difference(joints_anchor(&rigid->joints, rigid->bodies, block, side), body->center);
        travel = vec3_sub(vec3_add(nudge->travel, vec3_cross(nudge->turn, arm)), travel);
        turn = vec3_sub(nudge->turn, turn);
    }
    float most = 0;
    for (uint32_t i = shape->locked; i < shape->solved; i++) {
        const FreeRow *row = &rigid->joints.rows.items[block->first_row + i - shape->locked];
        if (spring_is_set(row->limit_spring)) continue;
        float value = (float)joints_row_coordinate(row),
              room = float_max(float_min(value - row->lower, row->upper - value), 0);
        most = float_max(most, shape->rows[i].measure <= MEASURE_CUSTOM
                                   ? (vec3_length(travel) - room) / block->size
                                   : vec3_length(turn) - room);
    }
    return most;
}

float rigid_nudge_overrun(const Rigid *rigid, uint32_t body, NudgeFinder *find, const void *context) {
    const uint32_t *first = rigid->joint_records.first_of_body;
    float most = 0;
    for (uint32_t i = first[body], other = 0; i < first[body + 1]; i++) {
        const JointBlock *block = mobility_block(rigid, i, body, &other);
        if (block) most = float_max(most, overrun_of(rigid, block, find, context));
    }
    return most;
}

static bool add_swept_stop(Rigid *rigid, const Part *own, const Part *other, Vec3 travel, StopArray *found) {
    Vec3 way = vec3_normalize_or(travel, travel);
    CastHit hit = cast_sweep(&rigid->workers->contacts.cast, part_placed(own, &rigid->bodies[own->body]), way,
                             vec3_length(travel), part_placed(other, &rigid->bodies[other->body]));
    if (!hit.found || hit.distance == 0) return true;
    Vec3 arm = dvec3_difference(hit.position, rigid->bodies[own->body].center);
    return ARRAY_PUSH(*found,
                      (Stop){.key = (uint64_t)own->body << 32,
                             .other = other->body,
                             .normal = hit.normal,
                             .arm = vec3_add_scaled(arm, way, -hit.distance),
                             .other_arm = dvec3_difference(hit.position, rigid->bodies[other->body].center),
                             .gap = -vec3_dot(hit.normal, way) * hit.distance});
}

bool rigid_sweep_stops(Rigid *rigid, uint32_t index, Vec3 travel, StopArray *ahead) {
    IndexArray *found = &rigid->workers->found;
    ahead->count = 0;
    for (uint32_t i = rigid->first_parts[index]; i < rigid->first_parts[index + 1]; i++) {
        const Part *part = &rigid->parts[i];
        if (!geometry_is_convex(part->geometry)) continue;
        found->count = 0;
        if (!broad_query_box(rigid->proxies.broad,
                             proxies_sweep_bounds(part, body_pose(&rigid->bodies[index]), travel, 0), found))
            return false;
        sort_indices(found->items, found->count);
        for (size_t k = 0; k < found->count; k++)
            if (stops(rigid, found->items[k], i, travel) &&
                !add_swept_stop(rigid, part, &rigid->parts[found->items[k]], travel, ahead))
                return false;
    }
    return !rigid->workers->contacts.cast.failed;
}

bool rigid_add_force(Rigid *rigid, uint32_t index, Vec3 force, Vec3 torque) {
    Body *body = &rigid->bodies[index];
    body->force = vec3_add(body->force, force);
    body->torque = vec3_add(body->torque, torque);
    return ARRAY_PUSH(rigid->loaded, index);
}

bool rigid_nudge(Rigid *rigid, uint32_t index, BodyNudge nudge) {
    Body *body = &rigid->bodies[index];
    BodyRecord *record = &rigid->records[index];
    if (!sleep_wake(rigid, index)) return false;
    record_enter_step(record, rigid->step, body->orientation);
    record->strayed = true;
    body->center = dvec3_offset(body->center, nudge.travel);
    body->orientation = quat_turned(body->orientation, nudge.turn);
    record->travel = vec3_add(record->travel, nudge.travel);
    record->turn = vec3_add(record->turn, nudge.turn);
    body->velocity = vec3_add(body->velocity, nudge.velocity);
    body->angular_velocity = vec3_add(body->angular_velocity, nudge.angular_velocity);
    // Its contacts and joints took no part in this: their gaps are out of date, and are to close without speed.
    body->spin_travel = INFINITY;
    joints_note_jump(rigid, index);
    rigid->hash += rigid_rehash(rigid, index);
    return true;
}

bool rigid_lull(Rigid *rigid, const uint32_t *bodies, uint32_t count) {
    rigid->islands.same_members = false;
    if (!sleep_begin(rigid, bodies, count)) return false;
    for (uint32_t i = 0; i < count; i++) rigid->hash += rigid_rehash(rigid, bodies[i]);
    return true;
}
