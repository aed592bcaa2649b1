// Each mistake gets one message, with its place and its cause.
#include "tests/formats/scenario/loading.h"

COMMAND_SUITE(scenario_message);

// What follows each of these is on line 2, 5, 3 and 5.
#define TOP "steps: 60\n"
#define BALL TOP "dynamic:\n  - name: ball\n    sphere: {radius: 1}\n"
#define JOINT TOP "dynamic: [{name: a, sphere: {radius: 1}}, {name: b, sphere: {radius: 1}}]\njoints: "
#define SHEET TOP "cloth:\n  - name: sheet\n    grid: {size: [1, 1], cells: [1, 1]}\n"

Test(scenario_message, wrong_values) {
    static const Saying sayings[] = {
        {"steps: 1.5", "1:8: error: 'steps' takes a whole number"},
        {"steps: -1", "1:8: error: 'steps' takes a number from 0 to 2000000000"},
        {"steps: 0x10", "1:8: error: 'steps' takes a whole number, not '0x10'"},
        {"duration: 5s", "leave the unit out"},
        {"duration: .nan", "takes a number, not '.nan'"},
        {"duration: 1e999", "takes a number from"},
        {"duration: 1,5", "the decimal mark is a point"},
        {"duration: \"2\"", "leave the quotes out"},
        {TOP "rate: 1/60", "no arithmetic"},
        {TOP "version: 2", "takes only 1"},
        {TOP "gravity: -9.81", "write it as [x, y, z]"},
        {TOP "gravity: [0 -9.81 0]", "put commas between"},
        {TOP "gravity: [0, -9,81, 0]", "decimal mark"},
        {TOP "gravity: [0, \xe2\x88\x92"
             "9.81, 0]",
         "2:14: error: 'gravity' takes a number"},
        {TOP "solver: {type: psg}",
         "2:16: error: 'type' takes one of tgs, pgs, not 'psg'; did you mean 'pgs'?"},
        {TOP "dynamic: {name: ball}", "start each entry with '- '"},
        {TOP "dynamic: [{sphere: 0.5}]", "write it as {radius: ...}"},
        {BALL "    ccd: flase", "5:10: error: 'ccd' takes true or false, not 'flase'; did you mean 'false'?"},
        {BALL "    color: #ff0000", "in quotes"},
        {BALL "    rotation: [0, 0, 0, 1]", "a quaternion goes in 'orientation'"},
        {BALL "    orientation: [0, 0, 0, 0]", "is zero"},
        {SHEET "    pins: [top]", "with one of edge, vertices, box, group, map"},
    };
    loading_expect(sayings, COUNT_OF(sayings), ERROR_INPUT);
}

Test(scenario_message, wrong_keys) {
    static const Saying sayings[] = {
        {"", "needs 'steps' or 'duration'"},
        {"step: 1", "1:1: error: unknown key 'step' in a scenario; did you mean 'steps'?"},
        {TOP "steps: 2", "2:1: error: the key 'steps' is given twice"},
        {TOP "duration: 2", "2:1: error: 'steps' and 'duration' exclude each other"},
        {TOP "dt: 0.01", "'rate' gives the steps a second"},
        {TOP "record: {often: 1}", "its keys are every, precision, events, joints, contacts"},
        {TOP "dynamic: [{name: a}]", "needs one of 'sphere', 'capsule'"},
        {TOP "dynamic: [{sphere: {radius:1}}]", "a colon needs a space"},
        {TOP "dynamic: [{sphere: {radius: 1, mass: 2}}]", "it belongs beside 'sphere', not inside it"},
        {TOP "static: [{plane: {}, mass: 2}]", "it is for 'kinematic', 'dynamic'"},
        {BALL "    radius: 2",
         "5:5: error: unknown key 'radius' in an entry of 'dynamic'; it belongs inside 'sphere'"},
        {BALL "    friction: 2", "give it in an entry of 'materials'"},
        {JOINT "[{bodies: [a, b], hinge: {}}]", "did you mean 'revolute'?"},
        {BALL "expect: [{target: ball, position: [0, 0, 0]}]", "'position' needs 'within'"},
    };
    loading_expect(sayings, COUNT_OF(sayings), ERROR_INPUT);
}

Test(scenario_message, broken_yaml) {
    static const Saying sayings[] = {
        {"- 1", "a scenario is a mapping"},
        {TOP "dynamic:\n\t- name: a", "indent with spaces"},
        {BALL "   mass: 1", "check the indentation"},
        {BALL "    mass:\xc2\xa0"
              "1\n",
         "no-break space"},
        {"```yaml\n" TOP "```\n", "leave out the ``` lines"},
        {BALL "expect: [{target: *, above: 0}]", "needs quotes"},
        {TOP "include: \"C:\\Users\\a.yaml\"", "single quotes"},
        {TOP "gravity: [0, 1,\n", "not valid YAML"},
        {TOP "---\n" TOP, "2:1: error: a file holds one document"},
        {TOP "x-a: &a [*a]", "no anchor &a is complete"},
    };
    loading_expect(sayings, COUNT_OF(sayings), ERROR_INPUT);
}

