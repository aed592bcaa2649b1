// Saves a run between two steps, and takes it up again with the same bits.
//
// The file holds a header, the states of the expectations, the measures, the solver's log, the world and the
// writer, and a CRC-32 of all that. The states are raw memory, so only the very program that wrote them may
// read them. Once a run has finished, its checkpoint holds only its result, so that a batch which is resumed
// need not run it again.
#pragma once

#include "formats/measures/meter.h"
#include "formats/trajectory/solver_log.h"
#include "formats/trajectory/writer.h"
#include "sim/expect.h"

// Added to the path of the dump.
#define CHECKPOINT_ENDING ".checkpoint"

typedef struct Checkpoint {
    const char *path;
    const char *unfinished_path, *dump_path; // of the dump while it grows, and when it is whole
    uint64_t input_hash;
    uint64_t run_hash, dump_bytes; // 0 until the run has finished
    World *world;
    Expectations *expectations;
    Meter *meter;
    SolverLog *solver;
    TrajectoryWriter *writer;
} Checkpoint;

// Makes this the only run that may keep checkpoints for a dump, by a file that goes when it is unlocked. Gives
// a descriptor, or -1 with the error set. Some clusters' file systems have no locks, and are still the only
// place for a dump: there `refusal` is the errno that says so, and elsewhere 0.
int checkpoint_lock(const char *lock_path, const char *dump_path, int *refusal, Error *error);
void checkpoint_unlock(const char *lock_path, int lock);

// The checkpoint before stays in place until this one is on the disk.
bool checkpoint_save(const Checkpoint *checkpoint, Error *error);
// Needs only the paths and input_hash, and fills in a finished run's result. ERROR_INPUT if the file is
// damaged, or is of another scenario or program. It is not `usable` if its dump has been replaced or removed.
bool checkpoint_verify(Checkpoint *checkpoint, bool *usable, Error *error);
// For a usable one, into new expectations and, unless it had finished, a new world and a resuming writer.
// ERROR_INPUT if the unfinished dump is damaged.
bool checkpoint_restore(const Checkpoint *checkpoint, Error *error);
