// Random pairs of every kind, against the distance that GJK and EPA give in doubles.
#include <criterion/criterion.h>
#include <string.h>

#include "tests/sim/collision/narrow/fixtures.h"

#ifndef TRIALS
#define TRIALS 150
#endif

static float swells(float x, float z) { return 0.12F * sinf(2.3F * x) * cosf(1.7F * z); }

static float hills(float x, float z) {
    return 0.3F * sinf(2.3F * x) * cosf(1.7F * z) + 0.1F * sinf(7 * x + 5 * z);
}

// Brings b from afar until it is about `wanted` from a.
static void approach(NarrowPair *pair, DVec3 way, double wanted) {
    for (int i = 0; i < 12; i++) {
        double distance = reference_separation(pair).distance;
        if (fabs(distance - wanted) < (double)pair->slop / 4) return;
        pair->offset = dvec3_add(pair->offset, dvec3_scale(way, distance - wanted));
    }
}

static NarrowPair some_pair(Workbench *bench, const Geometry *a, const Geometry *b, float size, double wanted) {
    NarrowPair pair = workbench_pair(bench, a, b, (DVec3){0});
    pair.orientation_a = some_rotation(&bench->seed);
    pair.orientation_b = some_rotation(&bench->seed);
    pair.margin = 0.03F * size;
    pair.slop = 0.001F * size;
    DVec3 way = dvec3_from(some_direction(&bench->seed));
    pair.offset = dvec3_scale(way, -1.5 * size);
    if (b->kind >= GEOMETRY_PLANE && !(b->mesh && b->mesh->closed)) {
        Vec3 place = some_vector(&bench->seed, -1.5F, 1.5F);
        way = quat_rotate_far(pair.orientation_b, (DVec3){0, 1, 0});
        pair.offset = quat_rotate_far(pair.orientation_b, (DVec3){place.x, -0.5 - size, place.z});
    }
    approach(&pair, way, wanted);
    return pair;
}

static double distance_to(const Geometry *geometry, DVec3 position, Quat orientation, Vec3 point) {
    Geometry dot = geometry_sphere(0.3F);
    NarrowPair probe = {&dot, geometry, QUAT_IDENTITY, orientation,
                        .offset = dvec3_sub(position, dvec3_from(point))};
    return reference_separation(&probe).distance + dot.radius;
}

// No point is outside a, nor its partner outside b.
static void check_points(const Workbench *bench, const NarrowPair *pair, double tolerance) {
    for (size_t m = 0; m < bench->manifolds.count; m++) {
        const Manifold *manifold = &bench->manifolds.items[m];
        cr_expect(fabsf(vec3_length(manifold->normal) - 1) < 1e-4F && manifold->count >= 1 &&
                  manifold->count <= MANIFOLD_POINTS);
        for (uint32_t i = 0; i < manifold->count; i++) {
            ManifoldPoint point = manifold->points[i];
            double off_a = distance_to(pair->a, (DVec3){0}, pair->orientation_a, point.position);
            double off_b = distance_to(pair->b, pair->offset, pair->orientation_b,
                                       vec3_add_scaled(point.position, manifold->normal, point.separation));
            cr_expect(point.separation <= pair->margin &&
                          fmax(off_a, off_b) <= tolerance + fabsf(point.separation) / 3,
                      "kinds %d, %d: a point %g apart is %g off a and %g off b", pair->a->kind, pair->b->kind,
                      point.separation, off_a, off_b);
        }
    }
}

// A polyhedron that is beyond two faces at a corner of another has no contact until it overlaps by the slop.
static void check_distance(Workbench *bench, const NarrowPair *pair, uint32_t *missed) {
    double wanted = reference_separation(pair).distance, found = workbench_collide(bench, pair),
           slop = pair->slop;
    cr_expect_leq(bench->clearance, fmax(wanted, 0) + slop / 20);
    if (isinf(found) && wanted > -1.5 * slop) {
        *missed += wanted < pair->margin - slop;
        return;
    }
    // A shallow overlap may be left by a way that is only locally the best.
    double allowed = wanted < 0 && found > -2 * slop ? slop : slop / 4 + fabs(wanted) / 200;
    cr_expect(fabs(found - wanted) <= allowed, "kinds %d, %d: %g, not %g (slop %g)", pair->a->kind,
              pair->b->kind, found, wanted, slop);
    check_points(bench, pair, slop);
}

