#include "formats/asset/heights.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "formats/asset/titles.h"

// Coordinates are written with few digits, so their steps may differ by this share.
#define EVEN_SHARE 0.02
// Fewer numbers than these count up, or are evenly spaced, by chance.
enum { FEWEST_COUNTING = 3, FEWEST_EVEN = 4 };

#define MAP_NAMES "easting northing lon lng long lat longitude latitude"
#define COORDINATE_NAMES MAP_NAMES " station chainage distance offset"

typedef enum Corner { CORNER_HEIGHT, CORNER_EMPTY, CORNER_LABEL } Corner;

typedef struct HeightReader {
    Table table;
    TableHeader header;
    NumberGrid *grid;
    double no_data, stated_columns, stated_rows; // NaN unless a heading gives them
    bool states_no_data;
    UnitSize *units;      // for each column
    size_t margin, width; // the cells from the one up to the other are in use
    uint32_t first_line, empty_line;
    Corner corner;
    bool corner_has_mark, labelled_rows;
} HeightReader;

// The value of a heading such as "NODATA_value -9999". It is NaN unless that is a number.
static bool find_setting(const Table *table, const char *names, double *value) {
    static const char parts[] = "#\"=:;,| \t";
    *value = (double)NAN;
    for (size_t i = 0; i < table->headings.count; i++) {
        const char *next = table->headings.items[i].row.text.text;
        next += strspn(next, parts);
        Span name = {next, strcspn(next, "\n\"=:;,| \t")};
        next += name.length + strspn(next + name.length, parts);
        if (!scan_is_listed(name, names)) continue;
        if (!scan_is_number((Span){next, strcspn(next, "\n\";,| \t")}, value)) *value = (double)NAN;
        return true;
    }
    return false;
}

static bool read_height(HeightReader *reader, size_t column, UnitSize unit, Error *error) {
    Span cell = table_cell(&reader->table.row, column);
    double value = (double)NAN, written;
    // As floats, since programs write the same marker with more or fewer digits.
    bool missing = table_is_missing(cell) ||
                   (reader->states_no_data && scan_is_number(cell, &written) &&
                    fabs(written - reader->no_data) <= (double)FLT_EPSILON * fabs(reader->no_data));
    return (missing || table_number(&reader->table, column, unit, &value, error)) &&
           (ARRAY_PUSH(reader->grid->values, (float)value) || error_no_memory(error));
}

// Its rows may be wrapped over several lines.
static bool read_esri_grid(HeightReader *reader, Error *error) {
    NumberGrid *grid = reader->grid;
    UnitSize unit;
    if (!titles_unit(&reader->table, &reader->header, QUANTITY_LENGTH, TITLE_NO_AXIS, &unit, error))
        return false;
    while (table_next_row(&reader->table, error))
        for (size_t i = 0; i < reader->table.row.cells.count; i++)
            if (!read_height(reader, i, unit, error)) return false;
    double columns = reader->stated_columns, rows = reader->stated_rows;
    if (error->kind != ERROR_NONE) return false;
    if (!(columns >= 1 && columns == floor(columns) && rows == floor(rows) &&
          columns * rows == (double)grid->values.count))
        return error_set(error, ERROR_INPUT, "it has %zu heights, but ncols is %g and nrows is %g",
                         grid->values.count, columns, rows);
    grid->columns = (uint32_t)columns;
    grid->rows = (uint32_t)rows;
    return true;
}

// What may stand where a row of labels meets a column of them, such as "row" or "y\x".
static bool is_corner_label(Span title, const char *name) {
    return columns_name_is_index(name) ||
           columns_name_is(name, "x y z xy yx xz zx x/y y/x x/z z/x " COORDINATE_NAMES) ||
           (title.length && memchr(title.text, '\\', title.length));
}

static bool is_label_column(const TableHeader *header, size_t column) {
    return is_corner_label(header->columns[column].title, header->columns[column].name);
}

static Corner corner_of(const HeightReader *reader) {
    Span cell = table_cell(&reader->table.row, reader->margin);
    if (reader->header.count) return CORNER_HEIGHT;
    if (cell.length == 0) return CORNER_EMPTY;
    return table_is_text(cell) && is_corner_label(cell, cell.text) ? CORNER_LABEL : CORNER_HEIGHT;
}

