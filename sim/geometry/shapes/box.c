#include <assert.h>

#include "sim/geometry/mass.h"
#include "sim/geometry/operations.h"

enum { BOX_FACES = 6 };

Geometry geometry_box(Vec3 half_size) {
    return (Geometry){.kind = GEOMETRY_BOX,
                      .half_size = half_size,
                      .bounds = centred_bounds(half_size),
                      .reach = vec3_length(half_size),
                      .thickness = vec3_smallest(half_size)};
}

static bool box_tessellate(Tessellation *mesh, const Geometry *box, TessellateOptions options) {
    (void)options;
    static const Vec3 AXES[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    Vec3 size = box->half_size;
    if (!tessellation_start(mesh, 4 * BOX_FACES, 2 * BOX_FACES)) return false;
    for (size_t face = 0; face < BOX_FACES; face++) {
        float side = face % 2 ? -1 : 1;
        Vec3 normal = vec3_scale(AXES[face / 2], side), u = vec3_scale(AXES[(face / 2 + 1) % 3], side);
        tessellation_add_rectangle(mesh, vec3_mul(normal, size), vec3_mul(u, size),
                                   vec3_mul(AXES[(face / 2 + 2) % 3], size), normal);
    }
    return true;
}

static MassProperties box_mass(const Geometry *box, double density) {
    DVec3 half = dvec3_from(box->half_size), s = {half.x * half.x, half.y * half.y, half.z * half.z};
    double mass = density * 8 * half.x * half.y * half.z;
    return mass_centred(mass, dvec3_scale((DVec3){s.y + s.z, s.z + s.x, s.x + s.y}, mass / 3));
}

static UnitScale box_unit_scale(const Geometry *box) { return (UnitScale){box->half_size, 0}; }

static Vec3 box_support(const Geometry *box, Vec3 direction) {
    Vec3 signs = {direction.x < 0 ? -1.0F : 1, direction.y < 0 ? -1.0F : 1, direction.z < 0 ? -1.0F : 1};
    return vec3_mul(signs, box->half_size);
}

static PathSpan box_span(const Geometry *box, const LocalPath *path) {
    PathSpan span = PATH_WHOLE_LINE;
    path_clip_to_box(&span, path, (Bounds){vec3_negate(box->half_size), box->half_size});
    return span;
}

static uint32_t box_face_count(const Geometry *box) {
    (void)box;
    return BOX_FACES;
}

static FacePlane box_face_plane(const Geometry *box, uint32_t face) {
    static const Vec3 NORMALS[BOX_FACES] = {{1, 0, 0},  {-1, 0, 0}, {0, 1, 0},
                                            {0, -1, 0}, {0, 0, 1},  {0, 0, -1}};
    assert(face < BOX_FACES);
    return (FacePlane){NORMALS[face], vec3_component(box->half_size, (int)face / 2)};
}

static Vec3 box_corner(Vec3 half, int corner) {
    return (Vec3){corner & 1 ? half.x : -half.x, corner & 2 ? half.y : -half.y, corner & 4 ? half.z : -half.z};
}

static bool box_visit_edges(const Geometry *box, EdgeVisitor *visit, void *context) {
    Vec3 half = box->half_size;
    for (int corner = 0; corner < 8; corner++)
        for (int axis = 1; axis < 8; axis *= 2)
            if (!(corner & axis) && !visit(context, box_corner(half, corner), box_corner(half, corner | axis)))
                return false;
    return true;
}

const GeometryOperations BOX_OPERATIONS = {
    .name = "box",
    .family = FAMILY_POLYHEDRON,
    .bounds = geometry_loose_bounds,
    .tessellate = box_tessellate,
    .mass = box_mass,
    .unit_scale = box_unit_scale,
    .support = box_support,
    .ray_span = box_span,
    .face_count = box_face_count,
    .face_plane = box_face_plane,
    .visit_edges = box_visit_edges,
};
