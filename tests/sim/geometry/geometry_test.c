#include <criterion/criterion.h>

#include "sim/geometry/geometry.h"
#include "sim/geometry/operations.h"
#include "tests/sim/collision/random_shapes.h"

static Arena arena;
static Error error;

static void release(void) {
    arena_free(&arena);
    error_clear(&error);
}

TestSuite(geometry_cooking, .fini = release);

static Geometry hull_of(const Vec3 *points, size_t count) {
    Geometry geometry;
    cr_assert(geometry_convex(&geometry, points, count, &arena, &error), "%s", error_message(&error));
    return geometry;
}

static bool contains(const Geometry *shape, Vec3 p, float slack) {
    float across = p.x * p.x + p.z * p.z, beyond = float_max(fabsf(p.y) - shape->half_length, 0);
    if (shape->kind == GEOMETRY_BOX) return bounds_contain(shape->bounds, (Bounds){p, p});
    if (shape->kind == GEOMETRY_CYLINDER && beyond > 0) return false;
    if (!shape->hull) return across + beyond * beyond <= shape->radius * shape->radius;
    for (uint32_t i = 0; i < shape->hull->face_count; i++)
        if (vec3_dot(shape->hull->faces[i].normal, p) > shape->hull->faces[i].offset + slack) return false;
    return true;
}

// Adds up the small cubes whose centres are inside.
static MassProperties count_cubes(const Geometry *shape, float density) {
    enum { STEPS = 60 };
    Vec3 cell = vec3_scale(vec3_sub(shape->bounds.high, shape->bounds.low), 1.0F / STEPS);
    MassProperties sum = {0}, cube = {.mass = density * cell.x * cell.y * cell.z};
    for (int z = 0; z < STEPS; z++) {
        MassProperties layer = {0};
        for (int y = 0; y < STEPS; y++)
            for (int x = 0; x < STEPS; x++) {
                Vec3 p = vec3_add(shape->bounds.low,
                                  vec3_mul(cell, (Vec3){(float)x + 0.5F, (float)y + 0.5F, (float)z + 0.5F}));
                if (contains(shape, p, 0)) layer = geometry_mass_add(layer, cube, (Pose){p, QUAT_IDENTITY});
            }
        sum = geometry_mass_add(sum, layer, (Pose){{0}, QUAT_IDENTITY});
    }
    return sum;
}

static void expect_same_mass(MassProperties found, MassProperties wanted, float share) {
    float moment = wanted.inertia.x.x + wanted.inertia.y.y + wanted.inertia.z.z;
    Mat3 off = mat3_add(found.inertia, mat3_scale(wanted.inertia, -1));
    cr_expect_float_eq(found.mass, wanted.mass, share * wanted.mass);
    cr_expect_leq(vec3_distance(found.center, wanted.center), share * sqrtf(moment / wanted.mass));
    cr_expect_leq(vec3_length(off.x) + vec3_length(off.y) + vec3_length(off.z), share * moment);
}

Test(geometry_cooking, mass_is_the_sum_of_small_cubes) {
    uint64_t seed = 1;
    Vec3 points[14];
    for (size_t i = 0; i < COUNT_OF(points); i++)
        points[i] = vec3_mul(some_vector(&seed, 2, 3), (Vec3){1, 2, 0.5F});
    Geometry shapes[] = {geometry_sphere(0.7F), geometry_capsule(0.3F, 0.8F), geometry_cylinder(0.9F, 0.2F),
                         geometry_box((Vec3){0.1F, 0.5F, 0.3F}), hull_of(points, COUNT_OF(points))};
    for (size_t i = 0; i < COUNT_OF(shapes); i++)
        expect_same_mass(geometry_mass(&shapes[i], 700), count_cubes(&shapes[i], 700), 0.01F);
}

Test(geometry_cooking, a_turned_and_rounded_lattice_has_the_six_faces_and_the_mass_of_its_box) {
    uint64_t seed = 2;
    for (int trial = 0; trial < 100; trial++) {
        Geometry box = geometry_box(some_vector(&seed, 0.2F, 1));
        Pose pose = {.position = some_vector(&seed, -2, 2)};
        pose.orientation = some_rotation(&seed);
        Vec3 points[125], *next = points;
        for (int z = -2; z <= 2; z++)
            for (int y = -2; y <= 2; y++)
                for (int x = -2; x <= 2; x++)
                    *next++ = pose_apply(
                        pose, vec3_mul(box.half_size, (Vec3){(float)x / 2, (float)y / 2, (float)z / 2}));
        Geometry hull = hull_of(points, COUNT_OF(points));
        cr_expect(hull.hull->vertex_count == 8 && hull.hull->face_count == 6 && hull.hull->edge_count == 12,
                  "trial %d: %u faces", trial, hull.hull->face_count);
        expect_same_mass(geometry_mass(&hull, 1),
                         geometry_mass_add((MassProperties){0}, geometry_mass(&box, 1), pose), 1e-4F);
    }
}

