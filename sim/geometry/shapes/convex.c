// A convex hull, as ../hull.c cooks it.
#include <assert.h>

#include "sim/geometry/mass.h"
#include "sim/geometry/operations.h"

static Bounds convex_bounds(const Geometry *convex, Quat orientation) {
    Mat3 rotation = mat3_from_quat(orientation);
    const Hull *hull = convex->hull;
    if (hull->vertex_count > GEOMETRY_TIGHT_VERTICES) {
        Bounds box = bounds_moved(convex->bounds, rotation, (Vec3){0, 0, 0});
        return (Bounds){vec3_max(box.low, vec3_splat(-convex->reach)),
                        vec3_min(box.high, vec3_splat(convex->reach))};
    }
    Bounds box = BOUNDS_EMPTY;
    for (uint32_t i = 0; i < hull->vertex_count; i++)
        box = bounds_include(box, mat3_apply(rotation, hull->vertices[i]));
    return box;
}

static bool convex_tessellate(Tessellation *mesh, const Geometry *convex, TessellateOptions options) {
    (void)options;
    const Hull *hull = convex->hull;
    if (!tessellation_start(mesh, hull->corner_count, hull->corner_count)) return false;
    for (uint32_t f = 0; f < hull->face_count; f++) {
        HullFace face = hull->faces[f];
        for (uint32_t i = 0; i < face.count; i++) {
            uint32_t here = tessellation_add_vertex(mesh, hull->vertices[hull->corners[face.first + i]],
                                                    vec3_normalize_or(face.normal, TESSELLATION_UP));
            if (i >= 2) tessellation_add_triangle(mesh, here - i, here - 1, here);
        }
    }
    return true;
}

static MassProperties convex_mass(const Geometry *convex, double density) {
    return volume_mass(volume_of_hull(convex->hull), density);
}

static Vec3 convex_support(const Geometry *convex, Vec3 direction) {
    const Hull *hull = convex->hull;
    uint32_t best = 0;
    float furthest = -INFINITY;
    for (uint32_t i = 0; i < hull->vertex_count; i++) {
        float along = vec3_dot(hull->vertices[i], direction);
        best = along > furthest ? i : best;
        furthest = float_max(along, furthest);
    }
    return hull->vertices[best];
}

static PathSpan convex_span(const Geometry *convex, const LocalPath *path) {
    PathSpan span = PATH_WHOLE_LINE;
    const Hull *hull = convex->hull;
    for (uint32_t i = 0; i < hull->face_count && span.entry <= span.exit; i++)
        path_clip_to_plane(&span, path, dvec3_from(hull->faces[i].normal), (double)hull->faces[i].offset);
    return span;
}

static uint32_t convex_face_count(const Geometry *convex) { return convex->hull->face_count; }

static FacePlane convex_face_plane(const Geometry *convex, uint32_t face) {
    assert(face < convex->hull->face_count);
    return (FacePlane){convex->hull->faces[face].normal, convex->hull->faces[face].offset};
}

static bool convex_visit_edges(const Geometry *convex, EdgeVisitor *visit, void *context) {
    const Hull *hull = convex->hull;
    for (const HullFace *face = hull->faces; face < hull->faces + hull->face_count; face++)
        for (uint32_t i = 0; i < face->count; i++) {
            uint32_t a = hull->corners[face->first + i], b = hull->corners[face->first + (i + 1) % face->count];
            if (a < b && !visit(context, hull->vertices[a], hull->vertices[b])) return false;
        }
    return true;
}

const GeometryOperations CONVEX_OPERATIONS = {
    .name = "convex",
    .family = FAMILY_POLYHEDRON,
    .bounds = convex_bounds,
    .tessellate = convex_tessellate,
    .mass = convex_mass,
    .support = convex_support,
    .ray_span = convex_span,
    .face_count = convex_face_count,
    .face_plane = convex_face_plane,
    .visit_edges = convex_visit_edges,
};
