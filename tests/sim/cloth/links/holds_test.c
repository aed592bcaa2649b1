// What carries and bounds a cloth: pins, places, guides and attached frames.
#include "tests/sim/cloth/fixtures.h"
#include "tests/support/assets.h"

COMMAND_SUITE(cloth_holds);

#define CARRIER "kinematic: [{name: carrier, sphere: {radius: 0.1}, position: [0, 2, 0], "

static DVec3 rest_place(uint32_t vertex) {
    uint32_t row = vertex / 11;
    return dvec3_from(mesh_square((float)(vertex % 11) / 10, (float)row / 10));
}

// From 0 along the top to 1 along the hem.
static void write_ramp(const char *path) {
    Text text = {0};
    for (uint32_t vertex = 0; vertex < SHEET_VERTICES; vertex++)
        text_format(&text, "%g\n", 0.5 - rest_place(vertex).y);
    command_write(path, text_string(&text));
    text_free(&text);
}

Test(cloth_holds, pins_follow_a_body_and_keep_its_speed_when_released) {
    TRIAL(
        trial, WEIGHTLESS CARRIER
        "velocity: [0, 2, 0]}]\n"
        "cloth: [" LINK_SHEET
        "velocity: [0, 2, 0], damping: 0, pins: [{name: grip, edge: top, body: carrier}]}]\n"
        "timeline: [{at: 0.5, target: sheet, release: grip}, {at: 0.5, target: carrier, velocity: [9, 0, 0]}]");
    trial_run(trial, 0.5);
    expect_vector(trial, "pin", cloth_vertex(trial, TOP_MIDDLE), (DVec3){0, 1.5, 0}, 1e-5);
    trial_run(trial, 1);
    expect_vector(trial, "released pin", cloth_vertex(trial, TOP_MIDDLE), (DVec3){0, 2.5, 0}, 0.005);
}

// The links have no stiffness, so only tethers can hold the hem.
Test(cloth_holds, tethers_follow_the_pins_of_the_timeline) {
    TRIAL(trial, "cloth: [" LINK_SHEET CALM "phases: {vertical: 0, shearing: 0, bending: 0}, "
                 "pins: [{name: top, edge: top}, {name: hem, edge: bottom, active: false}]}]\n"
                 "timeline: [{at: 1, target: sheet, release: top}, {at: 1, target: sheet, pin: hem, position: "
                 "[0, -0.4, 0]}]");
    trial_run(trial, 1);
    expect_near(trial, "hem", cloth_summary(trial).lowest, -0.5, 1e-4);
    trial_run(trial, 3);
    expect_vector(trial, "new pin", cloth_vertex(trial, HEM_MIDDLE), (DVec3){0, -0.4, 0}, 1e-5);
    expect_near(trial, "old pin", cloth_vertex(trial, TOP_MIDDLE).y, -1.4, 0.001);
}

Test(cloth_holds, maps_scale_the_max_distance_and_the_backstop) {
    write_ramp("ramp.txt");
    TRIAL(bounded, "cloth: [" LINK_SHEET LEVEL CALM "max_distance: {value: 0.4, bias: -0.1, map: ramp.txt}}]");
    TRIAL(stopped, "cloth: [" LINK_SHEET LEVEL CALM
                   "backstop: {distance: 0.1, radius: 5, map: ramp.txt}, max_distance: 0.3}]");
    trial_run(bounded, 2);
    trial_run(stopped, 2);
    for (uint32_t vertex = TOP_MIDDLE; vertex < SHEET_VERTICES; vertex += 22) {
        double ramp = 0.5 - rest_place(vertex).y;
        expect_near(bounded, "distance",
                    distance_between(cloth_vertex(bounded, vertex), (DVec3){0, 0, ramp - 0.5}),
                    fmax(0.4 * ramp - 0.1, 0), 0.001);
        expect_near(stopped, "height", cloth_vertex(stopped, vertex).y, -0.1 * ramp, 0.001);
    }
}

Test(cloth_holds, a_density_map_moves_the_centre_of_mass) {
    write_ramp("ramp.txt");
    TRIAL(trial, "cloth: [" LINK_SHEET "density_map: ramp.txt}]");
    expect_near(trial, "centre", cloth_summary(trial).center.y, 0.5 - 2 / 3.0, 0.004);
}

