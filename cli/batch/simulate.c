#include "cli/batch/simulate.h"

#include <string.h>
#include <unistd.h>

#include "cli/batch/checkpoint.h"
#include "cli/batch/control_files.h"
#include "cli/batch/explain.h"
#include "cli/batch/outputs.h"
#include "cli/console/diagnostics.h"
#include "cli/console/interrupt.h"
#include "formats/file.h"
#include "formats/path.h"
#include "formats/scenario/cues.h"
#include "formats/trajectory/reader.h"
#include "sim/base/hash.h"

// All that one run holds while it goes.
typedef struct Run {
    const Simulation *simulation;
    const Scene *scene;
    const MeasurePlanArray *measures;
    Scene observed; // the same, but that the world may have to report more than the dump records
    Provenance provenance;
    Outcome *outcome;
    Progress *progress;
    double share_shown, shown_at;

    Tasks *tasks;
    RunDevice device;
    World *world;
    Expectations expectations;
    LiveView view;
    Meter *meter;
    Cues *cues; // NULL without --control
    Controller *controller;
    TrajectoryWriter *writer;
    Checkpoint checkpoint; // its path is NULL for a run without any
    bool resuming;
    const char *partial_path, *lock_path; // the second is NULL unless it holds the lock
    int lock;
    Arena arena;
    Error error;
} Run;

// How the steps ended. The frames so far are sound unless writing them is what failed.
typedef enum Ending {
    ENDING_COMPLETE,
    ENDING_INTERRUPTED,
    ENDING_WORLD_FAILED,
    ENDING_CONTROL_FAILED,
    ENDING_WRITING_FAILED
} Ending;

void outcome_fail(Outcome *outcome, const char *path, Error *error) {
    text_format(&outcome->messages, "%s: error: %s\n", path, error_message(error));
    outcome->status = status_worse(outcome->status, status_of(error->kind));
    error_clear(error);
}

void outcome_free(Outcome *outcome) {
    hotspots_free(&outcome->hotspots);
    measure_results_free(&outcome->measures);
    text_free(&outcome->swept_units);
    text_free(&outcome->images);
    text_free(&outcome->messages);
    arena_free(&outcome->arena);
}

static bool name_files(Run *run) {
    const Simulation *simulation = run->simulation;
    const char *output = simulation->output;
    if (!output) return true;
    const char *stem = strcmp(file_ending(output), ".traj") == 0 ? path_stem(&run->arena, output) : output;
    run->partial_path = stem ? path_format(&run->arena, "%s.partial.traj", stem) : NULL;
    if (!run->partial_path) return error_no_memory(&run->error);
    if (!simulation->checkpoint_every && !simulation->resume) return true;
    run->checkpoint.unfinished_path = path_format(&run->arena, "%s.unfinished", output);
    run->checkpoint.dump_path = output;
    run->checkpoint.path = path_format(&run->arena, "%s" CHECKPOINT_ENDING, output);
    return (run->checkpoint.unfinished_path && run->checkpoint.path) || error_no_memory(&run->error);
}

static bool take_lock(Run *run) {
    if (!run->checkpoint.path) return true;
    const char *output = run->simulation->output, *path = path_format(&run->arena, "%s.lock", output),
               *folder = path ? path_folder(&run->arena, path) : NULL;
    if (!folder) return error_no_memory(&run->error);
    int refusal = 0;
    run->lock =
        file_make_folders(folder, &run->error) ? checkpoint_lock(path, output, &refusal, &run->error) : -1;
    if (run->lock >= 0) run->lock_path = path;
    if (run->lock >= 0 && refusal)
        text_format(&run->outcome->messages,
                    "%s: warning: cannot lock %s: %s; a second run with this output would not be refused, and "
                    "would damage it\n",
                    run->simulation->path, path, strerror(refusal));
    return run->lock >= 0;
}

