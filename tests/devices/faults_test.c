#include "tests/devices/device.h"

COMMAND_SUITE(device_faults);

// Makes a spread of the calls fail, from the first to the last of a run; with a growth of 1, each of them.
static void fail_calls(const char *kind, const char *scenario, int growth) {
    const char *hash = run_hash(command_format("%s --device cpu -o clean.traj", scenario));
    int in_steps = 0;
    for (int call = 1;; call = growth > 1 ? call * growth : call + 1) {
        CommandResult result =
            command_run(0, FAULTY "run %s --json -o faulty.traj" ON_DEVICE, kind, call, scenario);
        cr_assert_str_eq(command_member(result.out, "hash"), hash, "%s %d changed the result", kind, call);
        command_run(0, "topple diff clean.traj faulty.traj");
        if (!strstr(result.err, "(fault)")) break;
        assert_has(result.err, "warning: the device");
        in_steps += strstr(result.err, "failed in step") && strstr(result.out, "\"failed\":true");
    }
    cr_assert_gt(in_steps, 1);
}

Test(device_faults, the_cpu_goes_on_after_a_failed_launch) {
    fail_calls("launch", REGRESSION "fabric_contact.yaml", 7);
}

Test(device_faults, the_cpu_goes_on_after_a_failed_read) {
    fail_calls("read", REGRESSION "fabric_garment.yaml", 3);
}

Test(device_faults, the_cpu_goes_on_from_a_stride_that_was_binding_zones) {
    fail_calls("contact_verify", "\"$ROOT\"/tests/devices/shot.yaml", 1);
}

Test(device_faults, a_device_that_stops_without_a_word_is_found_out) {
    fail_calls("dead", REGRESSION "fabric_garment.yaml", 5);
}

Test(device_faults, the_cpu_goes_on_when_the_device_is_out_of_memory) {
    fail_calls("write", REGRESSION "fabric_stack.yaml", 5);
    CommandResult result =
        command_run(0, FAULTY "run " REGRESSION "fabric_stack.yaml --no-output" ON_DEVICE, "buffer", 2);
    assert_has(result.err, "it ran out of memory");
}

Test(device_faults, a_device_that_rounds_in_its_own_way_is_not_used) {
    command_write("mixed.yaml", MIXED);
    CommandResult result = command_run(0, FAULTY "run mixed.yaml --json" ON_DEVICE, "sloppy", 1);
    assert_has(result.err, "its arithmetic is not exact");
    assert_has(result.out, "\"device\":null");
    cr_assert_str_eq(command_member(result.out, "hash"), run_hash("mixed.yaml --device cpu"));
}
