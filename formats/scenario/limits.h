// How much a scenario may ask for. Each limit is far above real use, and is stated in topple-scenario(5).
#pragma once

enum {
    LIMIT_SCENARIO_BYTES = 64 << 20, // of one YAML file
    LIMIT_NESTING = 64,              // libyaml's time grows with the square of the depth
    LIMIT_VALUES = 16000000,         // in all files, with aliases and kit files written out
    LIMIT_FILE_DEPTH = 24,           // of files that include files
    LIMIT_NAME_BYTES = 255,
    LIMIT_ALL_NAME_BYTES = 256 << 20,
    LIMIT_OBJECTS = 2000000, // each of bodies, joints and kit instances
    LIMIT_PARTS = 8000000,
    LIMIT_CLOTHS = 100000,
    LIMIT_PARTICLES = 20000000,
    LIMIT_COPIED_ITEMS = 16000000, // path keys, pins, colliders and drive actions, over all copies
    LIMIT_GLOB_TRIES = 100000000,  // names that globs are compared with
    LIMIT_STEPS = 2000000000,
    LIMIT_DIAGNOSTICS = 50, // of each of errors and warnings; a last one says that there are more
};
