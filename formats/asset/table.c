#include "formats/asset/table.h"

#include <math.h>
#include <string.h>

static bool is_digit(char c) { return c >= '0' && c <= '9'; }

static bool is_number(Span cell) {
    double value;
    return scan_is_number(cell, &value);
}

static bool is_comment(Span line) {
    line = scan_trim(line);
    // A spreadsheet's #N/A or #REF! is a broken cell.
    bool broken_cell = line.length > 2 && (memcmp(line.text, "#N/", 3) == 0 ||
                                           memchr(line.text, '!', line.length < 8 ? line.length : 8));
    return line.length && line.text[0] == '#' && !broken_cell;
}

// The last line with a digit is the surest to be data.
static Span find_sample(const char *text) {
    for (const char *end = text + strlen(text); end > text;) {
        const char *before = memrchr(text, '\n', (size_t)(end - text)), *start = before ? before + 1 : text;
        Span line = {start, (size_t)(end - start)};
        for (size_t i = 0; i < line.length && !is_comment(line); i++)
            if (is_digit(start[i])) return line;
        end = before ? before : text;
    }
    return (Span){text, 0};
}

static char find_separator(Span sample) {
    bool seen[UINT8_MAX + 1] = {0}, quoted = false, spaced_numbers = false, has_words = false;
    char last = 0; // that is no space
    for (size_t i = 0; i < sample.length; i++) {
        char c = sample.text[i];
        quoted ^= c == '"';
        if (quoted || c == ' ' || (c == '\t' && (last == ',' || last == ';'))) continue;
        seen[(unsigned char)c] = true;
        spaced_numbers |= is_digit(last) && sample.text[i - 1] == ' ' && (is_digit(c) || c == '-');
        has_words |= c > '9' && c != 'e' && c != 'E';
        last = c;
    }
    if (seen[';']) return ';';
    if (seen['|']) return '|';
    Span inside = scan_trim(sample);
    if (seen['\t'] && memchr(inside.text, '\t', inside.length)) return '\t';
    return seen[','] && (!spaced_numbers || has_words) ? ',' : ' ';
}

static Span unquote(Span cell) {
    cell = scan_trim(cell);
    bool quoted = cell.length >= 2 && cell.text[0] == '"' && cell.text[cell.length - 1] == '"';
    return quoted ? scan_trim((Span){cell.text + 1, cell.length - 2}) : cell;
}

static bool split(Table *table, Span line) {
    SpanArray *cells = &table->cells;
    cells->count = 0;
    if (table->separator == ' ') {
        for (Span word; scan_word(&line, &word);)
            if (!ARRAY_PUSH(*cells, unquote(word))) return false;
    } else {
        bool quoted = false;
        for (size_t start = 0, column = 0, i = 0; i <= line.length; i++) {
            quoted ^= i < line.length && line.text[i] == '"';
            if (i < line.length && (quoted || line.text[i] != table->separator)) continue;
            Span cell = unquote((Span){line.text + start, i - start});
            if ((column++ >= table->margin || cell.length) && !ARRAY_PUSH(*cells, cell)) return false;
            start = i + 1;
        }
    }
    while (cells->count && cells->items[cells->count - 1].length == 0) cells->count--;
    return true;
}

// A unit may follow the name, as in "x (m)".
uint32_t table_find_column(const Table *table, const char *const *names, size_t count) {
    for (uint32_t i = 0; i < table->header.count; i++) {
        Span name = table->header.items[i];
        for (size_t k = 0; k < name.length; k++)
            if (name.text[k] == '(' || name.text[k] == '[') name.length = k;
        for (size_t k = 0; k < count; k++)
            if (scan_equals(scan_trim(name), names[k])) return i;
    }
    return NO_INDEX;
}

// 1,200 beside 950 may be a thousand and more, unless some other number shows that the comma is a decimal mark.
static bool check_commas(const Table *table, Error *error) {
    if (!table->grouped.length || table->commas_are_marks || !table->has_hundreds) return true;
    return error_set(
        error, ERROR_INPUT,
        "the comma in '%.*s' may be a decimal mark or part the thousands; save the table with decimal "
        "points and no thousands separators",
        scan_shown(table->grouped), table->grouped.text);
}

bool table_next_row(Table *table, Error *error) {
    for (Span line; scan_line(&table->lines, &line);) {
        if (is_comment(line)) continue;
        if (!split(table, line)) return error_no_memory(error);
        if (table->cells.count) return true;
    }
    check_commas(table, error);
    return false;
}

