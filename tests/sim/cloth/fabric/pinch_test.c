// Cloth with no room.
#include "sim/base/hash.h"
#include "tests/sim/cloth/fabric/crossings.h"
#include "tests/sim/cloth/fixtures.h"
#include "tests/support/assets.h"

COMMAND_SUITE(fabric_pinch);

enum { FRAMES = 5, THIGH_POINTS = 4, SKIN_POINTS = 10 };

// One skin: a level thigh, and a hand like a blunt octahedron that comes down, wipes through it and leaves.
static void write_skin(Text *text) {
    const Vec3 points[SKIN_POINTS] = {
        {-0.19F, 0, -0.19F}, {0.19F, 0, -0.19F}, {0.19F, 0, 0.19F}, {-0.19F, 0, 0.19F}, {0.08F, 0, 0},
        {-0.08F, 0, 0},      {0, 0.03F, 0},      {0, -0.03F, 0},    {0, 0, 0.08F},      {0, 0, -0.08F}};
    const Vec3 hand[FRAMES] = {
        {-0.1F, 0.2F, 0}, {-0.1F, 0.035F, 0}, {0, 0.01F, 0.01F}, {0.1F, 0.02F, 0}, {0.1F, 0.2F, 0}};
    Vec3 frames[FRAMES][SKIN_POINTS];
    for (int i = 0; i < FRAMES * SKIN_POINTS; i++)
        frames[i / SKIN_POINTS][i % SKIN_POINTS] = vec3_add(
            points[i % SKIN_POINTS], i % SKIN_POINTS < THIGH_POINTS ? (Vec3){0} : hand[i / SKIN_POINTS]);
    assets_save("skin.mdd", assets_mdd((const float *)frames, FRAMES, SKIN_POINTS, 1));
    text_add(text, "colliders: [{mesh: {vertices: [");
    for (int i = 0; i < SKIN_POINTS; i++)
        text_format(text, "[%g, %g, %g], ", (double)frames[0][i].x, (double)frames[0][i].y,
                    (double)frames[0][i].z);
    text_add(text,
             "], triangles: [[0, 2, 1], [0, 3, 2], [4, 6, 8], [6, 5, 8], [5, 7, 8], [7, 4, 8], [6, 4, 9], "
             "[5, 6, 9], [7, 5, 9], [4, 7, 9]]}, cache: {file: skin.mdd, fps: 10}}]");
}

// It lies on the thigh with a pleat, and its rims hang over the sides.
static Vec3 pleated(float across, float down) {
    float x = 0.6F * across - 0.3F, pleat = float_max(1 - fabsf(x) / 0.1F, 0);
    return (Vec3){x * 0.7F, 0.004F + 0.04F * pleat - (fabsf(x) > 0.29F ? 0.02F : 0), 0.4F * down - 0.2F};
}

Test(fabric_pinch, a_hand_that_passes_into_a_thigh_takes_no_cloth_along) {
    mesh_write("pleat.obj", (MeshPlan){24, 12, .shape = pleated});
    Text skin = {0};
    write_skin(&skin);
    TRIAL(trial, "cloth: [{mesh: {file: pleat.obj}, %s}]", text_string(&skin));
    text_free(&skin);
    double lowest = INFINITY;
    while (trial_step(trial, 0.45)) {
        ClothState state = cloth_state(trial, 0);
        for (uint32_t i = 0; i < state.vertex_count; i++) {
            DVec3 place = cloth_point(state, i);
            if (fmax(fabs(place.x), fabs(place.z)) < 0.15) lowest = fmin(lowest, place.y);
        }
        expect_near(trial, "unmet", world_report(trial->world)->solver.unmet.value, 0, 0);
    }
    expect_above(trial, "lowest vertex over the thigh", lowest, 0);
    expect_near(trial, "crossings", count_crossings(trial, true), 0, 0);
}

#define NETS                                                                                                   \
    "static: [{sphere: {radius: 0.15}, position: [0, -0.1, 0]}]\n"                                             \
    "x-net: &net {grid: {size: [0.7, 0.7], cells: [6, 6]}, " RIM "}\ncloth:\n"                                 \
    "- {<<: *net, name: a, " LEVEL "position: [0, 0.12, 0]}\n"                                                 \
    "- {<<: *net, name: b, rotation: [-90, 30, 0], position: [0, 0.14, 0], preset: %s}\n"

// The totals lack what the barriers hold, so energy is held only to that of the start.
static void expect_sound_crush(Trial *trial, double seconds) {
    double start = whole_energy(trial);
    while (trial_step(trial, seconds)) {
        const SolverReport *report = &world_report(trial->world)->solver;
        expect_below(trial, "residual", report->residual.value, 0.02);
        expect_below(trial, "overlap", report->overlap.value, 0.02);
        expect_near(trial, "unmet", report->unmet.value, 0, 0);
        expect_near(trial, "crossings", count_crossings(trial, true), 0, 0);
        expect_below(trial, "energy", whole_energy(trial), 1.001 * start);
    }
}

