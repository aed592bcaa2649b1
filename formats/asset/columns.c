#include "formats/asset/columns.h"

#include <ctype.h>
#include <string.h>

#include "sim/math/functions.h"

static const struct {
    Quantity quantity;
    const char *names;
    UnitSize size;
} UNITS[] = {
    {QUANTITY_TIME, "s sec secs second seconds", {1, 1}},
    {QUANTITY_TIME, "ms msec millisecond milliseconds", {1, 1e3}},
    {QUANTITY_TIME, "us \u00b5s \u03bcs usec microsecond microseconds", {1, 1e6}},
    {QUANTITY_TIME, "ns nsec nanosecond nanoseconds", {1, 1e9}},
    {QUANTITY_TIME, "min minute minutes", {60, 1}},
    {QUANTITY_TIME, "h hour hours", {3600, 1}},
    {QUANTITY_LENGTH, "m metre metres meter meters", {1, 1}},
    {QUANTITY_LENGTH, "km kilometre kilometer kilometres kilometers", {1e3, 1}},
    {QUANTITY_LENGTH, "dm decimetres decimeters", {1, 10}},
    {QUANTITY_LENGTH, "cm centimetre centimeter centimetres centimeters", {1, 100}},
    {QUANTITY_LENGTH, "mm millimetre millimeter millimetres millimeters", {1, 1e3}},
    {QUANTITY_LENGTH, "um \u00b5m \u03bcm micron microns micrometres micrometers", {1, 1e6}},
    {QUANTITY_LENGTH, "in inch inches", {254, 1e4}},
    {QUANTITY_LENGTH, "ft foot feet", {3048, 1e4}},
    {QUANTITY_LENGTH, "yd yard yards", {9144, 1e4}},
    {QUANTITY_ANGLE, "deg degree degrees \u00b0 \u00ba", {1, 1}},
    {QUANTITY_ANGLE, "rad radian radians", {1, MATH_RADIANS_PER_DEGREE}},
    {QUANTITY_SHARE, "1 0-1 0..1", {1, 1}},
    {QUANTITY_SHARE, "% percent", {1, 100}},
};

bool columns_name_is(const char *name, const char *words) {
    return scan_is_listed((Span){name, strlen(name)}, words);
}

bool columns_name_is_index(const char *name) {
    return !*name || columns_name_is(name, "index idx id row rows rowid rowname rownames no nr level0") ||
           strncmp(name, "unnamed0", strlen("unnamed0")) == 0;
}

bool columns_read_unit(Span word, Quantity quantity, UnitSize *size) {
    for (size_t i = 0; i < COUNT_OF(UNITS); i++) {
        if (UNITS[i].quantity != quantity || !scan_is_listed(word, UNITS[i].names)) continue;
        *size = UNITS[i].size;
        return true;
    }
    return false;
}

bool columns_is_unit(Span word) {
    for (size_t i = 0; i < COUNT_OF(UNITS); i++)
        if (scan_is_listed(word, UNITS[i].names)) return true;
    return false;
}

bool columns_unit(const TableHeader *header, size_t column, Quantity quantity, UnitSize *size, Error *error) {
    static const char *const wanted[] = {[QUANTITY_TIME] = "s, ms, us, ns, min or h",
                                         [QUANTITY_LENGTH] = "m, km, cm, mm, um, in, ft or yd",
                                         [QUANTITY_ANGLE] = "deg or rad",
                                         [QUANTITY_SHARE] = "%, or no unit"};
    const TableColumn *found = &header->columns[column];
    return !found->unit.length || columns_read_unit(found->unit, quantity, size) ||
           error_set(error, ERROR_INPUT, "line %u: the column '%.*s' is in '%.*s', but takes %s", header->line,
                     scan_shown(found->title), found->title.text, scan_shown(found->unit), found->unit.text,
                     wanted[quantity]);
}

static size_t length_before(Span span, const char *stops) {
    size_t length = 0;
    while (length < span.length && !strchr(stops, span.text[length])) length++;
    return length;
}

// Takes what stands in brackets off the title's end. Empty if there are none.
static Span take_brackets(Span *title) {
    size_t start = length_before(*title, "([");
    if (start == title->length) return (Span){"", 0};
    Span inside = {title->text + start + 1, title->length - start - 1};
    title->length = start;
    inside = scan_trim((Span){inside.text, length_before(inside, ")]")});
    return inside.length > 3 && strncmp(inside.text, "in ", 3) == 0 ? (Span){inside.text + 3, inside.length - 3}
                                                                    : inside;
}

