// Free bodies: falling, spinning, damping, locks and mass properties.
#include "tests/support/trial.h"

Test(rigid_motion, a_thrown_body_follows_a_parabola_at_any_rate) {
    for (int rate = 30; rate <= 480; rate *= 4) {
        TRIAL(t, "rate: %d\ndynamic: [{name: b, sphere: {radius: 0.1}, velocity: [3, 8, -1]}]", rate);
        trial_run(t, 2);
        expect_vector(t, "velocity after 2 s", trial_velocity(t, "b"), (DVec3){3, 8 - 2 * GRAVITY, -1}, 1e-3);
        expect_vector(t, "position after 2 s", trial_position(t, "b"), (DVec3){6, 16 - 2 * GRAVITY, -2}, 2e-5);
    }
}

Test(rigid_motion, gravity_is_scaled_for_each_body) {
    TRIAL(t, "gravity: [1, -2, 3]\ndynamic:\n"
             "- {name: still, sphere: {radius: 0.1}, gravity_scale: 0}\n"
             "- {name: balloon, sphere: {radius: 0.1}, position: [9, 0, 0], gravity_scale: -0.5}");
    trial_run(t, 1);
    expect_near(t, "travel without gravity", trial_travel(t, "still"), 0, 0);
    expect_vector(t, "velocity", trial_velocity(t, "balloon"), (DVec3){-0.5, 1, -1.5}, 1e-4);
}

Test(rigid_motion, damping_is_exponential_and_gives_a_terminal_speed) {
    for (int rate = 30; rate <= 480; rate *= 4) {
        TRIAL(t,
              "rate: %d\ndynamic: [{name: b, sphere: {radius: 0.1}, velocity: [4, 0, 0], linear_damping: 1.5,"
              " angular_velocity: [0, 360, 0], angular_damping: 0.7}]",
              rate);
        trial_run(t, 1);
        expect_near(t, "speed after 1 s", trial_velocity(t, "b").x, 4 * exp(-1.5), 0.005);
        expect_near(t, "spin after 1 s", trial_spin(t, "b").y, 2 * MATH_PI * exp(-0.7), 0.005);
        trial_run(t, 8);
        expect_near(t, "terminal speed", -trial_velocity(t, "b").y, GRAVITY / 1.5, 0.025);
    }
}

Test(rigid_motion, huge_damping_stops_a_body_without_reversing_it) {
    TRIAL(t, WEIGHTLESS "dynamic: [{name: b, box: {size: [1, 2, 3]}, velocity: [4, 0, 0], linear_damping: 1e5,"
                        " angular_velocity: [0, 360, 0], angular_damping: 1e5}]");
    trial_run(t, 0.1);
    expect_near(t, "travel", trial_position(t, "b").x, 0.0005, 0.0005);
    expect_below(t, "spin", fabs(trial_spin(t, "b").y), 1e-6);
}

Test(rigid_motion, a_steady_spin_keeps_time) {
    TRIAL(t, WEIGHTLESS "dynamic: [{name: b, box: {size: [1, 0.2, 0.6]}, angular_velocity: [0, 725, 0]}]");
    trial_run(t, 10);
    expect_near(t, "degrees past 20 turns", quat_to_rotation_vector(trial_turn(t, "b")).y / DEGREE, 50, 2);
}

Test(rigid_motion, a_tumbling_box_flips_and_keeps_its_momentum_and_energy) {
    TRIAL(t, WEIGHTLESS "dynamic: [{name: b, box: {size: [0.2, 0.5, 1]}, angular_velocity: [5, 400, 5]}]");
    DVec3 momentum = trial_angular_momentum(t);
    double energy = trial_energy(t), lowest = 1;
    while (trial_step(t, 10)) lowest = fmin(lowest, quat_rotate(trial_turn(t, "b"), (Vec3){0, 1, 0}).y);
    expect_below(t, "lowest reach of the middle axis", lowest, -0.98);
    expect_near(t, "share of angular momentum that changed in 10 s",
                distance_between(trial_angular_momentum(t), momentum) / dvec3_length(momentum), 0, 1e-4);
    expect_near(t, "share of energy kept for 10 s", trial_energy(t) / energy, 1, 1e-4);
}

// The axis of a symmetric top circles the angular momentum L at L over the transverse inertia.
Test(rigid_motion, a_free_top_precesses_at_the_rate_of_eulers_equations) {
    TRIAL(t, WEIGHTLESS "dynamic: [{name: b, sphere: {radius: 1}, mass: 1, inertia: [2, 3, 2],"
                        " angular_velocity: [90, 180, 0]}]");
    Vec3 momentum = vec3_from(trial_angular_momentum(t)), up = {0, 1, 0};
    trial_run(t, 2);
    Vec3 expected = quat_rotate(quat_from_rotation_vector(vec3_scale(momentum, 2.0F / 2)), up);
    expect_vector(t, "axis after 2 s", dvec3_from(quat_rotate(trial_turn(t, "b"), up)), dvec3_from(expected),
                  0.01);
}

