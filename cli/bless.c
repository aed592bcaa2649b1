// topple bless: writes the goldens that are missing or differ.
#include "cli/batch/goldens.h"
#include "cli/batch/outputs.h"
#include "cli/reports/listing.h"
#include "formats/file.h"

// One that does also holds all that a check can compare.
static bool knows_its_scenario(const Suite *suite, const Case *item, Error *error) {
    Arena arena = {0};
    bool knows = goldens_owner(&arena, suite->sources.here, item->golden, error) != NULL;
    arena_free(&arena);
    return knows;
}

static bool may_replace(const Suite *suite, const Case *item, Error *error) {
    if (output_holds_other(item->golden, OUTPUT_DUMP))
        return error_set(
            error, ERROR_INPUT,
            "%s is no topple dump, so it is not replaced; move or delete it, or give another --golden",
            item->golden);
    Arena arena = {0};
    const char *owner = case_other_owner(suite, item, &arena, error);
    if (owner)
        error_set(error, ERROR_INPUT,
                  "%s is the golden of %s; rename one of them, give another --golden, or delete it",
                  item->golden, owner);
    arena_free(&arena);
    return error->kind == ERROR_NONE;
}

// Why the golden must be written, or NULL when it need not be or the error is set.
static const char *find_reason(const Suite *suite, Case *item, const char *dump, Error *error) {
    if (!case_has_golden(item)) return "new";
    Comparison comparison = {0};
    const char *reason = NULL;
    if (!case_compare(suite, item, dump, &comparison, error)) {
        if (error->kind == ERROR_INPUT) {
            text_format(&item->details, "%s\n", error_message(error));
            error_clear(error);
            reason = "the old one could not be read";
        }
    } else if (!comparison.same) {
        text_add(&item->gist, comparison.gist);
        reason = "changed";
    } else if (suite->options->tolerance.metres < 0) {
        // Otherwise a later failure would be blamed on these harmless changes.
        // But what outlives an upgrade by its own check stays, lest small drifts add up.
        const CheckRules *own = &item->outcome.check;
        bool lenient = own->tolerance.metres >= 0 || own->scope.only_measures;
        if (comparison.files[0].input_hash != comparison.files[1].input_hash)
            reason = lenient ? "near enough, but from a changed scenario"
                             : "the same motion, from a changed scenario";
        else if (!lenient && comparison.files[0].physics_revision != comparison.files[1].physics_revision)
            reason = "the same motion, from another physics revision";
        else if (!knows_its_scenario(suite, item, error))
            reason = "the same motion, but the old one did not name this scenario";
    }
    comparison_free(&comparison);
    return reason;
}

static void judge(const Suite *suite, Case *item, const char *dump) {
    if (item->outcome.failed_expectations) {
        case_settle(item, CASE_FAILED, "an expectation failed, so no golden was written");
        return;
    }
    Error error = {0};
    const char *reason = may_replace(suite, item, &error) ? find_reason(suite, item, dump, &error) : NULL;
    if (error.kind != ERROR_NONE || (reason && !file_copy(dump, item->golden, &error)))
        case_fail(item, "its golden could not be written", &error);
    else
        case_settle(item, reason ? CASE_WRITTEN : CASE_PASSED, reason);
}

static Status bless(const void *options, Operands operands) {
    Suite suite = {0};
    Error error = {0};
    Status status;
    if (suite_plan(&suite, options, operands, &error)) {
        status = suite_run(&suite, (SuiteHandlers){judge, listing_print_case, STATUS_OK});
        status = status_worse(status, listing_print_end(&suite, "unchanged"));
    } else {
        status = print_failure(&error);
    }
    suite_free(&suite);
    return status;
}

static const Flag FLAGS[] = {
    {"prune", FLAG_SWITCH, offsetof(SuiteOptions, prune),
     .help = "also remove the goldens that have no scenario"},
    SUITE_FLAGS,
    {0},
};

const Command BLESS_COMMAND = {
    .name = "bless",
    .summary = "write the goldens that are missing or differ",
    .operands = "PATH...",
    .min_operands = 1,
    .max_operands = ANY_NUMBER,
    .description = "Runs each scenario as check does, and makes the result its golden if that is missing or "
                   "differs. A scenario whose expectations fail gets none. An old golden stays whole until the "
                   "new one is.",
    .examples = (const char *const[]){"topple bless scenarios", "topple bless starter.yaml", NULL},
    .flags = FLAGS,
    .defaults = &(const SuiteOptions){.tolerance = TOLERANCE_NONE},
    .options_size = sizeof(SuiteOptions),
    .run = bless,
};
