#include "formats/viewer/viewer.h"

#include "formats/drawing/camera.h"
#include "formats/drawing/resample.h"
#include "formats/viewer/difference.h"
#include "formats/viewer/frames.h"
#include "formats/viewer/packet.h"

// PAGE_STYLE, PAGE_BODY and PAGE_SCRIPT, which mk/viewer.mk makes from the files in web/.
#include "formats/viewer/web.inc"

static const char SCRIPT_START[] = "<script>\n\"use strict\";\n", PAGE_END[] = "</script>\n</html>\n";

enum { FRAMED_MOMENTS = 12, USUAL_WIDTH = 1600, USUAL_HEIGHT = 1000 };
// Places are rounded to a power of ten, at most this share of a usual body's radius and at most COARSEST.
#define QUANTUM_SHARE 1e-3
#define COARSEST_QUANTUM 1e-4
#define FINEST_QUANTUM 1e-9
// Frames that lie further apart pack less well, so a page that overflows is thinned by more than its excess.
#define THINNING_MARGIN 1.25

typedef struct PageRun {
    const char *path, *label;
    TrajectoryReader *reader;
    uint32_t last_step;
    Selection selection;
    ViewerScene shown;
} PageRun;

typedef struct Page {
    ViewerOptions options;
    PageRun runs[2]; // the second is the ghost
    uint32_t run_count;
    Framing framing;
    bool follows;
    Difference difference;
    double spacing; // seconds between frames
    uint32_t frame_count;
} Page;

ViewerOptions viewer_options(const char *source, const char *output) {
    return (ViewerOptions){
        .source = source, .output = output, .steps = {0, NO_INDEX, 1}, .largest_page = VIEWER_LARGEST_PAGE};
}

static bool open_run(PageRun *run, const ViewerOptions *options, Error *error) {
    run->reader = trajectory_reader_open(run->path, TRAJECTORY_EVERYTHING, error);
    const TrajectorySummary *summary = run->reader ? trajectory_reader_summary(run->reader, error) : NULL;
    if (!summary) return false;
    run->last_step =
        summary->last_frame_step < options->steps.last ? summary->last_frame_step : options->steps.last;
    const TrajectoryHeader *header = trajectory_reader_header(run->reader);
    return selection_make(&run->selection, &header->scene, SELECT_SHOWN, options->globs, options->glob_count,
                          error) &&
           (viewer_scene_choose(&run->shown, header, &run->selection) || error_no_memory(error));
}

// Takes the first so many of the moments that are spread over the run.
static bool frame_moments(const Page *page, Resampler *resampler, int moments, Framing *framing, Error *error) {
    const PageRun *run = &page->runs[0];
    double first = page->options.steps.first;
    for (int i = 0; i < moments; i++) {
        const Sample *sample =
            resampler_at(resampler, first + (run->last_step - first) * i / (FRAMED_MOMENTS - 1), error);
        if (!sample) return false;
        if (!framing_add(framing, run->shown.header, &run->selection, sample->bodies, sample->points) ||
            !framing_add_characters(framing, &run->shown.header->scene, &run->selection, sample->step))
            return error_no_memory(error);
    }
    return framing_settle(framing, &run->shown.header->scene, &run->selection) || error_no_memory(error);
}

// An action that travels is framed as it starts, and followed.
static bool find_action(Page *page, Error *error) {
    Resampler *resampler = resampler_open(page->runs[0].path, TRAJECTORY_BODIES | TRAJECTORY_CLOTH, error);
    Framing start = {0}, all = {0};
    bool found = resampler && frame_moments(page, resampler, 1, &start, error) &&
                 frame_moments(page, resampler, FRAMED_MOMENTS, &all, error);
    resampler_close(resampler);
    page->follows = found && framing_travels(&all, &start);
    page->framing = page->follows ? start : all;
    framing_free(page->follows ? &all : &start);
    return found;
}

static void add_failure(ViewerFailure failure, Text *json) {
    text_add(json, failure.report ? "\"failure\":{\"report\":" : "\"failure\":null,");
    if (!failure.report) return;
    text_add_json(json, failure.report);
    text_format(json, ",\"step\":%lld,\"name\":", failure.target ? (long long)failure.step : -1);
    text_add_json(json, failure.target ? failure.target : "");
    text_add(json, "},");
}

static void add_head(const Page *page, Text *html) {
    text_add(html, "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
                   "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
                   "script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:\">\n"
                   "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                   "<link rel=\"icon\" href=\"data:,\">\n<title>");
    text_add_xml(html, page->options.title);
    text_add(html, "</title>\n<style>\n");
    text_add_bytes(html, PAGE_STYLE, sizeof PAGE_STYLE);
    text_add(html, "</style>\n");
    text_add_bytes(html, PAGE_BODY, sizeof PAGE_BODY);

    CameraWish wish = camera_wish_default();
    Camera camera = camera_frame(&page->framing, wish, USUAL_WIDTH, USUAL_HEIGHT);
    text_add(html, "<script type=\"application/json\" id=\"page\">{\"target\":");
    packet_add_json_list(html, (const double[]){camera.target.x, camera.target.y, camera.target.z}, 3,
                         TEXT_EXACT_DOUBLE);
    text_format(html, ",\"distance\":%g,\"azimuth\":%g,\"elevation\":%g,\"fieldOfView\":%g,\"grain\":%g,",
                (double)camera.distance, framing_azimuth(&page->framing), framing_elevation(&page->framing),
                wish.field_of_view, page->framing.grain);
    add_failure(page->options.failure, html);
    text_format(html, "\"up\":\"%c\",\"follows\":%s,\"difference\":", page->framing.up == UP_Z ? 'z' : 'y',
                page->follows ? "true" : "false");
    if (page->options.ghost)
        difference_describe(&page->difference, html);
    else
        text_add(html, "null");
    text_add(html, "}</script>\n");
}

