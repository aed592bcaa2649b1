// No energy from nowhere, no creep, and no violence from an overlap.
#include "tests/support/trial.h"

Test(hard_energy, an_elastic_solid_bounces_on_without_gaining) {
    for (int kind = 0; kind < SOLID_KINDS; kind++) {
        for (int tilted = 0; tilted < 2; tilted++) {
            TRIAL(t,
                  GROUND "materials: [{name: default, restitution: 1}]\n"
                         "dynamic: [{name: b, %s, position: [0, 1.7, 0], rotation: [%d, 0, %d]}]",
                  trial_solid(kind, 0.4).text, 25 * tilted, 10 * tilted);
            double start = trial_energy(t), most = 0;
            while (trial_step(t, 6)) most = fmax(most, trial_energy(t));
            expect_below(t, "largest share of the starting energy", most / start, 1.01);
            if (kind == SOLID_SPHERE)
                expect_near(t, "share kept by a ball for 6 s", trial_energy(t) / start, 1, 0.02);
        }
    }
}

Test(hard_energy, a_flat_drop_comes_straight_back_up) {
    for (int kind = SOLID_BOX; kind < SOLID_KINDS; kind++) {
        TRIAL(t,
              WEIGHTLESS GROUND "materials: [{name: default, restitution: 0.8}]\n"
                                "dynamic: [{name: b, %s, position: [0, 0.7, 0], velocity: [0, -5, 0]}]",
              trial_solid(kind, 0.4).text);
        trial_run(t, 0.3);
        expect_vector(t, "velocity", trial_velocity(t, "b"), (DVec3){0, 4, 0}, 0.05);
        expect_near(t, "spin", dvec3_length(trial_spin(t, "b")), 0, 0.1);
    }
}

// The contacts within a stack are stiff springs, which give back a tenth of the speed, or a fifth in a tall
// one.
Test(hard_energy, a_dropped_stack_without_restitution_hardly_rebounds) {
    for (int count = 1; count <= 8; count *= 2) {
        TRIAL(t,
              GROUND "dynamic:\n- {name: top, box: {size: [1, 1, 1]}, position: [0, %d, 0]}\n"
                     "- {box: {size: [1, 1, 1]}, position: [0, 1, 0], repeat: {count: [1, %d, 1], spacing: 1}}",
              count + 1, count);
        double rebound = 0;
        while (trial_step(t, 1.5)) rebound = fmax(rebound, trial_velocity(t, "top").y);
        expect_below(t, "rebound from 3.1 m/s", rebound, 0.1);
        expect_vector(t, "resting place", trial_position(t, "top"), (DVec3){0, count + 0.5, 0}, 0.01);
    }
}

Test(hard_energy, a_gas_of_elastic_bodies_does_not_heat_up) {
    TRIAL(t, "materials: [{name: default, restitution: 1, dynamic_friction: 0}]\nstatic:\n- {plane: {}}\n"
             "- {plane: {}, position: [-1, 0, 0], rotation: [0, 0, -90]}\n- {plane: {}, position: [1, 0, 0], "
             "rotation: [0, 0, 90]}\n"
             "- {plane: {}, position: [0, 0, -1], rotation: [90, 0, 0]}\n- {plane: {}, position: [0, 0, 1], "
             "rotation: [-90, 0, 0]}\n"
             "x-many: &many {count: [3, 1, 3], spacing: 0.6, jitter: 0.02, random_rotation: true}\ndynamic:\n"
             "- {sphere: {radius: 0.2}, position: [-0.6, 1, -0.6], repeat: *many}\n"
             "- {box: {size: [0.3, 0.2, 0.3]}, position: [-0.6, 2, -0.6], repeat: *many}");
    double start = trial_energy(t), most = 0;
    while (trial_step(t, 6)) most = fmax(most, trial_energy(t));
    expect_below(t, "largest share of the starting energy", most / start, 1.01);
}

Test(hard_energy, a_ball_swings_in_a_bowl_without_climbing) {
    Text row = {0};
    for (int i = -20; i <= 20; i++) text_format(&row, "%g, ", i * i / 400.0);
    TRIAL(t,
          "static: [{heightfield: {size: [4, 2], heights: [&row [%s], *row]}}]\n"
          "dynamic: [{name: b, sphere: {radius: 0.2}, position: [-1.4, 0.74, 0]}]",
          text_string(&row));
    text_free(&row);
    double start = trial_energy(t), most = 0;
    while (trial_step(t, 10)) most = fmax(most, trial_energy(t));
    expect_below(t, "largest share of the starting energy", most / start, 1.005);
    expect_above(t, "share kept for 10 s", trial_energy(t) / start, 0.6);
}

