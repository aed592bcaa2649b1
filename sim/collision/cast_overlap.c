// Overlaps, tested in the frame of the plane or surface if there is one.
#include "sim/collision/cast_surface.h"

void cast_scratch_free(CastScratch *scratch) { ARRAY_FREE(scratch->triangles); }

static bool convexes_touch(const ConvexShape *a, const ConvexShape *b) {
    bool cores_overlap;
    return distance_between(a, b, &cores_overlap).distance <= 0;
}

static bool touches_surface(CastScratch *scratch, const ConvexShape *shape, Bounds box,
                            const Geometry *surface) {
    scratch->triangles.count = 0;
    if (!bounds_overlap(box, surface->bounds)) return false;
    if (!geometry_triangles(surface, box, scratch->isa, &scratch->triangles)) scratch->failed = true;
    for (size_t i = 0; i < scratch->triangles.count; i++) {
        const Vec3 *corners = scratch->triangles.items[i].corners;
        ConvexShape triangle =
            distance_triangle(dvec3_from(corners[0]), dvec3_from(corners[1]), dvec3_from(corners[2]));
        if (convexes_touch(shape, &triangle)) return true;
    }
    return false;
}

// The shape and its box are in the target's frame.
static bool convex_overlaps(CastScratch *scratch, const ConvexShape *shape, Bounds box,
                            const Geometry *target) {
    DVec3 lowest = distance_support(shape, (DVec3){0, -1, 0});
    if (target->kind == GEOMETRY_PLANE) return lowest.y <= shape->radius;
    if (geometry_is_surface(target))
        return touches_surface(scratch, shape, box, target) || cast_mesh_contains(target, lowest, scratch->isa);
    ConvexShape solid = distance_shape(target, (DVec3){0}, QUAT_IDENTITY);
    return convexes_touch(shape, &solid);
}

static bool surface_touches_mesh(CastScratch *scratch, const Mesh *mesh, WorldPose pose,
                                 const Geometry *target) {
    for (uint32_t i = 0; i < mesh->triangle_count; i++) {
        ConvexShape triangle = {.point_count = 3};
        Bounds box = BOUNDS_EMPTY;
        for (int k = 0; k < 3; k++) {
            DVec3 corner = dvec3_from(mesh->vertices[mesh->triangles[i].corners[k]]);
            triangle.points[k] = dvec3_add(pose.position, quat_rotate_far(pose.orientation, corner));
            box = bounds_join(box, bounds_at(triangle.points[k], (Bounds){0}));
        }
        if (target->kind == GEOMETRY_PLANE ? box.low.y <= 0 : touches_surface(scratch, &triangle, box, target))
            return true;
    }
    return false;
}

// Where no triangles cross, one point of a surface tells whether it lies inside the other shape.
static bool lies_inside(CastScratch *scratch, PlacedShape inner, PlacedShape outer) {
    Vec3 vertex;
    if (!geometry_is_surface(inner.geometry) ||
        !geometry_operations(inner.geometry)->first_vertex(inner.geometry, &vertex))
        return false;
    DVec3 point = dvec3_add(inner.pose.position, quat_rotate_far(inner.pose.orientation, dvec3_from(vertex)));
    return cast_mesh_contains(outer.geometry, world_pose_unapply(outer.pose, point), scratch->isa);
}

bool cast_overlap(CastScratch *scratch, PlacedShape shape, PlacedShape target) {
    if (cast_is_simpler(target.geometry, shape.geometry)) {
        PlacedShape simpler = target;
        target = shape;
        shape = simpler;
    }
    WorldPose pose = {world_pose_unapply(target.pose, shape.pose.position),
                      cast_turn_within(shape.pose.orientation, target.pose.orientation)};
    Bounds box = bounds_at(pose.position, geometry_bounds(shape.geometry, pose.orientation));
    if (!bounds_overlap(box, target.geometry->bounds)) return false;
    if (shape.geometry->kind == GEOMETRY_MESH)
        return surface_touches_mesh(scratch, shape.geometry->mesh, pose, target.geometry) ||
               lies_inside(scratch, shape, target) || lies_inside(scratch, target, shape);
    if (!geometry_is_convex(shape.geometry)) return false;
    ConvexShape convex = distance_shape(shape.geometry, pose.position, pose.orientation);
    return convex_overlaps(scratch, &convex, box, target.geometry);
}
