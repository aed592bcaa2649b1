// What a scene makes of files with gaps, palettes and late starts.
#include <png.h>

#include "tests/formats/scenario/loading.h"

COMMAND_SUITE(scenario_assets);

static Scenario load(const char *yaml) {
    return loading_with(command_format("steps: 60\n%s", yaml), (const char *[]){NULL}, ERROR_NONE);
}

Test(scenario_assets, the_cells_at_a_missing_height_are_holes) {
    command_write("dem.csv", "NODATA_value -9999\n1,1,1,-9999\n1,,1,1\n1,1,1,1\n1,1,1,1\n");
    Scenario scenario = load("static: [{heightfield: {file: dem.csv, size: [3, 3]}}]");
    const Geometry *ground = &scenario.scene.geometries.items[0];
    cr_expect_arr_eq(ground->heightfield->holes, ((uint8_t[]){1, 1, 1, 1, 1, 0, 0, 0, 0}), 9);
    cr_expect(ground->bounds.low.y == 1 && ground->bounds.high.y == 1);
    scenario_free(&scenario);
}

static void save_palette_image(const uint8_t indices[2]) {
    static const uint8_t colors[] = {220, 240, 255, 60, 30, 0, 0, 200, 0};
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = 2,
                       .height = 1,
                       .format = PNG_FORMAT_RGB_COLORMAP,
                       .colormap_entries = 3};
    cr_assert(png_image_write_to_file(&image, "map.png", 0, indices, 0, colors));
}

#define PAINTED                                                                                                \
    "materials: [{name: a}, {name: b}]\nstatic: [{heightfield: {heights: [[0, 0, 0], [0, 0, 0]], size: [2, "   \
    "1], material_map: map.png, materials: [a, b]}}]"

Test(scenario_assets, a_palette_picks_materials_by_index) {
    save_palette_image((const uint8_t[]){0, 1});
    Scenario scenario = load(PAINTED);
    cr_expect_arr_eq(scenario.scene.geometries.items[0].heightfield->materials, ((uint8_t[]){0, 1}), 2);
    scenario_free(&scenario);
    save_palette_image((const uint8_t[]){0, 2});
    assert_has(loading_said("steps: 1\n" PAINTED, ERROR_INPUT), "uses colour 2 of its palette");
}

Test(scenario_assets, a_face_without_uvs_leaves_the_others_theirs) {
    command_write("sheet.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 1 1 0\nvt 1 0\nvt 1 1\nf 2 4 3\nf 1/1 2/1 3/2\n");
    assets_save("pins.png",
                assets_png((const uint16_t[]){0, 255}, 2, 1, (PngForm){PNG_COLOR_TYPE_GRAY, 8, false}));
    Scenario scenario = load("cloth: [{mesh: {file: sheet.obj}, pins: [{map: pins.png}]}]");
    cr_expect_arr_eq(scenario.scene.surfaces.items[0].corner_uvs,
                     ((float[]){0, 0, 0, 0, 0, 0, 1, 0, 1, 0, 1, 1}), 12 * sizeof(float));
    cr_expect_eq(scenario.scene.cloths.items[0].pins[0].vertices.count, 3);
    assert_has(scenario.diagnostics.items[0].message, "have no UV");
    scenario_free(&scenario);
}

// The first point's x is the number of the sample, of which there are three.
static float sample_at(float start, const char *keys, uint32_t step) {
    enum { START_AT = 20 };
    Bytes bytes = assets_pc2((float[36]){[12] = 1, [24] = 2}, 3, 4);
    memcpy(bytes.data + START_AT, &start, sizeof start);
    assets_save("late.pc2", bytes);
    Scenario scenario = load(command_format("cloth: [{grid: {size: [1, 1], cells: [1, 1]}, pins: [{edge: "
                                            "top}], guide: {file: late.pc2, fps: 10, %s}}]",
                                            keys));
    const PointCache *cache = &scenario.scene.cloths.items[0].guide;
    double frame = fmin(step * cache->frames_per_second / 60, cache->frame_count - 1);
    float before = cache->points[4 * (size_t)frame].x, after = cache->points[4 * (size_t)ceil(frame)].x;
    scenario_free(&scenario);
    return before + (after - before) * (float)(frame - floor(frame));
}

Test(scenario_assets, a_point_cache_starts_at_its_start_frame) {
    expect_near(sample_at(5, "", 30), 0);
    expect_near(sample_at(5, "", 39), 1.5);
    expect_near(sample_at(5, "", 60), 2);
    expect_near(sample_at(2.5F, "", 21), 1);
    expect_near(sample_at(-1, "", 0), 1);
    expect_near(sample_at(1001, "first_frame: 1001", 3), 0.5);
}

Test(scenario_assets, the_default_precision_suits_the_smallest_moving_thing) {
    static const struct {
        const char *yaml;
        double precision;
    } cases[] = {{"$schema: topple.schema.json\ndynamic: [{sphere: {radius: 0.005}}]\nstatic: [{sphere: "
                  "{radius: 1e-5}}]",
                  1e-5},
                 {"dynamic: [{sphere: {radius: 1}}, {sphere: {radius: 2e-6}, mass: 1e-12}]", 1e-9},
                 {"cloth: [{grid: {size: [0.001, 0.001], cells: [1, 1]}}]", 1e-6},
                 {"record: {precision: 1e-5}\nkinematic: [{sphere: {radius: 1e-5}}]", 1e-5}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Scenario scenario = load(cases[i].yaml);
        cr_expect_eq(scenario.scene.record.precision, cases[i].precision, "%s", cases[i].yaml);
        scenario_free(&scenario);
    }
}
