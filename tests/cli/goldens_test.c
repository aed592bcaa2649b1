// A check that passes means that nothing changed, and one that fails says what did.
#include "tests/cli/scenes.h"

COMMAND_SUITE(cli_goldens);

#define CRATE                                                                                                  \
    "duration: 2\nstatic: [{name: ground, plane: {}}]\ndynamic: [{name: crate, box: {size: [1, 1, 1]}, "       \
    "position: [0, 0.5, 0]}]\n"
#define LOOSE "--tolerance 0.001"

static void bless(const char *yaml) {
    command_write("scenarios/s.yaml", yaml);
    command_run(0, "topple bless scenarios && topple check scenarios && topple check scenarios --tolerance 0");
}

static void expect_noticed(const char *change, const char *flags, const char *said) {
    assert_has(command_run(1, "topple check scenarios --set '%s' %s", change, flags).out, said);
}

static void expect_tolerated(const char *change, const char *flags) {
    command_run(0, "topple check scenarios --set '%s' %s", change, flags);
}

Test(cli_goldens, a_trigger_must_fire_and_at_its_time) {
    bless("duration: 1\nstatic: [{name: gate, box: {size: [1, 0.2, 1]}, position: [0, -2, 0], trigger: true}]\n"
          "dynamic: [{name: b, sphere: {radius: 0.1}}]");
    expect_noticed("static.gate.position.0=50", "", "b enters gate at step");
    expect_noticed("static.gate.position.0=50", LOOSE, "in the golden, but not in this run");
    expect_noticed("static.gate.position.1=-3", LOOSE, "in the golden, and at step");
    expect_tolerated("static.gate.position.1=-2.05", "--tolerance 0.06");
}

Test(cli_goldens, a_joint_must_hold_and_bear_the_same) {
    bless("duration: 1\ndynamic: [{name: lamp, sphere: {radius: 0.1}, mass: 2}]\n"
          "joints: [{name: hook, bodies: [world, lamp], anchor: [0, 1, 0], spherical: {}}]");
    expect_noticed("dynamic.lamp.mass=4", "", "joint hook bears");
    expect_noticed("dynamic.lamp.mass=4", LOOSE, "joint hook bears");
    expect_tolerated("dynamic.lamp.mass=2.1", LOOSE);
    expect_tolerated("dynamic.lamp.mass=4", LOOSE " --load-tolerance 0.6");
    expect_noticed("joints.hook.break.force=1", "--tolerance 100", "joint hook breaks at step");
    command_run(0, "for m in 2 4; do topple run scenarios/s.yaml --set record.joints=true --set "
                   "dynamic.lamp.mass=$m -o $m.traj; done");
    assert_has(command_run(1, "topple diff 2.traj 4.traj " LOOSE).out, "joint hook bears");
}

Test(cli_goldens, a_ray_must_hit_the_same_place) {
    bless("steps: 1\nstatic: [{name: wall, box: {size: [1, 1, 1]}, position: [5, 0, 0]}]\n"
          "queries: [{name: ray, at: 0, raycast: {origin: [0, 0, 0], direction: [1, 0, 0]}}]");
    expect_noticed("static.wall.position.0=9", LOOSE, "the hit of query ray differs at step 0 by 4 m");
    expect_noticed("static.wall.position.1=9", LOOSE, "query ray finds wall at step 0 only in the golden");
    expect_noticed("queries=[]", LOOSE, "query ray is only in the golden");
    expect_tolerated("static.wall.position.0=5.0005", LOOSE);
}

