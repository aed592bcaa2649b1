// What passes a limit is refused before it is made, and what is merely large loads.
#include "formats/scenario/limits.h"
#include "formats/text.h"
#include "tests/formats/scenario/loading.h"

#include <unistd.h>

COMMAND_SUITE(scenario_limits);

#define TOP "steps: 1\n"
#define BALL "sphere: {radius: 1}"

// The format may use the index, and the index before it, as %1$d and %2$d.
static const char *repeated(const char *format, int count) {
    Text text = {0};
    for (int i = 1; i <= count; i++) text_format(&text, format, i, i - 1);
    const char *kept = command_format("%s", text_string(&text));
    text_free(&text);
    return kept;
}

static void expect_refusal(const char *yaml, const char *cause) {
    Scenario scenario = loading_with(yaml, NULL, ERROR_INPUT);
    assert_has(test_diagnostics(&scenario), cause);
    cr_expect_eq(scenario.diagnostics.count, 1);
    cr_expect(scenario.scene.bodies.count <= 1000 && scenario.scene.timeline.count == 0 &&
              scenario.scene.expectations.count == 0);
    scenario_free(&scenario);
}

static void make_empty_file(const char *path, off_t size) {
    command_write(path, "");
    cr_assert_eq(truncate(path, size), 0);
}

Test(scenario_limits, size) {
    make_empty_file("large.yaml", LIMIT_SCENARIO_BYTES + 1);
    make_empty_file("large.obj", ASSET_LIMIT_BYTES + 1);
    make_empty_file("large.r16", 2 * 20000 * 20000);
    expect_refusal(TOP "include: large.yaml", "limit of 64 MiB");
    expect_refusal(TOP "static: [{mesh: {file: large.obj}}]", "limit of 1024 MiB");
    expect_refusal(TOP "static: [{heightfield: {file: large.r16, size: [1, 1]}}]", "limit of 512 MiB");
    expect_refusal(command_format(TOP "static: [{name: a%0255d, plane: {}}]", 0), "limit of 255 bytes");
    expect_refusal("duration: 1e9", "limit of 2000000000 steps");
}

Test(scenario_limits, a_pipe_that_might_never_end_is_not_read) {
    command_run(0, "mkfifo pipe.obj");
    expect_refusal(TOP "static: [{mesh: {file: pipe.obj}}]", "not an ordinary file");
}

Test(scenario_limits, nesting_and_aliases) {
    expect_refusal(command_format(TOP "gravity: %s", repeated("[", 100000)), "limit of 64 levels");
    expect_refusal(command_format(TOP "x-0: &a0 1\n%s", repeated("x-%1$d: &a%1$d [*a%2$d]\n", 70)),
                   "limit of 64 levels");
    expect_refusal(command_format(TOP "x-0: &a0 1\n%s", repeated("x-%1$d: &a%1$d [*a%2$d, *a%2$d]\n", 40)),
                   "limit of 16000000 values");
}

Test(scenario_limits, files_that_name_files) {
    command_write("ping.yaml", "include: pong.yaml");
    command_write("pong.yaml", "kits: [{file: ./ping.yaml}]");
    expect_refusal(TOP "kits: [{file: ping.yaml}]", "in a cycle");
    command_write("0.yaml", command_format("dynamic: [%s]", repeated("{" BALL "}, ", 100)));
    for (int i = 1; i <= LIMIT_FILE_DEPTH; i++)
        command_write(command_format("%d.yaml", i),
                      command_format("kits: [{file: %d.yaml}, {file: %d.yaml}]", i - 1, i - 1));
    expect_refusal(TOP "kits: [{file: 24.yaml}]", "limit of 24 levels");
    expect_refusal(TOP "kits: [{file: 23.yaml}]", "limit of 16000000 values");
}

#define MILLION "repeat: {count: [100, 100, 100], spacing: 3}"

Test(scenario_limits, counts_of_copies) {
    expect_refusal(TOP "dynamic: [{" BALL ", repeat: {count: [2000000, 2000000, 2000000]}}]",
                   "bodies, past the limit");
    expect_refusal(TOP "kits: [{dynamic: [{" BALL ", " MILLION "}], instances: [{}, {}, {}]}]",
                   "3000000 bodies");
    expect_refusal(TOP "kits: [{kits: [{instances: [{" MILLION "}]}], instances: [{" MILLION "}]}]",
                   "kit instances");
    expect_refusal(command_format(TOP "dynamic: [{parts: [%s], " MILLION "}]", repeated("{" BALL "}, ", 9)),
                   "9000000 parts");
    expect_refusal(command_format(TOP "dynamic: [{name: a%0254d, " BALL ", " MILLION "}]", 0),
                   "bytes of names");
    expect_refusal(TOP "cloth: [{grid: {size: [1, 1], cells: [1, 1]}, " MILLION "}]", "1000000 cloths");
    expect_refusal(TOP "cloth: [{grid: {size: [1, 1], cells: [900000, 900000]}}]", "particles, past the limit");
    expect_refusal(command_format(TOP "kinematic: [{" BALL ", " MILLION ", path: {keys: [%s]}}]",
                                  repeated("{time: %d}, ", 17)),
                   "path keys");
}

#define HINGES                                                                                                 \
    TOP "kits: [{dynamic: [{name: b, " BALL "}], joints: [{name: j, bodies: [world, b], revolute: {}}], "      \
        "instances: [{repeat: {count: [1000, 1, 1], spacing: 3}}]}]\n"

Test(scenario_limits, actions) {
    expect_refusal(command_format(HINGES "timeline:\n%s",
                                  repeated("- {at: 0, target: '*/j', drive: {velocity: %d}}\n", 2001)),
                   "limit of 2000000 actions");
}

Test(scenario_limits, globs) {
    expect_refusal(command_format(HINGES "expect: [{above: 0, target: [%s]}]", repeated("'*', ", 34000)),
                   "limit of 100000000 names");
}

Test(scenario_limits, errors_past_fifty_are_summed_up) {
    const char *said = loading_said(command_format(TOP "%s", repeated("wrong_%d: 1\n", 500)), ERROR_INPUT);
    cr_assert_eq(command_count(said, "\n"), LIMIT_DIAGNOSTICS + 1);
    assert_has(said, "more errors than are shown");
}

Test(scenario_limits, many_written_out_bodies_load_in_natural_order_with_one_geometry) {
    Scenario scenario = test_load(command_format(
        TOP "dynamic:\n%s", repeated("- {name: b%1$d, " BALL ", position: [%2$d, 0, 0]}\n", 3000)));
    cr_assert(scenario.scene.bodies.count == 3000 && scenario.scene.geometries.count == 1);
    for (size_t i = 0; i < scenario.scene.bodies.count; i++)
        cr_assert_eq(scenario.scene.bodies.items[i].pose.position.x, i);
    scenario_free(&scenario);
}
