// Fabric against cloth and bodies: nothing crosses; gaps; friction; and untangling.
#include "tests/sim/cloth/fabric/crossings.h"
#include "tests/sim/cloth/fixtures.h"

COMMAND_SUITE(fabric_contact);

#define SQUARE "vertices: [[-9, 0, -9], [9, 0, -9], [9, 0, 9], [-9, 0, 9]], triangles: [[0, 2, 1], [0, 3, 2]]"
#define SMALL "{grid: {size: [0.4, 0.4], cells: [4, 4]}, "

// Each has its top at y = 0.
static const char *const FLOORS[] = {
    "plane: {}",
    "box: {size: [18, 0.01, 18]}, position: [0, -0.005, 0]",
    "cylinder: {radius: 9, length: 0.01}, position: [0, -0.005, 0]",
    ("mesh: {" SQUARE "}"),
    "heightfield: {heights: [[0, 0, 0], [0, 0, 0], [0, 0, 0]], size: [18, 18]}",
};

Test(fabric_contact, no_floor_is_passed_at_200_metres_a_second) {
    for (size_t i = 0; i < COUNT_OF(FLOORS); i++) {
        TRIAL(trial,
              "static: [{%s}]\ncloth: [" SMALL
              "position: [0, 2, 0], rotation: [-80, 10, 0], velocity: [0, -200, 0]}]",
              FLOORS[i]);
        while (trial_step(trial, 0.1)) expect_above(trial, "lowest vertex", cloth_summary(trial).lowest, 0);
    }
}

// On a slope of 3 in 4, from the very surface of the floor.
Test(fabric_contact, friction_follows_coulombs_law_on_every_floor) {
    const double frictions[] = {0, 0.4, 1};
    for (size_t i = 0; i < COUNT_OF(FLOORS) * COUNT_OF(frictions); i++) {
        double friction = frictions[i % COUNT_OF(frictions)];
        TRIAL(trial, "gravity: [6, -8, 0]\nstatic: [{%s}]\ncloth: [" SMALL LEVEL "friction: %g}]",
              FLOORS[i / COUNT_OF(frictions)], friction);
        trial_run(trial, 0.25);
        double speed = cloth_summary(trial).velocity.x;
        trial_run(trial, 0.5);
        expect_near(trial, "acceleration", 4 * (cloth_summary(trial).velocity.x - speed),
                    fmax(6 - 8 * friction, 0), 0.05);
        expect_near(trial, "height", cloth_summary(trial).lowest, 0.002, 0.0002);
    }
}

Test(fabric_contact, materials_and_rules_give_the_friction) {
    const char *rules[] = {"", "{between: [floor, s], dynamic_friction: 0.5}",
                           "{between: [floor, s], ignore: true}"};
    const DVec3 accelerations[] = {{6 - 8 * 0.2, 0, 0}, {6 - 8 * 0.5, 0, 0}, {6, -8, 0}};
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        TRIAL(trial,
              "gravity: [6, -8, 0]\nmaterials: [{name: ice, dynamic_friction: 0.1}, {name: satin, "
              "dynamic_friction: 0.3}]\n"
              "static: [{name: floor, plane: {}, material: ice}]\ncontact_rules: [%s]\n"
              "cloth: [" SMALL LEVEL "name: s, position: [0, 0.002, 0], material: satin}]",
              rules[i]);
        trial_run(trial, 0.5);
        expect_vector(trial, "velocity", dvec3_from(cloth_summary(trial).velocity),
                      dvec3_scale(accelerations[i], 0.5), 0.02);
    }
}

Test(fabric_contact, heavy_cloth_hangs_over_a_rod_that_is_within_a_cell_of_its_pins) {
    TRIAL(
        trial,
        "static: [{capsule: {radius: 0.004, length: 2}, rotation: [0, 0, 90], position: [0, -0.01, -0.475]}]\n"
        "cloth: [" SHEET LEVEL "preset: chainmail, pins: [{edge: top}]}]");
    int most = 0;
    while (!most && trial_step(trial, 0.8)) most = count_crossings(trial, true);
    expect_near(trial, "crossings", most, 0, 0);
}

