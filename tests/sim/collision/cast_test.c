#include <criterion/criterion.h>

#include "tests/sim/collision/cast_shapes.h"

enum { TRIALS = 12 };

static const DVec3 FAR_OUT = {1e5, -2e4, 7e4};

static bool slow_overlap(PlacedShape shape, PlacedShape target, double gap) {
    PieceArray own = slow_pieces(shape, (DVec3){0}), other = slow_pieces(target, (DVec3){0});
    bool inside = slow_encloses(target, distance_support(own.items, (DVec3){1, 0, 0})) ||
                  slow_encloses(shape, distance_support(other.items, (DVec3){1, 0, 0}));
    ARRAY_FREE(own);
    ARRAY_FREE(other);
    return gap <= 0 || inside;
}

static PlacedShape moved(PlacedShape shape, Vec3 direction, double distance) {
    shape.pose.position = dvec3_add(shape.pose.position, dvec3_scale(dvec3_from(direction), distance));
    return shape;
}

// The path is clear before the hit, and the hit is on both shapes, with a normal that leads away.
static void check_cast(PlacedShape shape, Vec3 direction, float length, PlacedShape target, CastHit hit) {
    double start = slow_gap(shape, target), end = hit.found ? hit.distance : length;
    if (fabs(start) < 1e-6) return;
    cr_expect_eq(hit.found && hit.distance == 0, slow_overlap(shape, target, start));
    if (hit.found && hit.distance == 0) return;
    for (double gone = 0, gap = start; gone < end;
         gap = slow_gap(moved(shape, direction, fmin(gone, end)), target)) {
        if (gap < -1e-5)
            cr_assert_fail("kinds %d and %d meet at %g, before %g", shape.geometry->kind, target.geometry->kind,
                           gone, end);
        gone += fmax(gap, 0.02);
    }
    if (!hit.found) return;
    Geometry point = geometry_sphere(0);
    PlacedShape there = moved(shape, direction, end), mark = {&point, {hit.position, QUAT_IDENTITY}};
    double gap = slow_gap(there, target), off = fmax(fabs(slow_gap(mark, target)), fabs(slow_gap(mark, there)));
    double lifted = slow_gap(moved(there, hit.normal, 1e-4), target);
    cr_expect(hit.distance <= length && fabs(gap) < 1e-5 && off < 1e-4 && lifted > gap &&
                  vec3_dot(hit.normal, direction) <= 0,
              "kinds %d and %d: gap %g, off %g, lifted %g", shape.geometry->kind, target.geometry->kind, gap,
              off, lifted);
}

// A kind of CONVEX_KINDS stands for a ray, whose reference is a sphere of a few micrometres.
Test(casts, rays_and_sweeps_stop_at_the_first_touch) {
    uint64_t seed = 5;
    CastScratch scratch = {.isa = isa_fastest()};
    int hits = 0, trials = TRIALS * (CONVEX_KINDS + 3) * GEOMETRY_KIND_COUNT;
    for (int trial = 0; trial < trials; trial++) {
        Arena arena = {0};
        int kind = trial / GEOMETRY_KIND_COUNT % (CONVEX_KINDS + 3);
        Geometry own = kind < CONVEX_KINDS ? some_geometry(&seed, kind, &arena) : geometry_sphere(0);
        Geometry other = some_geometry(&seed, trial % GEOMETRY_KIND_COUNT, &arena);
        PlacedShape shape = some_placing(&seed, &own, FAR_OUT, 2.5F),
                    target = some_placing(&seed, &other, FAR_OUT, 0);
        Vec3 aim =
            vec3_add(dvec3_difference(FAR_OUT, shape.pose.position), some_grid_vector(&seed, -0.6F, 0.6F));
        Vec3 direction = vec3_normalize_or(aim, (Vec3){0, -1, 0});
        float length = some_float(&seed, 1, 6);
        CastHit hit = kind < CONVEX_KINDS ? cast_sweep(&scratch, shape, direction, length, target)
                                          : cast_ray(&scratch, shape.pose.position, direction, length, target);
        check_cast(shape, direction, length, target, hit);
        hits += hit.found && hit.distance > 0;
        arena_free(&arena);
    }
    cr_assert(hits > trials / 4 && !scratch.failed);
    cast_scratch_free(&scratch);
}

