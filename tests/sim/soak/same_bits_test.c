// One busy scene gives the same bits however it is run.
#include <criterion/criterion.h>

#include "formats/text.h"
#include "tests/sim/soak/audit.h"
#include "tests/support/trial.h"

// It has an island large enough to be shared among threads, and small ones that sleep, wake and break.
static const char SCENE[] =
    "steps: 40\nrate: 30\nstatic:\n- {name: floor, plane: {}}\n"
    "- {name: gate, box: {size: [0.1, 2, 2]}, position: [22, 1, 0], trigger: true}\n"
    "kinematic:\n- {name: paddle, box: {size: [2, 0.4, 0.1]}, position: [30, 0.2, 0], angular_velocity: [0, "
    "50, 0]}\n"
    "dynamic:\n"
    "- {name: brick, box: {size: [0.4, 0.2, 0.3]}, position: [0, 0.15, 0], repeat: {count: [%d, 3, %d], "
    "spacing: [0.405, 0.22, 0.305], jitter: 0.002}}\n"
    "- {name: crate, box: {size: [0.5, 0.5, 0.5]}, position: [25, 0.25, 0], repeat: {count: [1, 3, 1], "
    "spacing: 0.5}}\n"
    "- {name: shot, sphere: {radius: 0.1}, position: [0, 0.8, 0], gravity_scale: 0, ccd: true}\n"
    "- {name: drum, cylinder: {radius: 0.2, length: 0.3}, position: [30.5, 0.15, -0.5]}\n"
    "- {name: link, capsule: {radius: 0.05, length: 0.3}, position: [40.25, 3, 0], rotation: [0, 0, 90], "
    "repeat: {count: [3, 1, 1], spacing: 0.5}}\n"
    "joints:\n- {name: top, bodies: [world, link_0], anchor: [40, 3, 0], revolute: {axis: [0, 0, 1]}}\n"
    "- {name: middle, bodies: [link_0, link_1], anchor: [40.5, 3, 0], spherical: {swing: 30}}\n"
    "- {name: weak, bodies: [link_1, link_2], anchor: [41, 3, 0], fixed: {}, break: {force: 60}}\n"
    "timeline:\n- {at: 0.6, target: shot, velocity: [90, 0, 0]}\n- {at: 0.5, until: 0.9, target: drum, force: "
    "[9, 0, 0]}\n";

Test(soak_same_bits, nothing_but_the_scene_decides_the_result) {
    for (Variation variation = 0; variation < VARIATIONS; variation++) {
        Text yaml = {0};
        Error error = {0};
        int side = variation == VARY_ORDER || variation == VARY_SNAPSHOT ? 12 : 2;
        text_format(&yaml, SCENE, side, side);
        cr_expect(audit_scenario(text_string(&yaml), variation, &error), "%s", error_message(&error));
        error_clear(&error);
        text_free(&yaml);
    }
}

// It has enough joints for threads to share both its trees and its loops.
Test(soak_same_bits, threads_do_not_change_a_large_net) {
    enum { SIDE = 32 };
    Text yaml = {0};
    Error error = {0};
    text_format(&yaml,
                "steps: 4\ndynamic:\n- {name: k, sphere: {radius: 0.1}, repeat: {count: [%d, 1, %d], spacing: "
                "0.5}}\njoints:\n",
                SIDE, SIDE);
    for (int i = 0; i < SIDE * SIDE; i++) {
        int x = i % SIDE, z = i / SIDE;
        if (x + 1 < SIDE)
            text_format(&yaml, "- {name: x%d, bodies: [k_%d, k_%d], anchor: [%g, 0, %g], spherical: {}}\n", i,
                        i, i + 1, 0.5 * x + 0.25, 0.5 * z);
        if (z + 1 < SIDE)
            text_format(&yaml, "- {name: z%d, bodies: [k_%d, k_%d], anchor: [%g, 0, %g], spherical: {}}\n", i,
                        i, i + SIDE, 0.5 * x, 0.5 * z + 0.25);
        if (z == 0) text_format(&yaml, "- {name: tie%d, bodies: [world, k_%d], spherical: {}}\n", i, i);
    }
    cr_expect(audit_scenario(text_string(&yaml), VARY_SNAPSHOT, &error), "%s", error_message(&error));
    error_clear(&error);
    text_free(&yaml);
}

// Their patches share batches, and are watched or solved in them at different times.
Test(soak_same_bits, a_yawing_rod_is_not_changed_by_what_shares_its_lanes) {
    const char *spinner = "- {capsule: {radius: 0.02, length: 0.15}, position: [5, 0.02, 0], rotation: [0, 0, "
                          "90], angular_velocity: [0, 400, 0]}";
    const char *others[] = {"", "- {box: {size: [0.2, 0.04, 0.2]}, position: [5, 0.02, 0]}", spinner};
    DVec3 alone = {0};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        TRIAL(t,
              GROUND SLEEPLESS "dynamic:\n- {name: rod, capsule: {radius: 0.02, length: 0.15}, position: [0, "
                               "0.03, 0], rotation: [0, 0, 90], angular_velocity: [200, 400, 0]}\n%s",
              others[i]);
        trial_run(t, 0.3);
        if (i == 0) alone = trial_position(t, "rod");
        expect_vector(t, "its place", trial_position(t, "rod"), alone, 0);
    }
}
