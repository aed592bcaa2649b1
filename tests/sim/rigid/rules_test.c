// Contact rules, layers and kits that do not collide with themselves.
#include "tests/support/trial.h"

#define CRATE "box: {size: [0.4, 0.4, 0.4]}, mass: 5"
#define SHELF                                                                                                  \
    "static: [{name: ground, plane: {}}, {name: shelf, box: {size: [9, 0.1, 9]}, position: [0, 1, 0], layer: " \
    "high}]\n"

Test(rigid_rules, layers_and_rules_let_a_body_through_and_the_last_rule_wins) {
    TRIAL(t, SHELF "dynamic:\n- {name: solid, " CRATE ", position: [-3, 2, 0]}\n"
                   "- {name: by_layer, " CRATE ", position: [-2, 2, 0], ignore: [high]}\n"
                   "- {name: fast, " CRATE ", position: [-1, 2, 0], ignore: [high], velocity: [0, -90, 0]}\n"
                   "- {name: ruled, " CRATE ", position: [0, 2, 0], repeat: {count: [2, 1, 1], spacing: 1}}\n"
                   "contact_rules: [{between: [\"ruled*\", shelf], ignore: true}, {between: [shelf, ruled_1], "
                   "ignore: false}]");
    trial_run(t, 1.5);
    expect_near(t, "a plain body", trial_position(t, "solid").y, 1.25, 0.005);
    expect_near(t, "one that ignores the layer", trial_position(t, "by_layer").y, 0.2, 0.005);
    expect_near(t, "one that does so at speed", trial_position(t, "fast").y, 0.2, 0.005);
    expect_near(t, "one with a rule", trial_position(t, "ruled_0").y, 0.2, 0.005);
    expect_near(t, "one with a later rule", trial_position(t, "ruled_1").y, 1.25, 0.005);
}

Test(rigid_rules, a_rule_replaces_friction_and_restitution_for_its_pair_alone) {
    TRIAL(t, GROUND
          "dynamic:\n- {name: puck, " CRATE
          ", position: [0, 0.2, 0], velocity: [4, 0, 0], repeat: {count: [1, 1, 2], spacing: 1}}\n"
          "- {name: ball, sphere: {radius: 0.1}, position: [0, 1, 5], velocity: [0, -5, 0], gravity_scale: 0}\n"
          "contact_rules: [{between: [ground, puck_0], dynamic_friction: 0.1}, {between: [ball, ground], "
          "restitution: 0.7}]");
    trial_run(t, 0.5);
    expect_near(t, "speed with the rule", trial_velocity(t, "puck_0").x, 4 - 0.05 * GRAVITY, 0.01);
    expect_near(t, "speed without", trial_velocity(t, "puck_1").x, 4 - 0.25 * GRAVITY, 0.01);
    expect_near(t, "rebound", trial_velocity(t, "ball").y, 3.5, 0.01);
}

Test(rigid_rules, a_rule_can_raise_the_static_friction_alone) {
    TRIAL(t,
          GROUND "gravity: [7, -10, 0]\ndynamic: [{name: b, box: {size: [1, 0.2, 1]}, position: [0, 0.1, 0]}]\n"
                 "contact_rules: [{between: [ground, b], static_friction: 0.8}]");
    trial_run(t, 1);
    expect_near(t, "slip", trial_position(t, "b").x, 0, 0.001);
}

Test(rigid_rules, a_conveyor_brings_a_box_up_to_its_speed_whichever_is_named_first) {
    for (int swapped = 0; swapped < 2; swapped++) {
        TRIAL(t,
              GROUND "dynamic: [{name: b, " CRATE ", position: [0, 0.2, 0]}]\n"
                     "contact_rules: [{between: [%s], surface_velocity: [0, 0, %d]}]",
              swapped ? "b, ground" : "ground, b", swapped ? -2 : 2);
        trial_run(t, 0.2);
        expect_near(t, "speed while it slips", trial_velocity(t, "b").z, 0.1 * GRAVITY, 0.02);
        trial_run(t, 3);
        expect_vector(t, "position", trial_position(t, "b"), (DVec3){0, 0.2, 6 - 4 / GRAVITY}, 0.01);
    }
}

