#include <jansson.h>

#include "tests/cli/scenes.h"

COMMAND_SUITE(cli_control);

#define IDLE "--control \"sed -u 's/.*/[]/'\""

#define MACHINE                                                                                                \
    "steps: 12\nrate: 10\nrecord: {joints: true}\n"                                                            \
    "kinematic: [{name: lift, sphere: {radius: 0.2}, position: [5, 0, 0]}]\n"                                  \
    "dynamic:\n"                                                                                               \
    "  - {name: ball, sphere: {radius: 0.2}, mass: 2, position: [-5, 0, 0], repeat: {count: [1, 1, 2], "       \
    "spacing: 1}}\n"                                                                                           \
    "  - {name: wheel, sphere: {radius: 0.2}, mass: 2, angular_velocity: [0, 0, 30]}\n"                        \
    "  - {name: head, sphere: {radius: 0.2}, position: [0, 0, 5]}\n"                                           \
    "joints:\n"                                                                                                \
    "  - {name: axle, bodies: [world, wheel], revolute: {axis: [0, 0, 1]}}\n"                                  \
    "  - {name: neck, bodies: [world, head], d6: {x: {free: true}, twist: {free: true}}}\n"                    \
    "cloth: [{name: flag, grid: {size: [1, 1], cells: [2, 2]}, position: [0, 9, 0], pins: [{name: mast, "      \
    "edge: left}]}]\n"                                                                                         \
    "wind: {velocity: [1, 0, 1], turbulence: 0}\n"                                                             \
    "queries: [{name: eye, every: 2, raycast: {origin: [-5, 0, -3], direction: [0, 0, 1], all: true}}]\n"

// A controller that answers each step with that line of a file.
static const char *replay(const char *answers) {
    command_write("answers", answers);
    return "--control 'while read -r state; do read -r answer <&3; echo \"${answer:-[]}\"; done 3< answers'";
}

Test(cli_control, answers_do_what_the_same_entries_of_the_timeline_do) {
    static const char *const entries[] = {
        "\"target\": \"axle\", \"effort\": 1e-02",
        "\"target\": \"ball_*\", \"force\": [3, 0, 0], \"until\": 0.7",
        "\"target\": \"ball_1\", \"torque\": [0, 1, 0]",
        "\"target\": \"axle\", \"drive\": {\"position\": 40}",
        "\"target\": \"ball_0\", \"force\": [0, 0, -5], \"until\": 0.6",
        "\"wind\": {\"density\": 9}",
        "\"target\": \"neck\", \"drive\": {\"axis\": \"x\", \"velocity\": 1, \"max_force\": 50}",
        "\"target\": \"lift\", \"become\": \"dynamic\"",
        "\"target\": \"lift\", \"impulse\": [9, 0, 0]",
        "\"target\": \"neck\", \"drive\": {\"axis\": \"x\", \"velocity\": -1}",
        "\"target\": \"flag\", \"release\": \"mast\"",
        "\"target\": \"axle\", \"break\": true",
    };
    const char *scripted =
        MACHINE "timeline:\n  - {at: 0.2, target: axle, drive: {stiffness: 2, damping: 0.1}}\n"
                "  - {at: 0.3, wind: {velocity: [0, 0, 4]}}\n";
    const char *whole = scripted, *answers = "";
    for (size_t i = 0; i < sizeof entries / sizeof *entries; i++) {
        whole = command_format("%s  - {at: %g, %s}\n", whole, (double)i / 10, entries[i]);
        answers = command_format("%s[{%s}]\r\n", answers, entries[i]);
    }
    command_write("whole.yaml", whole);
    command_write("m.yaml", scripted);
    const char *hash = run_hash("whole.yaml");
    cr_assert_str_eq(run_hash(command_format("m.yaml %s", replay(answers))), hash);
    cr_assert_str_neq(run_hash("m.yaml"), hash);
    cr_assert_str_eq(run_hash("m.yaml " IDLE), run_hash("m.yaml"));
}