Test(geometry_cooking, a_hull_holds_all_its_points_and_owes_nothing_to_their_order) {
    enum { COUNT = 1500 };
    static Vec3 points[COUNT], reversed[COUNT];
    uint64_t seed = 3;
    for (int i = 0; i < COUNT; i++)
        reversed[COUNT - 1 - i] = points[i] = vec3_scale(some_direction(&seed), i % 3 ? 1 : 0.5F);
    Geometry one = hull_of(points, COUNT), other = hull_of(reversed, COUNT);
    const Hull *hull = one.hull;
    cr_expect_gt(hull->vertex_count, 990);
    cr_expect_eq(hull->vertex_count + hull->face_count, hull->edge_count + 2);
    cr_assert_eq(hull->face_count, other.hull->face_count);
    cr_expect_arr_eq(hull->faces, other.hull->faces, hull->face_count * sizeof *hull->faces);
    for (int i = 0; i < COUNT; i++) cr_expect(contains(&one, points[i], 1e-4F));
}

Test(geometry_cooking, points_a_rounding_apart_at_a_pole_are_one_vertex) {
    enum { RINGS = 8, SEGMENTS = 12 };
    Vec3 points[(RINGS + 1) * (SEGMENTS + 1)], *next = points;
    for (int ring = 0; ring <= RINGS; ring++)
        for (int segment = 0; segment <= SEGMENTS; segment++) {
            double down = M_PI * ring / RINGS, around = 2 * M_PI * segment / SEGMENTS;
            *next++ = vec3_from((DVec3){sin(down) * cos(around), cos(down), sin(down) * sin(around)});
        }
    Geometry ball = hull_of(points, COUNT_OF(points));
    cr_expect_eq(ball.hull->vertex_count, (RINGS - 1) * SEGMENTS + 2);
    cr_expect_eq(ball.hull->face_count, RINGS * SEGMENTS);
    for (size_t i = 0; i < COUNT_OF(points); i++) cr_expect(contains(&ball, points[i], 1e-6F));
}

Test(geometry_cooking, flat_and_broken_points_have_no_hull) {
    uint64_t seed = 4;
    Geometry geometry;
    Vec3 points[20];
    Quat tilt = quat_normalize((Quat){1, 2, 3, 4});
    for (size_t i = 0; i < COUNT_OF(points); i++)
        points[i] = quat_rotate(tilt, vec3_mul(some_vector(&seed, -1, 1), (Vec3){1, 0, 1}));
    cr_expect(!geometry_convex(&geometry, points, COUNT_OF(points), &arena, &error) &&
              strstr(error_message(&error), "one plane"));
    cr_expect(!geometry_convex(&geometry, points, 3, &arena, &error) &&
              strstr(error_message(&error), "4 points"));
    points[7].y = NAN;
    cr_expect(!geometry_convex(&geometry, points, COUNT_OF(points), &arena, &error) &&
              strstr(error_message(&error), "point 7"));
}

Test(geometry_cooking, turned_bounds_are_those_of_the_furthest_points) {
    uint64_t seed = 5;
    Vec3 points[9];
    for (size_t i = 0; i < COUNT_OF(points); i++) points[i] = some_vector(&seed, -1, 2);
    Geometry shapes[] = {geometry_sphere(0.7F), geometry_capsule(0.3F, 0.8F), geometry_cylinder(0.9F, 0.2F),
                         geometry_box((Vec3){0.1F, 0.5F, 0.3F}), hull_of(points, COUNT_OF(points))};
    for (size_t i = 0; i < 20 * COUNT_OF(shapes); i++) {
        const Geometry *shape = &shapes[i % COUNT_OF(shapes)];
        Quat turn = some_rotation(&seed);
        Bounds box = geometry_bounds(shape, turn);
        Vec3 right = quat_unrotate(turn, (Vec3){1, 0, 0}), down = quat_unrotate(turn, (Vec3){0, -1, 0});
        cr_expect_float_eq(box.high.x, vec3_dot(geometry_support(shape, right), right), 1e-5);
        cr_expect_float_eq(box.low.y, -vec3_dot(geometry_support(shape, down), down), 1e-5);
    }
}

// The unit cube from the origin, with a ninth vertex in the middle of the edge from 0 to 1.
static const Vec3 CUBE[] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {1, 1, 0},   {0, 0, 1},
                            {1, 0, 1}, {0, 1, 1}, {1, 1, 1}, {0.5F, 0, 0}};
static const Triangle SIDES[] = {{{0, 2, 1}}, {{1, 2, 3}}, {{4, 5, 6}}, {{5, 7, 6}}, {{0, 1, 4}}, {{1, 5, 4}},
                                 {{2, 6, 3}}, {{3, 6, 7}}, {{0, 4, 2}}, {{2, 4, 6}}, {{1, 3, 5}}, {{3, 7, 5}}};

