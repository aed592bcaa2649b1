// A ray, or a box that moves in a line, in a geometry's frame: where it is inside a solid, and which triangles
// of a surface it passes.
#pragma once

#include "sim/geometry/geometry.h"

// Of a size or a coordinate: more than rounding to floats can take away.
#define PATH_PADDING 1e-6F

// A box that goes from `origin` to origin + length * direction, in a geometry's frame.
typedef struct LocalPath {
    DVec3 origin, direction;
    double length;
    Bounds box; // about the origin; all zeros for a ray
} LocalPath;

// The stretch of a line that lies in a solid, and the normal where it enters. Empty when exit < entry.
typedef struct PathSpan {
    double entry, exit;
    DVec3 normal;
} PathSpan;

#define PATH_WHOLE_LINE ((PathSpan){-(double)INFINITY, (double)INFINITY, {0, 1, 0}})

// Keeps what lies where dot(normal, point) <= offset.
void path_clip_to_plane(PathSpan *span, const LocalPath *path, DVec3 normal, double offset);
// Keeps the stretch on which the path's box meets another.
void path_clip_to_box(PathSpan *span, const LocalPath *path, Bounds box);

// Returns the length of the path beyond which nothing more is wanted.
typedef double TriangleVisitor(void *context, const DVec3 corners[3]);
// Visits the triangles of a mesh or heightfield that the path may meet, roughly the nearest first.
void path_walk_surface(const Geometry *surface, const LocalPath *path, Isa isa, TriangleVisitor *visit,
                       void *context);

// The stretch of a path that is near the surface.
typedef struct SurfaceWalk {
    LocalPath path;
    double entry, exit;
    const Geometry *surface;
    TriangleVisitor *visit;
    void *context;
} SurfaceWalk;