Test(cli_control, forces_last_while_any_number_of_actions_join_them) {
    const char *lasting = "\"target\": [\"ball_0\", \"flag\"], \"force\": [3, 0, 0], \"until\": 0.7";
    command_write("m.yaml", MACHINE);
    command_write("whole.yaml",
                  command_format(MACHINE "timeline: [{at: 0, %s}, {at: 0.1, gravity: [0, 0, 0]}]", lasting));
    command_write("first", command_format("[{%s}]\n", lasting));
    command_run(0, "(cat first; printf [; yes '{\"wind\": {}},' | head -17000 | tr -d '\\n';"
                   "echo '{\"gravity\": [0, 0, 0]}]'; yes [] | head -10) > answers");
    cr_assert_str_eq(run_hash("m.yaml --control 'cat answers; cat > /dev/null'"), run_hash("whole.yaml"));
}

Test(cli_control, it_is_told_the_state_before_each_step) {
    command_write("m.yaml", MACHINE);
    command_run(0, "topple run m.yaml --control \"tee seen | sed -u 's/.*/[]/'\"");
    const char *seen = command_read("seen");
    cr_assert_eq(command_count(seen, "\n"), 12);
    json_t *first = json_loads(seen, JSON_DISABLE_EOF_CHECK, NULL),
           *second = json_loads(strchr(seen, '\n'), JSON_DISABLE_EOF_CHECK, NULL);
    const char *near, *far;
    double distance, time, speed, angle, turning, effort;
    int step;
    cr_assert_eq(json_unpack(first, "{s:{s:[{s:s,s:F},{s:s}!]}}", "queries", "eye", "hit", &near, "distance",
                             &distance, "hit", &far),
                 0, "%s", seen);
    cr_assert(strcmp(near, "ball_0") == 0 && strcmp(far, "ball_1") == 0 && distance > 2 && distance < 3);
    cr_assert_eq(json_unpack(second, "{s:i,s:F,s:{s:{s:F}},s:{s:{s:F,s:F,s:F},s:{s:n}},s:{!}}", "step", &step,
                             "time", &time, "bodies", "ball_0", "vy", &speed, "joints", "axle", "position",
                             &angle, "velocity", &turning, "effort", &effort, "neck", "position", "queries"),
                 0, "%s", seen);
    cr_assert(step == 1 && time == 0.1 && effort == 0);
    cr_assert_float_eq(speed, -0.981, 1e-4);
    cr_assert_float_eq(angle, 3, 1e-2);
    cr_assert_float_eq(turning, 30, 1e-2);
    json_decref(first);
    json_decref(second);
}

static void expect_failure(const char *flags, int step, const char *message) {
    const char *err = command_run(3, "rm -f m.*traj; topple run m.yaml %s", flags).err;
    assert_has(err, message);
    assert_has(err, command_format("The steps up to %d are in m.partial.traj", step));
    cr_assert_str_eq(command_member(command_run(0, "topple info m.partial.traj --json").out, "steps"),
                     command_format("%d", step));
    cr_assert_not(command_exists("m.traj"));
}

Test(cli_control, nonsense_is_named_and_the_steps_so_far_are_kept) {
    static const char *const cases[][2] = {
        {"hello", "other text can go to standard error"},
        {"{\"target\": \"axle\"}", "must be a list"},
        {"[1]", "must be an object"},
        {"[{\"target\": \"axle\", \"effort\": NaN}]", "it is not JSON"},
        {"[{\"target\": \"axle\", \"effort\": 1e99}]", "takes a number from"},
        {"[{\"target\": \"axle\", \"efort\": 1}]", "did you mean 'effort'?"},
        {"[{\"target\": \"axel\", \"effort\": 1}]", "did you mean 'axle'?"},
        {"[{\"target\": \"axle\"}]", "has no action"},
        {"[{\"target\": \"lift\", \"force\": [1, 0, 0]}]", "a dynamic body is needed"},
        {"[{\"at\": 1, \"target\": \"axle\", \"effort\": 1}]", "takes no 'at'"},
        {"[{\"target\": \"axle\", \"drive\": {\"file\": \"a.csv\"}}]", "only the scenario can name"},
        {"[{\"target\": \"neck\", \"drive\": {\"axis\": \"slerp\", \"stiffness\": 1}}]", "a slerp drive"},
    };
    command_write("m.yaml", MACHINE);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        expect_failure(replay(command_format("[]\n[]\n%s\n", cases[i][0])), 2, cases[i][1]);
    expect_failure("--control \"sed -u 's/.*/[]/p'\"", 12, "more answers than there are steps");
    expect_failure("--control 'exec cat /dev/zero'", 0, "passes the limit of 16 MiB");
}

