// Hinges, with the limits and drives that every joint shares.
#include "tests/sim/constraints/rig.h"

// The rotor on a hinge along z through its centre; the arguments are its spin and the hinge's further keys.
#define WHEEL                                                                                                  \
    "dynamic: [{name: b, " ROTOR ", angular_velocity: [0, 0, %g]}]\n"                                          \
    "joints: [{name: j, bodies: <world, b>, anchor: [0, 0, 0], revolute: {axis: [0, 0, ~1], %s}}]"
// The same, on an arm of 1 m along x.
#define ARM                                                                                                    \
    "dynamic: [{name: b, " ROTOR ", position: [1, 0, 0]}]\n"                                                   \
    "joints: [{name: j, bodies: <world, b>, anchor: [0, 0, 0], revolute: {axis: [0, 0, ~1], %s}}]"

// From level, the period is 4 K(sin 45 degrees) sqrt(I / m g l).
Test(joint_revolute, a_pendulum_has_the_period_of_its_elliptic_integral) {
    EACH_WAY(way) {
        RIG(t, way, GRAVITY, "", ARM, "");
        double period = 4 * 1.8540747 * sqrt(2.5 / (2 * GRAVITY));
        expect_near(t, "period", rig_period(t, rig_x, 0, 5.5), period, 8 * way->step * period);
        expect_near(t, "length", dvec3_length(trial_position(t, "b")), 1, 0.002);
        expect_near(t, "travel along the axis", trial_position(t, "b").z, 0, 1e-4);
    }
}

Test(joint_revolute, the_angle_counts_whole_turns) {
    EACH_WAY(way) {
        RIG(t, way, GRAVITY, "", WHEEL, -700.0, "");
        trial_run(t, 3);
        expect_near(t, "degrees after 3 s", rig_coordinate(t) / DEGREE, -2100, 1);
        expect_near(t, "force", trial_joint(t, "j").force, 2 * GRAVITY, 0.02);
    }
}

Test(joint_revolute, a_limit_stops_it_at_either_end_even_past_a_turn) {
    EACH_WAY(way) {
        for (int sign = -1; sign <= 1; sign += 2) {
            RIG(t, way, 0, "", WHEEL, 500.0 * sign, "limit: {lower: -20, upper: 400}");
            double furthest = 0;
            while (trial_step(t, 1.5)) furthest = fmax(furthest, sign * rig_coordinate(t) / DEGREE);
            expect_near(t, "furthest degrees", furthest, sign > 0 ? 400 : 20, 0.5);
            expect_near(t, "spin left", trial_spin(t, "b").z, 0, 0.05);
        }
    }
}

Test(joint_revolute, a_limit_bounces_by_its_restitution) {
    EACH_WAY(way) {
        RIG(t, way, 0, "", WHEEL, 200.0, "limit: {upper: 33, restitution: 0.6}");
        trial_run(t, 0.5);
        expect_near(t, "degrees a second", trial_spin(t, "b").z / DEGREE, -120, 1);
    }
}

Test(joint_revolute, a_limit_carries_a_load_and_reports_it) {
    static const char *const limits[] = {"limit: {lower: 0, upper: 90}", "limit: {lower: 0, upper: 0}"};
    EACH_WAY(way) {
        RIG(t, way, GRAVITY, "", ARM, limits[(way - WAYS) / 3]);
        trial_run(t, 1);
        expect_near(t, "degrees", rig_coordinate(t) / DEGREE, 0, 0.3);
        expect_near(t, "torque", trial_joint(t, "j").torque, 2 * GRAVITY, 0.1);
    }
}

Test(joint_revolute, a_soft_limit_gives_by_torque_over_stiffness) {
    EACH_WAY(way) {
        RIG(t, way, GRAVITY, "", ARM, "limit: {lower: -5, stiffness: 300, damping: 50}");
        trial_run(t, 2);
        double angle = -rig_coordinate(t);
        expect_near(t, "torque of the spring", 300 * (angle - 5 * DEGREE), 2 * GRAVITY * cos(angle), 0.2);
    }
}

