// topple run: simulates scenarios, alone, in batches or in sweeps, and writes their dumps.
#include <string.h>
#include <unistd.h>

#include "cli/batch/checkpoint.h"
#include "cli/batch/jobs.h"
#include "cli/batch/outputs.h"
#include "cli/reports/manifest.h"
#include "formats/export/receipt.h"
#include "formats/path.h"

// --steps was not given.
#define SCENARIO_STEPS UINT32_MAX

typedef struct RunOptions {
    BatchOptions batch;
    const char *output, *manifest;
    uint32_t steps, checkpoint_every;
    TextArray sweeps;
    bool no_output, json, profile, resume;
} RunOptions;

// A run is one source with one combination of the sweep.
typedef struct Runs {
    const RunOptions *options;
    Sources sources;
    Sweep sweep;
    Batch batch;
    const char **outputs; // for each run of this shard; NULL with --no-output
    Outcome *outcomes;
    const char *manifest_path;
    Manifest manifest;
    Receipt receipt; // of a manifest that was not asked for
    size_t fragments;
    Status status;
    Arena arena;
} Runs;

static const Source *source_of(const Runs *runs, size_t index) {
    return &runs->sources.files.items[batch_item(&runs->batch, index) / runs->sweep.size];
}

static size_t combination_of(const Runs *runs, size_t index) {
    return batch_item(&runs->batch, index) % runs->sweep.size;
}

// Those of --set, and then of the sweep. False when memory runs out.
static bool list_overrides(const Runs *runs, size_t combination, TextArray *overrides) {
    const TextArray *given = &runs->options->batch.overrides;
    overrides->count = 0;
    bool listed = true;
    for (size_t i = 0; listed && i < given->count; i++) listed = ARRAY_PUSH(*overrides, given->items[i]);
    for (size_t i = 0; listed && i < runs->sweep.key_count; i++) {
        const SweptKey *key = &runs->sweep.keys[i];
        listed = ARRAY_PUSH(*overrides, key->overrides[sweep_choice(key, combination)]);
    }
    return listed;
}

// For a file that the user has named. The runs of other shards count too.
static bool spare_inputs(const Runs *runs, const char *flag, const char *path, OutputKind kind, Error *error) {
    if (!output_check_name(flag, path, kind, error) ||
        !output_spare_controller(flag, path, kind, runs->options->batch.control.command, error))
        return false;
    if (!output_holds_other(path, kind)) return true;
    TextArray overrides = {0};
    bool spared = true;
    for (size_t i = 0; spared && i < runs->sources.files.count * runs->sweep.size; i++)
        spared = (list_overrides(runs, i % runs->sweep.size, &overrides) || error_no_memory(error)) &&
                 output_spare_inputs(flag, path, &runs->sources.files.items[i / runs->sweep.size], &overrides,
                                     error);
    ARRAY_FREE(overrides);
    return spared;
}

static bool output_is_folder(const Runs *runs) {
    const char *output = runs->options->output;
    return !output || runs->sweep.key_count || runs->sources.files.count > 1 || runs->sources.folders.count ||
           output[strlen(output) - 1] == '/' || path_is_folder(output);
}

static const char *name_output(Runs *runs, size_t index) {
    if (!output_is_folder(runs)) return runs->options->output;
    const char *stem = path_join(&runs->arena, runs->options->output, source_of(runs, index)->name);
    if (!stem) return NULL;
    if (!runs->sweep.key_count) return path_format(&runs->arena, "%s.traj", stem);
    int digits = snprintf(NULL, 0, "%zu", runs->sweep.size);
    return path_format(&runs->arena, "%s-%0*zu.traj", stem, digits, combination_of(runs, index) + 1);
}

