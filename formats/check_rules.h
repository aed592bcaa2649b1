// What a scenario says of how it is held to its golden.
#pragma once

#include "sim/base/memory.h"

// Each is negative unless it is given.
typedef struct Tolerance {
    double metres, degrees, load_share;
} Tolerance;

#define TOLERANCE_NONE                                                                                         \
    { -1, -1, -1 }

// Zeroed, it leaves nothing out.
typedef struct CompareScope {
    bool only_measures;
    bool ends_early;
    uint32_t last_step;         // that counts, if it does
    const char *const *ignored; // globs of bodies, cloths and joints
    size_t ignored_count;
} CompareScope;

static inline bool compare_scope_has_step(const CompareScope *scope, uint32_t step) {
    return !scope->ends_early || step <= scope->last_step;
}

typedef struct CheckRules {
    Tolerance tolerance;
    CompareScope scope;
} CheckRules;