Test(rigid_motion, a_body_turns_about_its_center_of_mass) {
    TRIAL(t, WEIGHTLESS "dynamic: [{name: b, box: {size: [2, 1, 1]}, center_of_mass: [0.5, 0, 0],"
                        " angular_velocity: [0, 0, 90]}]");
    trial_run(t, 1);
    expect_vector(t, "origin after a quarter turn", trial_position(t, "b"), (DVec3){0.5, -0.5, 0}, 1e-4);
}

Test(rigid_motion, mass_and_inertia_come_from_the_shape_and_its_density) {
    const double ball = 4 * MATH_PI / 3 * 0.125 * 200, drum = MATH_PI * 0.25 * 2 * 200;
    const struct {
        const char *keys;
        double mass, inertia; // about x
    } cases[] = {
        {"sphere: {radius: 0.5}", ball, 0.4 * ball * 0.25},
        {"box: {size: [1, 2, 3]}", 1200, 1200 * 13.0 / 12},
        {"box: {size: [1, 2, 3]}, mass: 6", 6, 6 * 13.0 / 12},
        {"box: {size: [1, 2, 3]}, mass: 6, inertia: [5, 6, 7], rotation: [0, 0, 90]", 6, 6},
        {"cylinder: {radius: 0.5, length: 2}", drum, drum * (0.75 + 4) / 12},
        {"capsule: {radius: 0.5, length: 2}", ball + drum, drum * 4.75 / 12 + ball * (0.1 + 1 + 0.375)},
        {"parts: [{sphere: {radius: 0.5}, position: [0, 1, 0]}, {sphere: {radius: 0.5}, position: [0, -1, 0]}]",
         2 * ball, 2 * ball * 1.1},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        TRIAL(t,
              WEIGHTLESS "materials: [{name: default, density: 200}]\ndynamic: [{name: b, %s}]\n"
                         "timeline: [{at: 0, target: b, impulse: [%g, 0, 0], angular_impulse: [%g, 0, 0]}]",
              cases[i].keys, cases[i].mass, cases[i].inertia);
        trial_run(t, 0.1);
        expect_vector(t, "velocity", trial_velocity(t, "b"), (DVec3){1, 0, 0}, 1e-4);
        expect_vector(t, "spin", trial_spin(t, "b"), (DVec3){1, 0, 0}, 1e-4);
    }
}

Test(rigid_motion, each_lock_holds_its_axis_through_collisions) {
    static const char *const locks[] = {"linear_x",  "linear_y",  "linear_z",
                                        "angular_x", "angular_y", "angular_z"};
    for (int i = 0; i < 6; i++) {
        TRIAL(t,
              "static: [{plane: {}, rotation: [15, 0, 20]}]\n"
              "dynamic: [{name: b, box: {size: [0.3, 0.5, 0.7]}, position: [0, 0.9, 0], rotation: [20, 30, 40],"
              " velocity: [1, -1, -1], angular_velocity: [100, 200, 300], lock: [%s]}]",
              locks[i]);
        double fastest = 0, energy = trial_energy(t);
        while (trial_step(t, 1.5)) {
            BodyState body = trial_body(t, "b");
            fastest =
                fmax(fastest, fabsf(vec3_component(i < 3 ? body.velocity : body.angular_velocity, i % 3)));
        }
        expect_near(t, "speed along the lock", fastest, 0, 1e-6);
        expect_below(t, "energy", trial_energy(t), energy);
        expect_above(t, "travel on the other axes", trial_travel(t, "b"), 0.2);
    }
}

// With two axes locked, the inertia about the third is the tensor's entry, not that of its inverse.
Test(rigid_motion, a_body_locked_to_one_axis_has_the_inertia_of_that_axis) {
    TRIAL(t, WEIGHTLESS "dynamic: [{name: b, sphere: {radius: 1}, inertia: [2, 6, 5], rotation: [0, 0, 45],"
                        " lock: [angular_x, angular_z]}]\n"
                        "timeline: [{at: 0, until: 1, target: b, torque: [3, 8, 1]}]");
    trial_run(t, 1);
    expect_vector(t, "spin", trial_spin(t, "b"), (DVec3){0, 2, 0}, 2e-3);
}

Test(rigid_motion, a_state_that_overflows_fails_with_the_body_and_the_step) {
    TRIAL(t, "dynamic: [{name: calm, sphere: {radius: 1}}, {name: wild, sphere: {radius: 1}, mass: 1e-12,"
             " position: [5, 0, 0]}]\ntimeline: [{at: 0.05, target: wild, impulse: [1e12, 0, 0]}]");
    trial_run(t, 0.05);
    Error error = {0};
    cr_assert_not(world_step(t->world, &error));
    cr_expect_eq(error.kind, ERROR_RUN);
    cr_expect(strstr(error.text, "'wild'") && strstr(error.text, "step 4"), "%s", error.text);
    error_clear(&error);
}
