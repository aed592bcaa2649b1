#include "tests/sim/collision/narrow/fixtures.h"

#include <criterion/criterion.h>
#include <string.h>

Workbench workbench_open(uint64_t seed) {
    Workbench bench = {.scratch = narrow_scratch_create(), .seed = seed};
    cr_assert_not_null(bench.scratch);
    return bench;
}

void workbench_close(Workbench *bench) {
    narrow_scratch_destroy(bench->scratch);
    ARRAY_FREE(bench->manifolds);
    arena_free(&bench->arena);
}

static Geometry hull_of(Workbench *bench, const Vec3 *points, size_t count) {
    Geometry geometry;
    Error error = {0};
    cr_assert(geometry_convex(&geometry, points, count, &bench->arena, &error), "%s", error_message(&error));
    return geometry;
}

// Mostly rocks, with some prisms of many sides and a few balls of many faces.
static Geometry some_hull(Workbench *bench, Vec3 half) {
    Vec3 points[200];
    uint64_t style = random_next(&bench->seed) % 16;
    size_t count = style == 0 ? COUNT_OF(points) : 6 + random_next(&bench->seed) % 10 * 2;
    for (size_t i = 0; i < count; i++) {
        float angle = 6.2831853F * (float)(i - i % 2) / (float)count;
        Vec3 prism = {cosf(angle), i % 2 ? 1 : -1, sinf(angle)};
        points[i] = vec3_mul(style > 12 ? prism : some_direction(&bench->seed), half);
    }
    return hull_of(bench, points, count);
}

Geometry workbench_convex(Workbench *bench, GeometryKind kind, float size) {
    Vec3 half = some_vector(&bench->seed, size / 6, size / 2);
    if (kind == GEOMETRY_SPHERE) return geometry_sphere(half.x);
    if (kind == GEOMETRY_CAPSULE) return geometry_capsule(half.x / 2, half.y);
    if (kind == GEOMETRY_CYLINDER) return geometry_cylinder(half.x, half.y);
    return kind == GEOMETRY_BOX ? geometry_box(half) : some_hull(bench, half);
}

Geometry workbench_field(Workbench *bench, uint32_t cells, float size, HeightFunction *height) {
    float *heights = arena_allocate(&bench->arena, (size_t)(cells + 1) * (cells + 1), sizeof *heights);
    cr_assert_not_null(heights);
    for (uint32_t row = 0; row <= cells; row++)
        for (uint32_t column = 0; column <= cells; column++)
            heights[row * (cells + 1) + column] =
                height(((float)column / (float)cells - 0.5F) * size, ((float)row / (float)cells - 0.5F) * size);
    Geometry geometry;
    Error error = {0};
    Heightfield source = {
        .columns = cells + 1, .rows = cells + 1, .size_x = size, .size_z = size, .heights = heights};
    cr_assert(geometry_heightfield(&geometry, source, &bench->arena, &error));
    return geometry;
}

static Geometry mesh_of(Workbench *bench, const Vec3 *corners, uint32_t count) {
    Triangle *triangles = arena_allocate(&bench->arena, count, sizeof *triangles);
    cr_assert_not_null(triangles);
    for (uint32_t i = 0; i < count; i++) triangles[i] = (Triangle){{3 * i, 3 * i + 1, 3 * i + 2}};
    Geometry geometry;
    Error error = {0};
    uint32_t dropped;
    Mesh source = {
        .vertex_count = 3 * count, .triangle_count = count, .vertices = corners, .triangles = triangles};
    cr_assert(geometry_mesh(&geometry, source, &dropped, &bench->arena, &error));
    return geometry;
}

Geometry workbench_soup(Workbench *bench, const Geometry *surface, float jitter) {
    SurfaceTriangleArray all = {0};
    cr_assert(geometry_triangles(surface, surface->bounds, isa_fastest(), &all));
    Vec3 *corners = arena_allocate(&bench->arena, 3 * all.count, sizeof *corners);
    cr_assert_not_null(corners);
    for (size_t i = 0; i < 3 * all.count; i++)
        corners[i] = vec3_add(all.items[i / 3].corners[i % 3], some_vector(&bench->seed, -jitter, jitter));
    Geometry geometry = mesh_of(bench, corners, (uint32_t)all.count);
    ARRAY_FREE(all);
    return geometry;
}

