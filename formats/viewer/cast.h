// The bodies, cloths and joints that a page shows, and their description as JSON (RunData in web/types.d.ts).
#pragma once

#include "formats/text.h"
#include "formats/trajectory/selection.h"

typedef struct ViewerCast {
    const TrajectoryHeader *header;
    IndexArray bodies, cloths, joints; // the scene's indices
    uint32_t *places;                  // of each of the scene's bodies in `bodies`, or NO_INDEX
    size_t point_count;
} ViewerCast;

// A joint is shown when its bodies are. False when memory runs out. Call viewer_cast_free whatever it returns.
bool viewer_cast_choose(ViewerCast *cast, const TrajectoryHeader *header, const Selection *selection);
void viewer_cast_free(ViewerCast *cast);

// Appends members of an object, each with a comma after it.
void viewer_cast_describe(const ViewerCast *cast, Text *json);
