// Ball joints, with their cones and twist limits.
#include "tests/sim/constraints/rig.h"

// The rotor on a ball joint at its centre, along x; the arguments are its spin and the joint's keys.
#define BALL                                                                                                   \
    "dynamic: [{name: b, " ROTOR ", angular_velocity: [%g, %g, %g]}]\n"                                        \
    "joints: [{name: j, bodies: <world, b>, anchor: [0, 0, 0], spherical: {axis: [1, 0, 0], normal: [0, 1, "   \
    "0], %s}}]"

static double swing(const Trial *t) {
    return acos(fmin(quat_rotate(trial_turn(t, "b"), (Vec3){1, 0, 0}).x, 1)) / DEGREE;
}

Test(joint_spherical, it_holds_the_point_and_leaves_every_turn_free) {
    EACH_WAY(way) {
        RIG(t, way, GRAVITY, "", BALL, 180.0, -360.0, 90.0, "");
        trial_run(t, 2);
        expect_near(t, "travel", trial_travel(t, "b"), 0, 1e-3);
        expect_vector(t, "spin", trial_spin(t, "b"), (DVec3){MATH_PI, -2 * MATH_PI, MATH_PI / 2}, 1e-3);
    }
}

// A level top precesses steadily at m g l / (I w).
Test(joint_spherical, a_gyroscope_precesses) {
    EACH_WAY(way) {
        double rate = 2 * GRAVITY * 0.3 / (0.5 * 20);
        RIG(t, way, GRAVITY, "",
            "dynamic: [{name: b, sphere: {radius: 0.1}, mass: 2, inertia: [0.5, 0.3, 0.3], position: [0.3, 0, "
            "0],"
            " velocity: [0, 0, %g], angular_velocity: [%g, %g, 0]}]\n"
            "joints: [{name: j, bodies: <world, b>, anchor: [0, 0, 0], spherical: {}}]",
            -0.3 * rate, 20 / DEGREE, rate / DEGREE);
        trial_run(t, 2);
        expect_vector(t, "position after 2 s", trial_position(t, "b"),
                      (DVec3){0.3 * cos(2 * rate), 0, -0.3 * sin(2 * rate)}, 2 * way->step);
    }
}

Test(joint_spherical, a_round_cone_stops_a_swing_in_any_direction) {
    EACH_WAY(way) {
        for (int limit = 10; limit <= 170; limit += 80) {
            char keys[32];
            snprintf(keys, sizeof keys, "swing: %d", limit);
            RIG(t, way, 0, "", BALL, 0.0, 300 * cos(limit), 300 * sin(limit), keys);
            double widest = 0;
            while (trial_step(t, 0.8)) widest = fmax(widest, swing(t));
            expect_near(t, "widest degrees", widest, limit, 0.5);
            expect_near(t, "last degrees", swing(t), limit, 2);
        }
    }
}

Test(joint_spherical, an_elliptical_cone_has_a_half_angle_for_each_axis) {
    EACH_WAY(way) {
        for (int about_z = 0; about_z < 2; about_z++) {
            RIG(t, way, 0, "", BALL, 0.0, about_z ? 0.0 : 200.0, about_z ? -200.0 : 0.0, "swing: [20, 60]");
            double widest = 0;
            while (trial_step(t, 0.5)) widest = fmax(widest, swing(t));
            expect_near(t, "widest degrees", widest, about_z ? 60 : 20, 0.5);
        }
    }
}

Test(joint_spherical, a_twist_limit_may_pass_half_a_turn) {
    EACH_WAY(way) {
        RIG(t, way, 0, "", BALL, -400.0, 0.0, 0.0, "swing: 45, twist: 300");
        trial_run(t, 1.2);
        expect_near(t, "degrees short of a whole turn", quat_to_rotation_vector(trial_turn(t, "b")).x / DEGREE,
                    60, 2);
    }
}

Test(joint_spherical, no_swing_makes_a_hinge_and_no_twist_leaves_the_swing) {
    EACH_WAY(way) {
        RIG(hinge, way, 0, "", BALL, 180.0, 90.0, 0.0, "swing: 0");
        trial_run(hinge, 0.5);
        expect_vector(hinge, "spin", trial_spin(hinge, "b"), (DVec3){MATH_PI, 0, 0}, 0.01);
        RIG(stick, way, 0, "", BALL, 180.0, 90.0, 0.0, "twist: 0");
        trial_run(stick, 0.5);
        expect_vector(stick, "spin", trial_spin(stick, "b"), (DVec3){0, MATH_PI / 2, 0}, 0.03);
    }
}

Test(joint_spherical, a_body_that_tumbles_within_its_limits_gains_no_energy) {
    static const char *const limits[] = {"swing: [15, 80], twist: 25", "twist: 30", "swing: 175, twist: 0",
                                         "swing: [0, 40]"};
    EACH_WAY(way) {
        for (size_t i = 0; i < COUNT_OF(limits); i++) {
            RIG(t, way, 0, "", BALL, 40.0, 300.0, -200.0, limits[i]);
            double start = trial_energy(t), most = 0;
            while (trial_step(t, 2)) most = fmax(most, trial_energy(t));
            expect_below(t, "largest share of the starting energy", most / start, 1.02);
        }
    }
}

Test(joint_spherical, two_links_that_whirl_about_each_other_stay_joined) {
    TRIAL(t,
          WEIGHTLESS
          "dynamic:\n- {name: a, box: &link {size: [0.4, 0.05, 0.05]}, position: [-0.2, 0, 0], velocity: [0, "
          "-%f, 0], angular_velocity: &w [0, 0, %f]}\n"
          "- {name: b, box: *link, position: [0.2, 0, 0], velocity: [0, %f, 0], angular_velocity: *w}\n"
          "joints: [{bodies: [a, b], anchor: [0, 0, 0], spherical: {}}]",
          8.0, 40 / DEGREE, 8.0);
    double widest = 0;
    const DVec3 anchor = {0, 0, 0};
    while (trial_step(t, 1))
        widest = fmax(widest, distance_between(trial_point(t, "a", anchor), trial_point(t, "b", anchor)));
    expect_near(t, "widest gap", widest, 0, 0.004);
    expect_near(t, "spin", trial_spin(t, "a").z, 40, 2);
}
