// Builds paths from their text alone. Each result belongs to the arena, and is NULL when memory runs out.
#pragma once

#include "sim/base/error.h"
#include "sim/base/memory.h"

char *path_format(Arena *arena, const char *format, ...) __attribute__((format(printf, 2, 3)));
// A NULL or empty folder is the current one.
char *path_join(Arena *arena, const char *folder, const char *name);
// Without its ending.
char *path_stem(Arena *arena, const char *path);

// Undoes the %XX of a URI, in place. Returns the new length.
size_t path_unescape(char *text);
// Without its last part and the slash before that.
char *path_folder(Arena *arena, const char *path);
// With no `.`, no doubled or closing slash, and no `..` but at its start.
char *path_tidy(Arena *arena, const char *path);

// The current folder in the form below, or NULL with the error set.
char *path_here(Arena *arena, Error *error);
// Tidy and from the root, which itself is "". `here` is absolute.
char *path_absolute(Arena *arena, const char *here, const char *path);
// The way from one such path to another.
char *path_relative(Arena *arena, const char *here, const char *path);
// Such a path, short when it is below `here`, and otherwise relative only if the user's `given` one was. It may
// be NULL.
const char *path_shorten(Arena *arena, const char *here, const char *path, const char *given);

// With every link followed, so that a file has one name; or as it is, if it leads nowhere.
char *path_real(Arena *arena, const char *path);
// Whether a `..` in it leads out of a folder that is not there. What it names then changes once that is made.
bool path_leaves_missing_folder(const char *path);
bool path_is_folder(const char *path);
bool path_is_same_file(const char *one, const char *other);
// Whether it ends in .yaml, .yml or .json, in either case.
bool path_is_scenario(const char *path);