// Finds the cells that are in use, and what marks the first of them as a label.
static bool survey_rows(HeightReader *reader, Error *error) {
    Table *table = &reader->table;
    const TableHeader *header = &reader->header;
    bool named = true, worded = true;
    uint32_t rows = 0;
    size_t before_notes = 0;
    reader->first_line = table->row.line;
    reader->margin = SIZE_MAX;
    for (; table_next_row(table, error); rows++) {
        size_t margin = table_margin(&table->row);
        if (margin < reader->margin) reader->margin = margin;
        if (table->row.cells.count > reader->width) reader->width = table->row.cells.count;
        size_t end = table->row.cells.count;
        while (end > before_notes &&
               (!table->row.cells.items[end - 1].length || table_is_text(table->row.cells.items[end - 1])))
            end--;
        if (end > before_notes) before_notes = end;
        if (rows == 0) continue;
        if (!reader->empty_line) reader->empty_line = table->empty_line;
        named &= table_row_is_named(&table->row);
        worded &= table_is_text(table_cell(&table->row, margin));
    }
    for (size_t i = 0; i < header->count && i < reader->margin; i++)
        if (header->columns[i].title.length) reader->margin = i;
    // Under a header, last columns of text are notes, and empty ones are of missing heights.
    if (header->count)
        reader->width = before_notes < reader->width    ? before_notes
                        : reader->width > header->count ? reader->width
                                                        : header->count;
    // A data frame gains an index each time that it is saved. The last of them is left as the rows' labels.
    while (table->separator != ' ' && reader->margin < reader->width && reader->margin + 2 < header->count &&
           is_label_column(header, reader->margin) && is_label_column(header, reader->margin + 1))
        reader->margin++;
    // Between spaces, its words may be those of a title.
    const TableColumn *first =
        reader->margin < header->count && table->separator != ' ' ? &header->columns[reader->margin] : NULL;
    reader->labelled_rows =
        (rows > 1 && (named || worded)) || (first && is_corner_label(first->title, first->name));
    table_rewind(table);
    return error->kind == ERROR_NONE;
}

static bool knows(const char *name) {
    return columns_name_is(name, "height heights elevation elevations altitude");
}

static bool find_units(HeightReader *reader, Error *error) {
    const TableHeader *header = &reader->header;
    UnitSize *units = reader->units = arena_allocate(&reader->table.arena, reader->width, sizeof *units);
    if (!units) return error_no_memory(error);
    UnitSize titled;
    if (!titles_unit(&reader->table, header, QUANTITY_LENGTH, TITLE_NO_AXIS, &titled, error)) return false;
    for (size_t i = reader->margin + reader->labelled_rows; i < reader->width; i++) {
        units[i] = titled;
        if (i >= header->count || !header->columns[i].unit.length) continue;
        if (header->columns[i].unit_is_ending)
            columns_read_unit(header->columns[i].unit, QUANTITY_LENGTH, &units[i]);
        else if (!columns_unit(header, i, QUANTITY_LENGTH, &units[i], error))
            return false;
    }
    return true;
}

// Labels that are known to be labels come out as NaN.
static bool read_rows(HeightReader *reader, Error *error) {
    Table *table = &reader->table;
    NumberGrid *grid = reader->grid;
    grid->columns = (uint32_t)(reader->width - reader->margin);
    for (; table_next_row(table, error); grid->rows++) {
        if (table->row.length < reader->width)
            return error_set(
                error, ERROR_INPUT, "the table is ragged: line %u has %zu numbers, but %s has %u%s",
                table->row.line, table->row.cells.count - table_margin(&table->row),
                reader->header.count == reader->width ? "the header" : "another row", grid->columns,
                table->separator == ',' && !table->mark
                    ? "; with decimal commas, part the columns by semicolons"
                    : "");
        if (grid->rows == 0) {
            reader->corner = corner_of(reader);
            reader->corner_has_mark = strpbrk(table_cell(&table->row, reader->margin).text, ".,") != NULL;
            reader->labelled_rows |= reader->corner == CORNER_LABEL;
        }
        if (reader->labelled_rows && !ARRAY_PUSH(grid->values, NAN)) return error_no_memory(error);
        for (size_t i = reader->margin + reader->labelled_rows; i < reader->width; i++)
            if (!read_height(reader, i, reader->units[i], error)) return false;
    }
    return error->kind == ERROR_NONE;
}

// What the numbers of a row or a column are like.
typedef struct Series {
    uint32_t count;
    double step;
    bool monotonic, even, whole, counting; // counting: up in ones, from 0 or 1
} Series;

static Series series_of(const float *first, size_t stride, uint32_t count) {
    double start = count ? (double)*first : 0;
    double step = count > 1 ? ((double)first[(count - 1) * stride] - start) / (count - 1) : 0;
    Series series = {count, step, true, true, true, step == 1 && (start == 0 || start == 1)};
    for (uint32_t i = 0; i < count; i++) {
        double value = (double)first[i * stride], change = i ? value - (double)first[(i - 1) * stride] : step;
        series.monotonic &= change * step > 0;
        series.even &= fabs(change - step) <= EVEN_SHARE * fabs(step) + 2 * (double)FLT_EPSILON * fabs(value);
        series.whole &= value == floor(value);
    }
    series.even &= series.monotonic;
    series.counting &= series.even && series.whole;
    return series;
}

