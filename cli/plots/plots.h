// Makes a chart of dumps, or of manifests.
#pragma once

#include "cli/command.h"
#include "formats/picture/chart.h"
#include "formats/row_columns.h"

// More curves than this in a panel hide each other.
enum { PLOT_MOST_NAMES = 40 };

typedef struct PlotWish {
    Operands files;
    const char *output;
    const char *x;  // NULL for the usual column
    TextArray y;    // none for the usual ones
    RowTable table; // ROW_TABLE_COUNT unless it is given
    const char *steps;
    TextArray only;
} PlotWish;

// Both print their own warnings, and refuse an output that is an input of the runs.
bool plot_dumps(Chart *chart, const PlotWish *wish, Error *error);
bool plot_manifests(Chart *chart, const PlotWish *wish, Error *error);
