// Fabric as a material, against closed forms: stretch, shear, bending, pressure, tailoring and air.
#include "tests/sim/cloth/fixtures.h"
#include "tests/support/assets.h"

COMMAND_SUITE(fabric_material);

// Inner vertices lie up to a quarter of a cell off their places in a grid of 8 by 8.
static Vec3 rough_square(float across, float down) {
    bool inner = across > 0 && across < 1 && down > 0 && down < 1;
    float shift = inner ? sinf(1000 * across + 77 * down) / 32 : 0;
    return mesh_square(across + shift, down + (inner ? cosf(300 * across * down) / 32 : 0));
}

Test(fabric_material, warp_and_weft_stretch_by_their_own_stiffness_on_any_mesh_at_any_rate) {
    mesh_write("rough.obj", (MeshPlan){8, 8, rough_square, .triangles = true});
    mesh_write("turned.obj", (MeshPlan){6, 6, mesh_square, .turned_texture = true});
    const struct {
        const char *mesh;
        int rate;
        double stretch;
    } cases[] = {{"grid: {size: [1, 1], cells: [4, 4]}", 24, 100},
                 {"grid: {size: [1, 1], cells: [4, 24]}", 240, 100},
                 {"mesh: {file: turned.obj}", 60, 400},
                 {"mesh: {file: rough.obj}", 60, 100}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        TRIAL(trial,
              "rate: %d\ncloth: [{%s, damping: 0.8, fabric: {stretch: [100, 400], shear: 50}, pins: [{edge: "
              "top}]}]",
              cases[i].rate, cases[i].mesh);
        trial_run(trial, 1.5);
        double growth = 0.2 * GRAVITY / (2 * cases[i].stretch);
        expect_near(trial, "growth", -0.5 - cloth_summary(trial).lowest, growth, 0.04 * growth);
        expect_above(trial, "largest strain", cloth_summary(trial).max_strain, growth);
        expect_near(trial, "elastic energy", world_frame(trial->world)->totals.elastic,
                    0.2 * GRAVITY * growth / 3, 0.01 * GRAVITY * growth / 3);
    }
}

Test(fabric_material, a_panel_between_posts_sags_by_its_shear) {
    TRIAL(trial,
          "cloth: [{grid: {size: [0.5, 2], cells: [6, 20]}, damping: 0.5, fabric: {shear: 20, bending: 0.01}, "
          "pins: [{edge: left}, {edge: right}]}]");
    trial_run(trial, 1.5);
    double sag = 0.2 * GRAVITY * 0.25 / (8 * 20);
    expect_near(trial, "sag", -cloth_vertex(trial, 10 * 7 + 3).y, sag, 0.02 * sag);
}

// A stiff strip of 0.8 m sinks by rho g L^4 / (8 B) at its tip.
Test(fabric_material, a_clamped_strip_droops_by_its_bending_stiffness) {
    mesh_write("rough.obj", (MeshPlan){8, 8, rough_square, .triangles = true});
    const char *meshes[] = {"grid: {size: [1, 1], cells: [10, 10]}", "grid: {size: [1, 1], cells: [8, 20]}"};
    for (size_t i = 0; i < COUNT_OF(meshes); i++) {
        TRIAL(
            trial,
            "cloth: [{%s, " LEVEL
            "damping: 0.8, fabric: {bending: [2, 0.5]}, pins: [{box: {min: [-1, 0.29, -1], max: [1, 1, 1]}}]}]",
            meshes[i]);
        trial_run(trial, 0.8);
        double droop = 0.2 * GRAVITY * pow(0.8, 4) / (8 * 2);
        expect_near(trial, "droop", -cloth_summary(trial).lowest, droop, 0.04 * droop);
    }
    TRIAL(trial, "cloth: [{mesh: {file: rough.obj}, " LEVEL
                 "damping: 0.8, fabric: {bending: 1}, pins: [{edge: top}, {edge: bottom}]}]");
    trial_run(trial, 0.8);
    expect_below(trial, "sag of a rough mesh between two rails", -cloth_summary(trial).lowest,
                 5 * 0.2 * GRAVITY / 384);
}

