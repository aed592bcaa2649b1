#include "tests/cli/scenes.h"

COMMAND_SUITE(cli_run);

Test(cli_run, the_summary_agrees_with_the_dump) {
    command_write("in/mixed.yaml", MIXED);
    const char *line =
        command_run(0, "topple run in/mixed.yaml --json --threads 3 --isa portable --steps 20").out;
    const char *info = command_run(0, "topple info mixed.traj --json").out;
    static const char *const facts[][2] = {
        {"steps", "20"}, {"bodies", "5"}, {"joints", "1"}, {"particles", "25"}};
    for (size_t i = 0; i < sizeof facts / sizeof *facts; i++) {
        cr_assert_str_eq(command_member(line, facts[i][0]), facts[i][1]);
        cr_assert_str_eq(command_member(info, facts[i][0]), facts[i][1]);
    }
    cr_assert_str_eq(command_member(line, "threads"), "3");
    cr_assert_str_eq(command_member(line, "isa"), "portable");
    cr_assert_str_eq(command_member(line, "hash"), command_member(info, "hash"));
    command_run(0, "test $(wc -c < mixed.traj) = %s", command_member(line, "bytes"));
    cr_assert_str_eq(run_hash("in/mixed.yaml --steps 20 --threads 1 --no-output --set record.precision=0"),
                     command_member(line, "hash"));
}

Test(cli_run, quiet_and_no_output_leave_nothing) {
    command_write("drop.yaml", DROP);
    CommandResult result = command_run(0, "topple run drop.yaml --quiet --no-output && ls -A");
    cr_assert_str_eq(result.out, "drop.yaml\n");
    cr_assert_str_empty(result.err);
}

Test(cli_run, the_profile_lists_the_stages) {
    command_write("drop.yaml", DROP);
    assert_has(command_run(0, "topple run drop.yaml --profile").out, "narrow phase");
    assert_has(command_member(command_run(0, "topple run drop.yaml --profile --json").out, "profile"),
               "narrow_phase");
}

Test(cli_run, info_tells_what_a_cloth_of_each_model_costs) {
    command_write("mixed.yaml", MIXED);
    const char *fabrics = command_member(command_run(0, "topple info mixed.yaml --json").out, "fabrics");
    assert_has(fabrics, "\"first_cloth\":\"flag\",\"cloths\":1,\"particles\":25");
    assert_has(command_run(0, "topple info mixed.yaml").out, "substep");
    command_write("links.yaml",
                  "steps: 1\ncloth: [{name: flag, model: links, grid: {size: [1, 1], cells: [4, 4]}}]\n");
    assert_has(command_run(0, "topple info links.yaml").out, "shearing");
}

Test(cli_run, bodies_that_start_inside_each_other_are_named) {
    command_write("heap.yaml", DROP "  - {name: twin, sphere: {radius: 0.5}, position: [0.25, 1, 0]}\n");
    assert_has(command_run(0, "topple run heap.yaml").err, "warning: 'ball' and 'twin' overlap by 0.75 m");
    command_write("heap.yaml", DROP "  - {name: twin, sphere: {radius: 0.5}, position: [0.1, 1, 0],\n"
                                    "     repeat: {count: [4, 1, 1], spacing: [0.1, 0, 0]}}\n");
    const char *err = command_run(0, "topple run heap.yaml").err;
    cr_assert_eq(command_count(err, "overlap by"), 3);
    assert_has(err, "10 pairs");
}

Test(cli_run, a_batch_goes_on_past_a_broken_scenario_and_mirrors_folders) {
    command_write("all/a/drop.yaml", DROP);
    command_write("all/b/bad.yaml", "steps: [\n");
    command_write("all/b/drop.YML", DROP);
    command_write("all/part.yaml", "materials: [{name: wood}]\n");
    assert_has(command_run(2, "topple run all -o out/deep").out, "3 runs, 1 failed, 1 fragment skipped");
    cr_assert_str_eq(command_run(0, "find out -type f | sort").out,
                     "out/deep/a/drop.traj\nout/deep/b/drop.traj\n");
    assert_has(command_run(2, "topple run all/a/drop.yaml all/b/drop.YML").err, "both write drop.traj");
}

