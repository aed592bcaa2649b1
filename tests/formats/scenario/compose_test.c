// Includes, anchors, overrides and ways of saving all give the scenario that is written out plainly.
#include "tests/formats/scenario/loading.h"

COMMAND_SUITE(scenario_compose);

#define BALL "{name: é, sphere: {radius: 0.5}, ccd: true}"
#define CRATE "{name: crate.1, box: {size: [1, 2, 3]}}"
#define PLAIN "steps: 30\ndynamic: [" BALL "]\n"

Test(scenario_compose, ways_of_writing_and_saving) {
    static const char *const forms[] = {
        "\xef\xbb\xbfsteps: 30\r\ndynamic: [" BALL "]\r\n",
        "steps: 30\rdynamic: [{name: \xe9, sphere: {radius: 0.5}, ccd: true}]",
        "%YAML 1.1\n---\n" PLAIN "...\n",
        "{\n\t\"steps\": "
        "30.0,\n\t\"dynamic\":[{\"name\":\"\\u00e9\",\"sphere\":{\"radius\":5e-1},\"ccd\":true}]}",
        "dynamic:\n- ccd: Yes\n  sphere:\n    radius: .5\n  name: 'é' # a ball\nsteps: 030",
        "x-a: &a {sphere: {radius: 0.5}, name: other}\nsteps: 30\ndynamic: [{<<: [*a, {ccd: true}], name: é}]",
        PLAIN "rate: 60\njoints:\nsolver: {type: tgs}",
    };
    uint64_t plain = loading_hash(PLAIN);
    for (size_t i = 0; i < COUNT_OF(forms); i++) cr_expect_eq(loading_hash(forms[i]), plain, "%s", forms[i]);
    assets_save("wide é.YAML", assets_utf16(PLAIN, false, true));
    cr_expect_eq(loading_hash("include: wide é.YAML"), plain);
    cr_expect_neq(loading_hash(PLAIN "rate: 61"), plain);
}

Test(scenario_compose, the_order_of_named_entries_does_not_matter) {
    cr_assert_eq(loading_hash("steps: 1\ndynamic: [" BALL ", " CRATE "]"),
                 loading_hash("steps: 1\ndynamic: [" CRATE ", " BALL "]"));
}

Test(scenario_compose, includes_join_lists_and_the_later_value_wins) {
    command_write("parts/base.yaml",
                  "steps: 5\nrate: 10\nsolver: {type: pgs, sleep: false}\ndynamic: [" BALL "]");
    command_write("parts/left.yaml", "include: base.yaml\nrate: 20\nseed: 1");
    command_write("right.yaml", "include: parts\\base.yaml\nseed: 2");
    cr_assert_eq(
        loading_hash(
            "include: [parts/left.yaml, right.yaml]\nduration: 3\nsolver: {sleep: true}\ndynamic: [" CRATE "]"),
        loading_hash("duration: 3\nrate: 20\nseed: 2\nsolver: {type: pgs}\ndynamic: [" BALL ", " CRATE "]"));
}

Test(scenario_compose, a_kit_file_finds_its_own_files_and_each_use_is_apart) {
    command_write("kits/rock.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\n");
    command_write("kits/rock.yaml", "version: 1\ndynamic: [{name: rock, convex: {file: rock.obj}, mass: 2}]");
    const char *yaml = "steps: 1\nkits:\n- {name: a, file: kits/rock.yaml, instances: [{}]}\n- {name: b, file: "
                       "kits/rock.yaml, instances: [{}]}";
    Scenario scenario = loading_with(yaml, (const char *[]){"kits.a.dynamic.rock.mass=5", NULL}, ERROR_NONE);
    const Scene *scene = &scenario.scene;
    cr_expect_eq(scene->bodies.items[test_body_index(scene, "a_0/rock")].mass.mass, 5);
    cr_expect_eq(scene->bodies.items[test_body_index(scene, "b_0/rock")].mass.mass, 2);
    scenario_free(&scenario);
    uint64_t before = loading_hash(yaml);
    command_write("kits/rock.obj", "v 0 0 0\nv 2 0 0\nv 0 1 0\nv 0 0 1\n");
    cr_expect_neq(loading_hash(yaml), before, "the hash covers the content of files");
}

