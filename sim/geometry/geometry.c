// The simple shapes, and the questions that every kind of shape answers.
#include "sim/geometry/geometry.h"

static Bounds centred_bounds(Vec3 half) { return (Bounds){vec3_negate(half), half}; }

Geometry geometry_sphere(float radius) {
    Geometry sphere = geometry_capsule(radius, 0);
    sphere.kind = GEOMETRY_SPHERE;
    return sphere;
}

Geometry geometry_capsule(float radius, float half_length) {
    return (Geometry){.kind = GEOMETRY_CAPSULE,
                      .radius = radius,
                      .half_length = half_length,
                      .bounds = centred_bounds((Vec3){radius, half_length + radius, radius}),
                      .reach = half_length + radius,
                      .thickness = radius};
}

Geometry geometry_box(Vec3 half_size) {
    return (Geometry){.kind = GEOMETRY_BOX,
                      .half_size = half_size,
                      .bounds = centred_bounds(half_size),
                      .reach = vec3_length(half_size),
                      .thickness = vec3_smallest(half_size)};
}

Geometry geometry_cylinder(float radius, float half_length) {
    return (Geometry){.kind = GEOMETRY_CYLINDER,
                      .radius = radius,
                      .half_length = half_length,
                      .bounds = centred_bounds((Vec3){radius, half_length, radius}),
                      .reach = vec3_length((Vec3){radius, half_length, 0}),
                      .thickness = float_min(radius, half_length)};
}

Geometry geometry_plane(void) {
    Bounds below = centred_bounds(vec3_splat(GEOMETRY_PLANE_REACH));
    below.high.y = 0;
    return (Geometry){.kind = GEOMETRY_PLANE,
                      .bounds = below,
                      .reach = GEOMETRY_PLANE_REACH,
                      .thickness = GEOMETRY_PLANE_REACH};
}

static Bounds hull_bounds(const Geometry *geometry, Mat3 rotation) {
    const Hull *hull = geometry->hull;
    if (hull->vertex_count > GEOMETRY_TIGHT_VERTICES) {
        Bounds box = bounds_moved(geometry->bounds, rotation, (Vec3){0, 0, 0});
        return (Bounds){vec3_max(box.low, vec3_splat(-geometry->reach)),
                        vec3_min(box.high, vec3_splat(geometry->reach))};
    }
    Bounds box = BOUNDS_EMPTY;
    for (uint32_t i = 0; i < hull->vertex_count; i++)
        box = bounds_include(box, mat3_apply(rotation, hull->vertices[i]));
    return box;
}

// Only a plane that faces exactly along an axis has a side to its box.
static Bounds plane_bounds(Vec3 normal) {
    Bounds box = centred_bounds(vec3_splat(GEOMETRY_PLANE_REACH));
    if (normal.y == 0 && normal.z == 0) *(normal.x > 0 ? &box.high.x : &box.low.x) = 0;
    if (normal.z == 0 && normal.x == 0) *(normal.y > 0 ? &box.high.y : &box.low.y) = 0;
    if (normal.x == 0 && normal.y == 0) *(normal.z > 0 ? &box.high.z : &box.low.z) = 0;
    return box;
}

Bounds geometry_bounds(const Geometry *geometry, Quat orientation) {
    if (geometry->kind == GEOMETRY_SPHERE) return geometry->bounds;
    Mat3 m = mat3_from_quat(orientation);
    Vec3 shaft = vec3_scale(vec3_abs(m.y), geometry->half_length);
    switch (geometry->kind) {
    case GEOMETRY_CAPSULE:
        return bounds_grow(centred_bounds(shaft), geometry->radius);
    case GEOMETRY_CYLINDER: {
        Vec3 squares = vec3_add(vec3_mul(m.x, m.x), vec3_mul(m.z, m.z));
        Vec3 disc = {sqrtf(squares.x), sqrtf(squares.y), sqrtf(squares.z)};
        return centred_bounds(vec3_add_scaled(shaft, disc, geometry->radius));
    }
    case GEOMETRY_CONVEX:
        return hull_bounds(geometry, m);
    case GEOMETRY_PLANE:
        return plane_bounds(m.y);
    default:
        return bounds_moved(geometry->bounds, m, (Vec3){0, 0, 0});
    }
}

static Vec3 hull_support(const Hull *hull, Vec3 direction) {
    uint32_t best = 0;
    float furthest = -INFINITY;
    for (uint32_t i = 0; i < hull->vertex_count; i++) {
        float along = vec3_dot(hull->vertices[i], direction);
        best = along > furthest ? i : best;
        furthest = float_max(along, furthest);
    }
    return hull->vertices[best];
}

Vec3 geometry_support(const Geometry *geometry, Vec3 direction) {
    if (geometry->kind == GEOMETRY_CONVEX) return hull_support(geometry->hull, direction);
    Vec3 signs = {direction.x < 0 ? -1.0F : 1, direction.y < 0 ? -1.0F : 1, direction.z < 0 ? -1.0F : 1};
    if (geometry->kind == GEOMETRY_BOX) return vec3_mul(signs, geometry->half_size);
    if (geometry->kind == GEOMETRY_CYLINDER) direction.y = 0;
    Vec3 end = {0, signs.y * geometry->half_length, 0};
    return vec3_add_scaled(end, vec3_normalize_or(direction, (Vec3){1, 0, 0}), geometry->radius);
}
