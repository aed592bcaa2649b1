// Holds a run's measures to those of its golden.
#pragma once

#include "formats/trajectory/compare.h"

// Adds a line for each of the `own` measures that strays from the one that is `kept`, and says whether any
// does.
//
// One with a tolerance is always held to it. Where measures are all that is compared, one with neither a
// tolerance nor bounds must be the same, and none may be missing from either side. Where every bit of every
// step is, so must each that both sides have.
bool compare_measures(const MeasureResults *kept, const MeasureResults *own, const CompareOptions *options,
                      Text *report);
