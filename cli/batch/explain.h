// Puts what a run found into words, as lines of the form "PLACE: error: …" or "PLACE: warning: …".
#pragma once

#include "formats/text.h"
#include "formats/trajectory/solver_log.h"
#include "sim/expect.h"

// What each failed expectation asked for and what happened. If the run is `whole`, it
// also warns of those whose time never came.
void explain_expectations(Text *messages, const Expectations *expectations, bool whole);
// Names the deepest few, and counts the rest.
void explain_overlaps(Text *messages, const char *path, const Scene *scene, const OverlapArray *overlaps);
// One warning, if the tolerance was not met or energy was removed.
void explain_solver(Text *messages, const char *path, const Scene *scene, const SolverLog *log);
