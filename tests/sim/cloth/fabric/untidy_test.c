// What is seen of a mesh with thin rows or repeated faces crosses no more than what is solved.
#include "tests/sim/cloth/fabric/crossings.h"
#include "tests/sim/cloth/fixtures.h"

COMMAND_SUITE(fabric_untidy);

enum { CELLS = 6, SIDE = CELLS + 1, LAYER = SIDE * SIDE };

// It lands on its edge, and may take over a second to topple.
static void expect_a_clean_fall(const char *file) {
    TRIAL(trial,
          GROUND "cloth: [{mesh: {file: %s}, preset: silk, position: [0, 0.5, 0], rotation: [8, 0, 25]}]",
          file);
    int most = 0;
    while (!most && trial_step(trial, 2)) most = count_crossings(trial, false);
    expect_near(trial, "crossings", most, 0, 0);
    ClothState state = cloth_state(trial, 0);
    for (uint32_t i = 0; i < state.vertex_count; i++)
        expect_below(trial, "height of a vertex", cloth_point(state, i).y, 0.15);
}

// A square with a back that is wound the other way, and so split the other way. A rim joins one that lies
// behind.
static void write_two_sides(const char *file, double depth) {
    Text text = {0};
    for (int i = 0; i < 2 * LAYER; i++) {
        int row = i % LAYER / SIDE;
        text_format(&text, "v %g %g %g\n", 0.1 * (i % SIDE) - 0.3, 0.1 * row - 0.3, i < LAYER ? 0 : -depth);
    }
    for (int i = 0; i < CELLS * CELLS; i++) {
        int a = 1 + i / CELLS * SIDE + i % CELLS, b = a + LAYER;
        text_format(&text, "f %d %d %d %d\nf %d %d %d %d\n", a, a + 1, a + SIDE + 1, a + SIDE, b + SIDE,
                    b + SIDE + 1, b + 1, b);
    }
    const int strides[] = {1, SIDE, -1, -SIDE};
    for (int i = 0, a = 1; depth > 0 && i < 4 * CELLS; a += strides[i++ / CELLS]) {
        int b = a + strides[i / CELLS];
        text_format(&text, "f %d %d %d %d\n", a, a + LAYER, b + LAYER, b);
    }
    command_write(file, text_string(&text));
    text_free(&text);
}

Test(fabric_untidy, a_thin_shell_does_not_cross_itself) {
    write_two_sides("shell.obj", 2e-4);
    expect_a_clean_fall("shell.obj");
}

Test(fabric_untidy, doubled_quads_do_not_cross_their_neighbours) {
    write_two_sides("double.obj", 0);
    expect_a_clean_fall("double.obj");
}

// Ten cells, of which the first, the last and one between are 0.6 mm wide.
static float bevelled(float share) {
    int line = (int)(share * 10 + 0.5F), thin = (line > 0) + (line > 5) + (line > 9);
    return 0.085F * (float)(line - thin) + 6e-4F * (float)thin - 0.3F;
}

static Vec3 bevelled_square(float across, float down) { return (Vec3){bevelled(across), -bevelled(down), 0}; }

Test(fabric_untidy, thin_rows_that_meet_at_a_corner_cross_nothing_and_leave_no_vertex_behind) {
    mesh_write("bevel.obj", (MeshPlan){10, 10, .shape = bevelled_square});
    expect_a_clean_fall("bevel.obj");
}