// Over all shards, as they may share the folder.
static bool check_names_differ(const Sources *sources, Error *error) {
    TextArray names = {0};
    bool ok = ARRAY_RESIZE(names, sources->files.count);
    for (size_t i = 0; i < names.count; i++) names.items[i] = sources->files.items[i].name;
    size_t *first = ok ? sources_first_equal(&names) : NULL;
    ok = first || error_no_memory(error);
    for (size_t i = 0; first && ok && i < names.count; i++)
        if (first[i] != i)
            ok = error_set(error, ERROR_INPUT,
                           "%s and %s would both write %s.traj; rename one, or give a folder that holds both",
                           sources->files.items[first[i]].path, sources->files.items[i].path, names.items[i]);
    free(first);
    ARRAY_FREE(names);
    return ok;
}

static bool name_outputs(Runs *runs, Error *error) {
    const char *output = runs->options->output;
    if (runs->options->no_output) return true;
    if (!output_is_folder(runs) && !spare_inputs(runs, "-o", output, OUTPUT_DUMP, error)) return false;
    if (!check_names_differ(&runs->sources, error)) return false;
    if (output && output_is_folder(runs) && !file_make_folders(output, error)) return false;
    for (size_t i = 0; i < runs->batch.size; i++) {
        runs->outputs[i] = name_output(runs, i);
        if (!runs->outputs[i]) return error_no_memory(error);
        if (runs->options->manifest && strcmp(runs->options->manifest, runs->outputs[i]) == 0)
            return error_set(error, ERROR_INPUT, "-o and --manifest both name %s", runs->outputs[i]);
        if (output_is_folder(runs) && output_holds_other(runs->outputs[i], OUTPUT_DUMP))
            return error_set(
                error, ERROR_INPUT,
                "%s is no topple dump, so it is not replaced; move or delete it, or give another -o",
                runs->outputs[i]);
    }
    return true;
}

static bool name_manifest(Runs *runs, Error *error) {
    const RunOptions *options = runs->options;
    runs->manifest_path = options->manifest;
    if (options->manifest || !runs->sweep.key_count || (options->no_output && !options->output)) return true;
    Shard shard = runs->batch.shard;
    const char *name = shard.count == 1
                           ? "manifest.csv"
                           : path_format(&runs->arena, "manifest-%u-of-%u.csv", shard.index + 1, shard.count);
    runs->manifest_path = name ? path_join(&runs->arena, options->output, name) : NULL;
    if (!runs->manifest_path) return error_no_memory(error);
    return receipt_open(&runs->receipt, runs->manifest_path, error) &&
           receipt_allows(&runs->receipt, runs->manifest_path,
                          "move or delete it, or name a file with --manifest", error);
}

static bool save_manifest(Runs *runs, Error *error) {
    Text text = {0};
    manifest_write(&runs->manifest, &runs->sweep, &text);
    bool saved = runs->options->manifest
                     ? file_save_text(runs->manifest_path, &text, error)
                     : receipt_save_text(&runs->receipt, runs->manifest_path, &text, error) &&
                           receipt_close(&runs->receipt, NULL, error);
    text_free(&text);
    return saved;
}

static bool plan(Runs *runs, Operands operands, Error *error) {
    const RunOptions *options = runs->options;
    if (options->no_output && (options->checkpoint_every || options->resume))
        return error_set(error, ERROR_INPUT,
                         "checkpoints are kept beside the dump, so --no-output rules them out");
    if (options->batch.control.command && (options->checkpoint_every || options->resume))
        return error_set(error, ERROR_INPUT,
                         "a checkpoint cannot hold a program's state, so --control rules them out");
    if (!sources_find(&runs->sources, operands, error) || !sweep_parse(&runs->sweep, &options->sweeps, error))
        return false;
    if (runs->sources.files.count > MAX_RUNS / runs->sweep.size)
        return error_set(error, ERROR_INPUT, "that makes more than %d runs", MAX_RUNS);
    if (!batch_plan(&runs->batch, &options->batch, runs->sources.files.count * runs->sweep.size, false, error))
        return false;
    runs->outputs = arena_allocate(&runs->arena, runs->batch.size, sizeof *runs->outputs);
    runs->outcomes = arena_allocate(&runs->arena, runs->batch.size, sizeof *runs->outcomes);
    if (!runs->outputs || !runs->outcomes) return error_no_memory(error);
    return spare_inputs(runs, "--manifest", options->manifest, OUTPUT_MANIFEST, error) &&
           name_outputs(runs, error) && name_manifest(runs, error);
}

