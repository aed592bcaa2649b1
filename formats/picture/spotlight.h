// Finds where the action of a run is, so that a camera can frame it.
#pragma once

#include "formats/trajectory/selection.h"

// A box along the world's axes.
typedef struct Extent {
    DVec3 center, half;
} Extent;

// Starts zeroed. Add each moment that is to be seen, then settle it.
typedef struct Spotlight {
    ARRAY(Extent) extents; // of each body and cloth at each moment
    // Once settled:
    Extent whole;
    double grain; // the radius of a usual body
} Spotlight;

// Adds the selected cloths and moving bodies. False, here and below, when memory runs out.
bool spotlight_add(Spotlight *spotlight, const TrajectoryHeader *header, const Selection *selection,
                   const BodyState *bodies, const DVec3 *points);
// Drops what has strayed far from the rest, and adds the scenery that is near and not much larger.
bool spotlight_settle(Spotlight *spotlight, const Scene *scene, const Selection *selection);
void spotlight_free(Spotlight *spotlight);

// Whether a view of it all would miss one moment of it, or leave a speck of what that moment shows well.
bool spotlight_travels(const Spotlight *all, const Spotlight *moment);

// The direction to look from, in degrees: about Y from +Z towards +X, and above the horizon.
double spotlight_azimuth(const Spotlight *spotlight);
double spotlight_elevation(const Spotlight *spotlight);