// A row that has a few numbers is a title only if it starts with a word and is not as long as the data's. So a
// first row of data with a slip in it is refused, not passed over.
static bool is_title(const SpanArray *cells, size_t data_columns) {
    size_t numbers = 0;
    for (size_t i = 0; i < cells->count; i++) numbers += is_number(cells->items[i]);
    return numbers == 0 ||
           (cells->items[0].length && !is_number(cells->items[0]) && cells->count != data_columns);
}

bool table_open(Table *table, const char *text, char separator, Error *error) {
    Span sample = find_sample(text);
    *table = (Table){.lines = {.next = text}, .separator = separator};
    if (!separator) table->separator = find_separator(sample);
    if (!split(table, sample)) return error_no_memory(error);
    while (table->margin < table->cells.count && table->cells.items[table->margin].length == 0) table->margin++;
    size_t data_columns = table->cells.count - table->margin;
    for (Lines before = table->lines; table_next_row(table, error); before = table->lines) {
        if (!is_title(&table->cells, data_columns)) {
            table->lines = before;
            return true;
        }
        SpanArray spare = table->header;
        table->header = table->cells;
        table->cells = spare;
    }
    return error->kind == ERROR_NONE && error_set(error, ERROR_INPUT, "it has no row of numbers");
}

bool table_number(Table *table, size_t column, double *value, Error *error) {
    uint32_t line = table->lines.number;
    if (column >= table->cells.count || table->cells.items[column].length == 0)
        return error_set(error, ERROR_INPUT, "line %u: column %zu is empty", line, table->margin + column + 1);
    Span cell = table->cells.items[column];
    if (!scan_number(cell, line, value, error)) return false;
    const char *mark = memchr(cell.text, '.', cell.length);
    if (!mark) mark = memchr(cell.text, ',', cell.length);
    if (mark && table->mark && *mark != table->mark)
        return error_set(error, ERROR_INPUT,
                         "line %u: '%.*s' has another decimal mark than the numbers before it; save the table "
                         "with one mark and no thousands separators",
                         line, scan_shown(cell), cell.text);
    if (mark) table->mark = *mark;
    table->has_hundreds |= !mark && fabs(*value) >= 100;
    if (!mark || *mark != ',') return true;
    bool grouped =
        cell.text + cell.length - mark == sizeof ",000" - 1 && fabs(*value) >= 1 && fabs(*value) < 1000;
    if (grouped) table->grouped = cell;
    table->commas_are_marks |= !grouped;
    return true;
}

void table_close(Table *table) {
    ARRAY_FREE(table->header);
    ARRAY_FREE(table->cells);
}

static bool append_row(Table *table, NumberGrid *grid, Error *error) {
    if (!ARRAY_RESERVE(grid->values, grid->values.count + table->cells.count)) return error_no_memory(error);
    for (size_t i = 0; i < table->cells.count; i++) {
        double value = 0;
        if (!table_number(table, i, &value, error)) return false;
        grid->values.items[grid->values.count++] = (float)value;
    }
    grid->rows++;
    return true;
}

bool table_read_rows(const char *text, char separator, bool allow_ragged, NumberGrid *grid, Error *error) {
    Table table;
    bool fine = table_open(&table, text, separator, error);
    while (fine && table_next_row(&table, error)) {
        uint32_t count = (uint32_t)table.cells.count;
        if (grid->rows == 0) grid->columns = count;
        fine = append_row(&table, grid, error);
        if (!fine || count == grid->columns) continue;
        if (!allow_ragged)
            fine = error_set(
                error, ERROR_INPUT, "the table is ragged: line %u has %u numbers, but the rows above have %u%s",
                table.lines.number, count, grid->columns,
                table.separator == ',' && !table.mark ? "; with decimal commas, part the columns by semicolons"
                                                      : "");
        grid->columns = 0;
    }
    table_close(&table);
    return fine && error->kind == ERROR_NONE;
}

static bool names_column(const Table *table, const char *name) {
    return table_find_column(table, &name, 1) != NO_INDEX;
}

bool table_read_grid(const char *text, NumberGrid *grid, Error *error) {
    *grid = (NumberGrid){0};
    Table table;
    bool fine = table_open(&table, text, 0, error);
    if (fine && table.header.count == 3 && names_column(&table, "x") && names_column(&table, "y") &&
        names_column(&table, "z"))
        fine = error_set(error, ERROR_INPUT,
                         "it lists points by x, y and z; a grid has a line for each row, and only heights");
    table_close(&table);
    return fine && table_read_rows(text, 0, false, grid, error);
}