Test(fabric_contact, layers_with_a_tiny_distance_still_meet) {
    TRIAL(trial, "cloth_collision: {distance: 1e-6}\ncloth:\n- " SHEET LEVEL RIM "}\n"
                 "- " SMALL LEVEL "position: [0.01, 0.01, 0.02]}");
    trial_run(trial, 0.25);
    for (uint32_t i = 0; i < 2; i++) expect_above(trial, "lowest", world_cloth(trial->world, i).lowest, -0.1);
}

Test(fabric_contact, a_max_distance_holds_with_no_speed_of_depenetration) {
    TRIAL(trial,
          "solver: {max_depenetration_velocity: 0}\ncloth: [" SMALL LEVEL "max_distance: {value: 0.01}}]");
    trial_run(trial, 1);
    expect_near(trial, "height", cloth_summary(trial).lowest, -0.01, 0.001);
}

Test(fabric_contact, layers_lie_their_gap_apart_and_hold_by_friction_whatever_their_cells) {
    for (int cells = 2; cells < 30; cells *= 5) {
        TRIAL(trial,
              "gravity: [3, -9, 0]\ncloth:\n- {name: rag, grid: {size: [0.1, 0.1], cells: [%d, %d]}, " LEVEL
              "position: [0, 0.003, 0]}\n"
              "- " SHEET LEVEL "max_distance: 0}",
              cells, cells);
        trial_run(trial, 0.3);
        expect_near(trial, "gap", cloth_summary(trial).lowest, 0.003, 0.0003);
        expect_near(trial, "slide", cloth_summary(trial).center.x, 0, 0.0005);
    }
}

Test(fabric_contact, cloths_that_meet_keep_their_momentum) {
    TRIAL(trial, WEIGHTLESS
          "cloth:\n- " SHEET "density: 0.1, velocity: [0, 0, 2]}\n"
          "- {name: target, grid: {size: [1, 1], cells: [7, 7]}, position: [0.2, 0, 0.1], density: 0.3}");
    trial_run(trial, 0.3);
    expect_above(trial, "speed of the target", world_cloth(trial->world, 1).velocity.z, 0.3);
    expect_near(trial, "momentum", world_frame(trial->world)->totals.momentum.z, 0.2, 0.002);
}

Test(fabric_contact, a_shot_of_any_shape_takes_the_cloth_with_it) {
    for (int kind = 0; kind < SOLID_KINDS; kind++) {
        TRIAL(trial,
              WEIGHTLESS "kinematic: [{name: shot, %s, position: [0.03, -0.3, 0.04], velocity: [0, 30, 0]}]\n"
                         "cloth: [" SHEET LEVEL "friction: 1}]",
              trial_solid(kind, 0.02).text);
        trial_run(trial, 2 / 60.0);
        expect_above(trial, "lead of the cloth", cloth_summary(trial).highest - trial_position(trial, "shot").y,
                     0);
    }
}

Test(fabric_contact, cloth_comes_out_of_a_pinch_between_solids_or_meshes) {
    const int kinds[] = {SOLID_SPHERE, SOLID_BOX, SOLID_MESH};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        const char *path =
            "path: {keys: [{time: 0, position: [0, 0, %s0.16]}, {time: 0.2, position: [0, 0, %s0.135]}, "
            "{time: 0.4, position: [0, 0, %s0.135]}, {time: 0.6, position: [0, 0, %s0.3]}]}";
        TRIAL(trial, "kinematic: [{%s, %s}, {%s, %s}]\ncloth: [" SHEET CALM "pins: [{edge: top}]}]",
              trial_solid(kinds[i], 0.3).text, command_format(path, "", "", "", ""),
              trial_solid(kinds[i], 0.3).text, command_format(path, "-", "-", "-", "-"));
        while (trial_step(trial, 1.2)) expect_below(trial, "strain", cloth_summary(trial).max_strain, 0.08);
        expect_near(trial, "crossings", count_crossings(trial, true), 0, 0);
        expect_near(trial, "middle", cloth_vertex(trial, SHEET_MIDDLE).z, 0, 0.05);
    }
}

