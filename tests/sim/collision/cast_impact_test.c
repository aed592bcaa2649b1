#include <criterion/criterion.h>

#include "tests/sim/collision/cast_shapes.h"

enum { TRIALS = 5 };
enum { SAMPLES = 40 };
#define DEPTH 0.02F
#define TOLERANCE 0.002F

static MovingShape moving(const Geometry *geometry, DVec3 position, Vec3 travel, Vec3 turn) {
    return (MovingShape){{geometry, {position, QUAT_IDENTITY}}, position, travel, turn};
}

static float impact_of(MovingShape a, MovingShape b) {
    CastScratch scratch = {.isa = isa_fastest()};
    float fraction = cast_time_of_impact(&scratch, &a, &b, DEPTH, TOLERANCE);
    cast_scratch_free(&scratch);
    return fraction;
}

static double gap_at(const MovingShape *a, const MovingShape *b, float fraction) {
    return slow_gap((PlacedShape){a->start.geometry, cast_pose_at(a, fraction)},
                    (PlacedShape){b->start.geometry, cast_pose_at(b, fraction)});
}

static MovingShape some_motion(uint64_t *seed, const Geometry *geometry, float spread, float turn) {
    MovingShape shape = {.start = some_placing(seed, geometry, (DVec3){1e5, 0, 0}, spread)};
    shape.center = dvec3_offset(shape.start.pose.position, some_vector(seed, -0.2F, 0.2F));
    shape.travel = vec3_add_scaled(some_vector(seed, -0.5F, 0.5F),
                                   dvec3_difference((DVec3){1e5, 0, 0}, shape.center), 1.5F);
    if (random_next(seed) % 3) shape.turn = some_vector(seed, -turn, turn);
    return shape;
}

Test(time_of_impact, is_a_touch_before_any_deep_overlap) {
    uint64_t seed = 8;
    int impacts = 0;
    for (int trial = 0; trial < TRIALS * (CONVEX_KINDS + 1) * GEOMETRY_KIND_COUNT; trial++) {
        Arena arena = {0};
        int kind = trial / GEOMETRY_KIND_COUNT % (CONVEX_KINDS + 1);
        Geometry own = some_geometry(&seed, kind < CONVEX_KINDS ? kind : GEOMETRY_MESH, &arena);
        Geometry other = some_geometry(&seed, trial % GEOMETRY_KIND_COUNT, &arena);
        MovingShape a = some_motion(&seed, &own, 3, 3), b = some_motion(&seed, &other, 0, 1);
        if (gap_at(&a, &b, 0) > 0) {
            float fraction = trial % 2 ? impact_of(a, b) : impact_of(b, a);
            double deepest = INFINITY, touch = fraction <= 1 ? gap_at(&a, &b, fraction) : 0;
            for (int i = 1; i <= SAMPLES; i++)
                deepest = fmin(deepest, gap_at(&a, &b, fminf(fraction, 1) * (float)i / SAMPLES));
            cr_expect(deepest > -1.01 * DEPTH && touch < 1.01 * TOLERANCE,
                      "trial %d, kinds %d and %d: %g, %g at %g", trial, own.kind, other.kind, deepest, touch,
                      fraction);
            impacts += fraction <= 1;
        }
        arena_free(&arena);
    }
    cr_assert_gt(impacts, 10 * TRIALS);
}

Test(time_of_impact, a_bullet_stops_at_a_thin_wall_of_kilometres) {
    Geometry bullet = geometry_sphere(0.03F), wall = geometry_box((Vec3){0.001F, 3000, 3000});
    float fraction = impact_of(moving(&bullet, (DVec3){-10, 1234, 567}, (Vec3){50, 1, 0}, (Vec3){0, 90, 0}),
                               moving(&wall, (DVec3){0}, (Vec3){0}, (Vec3){0}));
    cr_assert_float_eq(10 - 50 * fraction, 0.031 + TOLERANCE / 2, TOLERANCE / 2 + 1e-5);
}

Test(time_of_impact, a_thin_spinner_hits_a_post_between_two_clear_poses) {
    Geometry blade = geometry_box((Vec3){2, 0.05F, 0.002F}), post = geometry_capsule(0.03F, 1);
    float fraction = impact_of(moving(&blade, (DVec3){0}, (Vec3){0}, (Vec3){0, 6.2F, 0}),
                               moving(&post, (DVec3){0, 0, 1.5}, (Vec3){0}, (Vec3){0}));
    cr_assert_float_eq(1.5 * cos(6.2 * fraction), 0.032 + TOLERANCE / 2, TOLERANCE / 2 + 1e-5);
    cr_assert_lt(fraction, 0.5);
}