Test(hard_energy, a_double_pendulum_keeps_its_energy_and_gains_none) {
    TRIAL(t, "dynamic: [{name: b, capsule: {radius: 0.03, length: 0.9}, mass: 1, position: [0.5, 0, 0], "
             "rotation: [0, 0, 90],"
             " repeat: {count: [2, 1, 1], spacing: 1}}]\njoints:\n"
             "- {bodies: [world, b_0], anchor: [0, 0, 0], revolute: {axis: [0, 0, 1]}}\n"
             "- {bodies: [b_0, b_1], anchor: [1, 0, 0], revolute: {axis: [0, 0, 1]}}");
    double most = -1, fall = 2 * GRAVITY;
    while (trial_step(t, 10)) most = fmax(most, trial_energy(t));
    expect_below(t, "largest gain, as a share of the fall", most / fall, 0.002);
    expect_below(t, "share lost in 10 s", -trial_energy(t) / fall, 0.002);
}

Test(hard_creep, nothing_creeps_down_a_slope_in_minutes) {
    for (int kind = SOLID_BOX; kind < SOLID_KINDS; kind++) {
        TRIAL(t,
              GROUND SLEEPLESS "gravity: [3, -9, 2.9]\n"
                               "dynamic: [{name: b, %s, position: [0, 0.15, 0], rotation: [0, 10, 0]}]",
              trial_solid(kind, 0.3).text);
        trial_run(t, 1);
        DVec3 settled = trial_position(t, "b");
        expect_near(t, "slip while it settles", trial_travel(t, "b"), 0, 0.002);
        trial_run(t, kind == SOLID_BOX ? 180 : 15);
        expect_near(t, "creep at 93% of the limit", distance_between(trial_position(t, "b"), settled), 0, 1e-4);
    }
}

// A path's velocity changes once a step, and the box slips a little at each change.
Test(hard_creep, a_gripper_holds_a_box_while_it_moves) {
    TRIAL(t, "kinematic: [{name: hand, sphere: {radius: 0.01}, position: [0, 1, 0], path: {interpolation: "
             "smooth, loop: true,"
             " keys: [{time: 0}, {time: 1, position: [0.2, 0.3, 0.2]}, {time: 2}]}, trigger: true}]\ndynamic:\n"
             "- {name: b, box: {size: [0.2, 0.2, 0.2]}, mass: 2}\n"
             "- {name: finger, box: {size: [0.04, 0.1, 0.1]}, mass: 0.3, position: [-0.12, 0, 0], repeat: "
             "{count: [2, 1, 1], spacing: 0.24}}\n"
             "joints:\n- {bodies: [hand, finger_0], fixed: {}}\n"
             "- {bodies: [hand, finger_1], prismatic: {drive: {velocity: -1, max_force: 40}}}");
    trial_run(t, 2);
    DVec3 held = trial_position(t, "b");
    trial_run(t, 20);
    expect_near(t, "creep in nine swings", distance_between(trial_position(t, "b"), held), 0, 0.01);
}

Test(hard_overlap, solids_that_start_inside_each_other_part_gently) {
    for (int kind = 0; kind < SOLID_KINDS; kind++) {
        TRIAL(t, WEIGHTLESS "dynamic: [{name: a, %s}, {name: b, %s, position: [0.02, 0.3, 0.01]}]",
              trial_solid(kind, 0.6).text, trial_solid((kind + 2) % SOLID_KINDS, 0.6).text);
        trial_run(t, 1.5);
        expect_near(t, "distance", distance_between(trial_position(t, "a"), trial_position(t, "b")), 0.62,
                    0.04);
        expect_below(t, "speed", trial_speed(t, "b"), 0.03);
    }
}

Test(hard_overlap, a_buried_body_rises_no_faster_than_it_may_and_does_not_jump) {
    for (int kind = 0; kind < SOLID_KINDS; kind++) {
        TRIAL(t,
              GROUND
              "solver: {max_depenetration_velocity: 0.5}\ndynamic: [{name: b, %s, position: [0, -0.3, 0]}]",
              trial_solid(kind, 0.6).text);
        trial_run(t, 0.6);
        expect_near(t, "rise in 0.6 s", trial_travel(t, "b"), 0.3, 0.03);
        double highest = 0;
        while (trial_step(t, 3)) highest = fmax(highest, trial_position(t, "b").y);
        expect_near(t, "highest point", highest, 0.3, 0.005);
    }
}

Test(hard_overlap, a_crowd_in_one_spot_spreads_without_exploding) {
    TRIAL(t, WEIGHTLESS "dynamic: [{name: b, box: {size: [0.5, 0.5, 0.5]}, repeat: {count: [3, 2, 2], spacing: "
                        "0.05, random_rotation: true}}]");
    double most = 0;
    while (trial_step(t, 1.5)) most = fmax(most, trial_energy(t));
    expect_below(t, "largest mean speed", sqrt(2 * most / (12 * 125)), 0.3);
}

// It cannot get free, and twitches.
Test(hard_overlap, a_body_too_large_for_its_slot_is_not_thrown_out) {
    TRIAL(
        t,
        "static: [{box: {size: [1, 2, 2]}, position: [-0.95, 0, 0], repeat: {count: [2, 1, 1], spacing: 1.9}},"
        " {plane: {}, position: [0, -1, 0]}]\ndynamic: [{name: b, box: {size: [1, 1, 1]}, position: [0, -0.5, "
        "0]}]");
    double mean_speed = 0;
    while (trial_step(t, 2)) mean_speed += trial_speed(t, "b") / 120;
    expect_below(t, "mean speed", mean_speed, 0.2);
    expect_below(t, "travel, with 0.1 m too little room", trial_travel(t, "b"), 0.1);
}

