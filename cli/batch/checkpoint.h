// Saves a run between two steps, and takes it up again with the same bits.
//
// The file holds a header, the states of the world, the expectations and the writer, and a CRC-32 of all that.
// The states are raw memory, so only the very program that wrote them may read them.
#pragma once

#include "formats/trajectory/writer.h"
#include "sim/expect.h"

typedef struct Checkpoint {
    const char *path;
    const char *dump_path; // of the unfinished dump
    uint64_t input_hash;
    World *world;
    Expectations *expectations;
    TrajectoryWriter *writer;
} Checkpoint;

// The checkpoint before stays in place until this one is whole.
bool checkpoint_save(const Checkpoint *checkpoint, Error *error);
// ERROR_INPUT if the file is damaged, or is of another scenario or program. It needs only path and input_hash.
bool checkpoint_verify(const Checkpoint *checkpoint, Error *error);
// For one that has been verified, into a new world, expectations and a resuming writer. ERROR_INPUT if
// the unfinished dump is damaged.
bool checkpoint_restore(const Checkpoint *checkpoint, Error *error);
