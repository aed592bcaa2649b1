// The range and the ticks of one axis of a chart.
#pragma once

#include "sim/base/memory.h"

// The ticks are at whole multiples of `step`. A logarithmic axis holds all three numbers as powers of ten.
typedef struct ChartAxis {
    double low, high, step;
    bool logarithmic;
} ChartAxis;

typedef struct Tick {
    double share; // of the way along the axis
    double value;
    char text[32];
} Tick;

// Around these values, with about so many ticks.
ChartAxis axis_fit(double low, double high, double ticks, bool logarithmic);
double axis_share(const ChartAxis *axis, double value);
// False past the last.
bool axis_tick(const ChartAxis *axis, uint32_t index, Tick *tick);
