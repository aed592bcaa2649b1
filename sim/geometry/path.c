#include "sim/geometry/path.h"

#include <assert.h>

#include "sim/geometry/operations.h"

void path_clip_to_plane(PathSpan *span, const LocalPath *path, DVec3 normal, double offset) {
    double height = dvec3_dot(normal, path->origin) - offset, rate = dvec3_dot(normal, path->direction);
    if (rate == 0) {
        if (height > 0) *span = (PathSpan){(double)INFINITY, -(double)INFINITY, normal};
        return;
    }
    double crossing = -height / rate;
    if (rate > 0 && crossing < span->exit) span->exit = crossing;
    if (rate < 0 && crossing > span->entry) *span = (PathSpan){crossing, span->exit, normal};
}

void path_clip_to_box(PathSpan *span, const LocalPath *path, Bounds box) {
    DVec3 low = dvec3_sub(dvec3_from(box.low), dvec3_from(path->box.high));
    DVec3 high = dvec3_sub(dvec3_from(box.high), dvec3_from(path->box.low));
    path_clip_to_plane(span, path, (DVec3){1, 0, 0}, high.x);
    path_clip_to_plane(span, path, (DVec3){0, 1, 0}, high.y);
    path_clip_to_plane(span, path, (DVec3){0, 0, 1}, high.z);
    path_clip_to_plane(span, path, (DVec3){-1, 0, 0}, -low.x);
    path_clip_to_plane(span, path, (DVec3){0, -1, 0}, -low.y);
    path_clip_to_plane(span, path, (DVec3){0, 0, -1}, -low.z);
}

void path_walk_surface(const Geometry *surface, const LocalPath *path, Isa isa, TriangleVisitor *visit,
                       void *context) {
    assert(geometry_is_surface(surface));
    LocalPath padded = *path;
    padded.box =
        bounds_grow(path->box, PATH_PADDING * (surface->reach + vec3_distance(path->box.low, path->box.high)));
    PathSpan span = {0, path->length, {0, 1, 0}};
    path_clip_to_box(&span, &padded, surface->bounds);
    if (span.entry > span.exit) return;
    SurfaceWalk walk = {padded, span.entry, span.exit, surface, visit, context};
    geometry_operations(surface)->walk_path(&walk, isa);
}
