// When bodies fall asleep, and what wakes them.
#include "tests/support/trial.h"

#define CRATE "box: {size: [1, 1, 1]}"
#define STACK "{name: b, " CRATE ", position: [0, 0.5, 0], repeat: {count: [1, 4, 1], spacing: 1}"

Test(rigid_sleep, a_body_sleeps_after_its_wake_counter_unless_it_may_not) {
    TRIAL(t, GROUND "record: {events: true}\ndynamic:\n- {name: plain, " CRATE ", position: [0, 0.5, 0]}\n"
                    "- {name: slow, " CRATE ", position: [2, 0.5, 0], wake_counter: 1.5}\n"
                    "- {name: never, " CRATE ", position: [4, 0.5, 0], sleep_threshold: 0}");
    trial_run(t, 3);
    expect_near(t, "seconds to sleep", trial_first_event(t, EVENT_SLEEP, "plain").step / 60.0, 0.45, 0.06);
    expect_near(t, "with a longer counter", trial_first_event(t, EVENT_SLEEP, "slow").step / 60.0, 1.55, 0.06);
    expect_that(t, "awake with no threshold", !trial_body(t, "never").asleep);
    TRIAL(off, GROUND SLEEPLESS "dynamic: [" STACK ", asleep: true}]");
    trial_run(off, 2);
    expect_near(off, "bodies awake", world_frame(off->world)->totals.awake, 4, 0);
}

Test(rigid_sleep, a_high_threshold_stops_a_slow_ball) {
    for (int high = 0; high < 2; high++) {
        TRIAL(t,
              GROUND SLIPPERY
              "dynamic: [{name: b, sphere: {radius: 0.5}, position: [0, 0.5, 0], velocity: [0.2, 0, 0],"
              " sleep_threshold: %g}]",
              high ? 0.021 : 0.019);
        trial_run(t, 1);
        expect_near(t, "speed", trial_speed(t, "b"), high ? 0 : 0.2, 1e-4);
    }
}

Test(rigid_sleep, an_island_sleeps_and_wakes_as_one_and_leaves_others_alone) {
    TRIAL(t, GROUND "record: {events: true}\ndynamic:\n- " STACK "}\n- {name: other, " CRATE
                    ", position: [3, 0.5, 0]}\n"
                    "- {name: ball, sphere: {radius: 0.1}, position: [0, 24, 0]}");
    trial_run(t, 1.9);
    uint64_t height = (uint64_t)(1e9 * trial_position(t, "b_3").y);
    trial_run(t, 1.95);
    cr_expect_eq((uint64_t)(1e9 * trial_position(t, "b_3").y), height);
    trial_run(t, 2.1);
    for (EventKind kind = EVENT_SLEEP; kind <= EVENT_WAKE; kind++)
        cr_expect_eq(trial_first_event(t, kind, "b_0").step, trial_first_event(t, kind, "b_3").step);
    expect_near(t, "wakings of the other body", trial_count_events(t, EVENT_WAKE, "other"), 0, 0);
}

Test(rigid_sleep, a_woken_stack_does_not_stir) {
    TRIAL(t, GROUND "dynamic: [" STACK "}]\ntimeline: [{at: 2, target: b_0, wake: true}]");
    trial_run(t, 2);
    expect_that(t, "asleep", trial_body(t, "b_3").asleep);
    double fastest = 0;
    while (trial_step(t, 2.3)) fastest = fmax(fastest, trial_speed(t, "b_3"));
    expect_that(t, "awake", !trial_body(t, "b_3").asleep);
    expect_below(t, "speed", fastest, 0.002);
}

Test(rigid_sleep, a_sleeper_takes_a_blow_as_if_it_were_awake) {
    for (int asleep = 0; asleep < 2; asleep++) {
        TRIAL(t,
              WEIGHTLESS
              "materials: [{name: default, restitution: 1}]\ndynamic:\n"
              "- {name: a, sphere: {radius: 0.2}, position: [-1, 0, 0], velocity: [5, 0, 0]}\n"
              "- {name: b, sphere: {radius: 0.2}, asleep: %s, repeat: {count: [3, 1, 1], spacing: 0.41}}",
              asleep ? "true" : "false");
        trial_run(t, 0.35);
        expect_near(t, "speed of the last ball", trial_velocity(t, "b_2").x, 5, 0.02);
    }
}

