// Reads decimal numbers, through strtod. topple never leaves the C locale.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// Larger numbers in a file are refused, so that sums and products of a few still fit a float.
#define ASSET_LIMIT_NUMBER 1e9

// The whole text must be one number, such as -1, .5 or 2.5E-3, with `mark` as its decimal mark. There is no
// nan, inf or hexadecimal; a number too large for a double gives an infinity. What follows the text must be
// no part of a number, and a zero byte must come sooner or later.
bool number_read(const char *text, size_t length, char mark, double *value);
