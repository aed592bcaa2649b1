#include "formats/picture/picture.h"

#include "formats/picture/caption.h"
#include "formats/picture/cords.h"
#include "formats/picture/shade.h"
#include "formats/picture/trace.h"

enum { DEFAULT_WIDTH = 1280, GUTTER = 4, PROBES = 256 };
#define CELL_SHAPE 1.6 // width over height
// The view is at least this many of the ground's squares wide, and less than ten times as many.
#define FEWEST_SQUARES 2.5
// Scenery that hides more than this share of the action is drawn as glass.
#define MOST_HIDDEN 0.3
// Scenery that is this share of the view wide is ground.
#define GROUND_SHARE 0.7
#define CORD_PIXELS 1.4

typedef struct ContactSheet {
    PictureOptions options; // with nothing left to be chosen
    Resampler *resampler;
    const TrajectoryHeader *header;
    Selection drawn, framed;
    IndexArray steps;
    CordArray cords;
    uint32_t cell_width, cell_height;
    Framing framing;
    Props props;
    Tasks *tasks;
} ContactSheet;

PictureOptions picture_options_default(void) {
    return (PictureOptions){.steps = {0, NO_INDEX, 1},
                            .count = 1,
                            .width = DEFAULT_WIDTH,
                            .camera = camera_wish_default(),
                            .threads = 1};
}

// Steps that are chosen for the user are recorded ones.
static uint32_t spread_step(const ContactSheet *sheet, uint32_t index) {
    StepRange range = sheet->options.steps;
    uint32_t count = sheet->options.count;
    if (index + 1 == count) return range.last;
    double every = fmax(sheet->header->scene.record.every, 1);
    double step = range.first + (double)(range.last - range.first) * index / (count - 1);
    return (uint32_t)fmin(fmax(round(step / every) * every, range.first), range.last);
}

static bool choose_steps(ContactSheet *sheet, Error *error) {
    PictureOptions *options = &sheet->options;
    StepRange *range = &options->steps;
    uint32_t end = resampler_summary(sheet->resampler)->last_frame_step;
    step_range_settle(range, end);
    if (range->first > end)
        return error_set(error, ERROR_INPUT, "there is no step %u: %s ends at step %u", range->first,
                         options->source, end);
    if (range->last > end) range->last = end;
    uint32_t count = options->count ? options->count : (range->last - range->first) / range->stride + 1;
    const uint32_t most = PICTURE_LARGEST_SIDE / PICTURE_SMALLEST_SIDE;
    if (count > most * most)
        return error_set(error, ERROR_INPUT, "%u steps do not fit on a sheet; choose fewer with --sheet",
                         count);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t step = options->count ? spread_step(sheet, i) : range->first + i * range->stride;
        if (i && step == sheet->steps.items[sheet->steps.count - 1]) continue;
        if (!ARRAY_PUSH(sheet->steps, step)) return error_no_memory(error);
    }
    return true;
}

static uint32_t cell_side(uint32_t whole, uint32_t cells) {
    uint32_t pitch = (whole + GUTTER) / cells;
    return pitch > GUTTER ? pitch - GUTTER : 0;
}

static bool lay_out(ContactSheet *sheet, Error *error) {
    PictureOptions *options = &sheet->options;
    uint32_t count = (uint32_t)sheet->steps.count;
    double shape = options->height ? options->width / (CELL_SHAPE * options->height) : 1;
    if (!options->columns) options->columns = (uint32_t)ceil(sqrt(count * shape) - 0.1);
    options->columns = (uint32_t)fmax(fmin(options->columns, count), 1);
    uint32_t rows = (count + options->columns - 1) / options->columns;
    sheet->cell_width = cell_side(options->width, options->columns);
    double height =
        options->height ? options->height : rows * (round(sheet->cell_width / CELL_SHAPE) + GUTTER) - GUTTER;
    options->height = (uint32_t)fmin(fmax(height, PICTURE_SMALLEST_SIDE), PICTURE_LARGEST_SIDE);
    sheet->cell_height = cell_side(options->height, rows);
    return (sheet->cell_width >= PICTURE_SMALLEST_SIDE && sheet->cell_height >= PICTURE_SMALLEST_SIDE) ||
           error_set(
               error, ERROR_INPUT,
               "%u steps do not fit on a sheet of %ux%u pixels; choose fewer with --sheet, or a larger --size",
               count, options->width, options->height);
}

