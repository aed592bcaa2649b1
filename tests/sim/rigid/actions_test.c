// The timeline's actions on bodies and on gravity.
#include "tests/support/trial.h"

// 4 kg, and 2 kg m^2 about every axis.
#define BALL "{name: b, sphere: {radius: 0.5}, mass: 4, inertia: [2, 2, 2]"
#define CRATE "box: {size: [1, 1, 1]}, mass: 1"

Test(rigid_actions, each_push_changes_the_velocity_by_its_own_rule_at_any_rate) {
    const struct {
        const char *action;
        DVec3 velocity, spin;
    } cases[] = {
        {"until: 0.7, force: [8, 0, 0]", {1, 0, 0}, {0, 0, 0}},
        {"until: 0.7, acceleration: [0, 8, 0]", {0, 4, 0}, {0, 0, 0}},
        {"until: 0.7, torque: [0, 0, 8]", {0, 0, 0}, {0, 0, 2}},
        {"impulse: [0, 0, 8]", {0, 0, 2}, {0, 0, 0}},
        {"impulse: [8, 0, 0], point: [0, 0.5, 0]", {2, 0, 0}, {0, 0, -2}},
        {"until: 0.7, force: [8, 0, 0], point: [0, 0.5, 0]", {1, 0, 0}, {0, 0, -1}},
        {"velocity_change: [1, 2, 3]", {1, 2, 3}, {0, 0, 0}},
        {"angular_impulse: [8, 0, 0]", {0, 0, 0}, {4, 0, 0}},
        {"velocity: [3, 2, 1], angular_velocity: [0, 180, 0]", {3, 2, 1}, {0, MATH_PI, 0}},
    };
    for (int rate = 30; rate <= 120; rate *= 4) {
        for (size_t i = 0; i < COUNT_OF(cases); i++) {
            TRIAL(t,
                  WEIGHTLESS "rate: %d\ndynamic: [" BALL
                             ", asleep: true}]\ntimeline: [{at: 0.2, target: b, %s}]",
                  rate, cases[i].action);
            trial_run(t, 0.2);
            expect_near(t, "speed before", trial_speed(t, "b"), 0, 0);
            trial_run(t, 1);
            expect_vector(t, "velocity", trial_velocity(t, "b"), cases[i].velocity, 1e-4);
            expect_vector(t, "spin", trial_spin(t, "b"), cases[i].spin, 1e-4);
        }
    }
}

Test(rigid_actions, a_force_without_an_end_lasts_one_step_and_forces_add_up) {
    TRIAL(t, WEIGHTLESS "dynamic: [" BALL "}]\ntimeline:\n- {at: 0, target: b, force: [240, 0, 0]}\n"
                        "- {at: 0, until: 1, target: b, force: [0, 4, 0]}\n"
                        "- {at: 0.5, until: 1.5, target: b, force: [0, 8, 0]}");
    trial_run(t, 2);
    expect_vector(t, "velocity", trial_velocity(t, "b"), (DVec3){1, 3, 0}, 1e-4);
}

Test(rigid_actions, a_force_that_starts_while_its_body_is_out_acts_only_once_it_is_back) {
    TRIAL(t, WEIGHTLESS
          "dynamic: [" BALL "}]\ntimeline:\n- {at: 0, target: b, enable: false}\n"
          "- {at: 0.1, until: 1, target: b, force: [8, 0, 0]}\n- {at: 0.5, target: b, enable: true}");
    trial_run(t, 1.5);
    expect_vector(t, "velocity", trial_velocity(t, "b"), (DVec3){1, 0, 0}, 1e-4);
}