Test(fabric_pinch, a_heavy_block_that_is_spun_onto_two_nets_is_solved_to_the_tolerance) {
    TRIAL(trial,
          "rate: 24\n"
          "dynamic: [{box: {size: [0.2, 0.12, 0.19]}, position: [-0.013, 0.35, 0], rotation: [-90, 46, -67], "
          "velocity: [0, -2.3, 0], angular_velocity: [1400, 2050, 2000], mass: 650}]\n" NETS,
          "cotton");
    expect_sound_crush(trial, 0.5);
}

Test(fabric_pinch, random_crushes_make_no_energy_and_no_crossing) {
    const char *presets[] = {"silk", "cotton", "denim", "leather"};
    for (int seed = 0; seed < 12; seed++) {
        uint64_t random = hash_mix((uint64_t)seed);
        double values[5];
        for (size_t i = 0; i < COUNT_OF(values); i++) values[i] = random_between(&random, -1, 1);
        TRIAL(trial,
              "dynamic: [{%s, position: [0.01, 0.3, 0], rotation: [%g, 40, 20], velocity: [0, %g, 0], "
              "angular_velocity: [%g, 1500, %g], mass: %g}]\n" NETS,
              trial_solid(seed % 3, 0.15).text, 180 * values[0], 2 * values[1] - 4, 2000 * values[2],
              2000 * values[3], pow(10, 2 + values[4]), presets[seed % 4]);
        expect_sound_crush(trial, 0.2);
    }
}

// Its weight alone is more than the barriers of a few vertices of silk are made for.
Test(fabric_pinch, a_tonne_on_its_edge_topples_on_two_layers_as_on_the_ground) {
    const char *yaml = GROUND "dynamic: [{name: block, box: {size: [0.2, 0.2, 0.2]}, position: [0, %g, 0], "
                              "rotation: [3, 0, 35], mass: 1000}]\n%s";
    TRIAL(bare, yaml, 0.146, "");
    TRIAL(laid, yaml, 0.152,
          "x-rug: &rug {grid: {size: [0.7, 0.7], cells: [5, 5]}, preset: silk, friction: 1}\ncloth:\n"
          "- {<<: *rug, name: a, " LEVEL "position: [0, 0.002, 0]}\n"
          "- {<<: *rug, name: b, rotation: [-90, 30, 0], position: [0, 0.005, 0]}\n");
    trial_run(bare, 0.7);
    trial_run(laid, 0.7);
    expect_near(laid, "height", trial_position(laid, "block").y, trial_position(bare, "block").y, 0.007);
    expect_below(laid, "speed", trial_speed(laid, "block"), 0.05);
}

// To the first cloth the block is as good as animated, though the second could push it.
Test(fabric_pinch, a_body_gives_way_to_a_one_way_cloth_beside_one_that_could_push_it) {
    for (int kind = SOLID_SPHERE; kind <= SOLID_BOX; kind++) {
        TRIAL(trial,
              GROUND "dynamic: [{name: block, %s, position: [0.01, 0.2, 0.02], rotation: [20, 30, 40], "
                     "velocity: [0, -3, 0], mass: 5}]\n"
                     "cloth: [{name: a, grid: {size: [0.3, 0.3], cells: [3, 3]}, position: [0, 0.02, 0], " LEVEL
                     "two_way: false}, "
                     "{name: b, grid: {size: [0.1, 0.1], cells: [1, 1]}, " LEVEL "position: [0.22, 0.02, 0]}]",
              trial_solid(kind, 0.06).text);
        while (trial_step(trial, 0.2)) {
            expect_near(trial, "unmet", world_report(trial->world)->solver.unmet.value, 0, 0);
            expect_near(trial, "crossings of cloth", count_crossings(trial, false), 0, 0);
        }
    }
}

// Two of them touch along a line that their hinges hold already.
Test(fabric_pinch, hinged_rods_that_crush_cloth_together_make_no_energy) {
    TRIAL(trial, "x-rod: &rod {capsule: {radius: 0.01, length: 0.1}}\n"
                 "x-hinge: &hinge {anchor: [0.5, 0.1, 0], revolute: {axis: [0, 0, 1]}}\n"
                 "static: [{<<: *rod, position: [0, -0.05, 0]}]\ndynamic:\n"
                 "- {<<: *rod, name: a, position: [-0.01, 0.15, -0.029], rotation: [57.204, 46.581, 35.691], "
                 "velocity: [0, -3, 0], mass: 1}\n"
                 "- {<<: *rod, name: b, position: [0, 0.3, -0.049], rotation: [13.787, 86.59, -2.999], "
                 "velocity: [0, -20, 0], mass: 1000}\n"
                 "- {<<: *rod, name: c, position: [-0.044, 0.45, -0.006], rotation: [58.75, -22.96, 86.524], "
                 "velocity: [0, -80, 0], angular_velocity: [-15442.439, 2127.788, 19240.87], mass: 1}\n"
                 "joints: [{<<: *hinge, bodies: [world, a]}, {<<: *hinge, bodies: [world, b]}, {<<: *hinge, "
                 "bodies: [world, c]}]\n"
                 "cloth: [{grid: {size: [0.3, 0.3], cells: [3, 3]}, position: [0, 0.02, 0], rotation: [-90, "
                 "70.035, 0], thickness: 0}]");
    double start = whole_energy(trial);
    while (trial_step(trial, 0.05)) expect_below(trial, "energy", whole_energy(trial) / start, 1);
}