static void work(void *context, size_t index, Progress *progress) {
    const Runs *runs = context;
    const RunOptions *options = runs->options;
    const Source *source = source_of(runs, index);
    TextArray overrides = {0};
    if (!list_overrides(runs, combination_of(runs, index), &overrides)) {
        ARRAY_FREE(overrides);
        outcome_fail(&runs->outcomes[index], source->path, &(Error){.kind = ERROR_RUN});
        return;
    }
    Simulation simulation = {.path = source->path,
                             .loading = {.overrides = overrides.items,
                                         .override_count = overrides.count,
                                         .swept_count = runs->sweep.key_count,
                                         .allow_fragment = source->in_folder},
                             .steps = options->steps == SCENARIO_STEPS ? NULL : &options->steps,
                             .isa = runs->batch.isa,
                             .device = runs->batch.device,
                             .threads = runs->batch.threads,
                             .control = options->batch.control,
                             .output = runs->outputs[index],
                             .keep_partial = true,
                             .checkpoint_every = options->checkpoint_every,
                             .resume = options->resume,
                             .in_batch = runs->batch.size > 1,
                             .wants_hotspots = options->json || options->profile,
                             .times_kernels = options->profile};
    simulate(&simulation, progress, &runs->outcomes[index]);
    ARRAY_FREE(overrides);
}

static Status print_result(const RunOptions *options, const RunSummary *summary) {
    if (options->json) {
        Text line = {0};
        summary_add_json(&line, summary, options->profile);
        fputs(text_string(&line), stdout);
        bool failed = line.failed;
        text_free(&line);
        return failed ? print_no_memory() : STATUS_OK;
    }
    if (summary->outcome->finished && !options->batch.quiet) summary_print(stdout, summary);
    if (summary->outcome->finished && options->profile) summary_print_profile(stdout, summary->outcome);
    return STATUS_OK;
}

static void report(void *context, size_t index) {
    Runs *runs = context;
    Outcome *outcome = &runs->outcomes[index];
    RunSummary summary = {source_of(runs, index)->path,
                          outcome->finished ? runs->outputs[index] : NULL,
                          &runs->sweep,
                          combination_of(runs, index),
                          &runs->batch,
                          outcome};
    if (outcome->messages.count && runs->sweep.key_count) {
        fputs("In ", stderr);
        summary_print_title(stderr, &summary);
        fputs(":\n", stderr);
    }
    print_messages(stderr, "", &outcome->messages);
    runs->status = status_worse(runs->status, outcome->status);
    runs->fragments += outcome->fragment;
    if (!outcome->fragment) {
        runs->status = status_worse(runs->status, print_result(runs->options, &summary));
        if (runs->manifest_path) manifest_add_run(&runs->manifest, &summary);
    }
    outcome_free(outcome);
}

static void print_tally(const Runs *runs, size_t done) {
    size_t failed = 0;
    for (size_t i = 0; i < done; i++) failed += runs->outcomes[i].status != STATUS_OK;
    print_count(stdout, done - runs->fragments, "run", "runs");
    if (failed) printf(", %zu failed", failed);
    if (runs->fragments) {
        fputs(", ", stdout);
        print_count(stdout, runs->fragments, "fragment skipped", "fragments skipped");
    }
    if (runs->manifest_path) printf("; the manifest is %s", runs->manifest_path);
    putchar('\n');
}

// Until its end, a batch keeps the checkpoints of the runs that have finished.
static bool delete_checkpoints(Runs *runs) {
    if (!runs->options->checkpoint_every && !runs->options->resume) return true;
    for (size_t i = 0; i < runs->batch.size; i++)
        if (runs->outcomes[i].interrupted) return true;
    for (size_t i = 0; i < runs->batch.size; i++) {
        if (!runs->outcomes[i].finished) continue;
        const char *path = path_format(&runs->arena, "%s" CHECKPOINT_ENDING, runs->outputs[i]);
        if (!path) return false;
        unlink(path);
    }
    return true;
}

