// topple diff: compares two dumps.

#include "cli/batch/tolerance.h"
#include "formats/file.h"
#include "formats/trajectory/reader.h"
#include "formats/viewer/viewer.h"

typedef struct DiffOptions {
    Tolerance tolerance;
    const char *output;
} DiffOptions;

static Status print_comparison(const Comparison *comparison, Operands operands, bool tolerant) {
    const char *verdict = !comparison->same ? "differ"
                          : tolerant        ? "agree within the tolerance"
                                            : "are the same";
    printf("%s and %s ", operands.items[0], operands.items[1]);
    print_inked(stdout, comparison->same ? INK_GREEN : INK_RED, verdict);
    putchar('\n');

    Text details = {0};
    text_add(&details, comparison->report);
    uint32_t first = comparison->files[0].physics_revision, second = comparison->files[1].physics_revision;
    if (first != second) text_format(&details, "They are of physics revisions %u and %u.\n", first, second);
    print_messages(stdout, "  ", &details);
    Status status = details.failed ? STATUS_FAILED : comparison->same ? STATUS_OK : STATUS_DIFFERENT;
    text_free(&details);
    return status;
}

static Status write_page(const char *path, Operands operands, CompareOptions nearness) {
    ViewerOptions options = viewer_options(operands.items[1], path);
    options.ghost = operands.items[0];
    options.nearness = nearness;
    Text warnings = {0};
    Error error = {0};
    bool written = trajectory_spare(options.ghost, path, &error) &&
                   trajectory_spare(options.source, path, &error) &&
                   viewer_write(options, NULL, &warnings, &error);
    print_warnings(&warnings);
    text_free(&warnings);
    if (written) printf("  %s plays both.\n", path);
    return written ? STATUS_OK : print_failure(&error);
}

static Status diff(const void *given, Operands operands) {
    const DiffOptions *options = given;
    if (options->output && !file_has_ending(options->output, ".html"))
        return print_error(STATUS_BAD_INPUT, "%s: diff writes a page, so the name must end in .html",
                           options->output);
    CompareOptions nearness = tolerance_options(options->tolerance);
    Comparison comparison = {0};
    Error error = {0};
    bool ok = tolerance_check(options->tolerance, &error) &&
              trajectory_compare(operands.items[0], operands.items[1], nearness, &comparison, &error);
    Status status = ok ? print_comparison(&comparison, operands, nearness.tolerant) : print_failure(&error);
    comparison_free(&comparison);
    if (ok && options->output) status = status_worse(status, write_page(options->output, operands, nearness));
    return status;
}

static const Flag FLAGS[] = {
    TOLERANCE_FLAGS(offsetof(DiffOptions, tolerance)),
    {"output", FLAG_PATH, offsetof(DiffOptions, output), "OUT.html",
     .help = "write a page that plays B, with A as a ghost", .letter = 'o'},
    {0},
};

const Command DIFF_COMMAND = {
    .name = "diff",
    .summary = "compare two dumps",
    .operands = "A.traj B.traj",
    .min_operands = 2,
    .max_operands = 2,
    .description = "Compares two dumps, and reports the first step that differs, the first body or cloth that "
                   "visibly differs, and the largest error.",
    .examples = (const char *const[]){"topple diff starter.traj heavy.traj",
                                      "topple diff starter.traj heavy.traj --tolerance 0.01",
                                      "topple diff starter.traj heavy.traj -o diff.html", NULL},
    .flags = FLAGS,
    .defaults = &(const DiffOptions){.tolerance = TOLERANCE_NONE},
    .options_size = sizeof(DiffOptions),
    .run = diff,
};
