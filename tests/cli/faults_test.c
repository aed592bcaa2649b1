#include "tests/cli/scenes.h"

COMMAND_SUITE(cli_faults);

// A scenario that has changed since its golden and its dump were written. `old` is the result before; `new` and
// `blessed` are the dump and the golden after.
static void write_changed_scenario(void) {
    command_write("scenarios/drop.yaml", DROP);
    command_run(0, "topple bless scenarios && cp golden/drop.traj old && cp old drop.traj");
    edit_file("scenarios/drop.yaml", "s/0, 1, 0/0, 2, 0/");
    command_run(0, "topple run scenarios/drop.yaml -o new && topple bless scenarios && mv golden/drop.traj "
                   "blessed && cp old golden/drop.traj");
}

// Makes each call fail in turn, or a spread of them with a `growth`. The file must end as the old or the new
// one, and as the new one if the command claims success.
static void fail_each_call(const char *kind, int growth, const char *arguments, const char *file, int status) {
    int call = 1;
    for (;; call += 1 + (growth ? call / growth : 0)) {
        CommandResult result =
            command_try("cp old %s && " FAULTY "%s --threads 1", file, kind, call, arguments);
        bool is_new = command_try("cmp new %s || cmp blessed %s", file, file).status == 0;
        cr_assert(is_new || command_try("cmp old %s", file).status == 0, "%s %d damaged %s", kind, call, file);
        cr_assert(result.status == status || (result.status == 0 && is_new), "%s %d gave status %d:\n%s", kind,
                  call, result.status, result.err);
        if (result.status == 3) assert_has(result.err, "error: ");
        if (!strstr(result.err, "(fault)")) break;
    }
    cr_assert_gt(call, 3);
}

Test(cli_faults, a_full_disk_at_any_write_damages_nothing) {
    write_changed_scenario();
    fail_each_call("disk", 0, "run scenarios/drop.yaml", "drop.traj", 3);
    fail_each_call("disk", 0, "bless scenarios", "golden/drop.traj", 3);
    cr_assert_str_eq(command_run(0, "find . \"$TMPDIR\" -type f | sort").out,
                     "./blessed\n./drop.traj\n./golden/drop.traj\n./new\n./old\n./scenarios/drop.yaml\n");
}

Test(cli_faults, a_kill_at_any_write_of_bless_leaves_a_whole_golden) {
    write_changed_scenario();
    fail_each_call("kill", 0, "bless scenarios", "golden/drop.traj", 128 + 9);
    assert_lacks(command_run(0, "topple check scenarios").out, "stale");
}

Test(cli_faults, a_failed_allocation_never_passes_for_success) {
    write_changed_scenario();
    fail_each_call("memory", 8, "bless scenarios", "golden/drop.traj", 3);
    command_write("mixed.yaml", MIXED);
    command_run(0, "topple run mixed.yaml --steps 40 -o new");
    fail_each_call("memory", 8, "run mixed.yaml --steps 40", "mixed.traj", 3);
}

Test(cli_faults, the_system_refusing_a_write_is_a_failure) {
    write_changed_scenario();
    command_write("mixed.yaml", MIXED);
    assert_has(command_run(3, "ulimit -f 2 && topple run mixed.yaml -o drop.traj").err,
               "cannot write drop.traj");
    command_run(0, "cmp old drop.traj");
    assert_has(command_run(3, "topple run scenarios/drop.yaml -o /dev/full").err, "No space left");
    assert_has(command_run(3, "topple bless scenarios >/dev/full").err, "standard output");
    assert_has(command_run(3, "topple check scenarios --junit /dev/full").err, "No space left");
    assert_has(command_run(3, "topple run scenarios --manifest /dev/full").err, "No space left");
}

Test(cli_faults, a_disk_that_really_fills_or_is_read_only_keeps_its_golden) {
    require_own_mounts();
    write_changed_scenario();
    command_write("scenarios/drop.yaml", MIXED);
    CommandResult result = command_run(
        0, WITH_OWN_MOUNTS("mount -t tmpfs -o size=16k none golden; cp old golden/drop.traj; "
                           "topple bless scenarios -q >&2 || echo $?; mount -o remount,ro golden; "
                           "topple bless scenarios -q >&2 || echo $?; cmp old golden/drop.traj; ls -A golden"));
    cr_assert_str_eq(result.out, "3\n3\ndrop.traj\n");
    assert_has(result.err, "No space left");
    assert_has(result.err, "Read-only");
}

