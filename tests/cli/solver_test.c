// What a run says of its solver: the warning, the table, the summary and the profile.
#include "tests/cli/scenes.h"

COMMAND_SUITE(cli_solver);

// Two rods of 1 m tie a ball to points 3 m apart. The crate is sound.
#define TORN                                                                                                   \
    "steps: 100\n"                                                                                             \
    "static: [{name: ground, plane: {}, position: [0, -5, 0]}]\n"                                              \
    "dynamic:\n"                                                                                               \
    "  - {name: crate, box: {size: [1, 1, 1]}, position: [9, -4.5, 0]}\n"                                      \
    "  - {name: 'torn<&>', sphere: {radius: 0.1}}\n"                                                           \
    "joints:\n"                                                                                                \
    "  - {name: left, bodies: [world, 'torn<&>'], anchor: [-1.5, 0, 0], distance: {min: 1, max: 1}}\n"         \
    "  - {name: right, bodies: [world, 'torn<&>'], anchor: [1.5, 0, 0], distance: {min: 1, max: 1}}\n"

#define WARNING "torn.yaml: warning: solver.tolerance (2%) was not met"

static const char *figure(const char *line, const char *name, const char *key) {
    return command_member(command_member(command_member(line, "solver"), name), key);
}

Test(cli_solver, what_cannot_be_solved_gets_one_warning) {
    command_write("torn.yaml", TORN);
    const char *err = command_run(0, "topple run torn.yaml --no-output --quiet").err;
    cr_assert_eq(command_count(err, "\n"), 1, "%s", err);
    assert_has(err, WARNING);
    assert_has(err, "between 'torn<&>' and the world (joined by 'left', 'right') stayed at ");
    assert_has(err, "% of their size at step ");
    assert_has(err, "Likely causes: joints");
    assert_lacks(err, "crate");
    assert_has(command_run(0, "topple run torn.yaml --set solver.position_iterations=8").err,
               "Likely causes: solver.position_iterations");
    assert_has(command_run(0, "topple run torn.yaml --set solver.type=pgs").err, "Likely causes: solver.type");
}

Test(cli_solver, a_sound_scene_gets_none) {
    command_write("drop.yaml", DROP);
    CommandResult result = command_run(0, "topple run drop.yaml --json");
    cr_assert_str_empty(result.err);
    assert_has(result.out, "\"unmet\":{\"value\":0,\"body\":null,\"other\":null,\"step\":null,\"time\":null}");
    cr_assert_str_eq(figure(result.out, "substeps", "body"), "ball");
}

Test(cli_solver, batches_pass_the_warning_on) {
    command_write("torn.yaml", TORN);
    cr_assert_eq(command_count(command_run(0, "topple bless torn.yaml").err, WARNING), 1);
    cr_assert_eq(command_count(command_run(0, "topple check torn.yaml --junit out.xml").err, WARNING), 1);
    assert_has(command_read("out.xml"), "<system-err>" WARNING);
    assert_lacks(command_read("out.xml"), "torn<");
    assert_has(command_run(0, "topple check torn.yaml --tap").out, "# " WARNING);
    command_run(1, "topple check torn.yaml --set 'gravity=[0,-5,0]' --report report");
    assert_has(command_read("report/index.html"), WARNING);
    assert_lacks(command_read("report/index.html"), "torn<");
    cr_assert_eq(command_count(command_run(0, "topple run torn.yaml --sweep seed=1,2 -o out").err, WARNING), 2);
}

Test(cli_solver, the_summary_and_the_manifest_have_the_worst_of_the_table) {
    command_write("torn.yaml", TORN);
    const char *line = command_run(0, "topple run torn.yaml --json --manifest runs.csv").out;
    const char *table = "topple dump torn.traj --table solver";
    cr_assert_str_eq(command_run(0, "%s | tail -n +2 | cut -d, -f3 | sort -n | tail -1", table).out,
                     command_format("%s\n", figure(line, "substeps", "value")));
    const char *row = command_run(0, "%s --format jsonl --steps %s", table, figure(line, "unmet", "step")).out;
    double unmet = strtod(figure(line, "unmet", "value"), NULL);
    cr_assert_gt(unmet, 0.02);
    cr_assert_float_eq(strtod(command_member(row, "unmet"), NULL), unmet, 0.01 * unmet);
    cr_assert_str_eq(command_member(row, "time"), figure(line, "unmet", "time"));
    cr_assert_str_eq(command_member(row, "unmet_body"), "torn<&>");
    cr_assert_str_eq(figure(line, "unmet", "body"), "torn<&>");
    assert_has(command_read("runs.csv"), ",output,substeps,residual,overlap,energy_removed,unmet,");
    cr_assert_float_eq(strtod(command_run(0, "tail -1 runs.csv | cut -d, -f12").out, NULL), unmet,
                       1e-6 * unmet);
    assert_has(command_run(2, "%s --only crate", table).err, "--only does not apply");
}

