// Draws curves in panels, one above the other, that share their horizontal axis.
#pragma once

#include "sim/base/error.h"
#include "sim/base/memory.h"

// Larger numbers are left out, so that no range overflows.
#define CHART_LIMIT_NUMBER 1e100

// A curve has a gap where either is NaN.
typedef struct ChartPoint {
    double x, y;
} ChartPoint;

typedef struct ChartCurve {
    const char *quantity, *unit; // those that share both share a panel
    const char *name;            // for the legend; those that share it share a colour
    ARRAY(ChartPoint) points;
} ChartCurve;

// Starts zeroed.
typedef struct Chart {
    const char *title, *x_quantity, *x_unit;
    ARRAY(const char *) categories; // if there are any, x is an index into them
    bool logarithmic;               // along x
    bool marked;                    // each point gets a dot
    ARRAY(ChartCurve) curves;
    Arena arena; // for its text
} Chart;

void chart_free(Chart *chart);
// As SVG or PNG, by the path's ending. A height of 0 suits the panels. ERROR_INPUT if it has no point at all,
// or no room.
bool chart_save(const Chart *chart, const char *path, uint32_t width, uint32_t height, Error *error);
