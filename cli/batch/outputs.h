// Keeps a batch from writing over the files that it reads.
#pragma once

#include "cli/batch/sources.h"

typedef enum OutputKind { OUTPUT_DUMP, OUTPUT_MANIFEST, OUTPUT_JUNIT } OutputKind;

// Whether there is a file with something in it that is not of this kind. Only such a one can be an input.
bool output_holds_other(const char *path, OutputKind kind);
// Fails if the path is named as a scenario is or, unless it is for one, holds a dump. It may be NULL.
bool output_check_name(const char *flag, const char *path, OutputKind kind, Error *error);
// Fails if the scenario reads the file, or is so wrong that nobody can tell.
bool output_spare_inputs(const char *flag, const char *path, const Source *source, const TextArray *overrides,
                         Error *error);
// Fails if the command names the file. Either may be NULL.
bool output_spare_controller(const char *flag, const char *path, OutputKind kind, const char *command,
                             Error *error);
