#include "cli/plots/runs.h"

#include <csv.h>
#include <string.h>
#include <unistd.h>

#include "cli/reports/manifest.h"
#include "formats/asset/bytes.h"
#include "formats/asset/number.h"
#include "formats/path.h"
#include "formats/trajectory/reader.h"

#define FIRST_TITLE "scenario"

typedef struct ManifestReader {
    RunTable *table;
    char separator;
    TextArray row;
    IndexArray columns; // in the table, of each of the file's
    size_t units;       // its place in a row
    size_t rows, ragged_row;
    bool failed;
} ManifestReader;

const RunColumn *run_table_find(const RunTable *table, const char *title) {
    for (size_t i = 0; i < table->columns.count; i++)
        if (strcmp(table->columns.items[i].title, title) == 0) return &table->columns.items[i];
    return NULL;
}

double run_column_number(const RunColumn *column, size_t run) {
    const char *cell = column->cells.items[run];
    double number;
    return number_read(cell, strlen(cell), '.', &number) ? number : (double)NAN;
}

void run_table_free(RunTable *table) {
    for (size_t i = 0; i < table->columns.count; i++) ARRAY_FREE(table->columns.items[i].cells);
    ARRAY_FREE(table->columns);
    arena_free(&table->arena);
}

// Undoes the apostrophe that keeps text from being a formula, and a spreadsheet's decimal comma.
static void take_cell(void *bytes, size_t size, void *context) {
    ManifestReader *reader = context;
    char *cell = arena_allocate(&reader->table->arena, size + 1, 1);
    if (cell && size) memcpy(cell, bytes, size);
    double number;
    if (cell && reader->separator != ',' && strchr(cell, ',') && number_read(cell, size, ',', &number))
        *strchr(cell, ',') = '.';
    if (cell && cell[0] == '\'' && cell[1] && strchr("=+-@", cell[1])) cell++;
    reader->failed |= !cell || !ARRAY_PUSH(reader->row, cell);
}

static bool take_titles(ManifestReader *reader) {
    RunTable *table = reader->table;
    RunColumnKind kind = RUN_COLUMN_SWEPT;
    for (size_t i = 0; i < reader->row.count; i++) {
        const char *title = reader->row.items[i];
        if (strcmp(title, "result") == 0) kind = RUN_COLUMN_OTHER;
        const RunColumn *known = run_table_find(table, title);
        if (!ARRAY_PUSH(reader->columns,
                        (uint32_t)(known ? (size_t)(known - table->columns.items) : table->columns.count)) ||
            (!known && !ARRAY_PUSH(table->columns, (RunColumn){title, "", i ? kind : RUN_COLUMN_OTHER, {0}})))
            return false;
        if (strcmp(title, MANIFEST_UNITS) != 0) continue;
        kind = RUN_COLUMN_MEASURE;
        reader->units = i;
    }
    return true;
}

// Gives the units of a list to the file's columns from `first` on.
static bool take_units(ManifestReader *reader, const char *list, size_t first) {
    char *rest = arena_copy_text(&reader->table->arena, list);
    if (!rest) return false;
    for (size_t i = first; rest && i < reader->columns.count; i++) {
        const char *unit = strsep(&rest, ";");
        if (*unit) reader->table->columns.items[reader->columns.items[i]].unit = unit;
    }
    return true;
}

static bool take_run(ManifestReader *reader) {
    RunTable *table = reader->table;
    table->run_count++;
    for (size_t i = 0; i < table->columns.count; i++)
        while (table->columns.items[i].cells.count < table->run_count)
            if (!ARRAY_PUSH(table->columns.items[i].cells, "")) return false;
    if (reader->row.count > reader->columns.count && !reader->ragged_row) reader->ragged_row = reader->rows;
    for (size_t i = 0; i < reader->row.count && i < reader->columns.count; i++) {
        RunColumn *column = &table->columns.items[reader->columns.items[i]];
        column->cells.items[table->run_count - 1] = reader->row.items[i];
        bool of_swept = strcmp(column->title, MANIFEST_SWEPT_UNITS) == 0;
        if ((of_swept || i == reader->units) && !take_units(reader, reader->row.items[i], of_swept ? 1 : i + 1))
            return false;
    }
    return true;
}

static void take_row(int ending, void *context) {
    (void)ending;
    ManifestReader *reader = context;
    bool empty = true;
    for (size_t i = 0; i < reader->row.count; i++) empty &= !*reader->row.items[i];
    if (!reader->failed && !empty) reader->failed = reader->rows++ ? !take_run(reader) : !take_titles(reader);
    reader->row.count = 0;
}

static bool parse(ManifestReader *reader, Bytes bytes, Error *error) {
    const char *next = bytes.data + (*bytes.data == '"');
    if (strncmp(next, FIRST_TITLE, strlen(FIRST_TITLE)) == 0) {
        next += strlen(FIRST_TITLE);
        reader->separator = next[*next == '"'];
    }
    if (!reader->separator || !strchr(",;\t", reader->separator))
        return error_set(error, ERROR_INPUT, "it is neither a dump nor a manifest of `topple run`");
    struct csv_parser parser;
    csv_init(&parser, 0);
    csv_set_delim(&parser, (unsigned char)reader->separator);
    bool parsed = csv_parse(&parser, bytes.data, bytes.size, take_cell, take_row, reader) == bytes.size &&
                  csv_fini(&parser, take_cell, take_row, reader) == 0;
    csv_free(&parser);
    if (!parsed || reader->failed) return error_no_memory(error);
    if (reader->ragged_row)
        return error_set(error, ERROR_INPUT, "row %zu has more cells than there are titles",
                         reader->ragged_row);
    return reader->rows > 1 || error_set(error, ERROR_INPUT, "it has no runs");
}

bool run_table_add_manifest(RunTable *table, const char *path, Error *error) {
    ManifestReader reader = {.table = table, .units = SIZE_MAX};
    Bytes bytes;
    bool read = bytes_read_file(&bytes, path, ASSET_LIMIT_BYTES, true, error) &&
                bytes_decode_text(&bytes, error) && parse(&reader, bytes, error);
    bytes_free(&bytes);
    ARRAY_FREE(reader.row);
    ARRAY_FREE(reader.columns);
    return read || error_set(error, error->kind, "%s: %s", path, error_message(error));
}

static bool spare_images(const char *scenario, const char *images, const char *output, Error *error) {
    Arena arena = {0};
    Provenance provenance = {.scenario = scenario};
    char *list = arena_copy_text(&arena, images);
    bool spared = ((list && provenance_read_images(&provenance, list)) || error_no_memory(error)) &&
                  provenance_spare(&provenance, output, error);
    provenance_free(&provenance);
    arena_free(&arena);
    return spared;
}

// A dump's path is from where the runs were started, so one that cannot be found from here is passed over.
bool run_table_spare_inputs(const RunTable *table, const char *output, Error *error) {
    const RunColumn *dumps = run_table_find(table, "output"), *images = run_table_find(table, MANIFEST_IMAGES);
    for (size_t i = 0; i < table->run_count && access(output, F_OK) == 0; i++) {
        if (images &&
            !spare_images(table->columns.items[0].cells.items[i], images->cells.items[i], output, error))
            return false;
        if (dumps && trajectory_has_magic(dumps->cells.items[i]) &&
            !trajectory_spare(dumps->cells.items[i], output, error))
            return false;
    }
    return true;
}
