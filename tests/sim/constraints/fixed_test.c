// Welds, rigid and springy, and how joints break.
#include "tests/sim/constraints/rig.h"

// The rotor on a bracket of 0.5 m; the argument is the joint's keys.
#define BRACKET                                                                                                \
    "dynamic: [{name: b, " ROTOR ", position: [0.5, 0, 0]}]\n"                                                 \
    "joints: [{name: j, bodies: <world, b>, anchor: [0, 0, 0], %s}]"
#define EVENTS "record: {events: true}\n"

Test(joint_fixed, a_bracket_reports_its_force_and_torque_awake_and_asleep) {
    EACH_WAY(way) {
        RIG(t, way, GRAVITY, "", BRACKET, "fixed: {}");
        for (int asleep = 0; asleep < 2; asleep++) {
            trial_run(t, asleep ? 1 : 0.3);
            expect_that(t, "asleep in the end", trial_body(t, "b").asleep == asleep);
            expect_near(t, "sag", trial_travel(t, "b"), 0, 0.001);
            expect_near(t, "force", trial_joint(t, "j").force, 2 * GRAVITY, 0.05);
            expect_near(t, "torque", trial_joint(t, "j").torque, GRAVITY, 0.05);
        }
    }
}

// 4 kg and 2 kg m^2 about the middle, struck with 2 N s at 0.5 m.
Test(joint_fixed, a_welded_pair_moves_as_one_body) {
    EACH_WAY(way) {
        RIG(t, way, 0, "",
            "dynamic: [{name: a, " ROTOR "}, {name: b, " ROTOR ", position: [1, 0, 0], velocity: [0, 1, 0]}]\n"
            "joints: [{name: j, bodies: <a, b>, anchor: [0.2, 0.3, 0], fixed: {}}]");
        trial_run(t, 2);
        expect_vector(t, "spin", trial_spin(t, "a"), (DVec3){0, 0, 0.5}, 0.003);
        expect_vector(t, "position", trial_position(t, "b"), (DVec3){0.5 + 0.5 * cos(1), 1 + 0.5 * sin(1), 0},
                      0.003);
    }
}

Test(joint_fixed, a_springy_weld_sags_and_bends_by_its_stiffness) {
    EACH_WAY(way) {
        RIG(t, way, GRAVITY, "", BRACKET, "fixed: {stiffness: 2000, damping: 100}");
        trial_run(t, 1.5);
        expect_near(t, "radians bent", trial_angle(t, "b"), GRAVITY / 2000, 1e-4);
        expect_near(t, "sag", -trial_position(t, "b").y, 2.5 * GRAVITY / 2000, 2e-4);
    }
}

Test(joint_fixed, a_weld_to_a_slow_kinematic_body_keeps_its_partner_awake) {
    EACH_WAY(way) {
        RIG(t, way, GRAVITY, "",
            "kinematic: [{name: k, sphere: {radius: 0.1}, path: {keys: [{time: 1}, {time: 4, position: [0.006, "
            "0, 0]}]}}]\n"
            "dynamic: [{name: b, " ROTOR ", position: [0, -1, 0]}]\n"
            "joints: [{bodies: <k, b>, anchor: [0, 0, 0], fixed: {}}]");
        trial_run(t, 1);
        expect_that(t, "asleep before", trial_body(t, "b").asleep);
        trial_run(t, 4);
        expect_near(t, "travel", trial_position(t, "b").x, 0.006, 1e-4);
    }
}

Test(joint_break, a_joint_breaks_just_above_its_force_or_torque) {
    const struct {
        const char *keys;
        bool breaks;
    } cases[] = {{"fixed: {}, break: {force: 19}", true},
                 {"fixed: {}, break: {torque: 9.5}", true},
                 {"fixed: {}, break: {force: 21, torque: 10.5}", false},
                 {"revolute: {limit: {lower: 0}, axis: [0, 0, ~1]}, break: {torque: 9.5}", true},
                 {"prismatic: {}, break: {force: 19}", true},
                 {"d6: {}, break: {force: 21, torque: 10.5}", false}};
    EACH_WAY(way) {
        for (size_t i = 0; i < COUNT_OF(cases); i++) {
            RIG(t, way, GRAVITY, EVENTS, BRACKET, cases[i].keys);
            trial_run(t, 0.5);
            expect_that(t, "broken if overloaded", trial_joint(t, "j").broken == cases[i].breaks);
            expect_near(t, "events", trial_count_events(t, EVENT_JOINT_BREAK, "j"), cases[i].breaks, 0);
            expect_near(t, "speed", trial_speed(t, "b"), cases[i].breaks ? GRAVITY / 2 : 0, 0.7);
            if (cases[i].breaks) expect_near(t, "force once broken", trial_joint(t, "j").force, 0, 0);
        }
    }
}

