#include "tests/devices/device.h"

COMMAND_SUITE(device_races);

// Its interpreter lacks an instruction that inlining makes. It gets the kernels as a GPU does.
#define OCLGRIND                                                                                               \
    "oclgrind --data-races --check-api --log found --build-options '-Dalways_inline=unused -cl-opt-disable "   \
    "-UON_GPU -DON_GPU=1' "

static CommandResult check_scene(const char *name) {
    const char *scene = command_format("\"$ROOT\"/tests/devices/%s.yaml --no-output --json", name);
    CommandResult result =
        command_run(0, OCLGRIND "topple run %s --device oclgrind --work-group 16 --profile", scene);
    cr_assert_str_empty(command_read("found"));
    assert_has(result.out, "\"failed\":false");
    cr_assert_str_eq(command_member(result.out, "hash"), run_hash(scene));
    return result;
}

Test(device_races, oclgrind_finds_none_between_the_work_groups_of_one_cloth) {
    assert_has(check_scene("strip").out, "sums_rank");
}

Test(device_races, oclgrind_finds_no_race_and_no_bad_access) {
    CommandResult result = check_scene("small");
    const char *kernels[] = {"contact_find_pinches", "contact_pose", "sums_rank", "fabric_load_seams",
                             "fabric_take_back"};
    for (size_t i = 0; i < sizeof kernels / sizeof *kernels; i++) assert_has(result.out, kernels[i]);
}
