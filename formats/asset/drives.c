#include "formats/asset/drives.h"

#include <ctype.h>
#include <string.h>

#include "formats/asset/titles.h"
#include "formats/path.h"
#include "sim/math/functions.h"

#define TIME_NAMES "time t seconds sec secs"

// The longer of two that start alike comes first.
static const char *const ROLES[DRIVE_COLUMN_COUNT] = {[DRIVE_POSITION] = "position pos angle travel",
                                                      [DRIVE_VELOCITY] = "velocity vel speed",
                                                      [DRIVE_EFFORT] = "effort torque force"};

// As a column's name has them: in small letters, and with no marks between.
static const struct {
    DriveColumn column;
    bool angular;
    const char *names;
    UnitSize size;
} UNITS[] = {
    {DRIVE_VELOCITY, true, "degs degsec degps degpers degreess dps \u00b0s", {1, 1}},
    {DRIVE_VELOCITY, true, "rads radsec radps radpers radianss", {1, MATH_RADIANS_PER_DEGREE}},
    {DRIVE_VELOCITY, true, "rpm", {6, 1}},
    {DRIVE_VELOCITY, false, "ms msec mps mpers", {1, 1}},
    {DRIVE_VELOCITY, false, "cms cmsec", {1, 100}},
    {DRIVE_VELOCITY, false, "mms mmsec mmps", {1, 1e3}},
    {DRIVE_EFFORT, true, "nm n\u00b7m n\u22c5m", {1, 1}},
    {DRIVE_EFFORT, true, "knm kn\u00b7m", {1e3, 1}},
    {DRIVE_EFFORT, true, "ncm", {1, 100}},
    {DRIVE_EFFORT, true, "nmm", {1, 1e3}},
    {DRIVE_EFFORT, false, "n", {1, 1}},
    {DRIVE_EFFORT, false, "kn", {1e3, 1}},
};

// Where in a row each part stands, or NO_INDEX. Angles are read in degrees.
typedef struct DriveLayout {
    uint32_t time, columns[DRIVE_COLUMN_COUNT];
    UnitSize time_unit, units[DRIVE_COLUMN_COUNT];
    const char *endings[DRIVE_COLUMN_COUNT]; // what follows the role in each name
    size_t width;
} DriveLayout;

typedef struct DriveReader {
    Table table;
    TableHeader header;
    DriveLayout layout;
    bool angular, names_instances;
    Error *error;
} DriveReader;

// As in TableColumn.name. "" when memory runs out.
static const char *plain_name(Table *table, Span text, Error *error) {
    char *name = arena_allocate(&table->arena, text.length + 1, 1), *next = name;
    for (size_t i = 0; name && i < text.length; i++)
        if (isalnum((unsigned char)text.text[i]) || !isascii(text.text[i]))
            *next++ = (char)tolower((unsigned char)text.text[i]);
    return name || error_no_memory(error) ? name : "";
}

static bool is_unit(const char *name) {
    bool known = !*name || columns_name_is(name, "deg rad m cm mm n kn");
    for (size_t i = 0; i < COUNT_OF(UNITS); i++) known |= columns_name_is(name, UNITS[i].names);
    return known;
}

// The role that a name starts with, if no more than a unit follows it; or DRIVE_COLUMN_COUNT.
static DriveColumn role_of(const char *name, const char **ending) {
    for (DriveColumn role = 0; role < DRIVE_COLUMN_COUNT; role++) {
        for (Span rest = {ROLES[role], strlen(ROLES[role])}, word; scan_word(&rest, &word);) {
            if (strncmp(name, word.text, word.length) != 0 || !is_unit(name + word.length)) continue;
            *ending = name + word.length;
            return role;
        }
    }
    return DRIVE_COLUMN_COUNT;
}

static bool knows(const char *name) {
    const char *ending;
    return columns_name_is(name, TIME_NAMES) || role_of(name, &ending) != DRIVE_COLUMN_COUNT;
}

static bool refuse_column(const DriveReader *reader, size_t index, const char *cause) {
    Span title = reader->header.columns[index].title;
    return error_set(reader->error, ERROR_INPUT, "line %u: the column '%.*s' %s", reader->header.line,
                     scan_shown(title), title.text, cause);
}

