// Reads a table of numbers row by row, as spreadsheets and scripts save it.
//
// The separator is found from the data: comma, semicolon, tab, bar or spaces. Blank lines and # comments are
// passed over, and what stands above the numbers is kept as headings. The decimal mark may be a comma, if the
// file keeps to it.
#pragma once

#include <csv.h>

#include "formats/asset/scan.h"
#include "formats/text.h"

typedef struct TableRow {
    ARRAY(Span) cells; // up to the last that is not empty
    size_t length;     // with the empty ones after that
    uint32_t line;
    Span text; // of its first line
} TableRow;

// A title, a comment, a header or a row of units.
typedef struct Heading {
    TableRow row;
    bool comment;
    bool loose; // its words are parted in another way than the data's cells
} Heading;

typedef struct Table {
    Lines lines, start;   // the start is just before the first row of numbers
    char separator, mark; // the mark is 0 until a number has shown it
    ARRAY(Heading) headings;
    TableRow row;
    uint32_t empty_line; // of a row of empty cells just before this one, or 0
    const char *grouped; // a number such as 1,200
    bool mark_is_decimal, has_hundreds;

    struct csv_parser parser;
    Text store; // the cells of the row, each with a zero byte
    bool row_ended;
    Arena arena;
} Table;

// A number in a file is so many of the program's units. Two factors keep 500 mm exactly half a metre.
typedef struct UnitSize {
    double times, over;
} UnitSize;

#define UNIT_ONE ((UnitSize){1, 1})

// The text must be decoded, and outlast the table. A `separator` of 0 is found from the text. The row is then
// the first of numbers, which table_next_row gives again. Call table_close whatever it returns.
bool table_open(Table *table, const char *text, char separator, Error *error);
// False at the end. It then sets the error if the numbers read were ambiguous, or the text is broken.
bool table_next_row(Table *table, Error *error);
void table_rewind(Table *table);
bool table_number(Table *table, size_t column, UnitSize unit, double *value, Error *error);
void table_close(Table *table);

// Empty past the row's end.
static inline Span table_cell(const TableRow *row, size_t column) {
    return column < row->cells.count ? row->cells.items[column] : (Span){"", 0};
}

// The empty cells on the left.
size_t table_margin(const TableRow *row);
// Empty, or one of the words that programs write for no value.
bool table_is_missing(Span cell);
// Neither missing nor a number.
bool table_is_text(Span cell);
// Whether it has a word or an ending that a sentence has, and a list of names has not.
bool table_row_is_prose(const TableRow *row);
// R puts a row's name in quotes before its numbers.
bool table_row_is_named(const TableRow *row);

typedef struct NumberGrid {
    ARRAY(float) values;
    uint32_t columns, rows;
} NumberGrid;
