// Bullets, fast spinners and thin shapes.
#include "tests/support/trial.h"

#define SHEET                                                                                                  \
    "mesh: {vertices: [[-9, 0, -9], [9, 0, -9], [9, 0, 9], [-9, 0, 9]], triangles: [[0, 2, 1], [0, 3, 2]]}"

Test(hard_speed, no_solid_passes_through_a_thin_floor) {
    static const char *const floors[] = {
        "plane: {}", "box: {size: [18, 0.004, 18]}, position: [0, -0.002, 0]", SHEET,
        "heightfield: {size: [18, 18], heights: [[0, 0, 0], [0, 0, 0], [0, 0, 0]]}"};
    for (size_t floor = 0; floor < COUNT_OF(floors); floor++) {
        for (int kind = 0; kind < SOLID_KINDS; kind++) {
            TRIAL(t,
                  "static: [{%s}]\ndynamic: [{name: b, %s, position: [0.3, %d, 0.1], rotation: [20, 30, 40],"
                  " velocity: [3, %d, 0], angular_velocity: [900, 0, 2000]}]",
                  floors[floor], trial_solid(kind, 0.04).text, 5 + kind, -90 * (kind + 1));
            double lowest = 9, energy = trial_energy(t);
            while (trial_step(t, 0.1)) lowest = fmin(lowest, trial_position(t, "b").y);
            expect_above(t, "lowest point", lowest, 0);
            expect_below(t, "share of the energy left", trial_energy(t) / energy, 1);
        }
    }
}

Test(hard_speed, a_bullet_rebounds_by_its_restitution_and_loses_no_time) {
    for (int halves = 0; halves <= 2; halves++) {
        TRIAL(t,
              WEIGHTLESS
              "materials: [{name: default, restitution: %g}]\nstatic: [{box: {size: [0.02, 2, 2]}}]\n"
              "dynamic: [{name: b, sphere: {radius: 0.01}, position: [-9.02, 0, 0], velocity: [400, 0, 0]}]",
              halves / 2.0);
        trial_run(t, 0.05);
        expect_near(t, "rebound from 400 m/s", -trial_velocity(t, "b").x, 200 * halves, halves ? 1 : 0.1);
        expect_near(t, "position", trial_position(t, "b").x, -0.02 - 5.5 * halves, 0.05);
    }
}

Test(hard_speed, a_bullet_that_bounces_many_times_a_step_stays_in_its_box) {
    TRIAL(t, WEIGHTLESS
          "materials: [{name: default, restitution: 1, dynamic_friction: 0}]\nstatic:\n"
          "- {box: {size: [0.01, 3, 3]}, position: [-1, 0, 0], repeat: {count: [2, 1, 1], spacing: 2}}\n"
          "- {box: {size: [3, 0.01, 3]}, position: [0, -1, 0], repeat: {count: [1, 2, 1], spacing: 2}}\n"
          "dynamic: [{name: b, sphere: {radius: 0.02}, velocity: [240, 70, 0]}]");
    double furthest = 0;
    while (trial_step(t, 2))
        furthest = fmax(furthest, fmax(fabs(trial_position(t, "b").x), fabs(trial_position(t, "b").y)));
    expect_below(t, "furthest point", furthest, 0.995);
    expect_near(t, "speed after 2 s", trial_speed(t, "b"), 250, 2.5);
}

Test(hard_speed, two_bullets_meet_head_on) {
    for (int kind = 0; kind < SOLID_KINDS; kind++) {
        TRIAL(t,
              WEIGHTLESS
              "dynamic:\n- {name: a, %s, mass: 1, position: [0, -7, 0], velocity: [0, 300, 0], ccd: true}\n"
              "- {name: b, %s, mass: 3, position: [0, 4, 0], velocity: [0, -200, 0]}",
              trial_solid(kind, 0.05).text, trial_solid(SOLID_BOX, 0.06).text);
        trial_run(t, 0.1);
        expect_vector(t, "momentum", trial_momentum(t), (DVec3){0, -300, 0}, 0.05);
        expect_near(t, "speed of the lighter", trial_velocity(t, "a").y, -75, 5);
    }
}

