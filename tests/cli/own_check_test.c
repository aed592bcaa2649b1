// A scenario's own `check`, and measures against a golden.
#include "tests/cli/scenes.h"

COMMAND_SUITE(cli_own_check);

// `a` and `b` drift apart without gravity. The ray meets `b`, which a rod holds, and `b` leaves a trigger.
static void bless_with(const char *more) {
    command_write(
        "scenarios/s.yaml",
        command_format("duration: 2\nrate: 20\ngravity: [0, 0, 0]\n"
                       "record: {every: 1000, events: true, joints: true, contacts: true}\n"
                       "static: [{name: zone, sphere: {radius: 0.1}, position: [0, 0, 9], trigger: true}]\n"
                       "dynamic:\n"
                       "  - {name: a, sphere: {radius: 0.5}, velocity: [1, 0, 0]}\n"
                       "  - {name: b, sphere: {radius: 0.5}, position: [0, 0, 9], velocity: [1, 0, 0]}\n"
                       "joints: [{name: rod, bodies: [world, b], anchor: [0, 2, 9], spherical: {}}]\n"
                       "queries: [{name: ray, every: 1, raycast: {origin: [-5, 0, 9], direction: [1, 0, 0]}}]\n"
                       "%s\n",
                       more));
    command_run(0, "topple bless scenarios");
}

static const char *check(int status, const char *flags) {
    return command_run(status, "topple check scenarios --threads 1 %s", flags).out;
}

static const char *push(const char *body, double at, double speed) {
    return command_format("--set 'timeline=[{at: %g, target: %s, velocity_change: [%g, 0, 0]}]'", at, body,
                          speed);
}

Test(cli_own_check, its_tolerance_comes_before_the_flag) {
    bless_with("check: {tolerance: 0.1}");
    check(0, push("a", 0, 0.04));
    check(0, command_format("%s --tolerance 0.001", push("a", 0, 0.04)));
    assert_has(check(1, command_format("%s --tolerance 5", push("a", 0, 0.06))), "by 0.12 m");
    check(1, "--set 'dynamic.a.rotation=[3, 0, 0]'");
    check(0, "--set 'dynamic.a.rotation=[3, 0, 0]' --set check.angle_tolerance=4");
    check(1, "--set dynamic.b.mass=700");
    check(0, "--set dynamic.b.mass=700 --set check.load_tolerance=0.5");
    assert_has(command_run(0, "topple bless scenarios").out, "1 unchanged");
    assert_has(command_run(0, "topple bless scenarios --set check.until=1").out, "from a changed scenario");
}

Test(cli_own_check, only_the_time_up_to_until_counts_even_between_the_recorded_frames) {
    for (int tolerant = 0; tolerant < 2; tolerant++) {
        bless_with(tolerant ? "check: {until: 1.15, tolerance: 0.01}" : "check: {until: 1.15}");
        assert_has(command_run(0, "topple info golden/s.traj --json").out, "\"frames\":3,");
        check(0, push("a", 1.15, 5));
        check(0, push("b", 1.15, 5));
        check(0, "--set duration=3");
        assert_has(check(1, push("a", 1.1, 1)), "at step 23");
        check(1, "--set duration=1");
    }
}

Test(cli_own_check, loads_count_up_to_until_within_a_quarter_second) {
    bless_with("check: {until: 0.2, tolerance: 0.01}");
    assert_has(check(1, "--set dynamic.b.mass=700"), "on average up to step 4");
    bless_with("check: {until: 0.2}");
    check(0, "--set check.until=1");
    assert_has(command_run(0, "topple check scenarios --set check.until=0.01").err, "no motion is compared");
}

Test(cli_own_check, another_until_does_not_skip_the_steps_since_the_last_frame) {
    bless_with("check: {until: 1.5, tolerance: 0.01}");
    check(0, "--set check.until=1");
    assert_has(check(1, command_format("%s --set check.until=1", push("a", 0.5, 5))),
               "not all steps can be compared");
    check(1, command_format("%s --report report", push("a", 0.5, 5)));
}

