// topple check: runs scenarios and compares them with their goldens.
#include <string.h>

#include "cli/batch/paths.h"
#include "cli/reports/junit.h"
#include "cli/reports/listing.h"
#include "cli/reports/page.h"
#include "formats/file.h"

typedef struct CheckOptions {
    SuiteOptions suite;
    const char *junit, *report;
    bool tap;
} CheckOptions;

static void add_shell_word(Text *text, const char *word) {
    bool is_plain =
        !word[strspn(word, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/")];
    text_add(text, is_plain ? " " : " '");
    for (; *word; word++) {
        if (*word == '\'') text_add(text, "'\\'");
        text_add_char(text, *word);
    }
    if (!is_plain) text_add_char(text, '\'');
}

static void add_bless_command(const Suite *suite, Case *item) {
    Text *text = &item->details;
    const SuiteOptions *options = suite->options;
    text_add(text, "To accept this run: topple bless");
    if (options->golden) {
        text_add(text, " --golden");
        add_shell_word(text, options->golden);
    }
    for (size_t i = 0; i < options->batch.overrides.count; i++) {
        text_add(text, " --set");
        add_shell_word(text, options->batch.overrides.items[i]);
    }
    if (item->path[0] == '-') text_add(text, " --");
    add_shell_word(text, item->path);
    text_add_char(text, '\n');
}

static void add_cause(Text *text, const Comparison *comparison) {
    uint32_t before = comparison->files[0].physics_revision, now = comparison->files[1].physics_revision;
    bool input_changed = comparison->files[0].input_hash != comparison->files[1].input_hash;
    if (input_changed) text_add(text, "The scenario's input has changed since the golden was written.\n");
    if (before != now)
        text_format(text, "The physics revision has changed from %u to %u%s.\n", before, now,
                    input_changed ? "" : "; the scenario is the same");
    if (!input_changed && before == now)
        text_add(text, "Neither the scenario's input nor the physics revision has changed, so this build of "
                       "topple computes something else.\n");
}

// Returns whether the golden could be read.
static bool compare_with_golden(const Suite *suite, Case *item, const char *dump) {
    if (!case_has_golden(item)) {
        case_settle(item, CASE_FAILED, "it has no golden");
        text_format(&item->details, "%s is missing.\n", item->golden);
        return false;
    }
    Comparison comparison = {0};
    Error error = {0};
    bool compared = case_compare(suite, item, dump, &comparison, &error);
    if (!compared) {
        case_fail(item, error.kind == ERROR_INPUT ? "its golden cannot be read" : "the run failed", &error);
    } else if (comparison.same) {
        case_settle(item, CASE_PASSED, NULL);
    } else {
        case_settle(item, CASE_FAILED, "it differs from its golden");
        text_add(&item->details, comparison.report);
        add_cause(&item->details, &comparison);
    }
    comparison_free(&comparison);
    return compared;
}

static void judge(const Suite *suite, Case *item, const char *dump) {
    const CheckOptions *options = (const CheckOptions *)suite->options;
    bool comparable = compare_with_golden(suite, item, dump);
    if (item->outcome.status == STATUS_OK || item->outcome.status == STATUS_FAILED) return;
    if (!item->outcome.failed_expectations)
        add_bless_command(suite, item);
    else if (item->result != CASE_ERROR)
        case_settle(item, CASE_FAILED, "an expectation failed");
    Error error = {0};
    if (options->report && !page_keep_evidence(suite, item, options->report, dump, comparable, &error))
        outcome_fail(&item->outcome, item->path, &error);
}

static Status check_suite(const CheckOptions *options, Suite *suite) {
    if (options->tap) listing_print_tap_plan(suite);
    Status status =
        suite_run(suite, (SuiteHandlers){judge, options->tap ? listing_print_tap_case : listing_print_case});
    if (options->tap)
        listing_print_tap_end(suite);
    else
        listing_print_end(suite, "passed");
    fflush(stdout);

    Error error = {0};
    if (options->junit && !junit_write(suite, options->junit, &error))
        status = status_worse(status, print_failure(&error));
    if (options->report && !page_write_index(suite, options->report, &error))
        status = status_worse(status, print_failure(&error));
    return status;
}

static Status check(const void *given, Operands operands) {
    const CheckOptions *options = given;
    Suite suite = {0};
    Error error = {0};
    bool ready = path_spares_scenarios("--junit", options->junit, &error) &&
                 suite_plan(&suite, &options->suite, operands, &error) &&
                 (!options->report || file_make_folders(options->report, &error));
    Status status = ready ? check_suite(options, &suite) : print_failure(&error);
    suite_free(&suite);
    return status;
}

static const Flag FLAGS[] = {
    {"junit", FLAG_PATH, offsetof(CheckOptions, junit), "FILE", .help = "also write the results as JUnit XML"},
    {"tap", FLAG_SWITCH, offsetof(CheckOptions, tap),
     .help = "print the results in the Test Anything Protocol"},
    {"report", FLAG_PATH, offsetof(CheckOptions, report), "DIR",
     .help = "write index.html, and for each failure its new dump and a page that plays it"},
    SUITE_FLAGS,
    {0},
};

const Command CHECK_COMMAND = {
    .name = "check",
    .summary = "run scenarios and compare them with their goldens",
    .operands = "PATH...",
    .min_operands = 1,
    .max_operands = ANY_NUMBER,
    .description =
        "Runs each scenario, tests its expectations and compares it with its golden: "
        "scenarios/a/b.yaml with golden/a/b.traj. A folder stands for all the scenarios in and below "
        "it. They run side by side and are reported in a fixed order.",
    .examples =
        (const char *const[]){"topple check scenarios", "topple check scenarios --tolerance 0.001",
                              "topple check scenarios --junit results.xml --report report --shard 1/4", NULL},
    .flags = FLAGS,
    .defaults = &(const CheckOptions){.suite.tolerance = TOLERANCE_NONE},
    .options_size = sizeof(CheckOptions),
    .run = check,
};