Test(hard_energy, a_table_bounces_level_on_any_number_of_feet) {
    for (int feet = 3; feet <= 7; feet++) {
        Text parts = {0};
        for (int i = 0; i < feet; i++)
            text_format(&parts, "{sphere: {radius: 0.05}, position: [%f, 0, %f]},",
                        0.4 * cos(2 * MATH_PI * i / feet), 0.4 * sin(2 * MATH_PI * i / feet));
        TRIAL(t,
              WEIGHTLESS GROUND
              "materials: [{name: default, restitution: 0.6}]\n"
              "dynamic: [{name: table, position: [0, 0.5, 0], velocity: [0, -5, 0], parts: [%s]}]",
              text_string(&parts));
        trial_run(t, 0.3);
        expect_vector(t, "velocity", trial_velocity(t, "table"), (DVec3){0, 3, 0}, 0.005);
        expect_vector(t, "spin", trial_spin(t, "table"), (DVec3){0, 0, 0}, 0.01);
        text_free(&parts);
    }
}

Test(hard_overlap, a_heavy_block_rises_off_a_light_one_that_it_starts_in) {
    TRIAL(t, GROUND "dynamic:\n- {name: light, box: {size: [0.3, 0.2, 0.3]}, mass: 2, position: [0, 0.1, 0]}\n"
                    "- {name: heavy, box: {size: [0.8, 0.8, 0.8]}, mass: 900, position: [0, 0.53, 0]}");
    trial_run(t, 2);
    expect_vector(t, "place of the heavy one", trial_position(t, "heavy"), (DVec3){0, 0.6, 0}, 0.005);
    expect_near(t, "move of the light one", trial_travel(t, "light"), 0, 0.005);
}

Test(hard_overlap, a_tower_that_starts_squeezed_grows_and_stands) {
    TRIAL(t, GROUND "dynamic: [{name: b, box: {size: [0.5, 0.5, 0.5]}, position: [0, 0.21, 0], repeat: {count: "
                    "[1, 7, 1], spacing: 0.42}}]");
    trial_run(t, 3);
    expect_vector(t, "place of the top", trial_position(t, "b_6"), (DVec3){0, 3.25, 0}, 0.1);
}

// The paddle's edge presses the log down at less than the angle of friction, so neither can give way.
Test(hard_energy, a_log_that_jams_under_a_paddle_is_not_shot_out) {
    const double heights[] = {0.45, 0.47, 0.49};
    for (size_t i = 0; i < COUNT_OF(heights); i++) {
        TRIAL(t,
              "materials: [{name: default, dynamic_friction: 0.6, rolling_friction: 0.1}]\n"
              "static: [{plane: {}, rotation: [0, 0, 3]}]\n"
              "kinematic: [{box: {size: [3, 0.5, 0.15]}, position: [0, %g, 0], angular_velocity: [0, 60, 0]}]\n"
              "dynamic: [{name: log, capsule: {radius: 0.15, length: 0.8}, position: [-0.9, 0.11, 0.6], "
              "rotation: [0, 20, 93]}]",
              heights[i]);
        double fastest = 0, tip = 1.5 * 60 * DEGREE;
        while (trial_step(t, 2)) fastest = fmax(fastest, trial_speed(t, "log"));
        expect_below(t, "speed over that of the paddle's tip", fastest / tip, 10);
    }
}

Test(hard_energy, what_a_joint_stops_at_once_is_no_error) {
    const char *scenes[] = {
        "dynamic: [{name: a, cylinder: {radius: 0.5, length: 0.02}, angular_velocity: [300, 600, 0]}]\n"
        "joints: [{bodies: [world, a], revolute: {axis: [0, 1, 0]}}]",
        "dynamic: [{name: a, cylinder: &disc {radius: 0.5, length: 0.02}, angular_velocity: [0, 1200, 0]}, "
        "{name: b, cylinder: *disc, position: [2, 0, 0]}]\n"
        "joints: [{name: p, bodies: [world, a], revolute: {axis: [0, 1, 0]}}, {name: q, bodies: [world, b], "
        "revolute: {axis: [0, 1, 0]}}, {gear: {joints: [p, q], ratio: -1}}]"};
    for (size_t i = 0; i < COUNT_OF(scenes); i++) {
        TRIAL(t, WEIGHTLESS "%s", scenes[i]);
        while (trial_step(t, 0.2))
            expect_below(t, "energy removed", world_report(t->world)->solver.energy_removed.value, 0);
        expect_vector(t, "spin", dvec3_from(trial_body(t, "a").angular_velocity), (DVec3){0, 600 * DEGREE, 0},
                      0.01);
    }
}
