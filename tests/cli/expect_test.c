#include "tests/cli/scenes.h"

COMMAND_SUITE(cli_expect);

// Without gravity all is known: `ball` is at x = 2t, `arrow` reaches `wall` at 0.5 s and enters `gate` before
// that, and `sheet` rises at 1 m/s. The expectation is on line 14.
static const char SCENE[] =
    "duration: 1\n"
    "gravity: [0, 0, 0]\n"
    "static:\n"
    "  - {name: wall, box: {size: [1, 1, 1]}, position: [2, 0, 10]}\n"
    "  - {name: gate, box: {size: [0.2, 2, 2]}, position: [0.9, 0, 10], trigger: true}\n"
    "dynamic:\n"
    "  - {name: ball, sphere: {radius: 0.5}, position: [0, 3, 0], velocity: [2, 0, 0]}\n"
    "  - {name: arrow, sphere: {radius: 0.5}, position: [0, 0, 10], velocity: [2, 0, 0]}\n"
    "  - {name: held, sphere: {radius: 0.5}, position: [0, 0, 20]}\n"
    "joints: [{name: weld, bodies: [world, held], fixed: {}}]\n"
    "timeline: [{at: 0.1, target: weld, break: true}]\n"
    "cloth: [{name: sheet, grid: {size: [1, 1], cells: [2, 2]}, position: [9, 0, 0], velocity: [0, 1, 0], "
    "damping: 0}]\n"
    "expect:\n";

static CommandResult run_with(int status, const char *expectation, const char *flags) {
    command_write("e.yaml", command_format("%s  - {%s}\n", SCENE, expectation));
    return command_run(status, "topple run e.yaml --no-output --quiet %s", flags);
}

Test(cli_expect, those_that_hold_pass_in_silence) {
    static const char *const cases[] = {
        "target: ball, position: [2, 3, 0], within: 0.001",
        "target: ball, at: 0, position: [0, 3, 0], within: 0.001",
        "target: ball, at: 0.5, position: [1, 3, 0], within: 0.001",
        "target: ball, always: true, velocity: [2, 0, 0], within: 0.001",
        "target: ball, always: true, above: 2.99",
        "target: ball, always: true, below: 3.01",
        "target: '*a*l', max_speed: 2.01",
        "target: ball, asleep: false",
        "target: held, asleep: true",
        "target: arrow, touched: wall",
        "target: wall, touched: arrow",
        "target: arrow, at: 0.4, touched: gate",
        "target: weld, at: 0.1, broken: false",
        "target: weld, broken: true",
        "target: sheet, position: [9, 1, 0], within: 0.01",
        "target: sheet, velocity: [0, 1, 0], within: 0.01",
        "target: sheet, above: 0.49",
        "target: sheet, below: 1.51",
        "target: sheet, always: true, max_strain: 0.001",
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_lacks(run_with(0, cases[i], "").err, "expect");
}

Test(cli_expect, a_failure_says_what_was_expected_what_happened_and_where) {
    static const char *const cases[][2] = {
        {"target: ball, at: 0, position: [0, 4, 0], within: 0.5",
         "'ball' to be within 0.5 m of [0, 4, 0], but it was at [0, 3, 0], 1 m off, at step 0"},
        {"target: ball, velocity: [0, 0, 0], within: 1", "but it had [2, 0, 0], 2 m/s off, at step 60 (1 s)"},
        {"target: ball, above: 4", "to be above 4 m, but its height was 3 m"},
        {"target: ball, below: 2", "to be below 2 m, but its height was 3 m"},
        {"target: '*r*', at: 0, max_speed: 1", "'arrow' to be no faster than 1 m/s, but it moved at 2 m/s"},
        {"target: '*l*', at: 0, above: 9", "2 of its targets failed"},
        {"target: ball, asleep: true", "to be asleep, but it was awake"},
        {"target: ball, touched: wall", "to have touched 'wall', but it had not"},
        {"target: arrow, at: 0.3, touched: wall", "but it had not at step 18"},
        {"target: weld, always: true, broken: false", "'weld' always to be whole, but it was broken at step 7"},
        {"target: sheet, at: 0, above: 0", "its lowest point was at -0.5 m"},
        {"target: sheet, always: true, below: 1.005", "at step 31"},
        {"target: sheet, max_speed: 0.9", "a particle moved at"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const char *err = run_with(1, cases[i][0], "").err;
        assert_has(err, "e.yaml:14:");
        assert_has(err, cases[i][1]);
    }
}

Test(cli_expect, a_stretched_cloth_fails_its_strain) {
    command_write("e.yaml", "steps: 60\n"
                            "cloth: [{name: sheet, grid: {size: [1, 1], cells: [2, 2]}, pins: [{edge: top},\n"
                            "         {name: hem, edge: bottom}]}]\n"
                            "timeline: [{at: 0, target: sheet, pin: hem, position: [0, -1.5, 0]}]\n"
                            "expect: [{target: sheet, max_strain: 0.9}]\n");
    assert_has(command_run(1, "topple run e.yaml").err, "to have a strain of at most 0.9, but an edge had");
}

Test(cli_expect, one_that_a_shortened_run_never_reaches_is_remarked_on) {
    assert_has(run_with(0, "target: ball, at: 0.5, above: 9", "--steps 10").err, "not tested");
}
