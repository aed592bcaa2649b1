#include "formats/asset/weights.h"

#include <math.h>
#include <string.h>

#include "formats/asset/columns.h"

static bool refuse_count(size_t found, uint32_t count, Error *error) {
    return error_set(error, ERROR_INPUT, "it has %zu numbers, but the cloth has %u vertices", found, count);
}

static bool starts_with_indices(const NumberGrid *grid) {
    if (grid->columns != 2 || (grid->values.items[0] != 0 && grid->values.items[0] != 1)) return false;
    for (uint32_t i = 0; i < grid->rows; i++)
        if (grid->values.items[2 * i] != grid->values.items[0] + (float)i) return false;
    return true;
}

// A data frame with no names has only a 0 over its weights, and nothing over their indices.
static bool is_numbered_header(Table *table) {
    return table->row.cells.count == 2 && table_margin(&table->row) == 1 &&
           scan_equals(table->row.cells.items[1], "0");
}

// The columns are 0 unless all rows have as many.
static bool read_numbers(const char *text, char separator, NumberGrid *grid, Error *error) {
    Table table;
    bool fine = table_open(&table, text, separator, error);
    if (fine && is_numbered_header(&table) && table_next_row(&table, error) && table_next_row(&table, error)) {
        bool indexed = table_margin(&table.row) == 0;
        table_rewind(&table);
        if (indexed) table_next_row(&table, error);
    }
    for (size_t margin = SIZE_MAX; fine && table_next_row(&table, error); grid->rows++) {
        if (table_margin(&table.row) < margin) margin = table_margin(&table.row);
        uint32_t count = (uint32_t)(table.row.cells.count - margin);
        grid->columns = grid->rows == 0 || count == grid->columns ? count : 0;
        for (size_t i = margin; fine && i < table.row.cells.count; i++) {
            double value = 0;
            fine = table_number(&table, i, UNIT_ONE, &value, error) &&
                   (ARRAY_PUSH(grid->values, (float)value) || error_no_memory(error));
        }
    }
    table_close(&table);
    return error->kind == ERROR_NONE;
}

static bool read_bare_weights(const char *text, float *weights, uint32_t count, Error *error) {
    NumberGrid grid = {0};
    bool fine = read_numbers(text, 0, &grid, error),
         indexed = fine && grid.values.count && starts_with_indices(&grid);
    // Two rows of two may start with 0 and 1 by chance.
    if (grid.rows <= 2 && grid.values.count == count) indexed = false;
    size_t found = indexed ? grid.rows : grid.values.count;
    // A single column with decimal commas looks like two.
    if (fine && found != count && !indexed && grid.values.count <= 2 * (size_t)grid.rows && strchr(text, ',')) {
        Error ignored = {0};
        grid.values.count = grid.rows = 0;
        if (read_numbers(text, ' ', &grid, &ignored)) found = grid.values.count;
        if (ignored.kind == ERROR_RUN) fine = error_no_memory(error);
        error_clear(&ignored);
    }
    if (fine && found != count) fine = refuse_count(found, count, error);
    for (uint32_t i = 0; fine && grid.values.items && i < count; i++)
        weights[i] = grid.values.items[indexed ? 2 * i + 1 : i];
    ARRAY_FREE(grid.values);
    return fine;
}

// Rows of a vertex's index and its weight, in any order. The indices start at 0 or at 1.
static bool place_weights(const NumberGrid *pairs, float *weights, uint32_t count, Error *error) {
    if (pairs->rows != count) return refuse_count(pairs->rows, count, error);
    float first = 1;
    for (uint32_t i = 0; i < count; i++) {
        weights[i] = NAN;
        if (pairs->values.items[2 * i] == 0) first = 0;
    }
    for (uint32_t i = 0; i < count; i++) {
        double named = (double)pairs->values.items[2 * i], index = named - (double)first;
        if (index < 0 || index >= count || index != floor(index) || !isnan(weights[(uint32_t)index]))
            return error_set(error, ERROR_INPUT, "vertex %.10g is listed twice, or is none of the cloth's %u",
                             named, count);
        weights[(uint32_t)index] = pairs->values.items[2 * i + 1];
    }
    return true;
}

#define INDEX_NAMES "vertex vertexindex vertexid index id"
#define WEIGHT_NAMES "weight weights value"

static bool knows(const char *name) { return columns_name_is(name, INDEX_NAMES " " WEIGHT_NAMES); }

// The column that has the earliest of the names, or NO_INDEX.
static uint32_t find_column(const TableHeader *header, const char *names) {
    for (Span rest = {names, strlen(names)}, name; scan_word(&rest, &name);)
        for (uint32_t i = 0; i < header->count; i++)
            if (scan_equals(name, header->columns[i].name)) return i;
    return NO_INDEX;
}

// Beside a column of indices, a single other one is of weights whatever it is called.
static uint32_t find_weights(const TableHeader *header, uint32_t index_column) {
    uint32_t found = find_column(header, WEIGHT_NAMES), others = 0;
    if (found != NO_INDEX || index_column == NO_INDEX) return found;
    for (uint32_t i = 0; i < header->count; i++)
        if (i != index_column && header->columns[i].title.length && others++ == 0) found = i;
    return others == 1 ? found : NO_INDEX;
}

// With no column of indices, the rows are in order.
static bool read_named_weights(Table *table, const TableHeader *header, uint32_t index_column,
                               uint32_t weight_column, float *weights, uint32_t count, Error *error) {
    NumberGrid pairs = {0};
    UnitSize unit = UNIT_ONE;
    bool fine = columns_unit(header, weight_column, QUANTITY_SHARE, &unit, error);
    for (; fine && table_next_row(table, error); pairs.rows++) {
        double index = pairs.rows, weight = 0;
        if (table->row.cells.count > header->count)
            error_set(error, ERROR_INPUT, "the table is ragged: line %u has %zu columns, not %zu",
                      table->row.line, table->row.cells.count, header->count);
        fine = error->kind == ERROR_NONE &&
               (index_column == NO_INDEX || table_number(table, index_column, UNIT_ONE, &index, error)) &&
               table_number(table, weight_column, unit, &weight, error) &&
               ((ARRAY_PUSH(pairs.values, (float)index) && ARRAY_PUSH(pairs.values, (float)weight)) ||
                error_no_memory(error));
    }
    fine = fine && error->kind == ERROR_NONE && place_weights(&pairs, weights, count, error);
    ARRAY_FREE(pairs.values);
    return fine;
}

bool weights_read(const char *text, float *weights, uint32_t count, Error *error) {
    Table table;
    TableHeader header = {0};
    bool fine = table_open(&table, text, 0, error) && columns_find_header(&table, knows, &header, error);
    uint32_t index_column = find_column(&header, INDEX_NAMES),
             weight_column = find_weights(&header, index_column);
    // A single column is left to read_bare_weights, which tells it from two by the count.
    if (fine && weight_column != NO_INDEX && (header.count > 1 || header.columns[0].unit.length))
        fine = read_named_weights(&table, &header, index_column, weight_column, weights, count, error);
    else if (fine && index_column != NO_INDEX && weight_column == NO_INDEX)
        fine = error_set(error, ERROR_INPUT, "line %u: the header names no column 'weight'", header.line);
    else if (fine)
        fine = read_bare_weights(text, weights, count, error);
    table_close(&table);
    return fine;
}