Test(narrow_property, convex_pairs_have_the_true_distance_and_depth) {
    Workbench bench = workbench_open(1);
    for (GeometryKind a = 0; a < GEOMETRY_PLANE; a++) {
        for (GeometryKind b = 0; b <= GEOMETRY_PLANE; b++) {
            uint32_t missed = 0;
            for (int i = 0; i < TRIALS; i++) {
                float size = i % 3 ? 1 : 0.01F;
                Geometry first = workbench_convex(&bench, a, size);
                Geometry second = b == GEOMETRY_PLANE ? geometry_plane() : workbench_convex(&bench, b, size);
                NarrowPair pair = some_pair(&bench, &first, &second, size,
                                            size * random_between(&bench.seed, i % 4 ? -0.01 : -0.25, 0.035));
                // The later calls start from what the earlier ones left in the cache.
                for (int step = 0; step < 4; step++) {
                    check_distance(&bench, &pair, &missed);
                    pair.offset =
                        dvec3_offset(pair.offset, some_vector(&bench.seed, -0.004F * size, 0.004F * size));
                    Vec3 turn = some_vector(&bench.seed, -0.005F, 0.005F);
                    pair.orientation_a =
                        quat_normalize(quat_mul((Quat){turn.x, turn.y, turn.z, 1}, pair.orientation_a));
                }
            }
            bool polyhedra =
                (a == GEOMETRY_BOX || a == GEOMETRY_CONVEX) && (b == GEOMETRY_BOX || b == GEOMETRY_CONVEX);
            cr_expect_leq(missed, polyhedra ? TRIALS / 5 : 0, "kinds %d, %d: %u missed", a, b, missed);
        }
    }
    workbench_close(&bench);
}

static Geometry round_hull(Workbench *bench, uint32_t count) {
    Vec3 points[300];
    for (uint32_t i = 0; i < count; i++) points[i] = vec3_scale(some_direction(&bench->seed), 0.5F);
    Geometry hull;
    Error error = {0};
    cr_assert(geometry_convex(&hull, points, count, &bench->arena, &error));
    return hull;
}

// Each turn is large enough that the remembered features are no longer the nearest.
Test(narrow_property, large_hulls_that_roll_on_each_other_keep_the_true_distance) {
    Workbench bench = workbench_open(6);
    for (uint32_t count = 12; count <= 300; count *= 5) {
        Geometry first = round_hull(&bench, count), second = round_hull(&bench, count);
        NarrowPair pair = some_pair(&bench, &first, &second, 1, 0);
        uint32_t missed = 0;
        for (int i = 0; i < TRIALS; i++) {
            Vec3 turn = some_vector(&bench.seed, -0.1F, 0.1F);
            Quat *turned = i % 2 ? &pair.orientation_a : &pair.orientation_b;
            *turned = quat_normalize(quat_mul((Quat){turn.x, turn.y, turn.z, 1}, *turned));
            approach(&pair, dvec3_scale(pair.offset, -1 / dvec3_length(pair.offset)),
                     random_between(&bench.seed, -0.003, 0.02));
            check_distance(&bench, &pair, &missed);
        }
        cr_expect_leq(missed, count == 12 ? TRIALS / 10 : 0, "%u points: %u missed", count, missed);
    }
    workbench_close(&bench);
}

