// What a scenario says arrives in the scene: in the world's frame, in radians, and with its defaults.
#include "sim/math/functions.h"
#include "tests/formats/scenario/loading.h"

static Scenario scenario;
static const Scene *const scene = &scenario.scene;

static void leave(void) {
    scenario_free(&scenario);
    command_leave();
}

TestSuite(scenario_scene, .init = command_enter, .fini = leave);

static void load(const char *yaml) {
    scenario_free(&scenario);
    scenario = test_load(command_format("steps: 120\n%s", yaml));
}

static const SceneBody *body(const char *name) { return &scene->bodies.items[test_body_index(scene, name)]; }

static void expect_set(IndexSet set, const char *wanted) {
    const char *listed = "";
    for (uint32_t i = 0; i < set.count; i++)
        listed = command_format("%s%s%u", listed, i ? " " : "", set.items[i]);
    cr_expect_str_eq(listed, wanted);
}

Test(scenario_scene, materials) {
    load("materials: [{name: default, density: 2}, {name: ice, static_friction: 0.1}, {name: rubber, "
         "dynamic_friction: 0.9}]\n"
         "dynamic: [{name: a, box: {size: [1, 2, 3]}}]");
    const Material *materials = scene->materials.items;
    cr_expect(materials[0].static_friction == 0.5F && materials[0].dynamic_friction == 0.5F);
    cr_expect(materials[1].dynamic_friction == 0.1F && materials[1].density == 1000);
    cr_expect_eq(materials[2].static_friction, 0.9F);
    expect_near(body("a")->mass.mass, 12);
}

Test(scenario_scene, parts_add_up_by_parallel_axes_and_a_mass_scales_the_inertia) {
    load("materials: [{name: heavy, density: 3000}]\n"
         "dynamic: [{name: a, mass: 4, parts: [{box: {size: [1, 1, 1]}}, {box: {size: [1, 1, 1]}, position: "
         "[4, 0, 0], material: heavy}]}]");
    MassProperties mass = body("a")->mass;
    expect_vector(mass.center, 3, 0, 0);
    expect_near(mass.inertia.x.x, 4.0 / 6);
    expect_near(mass.inertia.y.y, 4.0 / 6 + 1 * 9 + 3 * 1);
}

Test(scenario_scene, a_rotation_is_about_x_then_y_then_z) {
    load("dynamic: [{name: a, sphere: {radius: 1}, rotation: [90, 90, 0], angular_velocity: [180, 0, 0]}]");
    expect_vector(quat_rotate(body("a")->pose.orientation, (Vec3){0, 1, 0}), 1, 0, 0);
    expect_near(body("a")->angular_velocity.x, MATH_PI);
}

Test(scenario_scene, a_copy_depends_on_its_name_and_the_seed_alone) {
    const char *format = "seed: %d\ndynamic: [{name: a, sphere: {radius: 1}, position: [1, 0, 0], repeat: "
                         "{count: [2, 3, %d], spacing: [10, 20, 30], jitter: 0.5}}]";
    load(command_format(format, 1, 2));
    DVec3 first = body("a_9")->pose.position;
    cr_expect(fabs(first.x - 11) <= 0.5 && fabs(first.y - 20) <= 0.5 && fabs(first.z - 30) <= 0.5);
    load(command_format(format, 1, 5));
    cr_expect_eq(body("a_9")->pose.position.x, first.x);
    load(command_format(format, 2, 2));
    cr_expect_neq(body("a_9")->pose.position.x, first.x);
}

