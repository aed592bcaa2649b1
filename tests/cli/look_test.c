// Looks and materials, from their files through a dump to exports and pictures.
#include "formats/asset/texture.h"
#include "tests/formats/scenario/loading.h"

COMMAND_SUITE(cli_look);

// Two squares that face +Z, with a seam in their UVs between them. The left has an image that is black above
// and white below, and the right is red.
static void save_panel(void) {
    command_write(
        "art/panel.obj",
        "mtllib my panel.mtl\nv -1 -1 0\nv 0 -1 0\nv 1 -1 0\nv -1 1 0\nv 0 1 0\nv 1 1 0\n"
        "vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nusemtl Oak #1\nf 1/1 2/2 5/3 4/4\nusemtl red\nf 2/1 3/2 6/3 5/4\n");
    command_write("art/my panel.mtl", "newmtl red\nKd 1 0 0\nPr 0.25\nd 0.5\nnewmtl Oak #1\nKd 0.5 0.5 0.5\n"
                                      "map_Kd -s 0.5 1 1 -o 0.25 0 0 -clamp on C:\\Users\\artist\\oak.png\n");
    assets_save("art/oak.png", assets_png((uint16_t[]){0, 0, 255, 255}, 1, 4, (PngForm){.depth = 8}));
}

#define BODY "static: [{name: b, sphere: {radius: 0.1}, look: art/panel.obj}]"
#define CLOTH "cloth: [{name: b, mesh: {file: art/panel.obj}}]"

static void run(const char *yaml) {
    command_write("a.yaml", command_format("steps: 1\ngravity: [0, 0, 0]\n%s", yaml));
    assert_lacks(command_run(0, "topple run a.yaml").err, "warning");
}

static void expect_panel(const char *file) {
    Scenario scenario = test_load(command_format("steps: 1\nstatic: [{sphere: {radius: 1}, look: %s}]", file));
    const Scene *scene = &scenario.scene;
    const LookMesh *mesh = scene->look_meshes.items;
    cr_assert(scenario.diagnostics.count == 0 && mesh->slot_count == 2 && mesh->triangle_count == 4 &&
                  scene->images.count == 1,
              "%s", file);
    const LookMaterial *oak = &scene->look_materials.items[mesh->slots[0].material],
                       *red = &scene->look_materials.items[mesh->slots[1].material];
    cr_expect(strncmp(oak->name, "Oak", 3) == 0 && strcmp(red->name, "red") == 0);
    expect_vector(red->color, 1, 0, 0);
    cr_expect(red->roughness == 0.25F && red->opacity == 0.5F && red->alpha_mode == ALPHA_BLEND);
    LookTexture texture = oak->textures[TEXTURE_COLOR];
    cr_expect(texture.scale.u == 0.5F && texture.offset.u == 0.25F && texture.offset.v == 0 &&
              texture.wraps[1] == WRAP_CLAMP);
    cr_expect_arr_eq(scene->images.items->bytes, command_read("art/oak.png"), scene->images.items->size);
    for (uint32_t i = 0; i < 3 * mesh->triangle_count; i++) {
        uint32_t vertex = mesh->triangles[i / 3].corners[i % 3];
        expect_near(mesh->uvs[vertex].u, mesh->vertices[vertex].x + (i < 6));
        expect_near(mesh->uvs[vertex].v, (mesh->vertices[vertex].y + 1) / 2);
    }
    scenario_free(&scenario);
}

Test(cli_look, materials_uvs_and_images_come_back_from_a_bake) {
    save_panel();
    for (const char *const *yaml = (const char *[]){BODY, CLOTH, NULL}; *yaml; yaml++) {
        run(*yaml);
        command_run(0, "mv art away && for ending in glb obj usda; do topple export a.traj -o out/bake.$ending "
                       "--steps 0 || exit; done; mv away art");
        expect_panel("out/bake.glb");
        expect_panel("out/bake.obj");
        const char *usd = command_read("out/bake.usda");
        cr_expect_eq(command_count(usd, "rel material:binding"), 2);
        assert_has(usd, "@./bake_usda_0.png@");
        command_run(0, "cmp out/bake_usda_0.png art/oak.png");
    }
}

