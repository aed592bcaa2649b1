// Fabric whose frame a dynamic body carries.
#include "sim/base/hash.h"
#include "tests/sim/cloth/fixtures.h"

#define PATCH "grid: {size: [0.3, 0.3], cells: [3, 3]}, "
#define PATCH_MASS 0.018

static DVec3 momentum_of(Trial *trial) { return world_frame(trial->world)->totals.momentum; }

// The first cloth strikes the second, which is pinned to the body that leads the first.
Test(fabric_frames, what_leads_a_cloth_makes_no_energy_or_momentum_through_another) {
    const char *leads[] = {"damping: 0.6", "max_distance: 0.02", "backstop: {radius: 0.2}",
                           "inertia: {linear: 0, angular: 0, centrifugal: 0}"};
    uint64_t random = hash_mix(15);
    for (size_t i = 0; i < 4 * COUNT_OF(leads); i++) {
        double values[4];
        for (size_t k = 0; k < COUNT_OF(values); k++) values[k] = random_between(&random, -1, 1);
        TRIAL(trial,
              WEIGHTLESS
              "rate: %d\ndynamic: [{name: ball, sphere: {radius: 0.04}, mass: %g, velocity: [%g, 0, 0], "
              "angular_velocity: [%g, %g, 0]}]\ncloth:\n"
              "- {name: a, " PATCH "position: [0.2, 0, 0], pins: [{edge: left}], attach: ball, %s}\n"
              "- {name: b, " PATCH "position: [0.2, 0.01, 0.02], velocity: [0, 0, -1], "
              "pins: [{edge: left, body: ball}]}",
              i / COUNT_OF(leads) % 2 ? 10 : 60, 0.05 * pow(10, values[0]), values[1], 200 * values[2],
              200 * values[3], leads[i % COUNT_OF(leads)]);
        double start = whole_energy(trial), most = 0;
        DVec3 momentum = momentum_of(trial);
        while (trial_step(trial, 0.5)) most = fmax(most, whole_energy(trial));
        expect_below(trial, "share of the energy", most / start, 1.001);
        // Stiff vertices move as heavier ones, by up to the tolerance.
        expect_vector(trial, "momentum", momentum_of(trial), momentum, 0.02 * PATCH_MASS);
    }
}

// The slip between them dies away at the rate of the damping, times 1 plus the ratio of their masses.
Test(fabric_frames, damping_drags_the_body_along) {
    const double masses[] = {0.005, 0.05, 5};
    for (size_t i = 0; i < COUNT_OF(masses); i++) {
        TRIAL(trial,
              WEIGHTLESS "dynamic: [{name: ball, sphere: {radius: 0.1}, position: [0, 0, -1], mass: %g}]\n"
                         "cloth: [{" PATCH "velocity: [0, 0, 1], attach: ball, damping: 0.2}]",
              masses[i]);
        trial_run(trial, 0.2);
        double slip = pow(0.8, 2 * (1 + PATCH_MASS / masses[i]));
        expect_near(trial, "share of the speed",
                    trial_speed(trial, "ball") / ((1 - slip) * PATCH_MASS / (PATCH_MASS + masses[i])), 1, 0.01);
    }
}

Test(fabric_frames, a_body_bears_the_weight_that_its_limits_hold) {
    const char *limits[] = {"max_distance: 0.01", "backstop: {radius: 100}"};
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        TRIAL(trial,
              "solver: {sleep: false}\ndynamic: [{name: ball, sphere: {radius: 0.1}, position: [0, 1, 0], "
              "mass: 0.02}]\n"
              "joints: [{name: j, bodies: [world, ball], fixed: {}}]\n"
              "cloth: [{" PATCH LEVEL "attach: ball, %s}]",
              limits[i]);
        trial_run(trial, 0.5);
        expect_near(trial, "share of the weight",
                    trial_joint(trial, "j").force / ((0.02 + PATCH_MASS) * GRAVITY), 1, 0.01);
    }
}
