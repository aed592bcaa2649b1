// Drag, lift and gusts against their formulas, and cloth in a storm.
#include "tests/sim/cloth/fixtures.h"

#define AIR_DENSITY 1.2

Test(cloth_air, a_level_sheet_falls_at_its_terminal_speed) {
    const double densities[] = {0.02, 0.2, 0.5}, drags[] = {2, 1, 0.6};
    for (size_t i = 0; i < COUNT_OF(drags); i++) {
        TRIAL(trial, "cloth: [" LINK_SHEET LEVEL "damping: 0, density: %g, drag: %g}]", densities[i], drags[i]);
        trial_run(trial, 2);
        double terminal = sqrt(2 * densities[i] * GRAVITY / (AIR_DENSITY * drags[i]));
        expect_near(trial, "speed", -cloth_summary(trial).velocity.y, terminal, 0.001 * terminal);
    }
}

Test(cloth_air, there_is_no_air_unless_it_is_asked_for) {
    TRIAL(trial, "cloth: [" LINK_SHEET LEVEL "damping: 0}]");
    trial_run(trial, 1);
    expect_near(trial, "speed", -cloth_summary(trial).velocity.y, GRAVITY, 0.005);
}

// The sheet is so heavy that it hardly moves, and the force stays as it starts.
Test(cloth_air, drag_and_lift_share_a_slanting_wind) {
    TRIAL(trial, WEIGHTLESS "wind: {velocity: [0, 0, 10]}\n"
                            "cloth: [" LINK_SHEET
                            "rotation: [-60, 0, 0], damping: 0, density: 100, drag: 0.8, lift: 0.5}]");
    trial_run(trial, 0.1);
    double speed = AIR_DENSITY / 2 * 10 * 10 / 100 * 0.1, cosine = cos(60 * DEGREE), sine = sin(60 * DEGREE);
    expect_vector(trial, "velocity", dvec3_from(cloth_summary(trial).velocity),
                  (DVec3){0, speed * 0.5 * cosine * sine, speed * 0.8 * cosine}, 0.0003);
}

// The mean of (1 + s sin t)^2 is 1 + s^2 / 2.
Test(cloth_air, gusts_and_the_timeline_change_the_wind) {
    TRIAL(trial, WEIGHTLESS
          "cloth: [" LINK_SHEET "damping: 0, density: 1000}]\n"
          "timeline: [{at: 0.25, wind: {velocity: [0, 0, 20], gust: {strength: 0.8, period: 0.25}}}]");
    trial_run(trial, 0.75);
    double speed = AIR_DENSITY / 2 * 20 * 20 / 1000 * 0.5 * (1 + 0.8 * 0.8 / 2);
    expect_near(trial, "speed", cloth_summary(trial).velocity.z, speed, 0.015 * speed);
}

Test(cloth_air, a_flag_keeps_its_size_in_a_storm) {
    for (int speed = 30; speed <= 90; speed += 60) {
        TRIAL(trial,
              "wind: {velocity: [%d, 0, 10], gust: {strength: 0.5, period: 0.5}}\n"
              "cloth: [{model: links, grid: {size: [1, 1], cells: [20, 20]}, pins: [{edge: left}]}]",
              speed);
        float strain = 0;
        while (trial_step(trial, 1)) strain = float_max(strain, cloth_summary(trial).max_strain);
        expect_below(trial, "largest strain", strain, 0.25);
        expect_near(trial, "height", cloth_summary(trial).center.y, 0, 0.1);
    }
}
