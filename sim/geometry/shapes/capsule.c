#include "sim/geometry/shapes/round.h"

Geometry geometry_capsule(float radius, float half_length) {
    return (Geometry){.kind = GEOMETRY_CAPSULE,
                      .radius = radius,
                      .half_length = half_length,
                      .bounds = centred_bounds((Vec3){radius, half_length + radius, radius}),
                      .reach = half_length + radius,
                      .thickness = radius};
}

static Bounds capsule_bounds(const Geometry *capsule, Quat orientation) {
    Vec3 shaft = vec3_scale(vec3_abs(mat3_from_quat(orientation).y), capsule->half_length);
    return bounds_grow(centred_bounds(shaft), capsule->radius);
}

static bool capsule_tessellate(Tessellation *mesh, const Geometry *capsule, TessellateOptions options) {
    return round_tessellate_capsule(mesh, capsule->radius, capsule->half_length, options.segments);
}

static MassProperties capsule_mass(const Geometry *capsule, double density) {
    return round_mass(capsule, density, true);
}

static UnitScale capsule_unit_scale(const Geometry *capsule) {
    return (UnitScale){vec3_splat(capsule->radius), capsule->half_length - capsule->radius};
}

static Vec3 capsule_support(const Geometry *capsule, Vec3 direction) {
    return round_support(capsule, direction, direction.y);
}

static PathSpan capsule_span(const Geometry *capsule, const LocalPath *path) {
    PathSpan span = round_shaft_span(capsule, path);
    for (int side = -1; side <= 1; side += 2) {
        DVec3 center = {0, side * (double)capsule->half_length, 0};
        PathSpan cap = round_span(dvec3_sub(path->origin, center), path->direction, (double)capsule->radius);
        if (span.entry > span.exit) span = cap;
        if (cap.entry < span.entry) span = (PathSpan){cap.entry, span.exit, cap.normal};
        if (cap.exit > span.exit) span.exit = cap.exit;
    }
    return span;
}

const GeometryOperations CAPSULE_OPERATIONS = {
    .name = "capsule",
    .family = FAMILY_ROUND,
    .bounds = capsule_bounds,
    .tessellate = capsule_tessellate,
    .mass = capsule_mass,
    .unit_scale = capsule_unit_scale,
    .support = capsule_support,
    .roll = round_roll,
    .ray_span = capsule_span,
};
