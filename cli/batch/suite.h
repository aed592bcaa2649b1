// A suite: scenarios paired with their goldens. `check` and `bless` both run it, and differ in what they make
// of each new dump.
#pragma once

#include "cli/batch/batch.h"
#include "cli/batch/simulate.h"
#include "cli/batch/sources.h"
#include "cli/batch/tolerance.h"

// The first member of both commands' options.
typedef struct SuiteOptions {
    BatchOptions batch;
    const char *golden;
    Tolerance tolerance;
} SuiteOptions;

// clang-format off
#define SUITE_FLAGS \
    {"golden", FLAG_PATH, offsetof(SuiteOptions, golden), "DIR", \
     .help = "the folder of goldens (default: golden, beside scenarios)"}, \
    TOLERANCE_FLAGS(offsetof(SuiteOptions, tolerance)), \
    BATCH_FLAGS("one for each processor")
// clang-format on

typedef enum CaseResult {
    CASE_NOT_RUN,
    CASE_PASSED,
    CASE_WRITTEN, // by bless
    CASE_SKIPPED, // a fragment
    CASE_FAILED,  // it ran, and the result is not the one wanted
    CASE_ERROR,   // it could not be run or compared
    CASE_RESULT_COUNT,
} CaseResult;

typedef struct Case {
    const char *path, *golden;
    bool in_folder;
    const char *rival; // an earlier scenario with the same golden, or NULL
    size_t number;     // among all shards, from 1

    CaseResult result;
    const char *reason; // a fixed phrase, or NULL
    Outcome outcome;    // its status is the case's
    Text details;       // lines on how it differs, and what to do
    Text evidence;      // the name, without ending, of its files in the report; empty if it has none
    bool has_viewer;
    double seconds;
} Case;

typedef struct Suite Suite;

typedef struct SuiteHandlers {
    // For a scenario that ran to its end, and whose new dump is at `dump`. Called from many threads at once.
    void (*judge)(const Suite *suite, Case *item, const char *dump);
    // For every case, in order.
    void (*report)(const Suite *suite, Case *item);
} SuiteHandlers;

// Starts zeroed.
struct Suite {
    const SuiteOptions *options;
    SuiteHandlers handlers;
    Sources sources;
    Batch batch;
    Case *cases;       // batch.size of them
    TextArray orphans; // goldens with no scenario; only the first shard lists them
    size_t counts[CASE_RESULT_COUNT];
    double seconds;
    char *scratch; // the folder of the new dumps
};

// Call suite_free whatever it returns.
bool suite_plan(Suite *suite, const SuiteOptions *options, Operands operands, Error *error);
Status suite_run(Suite *suite, SuiteHandlers handlers);
void suite_free(Suite *suite);

// How a golden and a new dump, in that order, are compared.
CompareOptions suite_nearness(const Suite *suite);

bool case_has_golden(const Case *item);
// Call comparison_free whatever it returns.
bool case_compare(const Suite *suite, const Case *item, const char *dump, Comparison *comparison, Error *error);
void case_settle(Case *item, CaseResult result, const char *reason);
// Makes it a CASE_ERROR, and clears the error.
void case_fail(Case *item, const char *reason, Error *error);