Test(scenario_scene, nested_kits_carry_poses_velocities_and_names) {
    load(
        "static: [{name: post, plane: {}}]\n"
        "kits:\n- instances: [{name: outer, position: [10, 0, 0], rotation: [0, 0, 90], velocity: [0, 0, 1]}]\n"
        "  self_collision: false\n  kits:\n  - instances: [{name: inner, position: [1, 0, 0]}]\n"
        "    dynamic: [{name: a, sphere: {radius: 1}, position: [1, 0, 0], velocity: [2, 0, 0]}]\n"
        "    joints: [{name: j, bodies: [post, a], anchor: [3, 0, 0], revolute: {limit: {upper: 90}}}]");
    expect_vector(body("outer/inner/a")->pose.position, 10, 2, 0);
    expect_vector(body("outer/inner/a")->velocity, 0, 2, 1);
    cr_expect_neq(body("outer/inner/a")->aggregate, NO_INDEX);
    const SceneJoint *joint = scene->joints.items;
    cr_expect(strcmp(joint->name, "outer/inner/j") == 0 && joint->bodies[0] == 0 && joint->bodies[1] == 1);
    expect_vector(joint->frame.position, 10, 4, 0);
    expect_vector(quat_rotate(joint->frame.orientation, (Vec3){1, 0, 0}), 0, 1, 0);
    expect_near(joint->revolute.limit.upper, MATH_PI / 2);
    cr_expect_eq(joint->revolute.limit.lower, -INFINITY);
}

Test(scenario_scene, erp_and_cfm_give_the_spring_that_they_stand_for) {
    load("rate: 100\ndynamic: [{name: a, sphere: {radius: 1}, position: [3, 4, 0]}]\n"
         "joints: [{bodies: [world, a], anchor: [0, 0, 0], distance: {min: 1, erp: 0.25, cfm: 0.01}}]");
    Spring spring = scene->joints.items[0].distance.spring;
    double sum = spring.stiffness / 100.0 + spring.damping;
    expect_near(spring.stiffness / 100.0 / sum, 0.25);
    expect_near(1 / sum, 0.01);
    expect_near(scene->joints.items[0].distance.max, 5);
}

Test(scenario_scene, the_timeline_is_in_order_and_each_action_is_whole) {
    load("dynamic: [{name: a, sphere: {radius: 1}}]\n"
         "joints: [{name: j, bodies: [world, a], prismatic: {drive: {velocity: 1, max_force: 7}}}]\n"
         "timeline:\n- {at: 1, target: j, drive: {velocity: 3}}\n- {at: 0.509, target: '*', drive: {max_force: "
         "9}}\n"
         "- {at: 0, until: 0.5, target: '*', force: [1, 0, 0]}");
    const Action *actions = scene->timeline.items;
    cr_assert_eq(scene->timeline.count, 3);
    cr_expect(actions[0].kind == ACTION_FORCE && actions[0].until == 30);
    cr_expect(actions[1].step == 31 && actions[1].drive.velocity == 1 && actions[1].drive.max_force == 9);
    cr_expect(actions[2].step == 60 && actions[2].drive.velocity == 3 && actions[2].drive.max_force == 9);
}

Test(scenario_scene, a_heightfield_is_the_same_from_each_kind_of_file) {
    assets_save("a.PNG", assets_png((uint16_t[]){0, 51, 102, 153, 204, 255}, 3, 2, (PngForm){.depth = 8}));
    Bytes raw = {0};
    for (uint64_t i = 0; i < 6; i++) assets_add_whole(&raw, i * 13107, 2, false);
    assets_save("a.r16", raw);
    assets_save("a b.csv", assets_utf16("Höhen\r\n-1;0;1\r\n2;3;4,0\r\n", false, true));
    load("static:\n- heightfield: {size: [2, 1], heights: [[-1, 0, 1], [2, 3, 4]]}\n"
         "- heightfield: {size: [2, 1], file: a.PNG, range: [-1, 4]}\n"
         "- heightfield: {size: [2, 1], file: a.r16, range: [-1, 4], samples: [3, 2]}\n"
         "- heightfield: {size: [2, 1], file: a b.csv}");
    cr_assert_eq(scene->geometries.count, 1);
    cr_expect_eq(scene->geometries.items[0].heightfield->columns, 3);
}

Test(scenario_scene, holes_and_materials_go_by_cell) {
    assets_save("greys.png", assets_png((uint16_t[]){0, 255}, 2, 1, (PngForm){.depth = 8}));
    assets_save("indices.png", assets_png((uint16_t[]){2, 1, 0, 0, 0, 0}, 3, 2, (PngForm){.depth = 8}));
    load("materials: [{name: a}, {name: b}]\n"
         "static: [{heightfield: {size: [2, 1], heights: [[0, 0, 0], [0, 0, 0]], holes: greys.png, "
         "material_map: indices.png, materials: [default, b, a]}}]");
    const Heightfield *field = scene->geometries.items[0].heightfield;
    cr_expect(!field->holes[0] && field->holes[1]);
    for (int cell = 0; cell < 2; cell++)
        cr_expect_str_eq(
            scene->materials.items[scene->parts.items[0].cell_materials[field->materials[cell]]].name,
            cell ? "b" : "a");
}