Test(fabric_material, the_strain_limit_holds_a_heavy_load) {
    TRIAL(trial, "gravity: [0, -2000, 0]\ncloth: [{grid: {size: [1, 1], cells: [2, 6]}, damping: 0.9, fabric: "
                 "{strain_limit: 0.05}, pins: [{edge: top}]}]");
    trial_run(trial, 0.5);
    expect_near(trial, "strain, where the linear law has 0.18", cloth_summary(trial).max_strain, 0.047, 0.003);
}

static Vec3 trough(float across, float down) {
    return (Vec3){0.1F * sinf(2 * across - 1), 0.1F * down, 0.1F * cosf(2 * across - 1)};
}

Test(fabric_material, a_mesh_rests_as_it_is_modelled_unless_it_is_flat) {
    mesh_write("trough.obj", (MeshPlan){8, 2, .shape = trough});
    for (int flat = 0; flat < 2; flat++) {
        TRIAL(trial,
              WEIGHTLESS "cloth: [{mesh: {file: trough.obj}, damping: 0.8, fabric: {bending: 1e-3, flat: %s}}]",
              flat ? "true" : "false");
        trial_run(trial, 1);
        expect_near(trial, "width", distance_between(cloth_vertex(trial, 0), cloth_vertex(trial, 8)),
                    flat ? 1.6 * sin(0.125) : 0.2 * sin(1), 1e-4);
    }
}

Test(fabric_material, maps_paint_stretch_and_shrinking) {
    command_write("half.txt", "0.5\n0.5\n0.5\n0.5\n");
    const char *yaml =
        "%scloth: [{grid: {size: [1, 1], cells: [1, 1]}, damping: 0.8, fabric: {%s}, pins: [{vertices: %s}]}]";
    TRIAL(soft, yaml, "", "stretch: 200, stretch_map: half.txt", "[0, 1]");
    TRIAL(shrunk, yaml, WEIGHTLESS, "shrink: 0.6, shrink_map: half.txt", "[0]");
    trial_run(soft, 1.5);
    trial_run(shrunk, 1.5);
    expect_near(soft, "growth", -0.5 - cloth_summary(soft).lowest, 0.1 * GRAVITY / 100, 0.0005);
    expect_near(shrunk, "side", distance_between(cloth_vertex(shrunk, 0), cloth_vertex(shrunk, 1)), 0.8, 0.015);
}

// Its faces look inward, which must not matter. The strain is p r / (2 k) for the radius r of the ball inside
// it.
Test(fabric_material, pressure_swells_an_octahedron_until_the_timeline_lets_it_out) {
    command_write("ball.obj", "v 1 0 0\nv -1 0 0\nv 0 1 0\nv 0 -1 0\nv 0 0 1\nv 0 0 -1\n"
                              "f 1 5 3\nf 3 5 2\nf 2 5 4\nf 4 5 1\nf 1 3 6\nf 3 2 6\nf 2 4 6\nf 4 1 6\n");
    TRIAL(trial, WEIGHTLESS "cloth: [{name: s, mesh: {file: ball.obj}, damping: 0.8, pressure: 10, fabric: "
                            "{stretch: 1000, shear: 500, bending: 1}}]\n"
                            "timeline: [{at: 1.5, target: s, pressure: 0}]");
    trial_run(trial, 1.5);
    expect_near(trial, "strain", cloth_vertex(trial, 0).x - 1, 10 / sqrt(3) / 2000, 5e-5);
    trial_run(trial, 3);
    expect_near(trial, "strain", cloth_vertex(trial, 0).x - 1, 0, 5e-5);
}

