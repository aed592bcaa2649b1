#include "sim/constraints/patch.h"

#include <string.h>

Vec3 patch_point(const Patch *patch, uint32_t point) {
    return vec3_add(patch->arm_a,
                    mat3_apply(patch_axes(patch->normal), (Vec3){patch->x[point], patch->y[point], 0}));
}

uint32_t patch_bearing_points(const Patch *patch, Vec3 origin, Vec3 points[MANIFOLD_POINTS]) {
    Mat3 axes = patch_axes(patch->normal);
    Vec3 arm = vec3_sub(patch->arm_a, origin);
    uint32_t count = 0;
    for (uint32_t i = 0; i < patch->count; i++)
        if (patch->force[i] > 0)
            points[count++] = vec3_add(arm, mat3_apply(axes, (Vec3){patch->x[i], patch->y[i], 0}));
    return count;
}

// The one with a point nearest to the old one's most loaded, and a like normal.
static uint32_t find_heir(const PatchOrder *orders, uint32_t count, const Manifold *manifolds,
                          const Patch *old) {
    uint32_t heir = NO_INDEX, loaded = 0;
    for (uint32_t i = 1; i < old->count; i++) loaded = old->force[i] > old->force[loaded] ? i : loaded;
    Vec3 arm = old->count > 1 ? patch_point(old, loaded) : old->arm_a;
    float best = INFINITY;
    for (uint32_t i = 0; i < count; i++) {
        const Manifold *manifold = &manifolds[orders[i].manifold];
        Vec3 place = vec3_sub(arm, orders[i].site.origin_from_a);
        float cosine = vec3_dot(manifold->normal, old->normal), squared = INFINITY;
        for (uint32_t k = 0; k < manifold->count; k++)
            squared = float_min(squared, vec3_length_squared(vec3_sub(manifold->points[k].position, place)));
        float distance = sqrtf(squared) + 4 * old->size * (1 - cosine);
        if (cosine < PATCH_HEIR_COSINE || distance >= best) continue;
        best = distance;
        heir = i;
    }
    return heir;
}

// The copies stay sorted by their heirs.
Patch *patch_bequeath(PatchOrder *orders, uint32_t count, const Manifold *manifolds, const Patch *old,
                      uint32_t old_count, Patch *copies) {
    Patch *end = copies;
    for (uint32_t k = 0; k < old_count; k++) {
        const Patch *patch = &old[k];
        if (patch->force[0] + patch->force[1] + patch->force[2] + patch->force[3] == 0) continue;
        uint32_t heir = find_heir(orders, count, manifolds, patch), later = 0;
        if (heir == NO_INDEX) continue;
        for (uint32_t i = heir + 1; i < count; i++) later += orders[i].old_count;
        if (later) memmove(end - later + 1, end - later, later * sizeof *end);
        *(end++ - later) = *patch;
        orders[heir].old_count++;
    }
    for (uint32_t i = 0; i < count; copies += orders[i++].old_count) orders[i].old = copies;
    return end;
}

bool patch_is_special(const Surface *surface) {
    return surface->rolling > 0 || surface->spinning > 0 || surface->max_force < INFINITY ||
           spring_is_set(surface->spring) || !vec3_is_zero(surface->velocity);
}

void patch_set_special(Patch *patch, const Surface *surface) {
    patch->special = true;
    patch->max_force = surface->max_force;
    Vec3 velocity = mat3_apply_transposed(patch_axes(patch->normal), surface->velocity);
    patch->surface_x = velocity.x;
    patch->surface_y = velocity.y;
    patch->rolling = surface->rolling;
    patch->spinning = surface->spinning;
    patch->spring = surface->spring;
}

void patch_catch_up(Patch *patch, Body *a, Body *b, float stride) {
    if (patch->lean_x == 0 && patch->lean_y == 0) return;
    Vec3 tangent = vec3_perpendicular(patch->normal);
    Vec3 impulse = vec3_scale(
        vec3_add_scaled(vec3_scale(tangent, patch->lean_x), vec3_cross(patch->normal, tangent), patch->lean_y),
        -stride / 2);
    // A correction is smaller than the motion. What a jam's force would make of it would fling the body.
    float change =
              vec3_length(impulse) * float_max(vec3_largest(a->inverse_mass), vec3_largest(b->inverse_mass)),
          speed = vec3_length(a->velocity) + vec3_length(b->velocity) +
                  (vec3_length(a->angular_velocity) + vec3_length(b->angular_velocity)) * patch->size;
    if (change > speed) impulse = vec3_scale(impulse, speed / change);
    float depth_a = patch->rounding_a > 0 ? -patch->rounding_a : patch->rounding_b,
          depth_b = patch->rounding_b > 0 ? patch->rounding_b : -patch->rounding_a;
    if (a->kind == BODY_DYNAMIC)
        body_apply_impulse(a, vec3_negate(impulse),
                           vec3_cross(impulse, vec3_add_scaled(patch->arm_a, patch->normal, depth_a)));
    if (b->kind == BODY_DYNAMIC)
        body_apply_impulse(b, impulse,
                           vec3_cross(vec3_add_scaled(patch->arm_b, patch->normal, depth_b), impulse));
    patch->lean_x = patch->lean_y = 0;
}