static bool find_action(ContactSheet *sheet, size_t first, size_t end, Error *error) {
    sheet->framing.extents.count = 0;
    for (size_t i = first; i < end; i++) {
        const Sample *sample = resampler_at(sheet->resampler, sheet->steps.items[i], error);
        if (!sample) return false;
        if (!framing_add(&sheet->framing, sheet->header, &sheet->framed, sample->bodies, sample->points) ||
            !framing_add_characters(&sheet->framing, &sheet->header->scene, &sheet->framed, sample->step))
            return error_no_memory(error);
    }
    return framing_settle(&sheet->framing, &sheet->header->scene, &sheet->framed) || error_no_memory(error);
}

// The piece of scenery, other than terrain, that lies between the eye and a moving prop or a vertex of it.
static const Prop *find_screen(const Props *props, const Camera *camera, const Prop *prop, size_t probe) {
    const Tessellation *mesh = prop->geometry ? NULL : &prop->mesh->drawn.shape;
    Vec3 spot =
        mesh ? vec3_add(prop->position,
                        mat3_apply(prop->axes, mesh->positions.items[probe * mesh->positions.count / PROBES]))
             : prop->position;
    Vec3 way = vec3_sub(spot, camera->eye);
    Ray ray = {camera->eye, vec3_normalize_or(way, camera->forward)};
    const Prop *met = trace_nearest(props, ray, vec3_length(way), false).prop;
    bool screens = met && met->scenery &&
                   !(met->geometry &&
                     (met->geometry->kind == GEOMETRY_PLANE || met->geometry->kind == GEOMETRY_HEIGHTFIELD));
    return screens ? met : NULL;
}

// So that the walls of a bin do not hide what is in it. Scenery comes first among the solids.
static void see_through_screens(Props *props, const Camera *camera) {
    Prop *solids = props->solids.items;
    size_t first = 0, count = props->solids.count;
    while (first < count && solids[first].scenery) first++;
    if (first == count) return;
    const Prop *screens[PROBES];
    for (size_t i = 0; i < PROBES; i++)
        screens[i] = find_screen(props, camera, &solids[first + i * (count - first) / PROBES], i);
    for (size_t i = 0; i < PROBES; i++) {
        size_t hidden = 0;
        for (size_t k = 0; k < PROBES; k++) hidden += screens[k] == screens[i];
        if (screens[i] && (double)hidden > MOST_HIDDEN * PROBES)
            solids[screens[i] - solids].glass = props->has_glass = true;
    }
}

static double power_of_ten_below(double value) {
    double power = 1e-9;
    while (power * 10 <= value && power < 1e18) power *= 10;
    return power;
}

static bool add_cords(ContactSheet *sheet, uint32_t step, const Sample *sample, float radius) {
    const Scene *scene = &sheet->header->scene;
    for (size_t i = 0; i < sheet->cords.count; i++) {
        Cord cord = sheet->cords.items[i];
        if (step < cord.broken_at && !props_add_cord(&sheet->props, cord_end(scene, cord, 0, sample->bodies),
                                                     cord_end(scene, cord, 1, sample->bodies), radius))
            return false;
    }
    return true;
}

