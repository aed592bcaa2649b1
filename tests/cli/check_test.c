#include "tests/cli/scenes.h"

COMMAND_SUITE(cli_check);

#define RAISE "s/0, 1, 0/0, 1.001, 0/"

Test(cli_check, the_command_that_it_gives_accepts_the_change) {
    command_write("scenarios/it's/drop.yaml", DROP);
    const char *check = "topple check scenarios --golden 'my gold' --set 'gravity=[0, -5, 0]'";
    const char *out = command_run(1, "%s", check).out;
    assert_has(out, "my gold/it's/drop.traj is missing");
    command_run(0, "%s | sed -n 's/.*To accept this run: //p' | sh", check);
    assert_has(command_run(0, "%s", check).out, "1 passed\n");
    cr_assert_str_empty(command_run(0, "ls -A \"$TMPDIR\"").out);
}

Test(cli_check, a_failure_says_what_changed) {
    command_write("scenarios/drop.yaml", DROP);
    command_run(0, "topple bless scenarios");
    edit_file("scenarios/drop.yaml", RAISE);
    const char *out = command_run(1, "topple check scenarios").out;
    assert_has(out, "ball");
    assert_has(out, "scenarios/drop.yaml: dynamic.ball.position was [0, 1, 0] and is [0, 1.001, 0]");
    command_run(0, "topple check scenarios --tolerance 0.05");
}

Test(cli_check, goldens_are_found_from_anywhere) {
    command_write("p/scenarios/old/scenarios/a/b.yaml", DROP);
    command_write("loose/c.yaml", DROP);
    command_run(0, "topple bless p loose");
    cr_assert_str_eq(command_run(0, "find . -name '*.traj' | sort").out,
                     "./loose/golden/c.traj\n./p/scenarios/old/golden/a/b.traj\n");
    command_run(0,
                "cd p/scenarios/old/scenarios/a && topple check b.yaml . ../a/ \"$PWD\" | grep -x '1 passed'");
    command_run(0, "cd loose && topple check c.yaml");
}

Test(cli_check, bless_writes_only_what_it_should) {
    command_write("scenarios/same.yaml", DROP);
    command_write("scenarios/moved.yaml", DROP);
    command_write("scenarios/wrong.yaml", DROP);
    command_write("scenarios/damaged.yaml", DROP);
    command_run(
        0, "topple bless scenarios && truncate -s -9 golden/damaged.traj && touch -d 2001-01-01 golden/* && "
           "touch -d 2002-01-01 then");
    edit_file("scenarios/same.yaml", "1i # a comment");
    edit_file("scenarios/moved.yaml", RAISE);
    edit_file("scenarios/wrong.yaml", RAISE ";$a expect: [{target: ball, above: 5}]");
    assert_has(command_run(2, "topple check scenarios").err, "golden/damaged.traj");
    assert_has(command_run(1, "topple bless scenarios").out, "1 unchanged, 2 written, 1 failed");
    cr_assert_str_eq(command_run(0, "find golden -type f -newer then | sort").out,
                     "golden/damaged.traj\ngolden/moved.traj\n");
    assert_lacks(command_run(1, "topple check scenarios").out, "To accept");
}

// One of each result, with the slowest first so that it ends last.
static void write_suite(void) {
    command_write("scenarios/s1.yaml", MIXED);
    command_write("scenarios/s2 <b>&\" # TODO.yaml", DROP);
    command_write("scenarios/s3.yaml", DROP);
    command_write("scenarios/s10.yaml", DROP);
    command_write("scenarios/s11.yaml", "materials: [{name: wood}]\n");
    command_write("scenarios/s12.yaml", DROP);
    command_run(0, "topple bless scenarios && rm scenarios/s12.yaml");
    edit_file("scenarios/s2 <b>&\" # TODO.yaml", RAISE);
    edit_file("scenarios/s3.yaml", "s/radius/<radius>/");
}

Test(cli_check, results_keep_their_order_and_one_error_stops_nothing) {
    write_suite();
    const char *out = command_run(2, "topple check scenarios --jobs 5 2>&1").out;
    cr_assert_str_eq(out, command_run(2, "topple check scenarios --jobs 1 2>&1").out);
    assert_has(out, "ok     scenarios/s1.yaml\nFAIL   scenarios/s2 ");
    assert_has(out, "ok     scenarios/s10.yaml\nstale  golden/s12.traj");
    assert_has(out, "2 passed, 1 failed, 1 stale golden, 1 error, 1 fragment skipped\n");
}

