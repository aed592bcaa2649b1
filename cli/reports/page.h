// The folder of `check --report`: an index page, and the evidence of each failure.
#pragma once

#include "cli/batch/suite.h"
#include "formats/export/receipt.h"

// Starts zeroed but for the folder.
typedef struct Report {
    const char *folder, *index;
    Receipt receipt;
    Arena arena;
} Report;

// Makes the folder. Fails if it has an index.html of the user's.
bool page_open_report(Report *report, Error *error);
void page_free_report(Report *report);

// Keeps the new dump, and a page that plays it; over the golden as a ghost, if that is `comparable`.
bool page_keep_evidence(Report *report, const Suite *suite, Case *item, const char *dump, bool comparable,
                        Error *error);
// Also removes the evidence of earlier checks.
bool page_write_index(Report *report, const Suite *suite, Error *error);
