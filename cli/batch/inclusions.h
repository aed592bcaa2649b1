// Finds out which fragments some file includes. Few suites need to know, so it is put off until one asks.
#pragma once

#include <pthread.h>

#include "cli/batch/sources.h"
#include "formats/scenario/lookup.h"

// Starts zeroed but for the lock.
typedef struct Inclusions {
    pthread_mutex_t lock;
    bool gathered;
    Lookup included; // by their real paths
    Arena arena;
} Inclusions;

// Looks at the sources, and at the rest of the folders named `scenarios` that they are in. Many threads may ask
// at once. False too when the error is set.
bool inclusions_have(Inclusions *inclusions, const Sources *sources, const char *fragment, Error *error);
void inclusions_free(Inclusions *inclusions);
