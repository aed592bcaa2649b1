// topple diff: compares two dumps.
#include "cli/batch/tolerance.h"

typedef struct DiffOptions {
    Tolerance tolerance;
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

static Status diff(const void *given, Operands operands) {
    const DiffOptions *options = given;
    CompareOptions nearness = tolerance_options(options->tolerance);
    Comparison comparison = {0};
    Error error = {0};
    bool ok = tolerance_check(options->tolerance, &error) &&
              trajectory_compare(operands.items[0], operands.items[1], nearness, &comparison, &error);
    Status status = ok ? print_comparison(&comparison, operands, nearness.tolerant) : print_failure(&error);
    comparison_free(&comparison);
    return status;
}

static const Flag FLAGS[] = {
    TOLERANCE_FLAGS(offsetof(DiffOptions, tolerance)),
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
                                      "topple diff starter.traj heavy.traj --tolerance 0.01", NULL},
    .flags = FLAGS,
    .defaults = &(const DiffOptions){.tolerance = TOLERANCE_NONE},
    .options_size = sizeof(DiffOptions),
    .run = diff,
};
