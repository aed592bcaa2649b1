// A made-up run with something of everything, whose every step is given by formulas. It needs no solver.
//
// Static: "ground" (a plane) and "hills" (a heightfield with a hole). Dynamic: body_0, body_1, …, which fly and
// spin about Z, and take their shapes in turn from a box, a sphere, a capsule, a cylinder, a hull and a mesh.
// Cloth: "flag" and "sail", grids that wave. Joints: "hinge", "rope", "weld". Queries: "probe", "zone".
// Disabled: body_1 in step 70, and the hills from step 70 to step 79.
#pragma once

#include "formats/trajectory/writer.h"

enum { RECORDING_STATICS = 2 };

typedef struct RecordingPlan {
    uint32_t steps, every;
    uint32_t bodies, cells; // at least 2 and 1
    double precision;
    double far;         // added to every x
    double noise;       // the size of seeded jitter on every value
    float spin;         // body i turns at (i + 1) times this, in radians a second
    uint32_t push_step; // from this step on, body_1 is `push` metres higher
    double push;
    const char *first_name; // of body_0, unless NULL
} RecordingPlan;

typedef struct Recording {
    RecordingPlan plan;
    Scene scene;
    StepReport report;
    Frame frame;
    float *coordinates;
    char folder[sizeof "/tmp/topple-recording-XXXXXX"];
} Recording;

// A plan of 100 steps, 7 bodies and 3 by 3 cells, at the default precision.
RecordingPlan recording_plan(void);
// It comes with an empty folder, which recording_free removes.
Recording *recording_create(RecordingPlan plan);
void recording_free(Recording *recording);
// A path in that folder, which lasts as long as the recording.
const char *recording_path(Recording *recording, const char *name);

// Sets the report and the frame.
void recording_go_to(Recording *recording, uint32_t step);
// Of the step last gone to.
DVec3 recording_point(const Recording *recording, uint32_t cloth, uint32_t vertex);
// Without noise or push, at any time.
BodyState recording_body(const Recording *recording, uint32_t number, double seconds);

// Adds the steps from `first` to `last`.
void recording_feed(Recording *recording, TrajectoryWriter *writer, uint32_t first, uint32_t last);
// Writes the whole run in the folder, and returns its path.
const char *recording_write(Recording *recording, const char *name);
// A file's content with a closing NUL, which lasts as long as the recording.
char *recording_load(Recording *recording, const char *path, size_t *size);
