// topple render: draws a dump as a picture.
#include <string.h>

#include "cli/batch/machine.h"
#include "cli/console/options.h"
#include "formats/asset/number.h"
#include "formats/file.h"
#include "formats/picture/picture.h"
#include "formats/trajectory/reader.h"

// Further out, a float's square overflows.
#define FURTHEST_PLACE 1e12

typedef struct RenderFlags {
    const char *output, *steps, *size, *view, *eye, *target;
    TextArray only, focus;
    uint32_t sheet, columns, threads;
    double zoom, field_of_view;
    bool follow, bare, quiet;
} RenderFlags;

// Exactly `count` numbers with commas between them.
static bool parse_numbers(const char *text, double *numbers, int count) {
    for (int i = 0; i < count; i++) {
        text += strspn(text, " ");
        size_t length = strcspn(text, ",");
        if (!number_read(text, length, '.', &numbers[i]) || !(fabs(numbers[i]) <= FURTHEST_PLACE) ||
            text[length] != (i + 1 < count ? ',' : '\0'))
            return false;
        text += length + 1;
    }
    return true;
}

static bool parse_place(const char *flag, const char *text, DVec3 *place, Error *error) {
    double numbers[3];
    if (!text) return true;
    if (!parse_numbers(text, numbers, 3))
        return error_set(error, ERROR_INPUT, "--%s takes X,Y,Z in metres, such as 0,1.5,-2, not '%s'", flag,
                         text);
    *place = (DVec3){numbers[0], numbers[1], numbers[2]};
    return true;
}

static bool parse_view(const char *text, CameraWish *wish, Error *error) {
    static const struct {
        const char *name, *angles;
    } VIEWS[] = {{"front", "0,5"}, {"right", "90,5"}, {"back", "180,5"}, {"left", "-90,5"}, {"top", "0,90"}};
    if (!text) return true;
    for (size_t i = 0; i < COUNT_OF(VIEWS); i++)
        if (strcmp(text, VIEWS[i].name) == 0) text = VIEWS[i].angles;
    double angles[2];
    if (!parse_numbers(text, angles, 2) || fabs(angles[1]) > 90)
        return error_set(error, ERROR_INPUT,
                         "--view takes front, right, back, left, top, or AZIMUTH,ELEVATION in degrees with an "
                         "elevation from -90 to 90, not '%s'",
                         text);
    wish->azimuth = angles[0];
    wish->elevation = angles[1];
    return true;
}

static bool parse_camera(const RenderFlags *flags, CameraWish *wish, Error *error) {
    if (flags->eye && flags->view)
        return error_set(error, ERROR_INPUT, "--eye and --view both place the camera; give one");
    if (flags->zoom > 0) wish->zoom = flags->zoom;
    if (flags->field_of_view > 0) wish->field_of_view = flags->field_of_view;
    if (!parse_view(flags->view, wish, error) || !parse_place("eye", flags->eye, &wish->eye, error) ||
        !parse_place("target", flags->target, &wish->target, error))
        return false;
    return dvec3_length(dvec3_sub(wish->eye, wish->target)) != 0 ||
           error_set(error, ERROR_INPUT, "--eye and --target are the same place");
}

static bool parse_options(const RenderFlags *flags, PictureOptions *options, Error *error) {
    if (!flags->output) return error_set(error, ERROR_INPUT, "render needs -o OUT.png");
    if (!file_has_ending(flags->output, ".png"))
        return error_set(error, ERROR_INPUT, "%s: render writes PNG, so the name must end in .png",
                         flags->output);
    options->count = flags->sheet || flags->steps ? flags->sheet : 1;
    options->columns = flags->columns;
    options->globs = flags->only.items;
    options->glob_count = flags->only.count;
    options->focus = flags->focus.items;
    options->focus_count = flags->focus.count;
    options->follow = flags->follow;
    options->bare = flags->bare;
    options->threads = flags->threads ? flags->threads : machine_count_processors();
    if (!step_range_parse(&options->steps, flags->steps, error)) return false;
    if (flags->sheet && options->steps.stride > 1)
        return error_set(error, ERROR_INPUT, "--sheet and a stride in --steps both space the steps; give one");
    return options_read_size(flags->size, &options->width, &options->height, error) &&
           parse_camera(flags, &options->camera, error);
}

