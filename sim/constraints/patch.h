// A friction patch: up to four contact points with one normal, and the forces that they last carried.
#pragma once

#include "sim/collision/narrow.h"
#include "sim/constraints/body.h"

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
    float load;       // see Constraint
    Vec3 drift;       // how far b has crept from its anchor, on the same three axes
    float radius;     // at which friction resists a twist
    float size, slop; // of the pair
    uint32_t count;
    uint32_t special; // whether the rows below ask for anything

    float rounding_a, rounding_b; // see PatchSite
    float strain_energy;          // see Constraint
    float steady_force;  // the lesser of those that its last stride began and ended with: a blow is not in both
    float elastic_force; // what its overlap has earned by growing: see contact_prepare_wide.c
    float strained;      // the substeps for which it has given all that this allows
    float slipped;       // how far its anchor has been dragged, in strides one after another
    float preloading;    // see PRELOADED

    Vec3 rolling_torque;
    float rolling;
    float spinning, max_force, surface_x, surface_y;
    Spring spring;
    float lean_x, lean_y; // the last stride's force on b along the tangents of now: see patch_catch_up
    float preload[MANIFOLD_POINTS];  // the force of its springs at no overlap: see contact_prepare_wide.c
    float impulse[MANIFOLD_POINTS];  // over the last stride; kept only when something reports it
    float share;                     // of a rule's spring and largest force: see soft_contacts.h
    float spoke_x, spoke_y, padding; // see PatchSite
} Patch;

#define PATCH_ROW(field) (offsetof(Patch, field) / sizeof(float))
#define PATCH_NO_POINT 1e18F

static inline Mat3 patch_axes(Vec3 normal) {
    Vec3 tangent = vec3_perpendicular(normal);
    return (Mat3){tangent, vec3_cross(normal, tangent), normal};
}

static inline float patch_least_gap(const Patch *patch) {
    return float_min(float_min(patch->separation[0], patch->separation[1]),
                     float_min(patch->separation[2], patch->separation[3]));
}

// Whether a rule lets it overlap.
static inline bool patch_is_soft(const Patch *patch) {
    return patch->special && (spring_is_set(patch->spring) || patch->max_force < INFINITY);
}

// An old patch whose normal is further off than this (about 45 degrees) says nothing about a new one.
#define PATCH_HEIR_COSINE 0.7F

// Where a manifold is, and its pair's tolerances. Three rows.
typedef struct PatchSite {
    Vec3 origin_from_a; // the manifold's origin, from a's centre of mass
    float size;
    Vec3 origin_from_b;
    float slop;
    // A contact moves with the point that lies this deep under each surface: a ball's centre, or a corner.
    // On a rim it is minus the radius, and the first point is at the end of a spoke.
    float rounding_a, rounding_b;
    float spoke_x, spoke_y; // the direction of that, along the tangents
} PatchSite;

// Under even pressure, the mean distance from the centre of a square or a line is about the first share of its
// corners', and that of a disc the second of its rim's.
#define PATCH_SQUARE_SHARE 0.54F
#define PATCH_DISC_SHARE 0.667F

// All that most surfaces have. One row.
typedef struct PatchGrip {
    float static_friction, dynamic_friction, restitution;
    float radius_share; // friction resists a twist at this share of four points' distance from their centre
} PatchGrip;

// What turns a manifold into a patch.
typedef struct PatchOrder {
    PatchSite site;
    PatchGrip grip;
    uint32_t manifold;
    Patch *patch;
    const Patch *old; // those that hand their forces on to it; they may be where no other order writes
    uint32_t old_count;
} PatchOrder;

WIDE_DECLARE(void, patch_build, (const PatchOrder *orders, size_t count, const Manifold *manifolds));
// Shares a pair's old patches among the nearest of its orders, which get copies at `copies`. Returns their end.
Patch *patch_bequeath(PatchOrder *orders, uint32_t count, const Manifold *manifolds, const Patch *old,
                      uint32_t old_count, Patch *copies);
// Whether a surface has more than a grip, and so must be given to its patches once they are built.
bool patch_is_special(const Surface *surface);
void patch_set_special(Patch *patch, const Surface *surface);
// A round body's contact has pushed along the normal that it had at the start of a stride, while that turned.
// This adds what the trapezoidal rule has more, without which a ball in a bowl would climb. It does so once.
void patch_catch_up(Patch *patch, Body *a, Body *b, float stride);
// From a's centre of mass.
Vec3 patch_point(const Patch *patch, uint32_t point);
// Lists those that have a force, from an origin that is given likewise, and returns their count.
uint32_t patch_bearing_points(const Patch *patch, Vec3 origin, Vec3 points[MANIFOLD_POINTS]);
