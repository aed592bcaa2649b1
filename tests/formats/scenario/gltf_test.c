// glTF files in the forms that exporters write, as the meshes of cloths: those keep the file's vertices.
#include "tests/formats/scenario/loading.h"
#include "tests/support/model_file.h"

COMMAND_SUITE(scenario_gltf);

#define ONE_MESH "'meshes':[{'primitives':[{'attributes':{'POSITION':0}}]}]"

static void save_triangle(const char *path, const char *members) {
    ModelFile file = {0};
    FLOATS(&file, "VEC3", 1, 0, 0, 0, 2, 0, 0, 0, 3);
    model_file_save(&file, path, members);
}

static Scenario load_cloth(const char *mesh, const char *more) {
    return test_load(command_format("steps: 1\n%s\ncloth: [{mesh: {%s}}]", more, mesh));
}

Test(scenario_gltf, accessors_may_be_interleaved_normalised_and_sparse) {
    for (int binary = 0; binary < 2; binary++) {
        ModelFile file = {0};
        // A place and a UV for each vertex, with a short of padding.
        model_file_view(
            &file, COMPONENT_SHORT,
            NUMBERS(0, 0, 0, 0, 0, 0, 32767, 0, 0, 0, -1, 0, 0, -32768, 0, 0, 0, -1, 0, 0, 0, 0, -1, -1),
            ",'byteStride':12");
        model_file_view(&file, COMPONENT_UNSIGNED_BYTE, NUMBERS(3), "");
        model_file_view(&file, COMPONENT_SHORT, NUMBERS(32767, -32767, 16384), "");
        model_file_raw_accessor(
            &file,
            "'bufferView':0,'type':'VEC3','componentType':5122,'normalized':true,'count':4.0,"
            "'sparse':{'count':1,'indices':{'bufferView':1,'componentType':5121},'values':{'bufferView':2}}");
        model_file_raw_accessor(
            &file,
            "'bufferView':0,'byteOffset':8,'type':'VEC2','componentType':5123,'normalized':true,'count':4");
        const char *path = binary ? "in/a.glb" : "in/a.gltf";
        command_run(0, "mkdir -p in");
        model_file_save(&file, path,
                        "'extensionsRequired':['KHR_mesh_quantization'],'nodes':[{'mesh':0}],"
                        "'meshes':[{'primitives':[{'mode':5,'attributes':{'POSITION':0,'TEXCOORD_0':1}}]}]");
        Scenario scenario = load_cloth(command_format("file: %s", path), "");
        const ClothSurface *surface = scenario.scene.surfaces.items;
        cr_assert(surface->vertex_count == 4 && surface->face_count == 2);
        expect_vector(surface->vertices[1], 1, 0, 0);
        expect_vector(surface->vertices[2], 0, -1, 0);
        expect_vector(surface->vertices[3], 1, -1, 16384 / 32767.0);
        cr_expect_arr_eq(surface->corners, ((uint32_t[]){0, 1, 2, 1, 3, 2}), 6 * sizeof(uint32_t));
        cr_expect_arr_eq(surface->corner_uvs, ((float[]){0, 1, 1, 1, 0, 0}), 6 * sizeof(float));
        cr_expect_eq(scenario.provenance.files.count, binary ? 1 : 2);
        scenario_free(&scenario);
    }
}

Test(scenario_gltf, a_buffer_may_be_a_data_uri_in_a_file_of_any_encoding) {
    const char *json =
        "{\"asset\":{\"version\":\"2.0\"},\"nodes\":[{\"mesh\":0}],\"meshes\":[{\"primitives\":[{"
        "\"attributes\":{\"POSITION\":0}}]}],"
        "\"accessors\":[{\"bufferView\":0,\"type\":\"VEC3\",\"componentType\":5121,\"count\":3}],"
        "\"bufferViews\":[{\"buffer\":0,\"byteLength\":9}],\r\n"
        "\"buffers\":[{\"byteLength\":10,\"uri\":\"data:application/gltf-buffer;base64,AQAAAPv/AAADAA==\"}]}";
    assets_save("a.GLTF", assets_utf16(json, false, true));
    Scenario scenario = load_cloth("file: a.GLTF", "");
    expect_vector(scenario.scene.surfaces.items->vertices[1], 0, 251, 255);
    expect_vector(scenario.scene.surfaces.items->vertices[2], 0, 0, 3);
    scenario_free(&scenario);
}