Test(scenario_compose, overrides) {
    static const char *const cases[][2] = {
        {"duration=2", "duration: 2\ndynamic: [" BALL ", " CRATE "]"},
        {"solver.type=pgs", "steps: 1\nsolver: {type: pgs}\ndynamic: [" BALL ", " CRATE "]"},
        {"dynamic.é=", "steps: 1\ndynamic: [" CRATE "]"},
        {"dynamic.0.ccd=null", "steps: 1\ndynamic: [{name: é, sphere: {radius: 0.5}}, " CRATE "]"},
        {"dynamic.crate.1.box.size.2=7",
         "steps: 1\ndynamic: [" BALL ", {name: crate.1, box: {size: [1, 2, 7]}}]"},
        {"dynamic.crate.1.sphere={radius: 2}",
         "steps: 1\ndynamic: [" BALL ", {name: crate.1, sphere: {radius: 2}}]"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Scenario scenario = loading_with("steps: 1\ndynamic: [" BALL ", " CRATE "]",
                                         (const char *[]){cases[i][0], NULL}, ERROR_NONE);
        cr_expect_eq(scenario.input_hash, loading_hash(cases[i][1]), "%s", cases[i][0]);
        scenario_free(&scenario);
    }
}

Test(scenario_compose, an_override_of_one_part_leaves_the_others_at_their_defaults) {
#define HULL(scale)                                                                                            \
    "steps: 1\ndynamic: [{convex: {points: [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]]" scale "}"
    static const char *const cases[][3] = {
        {"dynamic.0.velocity.0=3", NULL, HULL(", scale: 2") ", velocity: [3, 0, 0]}]"},
        {"dynamic.0.rotation.1=30", "dynamic.0.rotation.2=5", HULL(", scale: 2") ", rotation: [0, 30, 5]}]"},
        {"dynamic.0.convex.scale.1=3", NULL, HULL(", scale: [2, 3, 2]") "}]"},
        {"dynamic.0.convex.scale=", "dynamic.0.convex.scale.1=3", HULL(", scale: [1, 3, 1]") "}]"},
        {"gravity.0=1", NULL, HULL(", scale: 2") "}]\ngravity: [1, -9.81, 0]"},
        {"gravity.0=1", "up=z", HULL(", scale: 2") "}]\nup: z\ngravity: [1, 0, -9.81]"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Scenario scenario =
            loading_with(HULL(", scale: 2") "}]", (const char *[]){cases[i][0], cases[i][1], NULL}, ERROR_NONE);
        cr_expect_eq(scenario.input_hash, loading_hash(cases[i][2]), "%s", cases[i][0]);
        scenario_free(&scenario);
    }
    static const char *const wrong[][3] = {
        {"dynamic.0.center_of_mass.0=1", NULL, "no fixed default"},
        {"timeline=[{at: 0}]", "timeline.0.wind.velocity.0=1", "no fixed default"},
        {"dynamic.0.orientation=[1, 0, 0, 0]", "dynamic.0.rotation.1=30", "'orientation' is given in place"},
        {"dynamic.0.velocity.3=1", NULL, "no entry '3'"},
    };
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        Scenario scenario =
            loading_with(HULL("") "}]", (const char *[]){wrong[i][0], wrong[i][1], NULL}, ERROR_INPUT);
        assert_has(test_diagnostics(&scenario), wrong[i][2]);
        scenario_free(&scenario);
    }
}

Test(scenario_compose, a_wrong_override_is_blamed_at_its_column) {
    static const char *const cases[][2] = {
        {"rate=fast", "--set:1:6: error: 'rate' takes a number"},
        {"rate", "PATH=VALUE"},
        {"solver.typo=pgs", "did you mean 'type'?"},
        {"dynamic.nobody.mass=1", "no entry 'nobody'"},
        {"steps.more=1", "past the value '30'"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Scenario scenario = loading_with(PLAIN, (const char *[]){cases[i][0], NULL}, ERROR_INPUT);
        assert_has(test_diagnostics(&scenario), cases[i][1]);
        scenario_free(&scenario);
    }
}

Test(scenario_compose, a_sweep_is_split_at_its_outer_commas) {
    TextArray values = {0};
    Arena arena = {0};
    cr_assert(scenario_split_values("é, [0, 1],{a: ','}", &values, &arena, &(Error){0}) && values.count == 3);
    cr_expect_str_eq(values.items[0], "é");
    cr_expect_str_eq(values.items[1], "[0, 1]");
    cr_expect_str_eq(values.items[2], "{a: ','}");
    ARRAY_FREE(values);
    arena_free(&arena);
}

// Those of the fuzzer's corpus hold nearly every key.
Test(scenario_compose, a_printed_scenario_loads_as_the_same_from_anywhere) {
    command_run(0, "mkdir all && for kind in scenario mesh table image cache; do cp "
                   "\"$ROOT\"/tests/fuzz/corpus/$kind/* all; done");
    static const char *const paths[] = {"all/bodies.yaml", "all/joints.yaml", "all/cloth.yaml",
                                        "all/json.yaml"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        Scenario scenario;
        char *printed;
        cr_assert_eq(scenario_resolve(&scenario, paths[i], (ScenarioOptions){0}, &printed), ERROR_NONE, "%s",
                     test_diagnostics(&scenario));
        cr_expect_eq(loading_hash(printed), scenario.input_hash, "%s", printed);
        free(printed);
        scenario_free(&scenario);
    }
}
