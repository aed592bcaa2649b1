#include "tests/devices/device.h"

COMMAND_SUITE(device_bits);

// `check` warns when it falls back on the CPU.
static void check_goldens(int items) {
    CommandResult result = command_run(0,
                                       "cd \"$ROOT\" && topple check scenarios/regression/fabric_*.yaml"
                                       " --jobs 1 --work-group %d" ON_DEVICE,
                                       items);
    assert_lacks(result.err, "device");
    assert_lacks(result.out, "device");
    assert_stayed_on_device(command_run(
        0, "topple run " REGRESSION "fabric_garment.yaml --no-output --json --work-group %d" ON_DEVICE, items));
}

Test(device_bits, the_goldens_match_with_the_smallest_work_groups) { check_goldens(16); }
Test(device_bits, the_goldens_match_with_the_largest_work_groups) { check_goldens(256); }

// Several chunks to a sheet, and more pairs than the lists first have room for.
Test(device_bits, a_heap_whose_lists_outgrow_their_room_loses_no_contact) {
    command_write("heap.yaml", "steps: 2\nstatic: [{plane: {}}]\n"
                               "cloth: [{grid: {size: [0.4, 0.4], cells: [40, 40]}, rotation: [-90, 0, 0],\n"
                               "         position: [0, 0.002, 0], velocity: [0, -0.2, 0],\n"
                               "         repeat: {count: [1, 4, 1], spacing: [0, 0.003, 0]}}]\n");
    CommandResult result = command_run(0, "topple run heap.yaml --no-output --json --profile" ON_DEVICE);
    assert_stayed_on_device(result);
    cr_assert_str_eq(command_member(result.out, "hash"), run_hash("heap.yaml --device cpu"));
    const char *kernels = command_member(command_member(result.out, "device"), "kernels");
    cr_assert_gt(strtod(command_member(command_member(kernels, "contact_seek"), "seconds"), NULL), 0);
}

Test(device_bits, limits_and_damping_pull_on_their_body_alike) {
    command_write("tied.yaml",
                  "steps: 4\ndynamic: [{name: ball, sphere: {radius: 0.04}, angular_velocity: [0, 200, 0]}]\n"
                  "cloth: [{grid: {size: [0.3, 0.3], cells: [4, 4]}, position: [0.2, 0, 0], attach: ball,\n"
                  "         damping: [0.2, 0.3, 0.5], max_distance: 0.01, backstop: {radius: 0.2}}]\n");
    CommandResult result = command_run(0, "topple run tied.yaml --no-output --json" ON_DEVICE);
    assert_stayed_on_device(result);
    cr_assert_str_eq(command_member(result.out, "hash"), run_hash("tied.yaml --device cpu"));
}

Test(device_bits, a_checkpoint_of_either_resumes_on_the_other) {
    const char *ways[] = {" --device cpu ", ON_DEVICE};
    const char *run = "run " REGRESSION "fabric_contact.yaml --json --checkpoint-every 3 -o part.traj";
    const char *hash = run_hash(REGRESSION "fabric_contact.yaml --device cpu --no-output");
    for (int first = 0; first < 2; first++) {
        for (int write = 1; !command_exists("part.traj.checkpoint"); write++)
            command_run(128 + 9, FAULTY "%s%s", "renamed", write, run, ways[first]);
        CommandResult result = command_run(0, "\"$TOPPLE-faulty\" %s%s--resume", run, ways[!first]);
        cr_assert_gt(strtol(command_member(result.out, "resumed_at"), NULL, 10), 0);
        cr_assert_str_eq(command_member(result.out, "hash"), hash);
        if (!first) assert_stayed_on_device(result);
        command_run(0, "rm part.traj*");
    }
}

Test(device_bits, the_version_lists_a_name_that_chooses_the_device) {
    command_write("mixed.yaml", MIXED);
    CommandResult result = command_run(0, "topple run mixed.yaml --steps 3 --json" ON_DEVICE);
    const char *name = command_member(command_member(result.out, "device"), "name");
    assert_has(command_run(0, "topple --version").out, name);
    assert_has(command_run(0, "topple run mixed.yaml --steps 3 --profile --device '%s'", name).out,
               "fabric_move");
    assert_has(command_run(2, "topple run mixed.yaml --device abacus").err, name);
    assert_has(command_run(0, "topple run mixed.yaml --steps 3 --json").out, "\"device\":null");
}