Test(scenario_message, wrong_bodies) {
    command_write("unfetched.obj", "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n");
    static const Saying sayings[] = {
        {TOP "static: [{mesh: {file: unfetched.obj}}]", "only a Git LFS pointer"},
        {BALL "    material: woood\nmaterials: [{name: wood}]",
         "5:15: error: no material is named 'woood'; did you mean 'wood'?"},
        {BALL "static: [{name: ball, plane: {}}]",
         "5:17: error: the name 'ball' is taken already, at test.yaml:3"},
        {TOP "static: [{name: world, plane: {}}]", "reserved"},
        {TOP "static: [{name: a/b, plane: {}}]", "may not hold"},
        {BALL "    ignore: ghosts", "no body is on the layer 'ghosts'"},
        {BALL "    inertia: [1, 0, 1]", "must be above 0"},
        {BALL "    inertia: [1, 0.1, 0.1]", "no body can have the inertia"},
        {BALL "    inertia: [[2, 1.9, 0], [1.9, 2, 0], [0, 0, 1]]", "no body can have the inertia"},
        {BALL "materials: [{name: default, density: 0}]", "'ball' has no mass"},
        {TOP "dynamic: [{name: p, plane: {}}]", "'p' cannot be dynamic"},
        {TOP "dynamic: [{name: c, convex: {points: [[0, 0, 0], [1, 0, 0], [0, 1, 0], [1, 1, 0]]}}]",
         "the convex of 'c': the points lie in one plane"},
        {TOP
         "dynamic: [{name: m, mesh: {vertices: [[0, 0, 0], [1, 0, 0], [0, 1, 0]], triangles: [[0, 1, 2]]}}]",
         "'m' cannot be dynamic: its mesh is open"},
        {TOP "static: [{name: m, mesh: {vertices: [[0, 0, 0]], triangles: [[0, 0, 1]]}}]",
         "the mesh of 'm' has no vertex 1"},
        {TOP "static: [{name: m, mesh: {file: none.obj}}]",
         "2:33: error: 'm' cannot use none.obj: No such file"},
        {TOP "static: [{name: h, heightfield: {size: [1, 1], heights: [[0, 0], [0]]}}]",
         "the heights of 'h' are ragged"},
        {TOP "kinematic: [{plane: {}, path: {keys: [{time: 1}, {time: 1}]}}]", "must come later"},
    };
    loading_expect(sayings, COUNT_OF(sayings), ERROR_INPUT);
}

Test(scenario_message, wrong_joints) {
    static const Saying sayings[] = {
        {JOINT "[{bodies: [a, bb], fixed: {}}]",
         "3:23: error: a body is needed here, and nothing is named 'bb'"},
        {JOINT "[{bodies: [a, a], fixed: {}}]", "3:19: error: a joint cannot join 'a' to itself"},
        {JOINT "[{bodies: [a, b], revolute: {axis: [0, 0, 0]}}]", "3:44: error: 'axis' is zero"},
        {JOINT "[{bodies: [a, b], revolute: {limit: {lower: 5, upper: -5}}}]",
         "3:45: error: the limit is upside down"},
        {JOINT "[{bodies: [a, b], distance: {min: 2, max: 1}}]", "upside down"},
        {JOINT "[{bodies: [a, b], d6: {axis: [1, 0, 0], normal: [-2, 0, 0]}}]", "must not lie along the axis"},
        {JOINT "[{bodies: [a, b], fixed: {stiffness: 1, cfm: 1}}]", "but not both"},
        {JOINT "[{bodies: [a, b], fixed: {}, break: {}}]", "'break' needs"},
        {JOINT "[{name: j, bodies: [a, b], fixed: {}}, {name: k, bodies: [a, b], revolute: {}}, {gear: "
               "{joints: [j, k], ratio: 1}}]",
         "'j' must be a revolute or prismatic joint"},
    };
    loading_expect(sayings, COUNT_OF(sayings), ERROR_INPUT);
}