Test(rigid_rules, a_slow_conveyor_lets_nothing_sleep_on_it) {
    TRIAL(t, GROUND "dynamic: [{name: b, " CRATE ", position: [0, 0.2, 0]}]\n"
                    "contact_rules: [{between: [ground, b], surface_velocity: [0.002, 0, 0]}]");
    trial_run(t, 10);
    expect_near(t, "travel", trial_position(t, "b").x, 0.02, 2e-4);
}

Test(rigid_rules, a_one_way_platform_lets_every_solid_up_and_holds_it) {
    for (int kind = 0; kind < SOLID_KINDS; kind++) {
        TRIAL(t,
              SHELF "dynamic: [{name: b, %s, position: [0, 0.2, 0], velocity: [0, 6, 0]}]\n"
                    "contact_rules: [{between: [shelf, b], one_way: [0, 1, 0]}]",
              trial_solid(kind, 0.4).text);
        trial_run(t, 0.5);
        expect_near(t, "speed once through", trial_velocity(t, "b").y, 6 - GRAVITY / 2, 0.02);
        trial_run(t, 1.2);
        expect_near(t, "height", trial_position(t, "b").y, 1.25, 0.005);
    }
}

Test(rigid_rules, a_one_way_platform_drops_a_body_that_gets_half_way_and_stops_a_bullet_from_above) {
    TRIAL(t, SHELF "dynamic:\n- {name: weak, " CRATE ", position: [0, 0.2, 0], velocity: [0, 4.2, 0]}\n"
                   "- {name: down, sphere: {radius: 0.02}, position: [2, 9, 0], velocity: [0, -200, 0]}\n"
                   "- {name: up, sphere: {radius: 0.02}, position: [3, 0.1, 0], velocity: [0, 200, 0]}\n"
                   "contact_rules: [{between: [shelf, \"*\"], one_way: [0, 1, 0]}]");
    trial_run(t, 1.5);
    expect_near(t, "height of the weak jumper", trial_position(t, "weak").y, 0.2, 0.005);
    expect_near(t, "height of the bullet from above", trial_position(t, "down").y, 1.07, 0.005);
    expect_near(t, "speed of the bullet from below", trial_velocity(t, "up").y, 200 - 1.5 * GRAVITY, 0.05);
}

Test(rigid_rules, a_soft_contact_sinks_by_weight_over_stiffness_on_any_number_of_points) {
    for (int kind = 0; kind < SOLID_KINDS; kind++) {
        TRIAL(t,
              GROUND SLEEPLESS
              "dynamic: [{name: b, %s, mass: 5, position: [0, 0.2, 0], lock: [angular_x, angular_z]}]\n"
              "contact_rules: [{between: [ground, b], stiffness: 2000, damping: 150}]",
              trial_solid(kind, 0.4).text);
        trial_run(t, 2);
        expect_near(t, "depth", 0.2 - trial_position(t, "b").y, 5 * GRAVITY / 2000, 3e-4);
    }
}

Test(rigid_rules, a_soft_contact_holds_a_ball_for_half_its_period) {
    TRIAL(t, WEIGHTLESS GROUND "rate: 240\ndynamic: [{name: b, sphere: {radius: 0.5}, mass: 5, position: [0, "
                               "0.6, 0], velocity: [0, -2, 0]}]\n"
                               "contact_rules: [{between: [ground, b], stiffness: 500}]");
    double deepest = 0, inside = 0;
    while (trial_step(t, 1)) {
        deepest = fmax(deepest, 0.5 - trial_position(t, "b").y);
        inside += (trial_position(t, "b").y < 0.5) / 240.0;
    }
    expect_near(t, "depth", deepest, 0.2, 0.008);
    expect_near(t, "seconds in contact", inside, MATH_PI / 10, 0.01);
}

Test(rigid_rules, a_capped_contact_gives_way_at_its_force) {
    for (int kind = SOLID_CAPSULE; kind < SOLID_KINDS; kind++) {
        TRIAL(t,
              GROUND "dynamic: [{name: b, %s, mass: 5, position: [0, 1, 0]}]\n"
                     "contact_rules: [{between: [ground, b], max_force: 30}]",
              trial_solid(kind, 2).text);
        trial_run(t, 0.5);
        expect_near(t, "speed", -trial_velocity(t, "b").y, (GRAVITY - 6) / 2, 0.02);
    }
}

