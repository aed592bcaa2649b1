#include "formats/asset/table.h"

#include <math.h>
#include <string.h>

static bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool table_is_missing(Span cell) {
    return cell.length == 0 ||
           (!is_digit(cell.text[cell.length - 1]) && scan_is_listed(cell, "nan -nan na n/a #n/a null none"));
}

bool table_is_text(Span cell) {
    double value;
    return !table_is_missing(cell) && !scan_is_number(cell, &value);
}

size_t table_margin(const TableRow *row) {
    size_t margin = 0;
    while (margin < row->cells.count && row->cells.items[margin].length == 0) margin++;
    return margin;
}

bool table_row_is_named(const TableRow *row) {
    Span text = scan_trim(row->text);
    const char *closing =
        text.length > 1 && *text.text == '"' ? memchr(text.text + 1, '"', text.length - 1) : NULL;
    return closing && closing == memrchr(text.text, '"', text.length) && row->cells.count > 1 &&
           !memchr(text.text, ',', (size_t)(closing - text.text));
}

bool table_row_is_prose(const TableRow *row) {
    static const char words[] =
        "the an of on at by for from with without to into over along its my our this is are was not do made "
        "created generated exported recorded measured saved written path trajectory route data file table test "
        "der die das von mit und le la les du de des et el";
    Span text = scan_trim(row->text);
    for (Span rest = text, word; scan_word(&rest, &word);)
        if (scan_is_listed(word, words)) return true;
    return text.length && strchr(".!?", text.text[text.length - 1]);
}

