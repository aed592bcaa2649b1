#include <signal.h>

#include "tests/cli/scenes.h"

COMMAND_SUITE(cli_resume);

#define LONG_RUN "run mixed.yaml --checkpoint-every 45 "

enum { KILLED = 128 + 9 };

// Stops a run at its first write after a checkpoint.
static void leave_checkpoint(void) {
    command_write("mixed.yaml", MIXED);
    for (int write = 1; !command_exists("mixed.traj.checkpoint"); write += 8)
        command_run(KILLED, FAULTY LONG_RUN, "kill", write);
}

Test(cli_resume, a_run_killed_again_and_again_ends_as_an_unbroken_one) {
    command_write("mixed.yaml", MIXED);
    const char *hash = run_hash("mixed.yaml -o unbroken.traj");
    CommandResult result;
    int write = 1;
    do {
        cr_assert_not(command_exists("mixed.traj"));
        result = command_try(FAULTY LONG_RUN "--resume --json --threads %d", "kill", write, 1 + write % 3);
        write += 1 + write / 3;
    } while (result.status == KILLED);
    cr_assert_eq(result.status, 0, "%s", result.err);
    cr_assert_gt(strtol(command_member(result.out, "resumed_at"), NULL, 10), 0);
    cr_assert_str_eq(command_member(result.out, "hash"), hash);
    cr_assert_str_eq(command_member(result.out, "measures"),
                     command_member(command_run(0, "topple info unbroken.traj --json").out, "measures"));
    command_run(0, "topple diff unbroken.traj mixed.traj");
    for (int i = 0; i < 4; i++) {
        const char *table = (const char *[]){"bodies", "cloth", "joints", "events"}[i];
        command_run(
            0,
            "topple dump unbroken.traj --table %s > table && topple dump mixed.traj --table %s | cmp - table",
            table, table);
    }
    cr_assert_str_eq(command_run(0, "ls mixed*").out, "mixed.traj\nmixed.yaml\n");
}

Test(cli_resume, an_interrupted_run_saves_where_it_is_and_remembers_its_expectations) {
    command_write("mixed.yaml", MIXED "expect:\n  - {target: bob, at: 0, above: 5}\n"
                                      "  - {target: crate_0, touched: ground}\n");
    const char *whole = command_run(1, "topple run mixed.yaml -o unbroken.traj --quiet").err;
    for (int write = 1;
         command_try("topple info mixed.partial.traj --json | grep '\"steps\":[0-9]\\{2\\}'").status; write++)
        assert_has(command_run(3, "rm -f mixed.traj*; " FAULTY "run mixed.yaml --checkpoint-every 1000",
                               "terminate", write)
                       .err,
                   "--resume");
    cr_assert_str_eq(command_run(1, "\"$TOPPLE-faulty\" run mixed.yaml --resume --quiet").err, whole);
    command_run(0, "topple diff unbroken.traj mixed.traj");
    cr_assert_not(command_exists("mixed.partial.traj"));
}

Test(cli_resume, the_signals_of_terminals_and_schedulers_leave_a_checkpoint) {
    command_write("mixed.yaml", MIXED);
    cr_assert_neq(signal(SIGHUP, SIG_DFL), SIG_ERR); // the tests may run under nohup
    static const char *const signals[] = {"hangup", "user", "cpu"};
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++) {
        command_run(3, "rm -f mixed.traj*; " FAULTY "run mixed.yaml --checkpoint-every 1000", signals[i], 4);
        assert_has(command_run(0, "\"$TOPPLE-faulty\" run mixed.yaml --resume --json").out, "resumed_at");
    }
    command_run(0, "trap '' HUP; " FAULTY "run mixed.yaml --checkpoint-every 1000", "hangup", 4);
}

// The checkpoint waits for the dump so far, itself and their folder; the whole dump for itself and the folder.
Test(cli_resume, the_checkpoint_stays_until_the_dump_and_its_name_are_on_the_disk) {
    command_write("drop.yaml", DROP);
    const char *run = "run drop.yaml --checkpoint-every 30";
    for (int sync = 1; sync <= 5; sync++) {
        command_run(3, "rm -f drop.traj*; " FAULTY "%s", "sync", sync, run);
        cr_assert_eq(command_exists("drop.traj.checkpoint"), sync >= 3, "%d", sync);
    }
    command_run(0, "rm -f drop.traj*; " FAULTY "%s", "sync", 6, run);
}

Test(cli_resume, a_second_run_with_the_same_output_is_refused) {
    leave_checkpoint();
    command_run(0, "cp mixed.traj.unfinished before");
    assert_has(command_run(2, "flock mixed.traj.lock \"$TOPPLE-faulty\" " LONG_RUN "--resume").err,
               "another run is writing mixed.traj");
    command_run(0, "cmp mixed.traj.unfinished before && \"$TOPPLE-faulty\" " LONG_RUN "--resume");
}