Test(time_of_impact, sliding_rolling_and_parting_are_none_but_sinking_is) {
    static const float FLAT[81];
    Arena arena = {0};
    Error error = {0};
    Geometry floors[] = {geometry_plane(), geometry_box((Vec3){500, 1, 500}), {0}};
    Heightfield field = {.columns = 9, .rows = 9, .size_x = 20, .size_z = 20, .heights = FLAT};
    cr_assert(geometry_heightfield(&floors[2], field, &arena, &error));
    Geometry box = geometry_box(vec3_splat(0.5F)), wheel = geometry_cylinder(0.5F, 0.1F);
    // The last case is left out: a shape that is sunk deep in a surface does hit the triangles ahead of it.
    for (int i = 0; i < 8; i++) {
        MovingShape floor = moving(&floors[i % 3], (DVec3){0, i % 3 == 1 ? -1 : 0, 0}, (Vec3){0}, (Vec3){0});
        const double sunk[] = {0, DEPTH / 2, 3 * DEPTH};
        DVec3 place = {-4, 0.5 - sunk[i / 3], 0};
        MovingShape rolling = moving(&wheel, place, (Vec3){3, 0, 0}, (Vec3){0, 0, -6});
        rolling.start.pose.orientation = quat_normalize((Quat){1, 0, 0, 1});
        cr_expect_gt(impact_of(moving(&box, place, (Vec3){8, 0, 1}, (Vec3){0, 2, 0}), floor), 1, "case %d", i);
        cr_expect_gt(impact_of(moving(&box, place, (Vec3){1, 2, 0}, (Vec3){0}), floor), 1, "case %d", i);
        cr_expect_gt(impact_of(rolling, floor), 1, "case %d", i);
        cr_expect_eq(impact_of(moving(&box, place, (Vec3){1, -2, 0}, (Vec3){0}), floor), 0, "case %d", i);
    }
    arena_free(&arena);
}

Test(time_of_impact, a_rod_that_lifts_one_end_is_stopped_when_the_other_comes_down) {
    Geometry rod = geometry_capsule(0.05F, 1), plane = geometry_plane();
    MovingShape falling = moving(&rod, (DVec3){0, 1.05, 0}, (Vec3){0, -0.1F, 0}, (Vec3){0, 0, 3.1F});
    float fraction = impact_of(falling, moving(&plane, (DVec3){0}, (Vec3){0}, (Vec3){0}));
    cr_assert_gt(fraction, 0.5);
    cr_assert_float_eq(1 - 0.1 * fraction + cos(3.1 * fraction), TOLERANCE / 2, TOLERANCE / 2 + 1e-5);
}

Test(time_of_impact, a_fine_mesh_does_not_slip_through_a_fine_surface) {
    enum { AROUND = 48, FIELD = 65 };
    static Vec3 vertices[AROUND * AROUND];
    static Triangle triangles[2 * AROUND * AROUND];
    static const float FLAT[FIELD * FIELD];
    for (uint32_t i = 0; i < AROUND * AROUND; i++) {
        uint32_t row = i / AROUND, next = row * AROUND + (i + 1) % AROUND;
        float u = (float)(2 * M_PI * i / AROUND), v = (float)(2 * M_PI * row / AROUND),
              radius = 0.06F + 0.04F * cosf(v);
        vertices[i] = (Vec3){radius * cosf(u), 0.04F * sinf(v), radius * sinf(u)};
        triangles[2 * i] = (Triangle){{i, (i + AROUND) % (AROUND * AROUND), next}};
        triangles[2 * i + 1] =
            (Triangle){{next, triangles[2 * i].corners[1], (next + AROUND) % (AROUND * AROUND)}};
    }
    Arena arena = {0};
    Error error = {0};
    Geometry ring, sheet;
    uint32_t dropped;
    Mesh mesh = {.vertex_count = COUNT_OF(vertices),
                 .triangle_count = COUNT_OF(triangles),
                 .vertices = vertices,
                 .triangles = triangles};
    Heightfield field = {.columns = FIELD, .rows = FIELD, .size_x = 0.4F, .size_z = 0.4F, .heights = FLAT};
    cr_assert(geometry_mesh(&ring, mesh, &dropped, &arena, &error) &&
              geometry_heightfield(&sheet, field, &arena, &error));
    float fraction = impact_of(moving(&ring, (DVec3){0, 1, 0}, (Vec3){0, -2, 0}, (Vec3){0}),
                               moving(&sheet, (DVec3){0}, (Vec3){0}, (Vec3){0}));
    cr_assert_float_eq(1 - 2 * fraction, 0.04, TOLERANCE);
    arena_free(&arena);
}
