// The order of names, and the globs that pick them.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// Like strcmp, but runs of digits compare as numbers, so box_9 comes before box_10. 0 only for equal names.
int names_compare(const char *a, const char *b);
// In a glob, * stands for any text, slashes too, and ? for one character of UTF-8.
bool names_match(const char *glob, const char *name);
bool names_match_any(const char *const *globs, size_t count, const char *name);
