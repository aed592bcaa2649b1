// Towers, arches and other things that stand only while every contact holds.
#include "tests/support/trial.h"

Test(hard_stack, a_tower_of_each_flat_solid_stands) {
    for (int kind = SOLID_BOX; kind < SOLID_KINDS; kind++) {
        int count = kind == SOLID_BOX ? 30 : 12;
        TRIAL(t,
              GROUND SLEEPLESS "dynamic:\n- {name: top, box: {size: [0.3, 0.3, 0.3]}, position: [0, %g, 0]}\n"
                               "- {%s, position: [0, 0.15, 0], repeat: {count: [1, %d, 1], spacing: 0.3, "
                               "jitter: [0.005, 0, 0.005]}}",
              0.15 + 0.3 * count, trial_solid(kind, 0.3).text, count);
        trial_run(t, 4);
        expect_near(t, "travel of the top, as a share of the height", trial_travel(t, "top") / (0.3 * count), 0,
                    0.005);
    }
}

Test(hard_stack, a_tall_tower_falls_asleep) {
    TRIAL(t, GROUND "dynamic: [{name: b, box: {size: [0.6, 0.4, 0.5]}, position: [0, 0.21, 0],"
                    " repeat: {count: [1, 20, 1], spacing: 0.405, jitter: [0.01, 0, 0.01]}}]");
    trial_run(t, 20);
    expect_near(t, "height of the top", trial_position(t, "b_19").y, 7.8, 0.02);
    expect_that(t, "asleep", trial_body(t, "b_19").asleep);
}

// Block n from the top may jut out by 1 / 2n of its length.
Test(hard_stack, an_overhang_stands_just_inside_the_harmonic_limit) {
    for (int over = 0; over < 2; over++) {
        Text blocks = {0};
        double x = 0;
        for (int n = 6; n > 0; n--) {
            x += (over ? 1.05 : 0.95) / (2 * n);
            text_format(&blocks, "- {name: b%d, box: {size: [1, 0.15, 0.4]}, position: [%g, %g, 0]}\n", n, x,
                        0.15 * (7 - n));
        }
        TRIAL(t, SLEEPLESS "static: [{box: {size: [1, 0.15, 1]}}]\ndynamic:\n%s", text_string(&blocks));
        text_free(&blocks);
        trial_run(t, 3);
        if (over) expect_above(t, "fall of the top", trial_travel(t, "b1"), 1);
        if (!over) expect_near(t, "travel of the top", trial_travel(t, "b1"), 0, 0.01);
    }
}

// A half circle of stones stands if it is thicker than 0.108 of its radius.
Test(hard_stack, an_arch_stands_only_if_it_is_thick_enough) {
    enum { STONES = 13 };
    for (int thick = 0; thick < 2; thick++) {
        Text stones = {0};
        for (int i = 0; i < STONES; i++) {
            text_format(&stones, "- {name: s%d, convex: {points: [", i);
            for (int corner = 0; corner < 8; corner++) {
                double angle = MATH_PI * (i + (corner & 1)) / STONES;
                double radius = 3 * (1 + (corner & 2 ? 0.5 : -0.5) * (thick ? 0.113 : 0.1));
                text_format(&stones, "[%.7f, %.7f, %g], ", radius * cos(angle), radius * sin(angle),
                            corner & 4 ? 0.4 : -0.4);
            }
            text_add(&stones, "]}}\n");
        }
        TRIAL(t,
              GROUND "solver: {sleep: false, tolerance: 0.005}\nmaterials: [{name: default, dynamic_friction: "
                     "0.7}]\ndynamic:\n%s",
              text_string(&stones));
        text_free(&stones);
        trial_run(t, 4);
        double drop = 3 - trial_point(t, "s6", (DVec3){0, 3, 0}).y;
        if (thick) expect_near(t, "drop of the keystone", drop, 0, 0.003);
        if (!thick) expect_above(t, "drop of the keystone", drop, 1);
    }
}