Test(rigid_actions, pushes_obey_locks_and_leave_a_kinematic_body_alone) {
    TRIAL(t, WEIGHTLESS "dynamic: [" BALL ", lock: [linear_x, angular_y]}]\n"
                        "kinematic: [{name: k, " CRATE ", position: [9, 0, 0]}]\ntimeline:\n"
                        "- {at: 0.9, target: k, become: dynamic}\n"
                        "- {at: 0, target: b, velocity: [1, 1, 0], angular_velocity: [0, 90, 0]}\n"
                        "- {at: 0.1, target: [b, k], impulse: [4, 4, 0], angular_impulse: [2, 2, 0]}\n"
                        "- {at: 0.2, target: b, velocity_change: [1, 1, 0]}\n"
                        "- {at: 0.3, until: 0.8, target: [b, k], force: [8, 8, 0]}");
    trial_run(t, 1);
    expect_vector(t, "velocity", trial_velocity(t, "b"), (DVec3){0, 4, 0}, 1e-4);
    expect_vector(t, "spin", trial_spin(t, "b"), (DVec3){1, 0, 0}, 1e-4);
    expect_near(t, "travel of the kinematic body", trial_travel(t, "k"), 0, 0);
}

Test(rigid_actions, a_teleport_sets_the_pose_keeps_the_velocity_and_hits_nothing_on_the_way) {
    TRIAL(t, WEIGHTLESS
          "static: [{box: {size: [0.1, 9, 9]}, position: [5, 0, 0]}]\n"
          "dynamic: [" BALL ", center_of_mass: [0.2, 0, 0], velocity: [0, 1, 0]}]\n"
          "timeline: [{at: 0.5, target: b, teleport: {position: [10, 0, 0], rotation: [0, 0, 90]}}]");
    trial_run(t, 1);
    expect_vector(t, "position", trial_position(t, "b"), (DVec3){10, 0.5, 0}, 1e-5);
    expect_near(t, "degrees turned", trial_angle(t, "b") / DEGREE, 90, 1e-3);
}

Test(rigid_actions, a_sleeping_stack_falls_when_its_support_goes) {
    static const char *const sets[] = {"static", "kinematic", "dynamic"};
    static const char *const actions[] = {"enable: false", "teleport: {position: [9, 0.5, 0]}"};
    for (int i = 0; i < 6; i++) {
        if (i == 3) continue; // a static body is never teleported
        TRIAL(t,
              "kits: [{name: k, instances: [{name: k}], %s: [{name: base, box: {size: [1, 1, 1]}, position: "
              "[0, 0.5, 0]}]}]\n" GROUND "dynamic: [{name: b, " CRATE
              ", position: [0, 1.5, 0], repeat: {count: [1, 2, 1], spacing: 1}}]\n"
              "timeline: [{at: 1.5, target: k/base, %s}]",
              sets[i % 3], actions[i / 3]);
        trial_run(t, 1.5);
        expect_that(t, "asleep before", trial_body(t, "b_1").asleep);
        trial_run(t, 3);
        expect_near(t, "top of the stack", trial_position(t, "b_1").y, 1.5, 0.005);
    }
}

Test(rigid_actions, a_body_keeps_its_velocity_as_it_changes_kind) {
    TRIAL(t, "dynamic: [" BALL ", velocity: [1, 0, 0]}]\n"
             "timeline: [{at: 1, target: b, become: kinematic}, {at: 2, target: b, become: dynamic}]");
    trial_run(t, 2);
    expect_vector(t, "velocity while kinematic", trial_velocity(t, "b"), (DVec3){1, -GRAVITY, 0}, 1e-3);
    trial_run(t, 3);
    expect_vector(t, "position", trial_position(t, "b"), (DVec3){3, -3 * GRAVITY, 0}, 0.05);
}

Test(rigid_actions, a_sleeper_that_turns_kinematic_carries_its_load_and_drops_it_again) {
    TRIAL(t, GROUND "dynamic: [{name: b, " CRATE
                    ", position: [0, 0.5, 0], repeat: {count: [1, 2, 1], spacing: 1}}]\n"
                    "timeline:\n- {at: 1, target: b_0, become: kinematic}\n- {at: 1.5, target: b_0, velocity: "
                    "[0, 0.5, 0]}\n"
                    "- {at: 2.5, target: b_0, velocity: [0, 0, 0]}\n- {at: 4, target: b_0, become: dynamic}");
    trial_run(t, 4);
    expect_vector(t, "lifted load", trial_position(t, "b_1"), (DVec3){0, 2, 0}, 0.005);
    trial_run(t, 6);
    expect_near(t, "height of the dropped load", trial_position(t, "b_1").y, 1.5, 0.005);
}

