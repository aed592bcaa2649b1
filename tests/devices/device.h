// These tests need a driver of OpenCL. TOPPLE_DEVICE names the device, as --device does.
#pragma once

#include "tests/cli/scenes.h"

#define ON_DEVICE " --device \"$TOPPLE_DEVICE\" "
#define REGRESSION "\"$ROOT\"/scenarios/regression/"

// That a device has solved the whole of a run, whose summary this is.
static inline void assert_stayed_on_device(CommandResult result) {
    const char *device = command_member(result.out, "device");
    assert_has(device, "\"failed\":false");
    cr_assert_gt(strtol(command_member(device, "launches"), NULL, 10), 100);
    assert_lacks(result.err, "device");
}