Test(cli_control, one_that_ends_or_stalls_is_named_and_leaves_nothing_running) {
    command_write("m.yaml", MACHINE);
    expect_failure("--control 'read state; echo []; exit 7'", 1,
                   "at step 1 (0.1 s) the controller 'read state; echo []; exit 7' ended with status 7");
    expect_failure("--control ./missing", 0, "status 127");
    expect_failure("--control 'kill -TERM $$'", 0, "the signal 15");
    expect_failure("--control-timeout 0.2 --control 'printf []; exec sleep 60'", 0, "gave no answer in 0.2 s");
    expect_failure(
        "--control-timeout 0.2 --control 'exec yes []' --set 'dynamic.ball.repeat.count=[1, 1, 900]'", 0,
        "did not read its input");
    // The pipe to `cat` stays open for as long as any process of the controller lives.
    assert_has(
        command_run(0,
                    "topple run m.yaml --control-timeout 0.2 --control 'sleep 60; true' 2>&1 | timeout 20 cat")
            .out,
        "flush its output");
    assert_has(
        command_run(
            0, "topple run m.yaml --control-timeout 0.2 --control 'sleep 60 & exit 7' 2>&1 | timeout 20 cat")
            .out,
        "ended with status 7");
    expect_failure("--control 'kill -TERM $PPID; cat > /dev/null; true'", 0, "interrupted at step 0");
}

Test(cli_control, how_it_ends_after_the_last_step_is_only_a_warning) {
    command_write("m.yaml", MACHINE);
    assert_lacks(
        command_run(0,
                    "topple run m.yaml --control \"sed -u 's/.*/[]/'; echo [done]; echo [0.1, 2]; touch log\"")
            .err,
        "controller");
    cr_assert(command_exists("log"));
    assert_has(command_run(0, "topple run m.yaml --control \"sed -u 's/.*/[]/'; exit 4\"").err,
               "ended with status 4");
    assert_has(command_run(0, "topple run m.yaml %s",
                           replay("[{\"target\": \"axle\", \"drive\": {\"position\": 9}}]\n"))
                   .err,
               "without 'stiffness'");
}

Test(cli_control, it_is_a_flag_of_batches_and_never_a_key) {
    command_write("scenarios/m.yaml", MACHINE);
    const char *push = replay("[{\"target\": \"axle\", \"effort\": 1}]\n");
    command_run(0, "topple bless scenarios %s && topple check scenarios %s", push, push);
    assert_has(command_run(1, "topple check scenarios").out, "--control was given and is not given");
    assert_has(command_run(1, "topple check scenarios " IDLE).out, "topple bless --control 'sed");
    command_run(
        0,
        "topple run scenarios -o out --jobs 2 --sweep seed=1..3 %s && topple diff out/m-3.traj golden/m.traj",
        push);
    assert_has(command_run(2, "topple run scenarios --set control=true").err, "unknown key 'control'");
    assert_has(command_run(2, "topple run scenarios --resume " IDLE).err, "--control rules them out");
    assert_has(command_run(2, "topple run scenarios --control-timeout 1").err, "needs --control");
    assert_has(command_run(2, "topple run scenarios/m.yaml -o answers %s", push).err, "is named by --control");
    command_write("my script", "exit");
    assert_has(command_run(2, "topple run scenarios/m.yaml -o 'my script' --control 'sh \"my script\"'").err,
               "is named by --control");
}

Test(cli_control, the_example_balances_its_pole) {
    const char *run = "cp \"$ROOT\"/scenarios/examples/cart_pole.* . && topple run cart_pole.yaml --set "
                      "'measure.lean.between=[0, 0.5]'";
    command_run(0, "%s --control 'python3 cart_pole.py'", run);
    command_run(1, "%s", run);
}