// The lower panel weighs 1.96 N, and hangs by two stitches.
Test(fabric_material, seams_close_and_part_past_their_strength) {
    command_write("two.obj",
                  "v 0 1 0\nv 1 1 0\nv 1 0 0\nv 0 0 0\nv 0 -0.1 0\nv 1 -0.1 0\nv 1 -1.1 0\nv 0 -1.1 0\n"
                  "f 1 4 3 2\nf 5 8 7 6\nl 4 5\nl 3 6\n");
    const char *yaml =
        "cloth: [{mesh: {file: two.obj}, seams: {duration: 0.5, strength: %g}, pins: [{edge: top}]}]";
    TRIAL(strong, yaml, 3.0);
    TRIAL(weak, yaml, 0.9);
    trial_run(strong, 1);
    trial_run(weak, 1);
    expect_below(strong, "stitch", distance_between(cloth_vertex(strong, 3), cloth_vertex(strong, 4)), 0.002);
    expect_below(weak, "the lower panel", cloth_vertex(weak, 4).y, -4);
}

Test(fabric_material, a_level_sheet_falls_freely_or_at_its_terminal_speed) {
    TRIAL(vacuum, "cloth: [" SHEET LEVEL "}]");
    TRIAL(air, "cloth: [" SHEET LEVEL "drag: 1}]");
    trial_run(vacuum, 1);
    trial_run(air, 1);
    expect_near(vacuum, "fall", -cloth_summary(vacuum).center.y, GRAVITY / 2, 0.002);
    expect_near(air, "speed", -cloth_summary(air).velocity.y, sqrt(2 * 0.2 * GRAVITY / 1.2), 0.004);
}

Test(fabric_material, a_flag_flies_in_a_wind_along_it) {
    TRIAL(trial, "wind: {velocity: [8, 0, 0]}\ncloth: [" SHEET "preset: silk, pins: [{edge: left}]}]");
    double flutter = 0;
    while (trial_step(trial, 1.5)) flutter = fmax(flutter, fabs(cloth_vertex(trial, 65).z));
    expect_above(trial, "reach", cloth_summary(trial).center.x, -0.1);
    expect_above(trial, "flutter", flutter, 0.03);
}

static double flutter_of(Trial *trial) {
    double squares = 0, count = 0;
    trial_run(trial, 1);
    for (; trial_step(trial, 4); count++) squares += pow(cloth_vertex(trial, 65).z, 2);
    return sqrt(squares / count);
}

Test(fabric_material, air_makes_no_vertex_much_faster_than_itself_where_cloth_is_light_or_overstretched) {
    command_write("light.txt", "1\n1\n0.02\n0.02\n1\n1\n0.02\n0.02\n1\n1\n0.02\n0.02\n");
    const char *cloths[] = {
        "grid: {size: [0.3, 0.2], cells: [3, 2]}, density_map: light.txt, pins: [{edge: left}]",
        "grid: {size: [0.06, 0.06], cells: [1, 1]}, pins: [{vertices: [3], body: weight}, {vertices: [2]}]"};
    for (size_t i = 0; i < COUNT_OF(cloths); i++) {
        TRIAL(trial,
              "wind: {velocity: [20, 0, 5]}\ndynamic: [{name: weight, sphere: {radius: 0.02}, position: [0, 0, "
              "1]}]\n"
              "cloth: [{%s, preset: silk, two_way: false}]",
              cloths[i]);
        float speed = 0;
        while (speed < 100 && trial_step(trial, 0.45)) speed = fmaxf(speed, cloth_summary(trial).max_speed);
        expect_below(trial, "speed of a vertex", speed, 100);
    }
}

Test(fabric_material, a_flag_on_a_car_in_still_air_flutters_as_in_a_wind) {
    TRIAL(pole, "wind: {velocity: [8, 0, 0]}\ncloth: [" SHEET "preset: silk, pins: [{edge: left}]}]");
    TRIAL(car, "wind: {}\nkinematic: [{name: car, sphere: {radius: 0.1}, position: [0, -2, 0], velocity: [-8, "
               "0, 0]}]\n"
               "cloth: [" SHEET "preset: silk, velocity: [-8, 0, 0], pins: [{edge: left, body: car}]}]");
    expect_near(car, "share of the flutter", flutter_of(car) / flutter_of(pole), 1, 0.3);
}