Test(joint_revolute, a_motor_accelerates_at_its_cap_and_then_holds_its_speed) {
    EACH_WAY(way) {
        RIG(t, way, 0, "", WHEEL, 0.0, "drive: {velocity: 360, max_force: 2}");
        trial_run(t, 1);
        expect_near(t, "spin after 1 s", trial_spin(t, "b").z, 4, 0.005);
        trial_run(t, 2);
        expect_near(t, "spin after 2 s", trial_spin(t, "b").z, 2 * MATH_PI, 0.005);
    }
}

Test(joint_revolute, a_brake_holds_just_what_it_is_rated_for) {
    EACH_WAY(way) {
        RIG(firm, way, GRAVITY, "", ARM, "drive: {velocity: 0, max_force: 20}");
        trial_run(firm, 2);
        expect_near(firm, "degrees slipped", rig_coordinate(firm) / DEGREE, 0, 0.3);
        RIG(weak, way, GRAVITY, "", ARM, "drive: {velocity: 0, max_force: 18}");
        trial_run(weak, 0.3);
        expect_near(weak, "spin", -trial_spin(weak, "b").z, 0.3 * (2 * GRAVITY - 18) / 2.5, 0.005);
    }
}

Test(joint_revolute, a_motor_stalls_against_a_limit) {
    EACH_WAY(way) {
        RIG(t, way, 0, "", WHEEL, 0.0, "limit: {upper: 45}, drive: {velocity: 180, max_force: 40}");
        trial_run(t, 1);
        expect_near(t, "degrees", rig_coordinate(t) / DEGREE, 45, 0.3);
        expect_near(t, "spin", trial_spin(t, "b").z, 0, 0.01);
    }
}

Test(joint_revolute, a_torsion_spring_swings_about_its_target) {
    EACH_WAY(way) {
        RIG(t, way, 0, "", WHEEL, 0.0, "drive: {position: 270, stiffness: 8}");
        expect_near(t, "period", rig_period(t, rig_coordinate, 270 * DEGREE, 4), MATH_PI / 2, 0.003);
    }
}

Test(joint_revolute, a_damper_slows_it_exponentially) {
    EACH_WAY(way) {
        RIG(t, way, 0, "", WHEEL, 360.0, "drive: {damping: 0.75}");
        trial_run(t, 1);
        expect_near(t, "spin after 1 s", trial_spin(t, "b").z, 2 * MATH_PI * exp(-1.5), 2 * way->step);
    }
}

Test(joint_revolute, a_motor_between_free_bodies_turns_both) {
    EACH_WAY(way) {
        RIG(t, way, 0, "",
            "dynamic: [{name: a, sphere: {radius: 0.1}, mass: 5, inertia: [1.5, 1.5, 1.5]}, {name: b, " ROTOR
            "}]\n"
            "joints: [{name: j, bodies: <a, b>, anchor: [0, 0, 0], revolute: {axis: [0, 0, ~1], drive: "
            "{velocity: 240}}}]");
        trial_run(t, 1);
        expect_vector(t, "spin of the rotor", trial_spin(t, "b"), (DVec3){0, 0, MATH_PI}, 0.005);
        expect_vector(t, "spin of the housing", trial_spin(t, "a"), (DVec3){0, 0, -MATH_PI / 3}, 0.005);
    }
}

Test(joint_revolute, the_timeline_starts_changes_and_ends_a_drive) {
    EACH_WAY(way) {
        RIG(t, way, 0,
            "timeline:\n- {at: 1, target: rig/j, drive: {velocity: 0.2, max_force: 100}}\n"
            "- {at: 3, target: rig/j, drive: {velocity: -90}}\n- {at: 4, target: rig/j, drive: {velocity: 0, "
            "max_force: 0}}",
            WHEEL, 0.0, "");
        trial_run(t, 3);
        expect_near(t, "degrees after a slow drive", rig_coordinate(t) / DEGREE, 0.4, 0.01);
        trial_run(t, 5);
        expect_near(t, "degrees a second, coasting", trial_spin(t, "b").z / DEGREE, -90, 0.1);
    }
}