Test(cli_check, tap_numbers_every_case_and_escapes_directives) {
    write_suite();
    cr_assert_str_eq(command_run(0, "topple check scenarios --tap | grep -v '^# '").out,
                     "TAP version 13\n1..6\n"
                     "ok 1 - scenarios/s1.yaml\n"
                     "not ok 2 - scenarios/s2 <b>&\" \\# TODO.yaml\n"
                     "not ok 3 - scenarios/s3.yaml\n"
                     "ok 4 - scenarios/s10.yaml\n"
                     "ok 5 - scenarios/s11.yaml # SKIP a fragment\n"
                     "not ok 6 - golden/s12.traj\n");
}

Test(cli_check, junit_and_the_report_keep_names_as_text) {
    write_suite();
    command_run(2, "topple check scenarios --junit out/r.xml --report out/report");
    const char *xml = command_read("out/r.xml"), *page = command_read("out/report/index.html");
    assert_has(xml, "tests=\"5\" failures=\"2\" errors=\"1\"");
    cr_assert_eq(command_count(xml, "<testcase "), 5);
    for (int i = 0; i < 2; i++) {
        const char *text = i ? page : xml;
        assert_has(text, "s2 &lt;b&gt;&amp;");
        assert_lacks(text, "<b>");
        assert_lacks(text, "<radius>");
        assert_has(text, "golden/s12.traj");
    }
    command_run(0, "cd out/report && grep -o 'href=\"[^#\"]*\"' index.html | cut -d'\"' -f2 | xargs ls -d");
    command_run(0, "topple run scenarios/s2* -o again.traj && topple diff again.traj out/report/2-*.traj");
}

Test(cli_check, the_page_of_a_failed_expectation_names_it_and_opens_at_the_first) {
    command_write("scenarios/s.yaml",
                  "steps: 12\ndynamic: [{name: ball, sphere: {radius: 1}}]\n"
                  "expect: [{target: ball, above: 9}, {target: ball, at: 0.1, above: 7}]\n");
    command_run(1, "topple check scenarios --report report");
    const char *page = command_read("report/1-s.html");
    assert_has(page, "to be above 7 m");
    assert_has(page, "\"step\":6,\"name\":\"ball\"");
}

Test(cli_check, shards_cover_every_scenario_once) {
    write_suite();
    const char *cases = "grep -E '^(ok|FAIL|ERROR|stale)' | sort";
    cr_assert_str_eq(
        command_run(0, "for i in 1 2 3; do topple check scenarios --shard $i/3; done | %s", cases).out,
        command_run(0, "topple check scenarios | %s", cases).out);
    command_run(0, "topple check scenarios --shard 9/9 --junit empty.xml");
    assert_has(command_read("empty.xml"), "name=\"shard 9 of 9\"");
}

Test(cli_check, a_scenario_cannot_slip_out_of_the_suite) {
    command_write("scenarios/a.yaml", DROP);
    command_write("scenarios/b.yaml", DROP);
    command_run(0, "topple bless scenarios");
    edit_file("scenarios/b.yaml", "/steps/d");
    assert_has(command_run(1, "topple check scenarios").out, "a fragment, yet it has a golden");
    command_run(2, "topple check scenarios/b.yaml");
    command_run(2, "rm scenarios/a.yaml golden/* && topple check scenarios");
    command_run(2, "mkdir empty && topple check empty");
}

Test(cli_check, two_scenarios_cannot_share_a_golden) {
    command_write("scenarios/a.yaml", DROP);
    command_write("scenarios/a.yml", DROP "seed: 1\n");
    assert_has(command_run(2, "topple bless scenarios").err, "is the golden of scenarios/a.yaml too");
    command_run(0, "topple check scenarios/a.yaml");
}

Test(cli_check, a_loop_of_links_ends) {
    command_write("scenarios/a/drop.yaml", DROP);
    assert_has(command_run(0, "ln -s .. scenarios/a/up && topple bless scenarios").out,
               "0 unchanged, 1 written\n");
}
