// Fabric under several bodies that lie on each other.
#include "tests/sim/cloth/fixtures.h"

#define RUG "cloth: [{name: rug, grid: {size: [0.4, 0.4], cells: [4, 4]}, " LEVEL "position: [0, 0.002, 0]}]\n"
#define CRATES                                                                                                 \
    "dynamic: [{name: crate, box: {size: [0.2, 0.2, 0.2]}, mass: 10, position: [0, 0.103, 0], repeat: "        \
    "{count: [1, 4, 1], spacing: [0, 0.2, 0]}}]\n"

Test(fabric_piles, a_stack_on_a_rug_stands_at_any_rate_and_sleeps) {
    for (int rate = 24; rate < 100; rate += 36) {
        TRIAL(trial, "rate: %d\n" GROUND CRATES RUG, rate);
        trial_run(trial, 3);
        expect_vector(trial, "top", trial_position(trial, "crate_3"), (DVec3){0, 0.701, 0}, 0.003);
        expect_that(trial, "it sleeps", trial_body(trial, "crate_3").asleep);
    }
}

Test(fabric_piles, a_tall_stack_on_a_rug_is_not_rocked) {
    const char *yaml =
        GROUND "dynamic: [{name: crate, box: {size: [0.3, 0.3, 0.3]}, mass: 8, position: [0, 0.153, 0], "
               "repeat: {count: [1, 6, 1], spacing: [0, 0.3, 0]}}]\n"
               "cloth: [{grid: {size: [0.6, 0.6], cells: [4, 4]}, " LEVEL "position: [0, 0.002, 0]}]";
    const int rates[] = {24, 60, 240};
    for (size_t i = 0; i < COUNT_OF(rates); i++) {
        TRIAL(trial, "rate: %d\n%s", rates[i], yaml);
        double widest = 0;
        while (trial_step(trial, 2))
            widest =
                fmax(widest, hypot(trial_position(trial, "crate_5").x, trial_position(trial, "crate_5").z));
        expect_below(trial, "sway", widest, 0.002);
        expect_that(trial, "it sleeps", trial_body(trial, "crate_5").asleep);
    }
}

// Asleep or not, it falls from the step in which the net is gone.
Test(fabric_piles, a_stack_falls_freely_when_its_cloth_goes) {
    const double times[] = {0.25, 3};
    for (size_t i = 0; i < COUNT_OF(times); i++) {
        TRIAL(trial,
              GROUND CRATES RUG
              "timeline: [{at: %g, target: [ground], enable: false}, {at: %g, target: rug, enable: false}]",
              times[i], times[i]);
        trial_run(trial, times[i] + 0.5);
        expect_near(trial, "speed", -trial_velocity(trial, "crate_3").y, GRAVITY * 0.5, 0.2);
    }
}

Test(fabric_piles, a_stack_in_a_net_stays_whole) {
    TRIAL(trial, "dynamic: [{name: book, box: {size: [0.3, 0.08, 0.3]}, mass: 2, position: [0, 0.043, 0], "
                 "repeat: {count: [1, 5, 1], spacing: [0, 0.08, 0]}}]\n"
                 "cloth: [" SHEET LEVEL RIM "}]");
    double start = trial_energy(trial);
    while (trial_step(trial, 1)) {
        expect_near(trial, "height",
                    distance_between(trial_position(trial, "book_4"), trial_position(trial, "book_0")), 0.32,
                    0.005);
        expect_below(trial, "energy", trial_energy(trial), start + 0.05);
    }
}

Test(fabric_piles, no_ball_of_a_falling_heap_goes_through_a_net) {
    TRIAL(trial, "rate: 24\ndynamic: [{sphere: {radius: 0.035}, mass: 0.2, position: [-0.08, 0.4, -0.08], "
                 "repeat: {count: [3, 5, 3], spacing: [0.08, 0.08, 0.085]}}]\n"
                 "cloth: [" SHEET LEVEL RIM "}]");
    while (trial_step(trial, 0.7)) {
        const Frame *frame = world_frame(trial->world);
        for (uint32_t i = 0; i < 45; i++)
            expect_above(trial, "height", frame->bodies[i].pose.position.y, cloth_summary(trial).lowest);
    }
}

Test(fabric_piles, a_ball_that_cloth_throws_against_a_wall_stays_out_of_both) {
    const char *walls[] = {"plane: {}", "box: {size: [3, 0.02, 3]}, position: [0, -0.01, 0]",
                           "mesh: {vertices: [[-2, 0, -2], [2, 0, -2], [0, 0, 3]], triangles: [[0, 2, 1]]}"};
    for (size_t i = 0; i < COUNT_OF(walls); i++) {
        TRIAL(trial,
              WEIGHTLESS
              "rate: 24\nstatic: [{%s}]\n"
              "dynamic: [{name: ball, sphere: {radius: 0.05}, mass: 0.01, position: [0.01, 0.08, 0.02]}]\n"
              "cloth: [" SHEET LEVEL "preset: leather, position: [0, 0.15, 0], velocity: [0, -9, 0]}]",
              walls[i]);
        while (trial_step(trial, 0.15)) {
            DVec3 ball = trial_position(trial, "ball");
            expect_above(trial, "height of the ball", ball.y, 0.048);
            expect_above(trial, "distance of the cloth",
                         distance_between(cloth_vertex(trial, SHEET_MIDDLE), ball), 0.05);
        }
    }
}