Test(hard_stack, two_cards_lean_on_each_other) {
    TRIAL(t,
          GROUND SLEEPLESS "x-card: &card {box: {size: [0.001, 0.09, 0.06]}}\ndynamic:\n"
                           "- {<<: *card, name: left, position: [%g, %g, 0], rotation: [0, 0, -20]}\n"
                           "- {<<: *card, name: right, position: [%g, %g, 0], rotation: [0, 0, 20]}",
          -0.015861, 0.042457, 0.015861, 0.042457);
    trial_run(t, 3);
    expect_near(t, "travel", trial_travel(t, "left") + trial_travel(t, "right"), 0, 5e-4);
}

// It slips once the friction on the floor is under half the tangent of its lean.
Test(hard_stack, a_ladder_on_a_smooth_wall_needs_friction_on_the_floor) {
    for (int grips = 0; grips < 2; grips++) {
        TRIAL(t,
              SLEEPLESS "static: [{name: floor, plane: {}}, {name: wall, plane: {}, rotation: [0, 0, -90]}]\n"
                        "dynamic: [{name: b, box: {size: [0.01, 3, 0.5]}, position: [0.75433, 1.301538, 0], "
                        "rotation: [0, 0, 30]}]\n"
                        "contact_rules: [{between: [wall, b], static_friction: 0},"
                        " {between: [floor, b], static_friction: %g}]",
              tan(30 * DEGREE) / 2 * (grips ? 1.05 : 0.95));
        trial_run(t, 4);
        if (grips) expect_near(t, "travel", trial_travel(t, "b"), 0, 0.003);
        if (!grips) expect_below(t, "height", trial_position(t, "b").y, 0.1);
    }
}

Test(hard_stack, a_pyramid_of_cannonballs_stands_by_friction) {
    TRIAL(t, GROUND SLEEPLESS
          "x-ball: &ball {sphere: {radius: 0.1}}\ndynamic:\n"
          "- {<<: *ball, position: [-0.1, 0.1, -0.1], repeat: {count: [2, 1, 2], spacing: 0.2}}\n"
          "- {<<: *ball, name: top, position: [0, 0.241421, 0]}");
    trial_run(t, 5);
    expect_near(t, "travel of the top", trial_travel(t, "top"), 0, 0.002);
}

Test(hard_stack, a_ball_that_brushes_a_heap_does_not_stir_all_of_it) {
    TRIAL(t, GROUND SLEEPLESS
          "x-wood: &wood {box: {size: [0.5, 0.5, 0.5]}, repeat: {count: [6, 1, 3], spacing: 0.51}}\ndynamic:\n"
          "- {<<: *wood, position: [0, 0.25, 0]}\n- {<<: *wood, position: [0.15, 0.75, 0.15]}\n"
          "- {<<: *wood, name: top, position: [0.05, 1.25, 0.05]}\n"
          "- {name: ball, sphere: {radius: 0.2}, position: [-0.65, 0.2, 0], velocity: [0.14, 0, 0]}");
    trial_run(t, 1.5);
    double fastest = 0;
    while (trial_step(t, 3)) fastest = fmax(fastest, trial_speed(t, "top_17"));
    expect_near(t, "place of the ball", trial_position(t, "ball").x, -0.45, 0.02);
    expect_near(t, "speed of the far corner", fastest, 0, 5e-4);
}

Test(hard_stack, a_wall_comes_to_rest_and_does_not_shiver) {
    enum { ROWS = 30 };
    Text rows = {0};
    for (int i = 0; i < ROWS; i++)
        text_format(&rows,
                    "- {name: row%d, box: {size: [1, 1, 1]}, position: [%g, %g, 0], "
                    "repeat: {count: [%d, 1, 1], spacing: 1}}\n",
                    i, 0.5 * i, i + 0.5, ROWS - i);
    TRIAL(t, GROUND SLEEPLESS "dynamic:\n%s", text_string(&rows));
    text_free(&rows);
    trial_run(t, 2.5);
    expect_below(t, "speed of a stone", trial_speed(t, "row15_7"), 2e-4);
}
