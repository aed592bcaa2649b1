// Sleep beside things that move slowly, and the friction that stops rolling and spinning.
#include "tests/support/trial.h"

Test(hard_sleep, a_creeping_platform_keeps_a_stack_whichever_way_it_goes) {
    const struct {
        const char *motion;
        DVec3 end;
    } cases[] = {{"position: [0, -0.02, 0]", {1, 0.78, 0}},
                 {"position: [0, 0.02, 0]", {1, 0.82, 0}},
                 {"position: [0, 0, 0.02]", {1, 0.8, 0.02}},
                 {"rotation: [0, 1, 0]", {cos(DEGREE), 0.8, -sin(DEGREE)}}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        TRIAL(t,
              "kinematic: [{cylinder: {radius: 2, length: 0.4}, path: {keys: [{time: 2}, {time: 12, %s}]}}]\n"
              "dynamic: [{name: b, box: {size: [0.4, 0.4, 0.4]}, position: [1, 0.4, 0], repeat: {count: [1, 2, "
              "1], spacing: 0.4}}]",
              cases[i].motion);
        trial_run(t, 2);
        expect_that(t, "asleep before", trial_body(t, "b_1").asleep);
        trial_run(t, 12);
        expect_vector(t, "the top", trial_position(t, "b_1"), cases[i].end, 0.002);
    }
}

Test(hard_sleep, a_creeping_anchor_tows_a_sledge_once_its_rope_is_taut) {
    TRIAL(t, GROUND
          "kinematic: [{name: tug, sphere: {radius: 0.05}, position: [2, 0.1, 0], velocity: [0.004, 0, 0]}]\n"
          "dynamic: [{name: b, box: {size: [0.6, 0.2, 0.6]}, position: [0, 0.1, 0]}]\n"
          "joints: [{bodies: [tug, b], anchor: [2, 0.1, 0], distance: {min: 0, max: 2.02}}]");
    trial_run(t, 15);
    expect_near(t, "travel", trial_position(t, "b").x, 0.04, 0.002);
}

Test(hard_sleep, a_creeping_ram_reaches_a_sleeper_and_pushes_it) {
    TRIAL(t, GROUND "kinematic: [{box: {size: [1, 1, 1]}, position: [-0.9, 0.5, 0], velocity: [0.008, 0, 0]}]\n"
                    "dynamic: [{name: b, box: {size: [0.6, 0.2, 0.6]}, position: [0, 0.1, 0]}]");
    trial_run(t, 20);
    expect_near(t, "travel", trial_position(t, "b").x, 0.06, 0.002);
}

// The torque c N r slows a roller at c g / (1 + I / m r^2).
Test(hard_rolling, rolling_friction_stops_each_round_body_where_it_should) {
    const struct {
        const char *keys;
        double share;
    } cases[] = {{"sphere: {radius: 0.25}", 0.4},
                 {"cylinder: {radius: 0.25, length: 0.6}", 0.5},
                 {"capsule: {radius: 0.25, length: 1}, mass: 16, inertia: [3, 1, 3]", 1}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        TRIAL(t,
              GROUND "materials: [{name: default, rolling_friction: 0.12}]\ndynamic: [{name: b, %s, position: "
                     "[0, 0.25, 0],"
                     " rotation: [90, 0, 0], velocity: [1.5, 0, 0], angular_velocity: [0, 0, %g]}]",
              cases[i].keys, -6 / DEGREE);
        trial_run(t, 3.5);
        expect_near(t, "stopping distance", trial_position(t, "b").x,
                    2.25 * (1 + cases[i].share) / (0.24 * GRAVITY), 0.02);
        expect_that(t, "asleep", trial_body(t, "b").asleep);
    }
}

Test(hard_rolling, rolling_friction_holds_a_ball_on_a_gentle_slope) {
    for (int steep = 0; steep < 2; steep++) {
        TRIAL(t,
              GROUND SLEEPLESS "gravity: [0, -10, %g]\nmaterials: [{name: default, rolling_friction: 0.1}]\n"
                               "dynamic: [{name: b, sphere: {radius: 0.06}, position: [0, 0.06, 0]}]",
              steep ? 1.7 : 0.9);
        trial_run(t, 4);
        expect_near(t, "travel in 4 s", trial_position(t, "b").z, steep ? 4 : 0, steep ? 0.04 : 0.002);
    }
}

Test(hard_rolling, spinning_friction_slows_a_ball_and_nothing_else_does) {
    for (int rough = 0; rough < 2; rough++) {
        TRIAL(
            t,
            GROUND
            "materials: [{name: default, spinning_friction: %g}]\n"
            "dynamic: [{name: b, sphere: {radius: 0.2}, position: [0, 0.2, 0], angular_velocity: [0, 720, 0]}]",
            0.04 * rough);
        trial_run(t, 2);
        expect_near(t, "spin after 2 s", trial_spin(t, "b").y,
                    4 * MATH_PI - rough * 2 * 0.04 * GRAVITY / (0.4 * 0.2), 0.03);
    }
}

// An even pressure acts at a mean of 0.3826 of a square's side from its middle, and at 2/3 of a disc's radius.
Test(hard_rolling, a_spinning_plate_is_stopped_by_sliding_friction) {
    for (int round = 0; round < 2; round++) {
        TRIAL(t, GROUND "dynamic: [{name: b, %s, position: [0, 0.05, 0], angular_velocity: [0, 900, 0]}]",
              round ? "cylinder: {radius: 0.4, length: 0.1}" : "box: {size: [0.6, 0.1, 0.6]}");
        trial_run(t, 0.5);
        double braking = 0.5 * GRAVITY * (round ? 4 / (3 * 0.4) : 6 * 0.3826 / 0.6);
        expect_near(t, round ? "share of a disc's braking" : "share of a square's braking",
                    (5 * MATH_PI - trial_spin(t, "b").y) / (0.5 * braking), 1, 0.02);
        trial_run(t, 2);
        expect_near(t, "spin at the end", trial_spin(t, "b").y, 0, 1e-3);
        expect_near(t, "travel", trial_travel(t, "b"), 0, 0.005);
    }
}

Test(hard_resting, heavy_boxes_on_a_light_slab_fall_asleep_where_they_are) {
    for (int mass = 60; mass < 500; mass *= 2) {
        TRIAL(t,
              GROUND "dynamic:\n- {box: {size: [1.2, 0.12, 1]}, position: [0, 0.06, 0], mass: 20}\n"
                     "- {name: b, box: {size: [0.5, 0.4, 0.4]}, position: [-0.26, 0.32, -0.21], mass: %d, "
                     "repeat: {count: [2, 1, 2], spacing: [0.52, 0.4, 0.42]}}",
              mass);
        trial_run(t, 5);
        expect_that(t, "asleep", trial_body(t, "b_0").asleep);
        expect_below(t, "travel", trial_travel(t, "b_0"), DEFAULT_TOLERANCE * 0.4);
    }
}
