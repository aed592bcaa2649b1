#include <jansson.h>
#include <math.h>
#include <string.h>

#include "tests/cli/scenes.h"

COMMAND_SUITE(cli_measure);

// Without gravity all is known. `slow` is at x = t and `fast` at x = -3t; `wheel` turns at 30 degrees a second
// about Z; `puck` hits `wall` at 0.5 s; `sheet` rises at 1 m/s. Only two frames are recorded.
static const char SCENE[] =
    "duration: 1\n"
    "rate: 10\n"
    "gravity: [0, 0, 0]\n"
    "record: {every: 1000}\n"
    "static: [{name: wall, box: {size: [1, 1, 1]}, position: [2.1, 0, 30]}]\n"
    "dynamic:\n"
    "  - {name: ball_slow, sphere: {radius: 0.5}, mass: 2, velocity: [1, 0, 0]}\n"
    "  - {name: ball_fast, sphere: {radius: 0.5}, mass: 2, position: [0, 0, 10], velocity: [-3, 0, 0]}\n"
    "  - {name: wheel, sphere: {radius: 0.5}, position: [0, 0, 20], angular_velocity: [0, 0, 30]}\n"
    "  - {name: puck, sphere: {radius: 0.5}, mass: 2, position: [0, 0, 30], velocity: [2, 0, 0]}\n"
    "  - {name: sled, sphere: {radius: 0.5}, position: [0, 0, 40]}\n"
    "joints:\n"
    "  - {name: axle, bodies: [world, wheel], revolute: {axis: [0, 0, 1]}}\n"
    "  - {name: rail, bodies: [world, sled], prismatic: {axis: [0, 0, 1]}}\n"
    "cloth: [{name: sheet, grid: {size: [1, 1], cells: [2, 2]}, position: [9, 0, 0], velocity: [0, 1, 0], "
    "damping: 0}]\n"
    "queries:\n"
    "  - {name: eye, every: 4, raycast: {origin: [5, 0, 0], direction: [-1, 0, 0]}}\n"
    "  - {name: blind, every: 1, raycast: {origin: [0, 50, 0], direction: [0, 1, 0]}}\n"
    "measure:\n";

static CommandResult run_with(int status, const char *keys, const char *flags) {
    command_write("m.yaml", command_format("%s  - {name: m, %s}\n", SCENE, keys));
    return command_run(status, "topple run m.yaml --threads 1 %s", flags);
}

// NaN for null.
static double measure_in(const char *line, const char *name) {
    json_t *summary = json_loads(line, JSON_DISABLE_EOF_CHECK, NULL);
    json_t *value = json_object_get(json_object_get(summary, "measures"), name);
    cr_assert(value, "no %s in %s", name, line);
    double number = json_is_null(value) ? (double)NAN : json_number_value(value);
    json_decref(summary);
    return number;
}

Test(cli_measure, each_source_and_reduction_has_its_closed_form) {
    static const struct {
        const char *keys;
        double value;
    } cases[] = {
        {"target: ball_slow, of: px", 1},
        {"target: ball_slow, of: px, over: mean", 0.5},
        {"target: ball_slow, of: px, over: sum", 5.5},
        {"target: ball_slow, of: px, over: rms", 0.591608},
        {"target: ball_slow, of: px, over: min, from: 0.3", 0.3},
        {"target: ball_slow, of: px, until: 0.7", 0.7},
        {"target: 'ball_*', of: px", -1},
        {"target: 'ball_*', of: px, over: max", 1},
        {"target: 'ball_*', of: px, over: peak", 3},
        {"target: 'ball_*', of: px, across: min, over: mean", -1.5},
        {"target: 'ball_*', of: speed, across: sum", 4},
        {"target: 'ball_*', of: count, box: {min: [-1, -1, -1], max: [2, 1, 11]}", 1},
        {"target: 'ball_*', of: count, box: {min: [-1, -1, -1], max: [2, 1, 11]}, over: max", 2},
        {"target: wheel, of: tilt", 30},
        {"target: wheel, of: wz", 30},
        {"target: axle, of: position, over: mean", 15},
        {"target: wall, of: impulse", 0},
        {"target: eye, of: distance", 3.7},
        {"target: eye, of: px, over: min", 0.5},
        {"target: sheet, of: py, over: min", -0.5},
        {"target: sheet, of: py, across: max", 1.5},
        {"target: sheet, of: speed", 1},
        {"target: sheet, of: strain", 0},
        {"target: sheet, of: count, box: {min: [0, 0.9, -1], max: [10, 9, 1]}", 6},
        {"of: momentum_x, until: 0.2", 0},
        {"of: energy_removed, over: sum", 0},
    };
    const char *yaml = command_format("%s  - {name: blow, target: puck, of: impulse, over: sum}\n"
                                      "  - {name: left, target: puck, of: vx}\n",
                                      SCENE);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        yaml = command_format("%s  - {name: m%zu, %s}\n", yaml, i, cases[i].keys);
    command_write("m.yaml", yaml);
    const char *line = command_run(0, "topple run m.yaml --json").out;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        double value = measure_in(line, command_format("m%zu", i));
        cr_expect(fabs(value - cases[i].value) < 2e-3, "%s gave %g", cases[i].keys, value);
    }
    cr_assert_gt(measure_in(line, "blow"), 3.9);
    cr_assert_float_eq(measure_in(line, "blow"), 2 * (2 - measure_in(line, "left")), 2e-3);
    const char *measures = command_member(line, "measures");
    cr_assert_str_eq(command_member(command_run(0, "topple info m.traj --json").out, "measures"), measures);
    cr_assert_str_eq(
        command_member(command_run(0, "topple run m.yaml --json --no-output --isa portable").out, "measures"),
        measures);
    cr_assert_str_eq(run_hash("m.yaml --set measure="), command_member(line, "hash"));
}

