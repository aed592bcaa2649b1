// Floors made of pieces must be as smooth as one piece.
#include "tests/support/trial.h"

// Slides each solid 6 m without friction, a little askew.
static void slide_over(const char *floor, double size) {
    for (int kind = 0; kind < SOLID_KINDS; kind++) {
        TRIAL(t,
              SLIPPERY "static:\n%s\ndynamic: [{name: b, %s, position: [-3, %g, -0.4], rotation: [%d, 20, 0], "
                       "velocity: [8, 0, 1]}]",
              floor, trial_solid(kind, size).text, (kind == SOLID_CAPSULE ? 0.4 : 0.5) * size,
              kind == SOLID_CAPSULE ? 90 : 0);
        double start = trial_position(t, "b").y, hop = 0;
        while (trial_step(t, 0.75)) hop = fmax(hop, fabs(trial_position(t, "b").y - start));
        expect_vector(t, "velocity", trial_velocity(t, "b"), (DVec3){8, 0, 1}, 0.05);
        expect_near(t, "largest hop", hop, 0, 0.003);
    }
}

Test(hard_seam, over_tiled_boxes) {
    slide_over("- {box: {size: [0.5, 0.2, 0.5]}, position: [-3.5, -0.1, -1], repeat: {count: [15, 1, 5], "
               "spacing: 0.5}}",
               0.3);
}

Test(hard_seam, over_tiled_hulls) {
    slide_over("- {convex: {scale: 0.4, points: [[-1, 0, -1], [1, 0, -1], [1, 0, 1], [-1, 0, 1], [0, -1, 0]]},"
               " position: [-3.2, 0, -0.8], repeat: {count: [10, 1, 3], spacing: 0.8}}",
               0.25);
}

Test(hard_seam, over_tiled_heightfields) {
    slide_over("- {heightfield: {size: [1, 1], heights: [[0, 0], [0, 0]]}, position: [-3, 0, -0.5],"
               " repeat: {count: [8, 1, 2], spacing: 1}}",
               0.3);
}

// Each cell has its own four vertices, a face with no area, and one face twice.
Test(hard_seam, over_a_mesh_with_unshared_vertices_and_bad_faces) {
    Text vertices = {0}, faces = {0};
    for (int cell = 0; cell < 42; cell++) {
        int column = cell / 3, row = cell % 3, v = 4 * cell;
        for (int corner = 0; corner < 4; corner++)
            text_format(&vertices, "[%g, 0, %g], ", -3.5 + 0.5 * (column + (corner & 1)),
                        -0.9 + 0.6 * (row + (corner >> 1)));
        text_format(&faces, "[%d, %d, %d], [%d, %d, %d], [%d, %d, %d], [%d, %d, %d], ", v, v + 2, v + 1, v + 1,
                    v + 2, v + 3, v, v, v + 1, v, v + 2, v + 1);
    }
    Text floor = {0};
    text_format(&floor, "- {mesh: {vertices: [%s], triangles: [%s]}}", text_string(&vertices),
                text_string(&faces));
    slide_over(text_string(&floor), 0.35);
    text_free(&vertices);
    text_free(&faces);
    text_free(&floor);
}

Test(hard_seam, over_a_heightfield_much_finer_than_the_body) {
    Text floor = {0};
    text_add(&floor, "- {heightfield: {size: [7, 1.4], heights: [&row [0");
    for (int i = 0; i < 140; i++) text_add(&floor, ", 0");
    text_add(&floor, "]");
    for (int i = 0; i < 28; i++) text_add(&floor, ", *row");
    text_add(&floor, "]}}");
    slide_over(text_string(&floor), 0.3);
    text_free(&floor);
}

Test(hard_seam, along_a_wall_of_blocks_that_it_is_pressed_against) {
    TRIAL(t, SLIPPERY
          "gravity: [0, -9, 4]\nstatic:\n- {plane: {}}\n"
          "- {box: {size: [0.7, 1, 1]}, position: [0, 0.5, 0.7], repeat: {count: [12, 1, 1], spacing: 0.7}}\n"
          "dynamic: [{name: b, box: {size: [0.4, 0.4, 0.4]}, position: [0, 0.2, 0], velocity: [3, 0, 0]}]");
    trial_run(t, 2);
    expect_vector(t, "position", trial_position(t, "b"), (DVec3){6, 0.2, 0}, 0.02);
}

