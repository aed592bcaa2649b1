// Shapes that tumble over fine meshes, where a pair remembers its triangles and most are left out.
#include <criterion/criterion.h>

#include "tests/sim/collision/narrow/fixtures.h"

enum { STEPS = 60 };

static float swells(float x, float z) { return 0.12F * sinf(2.3F * x) * cosf(1.7F * z); }

// Moves and turns the shape a little, and then raises or lowers it to a distance from the surface.
static double tumble(Workbench *bench, NarrowPair *pair, double wanted) {
    Vec3 turn = some_vector(&bench->seed, 0, 0.01F);
    pair->orientation_a = quat_normalize(quat_mul((Quat){turn.x, turn.y, turn.z, 1}, pair->orientation_a));
    pair->offset.x += 0.008;
    double distance = reference_separation(pair).distance;
    for (int i = 0; i < 12 && fabs(distance - wanted) > (double)pair->slop / 4; i++) {
        pair->offset.y += distance - wanted;
        distance = reference_separation(pair).distance;
    }
    return distance;
}

static void for_each_step(uint64_t seed, double least, double most,
                          void check(Workbench *bench, NarrowPair *pair, double distance)) {
    Workbench bench = workbench_open(seed);
    Geometry field = workbench_field(&bench, 48, 4, swells), mesh = workbench_soup(&bench, &field, 0);
    for (GeometryKind kind = 0; kind < GEOMETRY_PLANE; kind++) {
        Geometry shape = workbench_convex(&bench, kind, 0.4F);
        NarrowPair pair = workbench_pair(&bench, &shape, &mesh, (DVec3){-0.3, -0.6, 0.2});
        pair.orientation_a = some_rotation(&bench.seed);
        for (int i = 0; i < STEPS; i++)
            check(&bench, &pair, tumble(&bench, &pair, random_between(&bench.seed, least, most)));
    }
    workbench_close(&bench);
}

static void check_distance(Workbench *bench, NarrowPair *pair, double distance) {
    double found = workbench_collide(bench, pair);
    cr_expect(fabs(found - distance) < pair->slop / 2, "kind %d: %g, not %g", pair->a->kind, found, distance);
}

Test(narrow_nearby, remembered_triangles_give_the_true_distance) {
    for_each_step(1, -0.001, 0.002, check_distance);
}

static void check_depth(Workbench *bench, NarrowPair *pair, double distance) {
    float whole = workbench_collide(bench, pair);
    cr_assert_lt(distance, 0);
    NarrowPair deep = *pair;
    deep.least_depth = -whole / 2;
    cr_expect_float_eq(workbench_collide(bench, &deep), whole, pair->slop / 2, "kind %d", pair->a->kind);
    deep.least_depth = 0.1F;
    cr_expect_eq(workbench_collide(bench, &deep), INFINITY, "kind %d", pair->a->kind);
}

Test(narrow_nearby, a_least_depth_leaves_out_only_what_is_shallower) {
    for_each_step(2, -0.012, -0.003, check_depth);
}