static Status run_render(const void *given, Operands operands) {
    const RenderFlags *flags = given;
    PictureOptions options = picture_options_default();
    options.source = operands.items[0];
    Canvas canvas = {0};
    Error error = {0};
    uint32_t count = 0;
    bool written =
        parse_options(flags, &options, &error) && trajectory_spare(options.source, flags->output, &error) &&
        picture_draw(options, &canvas, &count, &error) && canvas_save(&canvas, flags->output, &error);
    free(canvas.pixels);
    if (!written) return print_failure(&error);
    if (flags->quiet) return STATUS_OK;
    printf("%s: ", flags->output);
    print_count(stdout, count, "step", "steps");
    printf(", %ux%u\n", canvas.width, canvas.height);
    return STATUS_OK;
}

static const Flag FLAGS[] = {
    {"output", FLAG_PATH, offsetof(RenderFlags, output), "OUT.png", .help = "the file to write", .letter = 'o'},
    {"steps", FLAG_TEXT, offsetof(RenderFlags, steps), "FIRST:LAST[:STRIDE]",
     .help = "a sheet of these steps, or one STEP (default: the last)"},
    {"sheet", FLAG_COUNT, offsetof(RenderFlags, sheet), "N",
     .help = "a sheet of N steps, spread over the run or over --steps", .low = 1},
    {"columns", FLAG_COUNT, offsetof(RenderFlags, columns), "N", .help = "pictures in each row of a sheet",
     .low = 1},
    {"size", FLAG_TEXT, offsetof(RenderFlags, size), "WIDTH[xHEIGHT]",
     .help = "of the whole, in pixels (default: 1280)"},
    {"only", FLAG_LIST, offsetof(RenderFlags, only), "GLOB",
     .help = "draw only the bodies and cloths that match; may be given several times"},
    {"focus", FLAG_LIST, offsetof(RenderFlags, focus), "GLOB",
     .help = "frame the bodies and cloths that match; may be given several times"},
    {"follow", FLAG_SWITCH, offsetof(RenderFlags, follow), .help = "frame each step of a sheet by itself"},
    {"view", FLAG_TEXT, offsetof(RenderFlags, view), "AZIMUTH,ELEVATION",
     .help = "where to look from, in degrees; or front, right, back, left or top"},
    {"eye", FLAG_TEXT, offsetof(RenderFlags, eye), "X,Y,Z", .help = "where the camera stands"},
    {"target", FLAG_TEXT, offsetof(RenderFlags, target), "X,Y,Z",
     .help = "what it looks at (default: the action)"},
    {"zoom", FLAG_NUMBER, offsetof(RenderFlags, zoom), "FACTOR",
     .help = "magnify the middle of the view (default: 1)", .low = 0.1, .high = 1000},
    {"fov", FLAG_NUMBER, offsetof(RenderFlags, field_of_view), "DEG",
     .help = "the field of view from top to bottom (default: 30)", .low = 1, .high = 150},
    {"no-caption", FLAG_SWITCH, offsetof(RenderFlags, bare),
     .help = "leave out the step, the time and the scale"},
    {"threads", FLAG_COUNT, offsetof(RenderFlags, threads), "N",
     .help = "threads (default: one for each processor)", .low = 1, .high = MAX_THREADS},
    {"quiet", FLAG_SWITCH, offsetof(RenderFlags, quiet), .help = "print only errors", .letter = 'q'},
    {0},
};

static const char *const EXAMPLES[] = {
    "topple render drop.traj -o drop.png", "topple render drop.traj -o sheet.png --sheet 6",
    "topple render drop.traj -o close.png --steps 45 --focus 'crate*' --view 60,20", NULL};

const Command RENDER_COMMAND = {
    .name = "render",
    .summary = "draw a step of a dump, or a sheet of several, as a PNG",
    .operands = "FILE.traj -o OUT.png",
    .min_operands = 1,
    .max_operands = 1,
    .description = "Needs no display. The camera frames the action unless it is told otherwise. Triggers, and "
                   "walls that would hide the action, are drawn as glass.",
    .examples = EXAMPLES,
    .flags = FLAGS,
    .options_size = sizeof(RenderFlags),
    .run = run_render,
};