Test(cli_run, a_sweep_is_a_product_and_its_manifest_tells_the_truth) {
    command_write("drop.yaml", DROP "expect: [{target: ball, below: 0.6}]\n");
    command_run(1, "topple run drop.yaml --sweep 'gravity=[0,-9,0],[0,0,0]' --sweep rate=30,40,50 -j 3 -o out");
    const char *manifest = command_read("out/manifest.csv");
    assert_has(manifest, "scenario,gravity,rate,result,hash,");
    cr_assert_eq(command_count(manifest, ",ok,"), 3);
    cr_assert_eq(command_count(manifest, ",expectation_failed,"), 3);
    const char *hash = run_hash("drop.yaml --set 'gravity=[0,-9,0]' --set rate=40");
    assert_has(manifest, command_format("]\",40,ok,%s,40,0,", hash));
    command_run(0, "topple diff drop.traj out/drop-2.traj");
}

Test(cli_run, a_negative_value_stays_a_number_in_the_manifest) {
    command_write("drop.yaml", DROP);
    command_run(0, "topple run drop.yaml --sweep dynamic.ball.gravity_scale=-1.5 --no-output --manifest m.csv");
    assert_has(command_read("m.csv"), "drop.yaml,-1.5,ok,");
}

Test(cli_run, shards_share_a_sweep_without_gaps_or_repeats) {
    command_write("drop.yaml", DROP);
    const char *sweep = "topple run drop.yaml --sweep rate=10,20,30,40,50 -q";
    command_run(0, "%s -o whole && for i in 1 2 3; do %s -o parts --shard $i/3 || exit; done", sweep, sweep);
    cr_assert_str_eq(command_run(0, "tail -qn +2 parts/manifest-?-of-3.csv | cut -d, -f1-4 | sort").out,
                     command_run(0, "tail -n +2 whole/manifest.csv | cut -d, -f1-4").out);
    cr_assert_str_eq(command_run(0, "ls parts/*.traj | wc -l").out, "5\n");
}

Test(cli_run, slurm_gives_the_shard) {
    command_write("drop.yaml", DROP);
    // As from --array=10,15,20.
    const char *array =
        "SLURM_ARRAY_TASK_MIN=10 SLURM_ARRAY_TASK_MAX=20 SLURM_ARRAY_TASK_STEP=1 SLURM_ARRAY_TASK_ID=15";
    const char *sweep = "topple run drop.yaml --sweep seed=1,2,3,4,5 --no-output --json --shard auto --jobs 2";
    const char *out = command_run(0, "%s SLURM_ARRAY_TASK_COUNT=3 %s", array, sweep).out;
    cr_assert_eq(command_count(out, "\n"), 2);
    assert_has(out, "{\"seed\":\"2\"}");
    assert_has(out, "{\"seed\":\"5\"}");
    assert_has(command_run(2, "%s SLURM_ARRAY_TASK_COUNT=4 %s", array, sweep).err, "evenly spaced");
}

static const char *threads_with(const char *before, const char *flags) {
    command_write("drop.yaml", DROP);
    return command_member(
        command_run(0, "%s topple run drop.yaml --sweep seed=1,2,3 --steps 1 --no-output --json %s", before,
                    flags)
            .out,
        "threads");
}

Test(cli_run, slurm_can_only_lower_the_processors) {
    cr_assert_str_eq(threads_with("SLURM_CPUS_PER_TASK=1 SLURM_CPUS_ON_NODE=64", ""), "1");
    cr_assert_str_eq(threads_with("SLURM_CPUS_ON_NODE=1000", ""), threads_with("", ""));
    const char *pinned = "SLURM_CPUS_PER_TASK=64 taskset -c $(taskset -pc $$ | grep -o '[0-9]*$')";
    cr_assert_str_eq(threads_with(pinned, ""), "1");
}

