// A suite: scenarios paired with their goldens. `check` and `bless` both run it, and differ in what they make
// of each new dump.
#pragma once

#include "cli/batch/batch.h"
#include "cli/batch/inclusions.h"
#include "cli/batch/simulate.h"
#include "cli/batch/sources.h"
#include "cli/batch/tolerance.h"

// The first member of both commands' options.
typedef struct SuiteOptions {
    BatchOptions batch;
    const char *golden;
    Tolerance tolerance;
    bool prune;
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
    CASE_STALE,   // a golden with no scenario
    CASE_REMOVED, // the same, pruned
    CASE_SKIPPED, // a fragment
    CASE_FAILED,  // it ran, and the result is not the one wanted
    CASE_ERROR,   // it could not be run or compared
    CASE_RESULT_COUNT,
} CaseResult;

typedef struct Case {
    const char *path, *golden; // the same for a golden with no scenario
    const char *root;          // see GoldenPlace
    bool in_folder;
    const char *rival; // an earlier scenario with the same golden, or NULL
    size_t number;     // among all shards, from 1

    CaseResult result;
    const char *reason; // a fixed phrase, or NULL
    Outcome outcome;    // its status is the case's
    Text gist;          // a phrase on how it differs
    Text cause;         // lines on why, which other cases may share
    bool acceptable;    // bless would make this run its golden
    Text details;       // lines on all that, and what to do
    Text evidence;      // the name, without ending, of its files in the report; empty if it has none
    bool has_viewer;
    MeasureResults golden_measures; // once check has read them
    double seconds;
} Case;

typedef struct Suite Suite;

typedef struct SuiteHandlers {
    // For a scenario that ran to its end, and whose new dump is at `dump`. Called from many threads at once.
    void (*judge)(const Suite *suite, Case *item, const char *dump);
    // For every case, in order.
    void (*report)(const Suite *suite, Case *item);
    Status stale_status; // of a golden with no scenario
} SuiteHandlers;

// Starts zeroed.
struct Suite {
    const SuiteOptions *options;
    SuiteHandlers handlers;
    Sources sources;
    Batch batch;
    // This shard's scenarios and, in the first shard, then the goldens with none.
    ARRAY(Case) cases;
    Inclusions *inclusions;
    size_t counts[CASE_RESULT_COUNT];
    double seconds;
    char *scratch; // the folder of the new dumps
};

// Call suite_free whatever it returns.
bool suite_plan(Suite *suite, const SuiteOptions *options, Operands operands, Error *error);
Status suite_run(Suite *suite, SuiteHandlers handlers);
void suite_free(Suite *suite);

// How a golden and a new dump, in that order, are compared. What the scenario says comes before the flags.
CompareOptions case_nearness(const Suite *suite, const Case *item);

bool case_has_golden(const Case *item);
// Another scenario that its golden was written for, in the arena. NULL if there is none, or with the error set.
const char *case_other_owner(const Suite *suite, const Case *item, Arena *arena, Error *error);
// Adds the command that blesses those of the cases which it can, a line for each --golden that they need.
void cases_add_bless_command(Text *text, const Suite *suite, const Case *const *items, size_t count);
// Call comparison_free whatever it returns.
bool case_compare(const Suite *suite, const Case *item, const char *dump, Comparison *comparison, Error *error);
void case_settle(Case *item, CaseResult result, const char *reason);
// Makes it a CASE_ERROR, and clears the error.
void case_fail(Case *item, const char *reason, Error *error);
