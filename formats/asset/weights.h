// Reads a text file with a weight for each vertex of a cloth.
#pragma once

#include "formats/asset/scan.h"

// Reads exactly `count` numbers, one for each vertex: in any layout, or as rows of an index and a number, or
// from the columns that a header calls vertex and weight.
bool weights_read(const char *text, float *weights, uint32_t count, Error *error);