// Gravity alone would take it well into the next tile in a step, which it crosses in less.
Test(hard_seam, as_a_centimetre_part_that_passes_many_of_its_lengths_in_a_step) {
    slide_over("- {box: {size: [0.5, 0.2, 0.5]}, position: [-3.5, -0.1, -1], repeat: {count: [15, 1, 5], "
               "spacing: 0.5}}",
               0.012);
}

Test(hard_seam, a_marble_skims_over_tiles_at_any_speed) {
    for (int i = 0; i < 24; i++) {
        TRIAL(t,
              "materials: [{name: default, dynamic_friction: 0.2}]\n"
              "static: [{box: {size: [0.2, 0.1, 0.2]}, position: [0, -0.05, 0], repeat: {count: [50, 1, 1], "
              "spacing: 0.2}}]\n"
              "dynamic: [{name: b, sphere: {radius: 0.012}, position: [0, 0.012, 0], velocity: [%f, 0, 0]}]",
              4 + 0.37 * i);
        double highest = 0;
        while (trial_step(t, 0.7)) highest = fmax(highest, trial_position(t, "b").y);
        expect_near(t, "height", highest, 0.012, 0.005);
    }
}

enum { TILE_KINDS = 5 };

// Two rows of tiles with their tops at 0: boxes, hulls that are hollow beneath, heightfields, kinematic boxes,
// or the parts of one body.
static Text tiles(int kind, double width) {
    static const char *const shapes[] = {
        "static: [{box: {size: [%1$g, %1$g, %1$g]}, position: [%2$g, -%3$g, -%3$g]",
        ("static: [{convex: {scale: %1$g, points: [[-0.5, 0, -0.5], [0.5, 0, -0.5], [0.5, 0, 0.5], [-0.5, 0, "
         "0.5], [0, -1, 0]]}, position: [%2$g, 0, -%3$g]"),
        "static: [{heightfield: {size: [%1$g, %1$g], heights: [[0, 0], [0, 0]]}, position: [%2$g, 0, -%3$g]",
        "kinematic: [{box: {size: [%1$g, %1$g, %1$g]}, position: [%2$g, -%3$g, -%3$g]"};
    Text text = {0};
    if (kind < (int)COUNT_OF(shapes)) {
        text_format(&text, shapes[kind], width, -0.3 * width, width / 2);
        text_format(&text, ", repeat: {count: [12, 1, 2], spacing: %g}}]", width);
        return text;
    }
    text_add(&text, "static: [{parts: [");
    for (int i = 0; i < 24; i++)
        text_format(&text, "{box: {size: [%1$g, %1$g, %1$g]}, position: [%2$g, %3$g, %4$g]}, ", width,
                    (i % 12 - 0.3) * width, -width / 2, i < 12 ? -width / 2 : width / 2);
    text_add(&text, "]}]");
    return text;
}

// It goes along one seam and across ten, at about the speed of a fall from its own height.
Test(hard_seam, nothing_bounces_off_a_seam_at_any_size_or_rate) {
    for (int i = 0; i < 2 * TILE_KINDS * SOLID_KINDS; i++) {
        int kind = i % SOLID_KINDS;
        double size = 0.008 * pow(1.1, i), speed = (0.7 + 0.4 * (i % 5)) * sqrt(GRAVITY * size);
        Text floor = tiles(i / SOLID_KINDS % TILE_KINDS, 2 * size);
        TRIAL(t,
              "rate: %d\nmaterials: [{name: default, dynamic_friction: 0, restitution: 0.7}]\n%s\n"
              "dynamic: [{name: b, %s, position: [0, %.9g, 0], rotation: [%d, 20, 0], velocity: [%g, 0, 0]}]",
              i % 2 ? 240 : 30, text_string(&floor), trial_solid(kind, size).text,
              (kind == SOLID_CAPSULE ? 0.4 : 0.5) * size, kind == SOLID_CAPSULE ? 90 : 0, speed);
        text_free(&floor);
        trial_run(t, 18 * size / speed);
        expect_vector(t, "velocity", trial_velocity(t, "b"), (DVec3){speed, 0, 0}, 0.01 * speed);
    }
}

