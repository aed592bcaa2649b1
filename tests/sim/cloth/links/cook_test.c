// Cooking: the links of grids and meshes, welding, and sharing.
#include "sim/cloth/cloth.h"
#include "tests/sim/cloth/fixtures.h"

COMMAND_SUITE(cloth_cook);

static CookedClothArray describe(const Trial *trial) {
    CookedClothArray cooked = {0};
    Error error = {0};
    cr_assert(cloths_describe(&trial->scenario.scene, &cooked, &error));
    return cooked;
}

// For a sheet of 7 by 4 cells, whose threads may have changed names.
static void expect_links(const char *entry, bool turned) {
    TRIAL(trial, "cloth: [{%s}]", entry);
    CookedClothArray cooked = describe(trial);
    const uint32_t *links = cooked.items[0].constraints;
    expect_near(trial, "particles", cooked.items[0].particles, 8 * 5, 0);
    expect_near(trial, "links down", links[turned ? PHASE_HORIZONTAL : PHASE_VERTICAL], 8 * 4, 0);
    expect_near(trial, "links across", links[turned ? PHASE_VERTICAL : PHASE_HORIZONTAL], 7 * 5, 0);
    expect_near(trial, "shearing links", links[PHASE_SHEARING], 2 * 7 * 4, 0);
    expect_near(trial, "bending links", links[PHASE_BENDING], 8 * 3 + 6 * 5, 0);
    ARRAY_FREE(cooked);
}

Test(cloth_cook, quads_and_triangles_get_the_links_of_a_grid) {
    expect_links("model: links, grid: {size: [1, 1], cells: [7, 4]}", false);
    for (int triangles = 0; triangles < 2; triangles++) {
        mesh_write("sheet.obj", (MeshPlan){7, 4, mesh_square, .triangles = triangles});
        expect_links("model: links, mesh: {file: sheet.obj}", false);
    }
}

Test(cloth_cook, the_texture_or_else_gravity_tells_the_threads_apart) {
    mesh_write("plain.obj", (MeshPlan){7, 4, mesh_square, .triangles = true});
    mesh_write("textured.obj", (MeshPlan){7, 4, mesh_square, .turned_texture = true});
    expect_links("model: links, mesh: {file: plain.obj}, rotation: [0, 0, 90]", true);
    expect_links(LEVEL "model: links, mesh: {file: plain.obj}", false);
    expect_links("model: links, mesh: {file: textured.obj}", true);
    expect_links("model: links, mesh: {file: textured.obj}, rotation: [0, 0, 90]", true);
}

Test(cloth_cook, equal_surfaces_share_a_fabric) {
    TRIAL(trial, "cloth:\n"
                 "- {name: a, model: links, grid: {size: [1, 1], cells: [3, 3]}, repeat: {count: [4, 1, 1], "
                 "spacing: 2}}\n"
                 "- {name: b, model: links, grid: {size: [1, 1], cells: [3, 3]}, preset: silk, " LEVEL "}\n"
                 "- {name: c, model: links, grid: {size: [1, 1], cells: [3, 4]}}");
    CookedClothArray cooked = describe(trial);
    cr_assert_eq(cooked.count, 2);
    cr_expect_eq(cooked.items[0].cloth_count, 5);
    ARRAY_FREE(cooked);
}

// Three fins on one edge, one with its own copy of a vertex; a loose piece; a vertex that no face uses; and
// faces that are repeated or have no area.
Test(cloth_cook, an_untidy_mesh_keeps_its_vertices_and_lengths) {
    command_write("untidy.obj", "v 0 0 0\nv 1 0 0\nv 0 -1 0\nv 0 0 1\nv 0 0 -1\nv 9 9 9\n"
                                "v 3 0 0\nv 4 0 0\nv 3 1 0\nv 0 -1 0\nv 1 -1 0\n"
                                "f 1 2 3\nf 1 2 4\nf 1 2 5\nf 7 8 9\nf 1 2 3\nf 1 1 2\nf 2 10 11\n");
    TRIAL(trial, "cloth: [{model: links, mesh: {file: untidy.obj}, damping: 0, pins: [{vertices: [0, 1]}]}]");
    trial_run(trial, 1);
    cr_assert_eq(cloth_state(trial, 0).vertex_count, 11);
    expect_vector(trial, "unused vertex", cloth_vertex(trial, 5), (DVec3){9, 9, 9}, 1e-5);
    expect_vector(trial, "welded vertex", cloth_vertex(trial, 9), cloth_vertex(trial, 2), 0);
    expect_vector(trial, "loose piece", cloth_vertex(trial, 6), (DVec3){3, -GRAVITY / 2, 0}, 0.03);
    expect_below(trial, "strain", cloth_summary(trial).max_strain, 0.001);
}

// Rows of every length meet the ends of their blocks differently, and the tallest sheets have several tiles.
Test(cloth_cook, a_sheet_of_any_size_rests_in_its_rest_shape) {
    for (int columns = 1; columns <= 18; columns++) {
        TRIAL(trial,
              WEIGHTLESS
              "cloth: [{model: links, grid: {size: [1, 2], cells: [%d, %d]}, rotation: [20, 30, 40]}]",
              columns, columns % 6 ? 19 - columns : 400);
        uint32_t last = cloth_state(trial, 0).vertex_count - 1;
        DVec3 corner = cloth_vertex(trial, last);
        trial_run(trial, 0.05);
        expect_vector(trial, "corner", cloth_vertex(trial, last), corner, 2e-5);
    }
}