// The best of many directions, each improved by small turns: a reference that shares no code with the search.
static double widest_gap(Workbench *bench, const NarrowPair *pair) {
    ConvexShape a = distance_shape(pair->a, (DVec3){0}, pair->orientation_a),
                b = distance_shape(pair->b, pair->offset, pair->orientation_b);
    Vec3 best = {0, 1, 0};
    double widest = -INFINITY;
    for (int i = 0; i < 1500; i++) {
        Vec3 axis = vec3_normalize_or(
            vec3_add_scaled(best, some_direction(&bench->seed), 100 * powf(0.99F, (float)i)), best);
        double gap = distance_along(&a, &b, dvec3_from(axis));
        if (gap > widest) best = axis;
        widest = fmax(widest, gap);
    }
    return widest;
}

Test(narrow_property, no_direction_parts_a_cylinder_better_than_its_normal) {
    Workbench bench = workbench_open(2);
    for (int i = 0; i < TRIALS; i++) {
        Geometry first = workbench_convex(&bench, GEOMETRY_CYLINDER, 1),
                 second = workbench_convex(&bench, (GeometryKind)(i % GEOMETRY_PLANE), 1);
        NarrowPair pair = some_pair(&bench, &first, &second, 1, random_between(&bench.seed, -0.1, 0.01));
        float found = workbench_collide(&bench, &pair);
        if (isinf(found)) continue;
        ConvexShape a = distance_shape(&first, (DVec3){0}, pair.orientation_a),
                    b = distance_shape(&second, pair.offset, pair.orientation_b);
        cr_expect_float_eq(distance_along(&a, &b, dvec3_from(workbench_deepest(&bench)->normal)), found, 2e-4);
        cr_expect_leq(widest_gap(&bench, &pair), found + 2e-4);
    }
    workbench_close(&bench);
}

Test(narrow_property, shapes_on_surfaces_have_the_true_depth) {
    Workbench bench = workbench_open(3);
    Geometry block = geometry_box((Vec3){0.6F, 0.3F, 0.4F}),
             surfaces[8] = {workbench_field(&bench, 8, 4, hills), workbench_field(&bench, 24, 4, hills)};
    surfaces[2] = workbench_soup(&bench, &surfaces[0], 0);
    surfaces[3] = workbench_soup(&bench, &surfaces[0], 1e-6F);
    surfaces[4] = workbench_skin(&bench, &block);
    surfaces[5] = workbench_field(&bench, 10, 4, swells);
    surfaces[6] = workbench_field(&bench, 40, 4, swells);
    surfaces[7] = workbench_soup(&bench, &surfaces[5], 1e-6F);
    for (GeometryKind kind = 0; kind < GEOMETRY_PLANE; kind++) {
        for (int i = 0; i < TRIALS; i++) {
            Geometry shape = workbench_convex(&bench, kind, 0.7F);
            NarrowPair pair = some_pair(&bench, &shape, &surfaces[i % COUNT_OF(surfaces)], 1,
                                        random_between(&bench.seed, -0.008, 0.008));
            double wanted = reference_separation(&pair).distance, found = workbench_collide(&bench, &pair),
                   slop = pair.slop;
            if (wanted > 0.01) continue;
            // Each triangle alone may have a shallower way out than the whole surface has.
            double least = wanted < 0 ? 3 * wanted - slop : wanted / 2 - slop,
                   most = wanted < 0 ? wanted / 2 + slop : 2 * wanted + slop;
            bool polyhedral = kind > GEOMETRY_CAPSULE;
            cr_expect(found >= least && (found <= most || (polyhedral && wanted > -1.5 * slop)),
                      "kind %d on surface %d: %g, not %g", kind, i % 8, found, wanted);
            if (!polyhedral && wanted < pair.margin - slop)
                cr_expect(fabs(found - wanted) < slop / 4, "kind %d on surface %d: %g, not %g", kind, i % 8,
                          found, wanted);
            if (i < TRIALS / 5) check_points(&bench, &pair, 3 * slop);
        }
    }
    workbench_close(&bench);
}

