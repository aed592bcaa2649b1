// Finds the scenarios that a command line names, in an order that is the same on every machine.
#pragma once

#include "cli/command.h"

typedef struct Source {
    const char *path;
    const char *name; // without its ending: its path below the folder that it was found in, or its base name
    bool in_folder;   // found, not named; so it may be a fragment
} Source;

// Starts zeroed.
typedef struct Sources {
    ARRAY(Source) files;
    TextArray folders; // all that were searched
    const char *here;  // the current folder, as path_absolute gives it
    Arena arena;
} Sources;

// Files come in the order given, a folder's in natural order, and each once. A file that is missing is listed,
// and fails when it is loaded; finding none at all is an error.
bool sources_find(Sources *sources, Operands operands, Error *error);
void sources_free(Sources *sources);

// Adds to `found` each file in or below the folder that `wanted` accepts, and each folder to `folders` unless
// that is NULL. Hidden entries are passed over.
bool sources_walk(const char *folder, bool (*wanted)(const char *path), TextArray *found, TextArray *folders,
                  Arena *arena, Error *error);

#define SOURCES_SUITE_FOLDER "/scenarios"

// What follows the last folder of that name in an absolute path, or NULL if it has none.
const char *sources_below_suite(const char *path);

// For each text, the index of the first that equals it; for free(). NULL when memory runs out.
size_t *sources_first_equal(const TextArray *texts);