Test(cli_resume, a_checkpoint_of_anything_else_is_refused_and_kept) {
    leave_checkpoint();
    command_run(0, "mkdir saved && cp mixed.traj.* saved");
    const char *resume = "\"$TOPPLE-faulty\" " LONG_RUN "--resume";
    assert_has(command_run(2, "\"$TOPPLE-faulty\" " LONG_RUN).err, "add --resume");
    assert_has(command_run(2, "%s --set seed=1", resume).err, "another scenario");
    assert_has(command_run(2, "%s --steps 100", resume).err, "another scenario");
    assert_has(command_run(2, "topple " LONG_RUN "--resume").err, "another build");
    command_run(0,
                "cmp mixed.traj.checkpoint saved/*.checkpoint && cmp mixed.traj.unfinished saved/*.unfinished");

    static const char *const damage[] = {
        "printf XXXX | dd of=mixed.traj.checkpoint bs=1 seek=100 conv=notrunc",
        "truncate -s -1 mixed.traj.checkpoint",
        "truncate -s 0 mixed.traj.checkpoint",
        "printf XXXX | dd of=mixed.traj.unfinished bs=1 seek=100 conv=notrunc",
        "truncate -s 50 mixed.traj.unfinished",
        "rm mixed.traj.unfinished",
    };
    for (size_t i = 0; i < sizeof damage / sizeof *damage; i++)
        assert_has(command_run(2, "cp saved/* . && %s && %s", damage[i], resume).err, "mixed.traj.");
    command_run(0, "cp saved/* . && %s", resume);
}

Test(cli_resume, a_sweep_killed_again_and_again_does_each_run_once) {
    command_write("drop.yaml", DROP "expect: [{target: ball, below: 0.6}]\n");
    const char *sweep = "run drop.yaml --sweep 'gravity=[0,0,0],[0,-8,0],[0,-9,0],[0,-10,0]' --json";
    const char *messages = command_run(1, "topple %s -o unbroken", sweep).err;
    CommandResult result;
    int write = 0;
    do result = command_try(FAULTY "%s -o out --checkpoint-every 1000 --resume", "kill", write += 3, sweep);
    while (result.status == KILLED);
    cr_assert_eq(result.status, 1, "%s", result.err);
    cr_assert_str_eq(result.err, messages);
    cr_assert_str_eq(command_member(result.out, "resumed_at"), "40");
    cr_assert_str_eq(command_run(0, "sed 's/,[^,]*,[^,]*traj,/,/' out/manifest.csv && ls out").out,
                     command_run(0, "sed 's/,[^,]*,[^,]*traj,/,/' unbroken/manifest.csv && ls unbroken").out);
}

Test(cli_resume, a_finished_run_whose_dump_has_gone_is_run_again) {
    command_write("drop.yaml", DROP);
    const char *sweep = "run drop.yaml --sweep rate=40,50,60 --resume --json";
    for (int write = 1; !command_exists("drop-2.traj.checkpoint"); write += 3)
        command_run(KILLED, FAULTY "%s", "kill", write, sweep);
    const char *out = command_run(0, "mv drop-1.traj first && \"$TOPPLE-faulty\" %s", sweep).out;
    cr_assert_eq(command_count(out, "resumed_at"), 1);
    command_run(0, "topple diff first drop-1.traj");
}

// Each module keeps its own state in a checkpoint, and these scenarios use them all.
Test(cli_resume, every_regression_scenario_goes_on_with_the_same_bits) {
    char *paths = command_format(
        "%s", command_run(0, "grep -lE '^(steps|duration):' \"$ROOT\"/scenarios/regression/*.yaml").out);
    for (const char *path; (path = strsep(&paths, "\n")) && *path;) {
        const char *run = command_format("run '%s' --set record.events=true --threads 1 --json", path);
        long steps =
            strtol(command_member(command_run(0, "topple %s -o whole.traj", run).out, "steps"), NULL, 10);
        command_run(KILLED, FAULTY "%s -o cut.traj --checkpoint-every %ld", "renamed", 1, run, steps / 2 + 1);
        assert_has(command_run(0, "\"$TOPPLE-faulty\" %s -o cut.traj --resume", run).out, "resumed_at");
        command_run(0, "topple diff whole.traj cut.traj && topple dump whole.traj --table events > events && "
                       "topple dump cut.traj --table events | cmp - events");
    }
}

Test(cli_resume, a_file_system_without_locks_gets_a_warning) {
    command_write("mixed.yaml", MIXED);
    assert_has(command_run(0, FAULTY LONG_RUN, "lock", 1).err, "warning: cannot lock mixed.traj.lock");
}

Test(cli_resume, a_users_file_with_the_name_of_a_working_file_is_kept) {
    command_write("mixed.yaml", MIXED);
    static const char *const names[] = {"mixed.traj.lock", "mixed.traj.unfinished"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        command_write(names[i], "mine");
        assert_has(command_run(2, "topple " LONG_RUN).err, names[i]);
        assert_has(command_run(2, "topple " LONG_RUN "--resume").err, names[i]);
        command_run(0, "grep -q mine %s && rm %s", names[i], names[i]);
    }
}
