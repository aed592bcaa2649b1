// Joints together: gears, racks, loops, and more constraints than there are freedoms.
#include "tests/sim/constraints/rig.h"

#define Z_HINGE "revolute: {axis: [0, 0, ~1]"
#define GEAR_PAIR                                                                                              \
    "dynamic: [{name: a, " ROTOR "}, {name: b, " ROTOR ", position: [1, 0, 0]}]\njoints:\n"                    \
    "- {name: input, bodies: <world, a>, anchor: [0, 0, 0], " Z_HINGE ", drive: {%s}}}\n"                      \
    "- {name: j, bodies: <world, b>, anchor: [1, 0, 0], " Z_HINGE "}}\n"                                       \
    "- {name: teeth, gear: {joints: [input, j], ratio: %g}, %s}"

Test(joint_gear, the_second_wheel_adds_its_inertia_by_the_square_of_the_ratio) {
    EACH_WAY(way) {
        RIG(t, way, GRAVITY, "", GEAR_PAIR, "velocity: 1e4, max_force: 10", -3.0, "");
        trial_run(t, 1);
        expect_near(t, "spin of the first", trial_spin(t, "a").z, 2, 0.005);
        expect_near(t, "spin of the second", trial_spin(t, "b").z, -6, 0.015);
        expect_near(t, "torque on the second", trial_joint(t, "teeth").torque, 3, 0.02);
    }
}

Test(joint_gear, the_teeth_never_slip_over_many_turns) {
    EACH_WAY(way) {
        RIG(t, way, 0, "", GEAR_PAIR, "velocity: 900, max_force: 100", 0.37, "");
        trial_run(t, 5);
        expect_near(t, "radians", rig_coordinate(t), 0.37 * trial_joint(t, "input").position, 0.002);
        expect_above(t, "turns", rig_coordinate(t) / (2 * MATH_PI), 4);
    }
}

Test(joint_gear, stripped_teeth_drive_nothing) {
    EACH_WAY(way) {
        RIG(t, way, 0, "", GEAR_PAIR, "velocity: 1e4, max_force: 10", -3.0, "break: {torque: 2.5}");
        trial_run(t, 1);
        expect_that(t, "broken", trial_joint(t, "teeth").broken);
        expect_near(t, "spin of the second", trial_spin(t, "b").z, 0, 0.45);
    }
}

Test(joint_gear, gears_on_a_free_carrier_keep_its_angular_momentum) {
    EACH_WAY(way) {
        RIG(t, way, 0, "",
            "dynamic: [{name: a, " ROTOR "}, {name: b, " ROTOR ", position: [1, 0, 0]}, {name: c, " ROTOR
            ", position: [0.5, 0.5, 0]}]\n"
            "joints:\n- {name: input, bodies: <c, a>, anchor: [0, 0, 0], " Z_HINGE
            ", drive: {velocity: 200, max_force: 5}}}\n"
            "- {name: j, bodies: <c, b>, anchor: [1, 0, 0], revolute: {axis: [~1, 0, 0]}}\n"
            "- {gear: {joints: [input, j], ratio: 2}}");
        trial_run(t, 2);
        expect_near(t, "radians", rig_coordinate(t), 2 * trial_joint(t, "input").position, 0.003);
        expect_near(t, "angular momentum", dvec3_length(trial_angular_momentum(t)), 0, 20 * way->step);
    }
}

Test(joint_rack, a_falling_rack_is_slowed_by_its_pinion) {
    EACH_WAY(way) {
        RIG(t, way, GRAVITY, "",
            "dynamic: [{name: a, " ROTOR "}, {name: b, " ROTOR ", position: [0.25, 0, 0]}]\njoints:\n"
            "- {name: axle, bodies: <world, a>, anchor: [0, 0, 0], " Z_HINGE "}}\n"
            "- {name: j, bodies: <world, b>, anchor: [0.25, 0, 0], prismatic: {axis: [0, ~1, 0]}}\n"
            "- {name: teeth, rack_and_pinion: {joints: [axle, j], radius: 0.25}}");
        trial_run(t, 1.5);
        expect_near(t, "speed", trial_velocity(t, "b").y, -1.5 * GRAVITY / 5, 0.005);
        expect_near(t, "travel", rig_coordinate(t), 0.25 * trial_joint(t, "axle").position, 0.002);
        expect_near(t, "force", trial_joint(t, "teeth").force, 2 * GRAVITY * 0.8, 0.1);
    }
}

#define LINK "box: {size: [0.3, 0.05, 0.05]}, mass: 1"

