// Writes a page that plays a trajectory in a browser, and needs no other file. Its source is in web/.
#pragma once

#include "formats/trajectory/compare.h"
#include "formats/trajectory/selection.h"

// A larger page is slow to open, and more than a CI service or a mail server may keep.
enum { VIEWER_LARGEST_PAGE = 100 * 1000 * 1000 };

// Expectations that the run has failed. The page tells of them, and opens at the first.
typedef struct ViewerFailure {
    const char *report; // NULL if none has
    const char *target; // may be NULL, and the step is then not used
    uint32_t step;
} ViewerFailure;

typedef struct ViewerOptions {
    const char *source, *output;
    const char *title; // NULL for the source's name
    StepRange steps;   // its stride is not used
    double fps;        // at most this many frames a second; 0 for all that were recorded
    const char *const *globs;
    size_t glob_count;
    // A run to show as a ghost, or NULL. It is the first of the comparison, and the source the second.
    const char *ghost;
    CompareOptions nearness;
    ViewerFailure failure;
    uint64_t largest_page; // bytes; frames are left out evenly to stay under it, with a warning
} ViewerOptions;

// Every frame of everything.
ViewerOptions viewer_options(const char *source, const char *output);
// `frame_count` may be NULL. Nothing half written is left behind.
bool viewer_write(ViewerOptions options, uint32_t *frame_count, Text *warnings, Error *error);
