#include "formats/asset/poses.h"

#include <string.h>

#include "formats/asset/columns.h"
#include "sim/math/functions.h"

typedef enum PosePart {
    PART_TIME,
    PART_X,
    PART_Y,
    PART_Z,
    PART_RX,
    PART_RY,
    PART_RZ,
    PART_RW, // makes the three before it a quaternion's
    PART_QX,
    PART_QY,
    PART_QZ,
    PART_QW,
    PART_COUNT
} PosePart;

#define KNOWN_COLUMNS "time, x, y, z, and perhaps rx, ry, rz or qx, qy, qz, qw"

// Where in a row each part stands, or NO_INDEX.
typedef struct PoseLayout {
    uint32_t columns[PART_COUNT];
    UnitSize units[PART_COUNT];
    size_t margin, width; // no row may have a cell outside
} PoseLayout;

// Whether the name is one of the stems and an axis, which is then counted from x.
static bool has_stem(const char *name, const char *stems, const char *axes, uint32_t *axis) {
    size_t length = strlen(name);
    const char *found = length ? strchr(axes, name[length - 1]) : NULL;
    if (!found) return false;
    *axis = (uint32_t)(found - axes);
    for (Span rest = {stems, strlen(stems)}, stem; scan_word(&rest, &stem);)
        if (stem.length == length - 1 && strncmp(stem.text, name, stem.length) == 0) return true;
    return false;
}

// PART_COUNT for a name that is none of them.
static PosePart part_named(const char *name) {
    uint32_t axis;
    if (columns_name_is(name, "time t seconds sec secs")) return PART_TIME;
    if (columns_name_is(name, "x y z")) return (PosePart)(PART_X + (*name - 'x'));
    if (has_stem(name, "p pos position t translate translation loc location", "xyz", &axis))
        return PART_X + axis;
    if (has_stem(name, "r rot rotate rotation", "xyzw", &axis)) return PART_RX + axis;
    return has_stem(name, "q quat quaternion orientation", "xyzw", &axis) ? PART_QX + axis : PART_COUNT;
}

static bool knows(const char *name) { return part_named(name) != PART_COUNT; }

// A time stamp is counted in anything from seconds to nanoseconds.
static PosePart part_of(const TableColumn *column) {
    return column->unit.length && strcmp(column->name, "timestamp") == 0 ? PART_TIME : part_named(column->name);
}

static bool is_surely_no_turn(const Table *table, const TableColumn *column, size_t index) {
    uint32_t axis;
    Span cell = table_cell(&table->row, index);
    return columns_name_is_index(column->name) || table_is_text(cell) || table_is_missing(cell) ||
           columns_name_is(column->name,
                           "frame step sample key speed distance name label note notes comment") ||
           has_stem(column->name, "v vel velocity acc accel acceleration scale", "xyz", &axis);
}

static uint32_t count_found(const PoseLayout *layout, PosePart first, PosePart last) {
    uint32_t count = 0;
    for (PosePart part = first; part <= last; part++) count += layout->columns[part] != NO_INDEX;
    return count;
}

static bool refuse_column(const TableHeader *header, size_t index, const char *cause, Error *error) {
    Span title = header->columns[index].title;
    return error_set(error, ERROR_INPUT, "line %u: the column '%.*s' %s", header->line, scan_shown(title),
                     title.text, cause);
}

static bool refuse_lack(const TableHeader *header, PosePart part, Error *error) {
    static const char *const names[] = {"time", "x", "y", "z", [PART_QX] = "qx", "qy", "qz", "qw"};
    for (size_t i = 0; part == PART_TIME && i < header->count; i++) {
        if (columns_name_is(header->columns[i].name, "frame frames step"))
            return refuse_column(header, i, "is no time; divide it by the rate, and call it 'time'", error);
        if (strcmp(header->columns[i].name, "timestamp") == 0)
            return refuse_column(header, i, "needs its unit, as in 'timestamp (s)'", error);
    }
    return error_set(error, ERROR_INPUT, "line %u: the header names no column '%s'; a path has " KNOWN_COLUMNS,
                     header->line, names[part]);
}

static bool read_units(const Table *table, const TableHeader *header, PoseLayout *layout, Error *error) {
    for (PosePart part = 0; part < PART_COUNT; part++) {
        Quantity quantity = part == PART_TIME ? QUANTITY_TIME
                            : part <= PART_Z  ? QUANTITY_LENGTH
                            : part <= PART_RZ ? QUANTITY_ANGLE
                                              : QUANTITY_SHARE;
        layout->units[part] = columns_unit_in_titles(table, header, quantity);
        if (layout->columns[part] < header->count &&
            !columns_unit(header, layout->columns[part], quantity, &layout->units[part], error))
            return false;
    }
    return true;
}