static FramesPlan plan_frames(const Page *page, uint32_t number, uint64_t byte_limit) {
    const PageRun *run = &page->runs[number];
    const Scene *scene = &run->shown.header->scene;
    double quantum = COARSEST_QUANTUM;
    while (quantum > QUANTUM_SHARE * page->framing.grain &&
           quantum > fmax(scene->record.precision, FINEST_QUANTUM) * 2)
        quantum /= 10;
    return (FramesPlan){.label = run->label,
                        .number = number,
                        .first = page->options.steps.first,
                        .last = run->last_step,
                        .spacing = fmax(page->spacing * scene->rate, 1),
                        .marked = page->options.ghost ? difference_first_step(&page->difference) : NO_INDEX,
                        .quantum = quantum,
                        .byte_limit = byte_limit};
}

// The least number of steps at whose multiples all runs have a frame, so that thinning keeps frames to compare.
static double common_spacing(const Page *page) {
    if (page->run_count < 2) return 1;
    uint32_t first = page->runs[0].shown.header->scene.record.every, divisor = first,
             second = page->runs[1].shown.header->scene.record.every;
    for (uint32_t rest = second; rest;) {
        uint32_t next = divisor % rest;
        divisor = rest;
        rest = next;
    }
    return (double)first / divisor * second;
}

// Widens the spacing by as much as the frames seem to be too many.
static bool thin(Page *page, const PageRun *run, FramesPlan plan, FramesResult writer, Error *error) {
    const Scene *scene = &run->shown.header->scene;
    double steps = (double)plan.last - plan.first, spacing = fmax(plan.spacing, scene->record.every);
    if (spacing >= steps)
        return error_set(
            error, ERROR_INPUT,
            "%s: the scene is too large for a page, which may have %.3g MB; export a part of it with --only",
            run->path, (double)page->options.largest_page / 1e6);
    double excess = (steps + spacing) / (writer.last_step - plan.first + spacing);
    double common = common_spacing(page);
    page->spacing = ceil(spacing * excess * THINNING_MARGIN / common) * common / scene->rate;
    return true;
}

// Sets `fits` unless the page must be written again with fewer frames. Two runs share the room equally.
static bool add_runs(Page *page, TextStream *stream, bool *fits) {
    const uint64_t tail = sizeof SCRIPT_START + sizeof PAGE_SCRIPT + sizeof PAGE_END;
    uint64_t room = page->options.largest_page > tail ? page->options.largest_page - tail : 0;
    for (uint32_t i = 0; i < page->run_count; i++) {
        const PageRun *run = &page->runs[i];
        FramesPlan plan = plan_frames(page, i, room / page->run_count * (i + 1));
        FramesResult writer;
        if (!frames_write(stream, run->reader, &run->shown, plan, &writer)) return false;
        if (!writer.frame_count)
            return error_set(stream->error, ERROR_INPUT, "%s: no step from %u to %u was recorded", run->path,
                             plan.first, plan.last);
        if (writer.overflowed) return thin(page, run, plan, writer, stream->error);
        if (i == 0) page->frame_count = writer.frame_count;
    }
    *fits = true;
    return true;
}

static bool try_writing(Page *page, bool *fits, Error *error) {
    TextStream stream = {.error = error};
    if (!file_create(&stream.file, page->options.output, error)) return false;
    add_head(page, &stream.text);
    bool written = add_runs(page, &stream, fits);
    if (written && *fits) {
        text_add(&stream.text, SCRIPT_START);
        text_add_bytes(&stream.text, PAGE_SCRIPT, sizeof PAGE_SCRIPT);
        text_add(&stream.text, PAGE_END);
        written = text_stream_flush(&stream) && file_commit(&stream.file, error);
    }
    text_stream_free(&stream);
    return written;
}

static bool write_page(Page *page, Text *warnings, Error *error) {
    const ViewerOptions *options = &page->options;
    for (uint32_t i = 0; i < page->run_count; i++)
        if (!open_run(&page->runs[i], options, error)) return false;
    if (!find_action(page, error) ||
        (options->ghost && !difference_measure(&page->difference, options->ghost, options->source,
                                               options->nearness, page->runs[0].last_step, error)))
        return false;
    double wished = page->spacing;
    for (bool fits = false; !fits;)
        if (!try_writing(page, &fits, error)) return false;
    if (page->spacing > wished)
        text_format(warnings, "the page shows one step in %.0f, to stay under %.3g MB\n",
                    page->spacing * page->runs[0].shown.header->scene.rate,
                    (double)options->largest_page / 1e6);
    return true;
}

bool viewer_write(ViewerOptions options, uint32_t *frame_count, Text *warnings, Error *error) {
    if (!options.title) options.title = file_base_name(options.source);
    const char *const *labels = options.nearness.labels;
    Page page = {.options = options,
                 .runs = {{.path = options.source, .label = labels[1] ? labels[1] : options.source},
                          {.path = options.ghost, .label = labels[0] ? labels[0] : options.ghost}},
                 .run_count = options.ghost ? 2 : 1,
                 .spacing = options.fps > 0 ? 1 / options.fps : 0};
    bool written = write_page(&page, warnings, error);
    if (frame_count) *frame_count = page.frame_count;
    for (uint32_t i = 0; i < page.run_count; i++) {
        viewer_scene_free(&page.runs[i].shown);
        selection_free(&page.runs[i].selection);
        trajectory_reader_close(page.runs[i].reader);
    }
    framing_free(&page.framing);
    difference_free(&page.difference);
    return written;
}
