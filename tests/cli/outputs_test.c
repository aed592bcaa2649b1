// No output replaces an input, or a file of the user's that was not named.
#include "tests/cli/scenes.h"

COMMAND_SUITE(cli_outputs);

#define CAPE "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"
#define FERRY "time,x,y,z\n0,0,5,0\n1,1,5,0\n"

static void write_project(void) {
    command_write(
        "scenarios/all.yaml",
        "steps: 6\nstatic: [{heightfield: {file: ../assets/dunes.png, size: [9, 9]}, position: [0, -3, 0]}]\n"
        "kinematic: [{box: {size: [1, 1, 1]}, path: {file: ferry.csv}}]\ncloth: [{name: cape, mesh: {file: "
        "cape.obj}}]\n");
    command_write("scenarios/cape.obj", CAPE);
    command_write("scenarios/ferry.csv", FERRY);
    command_run(
        0, "mkdir assets && cp \"$ROOT/scenarios/assets/dunes.png\" assets && topple run scenarios/all.yaml");
}

static void expect_refused(const char *arguments) {
    const char *listing = "find scenarios assets -type f | sort | xargs cksum";
    const char *before = command_run(0, "%s", listing).out;
    assert_has(command_run(2, "topple %s", arguments).err, "an input");
    cr_assert_str_eq(command_run(0, "%s", listing).out, before, "%s", arguments);
}

Test(cli_outputs, a_dump_alone_knows_its_inputs_even_after_an_edit_or_a_move) {
    write_project();
    command_run(0, "echo >> assets/dunes.png && echo >> scenarios/cape.obj");
    expect_refused("render all.traj -o assets/dunes.png");
    expect_refused("export all.traj --steps 2 -o scenarios/cape.obj");
    command_write("assets/moved.obj", CAPE);
    expect_refused("export all.traj --steps 2 -o assets/moved.obj");
    command_run(0, "for i in 1 2; do topple render all.traj --size 32 -o dunes.png && topple export all.traj "
                   "--steps 2 -o cape.obj || exit; done");
    assert_has(command_run(2, "ln -s all.traj link.png && topple render all.traj -o link.png").err,
               "the dump itself");
}

Test(cli_outputs, a_batch_spares_the_inputs_of_every_run_and_shard) {
    write_project();
    command_write("scenarios/0.yaml", DROP);
    command_write("scenarios/other.csv", FERRY);
    expect_refused("run scenarios/all.yaml -o scenarios/cape.obj");
    expect_refused("run scenarios --shard 1/2 --manifest scenarios/ferry.csv");
    expect_refused("run scenarios/all.yaml --sweep kinematic.0.path.file=ferry.csv,other.csv --manifest "
                   "scenarios/other.csv");
    expect_refused("check scenarios --junit scenarios/ferry.csv");
    expect_refused("check scenarios --junit scenarios/ferry.csv --set steps=many");
    assert_has(command_run(2, "topple check scenarios --junit all.traj").err, "names a dump");
    command_run(0, "topple run scenarios --manifest scenarios/other.csv && grep -q result scenarios/other.csv");
}

Test(cli_outputs, a_file_that_was_not_named_is_replaced_only_as_topple_wrote_it) {
    command_write("drop.yaml", DROP);
    const char *sweep = "topple run drop.yaml --sweep seed=1,2 -o out";
    command_run(0, "%s && %s && echo mine >> out/manifest.csv", sweep, sweep);
    assert_has(command_run(2, "%s", sweep).err, "out/manifest.csv");
    assert_has(command_read("out/manifest.csv"), "mine");
    command_write("drop.traj", "of another program");
    assert_has(command_run(2, "topple run drop.yaml").err, "drop.traj is no topple dump");
    command_write("site/index.html", "mine");
    assert_has(command_run(2, "topple check drop.yaml --report site").err, "site/index.html");
}

Test(cli_outputs, a_caches_mesh_gives_way_to_an_edit) {
    write_project();
    command_run(0, "topple export all.traj -o c.pc2 && topple export all.traj -o c.mdd && test ! -e c.rest.obj "
                   "&& echo 'g collar' >> c.obj");
    assert_has(command_run(0, "topple export all.traj -o c.pc2").err, "c.rest.obj");
    assert_has(command_read("c.obj"), "g collar");
    // Now topple's own mesh is an input.
    command_run(0, "topple run scenarios/all.yaml --set cloth.cape.mesh.file=../c.rest.obj");
    assert_has(command_run(2, "topple export all.traj -o c.pc2").err, "an input");
}

Test(cli_outputs, a_shorter_sequence_removes_the_old_frames_but_for_those_that_were_edited) {
    write_project();
    command_run(0, "topple export all.traj -o f/a.obj && echo >> f/a_0005.obj && topple export all.traj -o "
                   "f/a.obj --steps 0:2");
    cr_assert_str_eq(command_run(0, "ls f").out, "a_0000.obj\na_0001.obj\na_0002.obj\na_0005.obj\n");
    assert_has(command_run(2, "topple export all.traj -o f/a.obj").err, "f/a_0005.obj");
    cr_assert_not(command_exists("f/a_0003.obj"));
}

Test(cli_outputs, a_report_keeps_no_page_of_an_old_failure) {
    command_write("scenarios/drop.yaml", DROP);
    command_write("report/notes.html", "mine");
    command_run(1, "topple check scenarios --report report");
    cr_assert(command_exists("report/1-drop.html"));
    command_run(0, "topple bless scenarios && topple check scenarios --report report");
    cr_assert_str_eq(command_run(0, "ls report").out, "index.html\nnotes.html\n");
}

Test(cli_outputs, a_single_frame_removes_the_sequence_before_it) {
    write_project();
    command_run(0, "topple export all.traj -o f/a.obj && echo >> f/a_0000.obj");
    assert_has(command_run(0, "topple export all.traj -o f/a.obj --steps 2").err, "f/a_0000.obj is no frame");
    cr_assert_str_eq(command_run(0, "ls f").out, "a.obj\na_0000.obj\n");
}

Test(cli_outputs, no_input_is_reached_through_a_folder_that_is_yet_to_be_made) {
    write_project();
    static const char *const commands[] = {"run scenarios/all.yaml -o", "run scenarios -o new --manifest",
                                           "check scenarios --report new --junit", "render all.traj -o",
                                           "export all.traj -o"};
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++)
        assert_has(command_run(2, "topple %s new/../scenarios/ferry.csv", commands[i]).err,
                   "a folder that is not there");
    cr_assert_str_eq(command_read("scenarios/ferry.csv"), FERRY);
    cr_assert_not(command_exists("new"));
    command_run(0, "topple run scenarios/all.yaml -o assets/../new/..a/b..traj");
}