static bool find_checkpoint(Run *run) {
    const Simulation *simulation = run->simulation;
    const char *path = run->checkpoint.path;
    if (output_holds_other(run->checkpoint.unfinished_path, OUTPUT_DUMP))
        return error_set(&run->error, ERROR_INPUT,
                         "%s is no topple dump, so it is not replaced; move or delete it, or give another -o",
                         run->checkpoint.unfinished_path);
    if (path && access(path, F_OK) == 0) {
        if (!simulation->resume)
            return error_set(
                &run->error, ERROR_INPUT,
                "an earlier run left the checkpoint %s; add --resume to go on from it, or delete it", path);
        if (!checkpoint_verify(&run->checkpoint, &run->resuming, &run->error)) return false;
    }
    if (simulation->resume && !run->resuming && !simulation->in_batch)
        text_format(&run->outcome->messages,
                    "%s: warning: there is no checkpoint %s to go on from, so it ran from the start\n",
                    simulation->path, path);
    return true;
}

// Shows the world's present step to the expectations, the measures and the dump.
static bool observe(Run *run) {
    const StepReport *report = world_report(run->world);
    run->outcome->last_step = report->step;
    run->outcome->hash = report->run_hash;
    solver_log_add(&run->outcome->solver, run->scene, report->step, &report->solver);
    expectations_observe(&run->expectations, run->world);
    if (report->step == 1)
        explain_overlaps(&run->outcome->messages, run->simulation->path, run->scene, &report->overlaps);
    bool written = run->writer && (run->simulation->owner || trajectory_records_step(run->scene, report->step)),
         measured = meter_is_due(run->meter, report->step), shown = measured || run->controller;
    const Frame *frame = written || shown ? world_frame(run->world) : NULL;
    if ((written || shown) && !frame) return error_no_memory(&run->error);
    if (shown) live_view_show(&run->view, report, frame);
    if (measured && !meter_observe(run->meter, run->world)) return error_no_memory(&run->error);
    return !run->writer || trajectory_writer_add(run->writer, report, written ? frame : NULL, &run->error);
}

static bool restore(Run *run) {
    if (!checkpoint_restore(&run->checkpoint, &run->error)) return false;
    const StepReport *report = world_report(run->world);
    run->outcome->first_step = run->outcome->last_step = report->step;
    run->outcome->hash = report->run_hash;
    run->share_shown = report->step / (run->scene->steps + 1.0);
    progress_skip(run->progress, run->share_shown);
    return true;
}

static bool prepare(Run *run) {
    run->checkpoint.expectations = &run->expectations;
    run->checkpoint.solver = &run->outcome->solver;
    if (live_view_start(&run->view, run->scene))
        run->checkpoint.meter = run->meter = meter_create(run->measures, &run->view, run->simulation->isa);
    if (!run->meter) return error_no_memory(&run->error);
    return name_files(run) && take_lock(run) && find_checkpoint(run) &&
           (expectations_start(&run->expectations, run->scene) || error_no_memory(&run->error));
}

static Scene scene_to_watch(Scene scene) {
    scene.record.joints = true;
    scene.record.events |= scene.joints.count > 0;
    for (size_t i = 0; i < scene.bodies.count; i++) scene.record.events |= scene.bodies.items[i].trigger;
    return scene;
}

static bool start(Run *run) {
    const Simulation *simulation = run->simulation;
    if (simulation->threads > 1) {
        run->tasks = tasks_create(simulation->threads);
        if (!run->tasks) return error_no_memory(&run->error);
    }
    run->observed = simulation->owner ? scene_to_watch(*run->scene) : *run->scene;
    meter_ask_for_tables(run->measures, &run->observed.record);
    run->observed.record.joints |= run->cues != NULL;
    if (run->cues && !cues_attach(run->cues, &run->observed)) return error_no_memory(&run->error);
    run->world = world_create(&run->observed, simulation->isa, run->tasks, &run->error);
    if (!run->world) return false;
    DeviceOptions device = {.timed = simulation->times_kernels, .tasks = run->tasks};
    if (!run_device_start(&run->device, simulation->device, device, run->scene, run->world))
        return error_no_memory(&run->error);
    if (simulation->output) {
        const CompareScope *scope = &run->outcome->check.scope;
        TrajectoryWriterOptions options = {
            .input_hash = run->checkpoint.input_hash,
            .isa = simulation->isa,
            .tasks = run->tasks,
            .work_path = run->checkpoint.unfinished_path,
            .resuming = run->resuming,
            .provenance = run->provenance,
            .watched = simulation->owner != NULL,
            .scope_end = scope->ends_early && !scope->only_measures ? scope->last_step : 0};
        run->writer = trajectory_writer_create(simulation->output, run->scene, options, &run->error);
        if (!run->writer) return false;
    }
    if (run->cues) {
        run->controller = controller_start(simulation->control, &run->view, run->cues, &run->error);
        if (!run->controller) return false;
    }
    run->checkpoint.world = run->world;
    run->checkpoint.writer = run->writer;
    return run->resuming ? restore(run) : observe(run);
}

