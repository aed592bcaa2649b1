#include "cli/batch/suite.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "cli/batch/goldens.h"
#include "cli/batch/jobs.h"
#include "cli/console/interrupt.h"
#include "formats/path.h"

static bool make_cases(Suite *suite, const GoldenPlace *places, const TextArray *goldens,
                       const TextArray *orphans) {
    size_t *first = sources_first_equal(goldens);
    const Source *sources = suite->sources.files.items;
    bool ok = first != NULL;
    for (size_t i = 0; ok && i < suite->batch.size; i++) {
        size_t item = batch_item(&suite->batch, i);
        ok = ARRAY_PUSH(suite->cases, (Case){.path = sources[item].path,
                                             .golden = places[item].path,
                                             .root = places[item].root,
                                             .in_folder = sources[item].in_folder,
                                             .rival = first[item] == item ? NULL : sources[first[item]].path,
                                             .number = item + 1,
                                             .reason = "it was not started"});
    }
    for (size_t i = 0; ok && i < orphans->count; i++)
        ok = ARRAY_PUSH(suite->cases, (Case){.path = orphans->items[i],
                                             .golden = orphans->items[i],
                                             .number = goldens->count + i + 1,
                                             .reason = "it was not looked at"});
    free(first);
    return ok;
}

static bool find_cases(Suite *suite, Error *error) {
    Sources *sources = &suite->sources;
    const char *root = suite->options->golden;
    TextArray goldens = {0}, orphans = {0};
    GoldenPlace *places = arena_allocate(&sources->arena, sources->files.count, sizeof *places);
    if (!places) return error_no_memory(error);
    bool ok = true;
    for (size_t i = 0; ok && i < sources->files.count; i++)
        ok = goldens_locate(sources, root, &sources->files.items[i], &places[i], error) &&
             (ARRAY_PUSH(goldens, places[i].path) || error_no_memory(error));
    ok = ok &&
         (suite->batch.shard.index > 0 || goldens_find_orphans(sources, root, &goldens, &orphans, error)) &&
         (make_cases(suite, places, &goldens, &orphans) || error_no_memory(error));
    ARRAY_FREE(goldens);
    ARRAY_FREE(orphans);
    return ok;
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
    suite->inclusions = arena_allocate(&sources->arena, 1, sizeof *suite->inclusions);
    if (!suite->inclusions) return error_no_memory(error);
    pthread_mutex_init(&suite->inclusions->lock, NULL);
    return find_cases(suite, error) && make_scratch(suite, error);
}

void suite_free(Suite *suite) {
    if (suite->scratch) rmdir(suite->scratch);
    for (size_t i = 0; i < suite->cases.count; i++) {
        Case *item = &suite->cases.items[i];
        outcome_free(&item->outcome);
        measure_results_free(&item->golden_measures);
        text_free(&item->gist);
        text_free(&item->cause);
        text_free(&item->details);
        text_free(&item->evidence);
    }
    ARRAY_FREE(suite->cases);
    if (suite->inclusions) inclusions_free(suite->inclusions);
    sources_free(&suite->sources);
}

// One that cannot even be looked at counts as there, so that reading it reports the cause.
bool case_has_golden(const Case *item) {
    return access(item->golden, F_OK) == 0 || (errno != ENOENT && errno != ENOTDIR);
}

const char *case_other_owner(const Suite *suite, const Case *item, Arena *arena, Error *error) {
    const char *owner = goldens_owner(arena, suite->sources.here, item->golden, error);
    if (!owner || path_is_same_file(owner, item->path)) return NULL;
    owner = path_shorten(arena, suite->sources.here, owner, item->path);
    if (!owner) error_no_memory(error);
    return owner;
}

