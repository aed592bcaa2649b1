// The solver's part in what `run` says of a run: its worst figures, and the islands that cost the most.
#pragma once

#include "cli/batch/simulate.h"

// Members of a JSON object, each with a comma before it.
void solver_summary_add_json(Text *text, const Outcome *outcome);
void solver_summary_add_json_islands(Text *text, const Hotspots *hotspots);

// Fields of the manifest, each with a comma before it.
void solver_summary_add_manifest_head(Text *text);
void solver_summary_add_manifest_row(Text *text, const SolverLog *log);

void solver_summary_print_islands(FILE *stream, const Hotspots *hotspots);