Test(cli_solver, a_run_that_never_started_has_no_figures) {
    command_write("bad.yaml", "steps: [\n");
    assert_has(command_run(2, "topple run bad.yaml --json --manifest runs.csv").out, "\"solver\":null");
    assert_has(command_read("runs.csv"), ",,,,,,\n");
}

Test(cli_solver, the_profile_names_the_costliest_islands_first) {
    command_write("heap.yaml", DROP "  - {name: lone, box: {size: [1, 1, 1]}, position: [3, 0.5, 0],\n"
                                    "     repeat: {count: [7, 1, 1], spacing: 3}}\n"
                                    "  - {name: tower, box: {size: [1, 1, 1]}, position: [-3, 0.5, 0],\n"
                                    "     repeat: {count: [1, 6, 1], spacing: 1}}\n");
    const char *islands =
        command_member(command_run(0, "topple run heap.yaml --profile --json").out, "islands");
    assert_has(islands, "[{\"body\":\"tower_0\",\"bodies\":6,\"share\":0.");
    cr_assert_eq(command_count(islands, "\"substep_rate\":"), 5);
    const char *out = command_run(0, "topple run heap.yaml --profile").out;
    assert_has(command_run(0, "topple run heap.yaml --profile | grep -A1 'first body'").out, "tower_0\n");
    assert_has(out, "costliest islands");
    assert_lacks(command_run(0, "topple run heap.yaml --json").out, "islands");
}

Test(cli_solver, the_tables_are_the_same_on_any_threads_and_instruction_set) {
    command_write("mixed.yaml", MIXED);
    command_run(0, "topple run mixed.yaml --threads 1 --isa portable -o a.traj");
    command_run(0, "topple run mixed.yaml --threads 3 -o b.traj");
    command_run(0, "for table in solver totals; do topple dump a.traj --table $table > a && "
                   "topple dump b.traj --table $table | cmp - a || exit; done");
}

// The checkpoints lie between frames, and the last of them after the worst step.
Test(cli_solver, a_resumed_run_reports_as_an_unbroken_one) {
    command_write("torn.yaml", TORN "record: {every: 7}\n");
    const char *run = "run torn.yaml --checkpoint-every 30 --json";
    CommandResult whole = command_run(0, "topple %s -o whole.traj", run), result;
    int write = 1;
    do result = command_try(FAULTY "%s --resume", "kill", write += 4, run);
    while (result.status > 128);
    cr_assert_gt(strtol(command_member(result.out, "resumed_at"), NULL, 10), 0);
    cr_assert_str_eq(result.err, whole.err);
    cr_assert_str_eq(command_member(result.out, "solver"), command_member(whole.out, "solver"));
    command_run(0, "cmp whole.traj torn.traj");
}

Test(cli_solver, an_older_dump_has_no_table_and_empty_totals) {
    const char *dump = "topple dump \"$ROOT/tests/formats/trajectory/version1.traj\" --steps 2 --table";
    CommandResult result = command_run(0, "%s solver", dump);
    cr_assert_eq(command_count(result.out, "\n"), 1);
    assert_has(result.err, "has no solver table");
    assert_has(command_run(0, "%s totals", dump).out, ",76f4743512c2b2bf,,,,,,,\n");
}

Test(cli_solver, fabric_that_pins_tear_apart_gets_a_warning) {
    command_write("torn.yaml",
                  "duration: 0.45\ndynamic: [{name: weight, sphere: {radius: 0.02}}]\n"
                  "cloth: [{grid: {size: [0.06, 0.06], cells: [1, 1]}, preset: silk, two_way: false,\n"
                  "         pins: [{vertices: [3], body: weight}, {vertices: [2]}]}]\n");
    assert_has(command_run(0, "topple run torn.yaml --no-output").err,
               WARNING ": to stay stable, fabric moved");
    cr_assert_str_empty(command_run(0, "topple run torn.yaml --no-output --set cloth.0.two_way=true").err);
}
