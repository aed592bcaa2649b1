// What a solver needs of the manifolds: a wide footing, no bumps at seams, and no ghosts.
#include <criterion/criterion.h>

#include "sim/math/functions.h"
#include "tests/sim/collision/narrow/fixtures.h"

static Workbench bench;
static void open_bench(void) { bench = workbench_open(7); }
static void close_bench(void) { workbench_close(&bench); }
TestSuite(narrow_resting, .init = open_bench, .fini = close_bench);

static float level(float x, float z) { return 0 * x * z; }
static float groove(float x, float z) { return fabsf(x) + 0 * z; }

// Each is 0.25 above its lowest point, and has this many points on a floor.
typedef struct Sitter {
    Geometry geometry;
    DVec3 degrees;
    uint32_t points;
} Sitter;

enum { SITTERS = 6 };

static Sitter sitter(int index) {
    Geometry box = geometry_box((Vec3){0.3F, 0.25F, 0.2F});
    const Sitter all[SITTERS] = {{geometry_sphere(0.25F), {0, 0, 0}, 1},
                                 {geometry_capsule(0.25F, 0.3F), {90, 20, 0}, 2},
                                 {box, {0, 35, 0}, 4},
                                 {geometry_cylinder(0.3F, 0.25F), {0, 0, 0}, 4},
                                 {geometry_cylinder(0.25F, 0.3F), {90, 10, 0}, 2},
                                 {workbench_skin(&bench, &box), {0, 15, 0}, 4}};
    return all[index];
}

static NarrowPair sit(const Sitter *shape, const Geometry *floor, DVec3 offset) {
    NarrowPair pair = workbench_pair(&bench, &shape->geometry, floor, offset);
    pair.orientation_a = quat_from_degrees(shape->degrees);
    return pair;
}

static void expect_footing(const NarrowPair *pair, uint32_t points, float separation, const char *what) {
    float found = workbench_collide(&bench, pair);
    cr_assert_eq(bench.manifolds.count, 1, "%s: kind %d on %d has %zu manifolds", what, pair->a->kind,
                 pair->b->kind, bench.manifolds.count);
    const Manifold *manifold = bench.manifolds.items;
    cr_expect(fabsf(found - separation) < 2e-5F && manifold->normal.y < -0.99999F, "%s: kind %d on %d: %g",
              what, pair->a->kind, pair->b->kind, found);
    cr_expect_geq(manifold->count, points, "%s: kind %d on %d has %u points", what, pair->a->kind,
                  pair->b->kind, manifold->count);
    // The centre is over the points' span, whichever way one looks.
    for (int i = 0; i < 16 && points == 4; i++) {
        float furthest = 0;
        for (uint32_t k = 0; k < manifold->count; k++)
            furthest = float_max(
                furthest, vec3_dot(manifold->points[k].position, (Vec3){cosf((float)i), 0, sinf((float)i)}));
        cr_expect_gt(furthest, 0.12F, "%s: kind %d on %d", what, pair->a->kind, pair->b->kind);
    }
}

Test(narrow_resting, every_shape_has_one_wide_patch_anywhere_on_every_floor) {
    Geometry floors[7] = {geometry_plane(), workbench_field(&bench, 8, 4, level),
                          workbench_field(&bench, 160, 4, level), geometry_box((Vec3){3000, 500, 3000}),
                          geometry_cylinder(3, 500)};
    floors[5] = workbench_soup(&bench, &floors[1], 0);
    floors[6] = workbench_soup(&bench, &floors[1], 2e-6F);
    for (int i = 0; i < SITTERS; i++) {
        Sitter shape = sitter(i);
        for (size_t k = 0; k < 6 * COUNT_OF(floors); k++) {
            const Geometry *floor = &floors[k % COUNT_OF(floors)];
            if (shape.geometry.mesh && floor->kind == GEOMETRY_CYLINDER) continue;
            Vec3 place = k % 2 ? some_grid_vector(&bench.seed, -1, 1) : some_vector(&bench.seed, -1, 1);
            float separation = k % 3 == 0 ? -5e-4F : k % 3 == 1 ? 0 : 0.005F;
            DVec3 offset = {place.x, -0.25 - separation - floor->bounds.high.y, place.z};
            if (floor->kind == GEOMETRY_BOX) offset.x += 2500;
            if (floor->mesh) offset.y = -0.25 - separation;
            NarrowPair pair = sit(&shape, floor, offset);
            pair.motion = (Vec3){0.01F, 0, 0.004F};
            expect_footing(&pair, shape.points, separation, "resting");
        }
    }
}

Test(narrow_resting, equal_shapes_stack_squarely) {
    for (int i = 2; i < SITTERS; i++) {
        Sitter shape = sitter(i);
        NarrowPair pair = sit(&shape, &shape.geometry, (DVec3){0, -0.4995, 0});
        pair.orientation_b = pair.orientation_a;
        expect_footing(&pair, shape.points, -5e-4F, "stacked");
    }
}

Test(narrow_resting, the_next_tile_does_not_stop_a_sliding_shape) {
    Geometry tiles[2] = {geometry_box((Vec3){1, 0.5F, 2})};
    tiles[1] = workbench_skin(&bench, &tiles[0]);
    for (int i = 0; i < 2 * SITTERS; i++) {
        Sitter shape = sitter(i / 2);
        for (int step = 0; step < 200; step++) {
            NarrowPair pair =
                sit(&shape, &tiles[i % 2], (DVec3){1.6 - 0.0037 * step, -0.75 + 3e-4 * (step % 3), 0.1});
            pair.motion = (Vec3){-0.1F, 0, step % 2 ? 0.03F : 0};
            pair.margin = 0.12F;
            workbench_collide(&bench, &pair);
            cr_assert_lt(workbench_violation(&bench, &pair), 2e-4F, "shape %d, tile %d, step %d: %g", i / 2,
                         i % 2, step, workbench_violation(&bench, &pair));
        }
    }
}

