// What is near its balance stands or falls as rigid bodies would, although contacts give.
#include "tests/sim/accuracy/judge.h"

#define ROUGH "materials: [{name: default, static_friction: 1.5}], "

Test(accuracy_tipping, a_can_stands_on_most_of_its_tipping_slope) {
    for (int i = 0; i < 12; i++) {
        double radius = i < 6 ? 0.03 : 0.006, slope = atan((i < 6 ? 0.85 : 0.7) * radius / 0.06);
        TRIAL(t,
              GROUND "gravity: [%.9g, %.9g, 0]\nmaterials: [{name: default, static_friction: 1.2}]\n"
                     "dynamic: [{name: can, cylinder: {radius: %g, length: 0.12}, position: [0, 0.06, 0], "
                     "rotation: [0, %d, 0]}]",
              GRAVITY * sin(slope), -GRAVITY * cos(slope), radius, 15 * (i % 6));
        trial_run(t, 4);
        expect_below(t, "its travel", trial_travel(t, "can"), 0.003);
    }
}

// The k-th block from the top can reach out by 1 / 2k.
Test(accuracy_tipping, a_leaning_stack_falls_only_beyond_its_greatest_overhang) {
    FOR_CASES(c, 16) {
        int count = draw_count(&c, 2, 12);
        bool falls = c.number % 2;
        double height = draw(&c, 0.1, 1), edge = 0;
        Text blocks = {0};
        for (int i = 0; i < count; i++) {
            edge += (falls ? 1 + 1.5 * TOLERANCE : 1 - 1.5 * TOLERANCE) / (2 * (count - i));
            text_format(&blocks, "{name: b%d, box: {size: [1L, %.9gL, 1L]}, position: [%.9gL, %.9gL, 0]}, ", i,
                        height, edge - 0.5, height * (i + 0.5));
        }
        RUN(run, &c, ROUGH "static: [{box: {size: [4L, 1L, 4L]}, position: [-2L, -0.5L, 0]}], dynamic: [%s]",
            text_string(&blocks));
        text_free(&blocks);
        bool fell = false;
        while (!fell && run_step(&run, 20))
            fell = run_position_of(&run, count - 1).x > edge - 0.5 + 0.1 * height;
        expect_that(run.trial, "whether it falls", fell == falls);
    }
}

// Housner, 1963: a landing keeps the angular momentum about the new edge, and so (1 - 3/2 sin^2 a)^2 of the
// energy.
Test(accuracy_tipping, a_slender_block_rocks_on_with_what_its_landing_leaves) {
    FOR_CASES(c, 12) {
        double width = draw(&c, 0.08, 0.15), tipping = atan(width), lean = 0.7 * tipping,
               half = hypot(width, 1) / 2, start = half * cos(tipping - lean) - 0.5,
               kept = pow(1 - 1.5 * pow(sin(tipping), 2), 2), highest = 0;
        RUN(run, &c,
            FLOOR ROUGH "dynamic: [{name: b, box: {size: [%.9gL, 1L, 0.6L]}, position: [%.9gL, %.9gL, 0], "
                        "rotation: [0, 0, %.9g]}]",
            width, width / 2 - half * sin(tipping - lean), start + 0.5, -lean / DEGREE);
        while (run_step(&run, 4))
            if (run_position(&run, "b").x < 0)
                highest = fmax(highest, run_position(&run, "b").y - 0.5 +
                                            pow(run_spin(&run, "b").z * half, 2) * 2 / 3 *
                                                (run_position(&run, "b").x < -width / 10));
        expect_near(run.trial, "share of its energy that is left", highest / start, kept, 2 * TOLERANCE);
    }
}

Test(accuracy_tipping, a_ball_stays_where_it_is_put_on_a_loose_table) {
    FOR_CASES(c, 12) {
        double off = draw(&c, 0.1, 0.4);
        RUN(run, &c,
            FLOOR "dynamic: [{box: {size: [1L, 0.5L, 1L]}, position: [0, 0.25L, 0], mass: 1M}, "
                  "{name: b, sphere: {radius: 0.1L}, position: [%.9gL, 0.6L, 0], mass: %.9gM}]",
            off, draw_log(&c, 0.1, 3));
        run_until(&run, 30);
        expect_near(run.trial, "its place", run_position(&run, "b").x, off, 0.2 * TOLERANCE);
    }
}
