// What each kind of shape can do. A kind is a file in shapes/, and a row of the table in geometry.c.
#pragma once

#include <assert.h>

#include "sim/geometry/path.h"
#include "sim/geometry/tessellation.h"

// Shapes that share their tests in the narrow phase and against cloth, from the simplest.
typedef enum GeometryFamily {
    FAMILY_ROUND,      // all within `radius` of a line along Y
    FAMILY_POLYHEDRON, // the narrow phase needs it to be a box, or to have a hull
    FAMILY_CYLINDER,
    FAMILY_CLOSED_MESH, // no row has this: geometry_family gives it to a mesh that bounds a volume
    FAMILY_SURFACE,
    FAMILY_PLANE,
    FAMILY_COUNT,
} GeometryFamily;

// The solid lies where dot(normal, point) <= offset.
typedef struct FacePlane {
    Vec3 normal;
    float offset;
} FacePlane;

// Returns false to stop.
typedef bool EdgeVisitor(void *context, Vec3 start, Vec3 end);

// How a shape comes from the one of its kind whose sizes are all 1.
typedef struct UnitScale {
    Vec3 scale;
    float parting; // how far its upper and lower halves then move from the middle
} UnitScale;

// All is in the geometry's own frame. What a shape does not need is NULL.
typedef struct GeometryOperations {
    const char *name;
    GeometryFamily family;

    // Every shape has these two.
    Bounds (*bounds)(const Geometry *geometry, Quat orientation);
    bool (*tessellate)(Tessellation *mesh, const Geometry *geometry, TessellateOptions options);
    // Those that may have a volume.
    MassProperties (*mass)(const Geometry *geometry, double density);
    // Those that their sizes alone describe, so that one mesh can draw them all.
    UnitScale (*unit_scale)(const Geometry *geometry);

    // Convex shapes. One whose core is curved gives its support in doubles too.
    Vec3 (*support)(const Geometry *geometry, Vec3 direction);
    DVec3 (*precise_support)(const Geometry *geometry, DVec3 direction);
    // Curved ones.
    Vec3 (*roll)(const Geometry *geometry, Vec3 point, Vec3 direction);
    // Convex shapes and the plane.
    PathSpan (*ray_span)(const Geometry *geometry, const LocalPath *ray);
    // Polyhedra and the plane.
    uint32_t (*face_count)(const Geometry *geometry);
    FacePlane (*face_plane)(const Geometry *geometry, uint32_t face);
    // Polyhedra. False if the visitor stopped it.
    bool (*visit_edges)(const Geometry *geometry, EdgeVisitor *visit, void *context);

    // Surfaces: the work of geometry_triangles and path_walk_surface, and their first vertex unless a hole is
    // there.
    bool (*triangles)(const Geometry *geometry, Bounds box, Isa isa, SurfaceTriangleArray *found);
    void (*walk_path)(SurfaceWalk *walk, Isa isa);
    bool (*first_vertex)(const Geometry *geometry, Vec3 *vertex);
} GeometryOperations;

extern const GeometryOperations SPHERE_OPERATIONS, CAPSULE_OPERATIONS, BOX_OPERATIONS, CYLINDER_OPERATIONS,
    CONVEX_OPERATIONS, PLANE_OPERATIONS, MESH_OPERATIONS, HEIGHTFIELD_OPERATIONS;
extern const GeometryOperations *const GEOMETRY_OPERATIONS[GEOMETRY_KIND_COUNT];

static inline const GeometryOperations *geometry_operations(const Geometry *geometry) {
    assert(geometry->kind < GEOMETRY_KIND_COUNT);
    return GEOMETRY_OPERATIONS[geometry->kind];
}

static inline GeometryFamily geometry_family(const Geometry *geometry) {
    return geometry->mesh && geometry->mesh->closed ? FAMILY_CLOSED_MESH
                                                    : geometry_operations(geometry)->family;
}

static inline bool geometry_is_round(const Geometry *geometry) {
    return geometry_operations(geometry)->family == FAMILY_ROUND;
}

// A plane does not count: it has no point that is furthest along a direction.
static inline bool geometry_is_convex(const Geometry *geometry) {
    return geometry_operations(geometry)->family <= FAMILY_CYLINDER;
}

// Made of triangles, whether closed or not.
static inline bool geometry_is_surface(const Geometry *geometry) {
    return geometry_operations(geometry)->family == FAMILY_SURFACE;
}

// For the shapes' own files.
static inline Bounds centred_bounds(Vec3 half) { return (Bounds){vec3_negate(half), half}; }
// The box around the geometry's own box once that is turned.
Bounds geometry_loose_bounds(const Geometry *geometry, Quat orientation);