Test(fabric_contact, what_starts_crossed_is_named_and_comes_apart) {
    const char *places[] = {"position: [0.011, 0.013, 0.17], rotation: [0, 90, 0]",
                            "position: [0.63, 0.013, 0.01], rotation: [80, 0, 0]"};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        const char *yaml = command_format(
            WEIGHTLESS "cloth:\n- " SHEET CALM RIM "}\n- " SMALL CALM "name: patch, %s}\n", places[i]);
        command_write("crossed.yaml", command_format("steps: 1\n%s", yaml));
        cr_expect(
            strstr(command_run(0, "topple validate crossed.yaml").err, "'patch' and 'sheet' start crossed"));
        TRIAL(trial, "%s", yaml);
        expect_above(trial, "crossings at first", count_crossings(trial, false), 1);
        trial_run(trial, 1);
        expect_near(trial, "crossings", count_crossings(trial, false), 0, 0);
    }
}

Test(fabric_contact, threads_and_bystanders_change_no_bit) {
    const char *yaml =
        "steps: 8\n" GROUND "dynamic: [{sphere: {radius: 0.1}, position: [0, 0.1, 0], mass: 0.1}]\ncloth:\n"
        "- {name: a, grid: {size: [0.6, 0.6], cells: [24, 24]}, position: [0, 0.25, 0], rotation: [-80, 0, 0], "
        "velocity: [0, -2, 0]}\n"
        "- " SMALL LEVEL "name: b, position: [0, 0.33, 0], velocity: [0, -3, 0]}\n%s";
    command_write("s.yaml", command_format(yaml, ""));
    const char *hash =
        command_member(command_run(0, "topple run s.yaml --no-output --json --threads 1").out, "hash");
    cr_expect_str_eq(
        hash, command_member(command_run(0, "topple run s.yaml --no-output --json --threads 3").out, "hash"));
    TRIAL(alone, "%s", command_format(yaml + strlen("steps: 8\n"), ""));
    TRIAL(
        watched, "%s",
        command_format(yaml + strlen("steps: 8\n"), "- " SHEET "position: [9, 0.5, 0], velocity: [0, -9, 1]}"));
    trial_run(alone, 8 / 60.0);
    trial_run(watched, 8 / 60.0);
    expect_vector(watched, "centre", cloth_summary(watched).center, cloth_summary(alone).center, 0);
}

Test(fabric_contact, cloths_that_start_in_one_plane_part_without_crossing) {
    TRIAL(trial, WEIGHTLESS "cloth: [" SMALL CALM "name: a}, " SMALL CALM "name: b, rotation: [0, 0, 20]}]");
    trial_run(trial, 0.5);
    expect_near(trial, "crossings", count_crossings(trial, false), 0, 0);
    expect_above(trial, "gap", fabs(cloth_summary(trial).center.z - world_cloth(trial->world, 1).center.z),
                 0.002);
}

Test(fabric_contact, a_crate_presses_no_rug_through_the_floor_and_is_borne_by_it) {
    for (size_t i = 0; i < COUNT_OF(FLOORS); i += 3) {
        TRIAL(trial,
              "static: [{%s}]\ndynamic: [{box: {size: [0.25, 0.25, 0.25]}, mass: 10, position: [0, 0.25, 0]}]\n"
              "cloth: [" SMALL LEVEL "position: [0, 0.002, 0]}]",
              FLOORS[i]);
        while (trial_step(trial, 0.8)) expect_above(trial, "lowest vertex", cloth_summary(trial).lowest, 0);
        expect_near(trial, "crossings", count_crossings(trial, true), 0, 0);
    }
}

