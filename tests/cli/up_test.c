// A scenario with Z up is its twin with Y up, turned: in its results, its checks, its pictures and its exports.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "formats/asset/image.h"
#include "tests/support/command.h"

COMMAND_SUITE(cli_up);

// The hill falls from its first row. A ball rolls down it, a crate drops on the ground, and a cloth on its own
// plane.
#define TWIN(up, hill, ball, crate, sheet, flat)                                                               \
    "duration: 0.5\n" up "static:\n"                                                                           \
    "  - {name: ground, plane: {}}\n"                                                                          \
    "  - {name: hill, heightfield: {heights: [[1, 1], [0, 0]], size: [2, 4]}, position: " hill "}\n"           \
    "dynamic:\n"                                                                                               \
    "  - {name: ball, sphere: {radius: 0.2}, position: " ball "}\n"                                            \
    "  - {name: crate, box: {size: [0.5, 0.5, 0.5]}, position: " crate "}\n"                                   \
    "cloth:\n"                                                                                                 \
    "  - {name: sheet, grid: {size: [1, 1], cells: [2, 2]}, position: " sheet ", rotation: " flat "}\n"        \
    "expect:\n"                                                                                                \
    "  - {target: crate, above: 0.24, below: 0.26}\n"                                                          \
    "  - {target: sheet, above: 0, below: 0.1}\n"

static void run_twins(void) {
    command_write("y.yaml",
                  TWIN("", "[3, 0, -1]", "[3.2, 1, -2]", "[0, 0.5, -1]", "[1, 0.2, 2]", "[-90, 0, 0]"));
    command_write("z.yaml",
                  TWIN("up: z\n", "[3, 1, 0]", "[3.2, 2, 1]", "[0, 1, 0.5]", "[1, -2, 0.2]", "[0, 0, 0]"));
    command_run(0, "topple run y.yaml -q --threads 1 -o y.traj && topple run z.yaml -q --threads 1 -o z.traj");
}

// Of the last vertex of the ball, in the last frame of an export.
static const char *last_vertex(const char *run, const char *flags) {
    return command_run(
               0,
               "topple export %s.traj -q --steps last --only ball -o v.obj %s && grep -h '^v ' v*.obj | "
               "awk '{x += $2; y += $3; z += $4} END {print x / NR, y / NR, z / NR}'",
               run, flags)
        .out;
}

static void assert_near(const char *first, const char *second) {
    for (int axis = 0; axis < 3; axis++) {
        char *ends[2];
        cr_assert_float_eq(strtod(first, &ends[0]), strtod(second, &ends[1]), 0.01, "%s and %s", first, second);
        cr_assert(ends[0] != first && ends[1] != second);
        first = ends[0];
        second = ends[1];
    }
}

Test(cli_up, twins_move_alike_and_exports_keep_or_turn_the_axis) {
    run_twins();
    assert_near(last_vertex("z", "--up y"), last_vertex("y", ""));
    assert_near(last_vertex("z", ""), last_vertex("y", "--up z"));
    assert_has(command_run(0, "topple export z.traj -q -o z.usda && head z.usda").out, "upAxis = \"Z\"");
    assert_has(command_run(0, "topple export z.traj -q -o z.glb --only crate && strings z.glb").out,
               "\"translation\":[0,0.5,-1]");
    assert_has(command_run(0, "topple export z.traj -q -o z.html && grep -a '\"up\"' z.html").out,
               "\"up\":\"z\"");
}

static Image picture_of(const char *run) {
    command_run(0, "topple render %s.traj -q --threads 1 --size 160 --no-caption -o %s.png", run, run);
    Bytes bytes;
    Image image;
    Error error = {0};
    cr_assert(bytes_read_file(&bytes, command_format("%s.png", run), 1 << 20, false, &error));
    cr_assert(image_read_png(&image, bytes, &error));
    bytes_free(&bytes);
    return image;
}

Test(cli_up, twins_look_alike) {
    run_twins();
    Image y = picture_of("y"), z = picture_of("z");
    double sum = 0, pixels = (double)y.width * y.height;
    for (size_t i = 0; i < (size_t)pixels; i++) sum += fabs((double)y.greys[i] - z.greys[i]);
    cr_assert_lt(sum / pixels / IMAGE_WHITE, 0.02);
    image_free(&y);
    image_free(&z);
}

Test(cli_up, a_cloths_own_plane_faces_up_and_a_given_gravity_stands) {
    command_write(
        "c.yaml",
        "duration: 0.5\nup: z\ngravity: [0, 0, -4]\n"
        "dynamic: [{name: ball, sphere: {radius: 1}, position: [9, 0, 0]}]\n"
        "cloth: [{name: sheet, grid: {size: [1, 1], cells: [2, 2]}, position: [0, 0, 0.1], "
        "colliders: [{plane: {}}]}]\n"
        "expect: [{target: sheet, above: -0.1, below: 0.2}, {target: ball, above: -0.51, below: -0.49}]\n");
    command_run(0, "topple run c.yaml --no-output -q --threads 1");
}
