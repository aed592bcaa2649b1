// Touches, triggers and reported pairs.
#include "tests/support/trial.h"

#define EVENTS "record: {events: true}\n"

Test(rigid_events, a_bounce_is_one_touch_with_its_impulse) {
    TRIAL(t, WEIGHTLESS GROUND EVENTS
          "materials: [{name: default, restitution: 0.5}]\n"
          "dynamic: [{name: b, sphere: {radius: 0.1}, mass: 3, position: [0, 1.13, 0], velocity: [0, -4, 0]}]");
    trial_run(t, 1);
    cr_assert_eq(t->events.count, 2);
    LoggedEvent found = trial_first_event(t, EVENT_TOUCH_FOUND, "b");
    expect_near(t, "step of the touch", found.step, 16, 0);
    expect_near(t, "impulse", found.event.impulse, 3 * 4 * 1.5, 0.01);
    expect_near(t, "step of the parting", trial_first_event(t, EVENT_TOUCH_LOST, "b").step, 17.5, 0.5);
}

Test(rigid_events, a_touch_lasts_through_sliding_sleep_and_waking) {
    for (int kind = SOLID_BOX; kind < SOLID_KINDS; kind++) {
        TRIAL(t,
              GROUND EVENTS
              "dynamic: [{name: b, %s, position: [0, 0.3, 0], velocity: [1, 0, 0]}]\n"
              "timeline: [{at: 1.5, target: b, velocity: [0, 0, 1]}, {at: 3, target: b, velocity: [0, 5, 0]}]",
              trial_solid(kind, 0.5).text);
        trial_run(t, 3.5);
        expect_near(t, "touches", trial_count_events(t, EVENT_TOUCH_FOUND, "b"), 1, 0);
        expect_near(t, "step of the parting", trial_first_event(t, EVENT_TOUCH_LOST, "b").step, 181.5, 0.5);
        expect_near(t, "sleeps", trial_count_events(t, EVENT_SLEEP, "b"), 2, 0);
        expect_near(t, "wakings", trial_count_events(t, EVENT_WAKE, "b"), 2, 0);
    }
}

Test(rigid_events, a_touch_lasts_when_cloth_wakes_a_sleeper) {
    TRIAL(t, GROUND EVENTS
          "dynamic: [{name: b, box: {size: [0.2, 0.2, 0.2]}, position: [0, 0.1, 0], mass: 2}]\n"
          "cloth: [{grid: {size: [0.6, 0.6], cells: [8, 8]}, rotation: [-90, 0, 0], position: [0.1, 3, 0], "
          "two_way: true}]");
    trial_run(t, 1.2);
    expect_above(t, "wakings", trial_count_events(t, EVENT_WAKE, "b"), 0.5);
    expect_near(t, "partings", trial_count_events(t, EVENT_TOUCH_LOST, "b"), 0, 0);
}

Test(rigid_events, a_near_miss_is_no_touch) {
    TRIAL(t, WEIGHTLESS EVENTS
          "static: [{box: {size: [1, 1, 1]}}]\n"
          "dynamic: [{name: b, sphere: {radius: 0.1}, position: [-3, 0.61, 0], velocity: [20, 0, 0]}]");
    trial_run(t, 0.5);
    expect_near(t, "events", (double)t->events.count, 0, 0);
    expect_vector(t, "velocity", trial_velocity(t, "b"), (DVec3){20, 0, 0}, 0);
}

Test(rigid_events, a_touch_ends_when_a_sleeper_loses_its_partner) {
    static const char *const actions[] = {"target: b, enable: false", "target: k, enable: false",
                                          "target: k, teleport: {position: [9, 0, 0]}",
                                          "target: b, teleport: {position: [9, 0, 0]}, sleep: true"};
    for (size_t i = 0; i < COUNT_OF(actions); i++) {
        TRIAL(t,
              EVENTS
              "kinematic: [{name: k, box: {size: [1, 1, 1]}}]\n"
              "dynamic: [{name: b, box: {size: [1, 1, 1]}, position: [0, 1, 0]}]\ntimeline: [{at: 1, %s}]",
              actions[i]);
        trial_run(t, 1.05);
        expect_near(t, "partings", trial_count_events(t, EVENT_TOUCH_LOST, "b"), 1, 0);
    }
}

Test(rigid_events, every_solid_trigger_reports_a_passage_and_pushes_nothing) {
    for (int kind = 0; kind < SOLID_KINDS; kind++) {
        TRIAL(t,
              WEIGHTLESS EVENTS
              "static: [{name: zone, %s, trigger: true}]\n"
              "dynamic: [{name: b, sphere: {radius: 0.1}, position: [0, -1.61, 0], velocity: [0, 3, 0]}]",
              trial_solid(kind, 1).text);
        trial_run(t, 1);
        expect_near(t, "events", (double)t->events.count, 2, 0);
        LoggedEvent enter = trial_first_event(t, EVENT_TRIGGER_ENTER, "b");
        cr_expect_eq(enter.event.a, test_body_index(&t->scenario.scene, "zone"));
        expect_near(t, "step of entering", enter.step, 21, 0);
        expect_near(t, "step of leaving", trial_first_event(t, EVENT_TRIGGER_EXIT, "b").step, 45, 0);
        expect_vector(t, "velocity", trial_velocity(t, "b"), (DVec3){0, 3, 0}, 0);
    }
}

