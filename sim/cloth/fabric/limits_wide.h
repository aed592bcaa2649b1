// Max distance and backstop; and with them the damping of a cloth that is tied to its frame's body.
#pragma once

#include "sim/cloth/fabric/kernel_wide.h"

WIDE_INLINE Wide3 limit_place(GLOBAL const FabricConditions *conditions, GLOBAL const LimitPlaces *given,
                              int end) {
    Wide3 first = OWN3(given->first);
    Wide3 between =
        wide3_add_scaled(first, wide3_sub(OWN3(given->last), first), wide_splat(conditions->shares[end]));
    return wide3_add(wide3_splat(conditions->frames[end].position),
                     wide_mat3_apply(wide_mat3_splat(conditions->frames[end].rotation), between));
}

WIDE_INLINE void aim_limits(const ContactSpace *space, GLOBAL const FabricCloth *cloth, uint32_t block) {
    GLOBAL const LimitPlaces *given = &cloth->limit_places[block];
    GLOBAL LimitLanes *limit = &cloth->limits[block];
    Wide3 place = limit_place(&cloth->conditions, given, 0);
    own3_set(&limit->place, place);
    own3_set(&limit->velocity, wide3_scale(wide3_sub(limit_place(&cloth->conditions, given, 1), place),
                                           wide_splat(1 / space->stride)));
    own3_set(&limit->normal,
             wide_mat3_apply(wide_mat3_splat(cloth->conditions.frames[0].rotation), OWN3(given->normal)));
}

WIDE_INLINE float limit_damping(float rate, float duration) {
    return float_min(FABRIC_LIMIT_DAMPING / duration, 1.5F * sqrtf(rate));
}

// The acceleration along the normal of a vertex that is `depth` past a limit. It leaves no faster than `most`.
WIDE_INLINE Wide3 limit_push(Wide3 normal, Wide depth, Wide3 velocity, float rate, float most, float duration) {
    Wide push = wide_fnma(wide3_dot(velocity, normal), wide_splat(limit_damping(rate, duration)),
                          wide_min(depth * rate, wide_splat(most * FABRIC_LIMIT_DAMPING / duration)));
    return wide3_scale(normal, wide_keep(wide_greater(depth, WIDE_ZERO), wide_max(push, WIDE_ZERO)));
}

// Adds their force and stiffness, for vertices of that velocity.
static inline Wide4 add_limits(const ContactSpace *space, GLOBAL const FabricCloth *cloth, uint32_t block,
                               Wide3 velocity, Wide4 sum) {
    GLOBAL const FabricLaw *law = &cloth->law;
    GLOBAL const LimitLanes *limit = &cloth->limits[block];
    GLOBAL const LimitPlaces *given = &cloth->limit_places[block];
    float duration = space->substep;
    uint32_t first = cloth->layer.first + block * LANES;
    Wide3 way =
        wide3_sub(wide3_add_scaled(OWN3(limit->place), OWN3(limit->velocity), wide_splat(space->elapsed)),
                  rows_load3(space->nodes.place + first));
    Wide3 push = WIDE3_ZERO;
    velocity = wide3_sub(velocity, OWN3(limit->velocity));
    if (law->has_max_distance) {
        Wide length = wide_sqrt(wide3_dot(way, way) + CLOTH_TINY);
        push = limit_push(wide3_scale(way, 1.0F / length), length - OWN(given->distance), velocity,
                          law->distance_rate, law->limit_speed, duration);
    }
    if (law->has_backstop) {
        Wide3 out =
            wide3_sub(wide3_scale(OWN3(limit->normal), OWN(given->backstop) + law->backstop_radius), way);
        Wide length = wide_sqrt(wide3_dot(out, out) + CLOTH_TINY);
        push = wide3_add(push, limit_push(wide3_scale(out, 1.0F / length), law->backstop_radius - length,
                                          velocity, law->backstop_rate, law->limit_speed, duration));
    }
    Wide mass = wide_keep(OWN(cloth->vertices[block].free), OWN(cloth->vertices[block].mass));
    Wide stiffness =
        wide_keep(wide_greater(wide3_dot(push, push), WIDE_ZERO), mass * (0.5F / (duration * duration)));
    return wide4_from3(wide3_add_scaled(wide3_from4(sum), push, mass), sum.w + stiffness);
}

// Leaves each vertex's force in `ties`, for the body to take. With it goes the true stiffness, in which damping
// counts as it does for stability, so that shorter substeps meet what a light body asks for.
static inline Wide4 add_ties(const ContactSpace *space, GLOBAL const FabricCloth *cloth, uint32_t block,
                             Wide4 sum) {
    GLOBAL const Carousel *frame = &cloth->conditions.carousel;
    uint32_t first = cloth->layer.first + block * LANES;
    Wide3 arm = wide3_sub(rows_load3(space->nodes.place + first), wide3_splat(frame->origin));
    Wide3 velocity = wide3_sub(rows_load3(space->nodes.velocity + first),
                               wide3_add_cross(wide3_splat(frame->velocity), wide3_splat(frame->spin), arm));
    Wide mass = wide_keep(OWN(cloth->vertices[block].free), OWN(cloth->vertices[block].mass));
    Mat3 drag = cloth->conditions.drag;
    Wide3 force = wide3_scale(wide_mat3_apply(wide_mat3_splat(drag), velocity), mass);
    Wide stiffness = mass * (-(drag.x.x + drag.y.y + drag.z.z) / space->substep);
    if (cloth->limits) {
        aim_limits(space, cloth, block);
        Wide4 limits = add_limits(space, cloth, block, velocity, wide4_from3(force, WIDE_ZERO));
        float rate = float_max(cloth->law.distance_rate, cloth->law.backstop_rate);
        force = wide3_from4(limits);
        stiffness += wide_keep(wide_greater(limits.w, WIDE_ZERO),
                               mass * (rate / 2 + limit_damping(rate, space->substep) / space->substep));
        sum.w += limits.w;
    }
    rows_store(cloth->ties + block * LANES, force, stiffness);
    return wide4_from3(wide3_add(wide3_from4(sum), force), sum.w);
}
