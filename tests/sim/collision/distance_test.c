#include <criterion/criterion.h>

#include "sim/collision/distance_rims.h"
#include "tests/sim/collision/cast_shapes.h"

enum { TRIALS = 60 };

// Two points of the shapes bound the distance from above, and the gap along any axis bounds it from below.
static void check_pair(uint64_t *seed, PlacedShape first, PlacedShape second) {
    ConvexShape a = distance_shape(first.geometry, first.pose.position, first.pose.orientation);
    ConvexShape b = distance_shape(second.geometry, second.pose.position, second.pose.orientation);
    Separation found = distance_signed(&a, &b);
    double slack = found.distance > 0 ? 1e-5 : 5e-3, widest = -INFINITY;
    for (int i = 0; i < 100; i++) {
        DVec3 axis = dvec3_offset(found.normal, vec3_scale(some_direction(seed), i % 2 ? 0.05F : 10));
        widest = fmax(widest, distance_along(&a, &b, dvec3_scale(axis, 1 / dvec3_length(axis))));
    }
    double off_axis = fabs(distance_along(&a, &b, found.normal) - found.distance);
    double off_a = fabs(slow_height(first.geometry, world_pose_unapply(first.pose, found.on_a)));
    double off_b = fabs(slow_height(second.geometry, world_pose_unapply(second.pose, found.on_b)));
    if (found.distance < 0 && first.geometry->kind == GEOMETRY_CYLINDER &&
        second.geometry->kind == GEOMETRY_CYLINDER)
        off_a = off_b = 0;
    cr_expect(off_axis < 1e-5 && widest < found.distance + slack && off_a < 10 * slack && off_b < 10 * slack,
              "kinds %d and %d at %g: off by %g, %g, %g, %g", first.geometry->kind, second.geometry->kind,
              found.distance, off_axis, widest - found.distance, off_a, off_b);
}

Test(convex_distance, has_points_and_an_axis_that_prove_it) {
    uint64_t seed = 3;
    for (int trial = 0; trial < TRIALS * CONVEX_KINDS * CONVEX_KINDS; trial++) {
        Arena arena = {0};
        Geometry a = some_geometry(&seed, trial % CONVEX_KINDS, &arena);
        Geometry b = some_geometry(&seed, trial / CONVEX_KINDS % CONVEX_KINDS, &arena);
        PlacedShape first = some_placing(&seed, &a, (DVec3){0}, 0.8F);
        check_pair(&seed, first, some_placing(&seed, &b, (DVec3){0}, 0.8F));
        arena_free(&arena);
    }
}

Test(convex_distance, a_millimetre_shape_is_exact_over_a_floor_of_kilometres) {
    uint64_t seed = 4;
    const Geometry floors[] = {geometry_box((Vec3){5000, 1, 5000}), geometry_cylinder(5000, 1)};
    const Geometry shapes[] = {geometry_sphere(1e-3F), geometry_box(vec3_splat(1e-3F)),
                               geometry_cylinder(1e-3F, 2e-3F)};
    for (int trial = 0; trial < 6 * TRIALS; trial++) {
        DVec3 place = dvec3_from(vec3_mul(some_vector(&seed, -1, 1), (Vec3){3000, 4e-3F, 3000}));
        ConvexShape small =
            distance_shape(&shapes[trial % 3], dvec3_add(place, (DVec3){0, 1, 0}), some_rotation(&seed));
        ConvexShape floor = distance_shape(&floors[trial % 2], (DVec3){0}, QUAT_IDENTITY);
        Separation found = distance_signed(&floor, &small);
        double expected = distance_along(&floor, &small, (DVec3){0, 1, 0});
        cr_expect(fabs(found.distance - expected) < 1e-6 && found.normal.y > 0.9999, "trial %d: %g for %g",
                  trial, found.distance, expected);
    }
}

Test(convex_distance, aligned_shapes_that_just_touch_have_no_more_depth_than_that) {
    uint64_t seed = 5;
    for (int trial = 0; trial < 400 * TRIALS; trial++) {
        float radius = some_float(&seed, 0.01F, 2),
              half = radius * (trial % 5 ? some_float(&seed, 0.05F, 4) : 1);
        const Geometry shapes[] = {geometry_cylinder(radius, half), geometry_box((Vec3){radius, half, radius})};
        bool beside = trial % 7 < 2;
        double gap = (trial % 11 < 2 ? 1.0 : -1.0) * radius * pow(10, some_float(&seed, -13, -2));
        Quat turn = some_rotation(&seed);
        DVec3 axis = quat_rotate_far(turn, beside ? (DVec3){1, 0, 0} : (DVec3){0, 1, 0});
        ConvexShape a = distance_shape(&shapes[trial % 3 == 0], (DVec3){0}, turn);
        ConvexShape b =
            distance_shape(&shapes[trial % 2], dvec3_scale(axis, 2.0 * (beside ? radius : half) + gap), turn);
        Separation found = distance_signed(&a, &b);
        cr_assert(fabs(found.distance - gap) < 1e-4 * radius && dvec3_dot(found.normal, axis) > 0.9999,
                  "trial %d: %g for %g", trial, found.distance, gap);
    }
}

static Geometry some_cylinder(uint64_t *seed) {
    float radius = some_float(seed, 0.05F, 1);
    return geometry_cylinder(radius, some_float(seed, 0.05F, 1));
}

Test(convex_distance, cylinders_that_nearly_touch_are_as_far_apart_by_their_rims_as_by_the_search) {
    enum { PAIRS = 3000 };
    uint64_t seed = 11;
    int settled = 0;
    for (int trial = 0; trial < PAIRS; trial++) {
        Geometry first = some_cylinder(&seed), second = some_cylinder(&seed);
        ConvexShape a = distance_shape(&first, (DVec3){0}, some_rotation(&seed));
        DVec3 place = dvec3_scale(dvec3_from(some_direction(&seed)), 3);
        ConvexShape b = distance_shape(&second, place, some_rotation(&seed));
        Separation far = distance_signed(&a, &b);
        double gap = some_float(&seed, -0.04F, 0.2F) * fminf(first.thickness, second.thickness);
        b.position = dvec3_add(b.position, dvec3_scale(far.normal, gap - far.distance));
        Separation found = distance_within(a, b, 1), slow = distance_signed(&a, &b);
        cr_expect(fabs(found.distance - slow.distance) < 1e-5 &&
                      fabs(distance_along(&a, &b, found.normal) - found.distance) < 1e-5,
                  "pair %d: %g, not %g", trial, found.distance, slow.distance);
        found.distance = distance_along(&a, &b, found.normal);
        a.precision = 1e-9; // or rounding decides whether the answer is as good as this guess
        if (!distance_of_rims(&a, &b, &found)) continue;
        settled++;
        ConvexShape on_a = {.points = {found.on_a}, .point_count = 1},
                    on_b = {.points = {found.on_b}, .point_count = 1};
        cr_expect(fabs(distance_signed(&on_a, &a).distance) + fabs(distance_signed(&on_b, &b).distance) < 1e-5,
                  "pair %d: a point is off its surface", trial);
    }
    cr_expect_gt(settled, PAIRS / 2);
}