Test(hard_seam, a_tile_that_is_taken_away_leaves_an_edge) {
    TRIAL(
        t,
        "static: [{name: tile, box: {size: [0.1, 0.1, 1]}, position: [0, -0.05, 0], repeat: {count: [3, 1, 1], "
        "spacing: 0.1}}]\n"
        "dynamic: [{name: b, sphere: {radius: 0.1}, position: [0.08, 0.1, 0]}]\n"
        "timeline: [{at: 0, target: tile_1, enable: false}]");
    trial_run(t, 5);
    expect_vector(t, "position", trial_position(t, "b"), (DVec3){0.1, sqrt(0.1 * 0.1 - 0.05 * 0.05), 0}, 0.001);
}

// A pair that is apart is not tested again until it has moved, however slowly it does.
Test(hard_seam, a_body_that_is_lowered_slowly_stops_on_a_mesh) {
    for (int kind = 0; kind < SOLID_KINDS; kind++) {
        TRIAL(t,
              "solver: {sleep: false, tolerance: 0.001}\n"
              "static: [{mesh: {vertices: [[-2, 0, -2], [0, 0, 2], [2, 0, -2]], triangles: [[0, 1, 2]]}}]\n"
              "dynamic: [{name: b, %s, position: [0, 0.13, 0], mass: 1}]\n"
              "joints: [{bodies: [world, b], prismatic: {axis: [0, 1, 0], drive: {velocity: -0.01, max_force: "
              "15}}}]",
              trial_solid(kind, 0.2).text);
        double lowest = 1;
        while (trial_step(t, 4)) lowest = fmin(lowest, trial_position(t, "b").y);
        expect_near(t, "least height", lowest, 0.1, 2e-4);
    }
}

Test(hard_seam, a_wheel_keeps_its_energy_over_gentle_waves) {
    enum { SAMPLES = 201 };
    for (int speed = 2; speed <= 4; speed++) {
        Text row = {0};
        for (int i = 0; i < SAMPLES; i++) text_format(&row, "%.7f, ", 0.004 * cos(0.3 * (i - 20)));
        TRIAL(t,
              "static: [{heightfield: {size: [10, 2], heights: [&row [%s], *row]}}]\n"
              "dynamic: [{name: b, cylinder: {radius: 0.3, length: 0.2}, rotation: [90, 0, 0],"
              " position: [-4, 0.304, 0], velocity: [%d, 0, 0], angular_velocity: [0, 0, %f]}]",
              text_string(&row), speed, -speed / 0.3 / DEGREE);
        text_free(&row);
        double start = trial_energy(t), kinetic = 0.75 * 1000 * MATH_PI * 0.09 * 0.2 * speed * speed;
        trial_run(t, 2);
        expect_near(t, "change of energy, as a share", (trial_energy(t) - start) / kinetic, 0, 0.02);
    }
}

// The log's side faces the edge, so the slightest yaw takes half of it off the face.
Test(hard_seam, a_log_lies_still_between_two_edges) {
    for (int yaw = 0; yaw < 4; yaw++) {
        TRIAL(t,
              SLEEPLESS
              "static: [{box: {size: [0.4, 0.06, 1.2]}, position: [-0.3, 0, 0], rotation: [0, %g, 0]}, "
              "{box: {size: [0.4, 0.06, 1.2]}, position: [0.3, 0, 0]}]\n"
              "dynamic: [{name: log, cylinder: {radius: 0.4, length: 0.8}, rotation: [90, 0, 0], "
              "position: [0, 0.43, 0]}]",
              0.3 * yaw);
        double deepest = 0;
        while (trial_step(t, 2)) deepest = fmax(deepest, world_report(t->world)->solver.overlap.value);
        expect_below(t, "deepest overlap", deepest, 0.02);
        expect_near(t, "its height", trial_position(t, "log").y, 0.03 + sqrt(0.4 * 0.4 - 0.1 * 0.1), 0.001);
    }
}

