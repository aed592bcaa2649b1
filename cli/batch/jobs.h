// Works through a batch on several threads, and reports its items in their order whichever ends first.
#pragma once

#include "cli/batch/batch.h"
#include "cli/console/progress.h"

typedef struct Jobs {
    void *context;
    // Called from many threads at once, and must print nothing.
    void (*work)(void *context, size_t index, Progress *progress);
    // Called from one thread at a time.
    void (*report)(void *context, size_t index);
} Jobs;

// Returns how many items were worked on and reported: the first ones, and all unless the program was
// interrupted, its output was closed or memory ran out.
size_t jobs_run(const Batch *batch, Jobs jobs);