// Or the fence of a table that was pasted from Markdown.
static bool is_comment(Span line) {
    line = scan_trim(line);
    // A spreadsheet's #N/A or #REF! is a broken cell.
    bool broken_cell = line.length > 2 && (memcmp(line.text, "#N/", 3) == 0 ||
                                           memchr(line.text, '!', line.length < 8 ? line.length : 8));
    return line.length && ((line.text[0] == '#' && !broken_cell) || strncmp(line.text, "```", 3) == 0);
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

// Ours, since libcsv must be told, and the manual has promised all five separators from the first release.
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

// Between spaces, a unit in brackets stays with the word before it.
static void keep_cell(void *bytes, size_t size, void *context) {
    Table *table = context;
    Text *store = &table->store;
    store->count -= csv_get_delim(&table->parser) == ' ' && size && strchr("([", *(const char *)bytes) &&
                    store->count > 1 && !strchr(")]", store->items[store->count - 2]);
    text_add_bytes(store, bytes, size);
    text_add_char(store, '\0');
}

static void end_row(int character, void *context) {
    (void)character;
    ((Table *)context)->row_ended = true;
}

static bool feed(Table *table, Span text) {
    return csv_parse(&table->parser, text.text, text.length, keep_cell, end_row, table) == text.length;
}

// Where spaces part the cells, a run of them counts as one.
static bool feed_line(Table *table, Span line) {
    if (csv_get_delim(&table->parser) != ' ') return feed(table, line);
    for (Span word, gap = {" ", 0}; scan_word(&line, &word); gap.length = 1)
        if (!feed(table, gap) || !feed(table, word)) return false;
    return true;
}

// A cell in quotes may go on in the lines that follow, if there are `more`.
static bool parse_cells(Table *table, Span line, char separator, Lines *more, Error *error) {
    csv_set_delim(&table->parser, (unsigned char)separator);
    table->row_ended = false;
    do {
        if (!feed_line(table, line) || !feed(table, (Span){"\n", 1})) return error_no_memory(error);
    } while (!table->row_ended && more && scan_line(more, &line));
    if (table->row_ended) return true;
    csv_fini(&table->parser, keep_cell, end_row, table);
    return !more || error_set(error, ERROR_INPUT, "line %u: a quote is never closed", table->row.line);
}

static bool split(Table *table, Span line, char separator, Lines *more, Error *error) {
    TableRow *row = &table->row;
    row->text = line;
    row->cells.count = table->store.count = 0;
    if (!parse_cells(table, line, separator, more, error)) return false;
    if (table->store.failed) return error_no_memory(error);
    for (size_t start = 0, length; start < table->store.count; start += length + 1) {
        length = strlen(table->store.items + start);
        if (!ARRAY_PUSH(row->cells, scan_trim((Span){table->store.items + start, length})))
            return error_no_memory(error);
    }
    row->length = row->cells.count;
    while (row->cells.count && row->cells.items[row->cells.count - 1].length == 0) row->cells.count--;
    return true;
}

// 1,200 and 1.200 may be a thousand and more, unless some other number shows that the mark is a decimal one. A
// point is taken for that unless the columns are parted as in a locale that groups by points, beside a 950 or
// the like; and a comma only between semicolons, and not beside such a number.
static bool check_marks(const Table *table, Error *error) {
    bool doubtful = table->mark == ',' ? table->has_hundreds || table->separator != ';'
                                       : table->has_hundreds && strchr(";\t", table->separator);
    if (!table->grouped || table->mark_is_decimal || !doubtful) return true;
    return error_set(error, ERROR_INPUT,
                     "the %s in '%s' may be a decimal mark or part the thousands; save the table without "
                     "thousands separators, or if it is a decimal mark write '%s0'",
                     table->mark == ',' ? "comma" : "point", table->grouped, table->grouped);
}

bool table_next_row(Table *table, Error *error) {
    table->empty_line = 0;
    for (Span line; scan_line(&table->lines, &line);) {
        if (is_comment(line)) continue;
        table->row.line = table->lines.number;
        if (!split(table, line, table->separator, &table->lines, error)) return false;
        if (table->row.cells.count) return true;
        if (table->row.length > 1) table->empty_line = table->row.line;
    }
    check_marks(table, error);
    return false;
}

void table_rewind(Table *table) { table->lines = table->start; }

// What the last row of numbers is like.
typedef struct RowShape {
    size_t count, length;
    bool labelled;
} RowShape;

static bool starts_with_text(const TableRow *row) { return table_is_text(table_cell(row, table_margin(row))); }

// A row that has a few numbers is a heading only if it starts with a word and is not as long as the data's. So
// a first row of data with a slip in it is refused, not passed over.
static bool is_heading(const TableRow *row, RowShape data) {
    static const char esri_keys[] =
        "ncols nrows xllcorner yllcorner xllcenter yllcenter cellsize dx dy nodata_value";
    size_t values = 0;
    for (size_t i = 0; i < row->cells.count; i++)
        values += row->cells.items[i].length && !table_is_text(row->cells.items[i]);
    if (values == 0 || scan_is_listed(row->cells.items[0], esri_keys)) return true;
    return starts_with_text(row) && row->cells.count != data.count &&
           !(data.labelled && row->length == data.length);
}

// Without its # signs, and a label such as "columns:".
static Span comment_text(Span line) {
    size_t start = strspn(line.text, "# \t"), label = strcspn(line.text, ":,;|\n");
    if (line.text[label] == ':') start = label + 1;
    return (Span){line.text + start, line.length - start};
}

static bool keep_heading(Table *table, Span line, bool comment, Error *error) {
    Span words = comment ? comment_text(line) : line;
    if (comment && !split(table, words, table->separator, NULL, error)) return false;
    bool loose =
        table->row.length == 1 || (comment && table->separator == ' ' && memchr(words.text, ',', words.length));
    if (loose && !split(table, words, memchr(words.text, ',', words.length) ? ',' : ' ', NULL, error))
        return false;
    Heading heading = {table->row, comment, loose};
    heading.row.text = line;
    char *text = arena_copy(&table->arena, table->store.items, table->store.count, 1);
    Span *cells = heading.row.cells.items =
        arena_allocate(&table->arena, heading.row.cells.count, sizeof *cells);
    if (!text || !cells || !ARRAY_PUSH(table->headings, heading)) return error_no_memory(error);
    for (size_t i = 0; i < heading.row.cells.count; i++) {
        Span cell = table->row.cells.items[i];
        cells[i] = (Span){text + (cell.text - table->store.items), cell.length};
    }
    return true;
}

bool table_open(Table *table, const char *text, char separator, Error *error) {
    Span sample = find_sample(text);
    *table = (Table){.lines = {.next = text}, .start = {.next = text}, .separator = separator};
    if (!separator) table->separator = find_separator(sample);
    csv_init(&table->parser, CSV_REPALL_NL);
    if (!split(table, sample, table->separator, NULL, error)) return false;
    RowShape data = {table->row.cells.count, table->row.length, starts_with_text(&table->row)};
    for (Span line; scan_line(&table->lines, &line); table->start = table->lines) {
        bool comment = is_comment(line);
        table->row.line = table->lines.number;
        if (!comment && !split(table, line, table->separator, &table->lines, error)) return false;
        if (!comment && table->row.cells.count == 0) continue;
        if (!comment && !is_heading(&table->row, data)) {
            table_rewind(table);
            return true;
        }
        if (!keep_heading(table, line, comment, error)) return false;
    }
    return error_set(error, ERROR_INPUT, "it has no row of numbers");
}

static bool note_mark(Table *table, Span cell, double value, Error *error) {
    const char *mark = memchr(cell.text, '.', cell.length);
    if (!mark) mark = memchr(cell.text, ',', cell.length);
    if (mark && table->mark && *mark != table->mark)
        return error_set(error, ERROR_INPUT,
                         "line %u: '%.*s' has another decimal mark than the numbers before it; save the table "
                         "with one mark and no thousands separators",
                         table->row.line, scan_shown(cell), cell.text);
    if (mark) table->mark = *mark;
    table->has_hundreds |= !mark && fabs(value) >= 100;
    if (!mark || table->mark_is_decimal) return true;
    bool grouped =
        cell.text + cell.length - mark == sizeof ",000" - 1 && fabs(value) >= 1 && fabs(value) < 1000;
    table->mark_is_decimal = !grouped;
    return !grouped || table->grouped || (table->grouped = arena_copy_text(&table->arena, cell.text)) != NULL ||
           error_no_memory(error);
}

bool table_number(Table *table, size_t column, UnitSize unit, double *value, Error *error) {
    Span cell = table_cell(&table->row, column);
    double written;
    if (cell.length == 0)
        return error_set(error, ERROR_INPUT, "line %u: column %zu is empty", table->row.line, column + 1);
    if (!scan_is_number(cell, &written)) return scan_refuse_number(cell, table->row.line, error);
    *value = written * unit.times / unit.over;
    return fabs(*value) <= ASSET_LIMIT_NUMBER ? note_mark(table, cell, written, error)
                                              : scan_refuse_number(cell, table->row.line, error);
}

void table_close(Table *table) {
    csv_free(&table->parser);
    ARRAY_FREE(table->headings);
    ARRAY_FREE(table->row.cells);
    text_free(&table->store);
    arena_free(&table->arena);
}
