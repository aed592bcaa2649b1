// Fabric against cloth and bodies: nothing crosses, by a count of all pairs; gaps; friction; and untangling.
#include "sim/base/hash.h"
#include "sim/geometry/tessellation.h"
#include "tests/sim/cloth/fixtures.h"

COMMAND_SUITE(fabric_contact);

typedef struct Face {
    DVec3 corners[3];
} Face;

typedef ARRAY(Face) FaceArray;

static double volume(DVec3 a, DVec3 b, DVec3 c, DVec3 d) {
    return dvec3_dot(dvec3_cross(dvec3_sub(b, a), dvec3_sub(c, a)), dvec3_sub(d, a));
}

static bool pierces(DVec3 from, DVec3 to, const DVec3 *face) {
    int turns = 0;
    for (int k = 0; k < 3; k++)
        if (dvec3_equal(face[k], from) || dvec3_equal(face[k], to)) return false;
    if (volume(face[0], face[1], face[2], from) * volume(face[0], face[1], face[2], to) > -1e-24) return false;
    for (int k = 0; k < 3; k++) turns += volume(from, to, face[k], face[(k + 1) % 3]) > 0;
    return turns % 3 == 0;
}

// A round shape's triangles lie inside it.
static void add_parts(Trial *trial, FaceArray *faces) {
    const Scene *scene = &trial->scenario.scene;
    Tessellation mesh = {0};
    for (const ScenePart *part = scene->parts.items; part < scene->parts.items + scene->parts.count; part++) {
        WorldPose pose = world_pose_mul(world_body(trial->world, part->body).pose, part->pose);
        cr_assert(tessellate_geometry(&mesh, &scene->geometries.items[part->geometry],
                                      (TessellateOptions){.segments = 8, .plane_half_size = 9}));
        for (size_t i = 0; i < mesh.triangles.count; i++) {
            Face face;
            for (int k = 0; k < 3; k++)
                face.corners[k] =
                    world_pose_apply(pose, mesh.positions.items[mesh.triangles.items[i].corners[k]]);
            cr_assert(ARRAY_PUSH(*faces, face));
        }
    }
    tessellation_free(&mesh);
}

// Every side of every triangle of cloth against every triangle, and the bodies' against the cloth's.
static int count_crossings(Trial *trial, bool with_bodies) {
    const Scene *scene = &trial->scenario.scene;
    FaceArray faces = {0};
    for (uint32_t cloth = 0; cloth < scene->cloths.count; cloth++) {
        const ClothSurface *surface = &scene->surfaces.items[scene->cloths.items[cloth].surface];
        ClothState state = cloth_state(trial, cloth);
        for (uint32_t face = 0; face < surface->face_count; face++)
            for (uint32_t first = surface->face_starts[face], i = first + 2; i < surface->face_starts[face + 1];
                 i++)
                cr_assert(ARRAY_PUSH(faces, (Face){{cloth_point(state, surface->corners[first]),
                                                    cloth_point(state, surface->corners[i - 1]),
                                                    cloth_point(state, surface->corners[i])}}));
    }
    size_t of_cloth = faces.count;
    if (with_bodies) add_parts(trial, &faces);
    int count = 0;
    for (size_t a = 0; a < faces.count; a++)
        for (size_t b = 0; b < (a < of_cloth ? faces.count : of_cloth); b++)
            for (int k = 0; k < 3; k++)
                count += pierces(faces.items[a].corners[k], faces.items[a].corners[(k + 1) % 3],
                                 faces.items[b].corners);
    ARRAY_FREE(faces);
    return count;
}

static void add_vector(Text *text, const char *key, DVec3 value) {
    text_format(text, "%s: [%g, %g, %g], ", key, value.x, value.y, value.z);
}

static DVec3 random_vector(uint64_t *random, double size) {
    double x = random_between(random, -size, size), y = random_between(random, -size, size);
    return (DVec3){x, y, random_between(random, -size, size)};
}

// Three cloths, from three sides, fly at a shape and at each other.
static void write_throw(Text *text, uint64_t random) {
    const char *presets[] = {"silk", "cotton", "jersey", "denim"};
    double speed = pow(60, random_between(&random, 0.2, 1));
    int kind = (int)(random_next(&random) % SOLID_KINDS);
    bool moves = random_next(&random) % 2;
    text_format(text, "rate: %d\n%s: [{%s, ", (int)(12 * speed + 20), moves ? "kinematic" : "static",
                trial_solid(kind, random_between(&random, 0.03, 0.25)).text);
    if (moves) add_vector(text, "angular_velocity", random_vector(&random, 60 * speed));
    add_vector(text, "rotation", random_vector(&random, 180));
    text_add(text, "}]\ncloth:\n");
    for (int i = 0; i < 3; i++) {
        DVec3 place =
            dvec3_add((DVec3){0.55 * cos(2.1 * i), 0, 0.55 * sin(2.1 * i)}, random_vector(&random, 0.04));
        int columns = 2 + (int)(random_next(&random) % 5), rows = 2 + (int)(random_next(&random) % 5);
        text_format(text, "- {grid: {size: [0.35, 0.35], cells: [%d, %d]}, preset: %s, ", columns, rows,
                    presets[random_next(&random) % 4]);
        add_vector(text, "position", place);
        add_vector(text, "rotation", random_vector(&random, 180));
        add_vector(text, "velocity", dvec3_scale(place, -speed * random_between(&random, 1.5, 2)));
        text_format(text, "friction: %g}\n", random_between(&random, 0, 1));
    }
}

// THROWS asks for more of them.
Test(fabric_contact, random_cloths_thrown_at_shapes_and_each_other_never_cross) {
    const char *asked = getenv("THROWS");
    int throws = asked ? (int)strtol(asked, NULL, 10) : 16;
    for (int seed = 0; seed < throws; seed++) {
        Text text = {0};
        write_throw(&text, hash_mix((uint64_t)seed));
        TRIAL(trial, WEIGHTLESS "%s", text_string(&text));
        int most = 0;
        while (!most && trial_step(trial, 16 / trial->scenario.scene.rate)) most = count_crossings(trial, true);
        expect_near(trial, "crossings", most, 0, 0);
        text_free(&text);
    }
}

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
    const int kinds[] = {SOLID_SPHERE, SOLID_MESH};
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

// It lands so hard that its edges come through, and the cloth must lift it off the floor again.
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
