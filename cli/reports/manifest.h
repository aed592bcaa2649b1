// The manifest: a CSV table with a row for each run of a batch.
//
// The measures come last, after a column that has their units with a semicolon between each two.
#pragma once

#include "cli/reports/summary.h"

#define MANIFEST_UNITS "units"
#define MANIFEST_SWEPT_UNITS "swept_units"
// Those that a run has read, so that no plot replaces one.
#define MANIFEST_IMAGES "images"
// Goes before the name of a measure that another column has.
#define MANIFEST_MEASURE_PREFIX "measure."

// Starts zeroed. Runs may differ in their measures, so the columns are known only at the end.
typedef struct Manifest {
    Text rows;
    ARRAY(struct ManifestRow) ends;
    MeasureResults columns;
} Manifest;

void manifest_add_run(Manifest *manifest, const RunSummary *summary);
void manifest_write(const Manifest *manifest, const Sweep *sweep, Text *text);
void manifest_free(Manifest *manifest);
