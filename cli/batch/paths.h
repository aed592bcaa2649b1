// Builds paths from their text alone. Each result belongs to the arena, and is NULL when memory runs out.
#pragma once

#include "sim/base/error.h"
#include "sim/base/memory.h"

char *path_format(Arena *arena, const char *format, ...) __attribute__((format(printf, 2, 3)));
// A NULL or empty folder is the current one.
char *path_join(Arena *arena, const char *folder, const char *name);
// Without its ending.
char *path_stem(Arena *arena, const char *path);

// From the root, with no `.`, `..`, doubled or closing slash; the root itself is "". `here` is absolute.
char *path_absolute(Arena *arena, const char *here, const char *path);
// The way from one such path to another.
char *path_relative(Arena *arena, const char *here, const char *path);

bool path_is_folder(const char *path);
// Whether it ends in .yaml, .yml or .json, in either case.
bool path_is_scenario(const char *path);
// Fails if a flag is about to write over what is named as a scenario is. The path may be NULL.
bool path_spares_scenarios(const char *flag, const char *path, Error *error);
