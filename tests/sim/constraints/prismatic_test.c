// Sliders, springs in both of their units, and the contact joint.
#include "tests/sim/constraints/rig.h"

// The rotor on an upright rail beside it; the arguments are its speed and the slider's further keys.
#define LIFT                                                                                                   \
    "dynamic: [{name: b, " ROTOR ", velocity: [0, %g, 0]}]\n"                                                  \
    "joints: [{name: j, bodies: <world, b>, anchor: [0.3, 0, 0], prismatic: {axis: [0, ~1, 0], %s}}]"

Test(joint_prismatic, a_body_slides_down_a_sloping_rail_without_turning) {
    EACH_WAY(way) {
        RIG(t, way, GRAVITY, "",
            "dynamic: [{name: b, " ROTOR "}]\n"
            "joints: [{name: j, bodies: <world, b>, anchor: [0, 0, 0.5], prismatic: {axis: [~4, ~3, 0]}}]");
        trial_run(t, 1);
        double speed = 0.6 * GRAVITY;
        expect_vector(t, "velocity", trial_velocity(t, "b"), (DVec3){-0.8 * speed, -0.6 * speed, 0}, 0.02);
        expect_near(t, "travel", rig_coordinate(t), -speed / 2, speed * way->step);
        expect_near(t, "degrees turned", trial_angle(t, "b") / DEGREE, 0, 0.3);
    }
}

// r = r0 cosh(w t)
Test(joint_prismatic, a_bead_flies_out_along_a_turning_rod) {
    EACH_WAY(way) {
        RIG(t, way, 0, "",
            "kinematic: [{name: rod, sphere: {radius: 0.01}, angular_velocity: [0, 90, 0]}]\n"
            "dynamic: [{name: b, " ROTOR
            ", position: [0.5, 0, 0], velocity: [0, 0, -0.785398], angular_velocity: [0, 90, 0]}]\n"
            "joints: [{name: j, bodies: <rod, b>, anchor: [0.5, 0, 0], prismatic: {axis: [~1, 0, 0]}}]");
        trial_run(t, 1);
        expect_vector(t, "position", trial_position(t, "b"), (DVec3){0, 0, -0.5 * cosh(MATH_PI / 2)},
                      3 * way->step);
    }
}

// It overshoots by a share of its travel in one substep.
Test(joint_prismatic, a_limit_stops_a_fast_body_at_its_end) {
    EACH_WAY(way) {
        RIG(t, way, 0, "", LIFT, -40.0, "limit: {lower: -0.77, upper: 0.1}");
        double lowest = 0;
        while (trial_step(t, 0.5)) lowest = fmin(lowest, rig_coordinate(t));
        expect_near(t, "lowest travel", lowest, -0.77, 0.1 * 40 * way->step);
        expect_near(t, "speed left", trial_speed(t, "b"), 0, 0.4);
    }
}

Test(joint_prismatic, a_motor_lifts_with_what_its_cap_leaves) {
    EACH_WAY(way) {
        RIG(t, way, GRAVITY, "", LIFT, 0.0, "drive: {velocity: 3, max_force: 24}");
        trial_run(t, 1);
        expect_near(t, "speed after 1 s", trial_velocity(t, "b").y, 12 - GRAVITY, 0.005);
        expect_near(t, "force", trial_joint(t, "j").force, 24, 0.05);
        trial_run(t, 2);
        expect_near(t, "speed after 2 s", trial_velocity(t, "b").y, 3, 0.005);
    }
}

Test(joint_prismatic, a_spring_has_the_period_and_the_sag_of_hookes_law) {
    EACH_WAY(way) {
        RIG(t, way, GRAVITY, "", LIFT, 0.0, "drive: {stiffness: 50}");
        expect_near(t, "period", rig_period(t, rig_coordinate, -2 * GRAVITY / 50, 4), 2 * MATH_PI / 5, 0.003);
        RIG(damped, way, GRAVITY, "", LIFT, 0.0, "drive: {position: 0.1, stiffness: 200, damping: 30}");
        trial_run(damped, 2);
        expect_near(damped, "resting place", rig_coordinate(damped), 0.1 - 2 * GRAVITY / 200, 3e-4);
    }
}

