// Turns a trajectory into a file for other programs, in the format that the file's ending names.
#pragma once

#include "formats/drawing/resample.h"
#include "formats/text.h"
#include "formats/trajectory/selection.h"

typedef struct ExportJob ExportJob;

typedef struct ExportOptions {
    const char *source, *output;
    double fps; // 0 for the recorded rate, or for the rate that a stride gives
    StepRange steps;
    const char *const *globs; // none for everything
    size_t glob_count;
    bool up_given; // or else the axis is the one that the format fixes, or the run's own
    UpAxis up;
    double scale; // units to the metre
    // Writes an .html output, and sets the job's frame count. Pages are the viewer's, so the caller supplies
    // it.
    bool (*write_page)(ExportJob *job, Error *error);
} ExportOptions;

// What a format works from. Frame 0 is at time 0, whichever step it shows.
struct ExportJob {
    ExportOptions options; // with `fps`, `up` and `steps.last` filled in
    Resampler *resampler;
    const TrajectoryHeader *header;
    Selection selection;
    uint32_t frame_count;
    Text *warnings; // lines for the user
};

// The step, not always a whole one, that a frame shows.
double export_frame_step(const ExportJob *job, double frame);

// `frame_count` may be NULL. Nothing half written is left behind.
bool export_trajectory(ExportOptions options, uint32_t *frame_count, Text *warnings, Error *error);

bool export_glb(const ExportJob *job, Error *error);
bool export_usda(const ExportJob *job, Error *error);
bool export_pc2(const ExportJob *job, Error *error);
bool export_mdd(const ExportJob *job, Error *error);
bool export_obj(const ExportJob *job, Error *error);
