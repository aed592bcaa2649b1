// Friction, damping, armatures, efforts and drives from tables, and what joints report of them.
#include "tests/sim/constraints/rig.h"
#include "tests/support/command.h"

COMMAND_SUITE(joint_actuator);

// The rotor on a hinge along z through its centre; the arguments are its spin and the hinge's further keys.
#define WHEEL                                                                                                  \
    "dynamic: [{name: b, " ROTOR ", angular_velocity: [0, 0, %g]}]\n"                                          \
    "joints: [{name: j, bodies: <world, b>, anchor: [0, 0, 0], revolute: {axis: [0, 0, ~1], %s}}]"
// The same, on an arm of 1 m along x.
#define ARM                                                                                                    \
    "dynamic: [{name: b, " ROTOR ", position: [1, 0, 0]}]\n"                                                   \
    "joints: [{name: j, bodies: <world, b>, anchor: [0, 0, 0], revolute: {axis: [0, 0, ~1], %s}}]"
// A second hinge makes a loop, which goes to the direct solver.
#define TWICE_HINGED                                                                                           \
    "dynamic: [{name: b, " ROTOR "}]\n"                                                                        \
    "joints: [{name: j, bodies: <world, b>, anchor: [0, 0, 0], revolute: {axis: [0, 0, ~1], %s}},\n"           \
    "         {name: k, bodies: [world, b], anchor: [0, 0, 0.2], revolute: {axis: [0, 0, 1]}}]"
#define EFFORT(value) "timeline: [{at: 0, target: rig/j, effort: " #value "}]\n"

static const char *table(const char *text) {
    command_write("table.csv", text);
    return "drive: {file: table.csv";
}

Test(joint_actuator, an_effort_turns_the_wheel_and_its_armature_against_friction) {
    EACH_WAY(way) {
        RIG(tree, way, GRAVITY, EFFORT(-3), WHEEL, 0.0, "armature: 0.3, friction: 1");
        RIG(loop, way, GRAVITY, EFFORT(-3), TWICE_HINGED, "armature: 0.3, friction: 1");
        for (Trial *t = tree; t; t = t == tree ? loop : NULL) {
            trial_run(t, 1);
            expect_near(t, "velocity", trial_joint(t, "j").velocity, -2.5, 0.005);
            expect_near(t, "angle", rig_coordinate(t), -1.25, 0.005);
            expect_near(t, "effort", trial_joint(t, "j").effort, -3, 1e-4);
        }
    }
}

Test(joint_actuator, friction_holds_a_smaller_effort_and_stops_a_spin) {
    EACH_WAY(way) {
        RIG(t, way, GRAVITY, EFFORT(0.5), WHEEL, -3 / DEGREE, "friction: 1");
        trial_run(t, 2);
        expect_near(t, "angle", rig_coordinate(t), -1.5, 0.005);
        expect_near(t, "velocity", trial_joint(t, "j").velocity, 0, 1e-5);
    }
}

Test(joint_actuator, damping_slows_the_wheel_and_its_armature_exponentially) {
    EACH_WAY(way) {
        RIG(t, way, 0, "", WHEEL, 2 / DEGREE, "damping: 1.5, armature: 0.25");
        expect_near(t, "velocity at the start", trial_joint(t, "j").velocity, 2, 1e-5);
        expect_near(t, "kinetic energy", world_frame(t->world)->totals.kinetic, 1.5, 1e-4);
        trial_run(t, 1);
        expect_near(t, "velocity", trial_joint(t, "j").velocity, 2 * exp(-2), 0.001);
        expect_near(t, "effort", trial_joint(t, "j").effort, 0, 0);
    }
}

Test(joint_actuator, an_armature_shares_a_blow_and_a_bounce_but_takes_a_given_velocity) {
    const char *scene =
        WEIGHTLESS "dynamic: [{name: b, " ROTOR "}]\ntimeline: [{at: 0.1, target: b, %s}]\n"
                   "joints: [{name: j, bodies: [world, b], revolute: {axis: [0, 0, 1], armature: 1.5, %s}}]";
    TRIAL(struck, scene, "angular_impulse: [0, 0, 4]", "limit: {upper: 45, restitution: 0.5}");
    trial_run(struck, 0.3);
    expect_near(struck, "after the blow", trial_joint(struck, "j").velocity, 2, 1e-4);
    trial_run(struck, 1);
    expect_near(struck, "after the bounce", trial_joint(struck, "j").velocity, -1, 0.01);
    TRIAL(set, scene, "angular_velocity: [0, 0, 90]", "");
    trial_run(set, 0.3);
    expect_near(set, "velocity", trial_joint(set, "j").velocity, 90 * DEGREE, 1e-4);
}