Test(narrow_property, a_closed_mesh_is_as_deep_as_the_hull_that_it_covers) {
    Workbench bench = workbench_open(4);
    Geometry field = workbench_field(&bench, 8, 4, hills), plane = geometry_plane();
    for (int i = 0; i < 2 * TRIALS; i++) {
        Geometry hull = workbench_convex(&bench, i % 2 ? GEOMETRY_BOX : GEOMETRY_CONVEX, 0.7F),
                 other = workbench_convex(&bench, GEOMETRY_CONVEX, 1);
        Geometry skin = workbench_skin(&bench, &hull), other_skin = workbench_skin(&bench, &other);
        NarrowPair pair = some_pair(&bench, &hull,
                                    i % 3 == 0   ? &field
                                    : i % 9 == 1 ? &plane
                                                 : &other,
                                    1, random_between(&bench.seed, -0.012, -0.003));
        double wanted = reference_separation(&pair).distance;
        if (wanted > -0.002) continue;
        pair.a = &skin;
        if (pair.b == &other) pair.b = &other_skin;
        double found = workbench_collide(&bench, &pair);
        cr_expect(found >= 3 * wanted - 0.002 && found <= wanted / 2 + 0.001, "trial %d: %g, not %g", i, found,
                  wanted);
    }
    workbench_close(&bench);
}

// Its tube of radius 0.1 goes round Y at 0.3.
static Geometry ring(Workbench *bench, uint32_t sides) {
    enum { MOST_VERTICES = 48 * 16 };
    Vec3 vertices[MOST_VERTICES];
    Triangle triangles[2 * MOST_VERTICES];
    uint32_t rows = sides / 3, count = sides * rows, dropped;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t side = i / rows, row = i % rows, up = side * rows + (row + 1) % rows;
        float around = 6.2831853F * (float)side / (float)sides, over = 6.2831853F * (float)row / (float)rows,
              radius = 0.3F + 0.1F * cosf(over);
        vertices[i] = (Vec3){radius * cosf(around), 0.1F * sinf(over), radius * sinf(around)};
        triangles[i] = (Triangle){{i, up, (i + rows) % count}};
        triangles[count + i] = (Triangle){{up, (up + rows) % count, (i + rows) % count}};
    }
    Geometry mesh;
    Error error = {0};
    cr_assert(geometry_mesh(
        &mesh,
        (Mesh){
            .vertex_count = count, .triangle_count = 2 * count, .vertices = vertices, .triangles = triangles},
        &dropped, &bench->arena, &error));
    return mesh;
}

// The distance from a's triangles to b's, by trying every pair whose boxes are within `most`.
static double distance_of_triangles(const NarrowPair *pair, double most) {
    const Mesh *mesh = pair->a->mesh;
    SurfaceTriangleArray near = {0};
    for (const Triangle *triangle = mesh->triangles; triangle < mesh->triangles + mesh->triangle_count;
         triangle++) {
        DVec3 at[3];
        Bounds box = BOUNDS_EMPTY;
        for (int k = 0; k < 3; k++) {
            at[k] = world_pose_unapply(
                (WorldPose){pair->offset, pair->orientation_b},
                dvec3_from(quat_rotate(pair->orientation_a, mesh->vertices[triangle->corners[k]])));
            box = bounds_include(box, vec3_from(at[k]));
        }
        ConvexShape own = distance_triangle(at[0], at[1], at[2]);
        near.count = 0;
        cr_assert(geometry_triangles(pair->b, bounds_grow(box, (float)most), isa_fastest(), &near));
        for (size_t i = 0; i < near.count; i++) {
            const Vec3 *corners = near.items[i].corners;
            ConvexShape other =
                distance_triangle(dvec3_from(corners[0]), dvec3_from(corners[1]), dvec3_from(corners[2]));
            bool cross;
            most = fmin(most, distance_between(&own, &other, &cross).distance);
        }
    }
    ARRAY_FREE(near);
    return most;
}