Test(cli_goldens, nothing_hides_between_two_frames) {
    bless("duration: 1\ngravity: [0, 0, 0]\nrecord: {every: 60}\ndynamic: [{name: b, sphere: {radius: 1}, "
          "velocity: [1, 0, 0]}]\n"
          "cloth: [{name: sheet, grid: {size: [1, 1], cells: [1, 1]}, position: [0, 9, 0], pins: [{name: p, "
          "vertices: [0, 1, 2, 3]}]}]");
    static const char *const detours[] = {
        "{at: 0.2, target: b, velocity: [1, 0.2, 0]}, {at: 0.25, target: b, velocity: [1, -0.2, 0]}, {at: 0.3, "
        "target: b, velocity: [1, 0, 0]}",
        "{at: 0.2, target: b, velocity: [0, 0, 0]}, {at: 0.3, target: b, velocity: [2, 0, 0]}, {at: 0.4, "
        "target: b, velocity: [1, 0, 0]}",
        "{at: 0.2, target: b, angular_velocity: [0, 90, 0]}, {at: 0.3, target: b, angular_velocity: [0, -90, "
        "0]}, {at: 0.4, target: b, angular_velocity: [0, 0, 0]}"};
    for (size_t i = 0; i < sizeof detours / sizeof *detours; i++)
        expect_noticed(command_format("timeline=[%s]", detours[i]), LOOSE,
                       "b differs between the frames at steps 0 and 60");
    expect_tolerated(command_format("timeline=[%s]", detours[0]), "--tolerance 0.011");
    expect_noticed("timeline=[{at: 0.2, target: sheet, pin: p, position: [0, 10, 0]}, {at: 0.3, target: sheet, "
                   "pin: p, position: [0, 9, 0]}]",
                   LOOSE, "sheet differs between the frames");
}

Test(cli_goldens, a_tolerance_finer_than_the_recording_proves_nothing) {
    bless(CRATE "record: {precision: 0.1}");
    expect_noticed("dynamic.crate.position.0=0.04", LOOSE, "too coarse for the tolerance");
    expect_tolerated("dynamic.crate.position.0=0.04", "--tolerance 0.1 --angle-tolerance 12");
}

Test(cli_goldens, a_golden_is_little_larger_than_a_dump) {
    command_write("mixed.yaml", MIXED);
    command_run(
        0, "topple bless mixed.yaml --set record.every=10 && topple run mixed.yaml --set record.every=10 && "
           "topple diff mixed.traj golden/mixed.traj && test $(wc -c < golden/mixed.traj) -lt $(($(wc -c < "
           "mixed.traj) * 3 / 2))");
}

Test(cli_goldens, a_dump_from_before_goldens_were_watched_still_serves) {
    command_write("scenarios/s.yaml", CRATE);
    command_run(0, "topple run scenarios/s.yaml -o golden/s.traj && topple check scenarios");
    assert_has(command_run(0, "topple check scenarios --set seed=1").out, "until it is blessed again");
    assert_has(command_run(0, "topple bless scenarios").out, "1 written");
}

Test(cli_goldens, one_edit_is_named_once_for_all_that_it_breaks) {
    command_write("scenarios/common.yaml", "materials: [{name: default, static_friction: 0.50}]\n");
    command_write("scenarios/way.csv", "0,0,9,0\n1,1,9,0\n");
    const char *sliding = CRATE "timeline: [{at: 0, target: crate, velocity: [2, 0, 0]}]\n";
    command_write("scenarios/a.yaml", command_format("%sinclude: [common.yaml]", sliding));
    command_write("scenarios/b.yaml", CRATE "kinematic: [{sphere: {radius: 1}, path: {file: way.csv}}]");
    command_write("scenarios/deep/c.yaml", command_format("%sinclude: [../common.yaml]", sliding));
    command_run(0, "topple bless scenarios");
    edit_file("scenarios/common.yaml", "s/0.50/0.25/");
    edit_file("scenarios/way.csv", "s/1,1/1,2/");
    const char *out = command_run(1, "topple check scenarios").out;
    cr_assert_eq(
        command_count(out, "scenarios/common.yaml: materials.default.static_friction was 0.5 and is 0.25\n"), 1,
        "%s", out);
    assert_has(out, "topple bless scenarios/a.yaml scenarios/deep/c.yaml\n");
    assert_has(out, "scenarios/way.csv: its content has changed\n");
}

Test(cli_goldens, one_golden_never_replaces_another) {
    command_write("x/a.yaml", DROP);
    command_write("x/sub/a.yaml", CRATE);
    command_write("y/a.yaml", CRATE);
    command_write("y/b.yaml", CRATE);
    command_run(0, "topple check x --golden g | sed -n 's/.*To accept these runs: //p' | sh -e");
    assert_has(command_run(2, "topple bless y --golden g --prune").err, "g/a.traj is the golden of x/a.yaml");
    cr_assert_str_eq(command_run(0, "find g -type f | sort").out, "g/a.traj\ng/b.traj\ng/sub/a.traj\n");
    command_run(
        0,
        "topple check x --golden g && topple check x/sub --golden g && topple check x/sub/a.yaml --golden g");
    command_write("x/a.yml", CRATE);
    command_run(2, "topple bless x/a.yaml && topple bless x/a.yml");
    command_run(0, "rm x/a.yaml && topple bless x/a.yml");
}

