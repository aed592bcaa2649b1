// Reads a grid of heights from a table or an Esri ASCII grid, without the labels of its rows and columns.
#pragma once

#include "formats/asset/table.h"

// In metres; a height that is missing is NaN. Free the values whatever it returns.
bool heights_read(const char *text, NumberGrid *grid, Error *error);
