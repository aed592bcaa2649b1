// What `run` says of each run: for people, or as a line of JSON.
#pragma once

#include "cli/batch/batch.h"
#include "cli/batch/simulate.h"
#include "cli/batch/sweep.h"

typedef struct RunSummary {
    const char *scenario, *output; // the output is NULL when no dump was written
    const Sweep *sweep;
    size_t combination;
    const Batch *batch;
    Outcome *outcome;
} RunSummary;

// The scenario, and its swept values if it has any.
void summary_print_title(FILE *stream, const RunSummary *summary);
void summary_print(FILE *stream, const RunSummary *summary);
void summary_print_profile(FILE *stream, const Outcome *outcome);
void summary_add_json(Text *text, const RunSummary *summary, bool with_profile);
// "ok", "failed" and so on.
const char *summary_result_name(const Outcome *outcome);