static Status execute(Runs *runs) {
    size_t done = jobs_run(&runs->batch, (Jobs){runs, work, report}), planned = runs->batch.size;
    Error error = {0};
    if (runs->manifest_path && !save_manifest(runs, &error)) return print_failure(&error);
    if (done < planned)
        return print_error(STATUS_FAILED, "%zu of %zu runs were not started", planned - done, planned);
    if (!delete_checkpoints(runs)) return print_no_memory();
    if (runs->fragments == planned && runs->batch.shard.count == 1)
        return print_error(STATUS_BAD_INPUT, "there is nothing to run: no file has `steps` or `duration`");
    if ((planned != 1 || runs->manifest_path) && !runs->options->json && !runs->batch.quiet)
        print_tally(runs, done);
    return runs->status;
}

static Status run(const void *options, Operands operands) {
    Runs runs = {.options = options};
    Error error = {0};
    Status status = plan(&runs, operands, &error) ? execute(&runs) : print_failure(&error);
    manifest_free(&runs.manifest);
    receipt_free(&runs.receipt);
    sweep_free(&runs.sweep);
    sources_free(&runs.sources);
    arena_free(&runs.arena);
    return status;
}

static const Flag FLAGS[] = {
    {"output", FLAG_PATH, offsetof(RunOptions, output), "FILE|DIR", .letter = 'o',
     .help = "where the dump goes; with several runs, a folder, which is created"},
    {"no-output", FLAG_SWITCH, offsetof(RunOptions, no_output), .help = "write no dump"},
    {"steps", FLAG_COUNT, offsetof(RunOptions, steps), "N", .high = INT32_MAX,
     .help = "take N steps, whatever the scenario says"},
    {"sweep", FLAG_LIST, offsetof(RunOptions, sweeps), "PATH=A,B,...",
     .help = "one run for each value, or with 2..8:4 for 4 even values; repeat it for every combination of "
             "several keys"},
    {"manifest", FLAG_PATH, offsetof(RunOptions, manifest), "FILE",
     .help = "a CSV table of the runs (default for a sweep: manifest.csv beside the dumps)"},
    {"checkpoint-every", FLAG_COUNT, offsetof(RunOptions, checkpoint_every), "N", .low = 1,
     .help = "save the run every N steps, and when it is interrupted"},
    {"resume", FLAG_SWITCH, offsetof(RunOptions, resume), .help = "go on from the checkpoint, if there is one"},
    {"json", FLAG_SWITCH, offsetof(RunOptions, json), .help = "print one line of JSON for each run"},
    {"profile", FLAG_SWITCH, offsetof(RunOptions, profile),
     .help = "show the time that each stage took, and the costliest islands"},
    BATCH_FLAGS("1"),
    {0},
};

const Command RUN_COMMAND = {
    .name = "run",
    .summary = "simulate scenarios and write their dumps",
    .operands = "SCENARIO...",
    .min_operands = 1,
    .max_operands = ANY_NUMBER,
    .description =
        "Simulates each scenario, tests its expectations and writes NAME.traj into the current folder. "
        "A folder stands for all the scenarios in and below it. A run that is interrupted or fails "
        "keeps its steps so far as NAME.partial.traj.",
    .examples = (const char *const[]){"topple run starter.yaml",
                                      "topple run starter.yaml --set dynamic.ball.mass=3 -o heavy.traj",
                                      "topple run starter.yaml --sweep 'gravity=[0,-1.6,0],[0,-9.8,0]' -o out",
                                      "topple run starter.yaml --checkpoint-every 100 --resume", NULL},
    .flags = FLAGS,
    .defaults = &(const RunOptions){.steps = SCENARIO_STEPS},
    .options_size = sizeof(RunOptions),
    .run = run,
};