Test(cloth_holds, pins_and_limits_follow_a_guide_from_its_first_frame) {
    Vec3 frames[2][SHEET_VERTICES];
    for (uint32_t i = 0; i < 2 * SHEET_VERTICES; i++)
        frames[i / SHEET_VERTICES][i % SHEET_VERTICES] =
            vec3_add(vec3_from(rest_place(i % SHEET_VERTICES)), (Vec3){0, 0, i < SHEET_VERTICES ? 1 : 3});
    assets_save("guide.pc2", assets_pc2((const float *)frames, 2, SHEET_VERTICES));
    TRIAL(trial, "cloth: [" LINK_SHEET CALM
                 "guide: {file: guide.pc2, fps: 1}, max_distance: 0.05, pins: [{edge: top}]}]");
    expect_near(trial, "start", cloth_summary(trial).center.z, 1, 1e-5);
    trial_run(trial, 0.25);
    expect_vector(trial, "pin", cloth_vertex(trial, TOP_MIDDLE), (DVec3){0, 0.5, 1.5}, 1e-5);
    expect_near(trial, "hem", distance_between(cloth_vertex(trial, HEM_MIDDLE), (DVec3){0, -0.5, 1.5}), 0.05,
                1e-4);
    trial_run(trial, 1.5);
    expect_near(trial, "pin after the last frame", cloth_vertex(trial, TOP_MIDDLE).z, 3, 1e-5);
}

Test(cloth_holds, linear_inertia_is_the_share_of_a_start_that_the_cloth_is_left_behind_by) {
    for (int tenths = 0; tenths <= 10; tenths += 5) {
        TRIAL(trial,
              WEIGHTLESS CARRIER "velocity: [0, 0, 2]}]\n"
                                 "cloth: [" LINK_SHEET
                                 "damping: 0, attach: {body: carrier, inertia: {linear: %g}}}]",
              tenths / 10.0);
        trial_run(trial, 1);
        expect_near(trial, "travel", cloth_summary(trial).center.z, 2 * (1 - tenths / 10.0), 0.002);
    }
}

// A short tab hangs 2 m from the axis of a carousel.
Test(cloth_holds, centrifugal_inertia_scales_the_lean_on_a_carousel) {
    for (int tenths = 0; tenths <= 10; tenths += 5) {
        TRIAL(trial,
              CARRIER
              "angular_velocity: [0, 90, 0]}]\n"
              "cloth: [{model: links, grid: {size: [0.1, 0.1], cells: [1, 1]}, position: [0, 0, 2], " CALM
              "pins: [{edge: top}], attach: {body: carrier, inertia: {centrifugal: %g}}}]",
              tenths / 10.0);
        trial_run(trial, 4);
        DVec3 pin = cloth_vertex(trial, 0), hem = cloth_vertex(trial, 2);
        expect_near(trial, "slope", (hem.z - pin.z) / (pin.y - hem.y),
                    tenths / 10.0 * pow(90 * DEGREE, 2) * hem.z / GRAVITY, 0.005);
    }
}

Test(cloth_holds, with_no_inertia_a_loose_cloth_turns_with_its_frame) {
    TRIAL(trial, WEIGHTLESS CARRIER "angular_velocity: [0, 90, 0]}]\n"
                                    "cloth: [" LINK_SHEET "position: [1, 0, 0], damping: 0, "
                                    "attach: {body: carrier, inertia: {angular: 0, centrifugal: 0}}}]");
    trial_run(trial, 1);
    expect_vector(trial, "centre", cloth_summary(trial).center, (DVec3){0, 0, -1}, 0.01);
}

Test(cloth_holds, a_teleport_is_felt_only_on_request) {
    const char *yaml =
        CARRIER "}]\ncloth: [" LINK_SHEET "attach: carrier, pins: [{edge: top}]}]\n"
                "timeline: [{at: 0.1, target: carrier, teleport: {position: [0, 2, %g]}, keep_inertia: %s}]";
    TRIAL(carried, yaml, 500.0, "false");
    trial_run(carried, 0.2);
    expect_vector(carried, "hem", cloth_vertex(carried, HEM_MIDDLE), (DVec3){0, -0.5, 500}, 1e-4);
    TRIAL(dragged, yaml, 0.5, "true");
    trial_run(dragged, 7 / 60.0);
    expect_near(dragged, "pin", cloth_vertex(dragged, TOP_MIDDLE).z, 0.5, 1e-5);
    expect_below(dragged, "hem", cloth_vertex(dragged, HEM_MIDDLE).z, 0.1);
}
