#include "formats/asset/weights.h"

#include <math.h>
#include <string.h>

#include "formats/asset/table.h"

static bool refuse_count(size_t found, uint32_t count, Error *error) {
    return error_set(error, ERROR_INPUT, "it has %zu numbers, but the cloth has %u vertices", found, count);
}

static bool starts_with_indices(const NumberGrid *grid) {
    if (grid->columns != 2 || (grid->values.items[0] != 0 && grid->values.items[0] != 1)) return false;
    for (uint32_t i = 0; i < grid->rows; i++)
        if (grid->values.items[2 * i] != grid->values.items[0] + (float)i) return false;
    return true;
}

static bool read_bare_weights(const char *text, float *weights, uint32_t count, Error *error) {
    NumberGrid grid = {0};
    bool fine = table_read_rows(text, 0, true, &grid, error),
         indexed = fine && grid.values.count && starts_with_indices(&grid);
    // Two rows of two may start with 0 and 1 by chance.
    if (grid.rows <= 2 && grid.values.count == count) indexed = false;
    size_t found = indexed ? grid.rows : grid.values.count;
    // A single column with decimal commas looks like two.
    if (fine && found != count && !indexed && grid.values.count <= 2 * (size_t)grid.rows && strchr(text, ',')) {
        Error ignored = {0};
        grid.values.count = grid.rows = 0;
        if (table_read_rows(text, ' ', true, &grid, &ignored)) found = grid.values.count;
        if (ignored.kind == ERROR_RUN) fine = error_no_memory(error);
        error_clear(&ignored);
    }
    if (fine && found != count) fine = refuse_count(found, count, error);
    for (uint32_t i = 0; fine && i < count; i++) weights[i] = grid.values.items[indexed ? 2 * i + 1 : i];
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

// Either column may be NO_INDEX: the rows are then in order, or the weights follow the indices.
static bool read_named_weights(Table *table, uint32_t index_column, uint32_t weight_column, float *weights,
                               uint32_t count, Error *error) {
    NumberGrid pairs = {0};
    bool fine = true;
    if (weight_column == NO_INDEX) weight_column = index_column == 1 ? 0 : index_column + 1;
    for (; fine && table_next_row(table, error); pairs.rows++) {
        double index = pairs.rows, weight = 0;
        fine = (index_column == NO_INDEX || table_number(table, index_column, &index, error)) &&
               table_number(table, weight_column, &weight, error) &&
               ((ARRAY_PUSH(pairs.values, (float)index) && ARRAY_PUSH(pairs.values, (float)weight)) ||
                error_no_memory(error));
    }
    fine = fine && error->kind == ERROR_NONE && place_weights(&pairs, weights, count, error);
    ARRAY_FREE(pairs.values);
    return fine;
}

bool weights_read(const char *text, float *weights, uint32_t count, Error *error) {
    static const char *const index_names[] = {"vertex", "index", "id"}, *const weight_names[] = {
                                                                            "weight", "weights", "value"};
    Table table;
    bool fine = table_open(&table, text, 0, error);
    uint32_t index_column = table_find_column(&table, index_names, COUNT_OF(index_names)),
             weight_column = table_find_column(&table, weight_names, COUNT_OF(weight_names));
    bool named = weight_column == NO_INDEX ? index_column != NO_INDEX && table.header.count <= 2
                                           : table.header.count > 1;
    // The words of a title, such as "vertex weights", name no columns unless the rows have as many.
    if (fine && named && (table.separator != ' ' || table.header.count == table.cells.count))
        fine = read_named_weights(&table, index_column, weight_column, weights, count, error);
    else if (fine)
        fine = read_bare_weights(text, weights, count, error);
    table_close(&table);
    return fine;
}