Test(fabric_material, the_timeline_pushes_a_cloth_and_takes_it_out) {
    for (int links = 0; links < 2; links++) {
        TRIAL(trial,
              WEIGHTLESS "cloth: [" SHEET "damping: 0, model: %s}]\n"
                         "timeline: [{at: 0, until: 0.5, target: sheet, force: [0, 0, 0.4]}, "
                         "{at: 0.5, target: sheet, enable: false}, {at: 0.75, target: sheet, enable: true}]",
              links ? "links" : "fabric");
        trial_run(trial, 1);
        expect_near(trial, "travel", cloth_summary(trial).center.z, 0.5, 0.005);
    }
}

Test(fabric_material, cloth_at_rest_sleeps_until_its_floor_goes) {
    TRIAL(trial, GROUND "cloth: [" SHEET LEVEL
                        "position: [0, 0.01, 0]}]\ntimeline: [{at: 1, target: ground, enable: false}]");
    trial_run(trial, 1);
    expect_near(trial, "substeps", world_report(trial->world)->solver.substeps.value, 0, 0);
    trial_run(trial, 1.5);
    expect_near(trial, "speed", -cloth_summary(trial).velocity.y, GRAVITY / 2, 0.01);
}

// Three fins on one edge, a sliver, a vertex that no face uses, and faces that are repeated or have no area.
Test(fabric_material, an_untidy_mesh_keeps_its_lengths_and_its_pace) {
    command_write("untidy.obj",
                  "v 0 0 0\nv 1 0 0\nv 0 -1 0\nv 0 0 1\nv 0 0 -1\nv 9 9 9\nv 0.5 -0.5001 0\nv 1 -1 0\nv 2 0 0\n"
                  "f 1 2 3\nf 1 2 4\nf 1 2 5\nf 1 2 3\nf 1 1 2\nf 2 7 3\nf 2 8 7\nf 7 8 3\nf 1 2 9\n");
    TRIAL(trial, "cloth: [{mesh: {file: untidy.obj}, damping: 0.5, pins: [{vertices: [0, 1, 8]}]}]");
    trial_run(trial, 1);
    expect_vector(trial, "unused vertex", cloth_vertex(trial, 5), (DVec3){9, 9, 9}, 1e-5);
    expect_below(trial, "strain", cloth_summary(trial).max_strain, 0.05);
    expect_below(trial, "substeps", world_report(trial->world)->solver.substeps.value, 500);
}

Test(fabric_material, with_no_inertia_a_loose_cloth_rides_with_its_frame) {
    TRIAL(trial, WEIGHTLESS
          "kinematic: [{name: cart, sphere: {radius: 0.1}, position: [0, 2, 0], velocity: [0, 2, 0], "
          "angular_velocity: [0, 90, 0]}]\n"
          "cloth: [" SHEET
          "position: [1, 0, 0], attach: {body: cart, inertia: {linear: 0, angular: 0, centrifugal: 0}}}]");
    trial_run(trial, 1);
    expect_vector(trial, "centre", cloth_summary(trial).center, (DVec3){0, 2, -1}, 0.01);
}

// It feels nothing of the turning, so it keeps its place in the frame however fast that is.
Test(fabric_material, a_cloth_that_rides_a_fast_carousel_stays_on_its_circle) {
    const int spins[] = {360, 1440, 3600};
    for (size_t i = 0; i < COUNT_OF(spins); i++) {
        TRIAL(trial,
              WEIGHTLESS "kinematic: [{name: hub, sphere: {radius: 0.01}, angular_velocity: [0, %d, 0]}]\n"
                         "cloth: [{grid: {size: [0.2, 0.2], cells: [4, 4]}, " LEVEL
                         "position: [0.3, 0, 0], pins: [{edge: left}], "
                         "attach: {body: hub, inertia: {angular: 0, centrifugal: 0}}}]",
              spins[i]);
        trial_run(trial, 2);
        expect_vector(trial, "centre", cloth_summary(trial).center, (DVec3){0.3, 0, 0}, 0.005);
    }
}

