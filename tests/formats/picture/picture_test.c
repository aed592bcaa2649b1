// Pictures of scenes whose outlines and shadows are known from geometry.
#include "formats/picture/picture.h"

#include <png.h>

#include "formats/picture/shade.h"
#include "sim/math/functions.h"
#include "tests/support/command.h"

enum { SIDE = 120, MIDDLE = SIDE / 2 };

#define STILL "steps: 1\ngravity: [0, 0, 0]\n"
#define GROUND "static: [{name: ground, plane: {}}]\n"
#define RED_BALL "{name: ball, sphere: {radius: 0.5}, color: red, position: "

static PictureOptions options;
static Canvas canvas;

static void tear_down(void) {
    free(canvas.pixels);
    command_leave();
}

TestSuite(picture, .init = command_enter, .fini = tear_down);

static void simulate(const char *yaml) {
    command_write("scene.yaml", yaml);
    command_run(0, "topple run scene.yaml --threads 1");
    options = picture_options_default();
    options.source = "scene.traj";
    options.width = options.height = SIDE;
    options.bare = true;
}

static uint32_t draw(void) {
    Error error = {0};
    uint32_t count = 0;
    free(canvas.pixels);
    cr_assert(picture_draw(options, &canvas, &count, &error), "%s", error_message(&error));
    return count;
}

// From 10 m above the origin, with X to the right and Z downwards; the ground is seen 5 m each way.
static void look_down(void) {
    options.camera.eye = (DVec3){0, 10, 0};
    options.camera.target = (DVec3){0, 0, 0};
    options.camera.azimuth = 0;
    options.camera.field_of_view = 2 * atan(0.5) / MATH_RADIANS_PER_DEGREE;
}

typedef bool PixelTest(const uint8_t *pixel);
static bool is_red(const uint8_t *pixel) { return pixel[0] > pixel[1] + 60 && pixel[0] > pixel[2] + 60; }
// A shadow has only the sky's light, which is blue.
static bool is_shadow(const uint8_t *pixel) { return pixel[2] > pixel[0] + 18 && pixel[1] < 150; }

typedef struct Patch {
    double area, x, y; // in pixels
    bool cut;          // by the picture's edge
} Patch;

static Patch find_patch(const Canvas *window, PixelTest *belongs) {
    Patch patch = {0};
    for (uint32_t y = 0; y < window->height; y++)
        for (uint32_t x = 0; x < window->width; x++) {
            if (!belongs(canvas_pixel(window, x, y))) continue;
            patch = (Patch){patch.area + 1, patch.x + x + 0.5, patch.y + y + 0.5,
                            patch.cut || !x || !y || x + 1 == window->width || y + 1 == window->height};
        }
    return (Patch){patch.area, patch.x / patch.area, patch.y / patch.area, patch.cut};
}

static void assert_patch(PixelTest *belongs, double area, double x, double y) {
    Patch patch = find_patch(&canvas, belongs);
    cr_assert_float_eq(patch.area, area, 0.08 * area, "an area of %g, not %g", patch.area, area);
    cr_assert(hypot(patch.x - x, patch.y - y) < 0.5, "at %g, %g, not %g, %g", patch.x, patch.y, x, y);
}

static void assert_framed(void) {
    draw();
    Patch patch = find_patch(&canvas, is_red);
    cr_assert(patch.area > 0.03 * SIDE * SIDE && !patch.cut, "an area of %g", patch.area);
}

Test(picture, a_sphere_and_its_shadow_fall_where_geometry_puts_them) {
    simulate(STILL GROUND "dynamic: [{name: ball, sphere: {radius: 1}, color: red, position: [0, 4, 0]}]\n");
    look_down();
    draw();
    double outline = SIDE * tan(asin(1.0 / 6)), per_metre = SIDE / 10.0;
    assert_patch(is_red, M_PI * outline * outline, SIDE / 2.0, SIDE / 2.0);
    // The shadow is an ellipse about the spot where the sun's ray through the centre lands.
    DVec3 sun = dvec3_from(shade_sun(&(Camera){.zenith = {0, 1, 0}, .right = {1, 0, 0}}));
    assert_patch(is_shadow, M_PI * per_metre * per_metre / sun.y, SIDE / 2.0 - 4 * sun.x / sun.y * per_metre,
                 SIDE / 2.0 - 4 * sun.z / sun.y * per_metre);
}

