#include "cli/batch/suite.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "cli/batch/goldens.h"
#include "cli/batch/jobs.h"
#include "cli/batch/paths.h"

static bool make_cases(Suite *suite, const TextArray *goldens) {
    size_t *first = sources_first_equal(goldens);
    suite->cases = first ? memory_allocate(suite->batch.size, sizeof *suite->cases) : NULL;
    const Source *sources = suite->sources.files.items;
    for (size_t i = 0; suite->cases && i < suite->batch.size; i++) {
        size_t item = batch_item(&suite->batch, i);
        suite->cases[i] = (Case){.path = sources[item].path,
                                 .golden = goldens->items[item],
                                 .in_folder = sources[item].in_folder,
                                 .rival = first[item] == item ? NULL : sources[first[item]].path,
                                 .number = item + 1,
                                 .reason = "it was not started"};
    }
    free(first);
    return suite->cases != NULL;
}

static bool make_scratch(Suite *suite, Error *error) {
    const char *folder = getenv("TMPDIR");
    if (!folder || !*folder) folder = "/tmp";
    char *pattern = path_join(&suite->sources.arena, folder, "topple-XXXXXX");
    if (!pattern) return error_no_memory(error);
    suite->scratch = mkdtemp(pattern);
    return suite->scratch ||
           error_set(error, ERROR_RUN, "cannot make a folder in %s: %s; TMPDIR chooses another", folder,
                     strerror(errno));
}

bool suite_plan(Suite *suite, const SuiteOptions *options, Operands operands, Error *error) {
    suite->options = options;
    Sources *sources = &suite->sources;
    if (!tolerance_check(options->tolerance, error) || !sources_find(sources, operands, error) ||
        !batch_plan(&suite->batch, &options->batch, sources->files.count, true, error))
        return false;
    TextArray goldens = {0};
    bool ok = (goldens_locate(sources, options->golden, &goldens) && make_cases(suite, &goldens)) ||
              error_no_memory(error);
    if (ok && suite->batch.shard.index == 0)
        ok = goldens_find_orphans(sources, options->golden, &goldens, &suite->orphans, error);
    ARRAY_FREE(goldens);
    return ok && make_scratch(suite, error);
}

void suite_free(Suite *suite) {
    if (suite->scratch) rmdir(suite->scratch);
    for (size_t i = 0; suite->cases && i < suite->batch.size; i++) {
        text_free(&suite->cases[i].outcome.messages);
        text_free(&suite->cases[i].details);
        text_free(&suite->cases[i].evidence);
    }
    free(suite->cases);
    ARRAY_FREE(suite->orphans);
    sources_free(&suite->sources);
}

// One that cannot even be looked at counts as there, so that reading it reports the cause.
bool case_has_golden(const Case *item) {
    return access(item->golden, F_OK) == 0 || (errno != ENOENT && errno != ENOTDIR);
}

CompareOptions suite_nearness(const Suite *suite) {
    CompareOptions options = tolerance_options(suite->options->tolerance);
    options.labels[0] = "the golden";
    options.labels[1] = "this run";
    return options;
}

bool case_compare(const Suite *suite, const Case *item, const char *dump, Comparison *comparison,
                  Error *error) {
    return trajectory_compare(item->golden, dump, suite_nearness(suite), comparison, error);
}

void case_settle(Case *item, CaseResult result, const char *reason) {
    item->result = result;
    item->reason = reason;
    if (result == CASE_FAILED) item->outcome.status = status_worse(item->outcome.status, STATUS_DIFFERENT);
}

void case_fail(Case *item, const char *reason, Error *error) {
    outcome_fail(&item->outcome, item->path, error);
    case_settle(item, CASE_ERROR, reason);
}

static void settle_fragment(Case *item) {
    if (!case_has_golden(item)) {
        case_settle(item, CASE_SKIPPED, "a fragment");
        return;
    }
    case_settle(item, CASE_FAILED, "it is a fragment, yet it has a golden");
    text_format(&item->details, "Give it `steps` or `duration` again, or delete %s\n", item->golden);
}

static void run_case(const Suite *suite, Case *item, const char *dump, Progress *progress) {
    const TextArray *overrides = &suite->options->batch.overrides;
    Simulation simulation = {.path = item->path,
                             .loading = {overrides->items, overrides->count, item->in_folder, 0},
                             .isa = suite->batch.isa,
                             .threads = suite->batch.threads,
                             .output = dump};
    const Outcome *outcome = &item->outcome;
    simulate(&simulation, progress, &item->outcome);
    if (outcome->fragment && item->rival) {
        case_settle(item, CASE_SKIPPED, "a fragment");
    } else if (outcome->fragment) {
        settle_fragment(item);
    } else if (outcome->status == STATUS_BAD_INPUT) {
        case_settle(item, CASE_ERROR, "the scenario is not valid");
    } else if (outcome->status == STATUS_FAILED) {
        case_settle(item, CASE_ERROR, outcome->interrupted ? "it was interrupted" : "the run failed");
    } else if (item->rival) {
        Error error = {0};
        error_set(&error, ERROR_INPUT, "%s is the golden of %s too; rename one of them", item->golden,
                  item->rival);
        case_fail(item, "its golden is another scenario's", &error);
    } else {
        suite->handlers.judge(suite, item, dump);
    }
    unlink(dump);
}

static void work(void *context, size_t index, Progress *progress) {
    const Suite *suite = context;
    Case *item = &suite->cases[index];
    double started = clock_seconds();
    Arena arena = {0};
    const char *dump = path_format(&arena, "%s/%zu.traj", suite->scratch, item->number);
    if (dump) run_case(suite, item, dump, progress);
    if (!dump || item->details.failed || item->outcome.messages.failed)
        case_fail(item, "the run failed", &(Error){.kind = ERROR_RUN});
    arena_free(&arena);
    item->seconds = clock_seconds() - started;
}

static void report(void *context, size_t index) {
    const Suite *suite = context;
    suite->handlers.report(suite, &suite->cases[index]);
}

Status suite_run(Suite *suite, SuiteHandlers handlers) {
    double started = clock_seconds();
    suite->handlers = handlers;
    jobs_run(&suite->batch, (Jobs){suite, work, report});
    suite->seconds = clock_seconds() - started;

    Status status = STATUS_OK;
    for (size_t i = 0; i < suite->batch.size; i++) {
        suite->counts[suite->cases[i].result]++;
        status = status_worse(status, suite->cases[i].outcome.status);
    }
    if (suite->counts[CASE_NOT_RUN]) return STATUS_FAILED;
    if (suite->counts[CASE_SKIPPED] == suite->sources.files.count)
        return print_error(STATUS_BAD_INPUT, "there is nothing to run: no file has `steps` or `duration`");
    return status;
}
