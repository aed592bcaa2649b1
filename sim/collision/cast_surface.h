// What the casts share: going into a target's frame and back, and rays against its triangles.
#pragma once

#include "sim/collision/cast.h"
#include "sim/collision/distance.h"
#include "sim/geometry/operations.h"

// Whether the geometry is a closed mesh with the point, in its frame, inside.
bool cast_mesh_contains(const Geometry *geometry, DVec3 point, Isa isa);

// How far a ray goes before it meets a triangle from either side; 0 if it meets none.
double cast_surface_distance(const Geometry *surface, const LocalPath *path, Isa isa);

// A hit in the target's frame.
typedef struct LocalHit {
    bool found, inside;
    double distance;
    DVec3 position, normal;
} LocalHit;

LocalPath cast_local_path(DVec3 origin, Vec3 direction, float distance, WorldPose target);
CastHit cast_world_hit(LocalHit hit, DVec3 origin, Vec3 direction, WorldPose target);

// The orientation of one frame, seen from another.
static inline Quat cast_turn_within(Quat inner, Quat outer) { return quat_mul(quat_inverse(outer), inner); }

// Of two shapes the simpler is taken into the other's frame: a convex one, else the mesh with fewer triangles.
static inline bool cast_is_simpler(const Geometry *a, const Geometry *b) {
    if (geometry_is_convex(a) || geometry_is_convex(b)) return !geometry_is_convex(b);
    if (a->kind != GEOMETRY_MESH || b->kind != GEOMETRY_MESH) return a->kind == GEOMETRY_MESH;
    if (a->mesh->closed != b->mesh->closed) return a->mesh->closed;
    return a->mesh->triangle_count < b->mesh->triangle_count;
}
