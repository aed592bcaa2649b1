// Puts what the loader found into words.
#pragma once

#include "cli/console/print.h"

// Adds "FILE:LINE:COLUMN: error: …" for each diagnostic, with its line and a mark under the column, and returns
// the status for what the loader returned.
Status diagnostics_describe(Text *messages, const Scenario *scenario, ErrorKind loaded, const char *path);
// The same, straight to standard error.
Status diagnostics_print(const Scenario *scenario, ErrorKind loaded, const char *path);
