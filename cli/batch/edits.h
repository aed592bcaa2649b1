// Names what was edited between a scenario's golden and its new dump.
#pragma once

#include "cli/batch/suite.h"

// Adds a line for each value and file that differs, with paths from the current folder so that the same edit
// reads the same for every scenario. Both dumps were written as goldens.
bool edits_describe(Text *lines, const Suite *suite, const Case *item, const char *dump, Error *error);