Test(fabric_material, a_cloth_that_rides_with_a_dynamic_body_does_not_drive_it) {
    TRIAL(trial,
          "kinematic: [{name: ball, sphere: {radius: 0.04}, mass: 0.1}]\n"
          "timeline: [{at: 0.1, target: ball, become: dynamic}]\n"
          "joints: [{bodies: [world, ball], spherical: {}}]\n"
          "cloth: [{grid: {size: [0.3, 0.3], cells: [3, 3]}, position: [0.2, 0, 0], pins: [{edge: left}], "
          "attach: {body: ball, inertia: {angular: 0}}}]");
    double kinetic = 0;
    while (trial_step(trial, 2)) kinetic = fmax(kinetic, world_frame(trial->world)->totals.kinetic);
    expect_below(trial, "kinetic energy, against a fall by its width", kinetic, 0.2 * 0.09 * GRAVITY * 0.3);
}

Test(fabric_material, a_map_of_materials_gives_the_friction_of_each_cell) {
    assets_save("map.png", assets_png((uint16_t[]){0, 0, 1, 0, 0, 0}, 3, 2, (PngForm){.depth = 8}));
    for (int z = -1; z <= 1; z += 2) {
        TRIAL(trial,
              "gravity: [6, -8, 0]\nmaterials: [{name: a, dynamic_friction: 0.1, static_friction: 0.1}, "
              "{name: b, dynamic_friction: 0.5}]\n"
              "static: [{position: [20, 0, 0], heightfield: {size: [9, 4], heights: [[0, 0, 0, 0], [0, 0, 0, "
              "0], [0, 0, 0, 0]], "
              "material_map: map.png, materials: [a, b]}}]\n"
              "cloth: [{grid: {size: [0.4, 0.4], cells: [4, 4]}, " LEVEL
              "position: [23, 0.002, %d], material: a}]",
              z);
        trial_run(trial, 0.5);
        expect_near(trial, "acceleration", 2 * cloth_summary(trial).velocity.x, 6 - 8 * (z < 0 ? 0.3 : 0.1),
                    0.05);
    }
}

static float hem_width;

// Rows 5 and 6 are the hem's width apart.
static Vec3 hemmed_square(float across, float down) {
    return mesh_square(across, down < 0.5F ? down * 1.1F : down * 1.1F - 0.1F + hem_width);
}

// It is a hinge, and may sag by its own width.
Test(fabric_material, a_row_of_slivers_bends_as_the_cloth_around_it) {
    const float widths[] = {1e-4F, 2e-3F, 5e-3F};
    for (size_t i = 0; i < COUNT_OF(widths); i++) {
        hem_width = widths[i];
        mesh_write("hem.obj", (MeshPlan){10, 11, .shape = hemmed_square});
        TRIAL(trial,
              "cloth: [{mesh: {file: hem.obj}, " LEVEL
              "damping: 0.8, fabric: {bending: 2}, pins: [{box: {min: [-1, 0.29, -1], max: [1, 1, 1]}}]}]");
        trial_run(trial, 0.8);
        double droop = 0.2 * GRAVITY * pow(0.8 + (double)hem_width, 4) / (8 * 2);
        expect_near(trial, "droop", -cloth_summary(trial).lowest, droop, 0.06 * droop + (double)hem_width);
    }
}

// Loops 30 microns from the left rim and from the middle row, which cross.
static Vec3 looped_square(float across, float down) {
    return mesh_square(float_max(across * 1.1F - 0.1F, across * 3.3e-4F),
                       down < 0.5F ? down * 1.1F : down * 1.1F - 0.1F + 3e-5F);
}

