// Phases, presets, tethers and damping, against what their settings mean.
#include "tests/sim/cloth/fixtures.h"

COMMAND_SUITE(cloth_stiffness);

// At the default frequencies.
#define ITERATION (1 / 300.0)
static double share_of(double setting) { return 1 - pow(1 - setting, 10 * ITERATION); }
// A lone constraint that takes this share of its error gives way by this much under its particle's weight.
static double sag_for(double share) { return GRAVITY * ITERATION * ITERATION * (1 / share - 1); }

// Two links of 1 m, side by side.
#define LINKS "{model: links, grid: {size: [1, 1], cells: [1, 1]}, pins: [{edge: top}], " CALM

static void expect_sag(Trial *trial, double sag, double tolerance) {
    trial_run(trial, 4);
    expect_near(trial, "sag", -0.5 - cloth_summary(trial).lowest, sag, tolerance);
}

Test(cloth_stiffness, a_link_sags_as_its_stiffness_says_at_any_rate) {
    const int rates[] = {24, 60, 144, 1000};
    for (size_t i = 0; i < COUNT_OF(rates); i++) {
        TRIAL(trial, "rate: %d\ncloth: [" LINKS "tethers: none, phases: {vertical: 0.2, shearing: 0}}]",
              rates[i]);
        expect_sag(trial, sag_for(share_of(0.2)), 0.0002);
    }
}

Test(cloth_stiffness, the_multiplier_softens_a_link_up_to_its_limit) {
    const char *yaml = "cloth: [" LINKS "tethers: none, phases: {shearing: 0, "
                       "vertical: {stiffness: %g, multiplier: %g, stretch_limit: %g}}}]";
    TRIAL(within, yaml, 0.5, 1e-6, 1.5);
    expect_sag(within, sag_for(share_of(0.5) * pow(1e-6, 10 * ITERATION)), 0.0002);
    TRIAL(beyond, yaml, 1.0, 0.0, 1.1);
    expect_sag(beyond, 0.1, 0.0005);
}

Test(cloth_stiffness, a_link_shortens_freely_to_its_compression_limit) {
    TRIAL(trial, "gravity: [0, 9.81, 0]\ncloth: [" LINKS
                 "phases: {shearing: 0, vertical: {multiplier: 0, compression_limit: 0.8}}}]");
    expect_sag(trial, -0.2, 0.0005);
}

Test(cloth_stiffness, tethers_have_a_scale_and_a_stiffness) {
    TRIAL(trial,
          "cloth: [" LINKS "tethers: {scale: 1.25, stiffness: 0.4}, phases: {vertical: 0, shearing: 0}}]");
    expect_sag(trial, 0.25 + sag_for(share_of(0.4)), 0.0001);
}

Test(cloth_stiffness, a_soft_sheet_hangs_alike_at_any_rate_and_as_a_mesh) {
    const char *yaml = "rate: %d\ncloth: [{%s, " CALM "pins: [{box: {min: [-1, 0.49, -1], max: [1, 1, 1]}}], "
                       "tethers: none, phases: {vertical: 0.5, shearing: 0, bending: 0}}]";
    const char *grid = "model: links, grid: {size: [1, 1], cells: [10, 10]}";
    mesh_write("sheet.obj", (MeshPlan){10, 10, .shape = mesh_square});
    TRIAL(usual, yaml, 60, grid);
    trial_run(usual, 4);
    double sag = -0.5 - cloth_summary(usual).lowest;
    expect_above(usual, "sag", sag, 0.3);
    TRIAL(fast, yaml, 500, grid);
    expect_sag(fast, sag, 0.003);
    TRIAL(mesh, yaml, 25, "model: links, mesh: {file: sheet.obj}");
    expect_sag(mesh, sag, 0.003);
}

Test(cloth_stiffness, stiffer_presets_droop_less) {
    const char *presets[] = {"silk", "cotton", "leather", "chainmail"};
    double lowest = -1;
    for (size_t i = 0; i < COUNT_OF(presets); i++) {
        TRIAL(trial,
              "cloth: [{model: links, grid: {size: [0.2, 0.2], cells: [4, 4]}, " LEVEL CALM
              "preset: %s, pins: [{box: {min: [-1, 0.04, -1], max: [1, 1, 1]}}]}]",
              presets[i]);
        trial_run(trial, 3);
        expect_above(trial, "hem", cloth_summary(trial).lowest, lowest + 0.002);
        lowest = cloth_summary(trial).lowest;
    }
}

Test(cloth_stiffness, damping_takes_its_share_along_the_cloths_own_axes) {
    TRIAL(trial, WEIGHTLESS "cloth: [" LINK_SHEET LEVEL "velocity: [1, 1, 1], damping: [0, 0.1, 0.2]}]");
    trial_run(trial, 0.5);
    expect_vector(trial, "velocity", dvec3_from(cloth_summary(trial).velocity),
                  (DVec3){1, pow(0.8, 5), pow(0.9, 5)}, 0.001);
}

// Three quarters of a turn of radius 0.3 m.
static Vec3 curl(float across, float down) {
    float angle = down * 270 * (float)DEGREE;
    return (Vec3){0.2F * across, -0.3F * sinf(angle), 0.3F * cosf(angle)};
}

Test(cloth_stiffness, geodesic_tethers_let_a_curl_hang_straight) {
    const char *yaml = "cloth: [{model: links, mesh: {file: curl.obj}, " CALM
                       "tethers: %s, phases: {bending: 0}, pins: [{vertices: [0, 1, 2, 3, 4]}]}]";
    mesh_write("curl.obj", (MeshPlan){4, 40, .shape = curl});
    TRIAL(geodesic, yaml, "geodesic");
    trial_run(geodesic, 4);
    expect_near(geodesic, "length", -cloth_summary(geodesic).lowest, 0.3 * 270 * DEGREE, 0.002);
    TRIAL(euclidean, yaml, "euclidean");
    trial_run(euclidean, 4);
    expect_near(euclidean, "length", -cloth_summary(euclidean).lowest, 0.6, 0.005);
}

Test(cloth_stiffness, tethers_to_a_rim_do_not_part_the_middle) {
    TRIAL(trial, "cloth: [{model: links, grid: {size: [1, 1], cells: [30, 30]}, " LEVEL CALM RIM "}]");
    trial_run(trial, 1.5);
    expect_below(trial, "strain", cloth_summary(trial).max_strain, 0.03);
}

Test(cloth_stiffness, pins_that_part_stretch_the_cloth_evenly) {
    TRIAL(trial, WEIGHTLESS
          "kinematic: [{name: hand, sphere: {radius: 0.1}, position: [0, 5, 0], velocity: [0.2, 0, 0]}]\n"
          "cloth: [" LINK_SHEET CALM "pins: [{edge: left}, {edge: right, body: hand}]}]");
    trial_run(trial, 1);
    expect_near(trial, "middle", cloth_vertex(trial, SHEET_MIDDLE).x, 0.1, 0.02);
}
