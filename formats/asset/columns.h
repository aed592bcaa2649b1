// Finds a table's header among its headings, and reads the names and the units of its columns.
#pragma once

#include "formats/asset/table.h"

typedef struct TableColumn {
    Span title;       // as it is written
    const char *name; // without its unit, in small letters, and with only letters and digits: "Pos_X" is "posx"
    Span unit;        // from brackets, an ending such as _mm, or a row of units; may be empty
    bool unit_is_ending;
} TableColumn;

// In the table's arena. Column i is over cell i of each row.
typedef struct TableHeader {
    const TableColumn *columns;
    size_t count; // 0 for a table without a header
    uint32_t line;
    size_t known; // of the names
} TableHeader;

// Takes the heading with the most names that it `knows`, or else the last that has a cell for each column.
// For a table that has just been opened. False when memory runs out.
bool columns_find_header(Table *table, bool (*knows)(const char *name), TableHeader *header, Error *error);

// Whether the name is among the words, which have a space between each two.
bool columns_name_is(const char *name, const char *words);
// What spreadsheets and data frames call a column of row numbers.
bool columns_name_is_index(const char *name);

// Times come out in seconds, lengths in metres and angles in degrees, which a column with no unit is in.
typedef enum Quantity { QUANTITY_TIME, QUANTITY_LENGTH, QUANTITY_ANGLE, QUANTITY_SHARE } Quantity;

// Leaves the size as it is for a column with no unit. Fails if the column's unit is none of that quantity.
bool columns_unit(const TableHeader *header, size_t column, Quantity quantity, UnitSize *size, Error *error);
// Whether the word is such a unit.
bool columns_read_unit(Span word, Quantity quantity, UnitSize *size);
// Of any quantity.
bool columns_is_unit(Span word);
// Whether each cell is a unit or empty.
bool columns_holds_units(const TableRow *row);
