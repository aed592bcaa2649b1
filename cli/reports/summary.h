// What `run` says of each run: for people, as a line of JSON, or as a row of the manifest.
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

void summary_add_manifest_head(Text *text, const Sweep *sweep);
void summary_add_manifest_row(Text *text, const RunSummary *summary);
