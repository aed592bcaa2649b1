// Where a scenario's golden is, whose a golden is, and which goldens no scenario has.
#pragma once

#include "cli/batch/sources.h"

typedef struct GoldenPlace {
    const char *path;
    const char *root; // the --golden that leads there when the scenario is named alone, or NULL
} GoldenPlace;

// scenarios/a/b.yaml has golden/a/b.traj, beside the nearest folder named `scenarios`; with no such folder it
// is golden/b.traj beside the file. `root`, unless NULL, stands for `golden`, and then keeps the folders below
// the one that was searched. The text is kept in the sources' arena.
bool goldens_locate(Sources *sources, const char *root, const Source *source, GoldenPlace *place, Error *error);

// What a golden says of its scenario: the way to it from the golden's folder. NULL when memory runs out.
const char *goldens_way_back(Arena *arena, const char *here, const char *golden, const char *scenario);
// The scenario that a golden was written for, as an absolute path. NULL if it does not say, or that is gone;
// or with the error set.
const char *goldens_owner(Arena *arena, const char *here, const char *golden, Error *error);

// Whether bless wrote it. One from before goldens were marked cannot be told from a dump of `run`. False too
// with the error set.
bool goldens_is_marked(const char *path, Error *error);

// The dumps in the golden folders of the folders that were searched, other than `goldens` and those of
// scenarios elsewhere.
bool goldens_find_orphans(Sources *sources, const char *root, const TextArray *goldens, TextArray *orphans,
                          Error *error);