// The gap is along a normal that a face or two edges give, and so may be less than the distance.
Test(narrow_property, concave_meshes_have_a_contact_where_they_are_nearest) {
    Workbench bench = workbench_open(7);
    Geometry shapes[] = {ring(&bench, 12), ring(&bench, 48), workbench_field(&bench, 24, 4, hills), {0}};
    shapes[3] = workbench_soup(&bench, &shapes[2], 0);
    for (int i = 0; i < TRIALS / 3; i++) {
        NarrowPair pair = workbench_pair(&bench, &shapes[i % 2], &shapes[i / 2 % 4], (DVec3){0.1, -0.9, 0.05});
        pair.orientation_a = some_rotation(&bench.seed);
        if (i / 2 % 4 < 2) pair.orientation_b = some_rotation(&bench.seed);
        pair.slop = 0.0005F;
        double wanted;
        while ((wanted = distance_of_triangles(&pair, 0.03)) > 0.001) pair.offset.y += wanted - 0.0005;
        double found = workbench_collide(&bench, &pair);
        cr_expect(found <= wanted + pair.slop / 4 && found >= wanted / 2 - pair.slop, "trial %d: %g, not %g", i,
                  found, wanted);
    }
    workbench_close(&bench);
}

enum { CROWD = 400 };

static void fill_crowd(Workbench *bench, NarrowPair *pairs) {
    enum { SHAPES = 15 };
    Geometry *shapes = arena_allocate(&bench->arena, SHAPES + 4, sizeof *shapes);
    cr_assert_not_null(shapes);
    for (int i = 0; i < SHAPES; i++) shapes[i] = workbench_convex(bench, (GeometryKind)(i % GEOMETRY_PLANE), 1);
    shapes[SHAPES] = workbench_skin(bench, &shapes[GEOMETRY_BOX]);
    shapes[SHAPES + 1] = workbench_field(bench, 8, 4, hills);
    shapes[SHAPES + 2] = workbench_soup(bench, &shapes[SHAPES + 1], 0);
    shapes[SHAPES + 3] = geometry_plane();
    for (int i = 0; i < CROWD; i++) {
        const Geometry *a = &shapes[random_next(&bench->seed) % SHAPES],
                       *b = &shapes[random_next(&bench->seed) % (SHAPES + 4)];
        pairs[i] = some_pair(bench, a, b, 1, random_between(&bench->seed, -0.03, 0.04));
        pairs[i].motion = some_vector(&bench->seed, -0.02F, 0.02F);
        if (a == &shapes[GEOMETRY_BOX]) pairs[i].a = &shapes[SHAPES];
    }
}

Test(narrow_property, bits_depend_on_neither_the_back_end_nor_the_company) {
    Workbench bench = workbench_open(5);
    NarrowPair pairs[CROWD];
    NarrowCache caches[CROWD] = {0};
    NarrowResult results[CROWD];
    ManifoldArray together = {0};
    fill_crowd(&bench, pairs);
    for (int i = 0; i < CROWD; i++) pairs[i].cache = &caches[i];
    // The second round starts from what the first has left in the caches.
    for (int round = 0; round < 2; round++) {
        NarrowCache before[CROWD];
        memcpy(before, caches, sizeof caches);
        cr_assert(narrow_collide_portable(bench.scratch, pairs, CROWD, results, &together));
        uint32_t touching = 0;
        for (int i = CROWD; i-- > 0;) {
            NarrowPair alone = pairs[i];
            alone.cache = &before[i];
            workbench_collide(&bench, &alone);
            cr_assert_eq(bench.manifolds.count, results[i].count, "pair %d", i);
            cr_assert_eq(bench.clearance, results[i].clearance, "pair %d", i);
            cr_assert_arr_eq(&before[i], &caches[i], sizeof *caches);
            if (results[i].count)
                cr_assert_arr_eq(bench.manifolds.items, together.items + results[i].first,
                                 results[i].count * sizeof(Manifold), "pair %d", i);
            touching += results[i].count > 0;
        }
        cr_assert_gt(touching, CROWD / 2);
    }
    ARRAY_FREE(together);
    workbench_close(&bench);
}
