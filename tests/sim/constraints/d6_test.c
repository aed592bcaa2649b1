// The D6 joint, and custom rows.
#include "tests/sim/constraints/rig.h"

// The rotor, held at its centre; the arguments are its motion and the joint's type with its keys.
#define HELD                                                                                                   \
    "dynamic: [{name: b, " ROTOR ", %s}]\n"                                                                    \
    "joints: [{name: j, bodies: <world, b>, anchor: [0, 0, 0], %s: {axis: [1, 0, 0], normal: [0, 1, 0], %s}}]"

static const char *const AXES[] = {"x", "y", "z", "twist", "swing_y", "swing_z"};

// Metres or radians along one axis, and on all the others together.
static void expect_pose(Trial *t, int axis, double expected, double tolerance) {
    DVec3 wanted = dvec3_scale((DVec3){axis % 3 == 0, axis % 3 == 1, axis % 3 == 2}, expected),
          none = {0, 0, 0};
    expect_vector(t, "position", trial_position(t, "b"), axis < 3 ? wanted : none, tolerance);
    expect_vector(t, "rotation vector", dvec3_from(quat_to_rotation_vector(trial_turn(t, "b"))),
                  axis < 3 ? none : wanted, tolerance);
}

Test(joint_d6, one_free_axis_moves_and_five_hold) {
    EACH_WAY(way) {
        for (int axis = 0; axis < 6; axis++) {
            char keys[64];
            snprintf(keys, sizeof keys, "%s: {free: true}", AXES[axis]);
            RIG(t, way, 0, "", HELD, "velocity: [1, 1, 1], angular_velocity: [57.29578, 57.29578, 57.29578]",
                "d6", keys);
            trial_run(t, 0.5);
            expect_pose(t, axis, 0.5, 0.005);
        }
    }
}

// Each axis is driven with every choice of which other turns are free, as each choice measures angles its way.
Test(joint_d6, each_axis_drives_into_its_limit_whatever_else_is_free) {
    EACH_WAY(way) {
        for (int axis = 0; axis < 6; axis++) {
            for (int others = 0; others < (axis < 3 ? 1 : 4); others++) {
                double unit = axis < 3 ? 1 : 1 / DEGREE;
                Text keys = {0};
                text_format(&keys, "%s: {limit: {lower: %g, upper: %g}, drive: {velocity: ~%g, max_force: 30}}",
                            AXES[axis], -0.7 * unit, 0.7 * unit, 2 * unit);
                for (int i = 1; i < 3; i++)
                    if (others & i) text_format(&keys, ", %s: {free: true}", AXES[3 + (axis + i) % 3]);
                RIG(t, way, 0, "", HELD, "", "d6", text_string(&keys));
                text_free(&keys);
                trial_run(t, 0.6);
                expect_pose(t, axis, 0.7, 0.006);
            }
        }
    }
}

Test(joint_d6, no_choice_of_free_turns_has_a_pose_that_jumps) {
    EACH_WAY(way) {
        for (int free = 1; free < 8; free++) {
            Text keys = {0};
            for (int i = 0; i < 3; i++)
                if (free >> i & 1) text_format(&keys, "%s: {free: true}, ", AXES[3 + i]);
            RIG(t, way, 0, "", HELD, "angular_velocity: [50, 170, 110]", "d6", text_string(&keys));
            text_free(&keys);
            trial_run(t, 0.1);
            double start = trial_energy(t), least = start, most = start;
            while (trial_step(t, 2.5)) {
                least = fmin(least, trial_energy(t));
                most = fmax(most, trial_energy(t));
            }
            expect_below(t, "largest share of the energy", most / start, 1.02);
            expect_above(t, "least share of the energy", least / start, 0.9);
        }
    }
}

Test(joint_d6, a_planar_joint_lets_a_body_fly_and_spin_in_its_plane) {
    EACH_WAY(way) {
        RIG(t, way, GRAVITY, "", HELD, "velocity: [2, 3, 4], angular_velocity: [50, 60, 180]", "d6",
            "x: {free: true}, y: {free: true}, swing_z: {free: true}");
        trial_run(t, 1);
        expect_vector(t, "velocity", trial_velocity(t, "b"), (DVec3){2, 3 - GRAVITY, 0}, 0.02);
        expect_vector(t, "spin", trial_spin(t, "b"), (DVec3){0, 0, MATH_PI}, 0.02);
    }
}

Test(joint_d6, a_slerp_drive_turns_to_its_target_and_to_the_next) {
    EACH_WAY(way) {
        if (way->swapped) continue;
        RIG(t, way, GRAVITY, "timeline: [{at: 1.5, target: rig/j, drive: {rotation: [0, -100, 20]}}]", HELD, "",
            "d6", "slerp: {rotation: [150, 40, -30], stiffness: 100, damping: 14}");
        for (int i = 0; i < 2; i++) {
            trial_run(t, 1.5 * (i + 1));
            Quat target = quat_from_degrees(i ? (DVec3){0, -100, 20} : (DVec3){150, 40, -30});
            Vec3 error = quat_to_rotation_vector(quat_mul(trial_turn(t, "b"), quat_inverse(target)));
            expect_near(t, "degrees from the target", vec3_length(error) / DEGREE, 0, 0.1);
        }
    }
}