Test(rigid_actions, a_disabled_body_waits_unseen_and_comes_back_with_its_velocity) {
    TRIAL(t, WEIGHTLESS "dynamic:\n- " BALL ", velocity: [0, 1, 0]}\n"
                        "- {name: passer, sphere: {radius: 0.2}, position: [-2, 0.5, 0], velocity: [2, 0, 0]}\n"
                        "timeline: [{at: 0.5, target: b, enable: false}, {at: 2, target: b, enable: true}]");
    trial_run(t, 2);
    expect_that(t, "disabled", trial_body(t, "b").disabled);
    expect_vector(t, "the passer", trial_position(t, "passer"), (DVec3){2, 0.5, 0}, 1e-4);
    trial_run(t, 3);
    expect_vector(t, "position", trial_position(t, "b"), (DVec3){0, 1.5, 0}, 1e-4);
}

Test(rigid_actions, a_static_body_can_be_taken_out_and_put_back) {
    TRIAL(t, "static: [{name: shelf, box: {size: [9, 0.1, 9]}, position: [0, -3, 0]}]\ndynamic: [" BALL "}]\n"
             "timeline: [{at: 0, target: shelf, enable: false}, {at: 0.65, target: shelf, enable: true}]");
    trial_run(t, 2);
    expect_near(t, "height", trial_position(t, "b").y, -2.45, 0.002);
}

Test(rigid_actions, sleep_stops_a_body_in_the_air_until_it_is_woken) {
    TRIAL(t, "dynamic: [" BALL
             "}]\ntimeline: [{at: 0.5, target: b, sleep: true}, {at: 1, target: b, wake: true}]");
    trial_run(t, 0.5);
    DVec3 place = trial_position(t, "b");
    trial_run(t, 1);
    expect_that(t, "asleep", trial_body(t, "b").asleep);
    expect_vector(t, "position", trial_position(t, "b"), place, 0);
    trial_run(t, 2);
    expect_near(t, "speed", trial_speed(t, "b"), GRAVITY, 1e-3);
}

Test(rigid_actions, a_whole_stack_or_chain_can_be_put_to_sleep) {
    TRIAL(t, GROUND
          "dynamic:\n- {name: b, " CRATE ", position: [0, 0.5, 0], repeat: {count: [1, 3, 1], spacing: 1}}\n"
          "- {name: c, " CRATE ", position: [5, 9, 0], repeat: {count: [2, 1, 1], spacing: 2}}\n"
          "joints: [{bodies: [c_0, c_1], spherical: {}}]\n"
          "timeline: [{at: 0.1, target: [\"b_*\", \"c_*\"], sleep: true}, {at: 0.5, target: c_0, wake: true}]");
    trial_run(t, 0.2);
    expect_near(t, "bodies awake", world_frame(t->world)->totals.awake, 0, 0);
    trial_run(t, 1);
    expect_near(t, "speed of the woken body's partner", trial_speed(t, "c_1"), GRAVITY / 2, 1e-3);
}

Test(rigid_actions, new_gravity_wakes_what_sleeps) {
    TRIAL(t, GROUND "dynamic: [" BALL ", position: [0, 0.5, 0]}]\ntimeline: [{at: 1, gravity: [0, 2, 0]}]");
    trial_run(t, 1);
    expect_that(t, "asleep before", trial_body(t, "b").asleep);
    trial_run(t, 2);
    expect_vector(t, "velocity", trial_velocity(t, "b"), (DVec3){0, 2, 0}, 0.03);
}
