// Rods, ropes and springs between two points.
#include "tests/sim/constraints/rig.h"

// Between the origin and the rotor's centre.
static Trial *tether(const Way *way, double gravity, DVec3 place, DVec3 velocity, const char *keys) {
    DVec3 origin = {0, 0, 0}, first = way->swapped ? place : origin, second = way->swapped ? origin : place;
    return rig_start(
        way, gravity, "",
        "dynamic: [{name: b, " ROTOR ", position: [%g, %g, %g], velocity: [%g, %g, %g]}]\n"
        "joints: [{name: j, bodies: <world, b>, anchor: [%g, %g, %g], distance: {end: [%g, %g, %g], %s}}]",
        place.x, place.y, place.z, velocity.x, velocity.y, velocity.z, first.x, first.y, first.z, second.x,
        second.y, second.z, keys);
}

#define TETHER(name, ...) Trial *name __attribute__((cleanup(trial_end))) = tether(__VA_ARGS__)

static const DVec3 STILL = {0, 0, 0};

Test(joint_distance, a_rod_makes_a_simple_pendulum) {
    EACH_WAY(way) {
        TETHER(t, way, GRAVITY, (DVec3){1.5 * sin(0.2), -1.5 * cos(0.2), 0}, STILL, "");
        expect_near(t, "period", rig_period(t, rig_x, 0, 5),
                    2 * MATH_PI * sqrt(1.5 / GRAVITY) * (1 + 0.04 / 16), 0.003);
        expect_near(t, "length", rig_coordinate(t), 1.5, 0.001);
    }
}

Test(joint_distance, a_conical_pendulum_keeps_its_height_and_tension) {
    EACH_WAY(way) {
        TETHER(t, way, GRAVITY, (DVec3){0.6, -0.8, 0}, (DVec3){0, 0, 0.6 * sqrt(GRAVITY / 0.8)}, "min: 0");
        trial_run(t, 2);
        expect_near(t, "height", trial_position(t, "b").y, -0.8, 5 * way->step);
        expect_near(t, "tension", trial_joint(t, "j").force, 2 * GRAVITY / 0.8, 150 * way->step);
    }
}

Test(joint_distance, a_rod_also_pushes) {
    EACH_WAY(way) {
        TETHER(t, way, GRAVITY, (DVec3){0, 1, 0}, STILL, "");
        trial_run(t, 0.5);
        expect_vector(t, "position", trial_position(t, "b"), (DVec3){0, 1, 0}, 0.001);
    }
}

Test(joint_distance, a_rope_is_slack_until_it_is_taut_even_through_its_anchor) {
    EACH_WAY(way) {
        TETHER(t, way, GRAVITY, (DVec3){0, 0.5, 0}, STILL, "min: 0, max: 2");
        trial_run(t, 0.6);
        expect_near(t, "speed while slack", trial_speed(t, "b"), 0.6 * GRAVITY, 1e-3);
        double longest = 0;
        while (trial_step(t, 1.5)) longest = fmax(longest, rig_coordinate(t));
        expect_near(t, "longest", longest, 2, 0.005);
        expect_vector(t, "resting place", trial_position(t, "b"), (DVec3){0, -2, 0}, 0.002);
    }
}

Test(joint_distance, the_shortest_length_is_a_stop) {
    EACH_WAY(way) {
        TETHER(t, way, 0, (DVec3){1, 0, 0}, (DVec3){-2, 0, 0}, "min: 0.4, max: 3");
        trial_run(t, 1);
        expect_near(t, "length", rig_coordinate(t), 0.4, 0.02);
    }
}

Test(joint_distance, a_spring_swings_about_its_length) {
    EACH_WAY(way) {
        TETHER(t, way, 0, (DVec3){1.3, 0, 0}, STILL, "min: 1, max: 1, stiffness: 72");
        expect_near(t, "period", rig_period(t, rig_coordinate, 1, 3), MATH_PI / 3, 0.003);
    }
}

Test(joint_distance, a_spring_of_no_length_swings_through_its_anchor) {
    EACH_WAY(way) {
        TETHER(t, way, 0, (DVec3){0.5, 0, 0}, STILL, "min: 0, max: 0, stiffness: 72");
        expect_near(t, "period", rig_period(t, rig_x, 0, 3), MATH_PI / 3, 0.005);
    }
}

Test(joint_distance, a_bungee_stretches_by_weight_over_stiffness) {
    EACH_WAY(way) {
        TETHER(t, way, GRAVITY, (DVec3){0, -0.5, 0}, STILL, "min: 0, max: 1, stiffness: 150, damping: 30");
        trial_run(t, 3);
        expect_near(t, "length", rig_coordinate(t), 1 + 2 * GRAVITY / 150, 0.001);
    }
}

Test(joint_distance, a_rod_of_no_length_holds_like_a_ball_joint) {
    EACH_WAY(way) {
        TETHER(t, way, GRAVITY, STILL, (DVec3){1, 0, 0}, "");
        double furthest = 0;
        while (trial_step(t, 1)) furthest = fmax(furthest, trial_travel(t, "b"));
        expect_near(t, "furthest travel", furthest, 0, 0.003);
    }
}

Test(joint_distance, a_rope_that_starts_too_long_draws_in_without_throwing_its_load) {
    EACH_WAY(way) {
        TETHER(t, way, 0, (DVec3){2, 0, 0}, STILL, "min: 0, max: 1.5");
        trial_run(t, 1);
        expect_near(t, "length", rig_coordinate(t), 1.5, 0.05);
    }
}

Test(joint_distance, a_whirled_rope_keeps_its_length_and_its_speed) {
    TRIAL(t, WEIGHTLESS
          "dynamic: [{name: b, sphere: {radius: 0.05}, position: [0.5, 0, 0], velocity: [0, 10, 0]}]\n"
          "joints: [{name: j, bodies: [world, b], anchor: [0, 0, 0], distance: {end: [0.5, 0, 0], min: 0}}]");
    trial_run(t, 2);
    expect_near(t, "length", trial_joint(t, "j").position, 0.5, 0.002);
    expect_near(t, "speed", trial_speed(t, "b"), 10, 0.05);
}
