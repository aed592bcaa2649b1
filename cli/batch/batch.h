// The flags that run, check and bless share, and the part of the work and of the machine that they give.
#pragma once

#include "cli/batch/controller.h"
#include "cli/batch/devices.h"
#include "cli/batch/machine.h"
#include "cli/command.h"

// The first member of each of those commands' options.
typedef struct BatchOptions {
    TextArray overrides;
    uint32_t threads, jobs, work_group; // 0 unless given
    uint32_t isa;                       // an index into BATCH_ISA_CHOICES
    const char *device, *shard;
    ControlOptions control;
    bool quiet;
} BatchOptions;

extern const char *const BATCH_ISA_CHOICES[];

// clang-format off
#define SET_FLAG(offset) \
    {"set", FLAG_LIST, offset, "PATH=YAML", .help = "change one value of the scenario; may be repeated"}

#define BATCH_FLAGS(default_jobs) \
    SET_FLAG(offsetof(BatchOptions, overrides)), \
    {"jobs", FLAG_COUNT, offsetof(BatchOptions, jobs), "N", .letter = 'j', .low = 1, .high = MAX_THREADS, \
     .help = "simulations at a time (default: " default_jobs ")"}, \
    {"threads", FLAG_COUNT, offsetof(BatchOptions, threads), "N", .low = 1, .high = MAX_THREADS, \
     .help = "threads for each simulation (default: the processors, shared among the jobs)"}, \
    {"isa", FLAG_CHOICE, offsetof(BatchOptions, isa), .choices = BATCH_ISA_CHOICES, \
     .help = "the instruction set; all give the same result"}, \
    {"device", FLAG_TEXT, offsetof(BatchOptions, device), "auto|cpu|gpu|NAME", \
     .help = "where fabric is solved; all give the same result, and --version lists the names"}, \
    {"work-group", FLAG_COUNT, offsetof(BatchOptions, work_group), "N", .low = DEVICE_LEAST_ITEMS, \
     .high = DEVICE_MOST_ITEMS, .help = "the size of a device's work groups, a power of two (default: its largest)"}, \
    {"shard", FLAG_TEXT, offsetof(BatchOptions, shard), "I/N|auto", \
     .help = "do only part I of N, counting from 1; auto takes both from a Slurm job array"}, \
    {"control", FLAG_TEXT, offsetof(BatchOptions, control.command), "COMMAND", \
     .help = "a program that gets the state before each step as a line of JSON, and answers with actions"}, \
    {"control-timeout", FLAG_NUMBER, offsetof(BatchOptions, control.timeout), "SECONDS", .low = 0.01, .high = 1e9, \
     .help = "how long that program may take over one answer (default: 10)"}, \
    {"quiet", FLAG_SWITCH, offsetof(BatchOptions, quiet), .letter = 'q', \
     .help = "print only what went wrong"}
// clang-format on

// Work is dealt out in turn: item i belongs to the shard with index i % count.
typedef struct Shard {
    uint32_t index, count; // the index is from 0
} Shard;

typedef struct Batch {
    Shard shard;
    size_t size; // the items in this shard
    Isa isa;
    DeviceWish device;
    uint32_t jobs, threads; // threads for each job
    bool quiet;
} Batch;

// For `total` items in all shards together. Unless --jobs is given there is one job, or with `side_by_side` as
// many as the processors allow.
bool batch_plan(Batch *batch, const BatchOptions *options, size_t total, bool side_by_side, Error *error);

// Where this shard's item stands among all of them.
static inline size_t batch_item(const Batch *batch, size_t index) {
    return index * batch->shard.count + batch->shard.index;
}
