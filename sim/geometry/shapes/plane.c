#include "sim/geometry/operations.h"

Geometry geometry_plane(void) {
    Bounds below = centred_bounds(vec3_splat(GEOMETRY_PLANE_REACH));
    below.high.y = 0;
    return (Geometry){.kind = GEOMETRY_PLANE,
                      .bounds = below,
                      .reach = GEOMETRY_PLANE_REACH,
                      .thickness = GEOMETRY_PLANE_REACH};
}

// Only a plane that faces exactly along an axis has a side to its box.
static Bounds plane_bounds(const Geometry *plane, Quat orientation) {
    (void)plane;
    Vec3 normal = mat3_from_quat(orientation).y;
    Bounds box = centred_bounds(vec3_splat(GEOMETRY_PLANE_REACH));
    if (normal.y == 0 && normal.z == 0) *(normal.x > 0 ? &box.high.x : &box.low.x) = 0;
    if (normal.z == 0 && normal.x == 0) *(normal.y > 0 ? &box.high.y : &box.low.y) = 0;
    if (normal.x == 0 && normal.y == 0) *(normal.z > 0 ? &box.high.z : &box.low.z) = 0;
    return box;
}

static bool plane_tessellate(Tessellation *mesh, const Geometry *plane, TessellateOptions options) {
    (void)plane;
    float half = options.plane_half_size;
    if (!tessellation_start(mesh, 4, 2)) return false;
    tessellation_add_rectangle(mesh, (Vec3){options.plane_center.x, 0, options.plane_center.z},
                               (Vec3){0, 0, half}, (Vec3){half, 0, 0}, TESSELLATION_UP);
    return true;
}

static UnitScale plane_unit_scale(const Geometry *plane) {
    (void)plane;
    return (UnitScale){vec3_splat(1), 0};
}

static PathSpan plane_span(const Geometry *plane, const LocalPath *path) {
    (void)plane;
    PathSpan span = PATH_WHOLE_LINE;
    path_clip_to_plane(&span, path, (DVec3){0, 1, 0}, 0);
    return span;
}

static uint32_t plane_face_count(const Geometry *plane) {
    (void)plane;
    return 1;
}

static FacePlane plane_face_plane(const Geometry *plane, uint32_t face) {
    (void)plane;
    (void)face;
    return (FacePlane){{0, 1, 0}, 0};
}

const GeometryOperations PLANE_OPERATIONS = {
    .name = "plane",
    .family = FAMILY_PLANE,
    .bounds = plane_bounds,
    .tessellate = plane_tessellate,
    .unit_scale = plane_unit_scale,
    .ray_span = plane_span,
    .face_count = plane_face_count,
    .face_plane = plane_face_plane,
};