Test(joint_actuator, the_effort_is_the_drives_share_of_the_load) {
    static const struct {
        const char *keys;
        double effort;
    } cases[] = {{"drive: {}, friction: 3", 2 * GRAVITY},
                 {"drive: {velocity: 0.1}, friction: 3", 2 * GRAVITY + 3},
                 {"drive: {velocity: -0.1}, friction: 3", 2 * GRAVITY - 3},
                 {"drive: {max_force: 18}, friction: 3", 18},
                 {"drive: {velocity: -90}, max_effort: 5, limit: {lower: 0}", -5},
                 {"drive: {position: -45, stiffness: 10}, limit: {lower: 0}", -2.5 * MATH_PI},
                 {"limit: {lower: 0}", 0}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        EACH_WAY(way) {
            RIG(t, way, GRAVITY, "", ARM, cases[i].keys);
            trial_run(t, 0.2);
            expect_near(t, "effort", trial_joint(t, "j").effort, cases[i].effort, 0.02);
        }
    }
}

Test(joint_actuator, the_reaction_is_on_the_second_body_about_the_anchor) {
    TRIAL(t, "dynamic: [{name: b, " ROTOR ", position: [1, 0, 2]}]\n"
             "joints: [{name: j, bodies: [world, b], anchor: [0, 0, 0], fixed: {}}]");
    trial_run(t, 0.1);
    expect_vector(t, "force", dvec3_from(trial_joint(t, "j").reaction_force), (DVec3){0, 2 * GRAVITY, 0}, 0.01);
    expect_vector(t, "torque", dvec3_from(trial_joint(t, "j").reaction_torque),
                  (DVec3){-4 * GRAVITY, 0, 2 * GRAVITY}, 0.02);
}

Test(joint_actuator, a_position_table_is_followed_exactly_with_the_effort_of_its_acceleration) {
    Text text = {0};
    text_add(&text, "time (ms),other,j (rad)\n");
    for (int i = 0; i <= 20; i++) text_format(&text, "%d,7,%g\n", 100 * i, 0.01 * i * i);
    const char *drive = command_format("armature: 1, %s, interpolation: smooth}", table(text_string(&text)));
    text_free(&text);
    EACH_WAY(way) {
        RIG(t, way, GRAVITY, "", WHEEL, 0.0, drive);
        trial_run(t, 0.3);
        while (trial_step(t, 1.5)) {
            expect_near(t, "angle", rig_coordinate(t), trial_time(t) * trial_time(t), 1e-4);
            expect_near(t, "effort", trial_joint(t, "j").effort, 3, 0.05);
        }
    }
}

// Twenty rows a period.
Test(joint_actuator, a_coarse_looping_sine_gives_a_smooth_effort) {
    Text text = {0};
    text_add(&text, "time,angle_rad\n");
    for (int i = 0; i <= 20; i++) text_format(&text, "%g,%.9g\n", 0.1 * i, 1 - cos(0.1 * i * MATH_PI));
    RIG(t, WAYS, 0, "", WHEEL, 0.0,
        command_format("%s, interpolation: smooth, loop: true}", table(text_string(&text))));
    text_free(&text);
    for (double before = 0; trial_step(t, 2.5); before = trial_time(t))
        expect_near(t, "effort", trial_joint(t, "j").effort,
                    0.5 * MATH_PI * (sin(MATH_PI * trial_time(t)) - sin(MATH_PI * before)) /
                        (trial_time(t) - before),
                    0.05);
}

Test(joint_actuator, a_weak_motor_lags_and_then_settles_on_its_table) {
    const char *drive = command_format("%s, max_force: 5}", table("time,position\n0,0\n0.01,10\n"));
    RIG(t, WAYS, 0, "", WHEEL, 0.0, drive);
    trial_run(t, 0.1);
    expect_near(t, "angle at full effort", rig_coordinate(t), 5 * 0.1 * 0.1, 1e-4);
    trial_run(t, 2);
    expect_near(t, "degrees", rig_coordinate(t) / DEGREE, 10, 0.001);
}

Test(joint_actuator, a_motor_far_from_its_table_brakes_in_time) {
    RIG(t, WAYS, 0, "", WHEEL, 0.0,
        command_format("%s, max_force: 10}", table("time,position\n0,0\n0.01,90\n")));
    while (trial_step(t, 1)) expect_below(t, "degrees", rig_coordinate(t) / DEGREE, 90.5);
    expect_near(t, "degrees at the end", rig_coordinate(t) / DEGREE, 90, 0.001);
}

