// How far two runs are apart over time, for the page that shows both.
#pragma once

#include "formats/trajectory/compare.h"

// Starts zeroed.
typedef struct Difference {
    Comparison comparison;
    uint32_t span;          // steps to a point of the plot
    ARRAY(Deviation) worst; // the largest distance and angle in each span that has any
    bool failed;
} Difference;

// `steps` is the length of the runs. Call difference_free whatever it returns.
bool difference_measure(Difference *difference, const char *first, const char *second, CompareOptions options,
                        uint32_t steps, Error *error);
void difference_free(Difference *difference);

// The step at which the page opens, or NO_INDEX.
uint32_t difference_first_step(const Difference *difference);
// Appends a JSON object (DifferenceData in web/types.d.ts).
void difference_describe(const Difference *difference, Text *json);