Test(casts, overlaps_agree_with_the_distances_of_all_pieces) {
    uint64_t seed = 6;
    CastScratch scratch = {.isa = ISA_PORTABLE};
    for (int trial = 0; trial < TRIALS * (CONVEX_KINDS + 1) * GEOMETRY_KIND_COUNT; trial++) {
        Arena arena = {0};
        int kind = trial / GEOMETRY_KIND_COUNT % (CONVEX_KINDS + 1);
        Geometry own = some_geometry(&seed, kind < CONVEX_KINDS ? kind : GEOMETRY_MESH, &arena);
        Geometry other = some_geometry(&seed, trial % GEOMETRY_KIND_COUNT, &arena);
        PlacedShape a = some_placing(&seed, &own, FAR_OUT, 1), b = some_placing(&seed, &other, FAR_OUT, 0);
        double gap = slow_gap(a, b);
        bool expected = slow_overlap(a, b, gap);
        cr_expect(fabs(gap) < 1e-6 ||
                      (cast_overlap(&scratch, a, b) == expected && cast_overlap(&scratch, b, a) == expected),
                  "kinds %d and %d, %g apart", own.kind, other.kind, gap);
        arena_free(&arena);
    }
    cast_scratch_free(&scratch);
}

Test(casts, a_closed_mesh_is_solid) {
    uint64_t seed = 7;
    Arena arena = {0};
    CastScratch scratch = {.isa = isa_fastest()};
    Geometry mesh = some_geometry(&seed, GEOMETRY_MESH, &arena), grain = geometry_sphere(0.01F);
    PlacedShape target = {&mesh, {FAR_OUT, QUAT_IDENTITY}}, shape = {&grain, target.pose};
    CastHit ray = cast_ray(&scratch, FAR_OUT, (Vec3){1, 0, 0}, 5, target);
    CastHit sweep = cast_sweep(&scratch, shape, (Vec3){1, 0, 0}, 5, target);
    cr_assert(cast_overlap(&scratch, shape, target));
    cr_assert(ray.found && ray.distance == 0 && ray.normal.x == -1 && sweep.found && sweep.distance == 0);
    cast_scratch_free(&scratch);
    arena_free(&arena);
}

// The slope is y = x / 16, and the rays pass exactly through its vertices and along its edges.
Test(casts, no_long_ray_slips_through_a_large_heightfield) {
    enum { SAMPLES = 257 };
    static float heights[SAMPLES * SAMPLES];
    for (int i = 0; i < SAMPLES * SAMPLES; i++) heights[i] = (float)(i % SAMPLES) - 128;
    Arena arena = {0};
    Error error = {0};
    Geometry field, ball = geometry_sphere(0.01F);
    Heightfield source = {
        .columns = SAMPLES, .rows = SAMPLES, .size_x = 4096, .size_z = 4096, .heights = heights};
    cr_assert(geometry_heightfield(&field, source, &arena, &error));
    CastScratch scratch = {.isa = isa_fastest()};
    PlacedShape target = {&field, {FAR_OUT, QUAT_IDENTITY}};
    for (int level = -120; level <= 120; level += 5) {
        PlacedShape shape = {&ball, {dvec3_add(FAR_OUT, (DVec3){-3000, level, 16 * level}), QUAT_IDENTITY}};
        CastHit ray = cast_ray(&scratch, shape.pose.position, (Vec3){1, 0, 0}, 1e30F, target);
        CastHit sweep = cast_sweep(&scratch, shape, (Vec3){1, 0, 0}, 1e30F, target);
        cr_assert(ray.found && sweep.found);
        cr_assert_float_eq(ray.position.x - FAR_OUT.x, 16 * level, 1e-6);
        cr_assert_float_eq(sweep.distance, 3000 + 16 * level - 0.01 * sqrt(257), 5e-4);
    }
    arena_free(&arena);
}