Test(joint_actuator, a_drive_and_an_effort_share_one_motor) {
    const char *tabled = command_format("max_effort: 4, %s}", table("time,velocity,effort\n0,9999,3\n"));
    RIG(given, WAYS, 0, EFFORT(3), WHEEL, 0.0, "max_effort: 4, drive: {velocity: 9999}");
    RIG(opposed, WAYS, 0, EFFORT(-3), WHEEL, 0.0, "max_effort: 4, drive: {velocity: 9999}");
    RIG(read, WAYS, 0, "", WHEEL, 0.0, tabled);
    Trial *trials[] = {given, opposed, read};
    for (size_t i = 0; i < COUNT_OF(trials); i++) {
        trial_run(trials[i], 0.5);
        expect_near(trials[i], "effort", trial_joint(trials[i], "j").effort, i == 1 ? 1 : 4, 1e-4);
        expect_near(trials[i], "velocity", trial_joint(trials[i], "j").velocity, i == 1 ? 1 : 4, 1e-4);
    }
}

Test(joint_actuator, an_armature_may_be_a_million_times_its_wheel) {
    RIG(t, WAYS, 0, EFFORT(5e5), WHEEL, 0.0, "armature: 5e5");
    trial_run(t, 1);
    expect_near(t, "velocity", trial_joint(t, "j").velocity, 1, 1e-4);
}

Test(joint_actuator, the_velocities_of_a_table_shape_its_curve) {
    RIG(t, WAYS, 0, "", WHEEL, 0.0, command_format("%s}", table("time,angle (rad),velocity\n0,0,0\n1,1,2\n")));
    trial_run(t, 0.5);
    expect_near(t, "angle", rig_coordinate(t), 0.25, 1e-4);
    expect_near(t, "effort", trial_joint(t, "j").effort, 1, 0.02);
}

Test(joint_actuator, a_spring_stays_where_its_table_is_ended) {
    RIG(t, WAYS, 0, "timeline: [{at: 0.5, target: rig/j, drive: {velocity: 0}}]\n", WHEEL, 0.0,
        command_format("%s, stiffness: 200, damping: 20}", table("time,position\n0,0\n1,60\n")));
    trial_run(t, 1.5);
    expect_near(t, "degrees", rig_coordinate(t) / DEGREE, 30, 0.01);
}

// The damper follows the table's velocity, so a ramp leaves no lag.
Test(joint_actuator, a_spring_follows_a_looping_ramp) {
    const char *drive =
        command_format("%s, loop: true, stiffness: 200, damping: 20}", table("time,position\n0,0\n0.25,30\n"));
    EACH_WAY(way) {
        RIG(t, way, 0, "", WHEEL, 0.0, drive);
        trial_run(t, 1);
        expect_near(t, "degrees", rig_coordinate(t) / DEGREE, 120, 0.02);
    }
}

Test(joint_actuator, tables_of_velocities_and_efforts_lose_nothing_between_substeps) {
    RIG(pulse, WAYS, 0, "", WHEEL, 0.0,
        command_format("%s}", table("time,torque (kN m)\n0.101,0\n0.1011,1\n0.1012,0\n")));
    trial_run(pulse, 0.2);
    expect_near(pulse, "velocity", trial_joint(pulse, "j").velocity, 0.2, 1e-5);
    RIG(ramp, WAYS, 0, "", WHEEL, 0.0, command_format("%s}", table("t;speed_rpm\n0;0\n0,5;60\n")));
    trial_run(ramp, 1);
    expect_near(ramp, "turns", rig_coordinate(ramp) / (2 * MATH_PI), 0.75, 1e-5);
}

// Each body's spin changes of itself as they tumble, and in its own way.
Test(joint_actuator, a_brake_and_friction_do_not_creep_in_a_tumbling_pair) {
    static const char *const holds[] = {"drive: {}", "friction: 1000"};
    for (size_t i = 0; i < COUNT_OF(holds); i++) {
        TRIAL(t,
              WEIGHTLESS "dynamic: [{name: a, box: {size: [0.1, 0.4, 1]}, angular_velocity: [200, 300, 250]},\n"
                         "          {name: b, box: {size: [0.1, 1, 0.2]}, angular_velocity: [200, 300, 250]}]\n"
                         "joints: [{name: j, bodies: [a, b], revolute: {%s}}]",
              holds[i]);
        while (trial_step(t, 1)) expect_near(t, "angle", trial_joint(t, "j").position, 0, 5e-4);
    }
}

