// Sweeps. The distance between convex shapes is convex along a straight path, so Newton's method closes on the
// first touch from the near side.
#include <assert.h>

#include "sim/collision/cast_surface.h"

enum { MOST_ROUNDS = 64 };
// The search ends at this share of the shape's reach from the target, where the normal is still well defined.
#define LAST_GAP 1e-6
#define PARALLEL 1e-9
#define GLANCING 1e-3

typedef struct ShapeSweep {
    LocalPath path;
    ConvexShape shape;
    double last_gap;
    LocalHit hit;
} ShapeSweep;

static ConvexShape shape_at(const ShapeSweep *sweep, double distance) {
    ConvexShape shape = sweep->shape;
    DVec3 travel = dvec3_scale(sweep->path.direction, distance);
    shape.position = dvec3_add(shape.position, travel);
    for (uint32_t i = 0; i < shape.point_count; i++) shape.points[i] = dvec3_add(shape.points[i], travel);
    return shape;
}

// Keeps the hit if it is the nearest so far.
static void sweep_convex(ShapeSweep *sweep, const ConvexShape *target) {
    LocalHit hit = {.found = true, .inside = true};
    double distance = 0;
    for (int round = 0; round < MOST_ROUNDS; round++) {
        ConvexShape shape = shape_at(sweep, distance);
        bool overlap;
        Separation gap = distance_between(&shape, target, &overlap);
        if (overlap || gap.distance <= 0) break;
        double closing = dvec3_dot(gap.normal, sweep->path.direction);
        if (closing <= PARALLEL) return;
        double touch = distance + gap.distance / closing;
        if (touch > sweep->path.length) return;
        hit = (LocalHit){true, false, touch, gap.on_b, dvec3_scale(gap.normal, -1)};
        if (gap.distance <= 2 * sweep->last_gap && closing > GLANCING) break;
        distance = gap.distance > 2 * sweep->last_gap ? touch - sweep->last_gap / closing : touch;
    }
    if (sweep->hit.inside) return;
    sweep->hit = hit;
    sweep->path.length = hit.distance;
}

static double sweep_triangle(void *context, const DVec3 corners[3]) {
    ShapeSweep *sweep = context;
    ConvexShape triangle = distance_triangle(corners[0], corners[1], corners[2]);
    sweep_convex(sweep, &triangle);
    return sweep->hit.inside ? -1 : sweep->path.length;
}

static LocalHit sweep_plane(const ShapeSweep *sweep) {
    DVec3 lowest = distance_support(&sweep->shape, (DVec3){0, -1, 0}), direction = sweep->path.direction;
    double height = lowest.y - sweep->shape.radius;
    if (height <= 0) return (LocalHit){.found = true, .inside = true};
    if (direction.y >= 0) return (LocalHit){0};
    double distance = -height / direction.y;
    DVec3 position = {lowest.x + distance * direction.x, 0, lowest.z + distance * direction.z};
    return (LocalHit){distance <= sweep->path.length, false, distance, position, {0, 1, 0}};
}

CastHit cast_sweep(CastScratch *scratch, PlacedShape shape, Vec3 direction, float distance,
                   PlacedShape target) {
    assert(geometry_is_convex(shape.geometry));
    Quat turn = cast_turn_within(shape.pose.orientation, target.pose.orientation);
    LocalPath path = cast_local_path(shape.pose.position, direction, distance, target.pose);
    ShapeSweep sweep = {path, distance_shape(shape.geometry, path.origin, turn),
                        .last_gap = LAST_GAP * (double)shape.geometry->reach};
    if (target.geometry->kind == GEOMETRY_PLANE) {
        sweep.hit = sweep_plane(&sweep);
    } else if (!geometry_is_surface(target.geometry)) {
        ConvexShape solid = distance_shape(target.geometry, (DVec3){0}, QUAT_IDENTITY);
        sweep_convex(&sweep, &solid);
    } else if (cast_mesh_contains(target.geometry, distance_support(&sweep.shape, path.direction),
                                  scratch->isa)) {
        sweep.hit = (LocalHit){.found = true, .inside = true};
    } else {
        path.box = geometry_bounds(shape.geometry, turn);
        path_walk_surface(target.geometry, &path, scratch->isa, sweep_triangle, &sweep);
    }
    return cast_world_hit(sweep.hit, shape.pose.position, direction, target.pose);
}