// With a vertex of its own for each corner. The triangles in the bits of `turned` are wound backwards.
static Geometry cube_mesh(const Triangle *sides, uint32_t count, uint32_t turned, uint32_t *dropped) {
    Vec3 vertices[3 * 16];
    Triangle triangles[16];
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t k = 0; k < 3; k++)
            vertices[3 * i + k] = CUBE[sides[i].corners[turned >> i & 1 ? 2 - k : k]];
        triangles[i] = (Triangle){{3 * i, 3 * i + 1, 3 * i + 2}};
    }
    Geometry geometry;
    Mesh source = {
        .vertex_count = 3 * count, .triangle_count = count, .vertices = vertices, .triangles = triangles};
    cr_assert(geometry_mesh(&geometry, source, dropped, &arena, &error));
    return geometry;
}

static void expect_unit_cube(const Geometry *mesh) {
    Geometry box = geometry_box(vec3_splat(0.5F));
    MassProperties wanted = geometry_mass(&box, 3);
    wanted.center = vec3_splat(0.5F);
    cr_assert(mesh->mesh->closed);
    expect_same_mass(geometry_mass(mesh, 3), wanted, 1e-6F);
}

Test(geometry_cooking, a_closed_mesh_is_welded_and_wound_outwards) {
    static const uint32_t turned[] = {0, 0xfff, 0x001, 0x9b7};
    for (size_t i = 0; i < COUNT_OF(turned); i++) {
        uint32_t dropped;
        Geometry cube = cube_mesh(SIDES, COUNT_OF(SIDES), turned[i], &dropped);
        cr_expect(cube.mesh->vertex_count == 8 && dropped == 0);
        expect_unit_cube(&cube);
    }
}

Test(geometry_cooking, bad_faces_are_counted_and_a_t_junction_is_no_hole) {
    Triangle sides[15] = {[12] = {{8, 2, 1}}, {{0, 8, 1}}, {{3, 3, 5}}};
    memcpy(sides, SIDES, sizeof SIDES);
    sides[0] = (Triangle){{0, 2, 8}};
    uint32_t dropped;
    Geometry cube = cube_mesh(sides, COUNT_OF(sides), 0, &dropped);
    cr_expect_eq(dropped, 2);
    expect_unit_cube(&cube);
}

Test(geometry_cooking, a_mesh_with_a_hole_is_open_and_weighs_nothing) {
    uint32_t dropped;
    Geometry cube = cube_mesh(SIDES, COUNT_OF(SIDES) - 1, 0, &dropped);
    cr_expect(!cube.mesh->closed && geometry_mass(&cube, 1).mass == 0);
    Mesh source = {.vertex_count = 7, .triangle_count = COUNT_OF(SIDES), .vertices = CUBE, .triangles = SIDES};
    cr_expect(!geometry_mesh(&cube, source, &dropped, &arena, &error) &&
              strstr(error_message(&error), "vertex 7"));
}

Test(geometry_cooking, a_heightfield_runs_along_z_and_leaves_out_its_holes) {
    static const float heights[] = {0, 1, 2, 3, 4, 5};
    static const uint8_t holes[] = {1, 0};
    Geometry field;
    cr_assert(geometry_heightfield(&field, (Heightfield){3, 2, 4, 6, heights, holes, NULL}, &arena, &error));
    SurfaceTriangleArray found = {0};
    cr_assert(geometry_triangles(&field, field.bounds, isa_fastest(), &found));
    cr_assert_eq(found.count, 2);
    const SurfaceTriangle wanted[] = {{{{0, 1, -3}, {0, 4, 3}, {2, 2, -3}}, 2},
                                      {{{2, 5, 3}, {2, 2, -3}, {0, 4, 3}}, 3}};
    cr_expect_arr_eq(found.items, wanted, sizeof wanted);
    ARRAY_FREE(found);
}

Test(geometry, every_kind_has_the_operations_of_its_family) {
    for (int kind = 0; kind < GEOMETRY_KIND_COUNT; kind++) {
        const GeometryOperations *row = GEOMETRY_OPERATIONS[kind];
        cr_assert(row && row->name && row->bounds && row->tessellate, "kind %d", kind);
        if (row->family <= FAMILY_CYLINDER) cr_expect(row->mass && row->support, "%s", row->name);
        if (row->family == FAMILY_POLYHEDRON) cr_expect(row->visit_edges, "%s", row->name);
        if (row->family == FAMILY_POLYHEDRON || row->family == FAMILY_PLANE)
            cr_expect(row->face_count && row->face_plane, "%s", row->name);
        cr_expect(row->family == FAMILY_SURFACE ? row->triangles && row->walk_path && row->first_vertex
                                                : row->ray_span != NULL,
                  "%s", row->name);
    }
}