static Series row_series(const NumberGrid *grid, uint32_t row, uint32_t from) {
    return series_of(grid->values.items + (size_t)row * grid->columns + from, 1, grid->columns - from);
}

static Series column_series(const NumberGrid *grid, uint32_t column, uint32_t from) {
    return series_of(grid->values.items + (size_t)from * grid->columns + column, grid->columns,
                     grid->rows - from);
}

// Whether an even series is only the edge of a slope, which the one beside it carries on.
static bool is_slope(Series edge, Series inner) {
    return inner.even && (!edge.whole || fabs(inner.step - edge.step) <= EVEN_SHARE * fabs(edge.step));
}

static bool looks_like_labels(Series edge, Series inner) {
    // Whole numbers stand out beside others that are not.
    bool stands_out = edge.whole && !inner.whole;
    uint32_t fewest = (edge.counting ? FEWEST_COUNTING : FEWEST_EVEN) - (uint32_t)stands_out;
    return edge.even && edge.count >= fewest && !is_slope(edge, inner);
}

static bool refuse_first_row(const HeightReader *reader, Error *error) {
    return error_set(
        error, ERROR_INPUT,
        "line %u may be heights, or the numbers of the columns; remove it, or if it is heights put a "
        "row of column names above it",
        reader->first_line);
}

static void drop_labels(NumberGrid *grid, uint32_t rows, uint32_t columns) {
    float *to = grid->values.items;
    size_t kept = grid->columns - columns;
    for (size_t row = rows; row < grid->rows; row++, to += kept)
        memmove(to, grid->values.items + row * grid->columns + columns, kept * sizeof *to);
    *grid = (NumberGrid){grid->values, grid->columns - columns, grid->rows - rows};
    grid->values.count = (size_t)grid->columns * grid->rows;
}

// An empty corner is where labels meet, or a missing height.
static bool settle_corner(HeightReader *reader, Error *error) {
    Series top = row_series(reader->grid, 0, 1), side = column_series(reader->grid, 0, 1);
    bool long_enough = top.count >= FEWEST_COUNTING && side.count >= FEWEST_COUNTING;
    if (reader->labelled_rows || (top.counting && side.counting) ||
        (long_enough && top.even && side.even && !is_slope(top, row_series(reader->grid, 1, 1)))) {
        reader->corner = CORNER_LABEL;
        reader->labelled_rows = true;
        return true;
    }
    bool ordered = top.monotonic && side.monotonic && (long_enough || (top.whole && top.step > 0));
    return !(top.counting || ordered) || refuse_first_row(reader, error);
}

// As V1 and V2 are, or a and b.
static bool are_of_one_series(const TableColumn *columns) {
    const char *one = columns[0].name, *next = columns[1].name;
    size_t stem = strcspn(one, "0123456789");
    return one[stem] ? stem == strcspn(next, "0123456789") && strncmp(one, next, stem) == 0
                     : stem == 1 && next[0] == one[0] + 1 && !next[1];
}

// Whether the first column, under a name that is no known label, may still hold the places of the rows.
static bool may_hold_places(const HeightReader *reader, Series side, Series inner) {
    if (reader->labelled_rows || reader->margin + 1 >= reader->header.count || !side.monotonic) return false;
    const TableColumn *columns = reader->header.columns + reader->margin;
    if (are_of_one_series(columns)) return false;
    if (reader->margin + 2 < reader->header.count && are_of_one_series(columns + 1)) return true;
    // Between spaces, a known name may be the first word of a title.
    return side.even && side.count >= FEWEST_COUNTING &&
           (columns_name_is(columns->name, COORDINATE_NAMES) || !is_slope(side, inner));
}

// Whether one of three columns steps on whenever another starts again, as the coordinates of a grid's points
// do.
static bool is_lattice(const NumberGrid *grid, uint32_t slow, uint32_t fast) {
    const float(*rows)[3] = (const float(*)[3])grid->values.items;
    uint32_t period = 1;
    while (period < grid->rows && rows[period][slow] == rows[0][slow]) period++;
    if (period < 2 || period == grid->rows || grid->rows % period ||
        !series_of(&rows[0][fast], 3, period).even ||
        !series_of(&rows[0][slow], 3 * (size_t)period, grid->rows / period).even)
        return false;
    for (uint32_t i = 0; i < grid->rows; i++)
        if (rows[i][fast] != rows[i % period][fast] || rows[i][slow] != rows[i - i % period][slow])
            return false;
    return true;
}