Test(cli_faults, an_unwritable_folder_is_named) {
    write_changed_scenario();
    // Permissions do not stop root, but a file in a folder's place does.
    assert_has(command_run(3, "topple run scenarios/drop.yaml -o old/drop.traj").err, "old");
    assert_has(command_run(3, "topple bless scenarios --golden old").err, "old");
    assert_has(command_run(3, "topple check scenarios --report old").err, "old");
    assert_has(command_run(3, "TMPDIR=old topple check scenarios").err, "TMPDIR");
    if (command_try("chmod a-w golden && test -w golden").status == 0) return;
    assert_has(command_run(3, "topple bless scenarios; status=$?; chmod u+w golden; exit $status").err,
               "Permission denied");
    command_run(0, "cmp old golden/drop.traj");
}

Test(cli_faults, a_closed_pipe_is_quiet_but_no_success) {
    write_changed_scenario();
    static const char *const commands[] = {"dump new", "run scenarios/drop.yaml", "bless scenarios"};
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++) {
        // Once its only reader has closed, descriptor 4 is a pipe that leads nowhere.
        CommandResult result = command_run(
            3, "rm -f pipe && mkfifo pipe && exec 3<>pipe 4>pipe 3<&- && topple %s >&4", commands[i]);
        cr_assert_str_empty(result.err);
    }
    command_run(3, "topple run scenarios/drop.yaml >&-");
    command_run(0, "cmp new drop.traj && cmp blessed golden/drop.traj");
}

Test(cli_faults, a_signal_keeps_the_steps_so_far_and_the_old_dump) {
    command_write("mixed.yaml", MIXED);
    command_run(0, "topple run mixed.yaml && cp mixed.traj old && topple dump old > whole");
    for (int i = 0; i < 2; i++) {
        CommandResult result = command_run(3, "rm -f *.partial.traj; " FAULTY "run mixed.yaml --json",
                                           i ? "interrupt" : "terminate", 5);
        assert_has(result.err, "mixed.partial.traj");
        cr_assert_str_eq(command_member(result.out, "result"), "interrupted");
        command_run(0, "cmp old mixed.traj");
        const char *info = command_run(0, "topple info mixed.partial.traj --json").out;
        cr_assert_str_eq(command_member(info, "partial"), "true");
        cr_assert_str_eq(command_member(info, "steps"), command_member(result.out, "steps"));
        command_run(0, "topple dump mixed.partial.traj > part; head -c $(wc -c < part) whole | cmp - part");
    }
}

Test(cli_faults, an_interrupted_suite_fails_and_says_what_was_not_run) {
    write_changed_scenario();
    command_write("scenarios/later.yaml", DROP);
    CommandResult result = command_run(3, FAULTY "check scenarios --jobs 1 --junit r.xml", "interrupt", 1);
    assert_has(result.out, "1 error, 1 not started");
    assert_has(command_read("r.xml"), "errors=\"2\"");
    command_run(3, FAULTY "bless scenarios --jobs 1", "interrupt", 1);
    cr_assert_str_eq(command_run(0, "cmp old golden/drop.traj && ls -A golden && ls -A \"$TMPDIR\"").out,
                     "drop.traj\n");
}

Test(cli_faults, a_state_that_is_not_finite_fails_the_run_and_keeps_its_past) {
    command_write("burst.yaml", "steps: 20\n"
                                "dynamic: [{name: grain, sphere: {radius: 0.1}, mass: 1e-12}]\n"
                                "timeline: [{at: 0.1, target: grain, impulse: [1e15, 0, 0]}]\n");
    assert_has(command_run(3, "topple run burst.yaml").err, "grain");
    cr_assert_not(command_exists("burst.traj"));
    cr_assert_str_eq(command_member(command_run(0, "topple info burst.partial.traj --json").out, "steps"), "6");
    command_run(3, "topple bless burst.yaml");
    cr_assert_not(command_exists("golden"));
}

Test(cli_faults, a_damaged_dump_is_named_and_its_whole_frames_are_printed) {
    command_write("mixed.yaml", MIXED);
    command_run(0,
                "topple run mixed.yaml && head -c $(($(wc -c < mixed.traj) * 3 / 4)) mixed.traj > cut.traj && "
                "cp mixed.traj hit.traj && printf XXXX | dd of=hit.traj bs=1 seek=5000 conv=notrunc");
    for (int i = 0; i < 2; i++) {
        const char *name = i ? "cut.traj" : "hit.traj";
        assert_has(command_run(2, "topple info %s", name).err, name);
        assert_has(command_run(2, "topple diff mixed.traj %s", name).err, name);
        cr_assert_gt(command_count(command_run(2, "topple dump %s", name).out, ",bob,"), 60);
    }
}
