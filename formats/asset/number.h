// Reads decimal numbers, correctly rounded and the same in every locale.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// Larger numbers in a file are refused, so that sums and products of a few still fit a float.
#define ASSET_LIMIT_NUMBER 1e9

// The whole text must be one number, such as -1, .5 or 2.5E-3, with `mark` as its decimal mark. There is no
// nan, inf or hexadecimal; a number too large for a double gives an infinity.
bool number_read(const char *text, size_t length, char mark, double *value);
