// Bodies of many parts, whose contacts are merged, against closed forms for a solid body.
#include "tests/support/trial.h"

// The cubes of 10 cm, in a square of `side`, whose centres are within `radius` of its middle.
static Text tiles(int side, double radius) {
    Text text = {0};
    for (int i = 0; i < side * side; i++) {
        int row = i / side;
        double x = 0.1 * (i % side - (side - 1) / 2.0), z = 0.1 * (row - (side - 1) / 2.0);
        if (hypot(x, z) <= radius)
            text_format(&text, "{box: {size: [0.1, 0.1, 0.1]}, position: [%g, 0, %g]}, ", x, z);
    }
    return text;
}

static uint32_t count_contacts(Trial *t) { return (uint32_t)world_frame(t->world)->totals.contacts; }

Test(rigid_bundles, a_slab_of_parts_lands_on_every_floor_and_keeps_few_contacts) {
    static const char *const floors[] = {
        "plane: {}", "box: {size: [6, 1, 6]}, position: [0, -0.5, 0]",
        "heightfield: {size: [3, 3], heights: [[0, 0, 0], [0, 0, 0], [0, 0, 0]]}"};
    Text parts = tiles(8, 9);
    for (size_t floor = 0; floor < COUNT_OF(floors); floor++) {
        TRIAL(
            t,
            "static: [{%s}]\ndynamic:\n- {name: a, parts: [%s], position: [0, 0.15, 0], rotation: [4, 0, 2]}\n"
            "- {name: b, parts: [%s], position: [0.03, 0.4, 0.05], rotation: [0, 20, 0]}",
            floors[floor], text_string(&parts), text_string(&parts));
        trial_run(t, 1.5);
        expect_near(t, "height of the lower", trial_position(t, "a").y, 0.05, 0.001);
        expect_near(t, "height of the upper", trial_position(t, "b").y, 0.15, 0.002);
        expect_that(t, "asleep", trial_body(t, "b").asleep);
        expect_below(t, "points of contact", count_contacts(t), 65);
    }
    text_free(&parts);
}

// Under even pressure, friction acts at 0.3826 of a square's side from its centre.
Test(rigid_bundles, a_slab_of_parts_slides_and_spins_down_as_a_solid_one) {
    Text parts = tiles(10, 9);
    TRIAL(t,
          GROUND "materials: [{name: default, static_friction: 0.2, dynamic_friction: 0.2}]\ndynamic:\n"
                 "- {name: a, parts: [%s], position: [0, 0.05, 0], velocity: [2, 0, 0]}\n"
                 "- {name: b, parts: [%s], position: [0, 0.05, 3], angular_velocity: [0, 240, 0]}",
          text_string(&parts), text_string(&parts));
    trial_run(t, 0.5);
    expect_near(t, "speed", trial_velocity(t, "a").x, 2 - 0.2 * GRAVITY * 0.5, 0.01);
    expect_near(t, "spin", trial_spin(t, "b").y, 240 * DEGREE - 0.2 * GRAVITY * 0.3826 * 6 * 0.5, 0.05);
    text_free(&parts);
}

Test(rigid_bundles, a_slab_of_parts_that_lands_on_another_is_not_caught_by_its_seams) {
    Text floor = tiles(14, 9), slab = tiles(5, 9);
    TRIAL(t,
          "materials: [{name: default, static_friction: 0.1, dynamic_friction: 0.1}]\nstatic: [{parts: [%s]}]\n"
          "dynamic: [{name: b, parts: [%s], position: [-0.2, 0.2, 0], rotation: [0, 20, 0], velocity: [1, 0, "
          "0]}]",
          text_string(&floor), text_string(&slab));
    trial_run(t, 0.5);
    expect_vector(t, "velocity", trial_velocity(t, "b"), (DVec3){1 - 0.1 * GRAVITY * 0.5, 0, 0}, 0.01);
    text_free(&floor);
    text_free(&slab);
}

Test(rigid_bundles, a_corner_that_falls_on_a_seam_is_borne) {
    Text floor = tiles(4, 9);
    for (int shift = 0; shift < 3; shift++) {
        TRIAL(t,
              "static: [{parts: [%s]}]\ndynamic: [{name: b, position: [%g, 0.6, 0.03], convex: {points: [[0, "
              "0, 0],"
              " [0.05, 0.1, 0.05], [-0.05, 0.1, 0.05], [0.05, 0.1, -0.05], [-0.05, 0.1, -0.05]]}}]",
              text_string(&floor), 1e-4 * shift);
        double lowest = 9;
        while (trial_step(t, 0.6)) lowest = fmin(lowest, trial_position(t, "b").y);
        expect_near(t, "lowest place of the corner", lowest, 0.05, 0.002);
    }
    text_free(&floor);
}

Test(rigid_bundles, a_disc_of_parts_bears_a_weight_anywhere_near_its_rim) {
    Text parts = tiles(12, 0.6);
    for (int degrees = 0; degrees < 90; degrees += 20) {
        TRIAL(t,
              GROUND "dynamic:\n- {name: disc, parts: [%s], mass: 1, position: [0, 0.05, 0]}\n"
                     "- {name: weight, box: {size: [0.1, 0.1, 0.1]}, mass: 20, position: [%g, 0.15, %g]}",
              text_string(&parts), 0.53 * cos(degrees * DEGREE), 0.53 * sin(degrees * DEGREE));
        double tilt = 0;
        while (trial_step(t, 1)) tilt = fmax(tilt, trial_angle(t, "disc"));
        expect_below(t, "tilt", tilt, 0.003);
    }
    text_free(&parts);
}

// Its contacts have one normal, but do not lie in one plane.
Test(rigid_bundles, a_rocker_of_parts_does_not_sink_as_it_rolls) {
    Text parts = {0};
    for (int i = -20; i <= 20; i++)
        text_format(&parts, "{sphere: {radius: 0.1}, position: [%g, %g, 0]}, ", 2 * sin(i * 0.02),
                    -2 * cos(i * 0.02));
    TRIAL(t, GROUND "dynamic: [{name: b, parts: [%s], position: [0, 2.1, 0], angular_velocity: [0, 0, 60]}]",
          text_string(&parts));
    double lowest = 9;
    while (trial_step(t, 1)) lowest = fmin(lowest, trial_position(t, "b").y);
    expect_near(t, "lowest place of the arc's centre", lowest, 2.1, 0.001);
    text_free(&parts);
}
