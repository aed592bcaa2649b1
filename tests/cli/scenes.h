// Small scenarios that the tests of the command line share.
#pragma once

#include "tests/support/command.h"

// Five lines. The ball comes to rest on the ground within them.
#define DROP                                                                                                   \
    "steps: 40\n"                                                                                              \
    "static:\n"                                                                                                \
    "  - {name: ground, plane: {}}\n"                                                                          \
    "dynamic:\n"                                                                                               \
    "  - {name: ball, sphere: {radius: 0.5}, position: [0, 1, 0]}\n"

// Something of every kind of state, over several chunks of a dump.
#define MIXED                                                                                                  \
    "steps: 200\n"                                                                                             \
    "record: {events: true, joints: true}\n"                                                                   \
    "static: [{name: ground, plane: {}}]\n"                                                                    \
    "dynamic:\n"                                                                                               \
    "  - {name: crate, box: {size: [1, 1, 1]}, position: [0, 1, 0], rotation: [20, 0, 30],\n"                  \
    "     repeat: {count: [1, 3, 1], spacing: [0, 2, 0]}}\n"                                                   \
    "  - {name: bob, sphere: {radius: 0.2}, position: [9, 3, 0]}\n"                                            \
    "joints: [{name: pivot, bodies: [world, bob], anchor: [8, 3, 0], revolute: {axis: [0, 0, 1]}}]\n"          \
    "cloth: [{name: flag, grid: {size: [1, 1], cells: [4, 4]}, position: [-9, 2, 0], pins: [{edge: left}]}]\n" \
    "measure: [{name: load, target: pivot, of: force, over: mean}, {name: knots, target: flag, of: "           \
    "crossings}]\n"                                                                                            \
    "wind: {velocity: [3, 0, 1]}\n"

// The program of mk/faults.mk, to be followed by its arguments. Its format takes a kind of fault and a count.
#define FAULTY "TOPPLE_FAULT=%s:%d \"$TOPPLE-faulty\" "

// Runs a script, which may hold no single quote, with mounts of its own.
#define WITH_OWN_MOUNTS(script) "unshare --map-root-user --mount sh -ec '" script "'"

static inline void require_own_mounts(void) {
    if (command_try(WITH_OWN_MOUNTS("mount -t tmpfs none .")).status) cr_skip_test("nothing can be mounted");
}

static inline const char *run_hash(const char *arguments) {
    return command_member(command_run(0, "topple run --json %s", arguments).out, "hash");
}

static inline void edit_file(const char *path, const char *sed_script) {
    command_run(0, "sed -i '%s' '%s'", sed_script, path);
}