Test(picture, each_shape_covers_its_outline) {
    // All have a flat top at a height of 5 m, where a metre is 24 pixels.
    static const struct {
        const char *shape;
        double area;
    } cases[] = {
        {"box: {size: [2, 0.02, 1]}", 2},
        {"cylinder: {radius: 1, length: 0.02}", M_PI},
        {"convex: {points: [[2, 0, 0], [-1, 0, 1], [-1, 0, -1], [0, -0.1, 0]]}", 3},
        {"mesh: {vertices: [[2, 0, 0], [-1, 0, 1], [-1, 0, -1]], triangles: [[0, 1, 2]]}", 3},
        {"heightfield: {heights: [[0, 0], [0, 0]], size: [2, 1.5]}", 3},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        simulate(
            command_format(STILL "static: [{%s, color: red, position: [0.25, 5, -0.5]}]\n", cases[i].shape));
        look_down();
        draw();
        assert_patch(is_red, cases[i].area * 24 * 24, SIDE / 2.0 + 0.25 * 24, SIDE / 2.0 - 0.5 * 24);
    }
}

Test(picture, cloth_is_seen_from_both_sides) {
    for (int turn = -90; turn <= 90; turn += 180) {
        simulate(command_format(STILL "cloth: [{grid: {size: [2, 1], cells: [3, 3]}, color: red,"
                                      " position: [0, 5, 0], rotation: [%d, 0, 0]}]\n",
                                turn));
        look_down();
        draw();
        assert_patch(is_red, 2 * 24 * 24, SIDE / 2.0, SIDE / 2.0);
    }
}

Test(picture, an_edge_through_a_pixel_blends_its_sides) {
    simulate(STILL "cloth: [{grid: {size: [2, 2], cells: [1, 1]}, color: red, position: [1.0208, 5, 0],"
                   " rotation: [-90, 0, 0]}]\n");
    look_down();
    draw();
    double green[3];
    for (uint32_t i = 0; i < 3; i++)
        green[i] = pow(canvas_pixel(&canvas, MIDDLE - 1 + i, MIDDLE)[1] / 255.0, 2.2);
    cr_assert_gt(green[0], green[2] + 0.4);
    cr_assert_float_eq(green[1], (green[0] + green[2]) / 2, 0.05);
}

Test(picture, the_action_is_framed_whatever_surrounds_it) {
    static const char *const scenes[] = {
        GROUND "dynamic: [" RED_BALL "[3, 0.5, -7]}]\n",
        "static: [{box: {size: [4000, 1, 4000]}, position: [0, -0.5, 0]}]\ndynamic: [" RED_BALL
        "[900, 0.5, 0]}]\n",
        GROUND "dynamic: [" RED_BALL "[100000, 0.5, 100000]}]\n",
        "dynamic: [" RED_BALL "[0, 0, 0], repeat: {count: [2, 1, 1], spacing: 1.5}},"
        " {name: stray, sphere: {radius: 0.5}, position: [0, -900, 0]}]\n",
        "dynamic: [{sphere: {radius: 0.002}, color: red}]\n",
        "static: [" RED_BALL "[5, 5, 5]}]\n",
    };
    for (size_t i = 0; i < COUNT_OF(scenes); i++) {
        simulate(command_format(STILL "%s", scenes[i]));
        assert_framed();
    }
}

Test(picture, a_scene_far_out_looks_as_it_does_at_the_origin) {
    uint8_t near[SIDE * SIDE * CANVAS_CHANNELS];
    for (int x = 0; x <= 100000; x += 100000) {
        simulate(command_format(
            STILL GROUND "dynamic: [{capsule: {radius: 0.05, length: 0.1}, position: [%d, 0.2, 0]}]\n"
                         "cloth: [{grid: {size: [0.2, 0.2], cells: [2, 2]}, position: [%d.2, 0.2, 0]}]\n",
            x, x));
        draw();
        if (!x) memcpy(near, canvas.pixels, sizeof near);
    }
    double error = 0;
    for (size_t i = 0; i < sizeof near; i++) error += abs(near[i] - canvas.pixels[i]);
    cr_assert_lt(error / sizeof near, 0.1);
}

Test(picture, a_wall_that_hides_the_action_becomes_glass) {
    simulate(STILL "static: [{box: {size: [30, 30, 0.1]}, position: [0, 0, 1]}]\ndynamic: [" RED_BALL
                   "[0, 0, 0]}]\n");
    assert_framed();
}

Test(picture, what_is_disabled_or_not_chosen_is_not_drawn) {
    simulate("steps: 2\n" GROUND "dynamic: [" RED_BALL
             "[0, 1, 0]}]\ntimeline: [{at: 0, target: ball, enable: false}]\n");
    look_down();
    draw();
    cr_assert_eq(find_patch(&canvas, is_red).area, 0);
    options.steps.last = 0;
    draw();
    cr_assert_gt(find_patch(&canvas, is_red).area, 0);
    options.globs = (const char *const[]){"ground"};
    options.glob_count = 1;
    draw();
    cr_assert_eq(find_patch(&canvas, is_red).area + find_patch(&canvas, is_shadow).area, 0);
}

