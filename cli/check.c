// topple check: runs scenarios and compares them with their goldens.
#include "cli/batch/edits.h"
#include "cli/batch/outputs.h"
#include "cli/reports/junit.h"
#include "cli/reports/listing.h"
#include "cli/reports/page.h"

typedef struct CheckOptions {
    SuiteOptions suite;
    const char *junit, *report;
    bool tap;
    Report *pages; // NULL without --report
} CheckOptions;

// Says why a run differs from its golden, in words that are the same for all that share the cause.
static bool find_cause(const Suite *suite, Case *item, const char *dump, const Comparison *comparison,
                       Error *error) {
    Text *text = &item->cause;
    Arena arena = {0};
    const char *owner = case_other_owner(suite, item, &arena, error);
    if (owner) text_format(text, "%s was written for another scenario, %s\n", item->golden, owner);
    item->acceptable &= !owner;
    arena_free(&arena);
    size_t start = text->count;
    if (error->kind != ERROR_NONE ||
        (comparison->files[0].watched && !edits_describe(text, suite, item, dump, error)))
        return false;
    uint32_t before = comparison->files[0].physics_revision, now = comparison->files[1].physics_revision;
    // What a scenario leaves unsaid is a part of its input too, and a release may have other defaults.
    if (text->count == start && comparison->files[0].input_hash != comparison->files[1].input_hash &&
        (before == now || !comparison->files[0].watched))
        text_add(text, "The scenario's input, or a default, has changed since the golden was written.\n");
    if (before != now) text_format(text, "The physics revision has changed from %u to %u.\n", before, now);
    if (text->count == 0 && suite->options->batch.control.command)
        text_add(text, "Neither the scenario's input nor the physics revision has changed, so the controller "
                       "is likely to answer otherwise than it did.\n");
    if (text->count == 0)
        text_add(text, "Neither the scenario's input nor the physics revision has changed, so this build of "
                       "topple computes something else.\n");
    return true;
}

// Returns whether the golden could be read.
static bool compare_with_golden(const Suite *suite, Case *item, const char *dump) {
    if (!case_has_golden(item)) {
        case_settle(item, CASE_FAILED, "it has no golden");
        text_format(&item->gist, "%s is missing", item->golden);
        text_format(&item->details, "%s is missing.\n", item->golden);
        text_add(&item->cause, "No golden has been written yet.\n");
        return false;
    }
    Comparison comparison = {0};
    Error error = {0};
    bool compared = case_compare(suite, item, dump, &comparison, &error) &&
                    (comparison.same || find_cause(suite, item, dump, &comparison, &error));
    if (!compared) {
        case_fail(item, error.kind == ERROR_INPUT ? "its golden cannot be read" : "the run failed", &error);
    } else if (comparison.same) {
        bool unseen =
            !comparison.files[0].watched && (comparison.first_step != NO_INDEX ||
                                             comparison.files[0].input_hash != comparison.files[1].input_hash);
        case_settle(item, CASE_PASSED,
                    unseen
                        ? "its golden has no triggers, loads or motion between frames until it is blessed again"
                        : NULL);
    } else {
        case_settle(item, CASE_FAILED, "it differs from its golden");
        text_add(&item->gist, comparison.gist);
        text_add(&item->details, comparison.report);
        text_add(&item->details, text_string(&item->cause));
    }
    item->golden_measures = comparison.kept_measures;
    comparison.kept_measures = (MeasureResults){0};
    comparison_free(&comparison);
    return compared;
}

static void judge(const Suite *suite, Case *item, const char *dump) {
    const CheckOptions *options = (const CheckOptions *)suite->options;
    item->acceptable = !item->outcome.failed_expectations;
    bool comparable = compare_with_golden(suite, item, dump);
    if (item->outcome.status == STATUS_OK || item->outcome.status == STATUS_FAILED) return;
    cases_add_bless_command(&item->details, suite, (const Case *[]){item}, 1);
    if (item->outcome.failed_expectations && item->result != CASE_ERROR)
        case_settle(item, CASE_FAILED, "an expectation failed");
    Error error = {0};
    if (options->pages && !page_keep_evidence(options->pages, suite, item, dump, comparable, &error))
        outcome_fail(&item->outcome, item->path, &error);
}

static Status check_suite(const CheckOptions *options, Suite *suite) {
    if (options->tap) listing_print_tap_plan(suite);
    Status status =
        suite_run(suite, (SuiteHandlers){judge, options->tap ? listing_print_tap_case : listing_print_case,
                                         STATUS_DIFFERENT});
    if (options->tap)
        listing_print_tap_end(suite);
    else
        status = status_worse(status, listing_print_end(suite, "passed"));
    fflush(stdout);

    Error error = {0};
    if (options->junit && !junit_write(suite, options->junit, &error))
        status = status_worse(status, print_failure(&error));
    if (options->pages && !page_write_index(options->pages, suite, &error))
        status = status_worse(status, print_failure(&error));
    return status;
}

// The scenarios of other shards count too.
static bool spare_inputs(const CheckOptions *options, const Sources *sources, Error *error) {
    if (!output_holds_other(options->junit, OUTPUT_JUNIT)) return true;
    for (size_t i = 0; i < sources->files.count; i++)
        if (!output_spare_inputs("--junit", options->junit, &sources->files.items[i],
                                 &options->suite.batch.overrides, error))
            return false;
    return true;
}

static Status check(const void *given, Operands operands) {
    CheckOptions options = *(const CheckOptions *)given;
    Suite suite = {0};
    Report pages = {.folder = options.report};
    Error error = {0};
    if (options.report) options.pages = &pages;
    bool ready = output_check_name("--junit", options.junit, OUTPUT_JUNIT, &error) &&
                 output_spare_controller("--junit", options.junit, OUTPUT_JUNIT,
                                         options.suite.batch.control.command, &error) &&
                 suite_plan(&suite, &options.suite, operands, &error) &&
                 spare_inputs(&options, &suite.sources, &error) &&
                 (!options.report || page_open_report(&pages, &error));
    Status status = ready ? check_suite(&options, &suite) : print_failure(&error);
    page_free_report(&pages);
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