static void show_progress(Run *run, double now) {
    if (now - run->shown_at < PROGRESS_INTERVAL / 2) return;
    double share = run->outcome->last_step / (run->scene->steps + 1.0);
    progress_advance(run->progress, share - run->share_shown, run->simulation->path);
    run->share_shown = share;
    run->shown_at = now;
}

static Ending take_steps(Run *run) {
    Outcome *outcome = run->outcome;
    uint32_t every = run->simulation->checkpoint_every;
    while (outcome->last_step < run->scene->steps) {
        bool interrupted = interrupt_requested();
        bool due = every && outcome->last_step % every == 0 && outcome->last_step > outcome->first_step;
        if (run->checkpoint.path && (due || interrupted) && !checkpoint_save(&run->checkpoint, &run->error))
            return ENDING_WRITING_FAILED;
        if (interrupted) return ENDING_INTERRUPTED;
        if (run->controller && !controller_consult(run->controller, run->world, &run->error))
            return run->error.kind == ERROR_NONE ? ENDING_INTERRUPTED : ENDING_CONTROL_FAILED;

        double before = clock_seconds(), shared = tasks_shared_seconds(run->tasks);
        if (!world_step(run->world, &run->error)) return ENDING_WORLD_FAILED;
        double after = clock_seconds();
        run_device_watch(&run->device, outcome->last_step + 1);
        outcome->step_seconds += after - before;
        outcome->serial_seconds += after - before - (tasks_shared_seconds(run->tasks) - shared);
        if (!observe(run)) return ENDING_WRITING_FAILED;
        show_progress(run, after);
    }
    if (run->controller &&
        !controller_finish(run->controller, run->simulation->path, &outcome->messages, &run->error))
        return ENDING_CONTROL_FAILED;
    return ENDING_COMPLETE;
}

static void finish(Run *run) {
    Outcome *outcome = run->outcome;
    outcome->profile = *world_profile(run->world);
    TrajectorySummary summary = {0};
    if (run->writer && !(trajectory_writer_add_measures(run->writer, &outcome->measures, &run->error) &&
                         trajectory_writer_finish(run->writer, &summary, &run->error))) {
        outcome_fail(outcome, run->simulation->path, &run->error);
        return;
    }
    outcome->bytes = summary.bytes;
    outcome->finished = true;
    // What the interruption left is now part of the whole dump.
    if (run->resuming && trajectory_has_magic(run->partial_path)) unlink(run->partial_path);
    if (!run->checkpoint.path) return;
    run->checkpoint.run_hash = summary.run_hash;
    run->checkpoint.dump_bytes = summary.bytes;
    if (!run->simulation->in_batch)
        unlink(run->checkpoint.path);
    else if (!checkpoint_save(&run->checkpoint, &run->error))
        outcome_fail(outcome, run->simulation->path, &run->error);
}

static void finish_early(Run *run, Ending ending) {
    Outcome *outcome = run->outcome;
    outcome->interrupted = ending == ENDING_INTERRUPTED;
    if (outcome->interrupted)
        error_set(&run->error, ERROR_RUN, "interrupted at step %u of %u", outcome->last_step,
                  run->scene->steps);
    outcome_fail(outcome, run->simulation->path, &run->error);
    if (ending != ENDING_WRITING_FAILED && run->writer && run->simulation->keep_partial) {
        if (output_holds_other(run->partial_path, OUTPUT_DUMP))
            text_format(&outcome->messages, "%s is no dump, so the steps so far were not written over it\n",
                        run->partial_path);
        else if (trajectory_writer_finish_partial(run->writer, run->partial_path, NULL, &run->error))
            text_format(&outcome->messages, "The steps up to %u are in %s\n", outcome->last_step,
                        run->partial_path);
        else
            outcome_fail(outcome, run->simulation->path, &run->error);
    }
    if (ending != ENDING_WORLD_FAILED && run->checkpoint.path && access(run->checkpoint.path, F_OK) == 0)
        text_format(&outcome->messages, "With --resume it goes on from %s\n", run->checkpoint.path);
}