static bool draw_cell(ContactSheet *sheet, uint32_t step, const Canvas *cell, Error *error) {
    const Framing *framing = &sheet->framing;
    Shot shot = {.props = &sheet->props,
                 .camera = camera_frame(framing, sheet->options.camera, cell->width, cell->height)};
    double pixel = (double)(shot.camera.distance * shot.camera.pixel_slope), view = pixel * cell->width;
    shot.square = power_of_ten_below(view / FEWEST_SQUARES);
    shot.crevice = (float)fmin(view / 10, 4 * framing->grain);
    const Sample *sample = resampler_at(sheet->resampler, step, error);
    if (!sample) return false;
    sheet->props.pixel_slope = shot.camera.pixel_slope;
    if (!props_place(&sheet->props, sample, shot.camera.target, (float)(GROUND_SHARE * view)) ||
        !add_cords(sheet, step, sample, (float)(CORD_PIXELS / 2 * pixel)) || !props_plant(&sheet->props))
        return error_no_memory(error);
    see_through_screens(&sheet->props, &shot.camera);
    Caption caption = {step, step / sheet->header->scene.rate, shot.square, (float)(shot.square / pixel)};
    return (shade_shot(&shot, cell, sheet->tasks) && (sheet->options.bare || caption_write(cell, caption))) ||
           error_no_memory(error);
}

// One camera serves all steps, unless the action travels and the user has not placed it.
static bool choose_framing(ContactSheet *sheet, Error *error) {
    PictureOptions *options = &sheet->options;
    size_t count = sheet->steps.count;
    if (options->follow) return true;
    if (!find_action(sheet, 0, 1, error)) return false;
    Framing first = {.whole = sheet->framing.whole};
    if (!find_action(sheet, count - 1, count, error)) return false;
    Framing last = {.whole = sheet->framing.whole};
    if (!find_action(sheet, 0, count, error)) return false;
    options->follow = isnan(options->camera.eye.x) && isnan(options->camera.target.x) &&
                      (framing_travels(&sheet->framing, &first) || framing_travels(&sheet->framing, &last));
    return true;
}

static bool draw_cells(ContactSheet *sheet, Canvas *canvas, Error *error) {
    const PictureOptions *options = &sheet->options;
    sheet->tasks = tasks_create(options->threads);
    if (!sheet->tasks) return error_set(error, ERROR_RUN, "cannot start %u threads", options->threads);
    if (!props_create(&sheet->props, sheet->header, &sheet->drawn) ||
        !canvas_create(canvas, options->width, options->height))
        return error_no_memory(error);
    if (!cords_find(&sheet->cords, options->source, &sheet->drawn, error)) return false;
    if (!choose_framing(sheet, error)) return false;
    for (uint32_t i = 0; i < sheet->steps.count; i++) {
        Canvas cell = canvas_window(canvas, i % options->columns * (sheet->cell_width + GUTTER),
                                    i / options->columns * (sheet->cell_height + GUTTER), sheet->cell_width,
                                    sheet->cell_height);
        if (options->follow && !find_action(sheet, i, i + 1, error)) return false;
        if (!draw_cell(sheet, sheet->steps.items[i], &cell, error)) return false;
    }
    return true;
}

bool picture_draw(PictureOptions options, Canvas *canvas, uint32_t *count, Error *error) {
    *canvas = (Canvas){0};
    if (!options.focus_count) {
        options.focus = options.globs;
        options.focus_count = options.glob_count;
    }
    ContactSheet sheet = {.options = options};
    sheet.resampler = resampler_open(options.source, TRAJECTORY_BODIES | TRAJECTORY_CLOTH, error);
    if (!sheet.resampler) return false;
    sheet.header = resampler_header(sheet.resampler);
    bool drawn = selection_make(&sheet.drawn, &sheet.header->scene, SELECT_SHOWN, options.globs,
                                options.glob_count, error) &&
                 selection_make(&sheet.framed, &sheet.header->scene, SELECT_FOCUS, options.focus,
                                options.focus_count, error) &&
                 choose_steps(&sheet, error) && lay_out(&sheet, error) && draw_cells(&sheet, canvas, error);
    *count = (uint32_t)sheet.steps.count;
    if (sheet.tasks) tasks_destroy(sheet.tasks);
    props_free(&sheet.props);
    framing_free(&sheet.framing);
    ARRAY_FREE(sheet.steps);
    ARRAY_FREE(sheet.cords);
    selection_free(&sheet.drawn);
    selection_free(&sheet.framed);
    resampler_close(sheet.resampler);
    return drawn;
}
