#include "sim/geometry/shapes/round.h"

Geometry geometry_cylinder(float radius, float half_length) {
    return (Geometry){.kind = GEOMETRY_CYLINDER,
                      .radius = radius,
                      .half_length = half_length,
                      .bounds = centred_bounds((Vec3){radius, half_length, radius}),
                      .reach = vec3_length((Vec3){radius, half_length, 0}),
                      .thickness = float_min(radius, half_length)};
}

static Bounds cylinder_bounds(const Geometry *cylinder, Quat orientation) {
    Mat3 m = mat3_from_quat(orientation);
    Vec3 shaft = vec3_scale(vec3_abs(m.y), cylinder->half_length);
    Vec3 squares = vec3_add(vec3_mul(m.x, m.x), vec3_mul(m.z, m.z));
    Vec3 disc = {sqrtf(squares.x), sqrtf(squares.y), sqrtf(squares.z)};
    return centred_bounds(vec3_add_scaled(shaft, disc, cylinder->radius));
}

static bool cylinder_tessellate(Tessellation *mesh, const Geometry *cylinder, TessellateOptions options) {
    float r = cylinder->radius, h = cylinder->half_length;
    const OutlineRing rings[] = {{0, h, 0, 1, true},   {r, h, 0, 1, false},  {r, h, 1, 0, true},
                                 {r, -h, 1, 0, false}, {r, -h, 0, -1, true}, {0, -h, 0, -1, false}};
    return round_tessellate_rings(mesh, rings, COUNT_OF(rings), options.segments);
}

static MassProperties cylinder_mass(const Geometry *cylinder, double density) {
    return round_mass(cylinder, density, false);
}

static UnitScale cylinder_unit_scale(const Geometry *cylinder) {
    return (UnitScale){{cylinder->radius, cylinder->half_length, cylinder->radius}, 0};
}

static Vec3 cylinder_support(const Geometry *cylinder, Vec3 direction) {
    return round_support(cylinder, (Vec3){direction.x, 0, direction.z}, direction.y);
}

// A rim rounded to floats would be rough, and the search for a distance would stall on it.
static DVec3 cylinder_precise_support(const Geometry *cylinder, DVec3 direction) {
    double across = sqrt(direction.x * direction.x + direction.z * direction.z);
    double scale = across > 0 ? (double)cylinder->radius / across : 0, end = (double)cylinder->half_length;
    return (DVec3){direction.x * scale, direction.y < 0 ? -end : end, direction.z * scale};
}

// Round its rim. A direction that is nearly its axis has a whole cap, and no one point.
static Vec3 cylinder_roll(const Geometry *cylinder, Vec3 point, Vec3 direction) {
    const float least_sine = 0.1F;
    float sine = sqrtf(direction.x * direction.x + direction.z * direction.z);
    if (sine < least_sine) return point;
    return (Vec3){direction.x * cylinder->radius / sine, point.y, direction.z * cylinder->radius / sine};
}

const GeometryOperations CYLINDER_OPERATIONS = {
    .name = "cylinder",
    .family = FAMILY_CYLINDER,
    .bounds = cylinder_bounds,
    .tessellate = cylinder_tessellate,
    .mass = cylinder_mass,
    .unit_scale = cylinder_unit_scale,
    .support = cylinder_support,
    .precise_support = cylinder_precise_support,
    .roll = cylinder_roll,
    .ray_span = round_shaft_span,
};