static void add_shell_word(Text *text, const char *word) {
    bool is_plain =
        !word[strspn(word, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/")];
    text_add(text, is_plain ? " " : " '");
    if (*word == '-') text_add(text, "./"); // only a path can start so, and must not pass for a flag
    for (; *word; word++) {
        if (*word == '\'') text_add(text, "'\\'");
        text_add_char(text, *word);
    }
    if (!is_plain) text_add_char(text, '\'');
}

void cases_add_bless_command(Text *text, const Suite *suite, const Case *const *items, size_t count) {
    const TextArray *overrides = &suite->options->batch.overrides;
    ControlOptions control = suite->options->batch.control;
    const Case *before = NULL;
    for (size_t i = 0; i < count; i++) {
        const Case *item = items[i];
        if (!item->acceptable) continue;
        if (!before || (item->root && before->root && strcmp(item->root, before->root) != 0)) {
            text_format(text, "%sTo accept %s: topple bless", before ? "\n" : "",
                        count == 1 ? "this run" : "these runs");
            if (item->root) text_add(text, " --golden");
            if (item->root) add_shell_word(text, item->root);
            for (size_t k = 0; k < overrides->count; k++) {
                text_add(text, " --set");
                add_shell_word(text, overrides->items[k]);
            }
            if (control.command) text_add(text, " --control");
            if (control.command) add_shell_word(text, control.command);
            if (control.timeout > 0) text_format(text, " --control-timeout %g", control.timeout);
        }
        add_shell_word(text, item->path);
        before = item;
    }
    if (before) text_add_char(text, '\n');
}

CompareOptions case_nearness(const Suite *suite, const Case *item) {
    Tolerance own = item->outcome.check.tolerance, given = suite->options->tolerance;
    CompareOptions options = tolerance_options(
        (Tolerance){own.metres < 0 ? given.metres : own.metres, own.degrees < 0 ? given.degrees : own.degrees,
                    own.load_share < 0 ? given.load_share : own.load_share});
    options.scope = item->outcome.check.scope;
    options.measures = &item->outcome.measures;
    options.labels[0] = "the golden";
    options.labels[1] = "this run";
    return options;
}

bool case_compare(const Suite *suite, const Case *item, const char *dump, Comparison *comparison,
                  Error *error) {
    return trajectory_compare(item->golden, dump, case_nearness(suite, item), comparison, error);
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

static void remove_golden(Case *item) {
    Error error = {0};
    if (file_remove(item->golden, &error))
        case_settle(item, CASE_REMOVED, "no scenario has this golden");
    else
        case_fail(item, "it could not be removed", &error);
}

static void settle_orphan(const Suite *suite, Case *item) {
    Error error = {0};
    bool marked = goldens_is_marked(item->golden, &error);
    if (error.kind != ERROR_NONE) {
        case_fail(item, "it could not be read", &error);
        return;
    }
    if (marked && suite->options->prune) {
        remove_golden(item);
        return;
    }
    case_settle(item, CASE_STALE,
                marked ? "no scenario has this golden"
                       : "no scenario has this file, and it is not known to be a golden");
    item->outcome.status = suite->handlers.stale_status;
    text_add(&item->cause,
             marked ? "If the scenario is meant to be gone, remove its golden with topple bless --prune\n"
                    : "topple bless --prune leaves such a file alone; move or delete it yourself\n");
    text_add(&item->details, text_string(&item->cause));
}

// A file that has lost its length must not pass for a fragment, and so drop out of the suite.
static void settle_fragment(const Suite *suite, Case *item, Arena *arena) {
    Error error = {0};
    bool untested = item->outcome.has_expectations &&
                    !inclusions_have(suite->inclusions, &suite->sources, item->path, &error);
    bool has_golden = error.kind == ERROR_NONE && !item->rival && case_has_golden(item) &&
                      !case_other_owner(suite, item, arena, &error);
    bool marked = has_golden && error.kind == ERROR_NONE && goldens_is_marked(item->golden, &error);
    if (error.kind != ERROR_NONE) {
        case_fail(item, "it could not be told from a scenario", &error);
    } else if (untested) {
        case_settle(item, CASE_FAILED, "it has expectations, but no length, and nothing includes it");
        text_add(&item->details, "Give it `steps` or `duration`, or include it in a scenario\n");
    } else if (!has_golden) {
        case_settle(item, CASE_SKIPPED, "a fragment");
    } else if (marked && suite->options->prune) {
        remove_golden(item);
    } else {
        case_settle(item, CASE_FAILED, "it is a fragment, yet it has a golden");
        text_format(&item->details, "Give it `steps` or `duration` again, or remove %s %s\n", item->golden,
                    marked ? "with topple bless --prune" : "yourself: it is not known to be a golden");
    }
}

static void run_case(const Suite *suite, Case *item, const char *dump, const char *owner, Arena *arena,
                     Progress *progress) {
    const TextArray *overrides = &suite->options->batch.overrides;
    Simulation simulation = {.path = item->path,
                             .loading = {.overrides = overrides->items,
                                         .override_count = overrides->count,
                                         .allow_fragment = item->in_folder},
                             .isa = suite->batch.isa,
                             .device = suite->batch.device,
                             .threads = suite->batch.threads,
                             .control = suite->options->batch.control,
                             .output = dump,
                             .owner = owner};
    const Outcome *outcome = &item->outcome;
    simulate(&simulation, progress, &item->outcome);
    if (outcome->fragment) {
        settle_fragment(suite, item, arena);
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
    Case *item = &suite->cases.items[index];
    double started = clock_seconds();
    Arena arena = {0};
    const char *dump = path_format(&arena, "%s/%zu.traj", suite->scratch, item->number);
    const char *owner = dump ? goldens_way_back(&arena, suite->sources.here, item->golden, item->path) : NULL;
    if (owner) run_case(suite, item, dump, owner, &arena, progress);
    if (!owner || item->details.failed || item->gist.failed || item->cause.failed ||
        item->outcome.messages.failed)
        case_fail(item, "the run failed", &(Error){.kind = ERROR_RUN});
    arena_free(&arena);
    item->seconds = clock_seconds() - started;
}

static void report(void *context, size_t index) {
    const Suite *suite = context;
    suite->handlers.report(suite, &suite->cases.items[index]);
}

Status suite_run(Suite *suite, SuiteHandlers handlers) {
    double started = clock_seconds();
    suite->handlers = handlers;
    jobs_run(&suite->batch, (Jobs){suite, work, report});
    for (size_t i = suite->batch.size; i < suite->cases.count && !interrupt_requested(); i++) {
        settle_orphan(suite, &suite->cases.items[i]);
        report(suite, i);
    }
    suite->seconds = clock_seconds() - started;

    Status status = STATUS_OK;
    for (size_t i = 0; i < suite->cases.count; i++) {
        suite->counts[suite->cases.items[i].result]++;
        status = status_worse(status, suite->cases.items[i].outcome.status);
    }
    if (suite->counts[CASE_NOT_RUN]) return STATUS_FAILED;
    if (suite->counts[CASE_SKIPPED] == suite->sources.files.count)
        return print_error(STATUS_BAD_INPUT, "there is nothing to run: no file has `steps` or `duration`");
    return status;
}
