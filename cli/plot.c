// topple plot: draws columns of dumps, or the measures of a sweep.
#include <string.h>

#include "cli/console/options.h"
#include "cli/plots/plots.h"
#include "formats/file.h"
#include "formats/path.h"
#include "formats/trajectory/reader.h"

enum { DEFAULT_WIDTH = 1200 };

typedef struct PlotOptions {
    PlotWish wish; // but that each of its `y` may be a list
    const char *size, *title;
    bool quiet;
} PlotOptions;

static bool split_columns(TextArray *columns, const TextArray *lists, Arena *arena) {
    for (size_t i = 0; i < lists->count; i++) {
        char *rest = arena_copy_text(arena, lists->items[i]);
        if (!rest) return false;
        for (char *word; (word = strsep(&rest, ","));)
            if (!ARRAY_PUSH(*columns, word + strspn(word, " "))) return false;
    }
    return true;
}

static bool is_dump(const char *path) { return file_has_ending(path, ".traj") || trajectory_has_magic(path); }

static bool check_files(const PlotWish *wish, Error *error) {
    if (!wish->output)
        return error_set(error, ERROR_INPUT, "plot needs -o, with a name that ends in .svg or .png");
    if (!file_has_ending(wish->output, ".svg") && !file_has_ending(wish->output, ".png"))
        return error_set(error, ERROR_INPUT, "%s: the name of a plot must end in .svg or .png", wish->output);
    for (size_t i = 0; i < wish->files.count; i++) {
        const char *path = wish->files.items[i];
        if (path_is_scenario(path))
            return error_set(error, ERROR_INPUT,
                             "%s is a scenario: run it first, and plot its dump or its manifest", path);
        if (is_dump(path) != is_dump(wish->files.items[0]))
            return error_set(error, ERROR_INPUT, "a plot is of dumps or of manifests, but not of both");
    }
    return true;
}

static Status plot(const void *given, Operands operands) {
    const PlotOptions *options = given;
    PlotWish wish = options->wish;
    wish.files = operands;
    wish.y = (TextArray){0};
    uint32_t width = DEFAULT_WIDTH, height = 0;
    Arena arena = {0};
    Chart chart = {0};
    Error error = {0};
    bool made = check_files(&wish, &error) && options_read_size(options->size, &width, &height, &error) &&
                (split_columns(&wish.y, &options->wish.y, &arena) || error_no_memory(&error)) &&
                (is_dump(operands.items[0]) ? plot_dumps : plot_manifests)(&chart, &wish, &error);
    if (options->title) chart.title = options->title;
    made = made && chart_save(&chart, wish.output, width, height, &error);
    if (made && !options->quiet) {
        fputs("wrote ", stdout);
        print_plain(stdout, wish.output);
        putchar('\n');
    }
    chart_free(&chart);
    ARRAY_FREE(wish.y);
    arena_free(&arena);
    return made ? STATUS_OK : print_failure(&error);
}

static const Flag FLAGS[] = {
    {"output", FLAG_PATH, offsetof(PlotOptions, wish.output), "OUT", .letter = 'o',
     .help = "the file to write: .svg or .png"},
    {"columns", FLAG_LIST, offsetof(PlotOptions, wish.y), "A,B,...", .letter = 'y',
     .help = "what to draw (default: a table's main columns, or all of a manifest's measures)"},
    {"against", FLAG_TEXT, offsetof(PlotOptions, wish.x), "COLUMN", .letter = 'x',
     .help = "the horizontal axis (default: time, or the swept key with the most values)"},
    {"table", FLAG_CHOICE, offsetof(PlotOptions, wish.table), .choices = ROW_TABLE_NAMES,
     .help = "the dump's table (default: the first that has the columns)"},
    {"only", FLAG_LIST, offsetof(PlotOptions, wish.only), "GLOB",
     .help = "only a dump's rows with a name that matches; may be given several times"},
    {"steps", FLAG_TEXT, offsetof(PlotOptions, wish.steps), "FIRST:LAST[:STRIDE]",
     .help = "only these steps of a dump"},
    {"size", FLAG_TEXT, offsetof(PlotOptions, size), "WIDTH[xHEIGHT]",
     .help = "in pixels (default: 1200 wide)"},
    {"title", FLAG_TEXT, offsetof(PlotOptions, title), "TEXT", .help = "in place of the file's name"},
    {"quiet", FLAG_SWITCH, offsetof(PlotOptions, quiet), .letter = 'q', .help = "print only what went wrong"},
    {0},
};

const Command PLOT_COMMAND = {
    .name = "plot",
    .summary = "draw columns of dumps, or the measures of a sweep",
    .operands = "FILE.traj...|MANIFEST.csv...",
    .min_operands = 1,
    .max_operands = ANY_NUMBER,
    .description =
        "Draws columns of dumps against time, with a curve for each name in each dump; or the measures "
        "in a sweep's manifest against a swept key, with a curve for each value of the other keys.",
    .examples = (const char *const[]){"topple plot starter.traj -y py,vy --only ball -o ball.svg",
                                      "topple plot starter.traj --table totals -o energy.png",
                                      "topple plot out/manifest.csv -o sweep.svg", NULL},
    .flags = FLAGS,
    .defaults = &(const PlotOptions){.wish.table = ROW_TABLE_COUNT},
    .options_size = sizeof(PlotOptions),
    .run = plot,
};