Test(rigid_rules, the_parts_of_a_body_share_its_spring_and_its_largest_force) {
    for (int count = 1; count <= 16; count *= 2) {
        Text parts = {0};
        for (int i = 0; i < count; i++)
            text_format(&parts, "{box: {size: [%g, 1, 1]}, position: [%g, 0, 0]}, ", 1.0 / count,
                        (i + 0.5) / count - 0.5);
        TRIAL(t,
              GROUND "dynamic:\n- {name: sprung, parts: [%s], mass: 5, position: [0, 0.5, 0]}\n"
                     "- {name: capped, parts: [%s], mass: 5, position: [3, 0.5, 0]}\n"
                     "contact_rules: [{between: [ground, sprung], stiffness: 1000, damping: 100}, "
                     "{between: [ground, capped], max_force: 48}]",
              text_string(&parts), text_string(&parts));
        text_free(&parts);
        trial_run(t, 1);
        expect_near(t, "depth", 0.5 - trial_position(t, "sprung").y, 5 * GRAVITY / 1000, 5e-4);
        expect_near(t, "speed", -trial_velocity(t, "capped").y, GRAVITY - 48.0 / 5, 0.01);
    }
}

Test(rigid_rules, a_sprung_box_lies_level_across_two_parts) {
    for (int i = 0; i < 5; i++) {
        TRIAL(t,
              "static: [{name: mat, parts: [{box: {size: [2, 1, 2]}, position: [-1, -0.5, 0]}, "
              "{box: {size: [2, 1, 2]}, position: [1, -0.5, 0]}]}]\n"
              "dynamic: [{name: b, box: {size: [1, 1, 1]}, mass: 5, position: [%g, 0.5, 0]}]\n"
              "contact_rules: [{between: [mat, b], stiffness: 2000, damping: 150}]",
              0.1 * i);
        trial_run(t, 4);
        expect_near(t, "depth", 0.5 - trial_position(t, "b").y, 5 * GRAVITY / 2000, 5e-4);
        expect_below(t, "tilt", trial_angle(t, "b"), 0.002);
    }
}

Test(rigid_rules, a_sprung_can_comes_to_rest_on_a_turned_heightfield) {
    for (int turn = 0; turn < 90; turn += 20) {
        TRIAL(t,
              "static: [{name: mat, heightfield: {heights: [[-0.04, 0.04], [-0.04, 0.04]], size: [4, 4]}, "
              "rotation: [0, %d, 0]}]\n"
              "dynamic: [{name: b, cylinder: {radius: 0.5, length: 0.4}, mass: 10, position: [0, 0.22, 0]}]\n"
              "contact_rules: [{between: [mat, b], stiffness: 5000, damping: 220}]",
              turn);
        trial_run(t, 6);
        expect_that(t, "it sleeps", trial_body(t, "b").asleep);
        expect_near(t, "tilt", trial_angle(t, "b"), 0.02, 0.005);
    }
}

Test(rigid_rules, members_of_a_kit_pass_through_each_other_but_not_through_another_instance) {
    TRIAL(t, GROUND "kits:\n- name: pair\n  self_collision: false\n"
                    "  dynamic: [{name: b, " CRATE
                    ", position: [0, 0.2, 0], repeat: {count: [1, 2, 1], spacing: 0.5}}]\n"
                    "  instances: [{name: low}, {name: high, position: [0, 1.5, 0]}]");
    trial_run(t, 2);
    expect_near(t, "in the lower instance", trial_position(t, "low/b_1").y, 0.2, 0.005);
    expect_near(t, "in the upper instance", trial_position(t, "high/b_1").y, 0.6, 0.005);
}

Test(rigid_rules, each_part_has_its_own_material) {
    TRIAL(t,
          "materials: [{name: ice, dynamic_friction: 0, friction_combine: min}]\n"
          "static: [{parts: [{box: {size: [4, 1, 2]}, material: ice}, {box: {size: [4, 1, 2]}, position: [4, "
          "0, 0]}]}]\n"
          "dynamic: [{name: b, box: {size: [0.2, 0.05, 0.2]}, position: [0, 0.525, 0], velocity: [4, 0, 0]}]");
    trial_run(t, 0.4);
    expect_near(t, "speed on the ice", trial_velocity(t, "b").x, 4, 1e-3);
    trial_run(t, 2);
    expect_near(t, "stopping place", trial_position(t, "b").x, 2 + 16 / GRAVITY, 0.1);
}
