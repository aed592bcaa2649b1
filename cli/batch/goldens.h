// Where a scenario's golden is, and which goldens no scenario has.
#pragma once

#include "cli/batch/sources.h"

// scenarios/a/b.yaml has golden/a/b.traj, beside the nearest folder named `scenarios`; with no such folder it
// is golden/b.traj beside the file. `root`, unless NULL, stands for `golden`. Fills one path for each source,
// kept in the sources' arena. False when memory runs out.
bool goldens_locate(Sources *sources, const char *root, TextArray *goldens);

// The dumps in the golden folders of the folders that were searched, other than `goldens`.
bool goldens_find_orphans(Sources *sources, const char *root, const TextArray *goldens, TextArray *orphans,
                          Error *error);
