// Takes one scenario file through its steps to a dump. It prints nothing, so many can go at once.
#pragma once

#include "cli/batch/controller.h"
#include "cli/batch/devices.h"
#include "cli/batch/hotspots.h"
#include "cli/console/print.h"
#include "cli/console/progress.h"
#include "formats/scenario/limits.h"

typedef struct Simulation {
    const char *path;
    ScenarioOptions loading;
    const uint32_t *steps; // in place of the scenario's, unless NULL
    Isa isa;
    DeviceWish device;
    uint32_t threads;
    ControlOptions control; // rules out checkpoints
    const char *output;     // NULL for no dump
    const char *owner;      // makes the dump a golden: the way to the scenario from where it will lie
    bool keep_partial;      // of a run that does not reach its end
    uint32_t checkpoint_every;
    bool resume;
    bool in_batch; // its checkpoint then outlasts it, for the caller to delete
    bool wants_hotspots, times_kernels;
} Simulation;

// Starts zeroed.
typedef struct Outcome {
    Status status;         // STATUS_DIFFERENT for a failed expectation
    bool fragment;         // nothing was run
    bool has_expectations; // even as a fragment
    bool finished;         // it reached its last step, and its dump is in place
    bool interrupted;
    uint32_t first_step, last_step; // the first is 0 unless it resumed
    size_t bodies, joints, cloths, particles;
    size_t expectations, met_expectations, failed_expectations; // the time of some may never have come
    uint32_t failed_step;                                       // of the first of them to fail
    char failed_target[LIMIT_NAME_BYTES + 1];                   // or empty
    double rate;
    uint64_t hash, bytes;
    double step_seconds, total_seconds;
    double serial_seconds; // of the steps, while only one thread had work
    Profile profile;
    DeviceRecord device;
    SolverLog solver;         // of all its steps, those before it resumed too
    Hotspots hotspots;        // if they are wanted
    MeasureResults measures;  // with no values unless it reached its last step
    CheckRules check;         // for a golden
    Text swept_units, images; // as a manifest has them
    Text messages;            // errors and warnings
    Arena arena;
} Outcome;

void simulate(const Simulation *simulation, Progress *progress, Outcome *outcome);
// Its numbers stay.
void outcome_free(Outcome *outcome);
// Adds a failure of the scenario at `path` to its outcome, and clears the error.
void outcome_fail(Outcome *outcome, const char *path, Error *error);