// An implicit step adds a damping ratio of w h / 2.
Test(joint_prismatic, a_damped_spring_follows_its_closed_form) {
    EACH_WAY(way) {
        RIG(t, way, 0, "", LIFT, 1.0, "drive: {stiffness: 50, damping: 4}");
        double error = 0, frequency = sqrt(24);
        while (trial_step(t, 2)) {
            double time = trial_time(t);
            error = fmax(error, fabs(rig_coordinate(t) - exp(-time) * sin(frequency * time) / frequency));
        }
        expect_near(t, "largest error in a swing of 0.15 m", error, 0, 2e-4);
    }
}

Test(joint_prismatic, erp_and_cfm_mean_the_spring_of_their_formulas) {
    EACH_WAY(way) {
        double sum = 400.0 / way->rate + 30;
        char keys[80];
        snprintf(keys, sizeof keys, "drive: {erp: %.9g, cfm: %.9g}", 400.0 / way->rate / sum, 1 / sum);
        RIG(mixed, way, GRAVITY, "", LIFT, 1.0, keys);
        RIG(plain, way, GRAVITY, "", LIFT, 1.0, "drive: {stiffness: 400, damping: 30}");
        for (int tenths = 1; tenths <= 9; tenths += 4) {
            trial_run(mixed, tenths / 10.0);
            trial_run(plain, tenths / 10.0);
            expect_near(mixed, "travel", rig_coordinate(mixed), rig_coordinate(plain), 1e-4);
        }
    }
}

Test(joint_prismatic, a_very_stiff_spring_is_stable_and_a_capped_one_gives_way) {
    EACH_WAY(way) {
        RIG(stiff, way, GRAVITY, "", LIFT, 0.0, "drive: {position: 0.2, stiffness: 1e10}");
        trial_run(stiff, 1);
        expect_vector(stiff, "position", trial_position(stiff, "b"), (DVec3){0, 0.2, 0}, 1e-3);
        RIG(capped, way, 0, "", LIFT, 0.0, "drive: {position: 9, stiffness: 1e4, damping: 10, max_force: 3}");
        trial_run(capped, 1);
        expect_near(capped, "speed", trial_velocity(capped, "b").y, 1.5, 0.003);
    }
}

#define STOP                                                                                                   \
    "dynamic: [{name: b, " ROTOR ", velocity: [%g, %g, 0]}]\n"                                                 \
    "joints: [{name: j, bodies: <world, b>, anchor: [0, 0, 0], contact: {normal: [0, ~1, 0], %s}}]"

Test(joint_contact, it_pushes_once_its_gap_has_closed_and_never_pulls) {
    EACH_WAY(way) {
        RIG(t, way, GRAVITY, "", STOP, 0.0, 3.0, "separation: 0.4");
        trial_run(t, 0.2);
        expect_near(t, "speed in flight", trial_velocity(t, "b").y, 3 - 0.2 * GRAVITY, 1e-3);
        trial_run(t, 1.2);
        expect_near(t, "resting height", trial_position(t, "b").y, -0.4, 0.002);
        expect_near(t, "force", trial_joint(t, "j").force, 2 * GRAVITY, 0.05);
    }
}

Test(joint_contact, it_bounces_by_its_restitution) {
    EACH_WAY(way) {
        RIG(t, way, 0, "", STOP, 0.0, -4.0, "separation: 0.53, restitution: 0.75");
        trial_run(t, 0.4);
        expect_near(t, "speed", trial_velocity(t, "b").y, 3, 0.01);
    }
}

// Its normal turns with the first body, so the world must be that.
Test(joint_contact, it_has_no_friction) {
    EACH_WAY(way) {
        if (way->swapped) continue;
        RIG(t, way, GRAVITY, "", STOP, 2.0, 0.0, "");
        trial_run(t, 1);
        expect_vector(t, "position", trial_position(t, "b"), (DVec3){2, 0, 0}, 0.002);
    }
}

Test(joint_contact, it_undoes_an_overlap_without_throwing_the_body) {
    EACH_WAY(way) {
        RIG(t, way, 0, "", STOP, 0.0, 0.0, "separation: -0.3");
        trial_run(t, 1);
        expect_near(t, "height", trial_position(t, "b").y, 0.3, 0.02);
    }
}
