#include "sim/geometry/shapes/round.h"

#include "sim/geometry/mass.h"
#include "sim/math/functions.h"

MassProperties round_mass(const Geometry *geometry, double density, bool capped) {
    double r = (double)geometry->radius, h = (double)geometry->half_length;
    double shaft = density * MATH_PI * r * r * 2 * h;
    double caps = capped ? density * MATH_PI * r * r * r * 4 / 3 : 0;
    double across = shaft * (r * r / 4 + h * h / 3) + caps * (r * r * 2 / 5 + h * h + h * r * 3 / 4);
    return mass_centred(shaft + caps, (DVec3){across, shaft * r * r / 2 + caps * (r * r * 2 / 5), across});
}

// Going through the nearest point keeps a distant origin exact.
PathSpan round_span(DVec3 origin, DVec3 direction, double radius) {
    double rate = dvec3_dot(direction, direction), middle = rate > 0 ? -dvec3_dot(origin, direction) / rate : 0;
    DVec3 nearest = dvec3_add(origin, dvec3_scale(direction, middle));
    double room = radius * radius - dvec3_dot(nearest, nearest);
    if (room < 0) return (PathSpan){(double)INFINITY, -(double)INFINITY, {0, 1, 0}};
    if (rate == 0) return PATH_WHOLE_LINE;
    double half = sqrt(room / rate);
    return (PathSpan){middle - half, middle + half,
                      dvec3_scale(dvec3_sub(nearest, dvec3_scale(direction, half)), 1 / radius)};
}

PathSpan round_shaft_span(const Geometry *geometry, const LocalPath *path) {
    PathSpan span = round_span((DVec3){path->origin.x, 0, path->origin.z},
                               (DVec3){path->direction.x, 0, path->direction.z}, (double)geometry->radius);
    path_clip_to_plane(&span, path, (DVec3){0, 1, 0}, (double)geometry->half_length);
    path_clip_to_plane(&span, path, (DVec3){0, -1, 0}, (double)geometry->half_length);
    return span;
}

bool round_tessellate_rings(Tessellation *mesh, const OutlineRing *rings, uint32_t count, uint32_t segments) {
    if (!tessellation_start(mesh, (size_t)count * segments, 2 * (size_t)count * segments)) return false;
    for (uint32_t r = 0; r < count; r++) {
        OutlineRing ring = rings[r];
        for (uint32_t s = 0; s < segments; s++) {
            SineCosine turn = math_sine_cosine_degrees(360.0 * s / segments);
            Vec3 out = {(float)turn.sine, 0, (float)turn.cosine};
            uint32_t here = tessellation_add_vertex(
                mesh, vec3_add_scaled(vec3_scale(TESSELLATION_UP, ring.height), out, ring.radius),
                vec3_add_scaled(vec3_scale(TESSELLATION_UP, ring.upward), out, ring.outward));
            uint32_t next = r * segments + (s + 1) % segments;
            if (r == 0 || ring.starts_face) continue;
            if (ring.radius > 0) tessellation_add_triangle(mesh, here - segments, here, next);
            if (rings[r - 1].radius > 0)
                tessellation_add_triangle(mesh, here - segments, next, next - segments);
        }
    }
    return true;
}

bool round_tessellate_capsule(Tessellation *mesh, float radius, float half_length, uint32_t segments) {
    uint32_t quarter = (segments + 3) / 4, count = 0;
    OutlineRing *rings = memory_allocate(2 * ((size_t)quarter + 1), sizeof *rings);
    if (!rings) return false;
    for (uint32_t half = 0; half < 2; half++)
        for (uint32_t i = half && half_length == 0; i <= quarter; i++) {
            SineCosine tilt = math_sine_cosine_degrees(90.0 * (half * quarter + i) / quarter);
            float outward = (float)tilt.sine, upward = (float)tilt.cosine;
            rings[count++] =
                (OutlineRing){radius * outward, radius * upward + (half ? -half_length : half_length), outward,
                              upward, false};
        }
    bool added = round_tessellate_rings(mesh, rings, count, segments);
    free(rings);
    return added;
}

Vec3 round_roll(const Geometry *geometry, Vec3 point, Vec3 direction) {
    Vec3 core = {0, float_clamp(point.y, -geometry->half_length, geometry->half_length), 0};
    return vec3_add_scaled(core, direction, geometry->radius);
}