static bool take_column(DriveReader *reader, uint32_t index, uint32_t *place) {
    if (*place != NO_INDEX)
        return refuse_column(reader, index, "stands for the same as one before it; leave one out");
    *place = index;
    return true;
}

// A joint's name alone stands for its position. Returns whether there is any column that starts with the name.
static bool find_columns(DriveReader *reader, const char *joint) {
    const char *stem = plain_name(&reader->table, (Span){joint, strlen(joint)}, reader->error);
    size_t length = strlen(stem);
    bool found = false;
    for (uint32_t i = 0; i < reader->header.count && reader->error->kind == ERROR_NONE; i++) {
        TableColumn *column = (TableColumn *)&reader->header.columns[i];
        // The end of a name such as wheel_m is no unit.
        if (length && column->unit_is_ending && scan_equals(scan_trim(column->title), joint))
            *column = (TableColumn){column->title, stem, {"", 0}, false};
        if (i == reader->layout.time || strncmp(column->name, stem, length) != 0) continue;
        const char *ending = "";
        DriveColumn role =
            length && !column->name[length] ? DRIVE_POSITION : role_of(column->name + length, &ending);
        if (role == DRIVE_COLUMN_COUNT || !take_column(reader, i, &reader->layout.columns[role])) continue;
        reader->layout.endings[role] = ending;
        found = true;
    }
    return found;
}

static bool lay_out_by_header(DriveReader *reader, const char *joint) {
    const TableHeader *header = &reader->header;
    const char *slash = strrchr(joint, '/'), *own = slash ? slash + 1 : joint;
    reader->layout.width = header->count;
    for (uint32_t i = 0; i < header->count; i++) {
        const TableColumn *column = &header->columns[i];
        bool stamp = column->unit.length && strcmp(column->name, "timestamp") == 0;
        if ((stamp || columns_name_is(column->name, TIME_NAMES)) &&
            !take_column(reader, i, &reader->layout.time))
            return false;
    }
    if (reader->layout.time == NO_INDEX)
        return error_set(reader->error, ERROR_INPUT, "line %u: the header names no column 'time'",
                         header->line);
    const char *stem = plain_name(&reader->table, (Span){own, strlen(own)}, reader->error);
    for (uint32_t i = 0; i < header->count; i++)
        reader->names_instances |= *header->columns[i].name && strstr(header->columns[i].name + 1, stem);
    bool found = find_columns(reader, joint) || find_columns(reader, own) || find_columns(reader, "");
    return reader->error->kind == ERROR_NONE &&
           (found || error_set(reader->error, ERROR_INPUT,
                               "line %u: the header names no column '%s', 'position', 'velocity' or 'effort'",
                               header->line, own));
}

// With no unit of its own, a velocity is in the position's a second.
static bool read_compound_unit(DriveReader *reader, DriveColumn role) {
    DriveLayout *layout = &reader->layout;
    uint32_t index = layout->columns[role];
    const char *unit =
        path_format(&reader->table.arena, "%s%s", layout->endings[role],
                    plain_name(&reader->table, reader->header.columns[index].unit, reader->error));
    if (!unit) return error_no_memory(reader->error);
    layout->units[role] = role == DRIVE_VELOCITY ? layout->units[DRIVE_POSITION] : UNIT_ONE;
    for (size_t i = 0; *unit && i < COUNT_OF(UNITS); i++) {
        if (UNITS[i].column != role || UNITS[i].angular != reader->angular ||
            !columns_name_is(unit, UNITS[i].names))
            continue;
        layout->units[role] = UNITS[i].size;
        return true;
    }
    static const char *const wanted[2][2] = {
        {"takes m/s, cm/s or mm/s, as its joint slides", "takes deg/s, rad/s or rpm, as its joint turns"},
        {"takes N or kN, as its joint slides", "takes N m, kN m, N cm or N mm, as its joint turns"}};
    return !*unit || refuse_column(reader, index, wanted[role == DRIVE_EFFORT][reader->angular]);
}

