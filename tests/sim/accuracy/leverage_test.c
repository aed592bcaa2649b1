// Mechanisms that multiply the give of their contacts, and loads that crowd on a light part, against statics.
#include "tests/sim/accuracy/judge.h"

Test(accuracy_leverage, a_hoist_bears_crates_on_a_light_pallet_with_a_steady_force) {
    FOR_CASES(c, 6) {
        double size = draw_log(&c, 0.3, 2), crate = draw_log(&c, 10, 300), rate = draw_log(&c, 100, 1000),
               worst = 0;
        Text boards = {0};
        for (int i = -2; i <= 2; i++)
            text_format(&boards, "{box: {size: [%.9g, %.9g, %.9g]}, position: [%.9g, %.9g, 0]}, ", 0.14 * size,
                        0.04 * size, size, i * 0.26 * size, 0.02 * size);
        TRIAL(t,
              "rate: %.9g\ndynamic:\n- {name: fork, box: {size: [%.9g, %.9g, %.9g]}, mass: 80, position: [0, "
              "%.9g, 0]}\n"
              "- {mass: 20, parts: [%s]}\n"
              "- {name: crate, box: {size: [%.9g, %.9g, %.9g]}, mass: %.9g, position: [%.9g, %.9g, %.9g], "
              "repeat: {count: [2, 2, 2], spacing: [%.9g, %.9g, %.9g]}}\n"
              "joints: [{name: hoist, bodies: [world, fork], prismatic: {axis: [0, 1, 0], drive: {velocity: "
              "%.9g, max_force: %.9g}}}]",
              rate, 1.2 * size, 0.04 * size, size, -0.02 * size, boards.items, 0.5 * size, 0.4 * size,
              0.4 * size, crate, -0.26 * size, 0.24 * size, -0.21 * size, 0.52 * size, 0.4 * size, 0.42 * size,
              0.2 * size, 2 * GRAVITY * (100 + 8 * crate));
        text_free(&boards);
        trial_run(t, 2);
        while (trial_step(t, 5))
            worst = fmax(worst, fabs(trial_joint(t, "hoist").effort / (GRAVITY * (100 + 8 * crate)) - 1));
        expect_below(t, "largest error of its force", worst, TOLERANCE);
        expect_near(t, "walk of a crate, in sizes", trial_position(t, "crate_0").x / size, -0.26,
                    TOLERANCE / 2);
    }
}
