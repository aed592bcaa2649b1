// Finds where the action of a run is, so that a camera can frame it.
#pragma once

#include "formats/trajectory/selection.h"

// A box along the world's axes.
typedef struct WorldBox {
    DVec3 center, half;
} WorldBox;

// Starts zeroed. Add each moment that is to be seen, then settle it.
typedef struct Framing {
    ARRAY(WorldBox) extents; // of each body and cloth at each moment
    // Once settled:
    WorldBox whole;
    double grain; // the radius of a usual body
    UpAxis up;
} Framing;

// Adds the selected cloths and moving bodies. False, here and below, when memory runs out.
bool framing_add(Framing *framing, const TrajectoryHeader *header, const Selection *selection,
                 const BodyState *bodies, const DVec3 *points);
bool framing_add_characters(Framing *framing, const Scene *scene, const Selection *selection, double step);
// Drops what lies far from the rest, and adds the scenery that is near and not much larger.
bool framing_settle(Framing *framing, const Scene *scene, const Selection *selection);
void framing_free(Framing *framing);

// Whether a view of it all would miss one moment of it, or leave a speck of what that moment shows well.
bool framing_travels(const Framing *all, const Framing *moment);

// The direction to look from, in degrees: from the front (+Z with Y up) towards +X, and above the horizon.
double framing_azimuth(const Framing *framing);
double framing_elevation(const Framing *framing);
