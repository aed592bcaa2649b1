// Kinematic bodies: their paths, and what they do to dynamic ones.
#include "tests/support/trial.h"

#define DECK "name: k, box: {size: [4, 0.2, 4]}"
#define RIDER "name: b, box: {size: [0.4, 0.4, 0.4]}"

Test(rigid_kinematic, a_constant_velocity_ignores_gravity_and_blows) {
    TRIAL(t, "kinematic: [{" DECK ", velocity: [0.5, 0, 0], angular_velocity: [0, 30, 0]}]\n"
             "dynamic: [{" RIDER ", mass: 1e4, position: [0, 2, 0]}]");
    trial_run(t, 2);
    expect_vector(t, "position", trial_position(t, "k"), (DVec3){1, 0, 0}, 1e-6);
    expect_near(t, "degrees turned", trial_angle(t, "k") / DEGREE, 60, 1e-3);
}

Test(rigid_kinematic, a_linear_path_holds_its_ends_and_gives_its_velocity) {
    TRIAL(t, "kinematic: [{" DECK ", position: [9, 9, 9], path: {keys: [{time: 1, position: [1, 0, 0]},"
             " {time: 3, position: [1, 4, 0], rotation: [0, 0, 90]}]}}]");
    trial_run(t, 0.5);
    expect_vector(t, "before the first key", trial_position(t, "k"), (DVec3){1, 0, 0}, 1e-6);
    trial_run(t, 1.5);
    expect_vector(t, "on the way", trial_position(t, "k"), (DVec3){1, 1, 0}, 1e-6);
    expect_vector(t, "velocity", trial_velocity(t, "k"), (DVec3){0, 2, 0}, 1e-4);
    expect_vector(t, "spin", trial_spin(t, "k"), (DVec3){0, 0, MATH_PI / 4}, 1e-4);
    trial_run(t, 4);
    expect_vector(t, "after the last key", trial_position(t, "k"), (DVec3){1, 4, 0}, 1e-6);
    expect_near(t, "speed at the end", trial_speed(t, "k") + dvec3_length(trial_spin(t, "k")), 0, 0);
}

Test(rigid_kinematic, a_smooth_loop_meets_its_keys_without_a_jolt) {
    TRIAL(t, "kinematic: [{" DECK
             ", path: {interpolation: smooth, loop: true, keys: [{time: 0, position: [1, 0, 0]},"
             " {time: 1, position: [0, 1, 0]}, {time: 2.5, position: [-1, 0, 0]}, {time: 4, position: [1, 0, "
             "0]}]}}]");
    double jolt = 0;
    for (DVec3 last = trial_velocity(t, "k"); trial_step(t, 9); last = trial_velocity(t, "k"))
        jolt = fmax(jolt, 60 * distance_between(trial_velocity(t, "k"), last));
    expect_below(t, "largest acceleration", jolt, 8);
    expect_vector(t, "position in the third lap", trial_position(t, "k"), (DVec3){0, 1, 0}, 1e-6);
}

Test(rigid_kinematic, an_open_loop_jumps_back_without_pushing) {
    TRIAL(t, WEIGHTLESS "kinematic: [{name: k, sphere: {radius: 0.2}, path: {loop: true, keys: [{time: 0},"
                        " {time: 0.5, position: [0, 2, 0]}, {time: 1, position: [4, 2, 0]}]}}]\n"
                        "dynamic: [{" RIDER ", position: [2, 1, 0], ccd: true}]");
    trial_run(t, 2.25);
    expect_vector(t, "position", trial_position(t, "k"), (DVec3){0, 1, 0}, 1e-6);
    expect_near(t, "travel of the body on the way back", trial_travel(t, "b"), 0, 0);
}

