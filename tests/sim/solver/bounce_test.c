// A bounce goes through joints as it would through one body.
#include "tests/support/trial.h"

#define LIVELY(restitution) "materials: [{name: default, restitution: " restitution ", dynamic_friction: 0}]\n"

static const double LOADS[] = {0.5, 7, 900};

Test(solver_bounce, a_foot_bounces_the_load_that_is_welded_on_it) {
    for (size_t i = 0; i < COUNT_OF(LOADS); i++) {
        TRIAL(
            t,
            WEIGHTLESS GROUND LIVELY(
                "0.7") "dynamic:\n"
                       "- {name: foot, box: {size: [0.3, 0.1, 0.3]}, mass: 1, position: [0, 0.4, 0], velocity: "
                       "&v [0, -4, 0]}\n"
                       "- {name: load, sphere: {radius: 0.2}, mass: %g, position: [0, 0.9, 0], velocity: *v}\n"
                       "joints: [{bodies: [foot, load], fixed: {}}]",
            LOADS[i]);
        trial_run(t, 0.4);
        expect_vector(t, "velocity of the load", trial_velocity(t, "load"), (DVec3){0, 2.8, 0}, 0.03);
    }
}

Test(solver_bounce, a_hammer_on_a_light_shaft_hands_its_speed_to_a_ball_of_its_mass) {
    TRIAL(t, WEIGHTLESS LIVELY(
                 "1") "dynamic:\n"
                      "- {name: head, sphere: {radius: 0.1}, mass: 20, velocity: &v [3, 0, 0]}\n"
                      "- {name: tip, sphere: {radius: 0.05}, mass: 0.1, position: [0.3, 0, 0], velocity: *v}\n"
                      "- {name: ball, sphere: {radius: 0.1}, mass: 20.1, position: [1, 0, 0]}\n"
                      "joints: [{name: shaft, bodies: [head, tip], distance: {}, anchor: [0, 0, 0]}]");
    double passed = 0;
    while (trial_step(t, 0.5)) passed += trial_joint(t, "shaft").force / 60;
    expect_near(t, "speed of the ball", trial_velocity(t, "ball").x, 3, 0.02);
    expect_near(t, "speed of the head", trial_velocity(t, "head").x, 0, 0.02);
    expect_near(t, "impulse through the shaft", passed, 60, 0.6);
}

Test(solver_bounce, a_motor_drives_a_light_bat_through_the_ball) {
    TRIAL(t, WEIGHTLESS LIVELY("0.5") "dynamic:\n"
                                      "- {name: bat, box: {size: [0.1, 1, 1]}, mass: 0.2, position: [-0.7, 0, "
                                      "0], velocity: [4, 0, 0]}\n"
                                      "- {name: ball, sphere: {radius: 0.1}, mass: 3}\n"
                                      "joints: [{bodies: [world, bat], prismatic: {drive: {velocity: 4}}}]");
    trial_run(t, 0.4);
    expect_near(t, "speed of the ball", trial_velocity(t, "ball").x, 6, 0.05);
}

Test(solver_bounce, a_limit_bounces_what_its_slider_carries) {
    for (size_t i = 0; i < COUNT_OF(LOADS); i++) {
        TRIAL(t,
              WEIGHTLESS
              "dynamic:\n- {name: slider, sphere: {radius: 0.1}, mass: 1, velocity: &v [2, 0, 0]}\n"
              "- {name: load, sphere: {radius: 0.1}, mass: %g, position: [0, 0.4, 0], velocity: *v}\njoints:\n"
              "- {bodies: [world, slider], prismatic: {limit: {upper: 0.5, restitution: 0.6}}}\n"
              "- {bodies: [slider, load], fixed: {}}",
              LOADS[i]);
        trial_run(t, 0.5);
        expect_near(t, "speed of the load", trial_velocity(t, "load").x, -1.2, 0.02);
    }
}

Test(solver_bounce, a_weak_weld_breaks_instead) {
    TRIAL(t, WEIGHTLESS GROUND LIVELY(
                 "0.7") "dynamic:\n"
                        "- {name: foot, sphere: {radius: 0.1}, mass: 1, position: [0, 0.4, 0], velocity: &v "
                        "[0, -4, 0]}\n"
                        "- {name: load, sphere: {radius: 0.1}, mass: 50, position: [0, 3, 0], velocity: *v}\n"
                        "joints: [{name: weld, bodies: [foot, load], fixed: {}, break: {force: 100}}]");
    trial_run(t, 0.2);
    expect_that(t, "the weld is broken", trial_joint(t, "weld").broken);
    expect_near(t, "speed of the load", trial_velocity(t, "load").y, -4, 0.1);
}

Test(solver_bounce, a_loose_ball_beside_a_loaded_foot_takes_none_of_its_bounce) {
    TRIAL(t, WEIGHTLESS GROUND LIVELY(
                 "0.5") "x-foot: &foot {sphere: {radius: 0.1}, mass: 1, velocity: [0, -4, 0]}\ndynamic:\n"
                        "- {<<: *foot, name: foot, position: [0, 0.5, 0]}\n- {<<: *foot, name: ball, position: "
                        "[0.2005, 0.5, 0]}\n"
                        "- {<<: *foot, name: load, mass: 30, position: [0, 1, 0]}\njoints: [{bodies: [foot, "
                        "load], fixed: {}}]");
    trial_run(t, 0.3);
    expect_near(t, "speed of the ball", trial_velocity(t, "ball").y, 2, 0.02);
    expect_near(t, "speed of the load", trial_velocity(t, "load").y, 2, 0.02);
}
