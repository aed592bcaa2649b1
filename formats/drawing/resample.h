// A trajectory at any time, by interpolation between its recorded frames.
#pragma once

#include "formats/trajectory/reader.h"

typedef struct Resampler Resampler;

// The resampler's own, and valid until the next sample. Flags are those of the earlier frame.
typedef struct Sample {
    double step;
    BodyState *bodies;      // the static ones too
    DVec3 *points;          // as in a TrajectoryFrame
    Vec3 *point_velocities; // between the two frames about the sample
} Sample;

// Opens the file; `parts` is as for a reader. Fails, with NULL, if it is cut or damaged anywhere.
Resampler *resampler_open(const char *path, uint32_t parts, Error *error);
void resampler_close(Resampler *resampler);

const TrajectoryHeader *resampler_header(const Resampler *resampler);
const TrajectorySummary *resampler_summary(const Resampler *resampler);

// At a step that need not be whole (seconds times the rate); the ends are held. Going forward is cheapest.
// Between frames cloth moves in lines, and bodies as blend.h says. NULL on failure.
const Sample *resampler_at(Resampler *resampler, double step, Error *error);