Test(narrow_resting, a_real_step_does_stop_it) {
    Geometry tiles[2] = {geometry_box((Vec3){1, 0.5F, 2})};
    tiles[1] = workbench_skin(&bench, &tiles[0]);
    for (int i = 0; i < 2 * SITTERS; i++) {
        Sitter shape = sitter(i / 2);
        double front = geometry_bounds(&shape.geometry, quat_from_degrees(shape.degrees)).high.x;
        NarrowPair pair = sit(&shape, &tiles[i % 2], (DVec3){1.01 + front, -0.6, 0});
        pair.motion = (Vec3){-0.1F, 0, 0};
        pair.margin = 0.12F;
        workbench_collide(&bench, &pair);
        cr_expect_gt(workbench_violation(&bench, &pair), 0.02F, "shape %d, tile %d", i / 2, i % 2);
    }
}

Test(narrow_resting, a_ball_that_flies_past_another_is_left_alone) {
    Geometry ball = geometry_sphere(0.1F);
    NarrowPair pair = workbench_pair(&bench, &ball, &ball, (DVec3){0.15, 0.205, 0});
    pair.motion = (Vec3){-0.2F, 0, 0};
    pair.margin = 0.22F;
    workbench_collide(&bench, &pair);
    cr_expect_eq(workbench_violation(&bench, &pair), 0);
    pair.offset.y = 0.19;
    workbench_collide(&bench, &pair);
    cr_expect_gt(workbench_violation(&bench, &pair), 0.03F);
}

Test(narrow_resting, a_sunken_shape_is_pushed_up_and_an_open_mesh_has_two_sides) {
    Geometry field = workbench_field(&bench, 40, 4, level), sheet = workbench_soup(&bench, &field, 0);
    for (int i = 0; i < SITTERS - 1; i++) {
        Sitter shape = sitter(i);
        NarrowPair pair = sit(&shape, &field, (DVec3){0.13, 0.05, 0.21});
        expect_footing(&pair, shape.points, -0.3F, "sunk");
        pair = sit(&shape, &sheet, (DVec3){0.13, -0.15, 0.21});
        expect_footing(&pair, shape.points, -0.1F, "deep");
        pair = sit(&shape, &sheet, (DVec3){0.13, 0.249, 0.21});
        cr_expect_float_eq(workbench_collide(&bench, &pair), -0.001F, 1e-5F);
        cr_expect_gt(workbench_deepest(&bench)->normal.y, 0.999F);
    }
}

Test(narrow_resting, a_groove_gives_a_patch_on_each_side_with_its_material) {
    static const uint8_t materials[] = {3, 5, 3, 5};
    Geometry plain = workbench_field(&bench, 2, 4, groove), field, ball = geometry_sphere(0.5F);
    Heightfield source = *plain.heightfield;
    source.materials = materials;
    cr_assert(geometry_heightfield(&field, source, &bench.arena, &(Error){0}));
    NarrowPair pair = workbench_pair(&bench, &ball, &field, (DVec3){0, -sqrt(0.5), 0.7});
    cr_expect_float_eq(workbench_collide(&bench, &pair), 0, 1e-6);
    cr_assert_eq(bench.manifolds.count, 2);
    for (const Manifold *patch = bench.manifolds.items; patch < bench.manifolds.items + 2; patch++)
        cr_expect_eq(patch->cell_material, patch->normal.x < 0 ? 3 : 5);
}

Test(narrow_resting, a_hole_lets_a_small_ball_through_and_its_rim_holds_a_large_one) {
    static const uint8_t holes[9] = {[4] = 1};
    Geometry plain = workbench_field(&bench, 3, 3, level), field, small = geometry_sphere(0.4F),
             large = geometry_sphere(1.3F);
    Heightfield source = *plain.heightfield;
    source.holes = holes;
    cr_assert(geometry_heightfield(&field, source, &bench.arena, &(Error){0}));
    NarrowPair pair = workbench_pair(&bench, &small, &field, (DVec3){0, 0.1, 0});
    cr_expect(isinf(workbench_collide(&bench, &pair)));
    pair = workbench_pair(&bench, &large, &field, (DVec3){0, -1.2, 0});
    cr_expect_float_eq(workbench_collide(&bench, &pair), 0, 1e-6);
    cr_expect_eq(bench.manifolds.count, 4);
}

Test(narrow_resting, a_large_round_shape_finds_the_face_of_a_thin_plate) {
    Geometry plate = geometry_box((Vec3){230, 0.4F, 230});
    const Geometry shapes[] = {geometry_sphere(38), geometry_capsule(30, 8)};
    for (int trial = 0; trial < 400; trial++) {
        Quat turn = some_rotation(&bench.seed);
        float gap = some_float(&bench.seed, 0, 3);
        Vec3 place = some_vector(&bench.seed, -100, 100);
        NarrowPair pair = workbench_pair(&bench, &shapes[trial % 2], &plate,
                                         quat_rotate_far(turn, (DVec3){place.x, 38.4 + gap, place.z}));
        pair.orientation_a = pair.orientation_b = turn;
        pair.margin = 4;
        cr_assert_float_eq(workbench_collide(&bench, &pair), gap, 1e-3, "trial %d", trial);
    }
}
