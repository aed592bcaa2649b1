// Writes a trajectory as the run goes, in memory that does not depend on its length.
#pragma once

#include "formats/measure.h"
#include "formats/trajectory/trajectory.h"
#include "sim/base/snapshot.h"
#include "sim/tasks/tasks.h"

typedef struct TrajectoryWriter TrajectoryWriter;

typedef struct TrajectoryWriterOptions {
    uint64_t input_hash;
    Isa isa;
    Tasks *tasks; // may be NULL
    // For a run with checkpoints: the file grows under this name, in the same folder, and stays there unless
    // it is finished. With NULL, an unfinished file leaves nothing behind.
    const char *work_path;
    bool resuming;         // what is at `work_path` is kept, and the first call must restore a snapshot
    Provenance provenance; // it outlives the writer
    bool watched;          // for a golden, which has no checkpoints
    uint32_t scope_end;    // of a golden whose check ends early, the last step that counts: it gets a frame
} TrajectoryWriterOptions;

// Nothing appears at `path` until it is finished. The scene and the pool outlive the writer. NULL on failure.
TrajectoryWriter *trajectory_writer_create(const char *path, const Scene *scene,
                                           TrajectoryWriterOptions options, Error *error);
// Always call this, also after finishing. NULL is allowed. After any failure it is the only call left.
void trajectory_writer_destroy(TrajectoryWriter *writer);

// Whether the scene asks for this step's frame: step 0, every `record.every`, and the last.
bool trajectory_records_step(const Scene *scene, uint32_t step);

// Takes every step in order, from 0. `frame` is NULL for a step that is not recorded. A watched run needs it at
// every step, with the joints, and a report with the events.
bool trajectory_writer_add(TrajectoryWriter *writer, const StepReport *report, const Frame *frame,
                           Error *error);

// After the last step.
bool trajectory_writer_add_measures(TrajectoryWriter *writer, const MeasureResults *measures, Error *error);

// Closes the file and gives it its name. `summary` may be NULL.
bool trajectory_writer_finish(TrajectoryWriter *writer, TrajectorySummary *summary, Error *error);
// Closes what there is as `partial_path`, in the same folder, marked as partial. A file at `work_path` stays.
bool trajectory_writer_finish_partial(TrajectoryWriter *writer, const char *partial_path,
                                      TrajectorySummary *summary, Error *error);

// Needs `work_path`. Saving puts every step so far on the disk; restoring drops all that came after them, and
// the next step to add is the one after. ERROR_INPUT when the work file is not the one that was saved.
bool trajectory_writer_snapshot(TrajectoryWriter *writer, Snapshot *snapshot, Error *error);