Test(fabric_material, support_loops_keep_their_places_and_cost_nothing) {
    mesh_write("loops.obj", (MeshPlan){11, 11, .shape = looped_square});
    TRIAL(trial, GROUND "cloth: [{mesh: {file: loops.obj}, position: [0, 0.7, 0], rotation: [20, 0, 10]}]");
    while (trial_step(trial, 0.8)) {
        expect_near(trial, "width at the rim",
                    distance_between(cloth_vertex(trial, 24), cloth_vertex(trial, 25)), 3e-5, 1e-5);
        expect_below(trial, "substeps", world_report(trial->world)->solver.substeps.value, 1000);
    }
    expect_below(trial, "strain", cloth_summary(trial).max_strain, 0.05);
}

Test(fabric_material, a_face_that_is_there_twice_counts_once) {
    const char *backs[] = {"", "v 0 0 0\nf 4 3 2 5\n"};
    for (size_t i = 0; i < COUNT_OF(backs); i++) {
        command_write("card.obj",
                      command_format("v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4\n%s", backs[i]));
        TRIAL(trial, "cloth: [{mesh: {file: card.obj}, velocity: [1, 0, 0]}]");
        expect_near(trial, "momentum", world_frame(trial->world)->totals.momentum.x, 0.2, 1e-4);
    }
}

static Vec3 balloon(float across, float down) {
    double round = 2 * MATH_PI * (double)across, polar = MATH_PI * (double)down;
    return vec3_from(dvec3_scale((DVec3){sin(polar) * cos(round), cos(polar), sin(polar) * sin(round)}, 0.25));
}

Test(fabric_material, a_balloon_that_bounces_gains_no_energy) {
    mesh_write("balloon.obj", (MeshPlan){16, 8, .shape = balloon});
    TRIAL(trial, GROUND "cloth: [{mesh: {file: balloon.obj}, preset: nylon, pressure: 400, position: [0, 0.5, "
                        "0], velocity: [0.3, 0, 0]}]");
    trial_run(trial, 3);
    expect_below(trial, "energy of motion, as a height",
                 world_frame(trial->world)->totals.kinetic / (0.07 * MATH_PI / 4 * GRAVITY), 0.3);
}

static Vec3 flat_balloon(float across, float down) {
    Vec3 round = balloon(across, down);
    return (Vec3){round.x, round.y / 20, round.z};
}

// By the divergence theorem, over the triangles of a grid of cells.
static double volume_within(ClothState state, uint32_t columns, uint32_t rows) {
    double sum = 0;
    for (uint32_t cell = 0; cell < columns * rows; cell++) {
        uint32_t first = cell + cell / columns;
        DVec3 a = cloth_point(state, first), b = cloth_point(state, first + columns + 1),
              c = cloth_point(state, first + columns + 2), d = cloth_point(state, first + 1);
        sum += dvec3_dot(a, dvec3_add(dvec3_cross(b, c), dvec3_cross(c, d)));
    }
    return fabs(sum) / 6;
}

Test(fabric_material, a_bag_that_pressure_throws_off_the_ground_gains_no_more_than_its_work) {
    mesh_write("bag.obj", (MeshPlan){16, 8, .shape = flat_balloon, .triangles = true});
    for (double pressure = 10; pressure < 2000; pressure *= 10) {
        TRIAL(trial, GROUND "rate: 240\ncloth: [{mesh: {file: bag.obj}, pressure: %g, position: [0, 0.02, 0]}]",
              pressure);
        double energy = whole_energy(trial), volume = volume_within(cloth_state(trial, 0), 16, 8), highest = 0;
        while (trial_step(trial, 0.25)) {
            expect_below(trial, "gain over work",
                         (whole_energy(trial) - energy) /
                             (pressure * (volume_within(cloth_state(trial, 0), 16, 8) - volume)),
                         1);
            highest = fmax(highest, cloth_summary(trial).center.y);
        }
        expect_above(trial, "height", highest, 0.1);
    }
}

