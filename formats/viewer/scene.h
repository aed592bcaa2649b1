// The bodies, cloths, characters and joints that a page shows, and their description as JSON (RunData in
// web/types.d.ts).
#pragma once

#include "formats/drawing/poser.h"
#include "formats/text.h"
#include "formats/trajectory/selection.h"

typedef struct ViewerScene {
    const TrajectoryHeader *header;
    IndexArray bodies, cloths, characters, joints; // the scene's indices
    uint32_t *places;                              // of each of the scene's bodies in `bodies`, or NO_INDEX
    size_t point_count;
    Poser poser;
} ViewerScene;

// A joint is shown when its bodies are. False when memory runs out. Call viewer_scene_free whatever it returns.
bool viewer_scene_choose(ViewerScene *shown, const TrajectoryHeader *header, const Selection *selection);
void viewer_scene_free(ViewerScene *shown);

// Appends members of an object, each with a comma after it.
void viewer_scene_describe(const ViewerScene *shown, Text *json);
