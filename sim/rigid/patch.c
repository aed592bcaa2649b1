#include "sim/rigid/patch.h"

// An old patch whose normal is further off than this (about 45 degrees) says nothing about a new one.
static const float HEIR_COSINE = 0.7F;
// Under even pressure, the mean distance from the centre of a square or a line is about this share of its
// corners'.
static const float MEAN_RADIUS_SHARE = 0.54F;

static Mat3 patch_axes(Vec3 normal) {
    Vec3 tangent = vec3_perpendicular(normal);
    return (Mat3){tangent, vec3_cross(normal, tangent), normal};
}

Vec3 patch_point(const Patch *patch, uint32_t point) {
    return vec3_add(patch->arm_a,
                    mat3_apply(patch_axes(patch->normal), (Vec3){patch->x[point], patch->y[point], 0}));
}

// The origin is the first point for now.
static void start_patch(Patch *patch, const Manifold *manifold, const PatchSite *site) {
    Mat3 axes = patch_axes(manifold->normal);
    Vec3 first = manifold->points[0].position;
    *patch =
        (Patch){.normal = manifold->normal,
                .arm_a = vec3_add(site->origin_from_a, first),
                .arm_b = vec3_add(site->origin_from_b, first),
                .separation = {manifold->points[0].separation, PATCH_NO_POINT, PATCH_NO_POINT, PATCH_NO_POINT},
                .size = site->size,
                .slop = site->slop,
                .count = manifold->count};
    for (uint32_t i = 1; i < manifold->count; i++) {
        Vec3 offset = vec3_sub(manifold->points[i].position, first);
        patch->x[i] = vec3_dot(offset, axes.x);
        patch->y[i] = vec3_dot(offset, axes.y);
        patch->separation[i] = manifold->points[i].separation;
    }
}

static Patch *find_heir(Patch *patches, uint32_t count, const Patch *old) {
    Patch *heir = NULL;
    float best = INFINITY;
    for (Patch *patch = patches; patch < patches + count; patch++) {
        float cosine = vec3_dot(patch->normal, old->normal);
        float distance = vec3_distance(patch->arm_a, old->arm_a) + 4 * old->size * (1 - cosine);
        if (cosine < HEIR_COSINE || distance >= best) continue;
        best = distance;
        heir = patch;
    }
    return heir;
}

// Each old point's force goes to the nearest new point, so the total is kept however the points were chosen.
static void inherit(Patch *heir, const Patch *old) {
    Mat3 axes = patch_axes(heir->normal), old_axes = patch_axes(old->normal);
    Vec3 origin = mat3_apply_transposed(axes, vec3_sub(old->arm_a, heir->arm_a));
    Vec3 along_x = mat3_apply_transposed(axes, old_axes.x), along_y = mat3_apply_transposed(axes, old_axes.y);
    for (uint32_t i = 0; i < old->count; i++) {
        if (old->force[i] == 0) continue;
        Vec3 place = vec3_add_scaled(vec3_add_scaled(origin, along_x, old->x[i]), along_y, old->y[i]);
        uint32_t nearest = 0;
        float best = INFINITY;
        for (uint32_t k = 0; k < heir->count; k++) {
            float dx = heir->x[k] - place.x, dy = heir->y[k] - place.y, distance = dx * dx + dy * dy;
            nearest = distance < best ? k : nearest;
            best = float_min(distance, best);
        }
        heir->force[nearest] += old->force[i];
    }
    Vec3 force = vec3_add_scaled(vec3_scale(along_x, old->friction.x), along_y, old->friction.y);
    Vec3 drift = vec3_add_scaled(vec3_scale(along_x, old->drift.x), along_y, old->drift.y);
    heir->friction = vec3_add(heir->friction, (Vec3){force.x, force.y, old->friction.z});
    heir->drift = (Vec3){drift.x, drift.y, old->drift.z};
    heir->load = float_max(heir->load, old->load);
    if (!old->special) return;
    heir->rolling_torque =
        vec3_add(heir->rolling_torque, mat3_apply_transposed(axes, mat3_apply(old_axes, old->rolling_torque)));
}

// Friction acts at the centre of pressure. Until there is pressure, the nearest points are expected to bear it.
static void center_on_pressure(Patch *patch, const Manifold *manifold) {
    float weights[MANIFOLD_POINTS], total = 0, nearest = INFINITY, spread = 0;
    for (uint32_t i = 0; i < patch->count; i++) {
        total += weights[i] = patch->force[i];
        nearest = float_min(nearest, patch->separation[i]);
    }
    if (total <= 0)
        for (uint32_t i = 0; i < patch->count; i++)
            total += weights[i] = patch->slop / (patch->slop + (patch->separation[i] - nearest));
    Vec3 shift = {0, 0, 0};
    float x = 0, y = 0;
    for (uint32_t i = 0; i < patch->count; i++) {
        weights[i] /= total;
        shift = vec3_add_scaled(shift, vec3_sub(manifold->points[i].position, manifold->points[0].position),
                                weights[i]);
        x += weights[i] * patch->x[i];
        y += weights[i] * patch->y[i];
    }
    for (uint32_t i = 0; i < patch->count; i++) {
        patch->x[i] -= x;
        patch->y[i] -= y;
        spread += weights[i] * (patch->x[i] * patch->x[i] + patch->y[i] * patch->y[i]);
    }
    patch->arm_a = vec3_add(patch->arm_a, shift);
    patch->arm_b = vec3_add(patch->arm_b, shift);
    patch->radius = MEAN_RADIUS_SHARE * sqrtf(spread);
}

void patch_build(Patch *patches, const Manifold *manifolds, uint32_t count, const Patch *old,
                 uint32_t old_count, const PatchSite *site) {
    for (uint32_t i = 0; i < count; i++) start_patch(&patches[i], &manifolds[i], site);
    for (uint32_t i = 0; i < old_count; i++) {
        if (old[i].force[0] + old[i].force[1] + old[i].force[2] + old[i].force[3] == 0) continue;
        Patch *heir = find_heir(patches, count, &old[i]);
        if (heir) inherit(heir, &old[i]);
    }
    for (uint32_t i = 0; i < count; i++)
        if (patches[i].count > 1) center_on_pressure(&patches[i], &manifolds[i]);
}

void patch_set_surface(Patch *patch, const Surface *surface) {
    patch->static_friction = surface->static_friction;
    patch->dynamic_friction = surface->dynamic_friction;
    patch->restitution = surface->restitution;
    patch->max_force = surface->max_force;
    patch->special = surface->rolling > 0 || surface->spinning > 0 || surface->max_force < INFINITY ||
                     surface->spring.stiffness > 0 || surface->spring.damping > 0 ||
                     !vec3_is_zero(surface->velocity);
    if (!patch->special) return;
    Vec3 velocity = mat3_apply_transposed(patch_axes(patch->normal), surface->velocity);
    patch->surface_x = velocity.x;
    patch->surface_y = velocity.y;
    patch->rolling = surface->rolling;
    patch->spinning = surface->spinning;
    patch->spring = surface->spring;
}