Test(hard_speed, a_bullet_with_ccd_swings_a_ballistic_pendulum) {
    TRIAL(t, "dynamic:\n- {name: bullet, sphere: {radius: 0.005}, mass: 0.02, position: [-8, -2, 0], velocity: "
             "[500, 0, 0],"
             " gravity_scale: 0, ccd: true}\n- {name: block, box: {size: [0.02, 0.3, 0.3]}, mass: 4.98, "
             "position: [0, -2, 0], asleep: true}\n"
             "joints: [{bodies: [world, block], anchor: [0, 0, 0], revolute: {axis: [0, 0, 1]}}]");
    double highest = -2;
    while (trial_step(t, 1)) highest = fmax(highest, trial_position(t, "block").y);
    expect_near(t, "rise", highest + 2, 4 / (2 * GRAVITY), 0.01);
}

Test(hard_speed, a_struck_body_is_not_driven_through_the_wall_behind_it) {
    TRIAL(t, WEIGHTLESS "static: [{box: {size: [0.01, 4, 4]}, position: [0.5, 0, 0]}]\ndynamic:\n"
                        "- {name: shot, sphere: {radius: 0.05}, mass: 20, position: [-3, 0, 0], velocity: "
                        "[150, 0, 0], ccd: true}\n"
                        "- {name: tile, box: {size: [0.02, 0.3, 0.3]}, mass: 1}");
    trial_run(t, 0.3);
    expect_below(t, "the tile", trial_position(t, "tile").x, 0.5);
    expect_below(t, "the shot", trial_position(t, "shot").x, trial_position(t, "tile").x);
}

Test(hard_speed, a_fast_ball_grazes_a_row_of_posts_untouched) {
    TRIAL(t, WEIGHTLESS "static: [{box: {size: [0.3, 2, 0.3]}, position: [2, 0, 0.21], repeat: {count: [20, 1, "
                        "1], spacing: 0.9}}]\n"
                        "dynamic: [{name: b, sphere: {radius: 0.05}, velocity: [80, 0, 0]}]");
    trial_run(t, 0.3);
    expect_vector(t, "velocity", trial_velocity(t, "b"), (DVec3){80, 0, 0}, 1e-3);
}

Test(hard_speed, a_spinning_rod_does_not_cut_through_a_post) {
    TRIAL(t, WEIGHTLESS "static: [{cylinder: {radius: 0.01, length: 2}, position: [0.6, 0, 0.5]}]\n"
                        "dynamic: [{name: b, box: {size: [2, 0.05, 0.02]}, angular_velocity: [0, -7000, 0]}]\n"
                        "joints: [{name: j, bodies: [world, b], revolute: {axis: [0, -1, 0]}}]");
    trial_run(t, 1.0 / 60);
    double struck = trial_joint(t, "j").position / DEGREE, rebound = trial_spin(t, "b").y / DEGREE;
    expect_near(t, "rebound, as a share of the spin", rebound / 7000, 0, 0.13);
    expect_near(t, "degrees at which it turned, at 95 m/s", struck + rebound * (1.0 / 60 - 38.3 / 7000), 38.3,
                3);
}

Test(hard_speed, a_fast_spinner_keeps_its_energy_and_momentum) {
    TRIAL(t, WEIGHTLESS
          "dynamic: [{name: b, box: {size: [0.05, 1, 0.2]}, angular_velocity: [9000, 15000, 4000]}]");
    DVec3 momentum = trial_angular_momentum(t);
    double energy = trial_energy(t);
    trial_run(t, 3);
    expect_near(t, "share of energy kept at 3,000 rpm", trial_energy(t) / energy, 1, 0.01);
    expect_near(t, "share of angular momentum that changed",
                distance_between(trial_angular_momentum(t), momentum) / dvec3_length(momentum), 0, 0.01);
}