Test(scenario_scene, a_path_is_the_same_from_each_layout_of_table) {
    static const char *const tables[] = {
        "0,1,2,3,0,0,0\n0.5,4,5,6,0,180,0\n",
        "0 1 2 3 0 0 0 1\n0.5 4 5 6 0 2 0 0\n",
        "Take 2\r\nnote;Z (m);Y (m);X (m);ry;Time [s]\r\nstart;3;2;1;0;0\r\nend;6;5;4;180;0,5\r\n",
    };
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        command_write("path.csv", tables[i]);
        load("kinematic: [{name: a, sphere: {radius: 1}, path: {file: path.csv}}]");
        ScenePath path = body("a")->path;
        cr_assert(path.count == 2 && path.keys[1].time == 0.5);
        expect_vector(body("a")->pose.position, 1, 2, 3);
        expect_vector(path.keys[1].pose.position, 4, 5, 6);
        expect_near(path.keys[1].pose.orientation.y, 1);
    }
}

Test(scenario_scene, a_grid_starts_at_its_top_left_and_pins_pick_from_it) {
    assets_save("top.png", assets_png((uint16_t[]){255, 0}, 1, 2, (PngForm){.depth = 8}));
    command_write("weights.txt", "0 0.5 0.49\n1 0 0\n");
    load("cloth: [{grid: {size: [4, 1], cells: [2, 1]}, position: [9, 9, 9], preset: leather, phases: "
         "{bending: 0.2}, pins: [{edge: bottom}, {edge: right}, "
         "{box: {min: [-2, -1, 0], max: [0, 0, 0]}}, {map: top.png}, {map: weights.txt}, {vertices: [4, 1, "
         "4]}]}]");
    static const char *const picked[] = {"3 4 5", "2 5", "3 4", "0 1 2", "1 3", "1 4"};
    const SceneCloth *cloth = scene->cloths.items;
    for (size_t i = 0; i < COUNT_OF(picked); i++) expect_set(cloth->pins[i].vertices, picked[i]);
    expect_vector(scene->surfaces.items[0].vertices[0], -2, 0.5, 0);
    cr_expect(cloth->phases[PHASE_BENDING].stiffness == 0.2F &&
              cloth->phases[PHASE_SHEARING].stiffness == 0.9F);
    cr_expect(!cloth->in_air && cloth->collides_with_all);
}

Test(scenario_scene, a_mesh_is_pinned_by_group_and_colour_and_stored_once) {
    command_write("cape.obj",
                  "v 0 0 0 0 0 0\nv 1 0 0 1 0 0\nv 0 1 0 0 0 0\nv 1 1 0 0 0 1\nf 1 2 3\ng collar\nf 2 4 3\n");
    load("x-a: &a {mesh: {file: cape.obj}, pins: [{group: collar}, {map: vertex_color}]}\ncloth: [*a, *a]");
    expect_set(scene->cloths.items[1].pins[0].vertices, "1 2 3");
    expect_set(scene->cloths.items[1].pins[1].vertices, "1 3");
    cr_expect_eq(scene->surfaces.count, 1);
}

Test(scenario_scene, a_glob_picks_the_kinds_that_its_key_can_use) {
    load("static: [{name: b, plane: {}}]\ndynamic: [{name: b10, sphere: {radius: 1}}, {name: b9, sphere: "
         "{radius: 1}}, {name: c, sphere: {radius: 1}}]\n"
         "expect: [{target: b*, above: 0}, {target: [b?, c], touched: '*'}]");
    expect_set(scene->expectations.items[0].bodies, "1 2");
    expect_set(scene->expectations.items[1].bodies, "1 3");
    expect_set(scene->expectations.items[1].others, "0 1 2 3");
    cr_expect_str_eq(scene->expectations.items[1].place, "test.yaml:4:34");
}
