// A cloth's share of the totals.
#include "tests/sim/cloth/fixtures.h"

Test(cloth_totals, a_falling_sheet_has_the_momenta_of_its_centre) {
    TRIAL(trial, "cloth: [" SHEET LEVEL "position: [30, 5, -20], damping: 0, density: 2}]");
    trial_run(trial, 1);
    Totals totals = world_frame(trial->world)->totals;
    double momentum = 2 * GRAVITY;
    expect_vector(trial, "momentum", totals.momentum, (DVec3){0, -momentum, 0}, 0.001 * momentum);
    expect_vector(trial, "angular momentum", totals.angular_momentum,
                  (DVec3){-20 * momentum, 0, -30 * momentum}, 0.05 * momentum);
}

// Its centre stays at the origin, so all of it is spin: m a^2 / 6 about the normal of a square.
Test(cloth_totals, a_sheet_on_a_turntable_has_its_own_spin) {
    TRIAL(trial, WEIGHTLESS "kinematic: [{name: hub, sphere: {radius: 0.1}, angular_velocity: [0, 0, 90]}]\n"
                            "cloth: [" SHEET "density: 2, damping: 0, collide: [none], pins: [{body: hub, "
                            "box: {min: [-1, -1, -1], max: [1, 1, 1]}}]}]");
    trial_run(trial, 0.5);
    Totals totals = world_frame(trial->world)->totals;
    double spin = 2.0 / 6 * 90 * DEGREE;
    expect_vector(trial, "momentum", totals.momentum, (DVec3){0}, 0.01);
    expect_vector(trial, "angular momentum", totals.angular_momentum, (DVec3){0, 0, spin}, 0.03 * spin);
}
