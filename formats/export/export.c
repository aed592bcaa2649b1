#include "formats/export/export.h"

#include "formats/file.h"
#include "formats/trajectory/reader.h"

typedef struct ExportFormat {
    const char *ending;
    bool (*write)(const ExportJob *job, Error *error); // NULL for the page
    bool y_up;                                         // by its definition
} ExportFormat;

static const ExportFormat FORMATS[] = {
    {".glb", export_glb, true},  {".usda", export_usda, false}, {".pc2", export_pc2, false},
    {".mdd", export_mdd, false}, {".obj", export_obj, false},   {".html", NULL, false},
};

// Rounding in a rate must neither lose the last frame nor blend a recorded frame with its neighbour.
#define WHOLE_NUMBER_SLACK 1e-6

static const ExportFormat *format_of(const char *path, Error *error) {
    for (size_t i = 0; i < COUNT_OF(FORMATS); i++)
        if (file_has_ending(path, FORMATS[i].ending)) return &FORMATS[i];
    Text endings = {0};
    for (size_t i = 0; i < COUNT_OF(FORMATS); i++)
        text_format(&endings, "%s%s",
                    i == 0                      ? ""
                    : i + 1 < COUNT_OF(FORMATS) ? ", "
                                                : " or ",
                    FORMATS[i].ending);
    error_set(error, ERROR_INPUT, "%s: the ending chooses the format, and must be %s", path,
              text_string(&endings));
    text_free(&endings);
    return NULL;
}

double export_frame_step(const ExportJob *job, double frame) {
    double step = job->options.steps.first + frame * job->header->scene.rate / job->options.fps;
    return fabs(step - round(step)) < WHOLE_NUMBER_SLACK ? round(step) : step;
}

static bool plan_frames(ExportJob *job, Error *error) {
    ExportOptions *options = &job->options;
    StepRange *steps = &options->steps;
    const Scene *scene = &job->header->scene;
    const TrajectorySummary *summary = resampler_summary(job->resampler);
    step_range_settle(steps, summary->last_frame_step);
    if (steps->first > summary->last_frame_step)
        return error_set(error, ERROR_INPUT, "--steps starts at %u, but %s ends at step %u", steps->first,
                         options->source, summary->last_frame_step);
    if (options->fps > 0 && steps->stride > 1)
        return error_set(error, ERROR_INPUT, "--fps and a stride in --steps both set the frame rate; give one");
    if (summary->partial)
        text_format(job->warnings, "%s is partial: its run was stopped at step %u\n", options->source,
                    summary->last_step);
    if (steps->last > summary->last_frame_step) steps->last = summary->last_frame_step;
    // Where only the first and the last step were recorded, those two are the frames.
    uint32_t every =
        scene->record.every < summary->last_frame_step ? scene->record.every : summary->last_frame_step;
    if (options->fps == 0) options->fps = scene->rate / (steps->stride > 1 || !every ? steps->stride : every);
    double frames = floor((steps->last - steps->first) * options->fps / scene->rate + WHOLE_NUMBER_SLACK) + 1;
    if (!(frames <= INT32_MAX))
        return error_set(error, ERROR_INPUT, "%.3g frames are more than any format holds; lower --fps", frames);
    job->frame_count = (uint32_t)frames;
    return true;
}

bool export_trajectory(ExportOptions options, uint32_t *frame_count, Text *warnings, Error *error) {
    ExportJob job = {.options = options, .warnings = warnings};
    const ExportFormat *format = format_of(options.output, error);
    if (format && trajectory_spare(options.source, options.output, error))
        job.resampler = resampler_open(options.source, TRAJECTORY_BODIES | TRAJECTORY_CLOTH, error);
    if (!job.resampler) return false;
    job.header = resampler_header(job.resampler);
    if (!options.up_given) job.options.up = format->y_up ? UP_Y : job.header->scene.up;
    bool written = plan_frames(&job, error) &&
                   selection_make(&job.selection, &job.header->scene, SELECT_SHOWN, options.globs,
                                  options.glob_count, error) &&
                   (format->write ? format->write(&job, error) : options.write_page(&job, error));
    if (frame_count) *frame_count = job.frame_count;
    selection_free(&job.selection);
    resampler_close(job.resampler);
    return written;
}
