#include "tests/devices/device.h"

COMMAND_SUITE(device_races);

// Its interpreter lacks an instruction that inlining makes.
#define OCLGRIND                                                                                               \
    "oclgrind --data-races --check-api --log found --build-options '-Dalways_inline=unused -cl-opt-disable' "

Test(device_races, oclgrind_finds_no_race_and_no_bad_access) {
    const char *scene = "\"$ROOT\"/tests/devices/small.yaml --no-output --json";
    CommandResult result =
        command_run(0, OCLGRIND "topple run %s --device oclgrind --work-group 16 --profile", scene);
    cr_assert_str_empty(command_read("found"));
    assert_stayed_on_device(result);
    cr_assert_str_eq(command_member(result.out, "hash"), run_hash(scene));
    const char *kernels[] = {"contact_find_pinches", "contact_pose", "sums_rank", "fabric_load_seams"};
    for (size_t i = 0; i < sizeof kernels / sizeof *kernels; i++) assert_has(result.out, kernels[i]);
}
