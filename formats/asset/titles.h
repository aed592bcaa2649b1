// Reads what the titles and comments above a table say of its numbers.
#pragma once

#include "formats/asset/columns.h"

typedef enum TitleAxis { TITLE_NO_AXIS = 0, TITLE_X = 1, TITLE_Y = 2, TITLE_Z = 4 } TitleAxis;

// Takes the first word off `rest`, without the punctuation around it. False when there is none.
bool titles_word(Span *rest, Span *word);
// What "heights in mm" or "# units: ms, mm" says of a column that has no unit of its own. Heights have no axis.
// Fails if the unit is unknown, if two are given, or if it is unclear what one is the unit of.
bool titles_unit(const Table *table, const TableHeader *header, Quantity quantity, TitleAxis axis,
                 UnitSize *size, Error *error);