Test(cli_measure, every_column_of_a_joint_is_what_dump_prints) {
    command_write(
        "m.yaml",
        "steps: 20\nrecord: {joints: true, precision: 0}\n"
        "dynamic: [{name: bob, sphere: {radius: 0.2}, position: [1, 0, 0]}]\n"
        "joints: [{name: j, bodies: [world, bob], anchor: [0, 0, 0], revolute: {axis: [0, 0, 1]}}]\n");
    char *titles = command_format(
        "%s",
        command_run(0, "topple run -q m.yaml && topple dump m.traj --table joints | head -1 | cut -d, -f4-")
            .out);
    const char *row = command_run(0, "topple dump m.traj --table joints --format jsonl --steps last").out;
    for (const char *title; *(title = strsep(&titles, ",\n"));) {
        const char *printed = command_member(row, title);
        bool blank = strcmp(printed, "null") == 0;
        CommandResult result = command_run(blank ? 2 : 0,
                                           "topple run m.yaml --json --no-output --set record.joints=false "
                                           "--set 'measure=[{name: m, target: j, of: %s}]'",
                                           title);
        double wanted = strtod(printed, NULL);
        if (!blank) cr_expect_float_eq(measure_in(result.out, "m"), wanted, 1e-6 * fabs(wanted), "%s", title);
    }
}

// `post` stands in the XY plane, and goes through `floor` along a line of 1 m. That line meets its 3 upright
// edges and 2 diagonals; and of the floor's cells of 0.4 m, 2 edges and 3 diagonals.
Test(cli_measure, crossings_are_edges_through_triangles) {
    command_write(
        "x.yaml",
        "steps: 0\ncloth:\n"
        "  - {name: post, grid: {size: [1, 1], cells: [2, 1]}, position: [0, 0.13, 0]}\n"
        "  - {name: floor, grid: {size: [1.2, 1], cells: [3, 1]}, rotation: [90, 0, 0], position: [0, 0, "
        "0.07]}\n"
        "  - {name: apart, grid: {size: [1, 1], cells: [9, 9]}, position: [0, 0, 5], rotation: [10, 20, 30]}\n"
        "measure:\n"
        "  - {name: all, target: '*', of: crossings}\n"
        "  - {name: post, target: post, of: crossings}\n"
        "  - {name: least, target: '*', of: crossings, across: min}\n");
    const char *line = command_run(0, "topple run x.yaml --json --no-output").out;
    cr_assert_eq(measure_in(line, "all"), 10, "%s", line);
    cr_assert_eq(measure_in(line, "post"), 10);
    cr_assert_eq(measure_in(line, "least"), 0);
}

Test(cli_measure, bounds_are_expectations) {
    assert_has(run_with(0, "target: ball_slow, of: px, between: [0.9, 1.1]", "").out, "expect  1 of 1 met");
    CommandResult result = run_with(1, "target: axle, of: position, between: [0, 20]", "");
    assert_has(result.err,
               "m.yaml:20:5: error: expected the measure 'm' to be between 0 and 20 deg, but it is ");
    assert_has(result.out, "measure m: ");
    assert_has(run_with(1, "target: blind, of: distance, between: [0, 1]", "").err, "but it has no value");
    result = run_with(0, "target: ball_slow, of: px, from: 0.5, between: [5, 6]", "--steps 2 --json");
    assert_has(result.err, "warning: the measure 'm' has no value");
    cr_assert(isnan(measure_in(result.out, "m")));
}

Test(cli_measure, a_disabled_body_gives_no_value) {
    const char *flags = "--json --set 'timeline=[{at: 0.5, target: ball_fast, enable: false}]'";
    cr_assert_eq(measure_in(run_with(0, "target: 'ball_*', of: vx", flags).out, "m"), 1);
    cr_assert_eq(measure_in(run_with(0, "target: 'ball_*', of: count", flags).out, "m"), 1);
    flags = "--json --set 'timeline=[{at: 0.5, target: sheet, enable: false}]'";
    cr_assert_eq(measure_in(run_with(0, "target: sheet, of: count", flags).out, "m"), 0);
    cr_assert(isnan(measure_in(run_with(0, "target: sheet, of: py", flags).out, "m")));
    cr_assert(isnan(measure_in(run_with(0, "target: sheet, of: speed", flags).out, "m")));
}