Test(joint_d6, the_cap_of_a_slerp_drive_is_round) {
    EACH_WAY(way) {
        RIG(t, way, 0, "", HELD, "", "d6", "slerp: {rotation: [70, 70, 70], stiffness: 1e4, max_force: 0.5}");
        trial_run(t, 0.5);
        expect_near(t, "spin", dvec3_length(trial_spin(t, "b")), 0.5, 0.003);
    }
}

Test(joint_d6, the_timeline_drives_a_named_axis) {
    EACH_WAY(way) {
        RIG(t, way, 0,
            "timeline: [{at: 0.5, target: rig/j, drive: {axis: z, position: ~0.3, stiffness: 400, damping: "
            "56}}]",
            HELD, "", "d6", "x: {free: true}, z: {free: true}");
        trial_run(t, 2);
        expect_pose(t, AXIS_Z, 0.3, 0.001);
    }
}

Test(joint_custom, a_row_holds_its_velocity_and_leaves_the_rest_free) {
    EACH_WAY(way) {
        RIG(t, way, GRAVITY, "", HELD, "velocity: [0, 0, 1]", "custom",
            "rows: [{linear: [0, ~1, 0], velocity: 0.5}, {angular: [0, ~1, 0], velocity: 90}, {angular: [1, 0, "
            "0]}, {angular: [0, 0, 1]}]");
        trial_run(t, 1);
        expect_vector(t, "velocity", trial_velocity(t, "b"), (DVec3){0, 0.5, 1}, 0.02);
        expect_vector(t, "spin", trial_spin(t, "b"), (DVec3){0, MATH_PI / 2, 0}, 0.02);
    }
}

// y' = 0.5 angle', so the nut falls at g / (1 + I / (m 0.5^2)).
Test(joint_custom, a_mixed_row_makes_a_screw) {
    EACH_WAY(way) {
        RIG(t, way, GRAVITY, "", HELD, "", "custom", "rows: [{linear: [0, 1, 0], angular: [0, -0.5, 0]}]");
        trial_run(t, 1);
        expect_vector(t, "velocity", trial_velocity(t, "b"), (DVec3){0, -GRAVITY / 2, 0}, 0.02);
        expect_vector(t, "spin", trial_spin(t, "b"), (DVec3){0, -GRAVITY, 0}, 0.04);
    }
}

Test(joint_custom, a_row_keeps_within_its_forces_or_acts_as_a_spring) {
    const struct {
        const char *rows;
        double height, speed;
    } cases[] = {
        {"rows: [{linear: [0, ~1, 0], max_force: 10}]", (5 - GRAVITY) / 2, 5 - GRAVITY},
        {"rows: [{linear: [0, ~1, 0], min_force: 30}]", (15 - GRAVITY) / 2, 15 - GRAVITY},
        {"rows: [{linear: [0, ~1, 0], min_force: 0}]", 0, 0},
        {"rows: [{linear: [0, 1, 0], stiffness: 400, damping: 56}]", -GRAVITY / 200, 0},
    };
    EACH_WAY(way) {
        for (size_t i = 0; i < COUNT_OF(cases); i++) {
            RIG(t, way, GRAVITY, "", HELD, "lock: [angular_x, angular_y, angular_z]", "custom", cases[i].rows);
            trial_run(t, 1);
            expect_near(t, "speed", trial_velocity(t, "b").y, cases[i].speed, 0.005);
            expect_near(t, "height", trial_position(t, "b").y, cases[i].height,
                        1e-3 + fabs(cases[i].speed) * way->step);
        }
    }
}

Test(joint_custom, more_rows_than_fit_one_block_all_act) {
    EACH_WAY(way) {
        RIG(t, way, GRAVITY, "", HELD, "", "custom",
            "rows: [&r {linear: [0, ~1, 0], max_force: 1}, *r, *r, *r, *r, *r, *r, *r, *r, *r, *r, *r]");
        trial_run(t, 0.5);
        expect_near(t, "speed", trial_velocity(t, "b").y, (6 - GRAVITY) / 2, 0.005);
        expect_near(t, "force", trial_joint(t, "j").force, 12, 0.05);
    }
}

Test(joint_d6, a_sprung_twist_keeps_its_energy_through_a_swing_of_half_a_turn) {
    const char *const springs[] = {"drive: {stiffness: 3}", "drive: {stiffness: 100}",
                                   "limit: {lower: -6, upper: 15, stiffness: 30}",
                                   "limit: {lower: -6, upper: 15, stiffness: 500}"};
    for (size_t i = 0; i < 3 * COUNT_OF(springs); i++) {
        TRIAL(t,
              WEIGHTLESS
              "dynamic: [{name: b, sphere: {radius: 0.1}, mass: 2.5, angular_velocity: [%g, 600, 450]}]\n"
              "joints: [{bodies: [world, b], d6: {twist: {free: true, %s}, swing_y: {free: true}, swing_z: "
              "{free: true}}}]",
              math_power(10, (double)(i % 3)), springs[i / 3]);
        double start = trial_energy(t), most = 0, late = 0;
        while (trial_step(t, 2)) most = fmax(most, trial_energy(t));
        while (trial_step(t, 2.5)) late = fmax(late, trial_energy(t));
        expect_below(t, "most energy, as a share of the first", fmax(most, late) / start, 1.05);
        expect_above(t, "late energy, likewise", late / start, 0.85);
    }
}
