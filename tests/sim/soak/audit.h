// Holds a scenario of random_scene.h to what every run must satisfy.
#pragma once

#include "sim/base/error.h"

// What a second run changes, beside its number of threads. None may change a bit of the result.
typedef enum Variation {
    VARY_ORDER,     // of the named entries
    VARY_STRANGER,  // an added body that touches nothing
    VARY_SNAPSHOT,  // saved half way, and restored into a new world
    VARY_RECORDING, // of events and contacts
    VARY_SAP,
    VARY_MBP,
    VARY_ABP,
    VARY_PORTABLE,
    VARIATIONS
} Variation;

// False, with the reason, unless the state stays finite, nothing goes through the floor, a passive scene gains
// no energy, and the second run agrees with the first.
bool audit_scenario(const char *yaml, Variation variation, Error *error);
