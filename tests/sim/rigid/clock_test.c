// Rounds of fast bodies, against the same bodies among others and against closed forms.
#include "tests/support/trial.h"

// With the bystanders, every round inside a step has few of the bodies, and finds its pairs by their lists.
Test(rigid_clock, bystanders_change_nothing_for_bodies_that_take_short_strides) {
    static const char *const scene = WEIGHTLESS SLEEPLESS
        "materials: [{name: default, restitution: 0.9}]\nstatic:\n"
        "- {box: {size: [0.1, 5, 5]}, position: [-2, 0, 0], repeat: {count: [2, 1, 1], spacing: 4}}\n"
        "- {box: {size: [5, 0.1, 5]}, position: [0, -2, 0], repeat: {count: [1, 2, 1], spacing: 4}}\n"
        "- {box: {size: [5, 5, 0.1]}, position: [0, 0, -2], repeat: {count: [1, 1, 2], spacing: 4}}\ndynamic:\n"
        "- {name: a, sphere: {radius: 0.3}, position: [-1, -1, 0], velocity: [90, 70, 20]}\n"
        "- {name: b, box: {size: [0.5, 0.6, 0.7]}, position: [1, 1, 0], velocity: [-60, -80, 5]}\n"
        "- {name: c, box: {size: [0.8, 0.4, 0.7]}, position: [1, -1, 1], velocity: [-50, 60, -70]}\n"
        "- {name: d, capsule: {radius: 0.3, length: 0.5}, position: [-1, 1, -1]}\n";
    TRIAL(alone, "%s", scene);
    TRIAL(among, "%s- {sphere: {radius: 0.1}, position: [9, 0, 0], repeat: {count: [40, 1, 1], spacing: 1}}",
          scene);
    trial_run(alone, 0.5);
    trial_run(among, 0.5);
    expect_above(alone, "travel of the one that was at rest", trial_travel(alone, "d"), 0.1);
    for (char name[] = "a"; name[0] <= 'd'; name[0]++)
        expect_vector(among, "position", trial_position(among, name), trial_position(alone, name), 0);
}

Test(rigid_clock, bullets_on_crossing_paths_meet_only_if_they_come_at_one_time) {
    for (int lag = 0; lag < 8; lag++) {
        double behind = 0.04 * lag, miss = behind / sqrt(2), sine = fmin(miss / 0.1, 1);
        TRIAL(t,
              WEIGHTLESS "materials: [{name: default, restitution: 1, dynamic_friction: 0}]\ndynamic:\n"
                         "- {name: a, sphere: {radius: 0.05}, position: [-7.3, 0, 0], velocity: [300, 0, 0]}\n"
                         "- {name: b, sphere: {radius: 0.05}, position: [0, %g, 0], velocity: [0, 300, 0]}",
              -7.3 - behind);
        trial_run(t, 0.05);
        expect_near(t, "change of velocity", distance_between(trial_velocity(t, "a"), (DVec3){300, 0, 0}),
                    300 * sqrt(2) * sqrt(1 - sine * sine), 12);
    }
}
