// How much a scenario may ask for. Each limit is far above real use, and is stated in topple-scenario(5).
#pragma once

// A fuzzer learns nothing from scenes that are merely large.
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
enum { LIMIT_THOUSAND = 2 };
#else
enum { LIMIT_THOUSAND = 1000 };
#endif

enum {
    LIMIT_SCENARIO_BYTES = 64 << 20,                // of one YAML file
    LIMIT_NESTING = 64,                             // libyaml's time grows with the square of the depth
    LIMIT_REPEATED_VALUES = 16000 * LIMIT_THOUSAND, // that aliases, and files named again, stand for
    LIMIT_FILE_DEPTH = 24,                          // of files that include files
    LIMIT_NAME_BYTES = 255,
    LIMIT_ALL_NAME_BYTES = 256 << 20,
    LIMIT_OBJECTS = 2000 * LIMIT_THOUSAND, // each of bodies, joints, kit instances and actions
    LIMIT_PARTS = 8000 * LIMIT_THOUSAND,
    LIMIT_CLOTHS = 100 * LIMIT_THOUSAND,
    LIMIT_PARTICLES = 20000 * LIMIT_THOUSAND,
    LIMIT_COPIED_ITEMS = 16000 * LIMIT_THOUSAND, // path keys, rows, pins and colliders, over all copies
    LIMIT_GLOB_TRIES = 100000 * LIMIT_THOUSAND,  // names that globs are compared with
    LIMIT_FACE_PAIRS = 200000 * LIMIT_THOUSAND,  // that are tried for glue in one kit
    LIMIT_BONES = 65535,                         // of a character, as glTF numbers them in 16 bits
    LIMIT_STEPS = 2000000000,
    LIMIT_DIAGNOSTICS = 50, // of each of errors and warnings; a last one says that there are more
};