Test(scenario_gltf, a_scene_is_placed_by_its_tree_and_a_node_is_in_its_own_frame) {
    save_triangle("a.glb", ONE_MESH
                  ",'scenes':[{'nodes':[3]},{'nodes':[1,2]}],'scene':1,'nodes':["
                  "{'name':'leaf','mesh':0,'translation':[1,0,0],'rotation':[0,0,0.70710678,0.70710678]},"
                  "{'name':'root','children':[0],'matrix':[2,0,0,0,0,2,0,0,0,0,2,0,0,10,0,1]},"
                  "{'name':'mirror','mesh':0,'scale':[-1,1,1]},{'name':'spare','mesh':0}]");
    const struct {
        const char *mesh, *up;
        uint32_t count;
        Vec3 second;
    } cases[] = {{"", "y", 6, {-2, 10, 0}},
                 {"", "z", 6, {-2, 0, 10}},
                 {", node: leaf", "y", 3, {0, 4, 0}},
                 {", node: leaf", "z", 3, {0, 0, 4}},
                 {", node: root", "y", 3, {-2, 0, 0}},
                 {", node: spare", "y", 3, {0, 2, 0}}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Scenario scenario =
            load_cloth(command_format("file: a.glb%s", cases[i].mesh), command_format("up: %s", cases[i].up));
        const ClothSurface *surface = scenario.scene.surfaces.items;
        cr_assert_eq(surface->vertex_count, cases[i].count);
        expect_vector(surface->vertices[1], cases[i].second.x, cases[i].second.y, cases[i].second.z);
        if (cases[i].count == 6)
            cr_expect_arr_eq(surface->corners, ((uint32_t[]){0, 1, 2, 5, 4, 3}), 6 * sizeof(uint32_t));
        scenario_free(&scenario);
    }
}

Test(scenario_gltf, an_object_of_an_obj_file_keeps_its_own_vertices_and_groups) {
    command_write(
        "a.obj",
        "o first\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\no second one\nv 5 0 0\nv 6 0 0\nv 5 1 0\nv 6 1 1\n"
        "f 6 5 4\ng hem\nf 5 6 7\n");
    Scenario scenario =
        test_load("steps: 1\ncloth: [{mesh: {file: a.obj, node: second one}, pins: [{group: hem}]}]");
    cr_assert_eq(scenario.scene.surfaces.items->vertex_count, 4);
    expect_vector(scenario.scene.surfaces.items->vertices[0], 5, 0, 0);
    cr_expect_arr_eq(scenario.scene.cloths.items->pins->vertices.items, ((uint32_t[]){1, 2, 3}),
                     3 * sizeof(uint32_t));
    scenario_free(&scenario);
    assert_has(loading_said("steps: 1\ndynamic: [{convex: {file: a.obj}}]", ERROR_NONE),
               "the 2 objects of this file become one hull");
    assert_has(loading_said("steps: 1\ncloth: [{mesh: {file: a.obj, node: frist}}]", ERROR_INPUT),
               "did you mean 'first'?");
}

Test(scenario_gltf, a_mistake_is_refused_with_its_place) {
    static const char *const cases[][2] = {
        {"'extensionsRequired':['KHR_draco_mesh_compression']",
         "needs the extension KHR_draco_mesh_compression"},
        {"'nodes':[", "line 1, column"},
        {"'nodes':[{}]", "its scene has no mesh"},
        {ONE_MESH ",'nodes':[{'mesh':1}]", "nodes[0]: 'mesh' names meshes[1], but the file has 1"},
        {"'nodes':[{'children':[1]},{'children':[0]}]",
         "nodes[0]: the nodes above it are each other's children"},
        {"'nodes':[{'children':[2]},{'children':[2]},{}]", "nodes[1]: its child nodes[2] has a parent already"},
        {"'nodes':[{'scale':[1,1]}]", "nodes[0]: 'scale' must be a list of 3 numbers"},
        {"'meshes':[{'primitives':[{'attributes':{'POSITION':0},'indices':0}]}]",
         "meshes[0].primitives[0]: accessors[0] is of the wrong 'type' for 'indices'"},
        {ONE_MESH ",'accessors':[{'bufferView':0,'type':'VEC3','componentType':5126,'count':4}]",
         "accessors[0] ends at byte 48, past the 36 of its view"},
        {ONE_MESH ",'accessors':[{'type':'VEC3','componentType':5126,'count':4000000000}]",
         "passes the limit of 268435456 numbers"},
        {ONE_MESH ",'buffers':[{'uri':'lost.bin','byteLength':36}]", "buffers[0] is in lost.bin: No such file"},
        {ONE_MESH ",'buffers':[{'uri':'data:;base64,AA*A','byteLength':36}]",
         "character 2 of a data URI is not base 64"},
        {"'nodes':[{}],'animations':[{'channels':[{'sampler':0,'target':{'node':0,'path':'scale'}}]}]",
         "animations[0].channels[0]: its sampler is missing"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        save_triangle("a.glb", cases[i][0]);
        assert_has(loading_said("steps: 1\ncloth: [{mesh: {file: a.glb}}]", ERROR_INPUT), cases[i][1]);
    }
    command_run(0, "head -c 5000 \"$ROOT/scenarios/assets/figure.glb\" > a.glb");
    assert_has(loading_said("steps: 1\ncharacters: [{file: a.glb}]", ERROR_INPUT),
               "cut short: it has 5000 of its");
}

Test(scenario_gltf, an_object_of_an_obj_file_keeps_its_own_stitches) {
    command_write("two.obj", "o a\nv 5 0 0\nv 6 0 0\nv 5 1 0\nf 1 2 3\nl 1 2\n"
                             "o b\nv 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 4 5 6 7\nl 5 7\nl 3 4\n");
    Scenario scenario = test_load("steps: 1\ncloth: [{mesh: {file: two.obj, node: b}, seams: {}}]");
    ClothSeams seams = scenario.scene.cloths.items[0].seams;
    cr_assert_eq(seams.count, 1);
    cr_expect(seams.vertices[0] == 1 && seams.vertices[1] == 3);
    scenario_free(&scenario);
}