Test(cli_look, a_picture_shows_the_texture_the_right_way_up) {
    save_panel();
    for (const char *const *yaml = (const char *[]){BODY, CLOTH, NULL}; *yaml; yaml++) {
        run(*yaml);
        command_run(0, "topple render a.traj -o a.png --size 64x64 --view 0,0 --no-caption --threads 1");
        Bytes bytes;
        TexturePixels picture;
        cr_assert(bytes_read_file(&bytes, "a.png", ASSET_LIMIT_BYTES, false, &(Error){0}));
        cr_assert(texture_decode(&picture, (LookImage){(const uint8_t *)bytes.data, (uint32_t)bytes.size}));
        const uint8_t *above = picture.bytes + 3 * (64 * 20 + 22), *below = picture.bytes + 3 * (64 * 44 + 22),
                      *right = picture.bytes + 3 * (64 * 32 + 42);
        cr_expect(above[1] < 60 && below[1] > 150 && right[0] > 150 && right[1] < 60, "%d %d %d %d", above[1],
                  below[1], right[0], right[1]);
        free(picture.bytes);
        bytes_free(&bytes);
    }
}

Test(cli_look, a_golden_has_none_and_a_colour_takes_their_place) {
    save_panel();
    run(BODY);
    command_run(0, "topple bless a.yaml && topple export golden/a.traj -o a.usda && topple check a.yaml --set "
                   "static.b.look.scale=2");
    assert_lacks(command_read("a.usda"), "Material");
    run("static: [{sphere: {radius: 0.1}, look: [{file: art/panel.obj, color: blue}, {box: {size: [1, 1, 1]}, "
        "position: [5, 0, 0]}]}]");
    command_run(0, "topple export a.traj -o a.obj --steps 0 && test ! -e a.mtl");
    cr_expect_eq(command_count(command_read("a.obj"), "\nf "), 4 + 12);
    assert_has(command_read("a.obj"), "\nv 5.5 ");
}

Test(cli_look, what_is_missing_is_named_and_no_file_of_the_user_is_replaced) {
    save_panel();
    run(BODY);
    command_write("mine.mtl", "newmtl mine\n");
    assert_has(command_run(2, "topple export a.traj -o mine.obj --steps 0").err, "mine.mtl");
    command_run(0, "grep -q mine mine.mtl && test ! -e mine.obj && test ! -e mine_obj_0.png");
    assert_has(command_run(2, "topple render a.traj -o art/oak.png").err, "is an input");
    assert_has(command_run(0, "rm art/oak.png && topple run a.yaml").err, "'Oak #1' goes without its texture");
    assert_has(command_run(0, "rm art/*.mtl && topple run a.yaml").err,
               "keep only their names, for want of my panel.mtl");
}

Test(cli_look, a_damaged_texture_is_named) {
    save_panel();
    run(BODY);
    command_run(0, "cp art/oak.png whole.png && head -c 50 whole.png > art/oak.png");
    assert_has(command_run(0, "topple run a.yaml").err, "it is damaged or cut short");
    command_run(0, "cp whole.png art/oak.png && printf XY | dd of=art/oak.png bs=1 seek=$(($(wc -c < "
                   "whole.png) - 20)) conv=notrunc");
    assert_has(command_run(0, "topple run a.yaml").err, "it is damaged or cut short");
}

Test(cli_look, an_exported_texture_that_has_become_an_input_is_not_replaced) {
    save_panel();
    run(BODY);
    command_run(0, "topple export a.traj -o art/bake.usda && topple export a.traj -o art/bake.usda && "
                   "sed -i s/oak.png/bake_usda_0.png/ art/*.mtl && topple run a.yaml");
    assert_has(command_run(2, "topple export a.traj -o art/bake.usda").err, "bake_usda_0.png is an input");
}