Test(cli_goldens, a_test_cannot_vanish) {
    command_write("scenarios/sub/b.yaml", DROP);
    command_write("loose.yaml", DROP);
    command_run(0, "topple bless loose.yaml");
    bless(DROP);
    assert_has(command_run(1, "rm -r scenarios/sub && topple check scenarios").out, "stale  golden/sub/b.traj");
    command_run(0, "topple bless scenarios && test -e golden/sub/b.traj && topple bless scenarios --prune && "
                   "topple check scenarios");
    cr_assert(command_exists("golden/loose.traj"));
    command_write("scenarios/parts/wish.yaml", "expect: [{target: ball, below: 9}]");
    command_write("scenarios/parts/other.yaml", DROP);
    assert_has(command_run(1, "topple bless scenarios").out, "nothing includes it");
    command_write("scenarios/s.yaml", DROP "include: [parts/wish.yaml]");
    command_run(0, "topple check scenarios/parts && topple check scenarios");
}

Test(cli_goldens, only_what_is_known_to_be_a_golden_is_pruned) {
    command_write("scenarios/gone.yaml", DROP);
    bless(DROP);
    command_write("golden/notes.traj", "of another program");
    command_run(0, "rm scenarios/gone.yaml && topple run scenarios/s.yaml -o golden/mine.traj");
    const char *out = command_run(0, "topple bless scenarios --prune").out;
    assert_has(out, "golden/notes.traj: no scenario has this file");
    assert_has(out, "golden/mine.traj: no scenario has this file");
    command_write("scenarios/mine.yaml", "seed: 1");
    assert_has(command_run(1, "topple bless scenarios --prune").out, "remove golden/mine.traj yourself");
    cr_assert_str_eq(command_run(0, "ls golden").out, "mine.traj\nnotes.traj\ns.traj\n");
}

Test(cli_goldens, bless_replaces_nothing_but_a_dump) {
    command_write("scenarios/s.yaml", DROP);
    command_write("golden/s.traj", "of another program");
    assert_has(command_run(2, "topple bless scenarios").err, "golden/s.traj is no topple dump");
    cr_assert_str_eq(command_read("golden/s.traj"), "of another program");
}

#define ADRIFT                                                                                                 \
    "duration: 1\ngravity: [0, 0, 0]\nrecord: {every: 60}\ndynamic: [{name: b, sphere: {radius: 1}}]\n"

Test(cli_goldens, a_body_cannot_be_disabled_unseen_between_two_frames) {
    bless(ADRIFT);
    expect_noticed("timeline=[{at: 0.2, target: b, enable: false}, {at: 0.4, target: b, enable: true}]", LOOSE,
                   "b is disabled for 0 of the steps between 0 and 60 in the golden, and for 12");
}

static const char *there_and_back(const char *there, const char *back) {
    return command_format("timeline=[{at: 0.2, target: b, angular_velocity: %s}, {at: 0.3, target: b, "
                          "angular_velocity: %s}, {at: 0.4, target: b, angular_velocity: [0, 0, 0]}]",
                          there, back);
}

Test(cli_goldens, a_turn_between_two_frames_keeps_its_direction) {
    command_write("scenarios/s.yaml", ADRIFT);
    command_run(0, "topple bless scenarios --set '%s'", there_and_back("[0, 300, 0]", "[0, -300, 0]"));
    expect_noticed(there_and_back("[0, -300, 0]", "[0, 300, 0]"), LOOSE, "b differs between the frames");
    expect_noticed(there_and_back("[300, 0, 0]", "[-300, 0, 0]"), LOOSE, "b differs between the frames");
    expect_tolerated(there_and_back("[0, 305, 0]", "[0, -305, 0]"), LOOSE);
}