Test(cli_own_check, a_detour_cannot_hide_behind_what_is_ignored_and_other_frames) {
    bless_with("check: {ignore: b}");
    const char *detour = "--set 'timeline=[{at: 0.5, target: a, teleport: {position: [0.5, 3, 0]}},"
                         "{at: 1, target: a, teleport: {position: [1, 0, 0]}}]'";
    assert_has(check(1, detour), "a differs between the frames");
    assert_has(check(1, command_format("%s --set record.every=3", detour)), "with another record.every");
    assert_has(command_run(0, "topple check scenarios --set 'check.ignore=[a, b]'").err,
               "ignores all that moves");
}

// The two pushes cancel in the mean load, and move nothing.
Test(cli_own_check, an_exact_comparison_holds_every_measure) {
    command_write(
        "scenarios/s.yaml",
        "steps: 15\ndynamic: [{name: a, sphere: {radius: 0.5}, mass: 1}]\n"
        "joints: [{name: weld, bodies: [world, a], fixed: {}}]\n"
        "measure: [{name: most, target: weld, of: force, over: max, between: [0, 99]}]\n"
        "timeline: [{at: 0.1, target: a, force: [0, 2, 0]}, {at: 0.2, target: a, force: [0, -2, 0]}]\n");
    const char *harder = "--set timeline.0.force.1=5 --set timeline.1.force.1=-5";
    command_run(0, "topple bless scenarios && topple run scenarios/s.yaml %s", harder);
    assert_has(check(1, harder), "measure most is 11.81 N in the golden and 14.81 N in this run");
    assert_has(command_run(1, "topple diff golden/s.traj s.traj").out, "measure most");
    check(0, command_format("%s --tolerance 0.01", harder));
}

Test(cli_own_check, what_is_ignored_takes_its_joints_events_and_hits_with_it) {
    for (int tolerant = 0; tolerant < 2; tolerant++) {
        bless_with(tolerant ? "check: {ignore: 'b*', tolerance: 0.01}" : "check: {ignore: 'b*'}");
        check(0, push("b", 0, 3));
        check(0, "--set 'dynamic.b.repeat={count: [1, 1, 2], spacing: 3}' --set joints=");
        check(1, push("a", 0, 0.02));
    }
    assert_has(command_run(2, "topple check scenarios --set check.ignore=c").err, "nothing is named 'c'");
}

#define FAR "{name: far, target: a, of: px, tolerance: 0.5}"

Test(cli_own_check, measures_alone_let_the_motion_change) {
    bless_with("check: {compare: measures}\nmeasure: [" FAR ", {name: side, target: a, of: pz},\n"
               "  {name: swing, target: b, of: speed, between: [0, 9]}]");
    check(0, command_format("%s --set rate=30", push("a", 0, 0.2)));
    check(0, push("b", 0, 2));
    assert_has(check(1, command_format("%s --junit r.xml --report report", push("a", 0, 0.5))),
               "measure far is 2 m in the golden and 3 m in this run: 1 apart, and its tolerance is 0.5");
    assert_has(command_read("r.xml"), "<property name=\"far\" value=\"3");
    assert_has(command_read("report/index.html"), "<td>far</td><td>3 m</td><td>2 m</td><td>0.5 m</td>");
    assert_has(check(1, "--set 'dynamic.a.position=[0, 0, 0.001]'"), "it has no tolerance");
    assert_has(check(1, "--set measure.side="), "measure side is only in the golden");
    assert_has(check(1, "--set measure.side.name=aside"), "measure aside is only in this run");
    assert_has(command_run(2, "topple check scenarios --set measure=").err, "no 'measure' to compare");
    assert_has(command_run(0, "topple check scenarios --set check.until=1").err, "'until' does nothing here");
    command_run(0, "topple bless scenarios %s", push("a", 0, 0.5));
    check(1, "");
}

Test(cli_own_check, a_measure_with_a_tolerance_counts_beside_the_states) {
    bless_with("measure: [" FAR ", {name: free, target: a, of: vx}]");
    check(0, command_format("%s --tolerance 5", push("a", 0, 0.2)));
    assert_has(check(1, command_format("%s --tolerance 5", push("a", 0, 0.3))), "measure far");
}