Test(rigid_events, a_bullet_is_seen_by_a_thin_trigger_and_by_the_wall_behind_it) {
    TRIAL(
        t, WEIGHTLESS EVENTS
        "static:\n- {name: gate, box: {size: [0.01, 1, 1]}, trigger: true}\n"
        "- {name: wall, box: {size: [0.01, 1, 1]}, position: [7, 0, 0]}\n"
        "- {name: beyond, box: {size: [0.01, 1, 1]}, position: [7.3, 0, 0], trigger: true}\n"
        "dynamic: [{name: b, sphere: {radius: 0.01}, mass: 0.1, position: [-7, 0, 0], velocity: [300, 0, 0]}]");
    trial_run(t, 0.1);
    expect_near(t, "entries", trial_count_events(t, EVENT_TRIGGER_ENTER, "gate"), 1, 0);
    expect_near(t, "exits", trial_count_events(t, EVENT_TRIGGER_EXIT, "gate"), 1, 0);
    expect_near(t, "entries behind the wall", trial_count_events(t, EVENT_TRIGGER_ENTER, "beyond"), 0, 0);
    expect_near(t, "touches", trial_count_events(t, EVENT_TOUCH_FOUND, "wall"), 1, 0);
}

Test(rigid_events, a_body_stays_in_a_trigger_while_it_sleeps_and_a_moving_trigger_finds_sleepers) {
    TRIAL(t, EVENTS "static: [{plane: {}}, {name: bed, box: {size: [2, 2, 2]}, trigger: true}]\n"
                    "kinematic: [{name: scanner, sphere: {radius: 0.3}, position: [-3, 0.3, 0], velocity: [2, "
                    "0, 0], trigger: true}]\n"
                    "dynamic: [{name: b, box: {size: [0.4, 0.4, 0.4]}, position: [0, 0.2, 0]}]");
    trial_run(t, 3);
    expect_near(t, "entries to the bed", trial_count_events(t, EVENT_TRIGGER_ENTER, "bed"), 1, 0);
    expect_near(t, "exits from the bed", trial_count_events(t, EVENT_TRIGGER_EXIT, "bed"), 0, 0);
    expect_near(t, "entries of the body", trial_count_events(t, EVENT_TRIGGER_ENTER, "b"), 2, 0);
    expect_near(t, "exits of the body", trial_count_events(t, EVENT_TRIGGER_EXIT, "b"), 1, 0);
    expect_near(t, "wakings", trial_count_events(t, EVENT_WAKE, "b"), 0, 0);
}

Test(rigid_events, pairs_that_cannot_push_are_reported_only_when_asked_for) {
    static const char *const asked[] = {"", "static_kinematic", "kinematic_kinematic",
                                        "static_kinematic, kinematic_kinematic"};
    for (int i = 0; i < 4; i++) {
        TRIAL(t,
              EVENTS "solver: {report_pairs: [%s]}\nstatic: [{name: post, box: {size: [1, 1, 1]}, position: "
                     "[2, 0, 0]}]\n"
                     "kinematic:\n- {name: mover, sphere: {radius: 0.2}, velocity: [3, 0, 0]}\n"
                     "- {name: parked, box: {size: [1, 1, 1]}, position: [4, 0, 0]}",
              asked[i]);
        trial_run(t, 2);
        for (EventKind kind = EVENT_TOUCH_FOUND; kind <= EVENT_TOUCH_LOST; kind++) {
            expect_near(t, "events of the static body", trial_count_events(t, kind, "post"), i & 1, 0);
            expect_near(t, "events of the kinematic body", trial_count_events(t, kind, "parked"), i >> 1, 0);
        }
    }
}

Test(rigid_events, bodies_that_start_inside_each_other_are_named_once_with_their_depth) {
    TRIAL(t,
          GROUND "dynamic:\n- {name: resting, box: {size: [1, 1, 1]}, position: [5, 0.5, 0]}\n"
                 "- {name: sunk, %s, position: [0, 0.4, 0], rotation: [0, 0, 90]}",
          trial_solid(SOLID_PARTS, 1).text);
    trial_step(t, 1);
    const OverlapArray *overlaps = &world_report(t->world)->overlaps;
    cr_assert_eq(overlaps->count, 1);
    cr_expect_eq(overlaps->items[0].b, test_body_index(&t->scenario.scene, "sunk"));
    expect_near(t, "depth", overlaps->items[0].depth, 0.1, 1e-4);
    trial_step(t, 1);
    cr_expect_eq(overlaps->count, 0);
}