Test(picture, a_distance_joint_is_a_cord_until_it_breaks) {
    for (int i = 0; i < 2; i++) {
        simulate(command_format(
            "steps: 4\ngravity: [0, 0, 0]\nrecord: {%s: true}\ndynamic: [" RED_BALL "[3, 0, 0]}]\n"
            "joints: [{name: cord, bodies: [world, ball], anchor: [-3, 0, 0], distance: {end: [3, 0, 0]}}]\n"
            "timeline: [{at: 0.05, target: cord, break: true}]\n",
            i ? "joints" : "events"));
        look_down();
        draw();
        uint8_t bare = canvas_pixel(&canvas, MIDDLE, MIDDLE)[1];
        cr_assert_geq(bare + 1, canvas_pixel(&canvas, MIDDLE, MIDDLE + 3)[1]);
        options.steps.last = 2;
        draw();
        cr_assert_lt(canvas_pixel(&canvas, MIDDLE, MIDDLE)[1], bare - 40);
    }
}

Test(picture, a_sheet_shows_its_steps_in_order_with_one_camera_unless_it_follows) {
    simulate("steps: 60\ngravity: [0, 0, 0]\ndynamic: [" RED_BALL "[-3, 0, 0], velocity: [6, 0, 0]}]\n");
    look_down();
    options.count = options.columns = 3;
    options.width = 3 * SIDE + 8;
    cr_assert_eq(draw(), 3);
    for (uint32_t i = 0; i < 3; i++) {
        Canvas cell = canvas_window(&canvas, i * (SIDE + 4), 0, SIDE, SIDE);
        cr_assert_float_eq(find_patch(&cell, is_red).x, SIDE / 2.0 + (3.0 * i - 3) * SIDE / 10, 0.5);
    }
    options.camera = camera_wish_default();
    options.camera.azimuth = 0;
    options.follow = true;
    draw();
    for (uint32_t i = 0; i < 3; i++) {
        Canvas cell = canvas_window(&canvas, i * (SIDE + 4), 0, SIDE, SIDE);
        cr_assert_float_eq(find_patch(&cell, is_red).x, SIDE / 2.0, 3);
    }
}

Test(picture, a_sheet_follows_what_would_be_a_speck) {
    simulate("steps: 60\ndynamic: [" RED_BALL "[0, 0, 0], velocity: [900, 0, 0]}]\n");
    options.count = options.columns = 2;
    options.width = 2 * SIDE + 4;
    draw();
    for (uint32_t i = 0; i < 2; i++) {
        Canvas cell = canvas_window(&canvas, i * (SIDE + 4), 0, SIDE, SIDE);
        cr_assert_gt(find_patch(&cell, is_red).area, 0.03 * SIDE * SIDE);
    }
}

Test(picture, the_file_holds_the_same_pixels_on_any_number_of_threads) {
    simulate(STILL GROUND "dynamic: [" RED_BALL "[0, 1, 0]}]\n");
    options.width = 200;
    draw();
    command_run(0, "topple render scene.traj -o a.png --size 200x%d --threads 3 --no-caption", SIDE);
    png_image image = {.version = PNG_IMAGE_VERSION};
    uint8_t pixels[200 * SIDE * CANVAS_CHANNELS];
    cr_assert(png_image_begin_read_from_file(&image, "a.png") && PNG_IMAGE_SIZE(image) == sizeof pixels);
    cr_assert(png_image_finish_read(&image, NULL, pixels, 0, NULL));
    cr_assert_arr_eq(pixels, canvas.pixels, sizeof pixels);

    options.bare = false;
    draw();
    size_t foot = sizeof pixels * 4 / 5;
    cr_assert_arr_eq(pixels, canvas.pixels, foot);
    cr_assert_arr_neq(pixels + foot, canvas.pixels + foot, sizeof pixels - foot);
}

Test(picture, wrong_flags_are_refused_and_leave_no_file) {
    static const char *const cases[][2] = {
        {"", "needs -o"},
        {"-o a.jpg", "must end in .png"},
        {"-o a.png --steps 201", "ends at step 200"},
        {"-o a.png --size 8x100", "from 16 to"},
        {"-o a.png --size 100x", "WIDTHxHEIGHT"},
        {"-o a.png --size 64 --sheet 100", "do not fit"},
        {"-o a.png --sheet 2 --steps ::5", "give one"},
        {"-o a.png --view 0,91", "elevation"},
        {"-o a.png --view top --eye 1,2,3", "give one"},
        {"-o a.png --eye 1,nan,3", "X,Y,Z"},
        {"-o a.png --eye 1,2,3 --target 1,2,3", "the same place"},
        {"-o a.png --focus bal", "bal"},
    };
    simulate("steps: 200\ndynamic: [" RED_BALL "[0, 1, 0]}]\n");
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_has(command_run(2, "topple render scene.traj %s", cases[i][0]).err, cases[i][1]);
    command_run(2, "head -c 400 scene.traj > cut.traj && topple render cut.traj -o a.png");
    cr_assert_not(command_exists("a.png"));
}