Test(joint_break, a_chain_parts_at_its_most_loaded_link_alone) {
    TRIAL(t, "dynamic: [{name: b, sphere: {radius: 0.1}, mass: 1, position: [0, -1, 0], repeat: {count: [1, 3, "
             "1], spacing: [0, -1, 0]}}]\n"
             "x-link: &link {spherical: {}, break: {force: 25}}\njoints:\n- {<<: *link, name: top, bodies: "
             "[world, b_0]}\n"
             "- {<<: *link, name: middle, bodies: [b_0, b_1]}\n- {<<: *link, name: low, bodies: [b_1, b_2]}");
    trial_run(t, 1);
    expect_that(t, "the top broke", trial_joint(t, "top").broken);
    expect_that(t, "the others held", !trial_joint(t, "middle").broken && !trial_joint(t, "low").broken);
}

// It can pass on 50 N for one step, which is 0.4 m/s of the rotor's speed.
Test(joint_break, a_weak_joint_does_not_stop_a_hard_blow) {
    TRIAL(t, WEIGHTLESS
          "dynamic:\n- {name: b, sphere: {radius: 0.2}, mass: 2}\n"
          "- {name: shot, sphere: {radius: 0.2}, mass: 18, position: [-1, 0, 0], velocity: [10, 0, 0]}\n"
          "joints: [{name: j, bodies: [world, b], fixed: {}, break: {force: 50}}]");
    trial_run(t, 0.5);
    expect_that(t, "broken", trial_joint(t, "j").broken);
    expect_near(t, "momentum", trial_momentum(t).x, 180, 18);
}

Test(joint_break, the_timeline_breaks_a_sleeping_joint_and_its_bodies_then_collide) {
    for (int collide = 0; collide < 2; collide++) {
        TRIAL(t,
              EVENTS "static: [{name: table, box: {size: [2, 1, 2]}}]\n"
                     "dynamic: [{name: b, box: {size: [1, 1, 1]}, position: [0, 1.5, 0]}]\njoints:\n"
                     "- {name: j, bodies: [table, b], fixed: {}}\n"
                     "- {bodies: [table, b], prismatic: {axis: [0, 1, 0]}, collide: %s}\n"
                     "timeline: [{at: 1, target: j, break: true}]",
              collide ? "true" : "false");
        trial_run(t, 2);
        expect_near(t, "step of the event", trial_first_event(t, EVENT_JOINT_BREAK, "j").step, 61, 0);
        expect_near(t, "height", trial_position(t, "b").y, collide ? 1 : 1.5 - GRAVITY / 2, 0.03);
    }
}

Test(joint_fixed, a_joint_lets_go_while_a_body_is_disabled) {
    TRIAL(
        t,
        "kinematic: [{name: hook, sphere: {radius: 0.1}}]\ndynamic: [{name: b, " ROTOR
        ", position: [0, -1, 0]}]\n"
        "joints: [{name: j, bodies: [hook, b], fixed: {}}]\ntimeline: [{at: 1, target: hook, enable: false}]");
    trial_run(t, 2);
    expect_near(t, "speed", trial_speed(t, "b"), GRAVITY, 1e-3);
    expect_near(t, "force", trial_joint(t, "j").force, 0, 0);
}

Test(joint_fixed, a_partner_follows_a_teleport_without_being_thrown) {
    TRIAL(t,
          WEIGHTLESS "dynamic: [{name: a, " ROTOR "}, {name: b, " ROTOR ", position: [1, 0, 0]}]\n"
                     "joints: [{bodies: [a, b], fixed: {}}]\n"
                     "timeline: [{at: 1, target: a, teleport: {position: [0, 5, 0], rotation: [0, 170, 0]}}]");
    trial_run(t, 4);
    expect_near(t, "distance", distance_between(trial_position(t, "a"), trial_position(t, "b")), 1, 0.005);
    expect_below(t, "energy", trial_energy(t), 20);
}
