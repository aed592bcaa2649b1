// A friction patch: up to four contact points with one normal, and the forces that they last carried.
#pragma once

#include "sim/collision/narrow.h"
#include "sim/rigid/body.h"

// How two surfaces behave where they meet.
typedef struct Surface {
    float static_friction, dynamic_friction, restitution;
    float rolling, spinning; // the largest resisting torque for each newton of normal force, in metres
    float max_force;
    Spring spring;
    Vec3 velocity; // of a's surface
    Vec3 one_way;  // a pushes b only this way; zero for any way
} Surface;

// Floats come in rows of four for the 8-lane kernels. The patch's own axes are vec3_perpendicular(normal), the
// normal crossed with that, and the normal; its origin is the centre of pressure.
typedef struct Patch {
    _Alignas(16) Vec3 normal; // from a to b
    float static_friction;
    Vec3 arm_a; // from a's centre of mass to the origin
    float dynamic_friction;
    Vec3 arm_b;
    float restitution;
    float x[MANIFOLD_POINTS], y[MANIFOLD_POINTS];
    float separation[MANIFOLD_POINTS]; // PATCH_NO_POINT past the count
    float force[MANIFOLD_POINTS];
    Vec3 friction;    // on b: a force along the two tangents, and a torque about the normal
    float load;       // see sim/rigid/effort.h
    Vec3 drift;       // how far b has crept from its anchor, on the same three axes
    float radius;     // at which friction resists a twist
    float size, slop; // of the pair
    uint32_t count;
    uint32_t special; // whether the rows below ask for anything

    Vec3 rolling_torque;
    float rolling;
    float spinning, max_force, surface_x, surface_y;
    Spring spring;
    float unused[2];
    float impulse[MANIFOLD_POINTS]; // over the last step; kept only when something reports it
} Patch;

#define PATCH_ROW(field) (offsetof(Patch, field) / sizeof(float))
#define PATCH_NO_POINT 1e18F

// What turns a manifold into a patch.
typedef struct PatchSite {
    Vec3 origin_from_a, origin_from_b; // the manifold's origin, from each centre of mass
    float size, slop;
} PatchSite;

// Makes one patch of each manifold, and hands on the forces of the pair's `old` patches to the nearest new
// ones. The caller then gives each its surface.
void patch_build(Patch *patches, const Manifold *manifolds, uint32_t count, const Patch *old,
                 uint32_t old_count, const PatchSite *site);
void patch_set_surface(Patch *patch, const Surface *surface);
// From a's centre of mass.
Vec3 patch_point(const Patch *patch, uint32_t point);
