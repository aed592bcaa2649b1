// Reads a trajectory step by step, trusting nothing in it. Every index that it hands out is in range.
// A file that is missing, foreign or damaged is ERROR_INPUT, with a message that starts with its path.
#pragma once

#include "formats/measure.h"
#include "formats/trajectory/trajectory.h"

typedef struct TrajectoryReader TrajectoryReader;

// The parts of a frame that take time to decode. Of those not asked for, bodies keep their starting poses and
// the rest is zero.
enum { TRAJECTORY_BODIES = 1, TRAJECTORY_CLOTH = 2, TRAJECTORY_JOINTS = 4, TRAJECTORY_EVERYTHING = 7 };

// The reader's own, and valid until its next step.
typedef struct TrajectoryStep {
    uint32_t step;
    uint64_t hash;
    EventArray events;
    QueryHitArray hits;
    // A golden's, at some steps: for each moving body and then each patch of cloth; and for each joint.
    ExcursionArray excursions;
    JointLoadArray loads;
    const TrajectoryFrame *frame; // NULL for a step that was not recorded
} TrajectoryStep;

// Whether the file starts as a trajectory does.
bool trajectory_has_magic(const char *path);

// Fails if writing `output` would replace the dump, or a file that its run was made from.
bool trajectory_spare(const char *dump, const char *output, Error *error);

// Succeeds when the header is whole, whatever follows it. NULL on failure.
TrajectoryReader *trajectory_reader_open(const char *path, uint32_t parts, Error *error);
void trajectory_reader_close(TrajectoryReader *reader);

const TrajectoryHeader *trajectory_reader_header(const TrajectoryReader *reader);
// From the file's end, without reading the steps. NULL, with the error set, when that end is cut or damaged.
const TrajectorySummary *trajectory_reader_summary(const TrajectoryReader *reader, Error *error);
// For a file that has a summary. A partial one has none.
const MeasureResults *trajectory_reader_measures(const TrajectoryReader *reader);
// Checks the end and every checksum, without decoding or moving the reader.
bool trajectory_reader_verify(TrajectoryReader *reader, Error *error);

typedef enum ReadResult {
    READ_STEP,
    READ_END,
    READ_FAILED, // with the error set. After damage, reading on gives the whole steps beyond it, and then the
                 // end
} ReadResult;

ReadResult trajectory_reader_next(TrajectoryReader *reader, const TrajectoryStep **step, Error *error);
// Goes back or forth to at most a chunk before `step`, so that the last frame up to that step is yet to come.
void trajectory_reader_seek(TrajectoryReader *reader, uint32_t step);