static bool lay_out_by_header(const Table *table, const TableHeader *header, PoseLayout *layout, Error *error) {
    uint32_t *columns = layout->columns, unknown = NO_INDEX;
    bool has_rw = false;
    for (size_t i = 0; i < header->count; i++) has_rw |= part_of(&header->columns[i]) == PART_RW;
    for (uint32_t i = 0; i < header->count; i++) {
        PosePart part = part_of(&header->columns[i]);
        if (has_rw && part >= PART_RX && part <= PART_RW) part += PART_QX - PART_RX;
        if (part != PART_COUNT && columns[part] != NO_INDEX)
            return refuse_column(header, i, "stands for the same as one before it; leave one out", error);
        if (part != PART_COUNT)
            columns[part] = i;
        else if (unknown == NO_INDEX && !is_surely_no_turn(table, &header->columns[i], i))
            unknown = i;
    }
    bool has_quaternion = count_found(layout, PART_QX, PART_QW) > 0;
    for (PosePart part = 0; part < PART_COUNT; part++)
        if (columns[part] == NO_INDEX && (part <= PART_Z || (part >= PART_QX && has_quaternion)))
            return refuse_lack(header, part, error);
    if (unknown != NO_INDEX && !has_quaternion && count_found(layout, PART_RX, PART_RZ) < 3)
        return refuse_column(header, unknown,
                             "is not understood, and may be a turn; a path has " KNOWN_COLUMNS
                             ", so rename it or leave it out",
                             error);
    layout->width = header->count;
    return true;
}

static bool lay_out_by_order(const Table *table, PoseLayout *layout, Error *error) {
    enum { PLAIN = 4, WITH_ROTATION = 7, WITH_QUATERNION = 8 };
    layout->margin = table_margin(&table->row);
    layout->width = table->row.cells.count;
    size_t count = layout->width - layout->margin;
    bool numbered = true;
    for (uint32_t i = 0; i < count; i++) {
        double value;
        numbered &= scan_is_number(table_cell(&table->row, layout->margin + i), &value) && value == i;
        if (i < WITH_QUATERNION)
            layout->columns[i >= PLAIN && count == WITH_QUATERNION ? i - PLAIN + PART_QX : i] =
                (uint32_t)layout->margin + i;
    }
    // A place of 1, 2, 3 is likely enough, but not with a turn of 4, 5, 6.
    return count == PLAIN || ((count == WITH_ROTATION || count == WITH_QUATERNION) && !numbered) ||
           error_set(error, ERROR_INPUT,
                     "line %u: a path's columns are " KNOWN_COLUMNS "; in that order, or named so in a header",
                     table->row.line);
}

static bool read_key(Table *table, const PoseLayout *layout, PoseTable *poses, Error *error) {
    uint32_t line = table->row.line;
    if (table->row.cells.count > layout->width || table_margin(&table->row) < layout->margin)
        return error_set(error, ERROR_INPUT, "the table is ragged: line %u has %zu columns, not %zu", line,
                         table->row.cells.count - table_margin(&table->row), layout->width - layout->margin);
    double values[PART_COUNT] = {0};
    for (PosePart part = 0; part < PART_COUNT; part++)
        if (layout->columns[part] != NO_INDEX &&
            !table_number(table, layout->columns[part], layout->units[part], &values[part], error))
            return false;
    PathKey key = {.time = values[PART_TIME],
                   .pose = {{values[PART_X], values[PART_Y], values[PART_Z]},
                            quat_from_degrees((DVec3){values[PART_RX], values[PART_RY], values[PART_RZ]})}};
    if (layout->columns[PART_QW] != NO_INDEX) {
        Quat turn = {(float)values[PART_QX], (float)values[PART_QY], (float)values[PART_QZ],
                     (float)values[PART_QW]};
        if (quat_dot(turn, turn) < 1e-12F)
            return error_set(error, ERROR_INPUT, "line %u: the quaternion is zero", line);
        key.pose.orientation = quat_normalize(turn);
    }
    if (key.time < 0 || (poses->keys.count && key.time <= poses->keys.items[poses->keys.count - 1].time))
        return error_set(error, ERROR_INPUT,
                         "line %u: times must start at 0 or later, and rise from row to row", line);
    return ARRAY_PUSH(poses->keys, key) || error_no_memory(error);
}

bool poses_read(const char *text, PoseTable *poses, Error *error) {
    Table table;
    TableHeader header;
    PoseLayout layout = {0};
    for (PosePart part = 0; part < PART_COUNT; part++) layout.columns[part] = NO_INDEX;
    bool fine = table_open(&table, text, 0, error) && columns_find_header(&table, knows, &header, error) &&
                (header.count ? lay_out_by_header(&table, &header, &layout, error)
                              : lay_out_by_order(&table, &layout, error)) &&
                read_units(&table, &header, &layout, error);
    while (fine && table_next_row(&table, error)) fine = read_key(&table, &layout, poses, error);
    poses->has_turn = count_found(&layout, PART_RX, PART_QW) > 0;
    table_close(&table);
    return error->kind == ERROR_NONE;
}
