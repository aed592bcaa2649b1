// Reads a table of numbers row by row, as spreadsheets and scripts save it.
//
// The separator is found from the data: comma, semicolon, tab, bar or spaces. Titles and a header above the
// numbers, blank lines, # comments and empty columns at either side are passed over. The decimal mark may be a
// comma, if the file keeps to it.
#pragma once

#include "formats/asset/scan.h"

typedef ARRAY(Span) SpanArray;

typedef struct Table {
    Lines lines;
    char separator, mark; // the mark is 0 until a number has shown it
    size_t margin;        // empty columns on the left
    SpanArray header;     // the last row of words above the numbers; may be empty
    SpanArray cells;      // of the current row
    Span grouped;         // a number such as 1,200
    bool commas_are_marks, has_hundreds;
} Table;

// The text must be decoded, and outlast the table. A `separator` of 0 is found from the text.
// Call table_close whatever it returns.
bool table_open(Table *table, const char *text, char separator, Error *error);
// The first column that the header calls by one of the names, or NO_INDEX.
uint32_t table_find_column(const Table *table, const char *const *names, size_t count);
// False at the end. It then sets the error if the numbers read were ambiguous, or memory has run out.
bool table_next_row(Table *table, Error *error);
bool table_number(Table *table, size_t column, double *value, Error *error);
void table_close(Table *table);

typedef struct NumberGrid {
    ARRAY(float) values;
    uint32_t columns, rows;
} NumberGrid;

// Reads rows of equal length. Free the values whatever it returns.
bool table_read_grid(const char *text, NumberGrid *grid, Error *error);
// The same for any table of numbers. The columns of one that is allowed to be ragged are 0 if it is.
bool table_read_rows(const char *text, char separator, bool allow_ragged, NumberGrid *grid, Error *error);
