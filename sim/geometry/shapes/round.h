// What the shapes that are turned about the Y axis share: the sphere, the capsule and the cylinder.
#pragma once

#include "sim/geometry/operations.h"

// The point `radius` along `outwards` from the end of the axis that lies towards `up`.
static inline Vec3 round_support(const Geometry *geometry, Vec3 outwards, float up) {
    Vec3 end = {0, (up < 0 ? -1.0F : 1) * geometry->half_length, 0};
    return vec3_add_scaled(end, vec3_normalize_or(outwards, (Vec3){1, 0, 0}), geometry->radius);
}

// A cylinder, with half a ball on each end if it is `capped`.
MassProperties round_mass(const Geometry *geometry, double density, bool capped);

// Where |origin + t direction| <= radius.
PathSpan round_span(DVec3 origin, DVec3 direction, double radius);
// Where a ray is inside the cylinder of the geometry's radius and length.
PathSpan round_shaft_span(const Geometry *geometry, const LocalPath *path);

// A point of an outline that is turned about the Y axis.
typedef struct OutlineRing {
    float radius, height;
    float outward, upward; // the normal
    bool starts_face;      // it is not joined to the ring before it
} OutlineRing;

// Both replace the mesh's content, and are false when memory runs out. The rings run from the top down.
bool round_tessellate_rings(Tessellation *mesh, const OutlineRing *rings, uint32_t count, uint32_t segments);
// A sphere is a capsule of no length.
bool round_tessellate_capsule(Tessellation *mesh, float radius, float half_length, uint32_t segments);
Vec3 round_roll(const Geometry *geometry, Vec3 point, Vec3 direction);
