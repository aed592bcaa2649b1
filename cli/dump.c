// topple dump: prints one table of a trajectory.
#include "cli/command.h"
#include "formats/export/rows.h"

typedef struct DumpOptions {
    RowTable table;
    RowFormat format;
    const char *steps;
    TextArray only;
} DumpOptions;

typedef struct FramesSeen {
    bool any, with_solver;
} FramesSeen;

// Damage is named where it is met, and the steps beyond it are still printed.
static Status print_steps(TrajectoryReader *reader, StepRange range, RowWriter *rows, FramesSeen *seen) {
    Status status = STATUS_OK;
    Error error = {0};
    const TrajectoryStep *step;
    if (range.first > 0) trajectory_reader_seek(reader, range.first);
    for (ReadResult result;
         !ferror(stdout) && (result = trajectory_reader_next(reader, &step, &error)) != READ_END;) {
        if (result == READ_FAILED) {
            status = status_worse(status, print_failure(&error));
            continue;
        }
        if (step_range_has(range, step->step)) {
            rows_add_step(rows, step);
            seen->any |= step->frame != NULL;
            seen->with_solver |= step->frame && step->frame->has_solver;
        }
        if (step->step >= range.last) break;
    }
    // The steps that were passed over may be damaged too, and a damaged file must never pass for a whole one.
    bool passed_over = range.first > 0 || range.last != NO_INDEX;
    if (status == STATUS_OK && passed_over && !trajectory_reader_verify(reader, &error))
        return print_failure(&error);
    return status;
}

static Status print_table(const DumpOptions *options, const char *path, StepRange range,
                          TrajectoryReader *reader, const Selection *selection) {
    const TrajectoryHeader *header = trajectory_reader_header(reader);
    const char *name = ROW_TABLE_NAMES[options->table];
    Error error = {0};
    const TrajectorySummary *summary = trajectory_reader_summary(reader, &error);
    if (!summary && range.first == STEP_LAST) return print_failure(&error);
    error_clear(&error);
    step_range_settle(&range, !summary                           ? 0
                              : rows_need_frames(options->table) ? summary->last_frame_step
                                                                 : summary->last_step);
    if (summary && range.first > summary->last_step)
        return print_error(STATUS_BAD_INPUT, "--steps %s: %s ends at step %u", options->steps, path,
                           summary->last_step);
    if (summary && summary->partial)
        print_warning("%s is partial: its run was stopped at step %u", path, summary->last_step);
    if (!rows_are_recorded(options->table, &header->scene))
        print_warning("%s has no %s: to record them, run with --set record.%s=true", path, name, name);
    RowWriter *rows = rows_create(options->table, options->format, header, selection, stdout);
    if (!rows) return print_no_memory();
    FramesSeen seen = {0};
    Status status = print_steps(reader, range, rows, &seen);
    if (!rows_finish(rows)) return print_no_memory();
    if (status == STATUS_OK && !seen.any && rows_need_frames(options->table))
        print_warning("none of those steps was recorded: %s has one in every %u", path,
                      header->scene.record.every);
    if (options->table == ROWS_SOLVER && seen.any && !seen.with_solver)
        print_warning("%s has no solver table, as an older topple wrote it: run its scenario again", path);
    return status;
}

static Status run_dump(const void *given, Operands operands) {
    const DumpOptions *options = given;
    const char *path = operands.items[0];
    Error error = {0};
    StepRange range;
    if (!step_range_parse(&range, options->steps, &error)) return print_failure(&error);
    if (options->table == ROWS_TOTALS && options->only.count)
        return print_error(STATUS_BAD_INPUT,
                           "--only does not apply to the totals, which are of the whole scene");
    if (options->table == ROWS_SOLVER && options->only.count)
        return print_error(STATUS_BAD_INPUT,
                           "--only does not apply to the solver table, which has the worst of the whole scene");
    TrajectoryReader *reader = trajectory_reader_open(path, rows_parts(options->table), &error);
    if (!reader) return print_failure(&error);
    Selection selection;
    Status status = selection_make(&selection, &trajectory_reader_header(reader)->scene, SELECT_ROWS,
                                   options->only.items, options->only.count, &error)
                        ? print_table(options, path, range, reader, &selection)
                        : print_failure(&error);
    selection_free(&selection);
    trajectory_reader_close(reader);
    return status;
}

static const Flag FLAGS[] = {
    {"table", FLAG_CHOICE, offsetof(DumpOptions, table), .help = "the table to print (default: bodies)",
     .choices = ROW_TABLE_NAMES},
    {"format", FLAG_CHOICE, offsetof(DumpOptions, format),
     .help = "CSV with a line of column names (the default), or one JSON object a line",
     .choices = ROW_FORMAT_NAMES},
    {"steps", FLAG_TEXT, offsetof(DumpOptions, steps), "FIRST:LAST[:STRIDE]",
     .help = "only these steps, both ends included; either end may be left out"},
    {"only", FLAG_LIST, offsetof(DumpOptions, only), "GLOB",
     .help = "only rows with a name that matches; may be given several times"},
    {0},
};

static const char *const EXAMPLES[] = {"topple dump drop.traj --only 'crate*' --steps 0:120:10",
                                       "topple dump drop.traj --table totals --format jsonl", NULL};

const Command DUMP_COMMAND = {
    .name = "dump",
    .summary = "print a table of a dump as CSV or JSON lines",
    .operands = "FILE.traj",
    .min_operands = 1,
    .max_operands = 1,
    .description =
        "Prints one table, in metres, seconds and degrees, to the recording's precision. Of a cut or damaged "
        "dump it prints the steps that are whole, names the damage and exits with status 2.",
    .examples = EXAMPLES,
    .flags = FLAGS,
    .options_size = sizeof(DumpOptions),
    .run = run_dump,
};