// The same for a unit that is the last word, as in x_mm, x/mm, "x in mm", and the x..mm. that R makes.
static Span take_ending(Span *title) {
    static const char parts[] = "_/., ";
    size_t end = title->length;
    while (end > 0 && strchr(parts, title->text[end - 1])) end--;
    size_t start = end;
    while (start > 0 && !strchr(parts, title->text[start - 1])) start--;
    Span word = {title->text + start, end - start};
    if (start == 0 || isdigit((unsigned char)*word.text) || !columns_is_unit(word)) return (Span){"", 0};
    title->length = start > 4 && strncmp(word.text - 4, " in ", 4) == 0 ? start - 4 : start;
    return word;
}

static Span unit_in_cell(Span cell) {
    Span rest = cell, inside = take_brackets(&rest);
    Span unit = rest.length == 0 ? inside : cell;
    return scan_equals(unit, "-") ? (Span){"", 0} : unit;
}

static bool read_column(Span title, Arena *arena, TableColumn *column) {
    column->title = title;
    column->unit = take_brackets(&title);
    column->unit_is_ending = title.length == column->title.length;
    column->unit = column->unit_is_ending ? take_ending(&title) : unit_in_cell(column->unit);
    char *name = arena_allocate(arena, title.length + 1, 1);
    column->name = name;
    for (size_t i = 0; name && i < title.length; i++) {
        unsigned char letter = (unsigned char)title.text[i];
        if (isalnum(letter) || !isascii(letter)) *name++ = (char)tolower(letter);
    }
    return name != NULL;
}

bool columns_holds_units(const TableRow *row) {
    for (size_t i = 0; i < row->cells.count; i++) {
        Span unit = unit_in_cell(row->cells.items[i]);
        if (unit.length && !columns_is_unit(unit)) return false;
    }
    return row->cells.count > 0;
}

// R leaves the column of row names out of a header with spaces.
static size_t shift_of(const TableRow *heading, const TableRow *data) {
    return table_row_is_named(data) && heading->cells.count + 1 == data->length;
}

static bool fits(const TableRow *heading, const TableRow *data) {
    size_t count = heading->cells.count + shift_of(heading, data);
    return count >= data->cells.count && count <= data->length;
}

static bool read_header(Table *table, const TableRow *row, bool (*knows)(const char *name),
                        TableHeader *header) {
    size_t shift = shift_of(row, &table->row), count = shift + row->cells.count;
    TableColumn *columns = arena_allocate(&table->arena, count, sizeof *columns);
    *header = (TableHeader){columns, count, row->line, 0};
    for (size_t i = 0; columns && i < count; i++) {
        if (!read_column(i < shift ? (Span){"", 0} : row->cells.items[i - shift], &table->arena, &columns[i]))
            return false;
        header->known += knows(columns[i].name);
    }
    return columns != NULL;
}

// Among the words of a title, one or two may be names by chance.
static bool is_header(const Table *table, const Heading *heading, size_t known) {
    enum { MORE_THAN_CHANCE = 3 };
    size_t words = heading->row.cells.count - table_margin(&heading->row);
    if (known >= MORE_THAN_CHANCE || (known > 1 && known == words && table->row.cells.count > 1)) return true;
    if (!fits(&heading->row, &table->row)) return false;
    if (table->separator == ' ' && !heading->loose && known < 2 && table_row_is_prose(&heading->row))
        return false;
    if (heading->loose) return known > 1 || known == words;
    return known > 0 || (words > 1 && !columns_holds_units(&heading->row));
}

// A row below the header that has its shape can only be of units, known or not.
static void add_units(const Table *table, const Heading *above, const TableHeader *header) {
    for (const Heading *below = above + 1; below < table->headings.items + table->headings.count; below++) {
        const TableRow *row = &below->row;
        bool shaped = !below->comment && !below->loose && row->length == above->row.length;
        if (!(columns_holds_units(row) && row->cells.count == above->row.cells.count) &&
            !(shaped && (header->known || columns_holds_units(row))))
            continue;
        size_t shift = header->count - above->row.cells.count;
        for (size_t i = 0; i < row->cells.count && i + shift < header->count; i++) {
            TableColumn *column = (TableColumn *)&header->columns[i + shift];
            Span unit = unit_in_cell(row->cells.items[i]);
            if (!unit.length) continue;
            column->unit = unit;
            column->unit_is_ending = false;
        }
    }
}

bool columns_find_header(Table *table, bool (*knows)(const char *name), TableHeader *header, Error *error) {
    const Heading *best = NULL;
    *header = (TableHeader){0};
    for (size_t i = 0; i < table->headings.count; i++) {
        const Heading *heading = &table->headings.items[i];
        TableHeader read;
        if (!read_header(table, &heading->row, knows, &read)) return error_no_memory(error);
        if (!is_header(table, heading, read.known) || read.known < header->known ||
            (best && read.known == header->known && heading->comment && !best->comment))
            continue;
        best = heading;
        *header = read;
    }
    if (best) add_units(table, best, header);
    return true;
}