Geometry workbench_skin(Workbench *bench, const Geometry *polyhedron) {
    Vec3 box[8];
    for (int i = 0; i < 8; i++)
        box[i] = vec3_mul(polyhedron->half_size, (Vec3){i & 1 ? 1 : -1, i & 2 ? 1 : -1, i & 4 ? 1 : -1});
    const Hull *hull = polyhedron->hull ? polyhedron->hull : hull_of(bench, box, 8).hull;
    Vec3 *corners = arena_allocate(&bench->arena, 3 * (size_t)hull->corner_count, sizeof *corners);
    cr_assert_not_null(corners);
    uint32_t count = 0;
    for (const HullFace *face = hull->faces; face < hull->faces + hull->face_count; face++)
        for (uint32_t i = 2; i < face->count; i++)
            for (uint32_t k = 0; k < 3; k++)
                corners[count++] = hull->vertices[hull->corners[face->first + (k ? i + k - 2 : 0)]];
    return mesh_of(bench, corners, count / 3);
}

NarrowPair workbench_pair(Workbench *bench, const Geometry *a, const Geometry *b, DVec3 offset) {
    bench->cache = (NarrowCache){0};
    return (NarrowPair){
        a, b, QUAT_IDENTITY, QUAT_IDENTITY, offset, .margin = 0.02F, .slop = 0.002F, .cache = &bench->cache};
}

static float least_separation(const Manifold *manifold) {
    float least = INFINITY;
    for (uint32_t i = 0; manifold && i < manifold->count; i++)
        least = float_min(least, manifold->points[i].separation);
    return least;
}

const Manifold *workbench_deepest(const Workbench *bench) {
    const Manifold *deepest = NULL;
    for (size_t i = 0; i < bench->manifolds.count; i++)
        if (least_separation(&bench->manifolds.items[i]) < least_separation(deepest))
            deepest = &bench->manifolds.items[i];
    return deepest;
}

float workbench_collide(Workbench *bench, const NarrowPair *pair) {
    NarrowResult result;
    bench->manifolds.count = 0;
    cr_assert(WIDE_PICK(isa_fastest(), narrow_collide)(bench->scratch, pair, 1, &result, &bench->manifolds));
    if (result.count)
        memmove(bench->manifolds.items, bench->manifolds.items + result.first, result.count * sizeof(Manifold));
    bench->manifolds.count = result.count;
    bench->clearance = result.clearance;
    return least_separation(workbench_deepest(bench));
}

float workbench_violation(const Workbench *bench, const NarrowPair *pair) {
    float worst = 0;
    for (size_t i = 0; i < bench->manifolds.count; i++) {
        const Manifold *manifold = &bench->manifolds.items[i];
        worst = float_max(worst,
                          -vec3_dot(pair->motion, manifold->normal) - float_max(least_separation(manifold), 0));
    }
    return worst;
}

Separation reference_separation(const NarrowPair *pair) {
    ConvexShape a = distance_shape(pair->a, (DVec3){0}, pair->orientation_a);
    if (pair->b->kind == GEOMETRY_PLANE) {
        DVec3 down = quat_rotate_far(pair->orientation_b, (DVec3){0, -1, 0});
        return (Separation){.distance =
                                dvec3_dot(dvec3_sub(pair->offset, distance_support(&a, down)), down) - a.radius,
                            .normal = down};
    }
    if (pair->b->kind < GEOMETRY_PLANE) {
        ConvexShape b = distance_shape(pair->b, pair->offset, pair->orientation_b);
        return distance_signed(&a, &b);
    }
    WorldPose pose = {pair->offset, pair->orientation_b};
    Vec3 center = vec3_from(world_pose_unapply(pose, (DVec3){0}));
    SurfaceTriangleArray near = {0};
    cr_assert(geometry_triangles(pair->b, bounds_grow((Bounds){center, center}, 2 * pair->a->reach),
                                 isa_fastest(), &near));
    Separation least = {.distance = pair->a->reach};
    least.normal = quat_rotate_far(pair->orientation_b, (DVec3){0, -1, 0});
    for (size_t i = 0; i < near.count; i++) {
        DVec3 corners[3];
        for (int k = 0; k < 3; k++)
            corners[k] = dvec3_add(pair->offset,
                                   quat_rotate_far(pair->orientation_b, dvec3_from(near.items[i].corners[k])));
        ConvexShape triangle = distance_triangle(corners[0], corners[1], corners[2]);
        Separation found = distance_signed(&a, &triangle);
        if (found.distance < least.distance) least = found;
    }
    ARRAY_FREE(near);
    return least;
}