Test(fabric_contact, a_falling_crate_shows_through_neither_a_net_nor_a_rug) {
    const char *supports[] = {"cloth: [" SHEET LEVEL RIM "}]",
                              GROUND "cloth: [" SMALL LEVEL "position: [0, 0.002, 0]}]"};
    const double masses[] = {5, 300};
    for (size_t i = 0; i < COUNT_OF(supports) * COUNT_OF(masses); i++) {
        TRIAL(trial,
              "dynamic: [{box: {size: [0.25, 0.25, 0.25]}, mass: %g, position: [0.02, 0.25, 0.01], rotation: "
              "[30, 20, 40], "
              "velocity: [0, -4, 0]}]\n%s",
              masses[i / 2], supports[i % 2]);
        double start = trial_energy(trial);
        int most = 0;
        while (!most && trial_step(trial, 0.2)) most = count_crossings(trial, true);
        expect_near(trial, "crossings", most, 0, 0);
        expect_below(trial, "energy", trial_energy(trial), start);
    }
}

Test(fabric_contact, a_wholly_pinned_cloth_bears_a_body) {
    TRIAL(trial, "dynamic: [{name: ball, sphere: {radius: 0.1}, position: [0.01, 0.2, 0.02], mass: 1}]\n"
                 "cloth: [" SMALL LEVEL "max_distance: 0}]");
    trial_run(trial, 0.5);
    expect_near(trial, "height", trial_position(trial, "ball").y, 0.101, 0.002);
}

// The ball is so large that only vertices meet it.
Test(fabric_contact, no_edge_cuts_into_a_ball_under_a_heavy_load) {
    TRIAL(trial, "gravity: [0, -3e4, 0]\nstatic: [{sphere: {radius: 1}, position: [0, -1.002, 0]}]\n"
                 "cloth: [{grid: {size: [0.08, 0.08], cells: [2, 2]}, " LEVEL "preset: chainmail}]");
    while (trial_step(trial, 0.05)) {
        DVec3 middle = dvec3_scale(dvec3_add(cloth_vertex(trial, 0), cloth_vertex(trial, 4)), 0.5);
        expect_above(trial, "distance from the centre", distance_between(middle, (DVec3){0, -1.002, 0}), 1);
    }
}

Test(fabric_contact, cloth_that_starts_inside_a_table_rises_out_of_it) {
    for (int kind = SOLID_SPHERE; kind <= SOLID_CYLINDER; kind++) {
        TRIAL(trial, "static: [{%s}]\ncloth: [" SHEET LEVEL CALM "position: [0.01, 0.2, 0.02]}]",
              trial_solid(kind, 0.5).text);
        trial_run(trial, 0.6);
        expect_near(trial, "crossings", count_crossings(trial, true), 0, 0);
        expect_above(trial, "middle", cloth_vertex(trial, SHEET_MIDDLE).y, 0.24);
    }
}

Test(fabric_contact, contact_between_layers_can_be_turned_off) {
    TRIAL(two, "cloth_collision: off\ncloth:\n- " SMALL LEVEL
               "name: a, position: [0, 0.01, 0]}\n- " SHEET LEVEL RIM "}");
    trial_run(two, 0.2);
    expect_near(two, "height", cloth_summary(two).center.y, 0.01 - GRAVITY * 0.02, 0.001);
    command_write(
        "fold.obj",
        "v 0 0 0\nv 1 0 0\nv 0 0 1\nv 0.1 0.01 0.1\nv 0.5 0.01 0.1\nv 0.1 0.01 0.5\nf 1 2 3\nf 4 5 6\n");
    TRIAL(one, "cloth: [{mesh: {file: fold.obj}, self_collision: off, pins: [{vertices: [0, 1, 2]}]}]");
    trial_run(one, 0.2);
    expect_near(one, "height", cloth_vertex(one, 3).y, 0.01 - GRAVITY * 0.02, 0.001);
}
