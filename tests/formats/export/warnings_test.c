// What would go wrong without a sound is said aloud.
#include "tests/support/command.h"

COMMAND_SUITE(export_warnings);

static void run_cloth(const char *mesh) {
    command_write("cloth.obj", mesh);
    command_write("run.yaml", "steps: 8\nrecord: {every: 4}\ncloth: [{name: rag, mesh: {file: cloth.obj}}]\n");
    command_run(0, "topple run run.yaml");
}

Test(export_warnings, a_cache_with_a_vertex_that_no_face_uses) {
    run_cloth("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    cr_assert_str_empty(command_run(0, "topple export run.traj -o out.pc2").err);
    run_cloth("v 0 0 0\nv 9 9 9\nv 1 0 0\nv 0 1 0\nf 1 3 4\n");
    assert_has(command_run(0, "topple export run.traj -o out.pc2").err, "rag has vertices that no face uses");
    cr_assert_eq(command_count(command_read("out.obj"), "\nv "), 4);
}

Test(export_warnings, a_dump_of_steps_between_the_frames) {
    run_cloth("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    assert_has(command_run(0, "topple dump run.traj --table cloth --steps 5:7").err, "one in every 4");
    cr_assert_str_empty(command_run(0, "topple dump run.traj --table cloth --steps 5:8").err);
    cr_assert_str_empty(command_run(0, "topple dump run.traj --table queries --steps 5:7").err);
}
