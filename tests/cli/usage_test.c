#include "tests/cli/scenes.h"

COMMAND_SUITE(cli_usage);

static char *command_names(void) {
    return command_format(
        "%s", command_run(0, "topple --help | sed -n '/^Commands/,/^$/s/^  \\([a-z]*\\).*/\\1/p'").out);
}

static char *flags_of(const char *command) {
    return command_format(
        "%s", command_run(0, "topple %s --help | sed -n 's/^  [- ]...--\\([a-z-]*\\).*/\\1/p'", command).out);
}

Test(cli_usage, wrong_usage_is_named_with_a_way_out) {
    static const char *const cases[][2] = {
        {"", "Usage: topple"},
        {"chekc x", "did you mean 'check'?"},
        {"drop.yaml", "topple run drop.yaml"},
        {"run", "run needs SCENARIO"},
        {"run drop.yaml --thread 2", "did you mean --threads?"},
        {"run drop.yaml -output x", "did you mean --output?"},
        {"run drop.yaml --threads", "--threads needs a value"},
        {"run drop.yaml -o --json", "--output needs a value"},
        {"run drop.yaml --threads 0", "from 1 to 1024, not '0'"},
        {"run drop.yaml --steps 1.5", "a whole number"},
        {"run drop.yaml --steps 99999999999", "a whole number"},
        {"run drop.yaml --isa sse", "auto, avx2, neon or portable"},
        {"run drop.yaml --json=yes", "takes no value"},
        {"run drop.yaml --shard 0/2", "from 1 to N"},
        {"run drop.yaml --shard 3/2", "from 1 to N"},
        {"run drop.yaml --shard auto", "Slurm"},
        {"run drop.yaml --sweep seed", "PATH=A,B"},
        {"run drop.yaml --sweep seed=1 --sweep seed=2", "twice"},
        {"run drop.yaml -o drop.yaml", "names a scenario"},
        {"run drop.yaml -o -", "give ./-"},
        {"run drop.yaml -x", "no flag -x"},
        {"run drop.yaml --resume --no-output", "--no-output"},
        {"run missing.yaml", "missing.yaml"},
        {"diff a b c", "'c' is one too many"},
        {"diff a b --tolerance -1", "0 or more"},
        {"diff a b --tolerance 1,5", "not '1,5'"},
        {"diff a b --tolerance nan", "not 'nan'"},
        {"diff a b --angle-tolerance 2", "needs --tolerance"},
        {"init clot", "did you mean 'cloth'?"},
    };
    command_write("drop.yaml", DROP);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_has(command_run(2, "topple %s", cases[i][0]).err, cases[i][1]);
    cr_assert_str_eq(command_run(0, "ls -A").out, "drop.yaml\n");
    cr_assert_str_eq(command_read("drop.yaml"), DROP);
}

Test(cli_usage, values_may_be_joined_and_flags_may_end) {
    command_write("-odd name é.yaml", DROP);
    CommandResult result = command_run(0, "topple run --steps=3 -j=2 -oa.traj --json -- '-odd name é.yaml'");
    cr_assert_str_eq(command_member(result.out, "steps"), "3");
    cr_assert(command_exists("a.traj"));
}

Test(cli_usage, the_man_page_and_completions_have_every_command_and_flag) {
    const char *manual = command_run(0, "cat \"$ROOT/man/topple.1\"").out;
    const char *bash = command_run(0, "topple completion bash").out;
    const char *zsh = command_run(0, "topple completion zsh").out;
    char *commands = command_names();
    cr_assert_geq(command_count(commands, "\n"), 8);
    for (const char *name; (name = strsep(&commands, "\n")) && *name;) {
        assert_has(manual, command_format("\n.Ss %s\n", name));
        char *flags = flags_of(name);
        assert_has(flags, "help\n");
        for (const char *flag; (flag = strsep(&flags, "\n")) && *flag;) {
            assert_has(manual, command_format("Fl -%s", flag));
            assert_has(bash, command_format("--%s", flag));
            assert_has(zsh, command_format("--%s", flag));
        }
    }
}

Test(cli_usage, bash_completes_commands_flags_and_choices) {
    static const char *const cases[][2] = {
        {"ch", "check\n"}, {"run --sw", "--sweep\n"}, {"run --isa p", "portable\n"}, {"run dr", "\n"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        CommandResult result = command_run(0,
                                           "bash -c 'source <(topple completion bash); COMP_WORDS=(topple %s); "
                                           "COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _topple; echo $COMPREPLY'",
                                           cases[i][0]);
        cr_assert_str_eq(result.out, cases[i][1]);
    }
}

Test(cli_usage, zsh_reads_its_script) {
    if (command_try("command -v zsh").status) cr_skip_test("zsh is not installed");
    command_run(0, "topple completion zsh > _topple && zsh -n _topple");
}

Test(cli_usage, the_version_names_the_formats_and_the_physics) {
    const char *out = command_run(0, "topple --version").out;
    assert_has(out, "trajectory format");
    assert_has(out, "physics revision");
    assert_has(out, "instruction set");
}

Test(cli_usage, an_error_shows_its_line_and_column) {
    command_write("typo.yaml", DROP "gravty: [0, 0, 0]\n");
    CommandResult result = command_run(2, "topple run typo.yaml");
    assert_has(result.err, "typo.yaml:6:1: error: ");
    assert_has(result.err, "    6 | gravty: [0, 0, 0]\n      | ^\n");
    assert_lacks(result.err, "\033");
    cr_assert_str_empty(result.out);
}

Test(cli_usage, colour_is_for_terminals_that_want_it) {
    if (command_try("script -qec true /dev/null").status) cr_skip_test("no terminal can be made");
    assert_has(command_run(2, "TERM=xterm script -qec 'topple run' /dev/null").out, "\033[1;31merror");
    assert_lacks(command_run(2, "TERM=xterm NO_COLOR=1 script -qec 'topple run' /dev/null").out, "\033");
}

Test(cli_usage, every_starter_runs_and_none_replaces_a_file) {
    command_run(0, "topple init && topple init cloth && topple init joints");
    cr_assert_str_empty(command_run(0, "topple run .").err);
    command_write("starter.yaml", "mine");
    command_run(2, "topple init");
    cr_assert_str_eq(command_read("starter.yaml"), "mine");
}

Test(cli_usage, every_listed_example_stands_alone) {
    command_run(0, "for name in $(topple init --list | cut -d' ' -f1); do "
                   "topple init $name && topple validate $name.yaml || exit; done; test -f starter.yaml");
}

Test(cli_usage, a_printed_scenario_runs_as_the_original_does) {
    command_write("mixed.yaml", MIXED);
    command_run(0, "topple validate --print mixed.yaml --set steps=20 > printed.yaml");
    cr_assert_str_eq(run_hash("printed.yaml"), run_hash("mixed.yaml --steps 20"));
    assert_has(command_run(0, "topple validate --schema").out, "\"$schema\"");
}

Test(cli_usage, validate_reports_every_file_and_takes_fragments_only_when_told) {
    command_write("all/bad.yaml", "steps: many\n");
    command_write("all/good.yaml", DROP);
    command_write("all/part.yaml", "materials: [{name: wood}]\n");
    CommandResult result = command_run(2, "topple validate all");
    assert_has(result.err, "all/bad.yaml:1:8");
    cr_assert_str_eq(result.out, "all/good.yaml: ok\nall/part.yaml: ok, a fragment\n");
    command_run(2, "topple validate all/part.yaml");
    command_run(0, "topple validate all/part.yaml --fragment");
}
