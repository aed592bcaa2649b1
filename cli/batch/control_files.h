// The files that the command of --control names, such as its script: they are inputs of the run too.
#pragma once

#include "formats/scenario/scenario.h"

// Adds the words that name ordinary files, as text in the arena. False when memory runs out.
bool control_files_list(const char *command, TextArray *files, Arena *arena);
// Adds them to the provenance of the scenario at `path`. The command may be NULL.
bool control_files_note(Scenario *scenario, const char *path, const char *command, Error *error);
