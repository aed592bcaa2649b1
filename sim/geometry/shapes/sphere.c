#include "sim/geometry/shapes/round.h"

Geometry geometry_sphere(float radius) {
    Geometry sphere = geometry_capsule(radius, 0);
    sphere.kind = GEOMETRY_SPHERE;
    return sphere;
}

static Bounds sphere_bounds(const Geometry *sphere, Quat orientation) {
    (void)orientation;
    return sphere->bounds;
}

static bool sphere_tessellate(Tessellation *mesh, const Geometry *sphere, TessellateOptions options) {
    return round_tessellate_capsule(mesh, sphere->radius, 0, options.segments);
}

static MassProperties sphere_mass(const Geometry *sphere, double density) {
    return round_mass(sphere, density, true);
}

static UnitScale sphere_unit_scale(const Geometry *sphere) {
    return (UnitScale){vec3_splat(sphere->radius), 0};
}

static Vec3 sphere_support(const Geometry *sphere, Vec3 direction) {
    return round_support(sphere, direction, direction.y);
}

static PathSpan sphere_span(const Geometry *sphere, const LocalPath *path) {
    return round_span(path->origin, path->direction, (double)sphere->radius);
}

const GeometryOperations SPHERE_OPERATIONS = {
    .name = "sphere",
    .family = FAMILY_ROUND,
    .bounds = sphere_bounds,
    .tessellate = sphere_tessellate,
    .mass = sphere_mass,
    .unit_scale = sphere_unit_scale,
    .support = sphere_support,
    .roll = round_roll,
    .ray_span = sphere_span,
};
