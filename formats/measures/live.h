// Shows a running world as a reader shows a dump, so that the same code makes the rows of both.
#pragma once

#include "formats/export/rows.h"

// Starts zeroed, and must not be moved.
typedef struct LiveView {
    TrajectoryHeader header; // its scene is a shallow copy
    TrajectoryFrame frame;
    TrajectoryStep step;
    const Frame *source;
    bool has_points;
    Arena arena;
} LiveView;

// The scene outlives it. False when memory runs out; call live_view_free either way.
bool live_view_start(LiveView *view, const Scene *scene);
void live_view_free(LiveView *view);

// Valid until the world's next step. The frame's points wait for the call below.
void live_view_show(LiveView *view, const StepReport *report, const Frame *frame);
// False when memory runs out.
bool live_view_gather_points(LiveView *view);
