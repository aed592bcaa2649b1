// Very small, very large and very far.
#include "tests/support/trial.h"

Test(hard_scale, stacks_rest_alike_from_a_centimetre_to_a_hundred_metres) {
    for (int power = -2; power <= 2; power += 2) {
        for (int kind = SOLID_BOX; kind < SOLID_KINDS; kind++) {
            double size = pow(10, power);
            TRIAL(t,
                  GROUND
                  "dynamic: [{name: b, %s, position: [0, %g, 0], repeat: {count: [1, 3, 1], spacing: %g}}]",
                  trial_solid(kind, size).text, 0.51 * size, 1.01 * size);
            trial_run(t, power > 0 ? 4 : 1.5);
            expect_vector(t, "top, in sizes", dvec3_scale(trial_position(t, "b_2"), 1 / size),
                          (DVec3){0, 2.5, 0}, 0.03);
            expect_that(t, "asleep", trial_body(t, "b_2").asleep);
        }
    }
}

Test(hard_scale, a_die_slides_truly_on_a_floor_of_kilometres) {
    static const char *const floors[] = {
        "box: {size: [8000, 10, 8000]}, position: [0, -5, 0]",
        "cylinder: {radius: 4000, length: 10}, position: [0, -5, 0]",
        "convex: {scale: 4000, points: [[-1, 0, -1], [1, 0, -1], [1, 0, 1], [-1, 0, 1], [0, -0.1, 0]]}",
        "heightfield: {size: [8000, 8000], heights: [[0, 0], [0, 0]]}",
        ("mesh: {scale: 4000, vertices: [[-1, 0, -1], [1, 0, -1], [1, 0, 1], [-1, 0, 1]], triangles: [[0, 2, "
         "1], [0, 3, 2]]}"),
    };
    for (size_t i = 0; i < COUNT_OF(floors); i++) {
        TRIAL(t,
              "materials: [{name: default, dynamic_friction: 0.2}]\nstatic: [{%s}]\ndynamic:\n"
              "- {name: die, box: {size: [0.012, 0.012, 0.012]}, position: [2500, 0.006, -1700], velocity: [1, "
              "0, 0]}\n"
              "- {name: pea, sphere: {radius: 0.004}, position: [-3000, 0.05, 900]}",
              floors[i]);
        trial_run(t, 1);
        expect_near(t, "travel of the die", trial_travel(t, "die"), 1 / (0.4 * GRAVITY), 0.003);
        expect_near(t, "its height", trial_position(t, "die").y, 0.006, 2e-4);
        expect_near(t, "height of the pea", trial_position(t, "pea").y, 0.004, 2e-4);
    }
}

Test(hard_scale, a_coin_rides_on_a_barge) {
    TRIAL(t, GROUND
          "dynamic:\n- {name: barge, box: {size: [200, 4, 30]}, position: [0, 2, 0], velocity: [1, 0, 0]}\n"
          "- {name: coin, cylinder: {radius: 0.012, length: 0.002}, position: [90, 4.001, 9], velocity: [1, 0, "
          "0]}\n"
          "contact_rules: [{between: [ground, barge], dynamic_friction: 0.05}]");
    trial_run(t, 3);
    expect_vector(t, "the coin on the deck", dvec3_sub(trial_position(t, "coin"), trial_position(t, "barge")),
                  (DVec3){90, 2.001, 9}, 5e-4);
}

Test(hard_scale, a_small_pendulum_keeps_its_length) {
    TRIAL(t, "dynamic: [{name: b, sphere: {radius: 0.002}, position: [0.01, 0, 0]}]\n"
             "joints: [{bodies: [world, b], anchor: [0, 0, 0], revolute: {axis: [0, 0, 1]}}]");
    double longest = 0;
    while (trial_step(t, 1)) longest = fmax(longest, dvec3_length(trial_position(t, "b")));
    expect_near(t, "largest stretch, as a share", longest / 0.01 - 1, 0, 0.02);
}

static DVec3 play_at(DVec3 at, const char *name) {
    TRIAL(t,
          "kits:\n- name: k\n  instances: [{name: k, position: [%.0f, %.0f, %.0f]}]\n"
          "  static: [{heightfield: {size: [6, 6], heights: [[0.5, 0], [0.5, 0]]}}]\n"
          "  kinematic: [{name: arm, sphere: {radius: 0.1}, position: [0, 3, 0], velocity: [0.01, 0, 0]}]\n  "
          "dynamic:\n"
          "  - {name: ball, sphere: {radius: 0.05}, position: [-1, 0.5, 1]}\n"
          "  - {name: crate, box: {size: [0.2, 0.1, 0.2]}, position: [0, 0.35, -1], velocity: [1, 0, 0]}\n"
          "  - {name: bob, sphere: {radius: 0.05}, position: [0.5, 3, 0]}\n"
          "  joints: [{bodies: [arm, bob], anchor: [0, 3, 0], spherical: {}}]",
          at.x, at.y, at.z);
    trial_run(t, 2);
    return dvec3_sub(trial_position(t, name), at);
}

Test(hard_scale, far_from_the_origin_is_like_the_origin) {
    static const char *const names[] = {"k/ball", "k/crate", "k/bob"};
    TRIAL(t, "dynamic: []");
    for (size_t i = 0; i < COUNT_OF(names); i++)
        expect_near(
            t, "difference at 250 km",
            distance_between(play_at((DVec3){-2e5, 3e4, 1.5e5}, names[i]), play_at((DVec3){0, 0, 0}, names[i])),
            0, 1e-4);
}