Test(scenario_message, wrong_cloth) {
    command_write("three.txt", "1 1 1");
    command_write("plain.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\ng hem\nf 1 2 3\n");
    assets_save("white.png", assets_png((uint16_t[]){255}, 1, 1, (PngForm){.depth = 8}));
    assets_save("two.pc2", assets_pc2((float[6]){0}, 1, 2));
    static const Saying sayings[] = {
        {SHEET "    pins: [{vertices: [0, 4]}]",
         "5:27: error: vertex 4 is past the end: 'sheet' has 4 vertices"},
        {SHEET "    pins: [{map: three.txt}]", "it has 3 numbers, but the cloth has 4 vertices"},
        {SHEET "    pins: [{box: {min: [2, 2, 2], max: [3, 3, 3]}}]", "selects no vertex of 'sheet'"},
        {SHEET "    pins: [{box: {min: [1, 1, 1], max: [-1, -1, -1]}}]", "upside down"},
        {SHEET "    density_map: vertex_color", "no vertex colours"},
        {SHEET "    guide: two.pc2", "the cache has 2 points, but the mesh in 'sheet' has 4"},
        {SHEET "    attach: nobody", "nothing is named 'nobody'"},
        {TOP "cloth: [{mesh: {file: plain.obj}, pins: [{map: white.png}]}]", "the mesh has no UVs"},
        {TOP "cloth: [{mesh: {file: plain.obj}, pins: [{group: ham}]}]", "did you mean 'hem'?"},
    };
    loading_expect(sayings, COUNT_OF(sayings), ERROR_INPUT);
}

Test(scenario_message, wrong_actions_and_expectations) {
    static const Saying sayings[] = {
        {BALL "timeline: [{at: 0, target: ball}]", "no action"},
        {BALL "timeline: [{at: 0, target: x*, wake: true}]", "'x*' matches none"},
        {BALL "timeline: [{at: 0.5, until: 0.5, target: ball, force: [1, 0, 0]}]", "at least one step after"},
        {BALL "timeline: [{at: 0, until: 1, target: ball, impulse: [1, 0, 0]}]", "last until a time"},
        {BALL "timeline: [{at: 0, target: ball, break: true}]",
         "a joint is needed here, and 'ball' is a dynamic body"},
        {SHEET "timeline: [{at: 0, target: sheet, release: top}]", "no pin named 'top'"},
        {BALL "expect: [{target: ball}]", "nothing is expected"},
        {BALL "expect: [{target: ball, at: 2, above: 0}]", "the run ends at 1 s"},
        {BALL "contact_rules: [{between: [ball, ball]}]", "changes nothing"},
    };
    loading_expect(sayings, COUNT_OF(sayings), ERROR_INPUT);
}

Test(scenario_message, what_is_valid_but_can_hardly_be_meant_gives_a_warning) {
    static const Saying sayings[] = {
        {BALL "    repeat: {count: [2, 1, 1]}", "5:13: warning: with no 'spacing'"},
        {BALL "    asleep: true\nsolver: {sleep: false}", "starts awake"},
        {BALL "wind: {velocity: [1, 0, 0]}", "wind moves only cloth"},
        {BALL "timeline: [{at: 1, target: ball, wake: true}]", "never happens"},
        {TOP "kinematic: [{sphere: {radius: 1}, ccd: false}]", "'ccd' does nothing"},
        {TOP "materials: [{static_friction: 0.1, dynamic_friction: 0.3}]", "raised to 0.3"},
        {TOP "static: [{name: s, plane: {}}]\njoints: [{bodies: [world, s], fixed: {}}]",
         "neither side can move"},
        {TOP "kinematic: [{plane: {}, path: {keys: [{time: 0, position: [0, 1, 0]}, {time: 1}]}}]",
         "goes to the origin"},
        {TOP "kits: [{name: k}]", "has no instances"},
        {JOINT "[{bodies: [a, b], revolute: {drive: {position: 30}}}]", "without 'stiffness'"},
        {TOP
         "static: [{mesh: {vertices: [[0, 0, 0], [1, 0, 0], [0, 1, 0]], triangles: [[0, 1, 2], [0, 1, 1]]}}]",
         "dropped 1 degenerate triangle"},
    };
    loading_expect(sayings, COUNT_OF(sayings), ERROR_NONE);
}

Test(scenario_message, several_errors_come_together_in_order_and_cause_no_others) {
    const char *said = loading_said(BALL "    material: oak\n  - {name: odd, sphere: {radius: -1}}\n"
                                         "joints: [{bodies: [odd, nobody], fixed: {}}]\nrat: 30\n",
                                    ERROR_INPUT);
    cr_assert_eq(command_count(said, "\n"), 4, "%s", said);
    for (int line = 5; line <= 8; line++, said = strchr(said, '\n') + 1)
        cr_assert_eq(strstr(said, command_format("test.yaml:%d:", line)), said);
}

Test(scenario_message, an_error_in_a_file_that_is_used_twice_is_said_once_with_that_file) {
    command_write("kits/bad.yaml", "dynamic:\n  - {sphere: {radius: 0}}\n");
    loading_expect(
        &(Saying){TOP "kits: [{file: kits/bad.yaml, instances: [{}]}, {file: kits/bad.yaml, instances: [{}]}]",
                  "kits/bad.yaml:2:23: error: 'radius' takes"},
        1, ERROR_INPUT);
}