Test(rigid_sleep, bodies_that_start_asleep_hang_in_the_air_until_they_are_touched) {
    TRIAL(t, GROUND "dynamic:\n- {name: b, " CRATE ", position: [0, 2, 0], asleep: true}\n"
                    "- {name: ball, sphere: {radius: 0.1}, position: [0, 12, 0]}");
    trial_run(t, 1.2);
    expect_near(t, "travel before", trial_travel(t, "b"), 0, 0);
    trial_run(t, 3);
    expect_near(t, "height after", trial_position(t, "b").y, 0.5, 0.005);
}

Test(rigid_sleep, a_stack_that_starts_asleep_falls_when_its_base_is_knocked_out) {
    TRIAL(t, GROUND SLIPPERY "dynamic: [" STACK
                             ", asleep: true}]\ntimeline: [{at: 0.5, target: b_0, velocity: [90, 0, 0]}]");
    trial_run(t, 3);
    expect_below(t, "height of the top", trial_position(t, "b_3").y, 2.51);
}

Test(rigid_sleep, nothing_sleeps_at_the_top_of_its_flight_or_while_it_drifts) {
    TRIAL(t,
          "gravity: [0, -0.01, 0]\ndynamic:\n- {name: thrown, " CRATE ", velocity: [0, 0.02, 0]}\n"
          "- {name: drifter, " CRATE ", position: [3, 0, 0], velocity: [0.001, 0, 0], gravity_scale: 0}\n"
          "- {name: turner, " CRATE ", position: [6, 0, 0], angular_velocity: [0, 0.5, 0], gravity_scale: 0}\n"
          "- {name: damped, " CRATE ", position: [9, 0, 0], linear_damping: 2}\n"
          "- {name: pair, " CRATE ", position: [12, 0, 0], repeat: {count: [2, 1, 1], spacing: 2}}\n"
          "joints: [{bodies: [pair_0, pair_1], fixed: {}}]");
    trial_run(t, 10);
    expect_near(t, "height of the thrown body", trial_position(t, "thrown").y, -0.3, 0.001);
    expect_near(t, "travel of the drifter", trial_travel(t, "drifter"), 0.01, 1e-5);
    expect_near(t, "degrees of the turner", trial_angle(t, "turner") / DEGREE, 5, 0.01);
    expect_near(t, "speed of the damped body", trial_speed(t, "damped"), 0.005, 1e-4);
    expect_near(t, "height of the joined pair", trial_position(t, "pair_1").y, -0.5, 0.001);
}

Test(rigid_sleep, a_weak_force_keeps_its_body_awake) {
    TRIAL(t, GROUND SLIPPERY "dynamic: [{name: b, " CRATE ", position: [0, 0.5, 0]}]\n"
                             "timeline: [{at: 1, until: 5, target: b, force: [1, 0, 0]}]");
    trial_run(t, 5);
    expect_near(t, "speed", trial_velocity(t, "b").x, 0.004, 1e-5);
}

Test(rigid_sleep, a_pendulum_does_not_sleep_where_it_turns) {
    TRIAL(t, "dynamic: [{name: b, sphere: {radius: 0.2}, position: [0.04, -3, 0]}]\n"
             "joints: [{bodies: [world, b], anchor: [0, 0, 0], distance: {}}]");
    double period = 2 * MATH_PI * sqrt(3 / GRAVITY);
    trial_run(t, 1.5 * period);
    expect_near(t, "place after a period and a half", trial_position(t, "b").x, -0.04, 0.002);
}

Test(rigid_sleep, a_ball_that_gathers_speed_slowly_stays_awake) {
    TRIAL(t, "static: [{plane: {}, rotation: [0, 0, -0.1]}]\ndynamic: [{name: b, sphere: {radius: 0.3}, "
             "position: [0, 0.3, 0]}]");
    trial_run(t, 10);
    expect_near(t, "distance", trial_travel(t, "b"), 5.0 / 7 * GRAVITY * sin(0.1 * DEGREE) * 100 / 2, 0.005);
}
