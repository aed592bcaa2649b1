// The table of shapes, and the questions that go through it.
#include <assert.h>

#include "sim/geometry/operations.h"

enum { DEFAULT_SEGMENTS = 32, FEWEST_SEGMENTS = 4 };

const GeometryOperations *const GEOMETRY_OPERATIONS[GEOMETRY_KIND_COUNT] = {
    [GEOMETRY_SPHERE] = &SPHERE_OPERATIONS, [GEOMETRY_CAPSULE] = &CAPSULE_OPERATIONS,
    [GEOMETRY_BOX] = &BOX_OPERATIONS,       [GEOMETRY_CYLINDER] = &CYLINDER_OPERATIONS,
    [GEOMETRY_CONVEX] = &CONVEX_OPERATIONS, [GEOMETRY_PLANE] = &PLANE_OPERATIONS,
    [GEOMETRY_MESH] = &MESH_OPERATIONS,     [GEOMETRY_HEIGHTFIELD] = &HEIGHTFIELD_OPERATIONS,
};

Bounds geometry_bounds(const Geometry *geometry, Quat orientation) {
    return geometry_operations(geometry)->bounds(geometry, orientation);
}

Bounds geometry_loose_bounds(const Geometry *geometry, Quat orientation) {
    return bounds_moved(geometry->bounds, mat3_from_quat(orientation), (Vec3){0, 0, 0});
}

Vec3 geometry_support(const Geometry *geometry, Vec3 direction) {
    assert(geometry_is_convex(geometry));
    return geometry_operations(geometry)->support(geometry, direction);
}

MassProperties geometry_mass(const Geometry *geometry, float density) {
    const GeometryOperations *operations = geometry_operations(geometry);
    return operations->mass ? operations->mass(geometry, (double)density) : (MassProperties){0};
}

bool geometry_triangles(const Geometry *geometry, Bounds box, Isa isa, SurfaceTriangleArray *found) {
    assert(geometry_is_surface(geometry));
    return geometry_operations(geometry)->triangles(geometry, box, isa, found);
}

bool tessellate_geometry(Tessellation *result, const Geometry *geometry, TessellateOptions options) {
    if (!options.segments) options.segments = DEFAULT_SEGMENTS;
    if (options.segments < FEWEST_SEGMENTS) options.segments = FEWEST_SEGMENTS;
    return geometry_operations(geometry)->tessellate(result, geometry, options);
}

Vec3 geometry_roll(const Geometry *geometry, Pose pose, Vec3 point, Vec3 direction) {
    const GeometryOperations *operations = geometry_operations(geometry);
    if (!operations->roll) return point;
    Vec3 own = quat_unrotate(pose.orientation, vec3_sub(point, pose.position)),
         rolled = operations->roll(geometry, own, quat_unrotate(pose.orientation, direction));
    return vec3_add(point, quat_rotate(pose.orientation, vec3_sub(rolled, own)));
}