static bool read_unit(const DriveReader *reader, uint32_t column, Quantity quantity, UnitSize *size) {
    return column < reader->header.count && reader->header.columns[column].unit.length
               ? columns_unit(&reader->header, column, quantity, size, reader->error)
               : titles_unit(&reader->table, &reader->header, quantity, TITLE_NO_AXIS, size, reader->error);
}

static bool read_units(DriveReader *reader) {
    DriveLayout *layout = &reader->layout;
    Quantity quantity = reader->angular ? QUANTITY_ANGLE : QUANTITY_LENGTH;
    const char *ending = layout->endings[DRIVE_POSITION];
    bool fine = read_unit(reader, layout->time, QUANTITY_TIME, &layout->time_unit);
    layout->units[DRIVE_POSITION] = UNIT_ONE;
    if (fine && ending && *ending)
        fine =
            columns_read_unit((Span){ending, strlen(ending)}, quantity, &layout->units[DRIVE_POSITION]) ||
            refuse_column(reader, layout->columns[DRIVE_POSITION], "has a unit that does not suit its joint");
    else if (fine)
        fine = read_unit(reader, layout->columns[DRIVE_POSITION], quantity, &layout->units[DRIVE_POSITION]);
    for (DriveColumn role = DRIVE_VELOCITY; fine && role < DRIVE_COLUMN_COUNT; role++)
        fine = layout->columns[role] == NO_INDEX || read_compound_unit(reader, role);
    return fine;
}

static bool read_row(DriveReader *reader, DriveRows *rows) {
    Table *table = &reader->table;
    const DriveLayout *layout = &reader->layout;
    double time, value;
    if (table->row.cells.count > layout->width)
        return error_set(reader->error, ERROR_INPUT, "the table is ragged: line %u has %zu columns, not %zu",
                         table->row.line, table->row.cells.count, layout->width);
    if (!table_number(table, layout->time, layout->time_unit, &time, reader->error)) return false;
    if (time < 0 || (rows->times.count && time <= rows->times.items[rows->times.count - 1]))
        return error_set(reader->error, ERROR_INPUT,
                         "line %u: times must start at 0 or later, and rise from row to row", table->row.line);
    for (DriveColumn role = 0; role < DRIVE_COLUMN_COUNT; role++) {
        if (layout->columns[role] == NO_INDEX) continue;
        if (!table_number(table, layout->columns[role], layout->units[role], &value, reader->error))
            return false;
        if (reader->angular && role != DRIVE_EFFORT) value *= MATH_RADIANS_PER_DEGREE;
        if (!ARRAY_PUSH(rows->columns[role], (DriveKey){.value = value})) return error_no_memory(reader->error);
    }
    return ARRAY_PUSH(rows->times, time) || error_no_memory(reader->error);
}

bool drives_read(const char *text, const char *joint, bool angular, DriveRows *rows, Error *error) {
    DriveReader reader = {.layout = {.time = NO_INDEX, .columns = {NO_INDEX, NO_INDEX, NO_INDEX}},
                          .angular = angular,
                          .error = error};
    bool fine = table_open(&reader.table, text, 0, error) &&
                columns_find_header(&reader.table, knows, &reader.header, error);
    if (fine && reader.header.count == 0)
        fine = error_set(
            error, ERROR_INPUT,
            "it needs a header above the numbers, with 'time' and 'position', 'velocity' or 'effort'");
    fine = fine && lay_out_by_header(&reader, joint) && read_units(&reader);
    rows->names_instances = reader.names_instances;
    while (fine && table_next_row(&reader.table, error)) fine = read_row(&reader, rows);
    if (error->kind == ERROR_NONE && rows->times.count == 0) error_set(error, ERROR_INPUT, "it has no rows");
    table_close(&reader.table);
    return error->kind == ERROR_NONE;
}

void drives_free(DriveRows *rows) {
    ARRAY_FREE(rows->times);
    for (DriveColumn role = 0; role < DRIVE_COLUMN_COUNT; role++) ARRAY_FREE(rows->columns[role]);
}