// Two panels of four triangles, which are wound alike.
Test(fabric_material, a_cushion_swells_however_it_is_wound_and_goes_nowhere) {
    command_write("cushion.obj", "v -1 -1 0.01\nv 1 -1 0.01\nv 1 1 0.01\nv -1 1 0.01\nv 0.3 0 0.01\n"
                                 "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nv 0 0.2 0\n"
                                 "f 1 2 5\nf 2 3 5\nf 3 4 5\nf 4 1 5\nf 6 7 10\nf 7 8 10\nf 8 9 10\nf 10 6 9\n"
                                 "l 1 6\nl 2 7\nl 3 8\nl 4 9\n");
    TRIAL(trial, WEIGHTLESS "cloth: [{mesh: {file: cushion.obj}, seams: {duration: 0.3}, pressure: 1}]");
    trial_run(trial, 1);
    expect_above(trial, "thickness", cloth_vertex(trial, 4).z - cloth_vertex(trial, 9).z, 0.1);
    Totals totals = world_frame(trial->world)->totals;
    expect_near(trial, "momentum", dvec3_length(totals.momentum), 0, 0.01);
    expect_near(trial, "angular momentum", dvec3_length(totals.angular_momentum), 0, 0.01);
}

Test(fabric_material, pressure_drives_no_open_cloth_along) {
    mesh_write("trough.obj", (MeshPlan){8, 2, .shape = trough});
    TRIAL(trial, WEIGHTLESS "cloth: [{mesh: {file: trough.obj}, pressure: 1}]");
    trial_run(trial, 0.5);
    expect_near(trial, "speed", vec3_length(cloth_summary(trial).velocity), 0, 0.01);
}

Test(fabric_material, a_slip_of_units_and_keys_that_do_nothing_are_named) {
    const struct {
        const char *yaml, *said;
        int status;
    } cases[] = {
        {"cloth: [{grid: {size: [1, 1], cells: [50, 50]}, fabric: {bending: 18}}]", "'bending' is 18 N m", 0},
        {"cloth: [{grid: {size: [0.001, 0.001], cells: [50, 50]}}]", "would never finish", 2},
        {"cloth: [" SHEET "pressure: 1}]", "holds no 'pressure'", 2},
        {"cloth_collision: {distance: 0.01, stiffness: 0.5}\ncloth: [" SHEET "}]", "'stiffness' does nothing",
         0},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        command_write("slip.yaml", command_format("steps: 1\n%s", cases[i].yaml));
        cr_expect(strstr(command_run(cases[i].status, "topple validate slip.yaml").err, cases[i].said), "%s",
                  cases[i].yaml);
    }
}

Test(fabric_material, info_foretells_the_substep) {
    const char *materials[] = {"preset: denim", "fabric: {bending: 5}"};
    for (size_t i = 0; i < COUNT_OF(materials); i++) {
        const char *yaml =
            command_format("cloth: [{grid: {size: [0.2, 0.2], cells: [8, 8]}, %s}]", materials[i]);
        command_write("pace.yaml", command_format("steps: 1\n%s", yaml));
        const char *said = strstr(command_run(0, "topple info pace.yaml").out, "about ");
        cr_assert(said);
        TRIAL(trial, "%s", yaml);
        trial_run(trial, 1 / 60.0);
        expect_near(trial, "share",
                    60 * strtod(said + strlen("about "), NULL) *
                        world_report(trial->world)->solver.substeps.value,
                    1, 0.25);
    }
}

Test(fabric_material, a_sheet_does_not_stand_on_its_edge) {
    TRIAL(trial, GROUND "cloth: [" SHEET "position: [0, 0.502, 0]}]");
    trial_run(trial, 1.5);
    expect_below(trial, "height", cloth_summary(trial).highest, 0.3);
}