// It has sunk in a little, and so its corners reach the table's side from behind.
Test(hard_seam, a_spinning_box_slides_off_a_mesh_as_off_a_box) {
    for (int i = 0; i < 12; i++) {
        TRIAL(t,
              SLIPPERY "static: [{mesh: {scale: [0.05, 0.01, 0.05], vertices: [[-1, -2, -1], [1, -2, -1], [1, "
                       "0, -1], [-1, 0, -1], "
                       "[-1, -2, 1], [1, -2, 1], [1, 0, 1], [-1, 0, 1]], triangles: [[0, 2, 1], [0, 3, 2], [4, "
                       "5, 6], [4, 6, 7], [0, 1, 5], "
                       "[0, 5, 4], [3, 7, 6], [3, 6, 2], [0, 4, 7], [0, 7, 3], [1, 2, 6], [1, 6, 5]]}}]\n"
                       "dynamic: [{name: b, box: {size: [0.018, 0.01, 0.012]}, position: [0, 0.005, 0], "
                       "velocity: [%g, 0, 0.1], "
                       "angular_velocity: [0, %d, 0]}]",
              0.2 + 0.05 * i, 2000 + 400 * i);
        double change = 0;
        while (trial_step(t, 1) && trial_position(t, "b").x < 0.05)
            change = fmax(change, distance_between(trial_velocity(t, "b"), (DVec3){0.2 + 0.05 * i, 0, 0.1}));
        expect_below(t, "change of velocity on the table", change, 0.01);
    }
}

static DVec3 slide_along(const char *road, int kind) {
    TRIAL(t,
          SLIPPERY "static: [%s]\ndynamic: [{name: b, %s, position: [0, %g, 0], rotation: [%d, 20, 0], "
                   "velocity: [4, 0, 0]}]",
          road, trial_solid(kind, 0.5).text, kind == SOLID_CAPSULE ? 0.2 : 0.25,
          kind == SOLID_CAPSULE ? 90 : 0);
    trial_run(t, 2.5);
    return trial_position(t, "b");
}

Test(hard_seam, a_road_of_tilted_slabs_is_like_one_mesh) {
    Text slabs = {0}, vertices = {0}, faces = {0}, mesh = {0};
    DVec3 start = {-0.5, 0, 0};
    for (int i = 0; i <= 12; i++) {
        double angle = sin(2.1 * i) * DEGREE;
        DVec3 along = {cos(angle), sin(angle), 0};
        text_format(&slabs, "{box: {size: [1, 0.2, 2]}, position: [%.9g, %.9g, 0], rotation: [0, 0, %.9g]}, ",
                    start.x + along.x / 2 + 0.1 * along.y, start.y + along.y / 2 - 0.1 * along.x,
                    angle / DEGREE);
        text_format(&vertices, "[%1$.9g, %2$.9g, -1], [%1$.9g, %2$.9g, 1], ", start.x, start.y);
        if (i)
            text_format(&faces, "[%1$d, %2$d, %3$d], [%3$d, %2$d, %4$d], ", 2 * i - 2, 2 * i - 1, 2 * i,
                        2 * i + 1);
        start = dvec3_add(start, along);
    }
    text_format(&mesh, "{mesh: {vertices: [%s], triangles: [%s]}}", text_string(&vertices),
                text_string(&faces));
    for (int kind = 0; kind < SOLID_KINDS; kind++)
        cr_expect_lt(
            distance_between(slide_along(text_string(&slabs), kind), slide_along(text_string(&mesh), kind)),
            0.1, "solid %d, after 10 m", kind);
    text_free(&slabs);
    text_free(&vertices);
    text_free(&faces);
    text_free(&mesh);
}

// The ground is level with the mesh's floor, and so seems to go on from each of its triangles.
Test(hard_seam, a_wall_of_a_mesh_that_stands_on_the_ground_is_no_seam) {
    for (int kind = 0; kind < SOLID_KINDS; kind++) {
        TRIAL(t,
              SLIPPERY
              "static: [{plane: {}}, {mesh: {vertices: [[0.9, 0, -2], [0.9, 0, 2], [1, 0, -2], [1, 0, 2], [1, "
              "0.03, -2], "
              "[1, 0.03, 2], [1, 1, -2], [1, 1, 2]], triangles: [[0, 1, 2], [2, 1, 3], [2, 3, 4], [4, 3, 5], "
              "[4, 5, 6], [6, 5, 7]]}}]\n"
              "dynamic: [{name: b, %s, position: [0, 0.25, 0], rotation: [0, 20, 0], velocity: [2, 0, 0]}]",
              trial_solid(kind, 0.5).text);
        double deepest = 0, furthest = 0;
        while (trial_step(t, 1)) {
            deepest = fmax(deepest, world_report(t->world)->solver.overlap.value);
            furthest = fmax(furthest, trial_position(t, "b").x);
        }
        expect_below(t, "deepest overlap", deepest, 0.02);
        expect_below(t, "furthest place", furthest, kind == SOLID_CAPSULE ? 0.81 : 0.79);
    }
}