Test(cli_run, the_quota_of_its_group_or_of_one_above_limits_the_threads) {
    require_own_mounts();
    command_write("drop.yaml", DROP);
    command_write("groups", "3:cpuset:/other\n2:cpu,cpuacct:/job/step\n0::/job/step\n");
    command_write("unlimited/job/cpu.max", "max 100000\n");
    command_write("unlimited/cpu/other/cpu.cfs_quota_us", "100000\n");
    command_write("unlimited/cpu/other/cpu.cfs_period_us", "100000\n");
    command_write("root/cpu.max", "50000 100000\n");
    command_write("above/job/cpu.max", "50000 100000\n");
    command_write("above/job/step/cpu.max", "max 100000\n");
    command_write("first/cpu/job/step/cpu.cfs_quota_us", "100000\n");
    command_write("first/cpu/job/step/cpu.cfs_period_us", "100000\n");
    const char *all = command_run(0, "env -u OMP_NUM_THREADS -u OMP_THREAD_LIMIT nproc | tr -d '\\n'").out;
    const char *const cases[][2] = {{"unlimited", all}, {"root", "1"}, {"above", "1"}, {"first", "1"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        CommandResult result =
            command_run(0,
                        WITH_OWN_MOUNTS("mount --bind %s /sys/fs/cgroup; mount --bind groups /proc/$$/cgroup; "
                                        "exec topple run drop.yaml --json"),
                        cases[i][0]);
        cr_assert_str_eq(command_member(result.out, "threads"), cases[i][1]);
    }
}

Test(cli_run, jobs_and_threads_share_the_processors) {
    long all = strtol(threads_with("", ""), NULL, 10);
    cr_assert_eq(strtol(threads_with("", "--jobs 2"), NULL, 10), all > 2 ? all / 2 : 1);
    cr_assert_eq(strtol(threads_with("", "--jobs 9"), NULL, 10), all > 3 ? all / 3 : 1);
    cr_assert_str_eq(threads_with("", "--jobs 2 --threads 5"), "5");
}

Test(cli_run, the_last_step_has_a_name_wherever_steps_are_picked) {
    command_write("drop.yaml", DROP);
    command_run(0, "topple run drop.yaml && topple dump drop.traj --steps 40 > end && topple dump drop.traj "
                   "--steps last | cmp - end");
    cr_assert_eq(command_count(command_run(0, "topple dump drop.traj --steps 30:last:5").out, ",ball,"), 3);
    command_run(0, "topple export drop.traj --steps 40 -o a.obj && topple export drop.traj --steps last -o "
                   "b.obj && cmp a.obj b.obj");
    command_run(0, "topple render drop.traj --size 64 -o a.png && topple render drop.traj --size 64 --steps "
                   "last -o b.png && cmp a.png b.png");
}

Test(cli_run, diff_is_exact_unless_given_a_tolerance) {
    command_write("drop.yaml", DROP);
    command_run(0, "topple run drop.yaml -o a.traj && topple run drop.yaml -o b.traj "
                   "--set 'dynamic.ball.position=[0.01,1,0]' --set 'dynamic.ball.rotation=[0,5,0]'");
    assert_has(command_run(0, "topple diff a.traj a.traj").out, "are the same");
    assert_has(command_run(1, "topple diff a.traj b.traj").out, "ball");
    command_run(1, "topple diff a.traj b.traj --tolerance 0.02");
    command_run(1, "topple diff a.traj b.traj --tolerance 0.005 --angle-tolerance 6");
    command_run(0, "topple diff a.traj b.traj --tolerance 0.02 --angle-tolerance 6");
}

Test(cli_run, no_report_is_written_over_a_scenario) {
    command_write("a.yaml", DROP);
    command_write("b.yaml", DROP);
    command_run(2, "topple run --manifest a.yaml b.yaml");
    command_run(2, "topple check --junit a.yaml b.yaml");
    command_run(0, "cmp a.yaml b.yaml");
}

Test(cli_run, more_steps_reach_later_times) {
    command_write("late.yaml", "steps: 3\ngravity: [0, 0, 0]\ndynamic: [{name: b, sphere: {radius: 1}}]\n"
                               "timeline: [{at: 0.2, target: b, velocity: [6, 0, 0]}]\n"
                               "expect: [{target: b, at: 0.4, position: [1.2, 0, 0], within: 0.01}]");
    command_run(2, "topple run late.yaml");
    cr_assert_str_eq(command_run(0, "topple run late.yaml --steps 30").err, "");
}

Test(cli_run, a_printed_scenario_has_no_new_warnings) {
    command_write("lift.yaml", "steps: 1\nkinematic: [{sphere: {radius: 1}}]");
    cr_assert_str_eq(
        command_run(0, "topple validate --print lift.yaml > whole.yaml && topple run whole.yaml").err, "");
}

Test(cli_run, an_override_reaches_into_what_is_off_however_that_is_spelt) {
    command_write("cloth.yaml",
                  "steps: 1\ncloth: [{name: s, grid: {size: [1, 1], cells: [2, 2]}, self_collision: Off}]");
    command_run(0, "topple run cloth.yaml --set cloth.s.self_collision.distance=0.1");
}