static bool holds_points(const NumberGrid *grid) {
    enum { FEWEST_POINTS = 6 };
    for (uint32_t other = 1; grid->columns == 3 && grid->rows >= FEWEST_POINTS && other < 3; other++)
        if (is_lattice(grid, 0, other) || is_lattice(grid, other, 0)) return true;
    return false;
}

static bool refuse_points(uint32_t line, Error *error) {
    return error_set(
        error, ERROR_INPUT,
        "line %u: it lists points by their coordinates; a grid has a line for each row, and only heights",
        line);
}

static bool settle_labels(HeightReader *reader, Error *error) {
    NumberGrid *grid = reader->grid;
    if (reader->corner == CORNER_EMPTY && grid->rows > 2 && grid->columns > 2 && !settle_corner(reader, error))
        return false;
    drop_labels(grid, reader->corner == CORNER_LABEL, reader->labelled_rows);
    if (reader->empty_line && !reader->labelled_rows)
        return error_set(
            error, ERROR_INPUT,
            "line %u has only empty cells; remove it, or if its heights are missing fill it with nan",
            reader->empty_line);
    if (grid->rows < 2 || grid->columns < 2) return true;
    if (holds_points(grid)) return refuse_points(reader->first_line, error);
    bool from_second = isnan(grid->values.items[0]);
    if (!reader->header.count && reader->corner != CORNER_LABEL && grid->rows > 2 &&
        looks_like_labels(row_series(grid, 0, from_second), row_series(grid, 1, from_second)))
        return refuse_first_row(reader, error);
    Series side = column_series(grid, 0, 0);
    if (may_hold_places(reader, side, column_series(grid, 1, 0)))
        return error_set(error, ERROR_INPUT,
                         "line %u: the first column may be heights, or the places of the rows; remove it, or "
                         "if it is heights remove this line",
                         reader->header.line);
    return reader->labelled_rows || reader->corner_has_mark || !side.whole || grid->columns == 2 ||
           !looks_like_labels(side, column_series(grid, 1, 0)) ||
           error_set(
               error, ERROR_INPUT,
               "the first column may be heights, or the numbers of the rows; remove it, or if it is heights "
               "write the first with a decimal mark");
}

// The usual markers of a missing height, far below all the others.
static bool check_markers(const NumberGrid *grid, Error *error) {
    float marker = 0, lowest = INFINITY;
    for (size_t i = 0; i < grid->values.count; i++) {
        float value = grid->values.items[i];
        if (value == -9999 || value == -99999 || value == -32767 || value == -32768)
            marker = value;
        else if (value < lowest)
            lowest = value;
    }
    return marker == 0 || lowest < marker / 2 ||
           error_set(
               error, ERROR_INPUT,
               "%g may be a depth or mark a missing height; put the line 'NODATA_value %g' above the numbers, "
               "or 'NODATA_value nan' if it is a depth",
               (double)marker, (double)marker);
}

static bool lists_points(const TableHeader *header) {
    uint32_t axes = 0, on_map = 0, heights = 0;
    for (size_t i = 0; i < header->count; i++) {
        const char *name = header->columns[i].name;
        axes += columns_name_is(name, "x y z east north " COORDINATE_NAMES);
        on_map += columns_name_is(name, MAP_NAMES);
        heights += knows(name) || columns_name_is(name, "h up elev alt depth value");
    }
    return on_map >= 2 || (axes == 2 && heights == 1) || axes >= 3;
}

static bool read_table(HeightReader *reader, Error *error) {
    if (!columns_find_header(&reader->table, knows, &reader->header, error)) return false;
    if (lists_points(&reader->header)) return refuse_points(reader->header.line, error);
    return survey_rows(reader, error) && find_units(reader, error) && read_rows(reader, error) &&
           settle_labels(reader, error);
}

bool heights_read(const char *text, NumberGrid *grid, Error *error) {
    *grid = (NumberGrid){0};
    HeightReader reader = {.grid = grid};
    Table *table = &reader.table;
    bool fine = table_open(table, text, 0, error);
    reader.states_no_data = find_setting(table, "nodata_value nodata no_data missing_value", &reader.no_data);
    bool esri = find_setting(table, "ncols", &reader.stated_columns) &&
                find_setting(table, "nrows", &reader.stated_rows);
    fine = fine && (esri ? read_esri_grid(&reader, error) : read_table(&reader, error)) &&
           (reader.states_no_data || check_markers(grid, error));
    table_close(table);
    return fine;
}