Test(joint_loops, a_crank_moves_its_piston_by_the_law_of_cosines) {
    EACH_WAY(way) {
        RIG(t, way, GRAVITY, "",
            "self_collision: false\ndynamic: [{name: crank, " LINK ", position: [0.15, 0, 0]},"
            " {name: rod, box: {size: [0.8, 0.05, 0.05]}, position: [0.7, 0, 0]}, {name: b, " LINK
            ", position: [1.1, 0, 0]}]\n"
            "joints:\n- {name: j, bodies: <world, crank>, anchor: [0, 0, 0], " Z_HINGE
            ", drive: {velocity: 360, max_force: 30}}}\n"
            "- {bodies: <crank, rod>, anchor: [0.3, 0, 0], " Z_HINGE
            "}}\n- {bodies: <rod, b>, anchor: [1.1, 0, 0], " Z_HINGE "}}\n"
            "- {bodies: <world, b>, anchor: [1.1, 0, 0], prismatic: {}}");
        double error = 0;
        while (trial_step(t, 2)) {
            double angle = rig_coordinate(t), rise = 0.3 * sin(angle);
            error = fmax(error, fabs(rig_x(t) - 0.3 * cos(angle) - sqrt(0.64 - rise * rise)));
        }
        expect_near(t, "largest error of the piston", error, 0, 0.003);
        expect_near(t, "turns", rig_coordinate(t) / (2 * MATH_PI), 2, 0.05);
    }
}

// Three arms where two would do, all with hinges where ball joints would do. Each has I + m r^2 = 1.
Test(joint_loops, a_redundant_parallelogram_swings_as_one_pendulum) {
    EACH_WAY(way) {
        Text joints = {0};
        for (int i = 0; i < 3; i++)
            text_format(&joints,
                        "- {bodies: <world, arm_%d>, anchor: [%d, 0, 0], " Z_HINGE "}}\n"
                        "- {bodies: <arm_%d, b>, anchor: [%d, -1, 0], " Z_HINGE "}}\n",
                        i, i - 1, i, i - 1);
        RIG(t, way, GRAVITY, "",
            "dynamic: [{name: b, " ROTOR ", position: [0, -1, 0], velocity: [0.5, 0, 0]},"
            " {name: arm, " ROTOR
            ", position: [-1, -0.5, 0], repeat: {count: [3, 1, 1], spacing: 1}}]\njoints:\n%s",
            text_string(&joints));
        text_free(&joints);
        expect_near(t, "period", rig_period(t, rig_x, 0, 4.5), 2 * MATH_PI * sqrt(5 / (5 * GRAVITY)), 0.005);
    }
}

Test(joint_loops, several_joints_on_one_pair_leave_what_they_all_leave) {
    static const char *const doors[] = {
        "- {bodies: <world, b>, anchor: [0, 1, 0], spherical: {}}\n- {bodies: <world, b>, anchor: [0, -1, 0], "
        "spherical: {}}",
        "- {bodies: <world, b>, anchor: [0, 1, 0], revolute: {axis: [0, 1, 0]}}\n"
        "- {bodies: <b, world>, anchor: [0, 0, 0], revolute: {axis: [0, 1, 0]}}\n"
        "- {bodies: <world, b>, anchor: [0, -1, 0], revolute: {axis: [0, -1, 0]}}",
    };
    EACH_WAY(way) {
        for (size_t i = 0; i < COUNT_OF(doors); i++) {
            RIG(t, way, GRAVITY, "",
                "dynamic: [{name: b, " ROTOR ", position: [0.5, 0, 0], velocity: [0, 0, -1]}]\njoints:\n%s",
                doors[i]);
            trial_run(t, 2);
            expect_vector(t, "position", trial_position(t, "b"), (DVec3){0.5 * cos(2), 0, -0.5 * sin(2)}, 0.01);
        }
    }
}

// Under TGS they jitter at several metres a second, but do not throw the body.
Test(joint_loops, joints_that_contradict_each_other_keep_their_body_in_place) {
    EACH_WAY(way) {
        RIG(t, way, GRAVITY, "",
            "dynamic: [{name: b, " ROTOR "}]\njoints:\n"
            "- {bodies: [world, b], anchor: [-1, 0, 0], distance: {min: 0.9, max: 0.9}}\n"
            "- {bodies: [world, b], anchor: [1, 0, 0], distance: {min: 0.9, max: 0.9}}");
        trial_run(t, 2);
        expect_below(t, "travel", trial_travel(t, "b"), 0.15);
        expect_below(t, "speed", trial_speed(t, "b"), 12);
    }
}

Test(joint_loops, a_free_chain_keeps_its_momenta_and_gains_no_energy) {
    EACH_WAY(way) {
        RIG(t, way, 0, "",
            "self_collision: false\ndynamic:\n- {name: a, " LINK ", velocity: [0, 1, 0.5]}\n"
            "- {name: b, " LINK ", position: [0.3, 0, 0], repeat: {count: [3, 1, 1], spacing: 0.3}}\njoints:\n"
            "- {bodies: <a, b_0>, anchor: [0.15, 0, 0], spherical: {swing: 60}}\n"
            "- {bodies: <b_0, b_1>, anchor: [0.45, 0, 0], " Z_HINGE "}}\n"
            "- {bodies: <b_1, b_2>, anchor: [0.75, 0, 0], prismatic: {limit: {lower: -0.1, upper: 0.1}}}");
        DVec3 momentum = trial_momentum(t);
        double energy = trial_energy(t);
        DVec3 angular = dvec3_sub(trial_angular_momentum(t), dvec3_cross(t->frame.position, momentum));
        trial_run(t, 3);
        expect_vector(t, "momentum", trial_momentum(t), momentum, 1e-4);
        expect_vector(t, "angular momentum",
                      dvec3_sub(trial_angular_momentum(t), dvec3_cross(t->frame.position, momentum)), angular,
                      3 * way->step);
        expect_below(t, "energy", trial_energy(t), energy);
    }
}

