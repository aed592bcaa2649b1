// Reads manifests back into one table of runs, also after a spreadsheet has saved them.
#pragma once

#include "formats/scenario/scenario.h"

typedef enum RunColumnKind { RUN_COLUMN_OTHER, RUN_COLUMN_SWEPT, RUN_COLUMN_MEASURE } RunColumnKind;

typedef struct RunColumn {
    const char *title, *unit;
    RunColumnKind kind;
    TextArray cells; // one for each run; empty where its manifest has no such column
} RunColumn;

// Starts zeroed. Columns are matched by their titles. Numbers have a decimal point.
typedef struct RunTable {
    ARRAY(RunColumn) columns;
    size_t run_count;
    Arena arena;
} RunTable;

bool run_table_add_manifest(RunTable *table, const char *path, Error *error);
// NULL if there is none.
const RunColumn *run_table_find(const RunTable *table, const char *title);
// NaN unless the cell is a number.
double run_column_number(const RunColumn *column, size_t run);
void run_table_free(RunTable *table);
// Fails if any of the runs read that file.
bool run_table_spare_inputs(const RunTable *table, const char *output, Error *error);
