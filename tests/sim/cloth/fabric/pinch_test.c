// Cloth with no room.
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

Test(fabric_pinch, a_pair_that_cannot_be_proved_apart_is_reported) {
    command_write(
        "s.yaml",
        "rate: 24\nduration: 0.25\nstatic: [{sphere: {radius: 0.15}, position: [0, -0.1, 0]}]\n"
        "dynamic: [{box: {size: [0.2, 0.12, 0.19]}, position: [-0.013, 0.35, 0], rotation: [-90, 46, -67], "
        "velocity: [0, -2.3, 0], angular_velocity: [1400, 2050, 2000], mass: 650}]\n"
        "x-net: &net {grid: {size: [0.7, 0.7], cells: [6, 6]}, " RIM "}\ncloth:\n"
        "- {<<: *net, name: a, " LEVEL "position: [0, 0.12, 0]}\n"
        "- {<<: *net, name: b, rotation: [-90, 30, 0], position: [0, 0.14, 0]}\n");
    assert_has(command_run(0, "topple run s.yaml").err, "warning: fabric may have passed through");
    assert_has(command_run(0, "topple dump s.traj --table solver").out, ",1,,,,,,,\n");
}