Test(hard_speed, a_flywheel_on_a_hinge_runs_true) {
    TRIAL(t, "dynamic: [{name: b, cylinder: {radius: 0.3, length: 0.05}, rotation: [90, 0, 0], "
             "angular_velocity: [0, 0, 36000]}]\n"
             "joints: [{name: j, bodies: [world, b], anchor: [0, 0, 0.2], revolute: {axis: [0, 0, 1]}}]");
    trial_run(t, 2);
    expect_near(t, "turns at 6,000 rpm", trial_joint(t, "j").position / (2 * MATH_PI), 200, 0.5);
    expect_near(t, "travel", trial_travel(t, "b"), 0, 0.002);
}

Test(hard_speed, a_wheel_rolls_smoothly_at_motorway_speed) {
    static const char *const wheels[] = {"sphere: {radius: 0.3}", "cylinder: {radius: 0.3, length: 0.2}",
                                         "capsule: {radius: 0.3, length: 0.2}"};
    for (size_t i = 0; i < COUNT_OF(wheels); i++) {
        TRIAL(t,
              GROUND
              "dynamic: [{name: b, %s, position: [0, 0.3, 0], rotation: [90, 0, 0], velocity: [36, 0, 0],"
              " angular_velocity: [0, 0, %g]}]",
              wheels[i], -120 / DEGREE);
        double hop = 0;
        while (trial_step(t, 2)) hop = fmax(hop, fabs(trial_position(t, "b").y - 0.3));
        expect_near(t, "largest hop", hop, 0, 0.003);
        expect_vector(t, "velocity", trial_velocity(t, "b"), (DVec3){36, 0, 0}, 0.1);
    }
}

Test(hard_speed, thin_plates_dropped_on_each_other_keep_their_order) {
    TRIAL(t, "static: [{" SHEET
             "}]\ndynamic: [{name: b, box: {size: [0.5, 0.004, 0.4]}, position: [0, 1, 0], rotation: [3, 0, 2],"
             " ccd: true, repeat: {count: [1, 3, 1], spacing: 0.2}}]");
    trial_run(t, 2.5);
    expect_near(t, "height of the lowest", trial_position(t, "b_0").y, 0.002, 5e-4);
    expect_near(t, "height of the highest", trial_position(t, "b_2").y, 0.01, 1e-3);
}

Test(hard_speed, flat_bullets_that_meet_squarely_go_on_together) {
    for (int i = 0; i < 6; i++) {
        TRIAL(t,
              WEIGHTLESS SLIPPERY "x-slug: &slug {box: {size: [0.012, 0.012, 0.012]}, ccd: true}\ndynamic:\n"
                                  "- {<<: *slug, name: a, velocity: [400, 0, 0]}\n- {<<: *slug, name: b, "
                                  "position: [%f, 0, 0], velocity: [-100, 0, 0]}",
              2.1 + 1.23 * i);
        trial_run(t, 0.05);
        expect_vector(t, "velocity", trial_velocity(t, "a"), (DVec3){150, 0, 0}, 1);
        expect_above(t, "lead of the second", trial_position(t, "b").x - trial_position(t, "a").x, 0.01);
    }
}

Test(hard_speed, thin_cards_that_fall_on_each_other_make_a_neat_pile) {
    TRIAL(t, GROUND "dynamic: [{name: card, box: {size: [0.1, 0.0012, 0.07]}, position: [0, 0.03, 0], ccd: "
                    "true, repeat: {count: [1, 9, 1], spacing: [0, 0.025, 0]}}]");
    trial_run(t, 0.6);
    expect_near(t, "height of the lowest", trial_position(t, "card_0").y, 0.0006, 0.0001);
    expect_near(t, "height of the highest", trial_position(t, "card_8").y, 8.5 * 0.0012, 0.0003);
}

Test(hard_speed, a_rod_that_slides_off_a_post_moves_as_fast_as_it_says) {
    TRIAL(t, WEIGHTLESS
          "static: [{cylinder: {radius: 0.015, length: 1}, position: [0, 0.5, 0], rotation: [90, 0, 0]}]\n"
          "dynamic: [{name: rod, box: {size: [1.2, 0.02, 0.02]}, angular_velocity: [0, 0, 6000]}]");
    trial_run(t, 0.2);
    expect_near(t, "share of the way at its speed", trial_travel(t, "rod") / (trial_speed(t, "rod") * 0.185), 1,
                0.1);
}