// Bounds whose time never came, in a run that --steps has cut short, are neither met nor failed.
static void report_measures(const Run *run) {
    Outcome *outcome = run->outcome;
    for (size_t i = 0; i < run->measures->count; i++) {
        const MeasurePlan *plan = &run->measures->items[i];
        double value = outcome->measures.list.items[i].value = meter_value(run->meter, i);
        bool judged = plan->bounded && plan->from <= run->scene->steps,
             within = value >= plan->low && value <= plan->high;
        outcome->met_expectations += judged && within;
        outcome->failed_expectations += judged && !within;
        explain_measure(&outcome->messages, plan, value, judged && !within);
    }
}

static void report_expectations(const Run *run, bool whole) {
    const char *target = explain_first_failure(&run->expectations, &run->outcome->failed_step);
    if (target) snprintf(run->outcome->failed_target, sizeof run->outcome->failed_target, "%s", target);
    Outcome *outcome = run->outcome;
    for (size_t i = 0; i < run->scene->expectations.count; i++) {
        const Verdict *verdict = &run->expectations.verdicts[i];
        outcome->failed_expectations += verdict->failed_targets > 0;
        outcome->met_expectations += verdict->judged && !verdict->failed_targets;
    }
    explain_expectations(&outcome->messages, &run->expectations, whole);
    if (whole) report_measures(run);
    if (outcome->failed_expectations) outcome->status = STATUS_DIFFERENT;
}

static void report_solver(const Run *run, const IslandCost *costs) {
    Outcome *outcome = run->outcome;
    explain_solver(&outcome->messages, run->simulation->path, run->scene, &outcome->solver);
    if (run->simulation->wants_hotspots &&
        !hotspots_find(&outcome->hotspots, run->scene, &outcome->solver, costs))
        outcome_fail(outcome, run->simulation->path, &(Error){.kind = ERROR_RUN});
}

// Gives the outcome of a run that had finished when its batch was stopped.
static bool recall(Run *run) {
    if (!checkpoint_restore(&run->checkpoint, &run->error)) return false;
    Outcome *outcome = run->outcome;
    outcome->first_step = outcome->last_step = run->scene->steps;
    outcome->hash = run->checkpoint.run_hash;
    outcome->bytes = run->checkpoint.dump_bytes;
    outcome->finished = true;
    report_expectations(run, true);
    report_solver(run, NULL);
    run->share_shown = 1;
    progress_skip(run->progress, run->share_shown);
    if (!run->simulation->in_batch) unlink(run->checkpoint.path);
    return true;
}

// False if it could not start.
static bool run_steps(Run *run) {
    if (!start(run)) return false;
    Ending ending = take_steps(run);
    report_expectations(run, ending == ENDING_COMPLETE);
    report_solver(run, ending == ENDING_WORLD_FAILED ? NULL : world_island_costs(run->world));
    if (ending == ENDING_COMPLETE)
        finish(run);
    else
        finish_early(run, ending);
    return true;
}

static void run_scene(Run *run) {
    if (!prepare(run) || !(run->checkpoint.dump_bytes ? recall(run) : run_steps(run))) {
        // A checkpoint that was refused may have filled some of it.
        run->outcome->solver = (SolverLog){0};
        outcome_fail(run->outcome, run->simulation->path, &run->error);
    }
    trajectory_writer_destroy(run->writer);
    if (run->lock_path) checkpoint_unlock(run->lock_path, run->lock);
    if (run->world) world_destroy(run->world);
    if (!run_device_end(&run->device, run->simulation->path, &run->outcome->messages, &run->outcome->device,
                        &run->outcome->arena))
        outcome_fail(run->outcome, run->simulation->path, &(Error){.kind = ERROR_RUN});
    tasks_destroy(run->tasks);
    expectations_free(&run->expectations);
    controller_destroy(run->controller);
    meter_destroy(run->meter);
    live_view_free(&run->view);
    arena_free(&run->arena);
}