Test(rigid_kinematic, a_path_carries_a_rider_up_and_along) {
    TRIAL(t, "kinematic: [{" DECK ", path: {interpolation: smooth, keys: [{time: 1, position: [0, 0, 0]},"
             " {time: 4, position: [3, 2, 0], rotation: [0, 90, 0]}]}}]\ndynamic: [{" RIDER
             ", position: [1, 0.3, 0]}]");
    trial_run(t, 1);
    expect_that(t, "asleep before", trial_body(t, "b").asleep);
    trial_run(t, 5);
    expect_vector(t, "the rider", trial_position(t, "b"), (DVec3){3, 2.3, -1}, 0.005);
    expect_that(t, "asleep after", trial_body(t, "b").asleep);
}

// It holds while w^2 r is under the friction's 4.9 m/s^2.
Test(rigid_kinematic, a_turntable_keeps_a_rider_only_within_the_grip) {
    TRIAL(t, "kinematic: [{name: k, cylinder: {radius: 3, length: 0.2}, angular_velocity: [0, 114.59156, 0]}]\n"
             "x-rider: &rider {box: {size: [0.2, 0.05, 0.2]}, angular_velocity: [0, 114.59156, 0]}\ndynamic:\n"
             "- {<<: *rider, name: inner, position: [1.1, 0.125, 0], velocity: [0, 0, -2.2]}\n"
             "- {<<: *rider, name: outer, position: [-1.35, 0.125, 0], velocity: [0, 0, 2.7]}");
    trial_run(t, 5);
    expect_vector(t, "the inner rider", trial_position(t, "inner"),
                  (DVec3){1.1 * cos(10), 0.125, -1.1 * sin(10)}, 0.01);
    expect_below(t, "height of the outer rider", trial_position(t, "outer").y, 0);
}

Test(rigid_kinematic, a_ram_pushes_a_row_of_sleepers_at_its_own_speed) {
    TRIAL(t, GROUND
          "kinematic: [{name: k, box: {size: [1, 1, 1]}, position: [-1.7, 0.5, 0], velocity: [0.5, 0, 0]}]\n"
          "dynamic: [{" RIDER
          ", position: [0, 0.2, 0], asleep: true, repeat: {count: [3, 1, 1], spacing: 0.5}}]");
    trial_run(t, 4);
    expect_vector(t, "the last box", trial_position(t, "b_2"), (DVec3){1.8, 0.2, 0}, 0.01);
}

Test(rigid_kinematic, a_bat_gives_a_ball_twice_its_speed) {
    TRIAL(t, WEIGHTLESS "materials: [{name: default, restitution: 1}]\nkinematic: [{" DECK
                        ", velocity: [0, 6, 0]}]\n"
                        "dynamic: [{name: b, sphere: {radius: 0.1}, position: [0, 1, 0], asleep: true}]");
    trial_run(t, 0.5);
    expect_vector(t, "velocity", trial_velocity(t, "b"), (DVec3){0, 12, 0}, 0.01);
}

Test(rigid_kinematic, a_body_leaves_its_path_with_the_velocity_that_it_had) {
    TRIAL(t, "kinematic: [{" RIDER ", path: {keys: [{time: 0}, {time: 2, position: [6, 0, 0]}]}}]\n"
             "timeline: [{at: 1, target: b, become: dynamic}]");
    trial_run(t, 2);
    expect_vector(t, "velocity", trial_velocity(t, "b"), (DVec3){3, -GRAVITY, 0}, 1e-3);
}

Test(rigid_kinematic, moving_terrain_carries_a_body) {
    static const char *const decks[] = {
        "plane: {}", "heightfield: {size: [4, 4], heights: [[0, 0], [0, 0]]}",
        "mesh: {vertices: [[-3, 0, -3], [3, 0, -3], [0, 0, 3]], triangles: [[0, 2, 1]]}"};
    for (size_t i = 0; i < COUNT_OF(decks); i++) {
        TRIAL(t,
              "kinematic: [{%s, velocity: [1, 0.5, 0]}]\n"
              "dynamic: [{" RIDER ", position: [0, 0.2, 0], velocity: [1, 0.5, 0]}]",
              decks[i]);
        trial_run(t, 4);
        expect_vector(t, "the rider", trial_position(t, "b"), (DVec3){4, 2.2, 0}, 0.003);
    }
}
