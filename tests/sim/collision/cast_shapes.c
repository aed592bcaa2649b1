#include "tests/sim/collision/cast_shapes.h"

#include <criterion/criterion.h>

enum { SAMPLES_X = 6, SAMPLES_Z = 5, RING = 6 };

// Two cones on a star.
static bool some_mesh(Geometry *geometry, uint64_t *seed, Arena *arena, Error *error) {
    Vec3 vertices[RING + 2] = {[RING] = {0, 0.6F, 0}, {0, -0.5F, 0}};
    Triangle triangles[2 * RING];
    for (uint32_t i = 0; i < RING; i++) {
        float radius = i % 2 ? some_float(seed, 0.25F, 0.4F) : 1, angle = (float)(2 * M_PI * i / RING);
        vertices[i] = (Vec3){radius * cosf(angle), 0, radius * sinf(angle)};
        triangles[i] = (Triangle){{i, RING, (i + 1) % RING}};
        triangles[RING + i] = (Triangle){{(i + 1) % RING, RING + 1, i}};
    }
    Mesh source = {
        .vertex_count = RING + 2, .triangle_count = 2 * RING, .vertices = vertices, .triangles = triangles};
    uint32_t dropped;
    return geometry_mesh(geometry, source, &dropped, arena, error);
}

static bool some_heightfield(Geometry *geometry, uint64_t *seed, Arena *arena, Error *error) {
    float *heights = arena_allocate(arena, SAMPLES_X * SAMPLES_Z, sizeof *heights);
    uint8_t *holes = arena_allocate(arena, SAMPLES_X * SAMPLES_Z, 1);
    if (!heights || !holes) return false;
    for (int i = 0; i < SAMPLES_X * SAMPLES_Z; i++) {
        heights[i] = some_float(seed, -0.4F, 0.4F);
        holes[i] = random_next(seed) % 8 == 0;
    }
    Heightfield source = {.columns = SAMPLES_X,
                          .rows = SAMPLES_Z,
                          .size_x = 4,
                          .size_z = 3.5F,
                          .heights = heights,
                          .holes = holes};
    return geometry_heightfield(geometry, source, arena, error);
}

Geometry some_geometry(uint64_t *seed, GeometryKind kind, Arena *arena) {
    Vec3 size = some_vector(seed, 0.15F, 0.8F), points[12];
    if (kind == GEOMETRY_SPHERE) return geometry_sphere(size.x);
    if (kind == GEOMETRY_CAPSULE) return geometry_capsule(size.x, size.y);
    if (kind == GEOMETRY_BOX) return geometry_box(size);
    if (kind == GEOMETRY_CYLINDER) return geometry_cylinder(size.x, size.y);
    if (kind == GEOMETRY_PLANE) return geometry_plane();
    for (size_t i = 0; i < COUNT_OF(points); i++) points[i] = some_vector(seed, -0.6F, 0.8F);
    Geometry geometry = {0};
    Error error = {0};
    bool made = kind == GEOMETRY_CONVEX ? geometry_convex(&geometry, points, COUNT_OF(points), arena, &error)
                : kind == GEOMETRY_MESH ? some_mesh(&geometry, seed, arena, &error)
                                        : some_heightfield(&geometry, seed, arena, &error);
    cr_assert(made, "%s", error_message(&error));
    return geometry;
}

PlacedShape some_placing(uint64_t *seed, const Geometry *geometry, DVec3 near, float spread) {
    DVec3 position = dvec3_offset(near, some_grid_vector(seed, -spread, spread));
    return (PlacedShape){geometry, {position, some_rotation(seed)}};
}

static void add_piece(PieceArray *pieces, ConvexShape piece) {
    if (!ARRAY_PUSH(*pieces, piece)) cr_assert_fail("no memory");
}

PieceArray slow_pieces(PlacedShape shape, DVec3 origin) {
    static Geometry ground;
    PieceArray pieces = {0};
    DVec3 position = dvec3_sub(shape.pose.position, origin);
    Quat turn = shape.pose.orientation;
    if (shape.geometry->kind == GEOMETRY_PLANE) {
        ground = geometry_box(vec3_splat(100));
        add_piece(&pieces, distance_shape(
                               &ground, dvec3_add(position, quat_rotate_far(turn, (DVec3){0, -100, 0})), turn));
    } else if ((int)shape.geometry->kind < CONVEX_KINDS) {
        add_piece(&pieces, distance_shape(shape.geometry, position, turn));
    } else {
        SurfaceTriangleArray all = {0};
        if (!geometry_triangles(shape.geometry, bounds_grow(shape.geometry->bounds, 1), isa_fastest(), &all))
            cr_assert_fail("no memory");
        for (size_t i = 0; i < all.count; i++) {
            ConvexShape piece = {.point_count = 3};
            for (int k = 0; k < 3; k++)
                piece.points[k] =
                    dvec3_add(position, quat_rotate_far(turn, dvec3_from(all.items[i].corners[k])));
            add_piece(&pieces, piece);
        }
        ARRAY_FREE(all);
    }
    return pieces;
}

double slow_gap(PlacedShape a, PlacedShape b) {
    PieceArray first = slow_pieces(a, a.pose.position), second = slow_pieces(b, a.pose.position);
    double gap = INFINITY;
    for (size_t i = 0; i < first.count; i++)
        for (size_t k = 0; k < second.count; k++)
            gap = fmin(gap, distance_signed(&first.items[i], &second.items[k]).distance);
    ARRAY_FREE(first);
    ARRAY_FREE(second);
    return gap;
}

double slow_height(const Geometry *geometry, DVec3 point) {
    double across = hypot(point.x, point.z), beyond = fabs(point.y) - geometry->half_length, height = -INFINITY;
    switch (geometry->kind) {
    case GEOMETRY_SPHERE:
        return dvec3_length(point) - geometry->radius;
    case GEOMETRY_CAPSULE:
        return hypot(across, fmax(beyond, 0)) - geometry->radius;
    case GEOMETRY_CYLINDER:
        return fmax(across - geometry->radius, beyond);
    case GEOMETRY_BOX:
        return fmax(fabs(point.x) - geometry->half_size.x,
                    fmax(fabs(point.y) - geometry->half_size.y, fabs(point.z) - geometry->half_size.z));
    case GEOMETRY_CONVEX:
        for (const HullFace *face = geometry->hull->faces;
             face < geometry->hull->faces + geometry->hull->face_count; face++)
            height = fmax(height, dvec3_dot(dvec3_from(face->normal), point) - face->offset);
        return height;
    default:
        return point.y;
    }
}

bool slow_encloses(PlacedShape mesh, DVec3 point) {
    if (mesh.geometry->kind != GEOMETRY_MESH) return false;
    PieceArray pieces = slow_pieces(mesh, point);
    double angle = 0;
    for (size_t i = 0; i < pieces.count; i++) {
        DVec3 unit[3];
        for (int k = 0; k < 3; k++)
            unit[k] = dvec3_scale(pieces.items[i].points[k], 1 / dvec3_length(pieces.items[i].points[k]));
        angle += 2 * atan2(dvec3_dot(unit[0], dvec3_cross(unit[1], unit[2])), 1 + dvec3_dot(unit[0], unit[1]) +
                                                                                  dvec3_dot(unit[1], unit[2]) +
                                                                                  dvec3_dot(unit[2], unit[0]));
    }
    ARRAY_FREE(pieces);
    return angle > 2 * M_PI;
}
