// A block on a table that is shaken faster than the world steps, against Coulomb's law in small steps of time.
#include "tests/support/trial.h"

enum { KEYS = 32 };
static const double GRIP = 0.5, STROKE = 30 * DEGREE;

// The block's travel in a second, while the table goes along its stroke with an acceleration of peak * cos.
static double fed_travel(double frequency, double peak) {
    const int steps = 2000000;
    double slip = 0, travel = 0, step = 1.0 / steps;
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
        expect_near(t, "share of its travel", trial_position(t, "block").x / fed_travel(frequencies[i], peak),
                    1, 0.1);
    }
}
