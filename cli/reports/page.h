// The folder of `check --report`: an index page, and the evidence of each failure.
#pragma once

#include "cli/batch/suite.h"

// Keeps the new dump, and a page that plays it; over the golden as a ghost, if that is `comparable`.
bool page_keep_evidence(const Suite *suite, Case *item, const char *folder, const char *dump, bool comparable,
                        Error *error);
bool page_write_index(const Suite *suite, const char *folder, Error *error);
