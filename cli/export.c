// topple export: writes a trajectory in a format that other programs read.
#include "formats/export/export.h"

#include <string.h>

#include "cli/command.h"
#include "formats/asset/number.h"
#include "formats/viewer/viewer.h"

#define LOWEST_FPS 1e-3
#define HIGHEST_FPS 1e6
#define SMALLEST_SCALE 1e-6
#define LARGEST_SCALE 1e6

typedef struct ExportFlags {
    const char *output, *fps, *steps;
    TextArray only;
    UpAxis up;
    double scale;
    bool quiet;
} ExportFlags;

// A number, or a fraction such as 24000/1001.
static bool parse_fps(const char *text, double *fps, Error *error) {
    if (!text) return true;
    size_t length = strcspn(text, "/");
    const char *under = text[length] ? text + length + 1 : "1";
    double divisor = 1;
    bool decimal = number_read(text, length, '.', fps) && number_read(under, strlen(under), '.', &divisor);
    *fps /= divisor;
    return (decimal && *fps >= LOWEST_FPS && *fps <= HIGHEST_FPS) ||
           error_set(error, ERROR_INPUT,
                     "--fps takes a number from %g to %.0f, or a fraction such as 24000/1001, not '%s'",
                     LOWEST_FPS, HIGHEST_FPS, text);
}

// A page holds recorded frames, not resampled ones, so it counts them itself.
static bool write_page(ExportJob *job, Error *error) {
    const ExportOptions *given = &job->options;
    if (given->up != job->header->scene.up || given->scale != 1)
        return error_set(error, ERROR_INPUT,
                         "a page is in the run's metres and axes, so it takes no --up or --scale");
    ViewerOptions options = viewer_options(given->source, given->output);
    options.steps = given->steps;
    options.fps = given->fps;
    options.globs = given->globs;
    options.glob_count = given->glob_count;
    return viewer_write(options, &job->frame_count, job->warnings, error);
}

static Status run_export(const void *given, Operands operands) {
    const ExportFlags *flags = given;
    if (!flags->output)
        return print_error(STATUS_BAD_INPUT, "export needs -o OUT, whose ending chooses the format");
    ExportOptions options = {.source = operands.items[0],
                             .output = flags->output,
                             .globs = flags->only.items,
                             .glob_count = flags->only.count,
                             .up_given = flags->up != UP_AXIS_COUNT,
                             .up = flags->up,
                             .scale = flags->scale,
                             .write_page = write_page};
    Error error = {0};
    Text warnings = {0};
    uint32_t frames = 0;
    bool written =
        parse_fps(flags->fps, &options.fps, &error) && step_range_parse(&options.steps, flags->steps, &error) &&
        export_trajectory(options, &frames, &warnings, &error) && (!warnings.failed || error_no_memory(&error));
    print_warnings(&warnings);
    text_free(&warnings);
    if (!written) return print_failure(&error);
    if (flags->quiet) return STATUS_OK;
    printf("%s: ", flags->output);
    print_count(stdout, frames, "frame", "frames");
    putchar('\n');
    return STATUS_OK;
}

static const char *const AXES[] = {"y", "z", NULL};

static const Flag FLAGS[] = {
    {"output", FLAG_PATH, offsetof(ExportFlags, output), "OUT", .help = "the file to write", .letter = 'o'},
    {"fps", FLAG_TEXT, offsetof(ExportFlags, fps), "RATE",
     .help = "frames a second, such as 25 or 24000/1001 (default: the recorded rate)"},
    {"only", FLAG_LIST, offsetof(ExportFlags, only), "GLOB",
     .help = "only the bodies and cloths that match; may be given several times"},
    {"steps", FLAG_TEXT, offsetof(ExportFlags, steps), "FIRST:LAST[:STRIDE]",
     .help = "only these steps; the first becomes frame 0"},
    {"up", FLAG_CHOICE, offsetof(ExportFlags, up),
     .help = "the axis that points up in OUT (default: the scenario's, but y in a .glb)", .choices = AXES},
    {"scale", FLAG_NUMBER, offsetof(ExportFlags, scale), "UNITS",
     .help = "units to the metre: 100 gives centimetres (default: 1)", .low = SMALLEST_SCALE,
     .high = LARGEST_SCALE},
    {"quiet", FLAG_SWITCH, offsetof(ExportFlags, quiet), .help = "print only warnings and errors",
     .letter = 'q'},
    {0},
};

static const ExportFlags DEFAULTS = {.up = UP_AXIS_COUNT, .scale = 1};

static const char *const EXAMPLES[] = {
    "topple export drop.traj -o drop.glb --fps 30", "topple export drop.traj -o drop.usda --up z --scale 100",
    "topple export flag.traj -o flag.pc2 --only flag --fps 24000/1001", NULL};

const Command EXPORT_COMMAND = {
    .name = "export",
    .summary = "write a dump as an animation for other programs",
    .operands = "FILE.traj -o OUT",
    .min_operands = 1,
    .max_operands = 1,
    .description =
        "The ending of OUT chooses the format: .glb (glTF), .usda (USD), .pc2 or .mdd (a point cache, with its "
        "mesh "
        "beside it as .obj), .obj (a file for each frame, as NAME_0000.obj), or .html (a page that plays it). "
        "Frames are evenly spaced, and interpolated between the recorded steps.",
    .examples = EXAMPLES,
    .flags = FLAGS,
    .defaults = &DEFAULTS,
    .options_size = sizeof(ExportFlags),
    .run = run_export,
};