Test(joint_actuator, a_gear_couples_two_sliders) {
    TRIAL(
        t, WEIGHTLESS
        "dynamic: [{name: a, " ROTOR "}, {name: b, " ROTOR ", position: [0, 1, 0]}]\n"
        "joints: [{name: j, bodies: [world, a], prismatic: {}}, {name: k, bodies: [world, b], prismatic: {}},\n"
        "         {name: g, gear: {joints: [j, k], ratio: -2}}]\n"
        "timeline: [{at: 0, target: j, effort: 10}]");
    trial_run(t, 1);
    expect_near(t, "the first", trial_joint(t, "j").position, 0.5, 0.001);
    expect_near(t, "the second", trial_joint(t, "k").position, -1, 0.002);
    expect_near(t, "force in the gear", trial_joint(t, "g").force, 4, 0.01);
}

Test(joint_actuator, each_coordinate_of_a_d6_joint_is_read) {
    TRIAL(t,
          WEIGHTLESS "dynamic: [{name: b, " ROTOR ", velocity: [0, 3, 0]}]\n"
                     "joints: [{name: j, bodies: [world, b], d6: {y: {friction: 2}, swing_z: {free: true}}}]\n"
                     "timeline: [{at: 0, target: j, effort: -1, axis: swing_z}]");
    trial_run(t, 1);
    JointState state = trial_joint(t, "j");
    expect_near(t, "y", state.axes[AXIS_Y].position, 2.5, 1e-3);
    expect_near(t, "its velocity", state.axes[AXIS_Y].velocity, 2, 1e-3);
    expect_near(t, "swing", state.axes[AXIS_SWING_Z].position, -1, 1e-3);
    expect_near(t, "its velocity", state.axes[AXIS_SWING_Z].velocity, -2, 1e-3);
    expect_near(t, "its effort", state.axes[AXIS_SWING_Z].effort, -1, 1e-5);
}

Test(joint_actuator, a_check_sees_a_load_that_only_changes_its_direction) {
    command_write("scenarios/weld.yaml", "duration: 0.5\ndynamic: [{name: b, " ROTOR "}]\n"
                                         "joints: [{name: j, bodies: [world, b], fixed: {}}]");
    command_run(
        0, "topple bless scenarios && topple check scenarios --tolerance 0.01 --set gravity=[0.5,-9.81,0]");
    assert_has(command_run(1, "topple check scenarios --tolerance 0.01 --set gravity=[9.81,0,0] 2>&1").out,
               "(0, 19.6, 0) N");
}

// A speck sends the joints to the direct solver.
Test(joint_actuator, a_link_that_is_pressed_on_its_stop_is_at_rest_however_hard) {
    for (int i = 0; i < 24; i++) {
        double torque = math_power(1000, i % 3) * 10, upper = i / 3 % 2 ? 10 : 0;
        bool by_motor = i / 6 % 2;
        Text drive = {0};
        text_format(&drive, by_motor ? "drive: {velocity: 90, max_force: %g}" : "effort: %g", torque);
        TRIAL(t,
              SLEEPLESS
              "dynamic:\n- {name: link, box: {size: [0.3, 0.05, 0.05]}, mass: 1, position: [0.15, 0, 0]}\n"
              "- {name: rider, sphere: {radius: 0.01}, mass: %g, position: [0.2, 0, 0]}\njoints:\n"
              "- {name: j, bodies: [world, link], anchor: [0, 0, 0], revolute: {axis: [0, 0, 1], limit: "
              "{lower: %g, upper: %g}}}\n"
              "- {bodies: [link, rider], fixed: {}}\ntimeline: [{at: 0, target: j, %s}]",
              i < 12 ? 0.1 : 1e-6, -upper, upper, drive.items);
        text_free(&drive);
        trial_run(t, 1);
        expect_near(t, "angle", trial_joint(t, "j").position, upper * DEGREE, 1e-3);
        expect_near(t, "velocity", trial_joint(t, "j").velocity, 0, 1e-4);
        expect_near(t, "share of its effort", trial_joint(t, "j").effort / torque, 1, 1e-3);
    }
}

Test(joint_actuator, an_armature_resists_an_impulse_that_wakes_its_body) {
    TRIAL(t, "record: {events: true}\ndynamic: [{name: slider, box: {size: [0.2, 0.2, 0.2]}, mass: "
             "1}]\njoints: [{bodies: [world, slider], prismatic: {axis: [1, 0, 0], armature: 9}}]\n"
             "timeline: [{at: 1, target: slider, impulse: [1, 0, 0]}]");
    trial_run(t, 1.5);
    expect_near(t, "times that it has slept", trial_count_events(t, EVENT_SLEEP, "slider"), 1, 0);
    expect_near(t, "its speed", trial_velocity(t, "slider").x, 1.0 / (1 + 9), 1e-3);
}
