// A block on a table that is shaken faster than the world steps, against Coulomb's law in small steps of time.
#include "tests/support/command.h"
#include "tests/support/trial.h"

COMMAND_SUITE(rigid_vibration);

enum { KEYS = 32 };
static const double GRIP = 0.5, STROKE = 30 * DEGREE;

// The block's travel in a time, while the table goes along its stroke with an acceleration of peak * cos.
static double fed_travel(double frequency, double peak, double time) {
    const int steps = 2000000;
    double slip = 0, travel = 0, step = time / steps;
    for (int i = 0; i < steps; i++) {
        double push = peak * cos(2 * MATH_PI * frequency * (i + 0.5) * step),
               most = GRIP * (GRAVITY + push * sin(STROKE)) * step;
        slip -= push * cos(STROKE) * step;
        slip -= fmax(-most, fmin(slip, most));
        travel += slip * step;
    }
    return travel;
}

Test(rigid_vibration, a_feeder_moves_its_block_as_coulombs_law_says) {
    const int frequencies[] = {25, 60, 100};
    for (size_t i = 0; i < COUNT_OF(frequencies); i++) {
        double peak = 0.9 * GRAVITY, spin = 2 * MATH_PI * frequencies[i];
        Text keys = {0};
        for (int key = 0; key <= KEYS; key++) {
            double along = peak / (spin * spin) * (1 - cos(2 * MATH_PI * key / KEYS));
            text_format(&keys, "{time: %.12g, position: [%.12f, %.12f, 0]}, ",
                        (double)key / KEYS / frequencies[i], along * cos(STROKE), along * sin(STROKE) - 0.01);
        }
        TRIAL(t,
              "materials: [{name: default, static_friction: %g, dynamic_friction: %g}]\n"
              "kinematic: [{box: {size: [1, 0.02, 0.3]}, path: {loop: true, keys: [%s]}}]\n"
              "dynamic: [{name: block, box: {size: [0.04, 0.01, 0.04]}, position: [0, 0.005, 0]}]",
              GRIP, GRIP, keys.items);
        ARRAY_FREE(keys);
        trial_run(t, 1);
        expect_near(t, "share of its travel",
                    trial_position(t, "block").x / fed_travel(frequencies[i], peak, 1), 1, 0.1);
    }
}

Test(rigid_vibration, a_burst_in_a_long_path_or_table_feeds_as_well) {
    enum { FREQUENCY = 80, CYCLES = 24 };
    double peak = 0.9 * GRAVITY, spin = 2 * MATH_PI * FREQUENCY;
    Text keys = {0}, rows = {0};
    text_add(&rows, "time,position\n0,0\n");
    for (int key = -2; key <= CYCLES * KEYS + 2; key++) {
        double time = 0.5 + (double)key / KEYS / FREQUENCY,
               along = key > 0 && key < CYCLES * KEYS
                           ? peak / (spin * spin) * (1 - cos(2 * MATH_PI * key / KEYS))
                           : 0;
        text_format(&keys, "{time: %.12g, position: [%.12f, %.12f, 0]}, ", time, along * cos(STROKE),
                    along * sin(STROKE) - 0.01);
        text_format(&rows, "%.12g,%.12f\n", time, along);
    }
    text_add(&rows, "100,0\n");
    command_write("burst.csv", text_string(&rows));
    for (int tabled = 0; tabled < 2; tabled++) {
        Text table = {0};
        if (tabled)
            text_format(&table,
                        "- {name: table, box: {size: [1, 0.02, 0.3]}, position: [0, -0.01, 0]}\n"
                        "joints: [{bodies: [world, table], prismatic: {axis: [%.9g, %.9g, 0], drive: {file: "
                        "burst.csv}}}]",
                        cos(STROKE), sin(STROKE));
        else
            text_format(&table,
                        "kinematic: [{box: {size: [1, 0.02, 0.3]}, path: {keys: [%s{time: 100, position: [0, "
                        "-0.01, 0]}]}}]",
                        keys.items);
        TRIAL(t,
              "materials: [{name: default, static_friction: %g, dynamic_friction: %g}]\n"
              "dynamic:\n- {name: block, box: {size: [0.04, 0.01, 0.04]}, position: [0, 0.005, 0]}\n%s",
              GRIP, GRIP, table.items);
        text_free(&table);
        trial_run(t, 1);
        expect_near(t, "share of its travel",
                    trial_position(t, "block").x / fed_travel(FREQUENCY, peak, (double)CYCLES / FREQUENCY), 1,
                    0.15);
    }
    text_free(&keys);
    text_free(&rows);
}