Test(cli_measure, an_earlier_hit_or_contact_is_not_the_last_value) {
    const char *flags =
        "--set 'timeline=[{at: 0.7, target: [ball_slow, puck], teleport: {position: [0, 20, 0]}}]'";
    assert_has(run_with(1, "target: eye, of: distance, between: [0, 9]", flags).err, "has no value");
    assert_has(run_with(0, "target: wall, of: nx", flags).err, "at the end of its time");
}

Test(cli_measure, joints_that_lack_the_column_are_passed_over) {
    const char *weld = "--json --set 'joints.rail={name: weld, bodies: [world, sled], fixed: {}}'";
    cr_assert_float_eq(measure_in(run_with(0, "target: '*', of: position", weld).out, "m"), 30, 0.01);
}

Test(cli_measure, the_distance_of_a_query_is_that_of_its_nearest_hit) {
    const char *all =
        "--json --set 'queries.eye.raycast={origin: [0, 0, -5], direction: [0, 0, 1], all: true}'";
    cr_assert_float_eq(measure_in(run_with(0, "target: eye, of: distance, until: 0", all).out, "m"), 4.5,
                       0.001);
}

Test(cli_measure, the_start_adds_no_zero_to_a_steady_load) {
    const char *flags = "--json --set 'gravity=[0, -10, 0]' --set dynamic.sled.mass=2";
    cr_assert_float_eq(measure_in(run_with(0, "target: rail, of: fy, over: mean", flags).out, "m"), 20, 0.01);
    cr_assert_float_eq(measure_in(run_with(0, "target: rail, of: force, over: min", flags).out, "m"), 20, 0.01);
}

Test(cli_measure, a_wrong_one_is_refused_with_its_place) {
    static const char *const cases[][2] = {
        {"target: wheel, of: sped", "did you mean 'speed'?"},
        {"target: wheel, of: name", "takes a column of numbers"},
        {"target: wheel, of: force", "for 'force', a joint is needed here, and 'wheel' is a dynamic body"},
        {"target: wheel, of: y", "a body has px, py, pz"},
        {"target: wheel, of: kinetic", "takes no target"},
        {"of: py", "'py' needs a 'target'"},
        {"target: wheel, of: distance", "a query is needed here"},
        {"target: [wheel, sheet], of: py", "all bodies, all joints or all cloths"},
        {"target: [axle, rail], of: position", "is in deg, and that of 'rail' in m"},
        {"target: axle, of: twist", "the joint 'axle' has no 'twist'"},
        {"target: wheel, of: py, from: 2", "could never be taken"},
        {"target: wheel, of: py, from: 0.5, until: 0.2", "'until' is before 'from'"},
        {"target: wheel, of: py, between: [2, 1]", "low bound first"},
        {"target: wheel, of: py, box: {min: [0, 0, 0], max: [1, 1, 1]}", "goes with 'of: count'"},
        {"target: wheel, of: count, box: {min: [0, 2, 0], max: [1, 1, 1]}", "the box is empty"},
        {"target: wheel, of: py}\n  - {name: m, of: kinetic", "taken already"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const char *err = run_with(2, cases[i][0], "").err;
        assert_has(err, "m.yaml:2");
        assert_has(err, cases[i][1]);
    }
}

Test(cli_measure, a_manifest_has_a_column_for_each_measure_of_any_run) {
    command_write("a.yaml", DROP);
    command_write("b.yaml", DROP "measure: [{name: '=top', target: ball, of: py, over: max}]\n");
    command_write("c.yaml", DROP "measure: [{name: steps, target: ball, of: vx}]\n");
    command_run(0, "topple run a.yaml b.yaml c.yaml --no-output --manifest runs.csv");
    cr_assert_str_eq(command_run(0, "cut -d, -f15- runs.csv").out,
                     "units,'=top,measure.steps\n,,\n\"m\",1,\n\";m/s\",,0\n");
}

Test(cli_measure, a_range_gives_even_values) {
    static const char *const cases[][2] = {
        {"2..8:4", "2 4 6 8 "},         {"-0.3..0.9:5", "-0.3 0 0.3 0.6 0.9 "},     {"3..1", "3 2 1 "},
        {"0,1..2:3,9", "0 1 1.5 2 9 "}, {"1e-3..10:5:log", "0.001 0.01 0.1 1 10 "},
    };
    command_write("d.yaml", DROP);
    const char *run =
        "topple run d.yaml --steps 0 --no-output -q --manifest runs.csv --sweep dynamic.ball.position.0";
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        cr_expect_str_eq(
            command_run(0, "%s=%s && tail -n +2 runs.csv | cut -d, -f2 | tr '\\n' ' '", run, cases[i][0]).out,
            cases[i][1]);
    static const char *const wrong[][2] = {{"1..2:1", "is no range"}, {"1..x:3", "is no range"},
                                           {"1...3", "is no range"},  {"1..2.5", "needs a count"},
                                           {"0..1:3:log", "above 0"}, {"1..1e30", "more than 1000000 runs"}};
    for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++)
        assert_has(command_run(2, "%s=%s", run, wrong[i][0]).err, wrong[i][1]);
}
