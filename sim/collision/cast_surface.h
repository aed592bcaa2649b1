// What the casts share: clipping a path to a solid, and finding a surface's triangles along one.
#pragma once

#include "sim/collision/cast.h"
#include "sim/collision/distance.h"

// A box that goes from `origin` to origin + length * direction, in a geometry's frame.
typedef struct CastPath {
    DVec3 origin, direction;
    double length;
    Bounds box; // about the origin; all zeros for a ray
} CastPath;

// The stretch of a line that lies in a solid, and the normal where it enters. Empty when exit < entry.
typedef struct CastSpan {
    double entry, exit;
    DVec3 normal;
} CastSpan;

#define CAST_WHOLE_LINE ((CastSpan){-(double)INFINITY, (double)INFINITY, {0, 1, 0}})

// Keeps what lies where dot(normal, point) <= offset.
void cast_clip_to_plane(CastSpan *span, const CastPath *path, DVec3 normal, double offset);
// Keeps the stretch on which the path's box meets another.
void cast_clip_to_box(CastSpan *span, const CastPath *path, Bounds box);

// Returns the length of the path beyond which nothing more is wanted.
typedef double TriangleVisitor(void *context, const DVec3 corners[3]);
// Visits the triangles of a mesh or heightfield that the path may meet, roughly the nearest first.
void cast_walk_surface(const Geometry *surface, const CastPath *path, Isa isa, TriangleVisitor *visit,
                       void *context);

// Whether the geometry is a closed mesh with the point, in its frame, inside.
bool cast_mesh_contains(const Geometry *geometry, DVec3 point, Isa isa);

// How far a ray goes before it meets a triangle from either side; 0 if it meets none.
double cast_surface_distance(const Geometry *surface, const CastPath *path, Isa isa);

// A hit in the target's frame.
typedef struct LocalHit {
    bool found, inside;
    double distance;
    DVec3 position, normal;
} LocalHit;

CastPath cast_local_path(DVec3 origin, Vec3 direction, float distance, WorldPose target);
CastHit cast_world_hit(LocalHit hit, DVec3 origin, Vec3 direction, WorldPose target);

static inline bool cast_is_surface(const Geometry *geometry) {
    return geometry->kind == GEOMETRY_MESH || geometry->kind == GEOMETRY_HEIGHTFIELD;
}

// The orientation of one frame, seen from another.
static inline Quat cast_turn_within(Quat inner, Quat outer) { return quat_mul(quat_inverse(outer), inner); }

static inline bool cast_is_convex(const Geometry *geometry) {
    return !cast_is_surface(geometry) && geometry->kind != GEOMETRY_PLANE;
}

// Of two shapes the simpler is taken into the other's frame: a convex one, else the mesh with fewer triangles.
static inline bool cast_is_simpler(const Geometry *a, const Geometry *b) {
    if (cast_is_convex(a) || cast_is_convex(b)) return !cast_is_convex(b);
    if (a->kind != GEOMETRY_MESH || b->kind != GEOMETRY_MESH) return a->kind == GEOMETRY_MESH;
    if (a->mesh->closed != b->mesh->closed) return a->mesh->closed;
    return a->mesh->triangle_count < b->mesh->triangle_count;
}
