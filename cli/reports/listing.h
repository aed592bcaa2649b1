// A suite's results on the console, for people or in the Test Anything Protocol.
#pragma once

#include "cli/batch/suite.h"

void listing_print_case(const Suite *suite, Case *item);
// The causes of the failures, and the closing count. `passed` is the word for CASE_PASSED.
Status listing_print_end(const Suite *suite, const char *passed);

void listing_print_tap_plan(const Suite *suite);
void listing_print_tap_case(const Suite *suite, Case *item);
void listing_print_tap_end(const Suite *suite);

// The word for a result: "ok", "FAIL" and so on.
const char *listing_label(CaseResult result);
// "3 passed, 1 failed", in a buffer that is long enough for any count.
typedef struct Tally {
    char text[CASE_RESULT_COUNT * 48];
} Tally;

Tally listing_tally(const Suite *suite, const char *passed);