Test(joint_loops, a_hub_carries_hundreds_of_joints) {
    Text joints = {0};
    for (int i = 0; i < 200; i++) text_format(&joints, "- {bodies: [hub, b_%d], fixed: {}}\n", i);
    TRIAL(t,
          "dynamic:\n- {name: hub, box: {size: [6, 0.2, 3]}, mass: 100}\n"
          "- {name: b, sphere: {radius: 0.1}, mass: 1, position: [-2.85, -0.3, -1.35], repeat: {count: [20, 1, "
          "10], spacing: 0.3}}\n"
          "joints:\n- {name: j, bodies: [world, hub], fixed: {}}\n%s",
          text_string(&joints));
    text_free(&joints);
    trial_run(t, 0.3);
    expect_near(t, "force", trial_joint(t, "j").force, 300 * GRAVITY, 15);
    expect_near(t, "sag of the last", trial_travel(t, "b_199"), 0, 0.003);
}

Test(joint_gear, a_kinematic_crank_drives_its_wheel) {
    TRIAL(t, WEIGHTLESS "kinematic: [{name: crank, sphere: {radius: 0.1}, angular_velocity: [0, 0, 400]}]\n"
                        "dynamic: [{name: wheel, sphere: {radius: 0.2}, position: [1, 0, 0]}]\njoints:\n"
                        "- {name: input, bodies: [world, crank], revolute: {axis: [0, 0, 1]}}\n"
                        "- {name: output, bodies: [world, wheel], revolute: {axis: [0, 0, 1]}}\n"
                        "- {gear: {joints: [input, output], ratio: -0.5}}");
    trial_run(t, 2);
    expect_near(t, "radians of the crank", trial_joint(t, "input").position, 800 * DEGREE, 1e-4);
    expect_near(t, "radians of the wheel", trial_joint(t, "output").position, -400 * DEGREE, 0.002);
}

Test(joint_gear, a_wheel_that_comes_back_meshes_where_it_is) {
    TRIAL(t, WEIGHTLESS
          "dynamic:\n- {name: a, " ROTOR ", angular_velocity: [0, 0, 120]}\n"
          "- {name: b, " ROTOR ", position: [1, 0, 0], angular_velocity: [0, 0, -120]}\n"
          "joints:\n- {name: ja, bodies: [world, a], anchor: [0, 0, 0], revolute: &z {axis: [0, 0, 1]}}\n"
          "- {name: jb, bodies: [world, b], anchor: [1, 0, 0], revolute: *z}\n- {gear: {joints: [ja, jb], "
          "ratio: -1}}\n"
          "timeline: [{at: 0.25, target: b, enable: false}, {at: 0.75, target: b, enable: true}]");
    double energy = trial_energy(t);
    trial_run(t, 1);
    expect_near(t, "turn of the wheel that stayed", trial_angle(t, "a") / DEGREE, 120, 0.1);
    expect_near(t, "turn of the other", trial_angle(t, "b") / DEGREE, 60, 0.1);
    expect_near(t, "share of the energy", trial_energy(t) / energy, 1, 1e-3);
}

Test(joint_loops, a_disabled_static_body_lets_go) {
    TRIAL(t, "static: [{name: post, sphere: {radius: 0.1}, position: [0, 1, 0]}]\n"
             "dynamic: [{name: bob, sphere: {radius: 0.1}}]\n"
             "joints: [{bodies: [post, bob], fixed: {}}]\n"
             "timeline: [{at: 1, target: post, enable: false}]");
    trial_run(t, 2);
    expect_near(t, "speed after falling for a second", trial_speed(t, "bob"), GRAVITY, 0.01);
}

Test(joint_loops, a_light_bar_holds_what_its_cloth_bears) {
    static const char *const holds[] = {"fixed: {}", "revolute: {axis: [1, 0, 0]}", "spherical: {}"};
    for (size_t i = 0; i < COUNT_OF(holds); i++) {
        TRIAL(t,
              "dynamic:\n- {name: bar, box: {size: [1, 0.02, 0.02]}, mass: 1, position: [0, 0.5, 0]}\n"
              "- {name: load, box: {size: [1, 0.05, 0.05]}, mass: 50, position: [0, -0.5, 0], linear_damping: "
              "5}\n"
              "joints: [{name: j, bodies: [world, bar], %s}]\n"
              "cloth: [{grid: {size: [1, 1], cells: [8, 8]}, collide: none,\n"
              "         pins: [{edge: top, body: bar}, {edge: bottom, body: load}]}]",
              holds[i]);
        trial_run(t, 3);
        expect_near(t, "travel of the bar", trial_travel(t, "bar"), 0, 0.002);
        expect_near(t, "share of the weight on the joint", trial_joint(t, "j").force / (51.2 * GRAVITY), 1,
                    0.05);
    }
}