// Copies what must outlast the scenario. False when memory runs out.
static bool keep_wishes(Outcome *outcome, const Scenario *scenario) {
    for (size_t i = 0; i < scenario->measures.count; i++) {
        const MeasurePlan *plan = &scenario->measures.items[i];
        outcome->expectations += plan->bounded;
        if (!measure_results_add(&outcome->measures, (MeasureResult){plan->name, plan->unit, (double)NAN,
                                                                     plan->tolerance, plan->bounded}))
            return false;
    }
    outcome->check = scenario->check;
    CompareScope *scope = &outcome->check.scope;
    if (!scope->ignored_count) return true;
    const char **globs = arena_allocate(&outcome->arena, scope->ignored_count, sizeof *globs);
    scope->ignored = globs;
    for (size_t i = 0; globs && i < scope->ignored_count; i++) {
        globs[i] = arena_copy_text(&outcome->arena, scenario->check.scope.ignored[i]);
        if (!globs[i]) return false;
    }
    return globs != NULL;
}

// Even a scenario that is wrong has read some files. False when memory runs out.
static bool describe_inputs(Outcome *outcome, const Scenario *scenario) {
    for (size_t i = 0; i < scenario->swept_units.count; i++)
        text_format(&outcome->swept_units, "%s%s", i ? ";" : "", scenario->swept_units.items[i]);
    provenance_write_images(&scenario->provenance, &outcome->images);
    return !outcome->swept_units.failed && !outcome->images.failed;
}

static bool load(Scenario *scenario, const Simulation *simulation, Outcome *outcome) {
    ScenarioOptions loading = simulation->loading;
    loading.least_steps = simulation->steps ? *simulation->steps : 0;
    loading.takes_cues = simulation->control.command != NULL;
    loading.keep_values = simulation->owner != NULL;
    ErrorKind loaded = scenario_load(scenario, simulation->path, loading);
    outcome->status = diagnostics_describe(&outcome->messages, scenario, loaded, simulation->path);
    outcome->fragment = loaded == ERROR_NONE && scenario->fragment;
    outcome->has_expectations = scenario->has_expectations;
    Error error = {0};
    if (!((loaded != ERROR_NONE ||
           control_files_note(scenario, simulation->path, simulation->control.command, &error)) &&
          (describe_inputs(outcome, scenario) || error_no_memory(&error)))) {
        outcome_fail(outcome, simulation->path, &error);
        return false;
    }
    if (loaded != ERROR_NONE || scenario->fragment) return false;

    Scene *scene = &scenario->scene;
    if (simulation->steps && *simulation->steps != scene->steps) {
        scene->steps = *simulation->steps;
        scenario->input_hash = hash_add(scenario->input_hash, scene->steps);
    }
    outcome->bodies = scene->bodies.count;
    outcome->joints = scene->joints.count;
    outcome->cloths = scene->cloths.count;
    outcome->particles = scene_count_vertices(scene);
    outcome->expectations = scene->expectations.count;
    outcome->rate = scene->rate;
    if (keep_wishes(outcome, scenario)) return true;
    outcome_fail(outcome, simulation->path, &(Error){.kind = ERROR_RUN});
    return false;
}

void simulate(const Simulation *simulation, Progress *progress, Outcome *outcome) {
    double started = clock_seconds();
    Scenario scenario = {0};
    Run run = {.simulation = simulation,
               .scene = &scenario.scene,
               .measures = &scenario.measures,
               .outcome = outcome,
               .progress = progress};
    if (load(&scenario, simulation, outcome)) {
        run.checkpoint.input_hash = scenario.input_hash;
        run.cues = scenario.cues;
        run.provenance = scenario.provenance;
        run.provenance.scenario = simulation->owner ? simulation->owner : file_base_name(simulation->path);
        run_scene(&run);
    }
    scenario_free(&scenario);
    progress_advance(progress, 1 - run.share_shown, simulation->path);
    if (outcome->messages.failed) outcome->status = STATUS_FAILED;
    outcome->total_seconds = clock_seconds() - started;
}
