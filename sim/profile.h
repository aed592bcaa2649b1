// The wall time that each stage of a step has taken so far.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "sim/base/clock.h"

typedef enum Stage {
    STAGE_TIMELINE,
    STAGE_BROAD_PHASE,
    STAGE_NARROW_PHASE,
    STAGE_ISLANDS,
    STAGE_SOLVER,
    STAGE_CLOTH,
    STAGE_REPORT,
    STAGE_COUNT
} Stage;

// The solver's work on the islands that one body was the first of.
typedef struct IslandCost {
    double work; // in sweeps over one constraint or body
    uint32_t body;
    uint32_t most_bodies;
    float highest_rate; // substeps a second
    bool direct;        // the direct solver has had a part in it
} IslandCost;

typedef struct Profile {
    double seconds[STAGE_COUNT];
    double mark; // when the stage now running began
} Profile;

static inline const char *profile_stage_name(Stage stage) {
    static const char *const names[STAGE_COUNT] = {"timeline", "broad phase", "narrow phase", "islands",
                                                   "solver",   "cloth",       "report"};
    return names[stage];
}

static inline void profile_end_stage(Profile *profile, Stage stage) {
    double now = clock_seconds();
    profile->seconds[stage] += now - profile->mark;
    profile->mark = now;
}
