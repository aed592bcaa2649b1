// --control: a program of the user's, which sees the state before each step and answers with actions.
#pragma once

#include "formats/measures/live.h"
#include "formats/scenario/scenario.h"
#include "sim/world.h"

#define DEFAULT_CONTROL_TIMEOUT 10.0

typedef struct ControlOptions {
    const char *command; // NULL for none
    double timeout;      // seconds; 0 unless given
} ControlOptions;

typedef struct Controller Controller;

// The view and the cues, which are attached, outlive it. NULL on failure.
Controller *controller_start(ControlOptions options, const LiveView *view, Cues *cues, Error *error);
// Ends the program if it still runs.
void controller_destroy(Controller *controller);

// Tells it of the step that the view shows, and cues its answer in the world. A failure is ERROR_RUN, or has no
// error if the wait was interrupted.
bool controller_consult(Controller *controller, World *world, Error *error);
// After the last step: lets it end, and adds the warnings for the scenario at `path`.
bool controller_finish(Controller *controller, const char *path, Text *messages, Error *error);
