// Puts what a run found into words, as lines of the form "PLACE: error: …" or "PLACE: warning: …".
#pragma once

#include "formats/measure.h"
#include "formats/trajectory/solver_log.h"
#include "sim/expect.h"

// What each failed expectation asked for and what happened. If the run is `whole`, it
// also warns of those whose time never came.
void explain_expectations(Text *messages, const Expectations *expectations, bool whole);
// Of a measure that is out of its bounds, or has no value.
void explain_measure(Text *messages, const MeasurePlan *plan, double value, bool failed);
// The target that failed an expectation first, and the step; or NULL.
const char *explain_first_failure(const Expectations *expectations, uint32_t *step);
// Names the deepest few, and counts the rest.
void explain_overlaps(Text *messages, const char *path, const Scene *scene, const OverlapArray *overlaps);
// One warning, if the tolerance was not met or energy was removed.
void explain_solver(Text *messages, const char *path, const Scene *scene, const SolverLog *log);
