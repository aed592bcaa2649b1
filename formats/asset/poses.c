#include "formats/asset/poses.h"

#include <ctype.h>
#include <string.h>

#include "formats/asset/titles.h"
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
    bool *doubtful;       // for each column of a header: a turn would be lost if it held one. May be NULL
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
    if (*name >= 'x' && *name <= 'z' && columns_name_is(name + 1, "pos position"))
        return (PosePart)(PART_X + (*name - 'x'));
    if (has_stem(name, "r rot rotate rotation", "xyzw", &axis)) return PART_RX + axis;
    return has_stem(name, "q quat quaternion orientation", "xyzw", &axis) ? PART_QX + axis : PART_COUNT;
}

static bool knows(const char *name) { return part_named(name) != PART_COUNT; }

// A time stamp is counted in anything from seconds to nanoseconds.
static PosePart part_of(const TableColumn *column) {
    return column->unit.length && strcmp(column->name, "timestamp") == 0 ? PART_TIME : part_named(column->name);
}

#define TURN_NAMES "yaw pitch roll heading bearing azimuth angle theta phi psi"

static bool is_surely_no_turn(const TableColumn *column) {
    uint32_t axis;
    return columns_name_is_index(column->name) ||
           columns_name_is(column->name,
                           "frame step sample key speed distance name label note notes comment") ||
           has_stem(column->name, "v vel velocity acc accel acceleration scale", "xyz", &axis);
}

// A number, perhaps with a unit as in "90 deg". A date or a remark is none.
static bool may_be_turn(const TableColumn *column, Span cell) {
    if (table_is_missing(cell)) return false;
    if (!table_is_text(cell) || columns_name_is(column->name, TURN_NAMES)) return true;
    size_t digits = strspn(cell.text, "+-\u22120123456789.,");
    UnitSize size;
    return strstr(cell.text, "\u00b0") == cell.text + digits ||
           (digits > 0 && digits < cell.length &&
            columns_read_unit(scan_trim((Span){cell.text + digits, cell.length - digits}), QUANTITY_ANGLE,
                              &size));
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
        uint32_t column = layout->columns[part];
        if (column == NO_INDEX) continue;
        TitleAxis axis = part == PART_TIME ? TITLE_NO_AXIS : (TitleAxis)(1U << (part - PART_X) % 3);
        if (column < header->count && header->columns[column].unit.length
                ? !columns_unit(header, column, quantity, &layout->units[part], error)
                : !titles_unit(table, header, quantity, axis, &layout->units[part], error))
            return false;
    }
    return true;
}

static bool lay_out_by_header(Table *table, const TableHeader *header, PoseLayout *layout, Error *error) {
    uint32_t *columns = layout->columns;
    layout->doubtful = arena_allocate(&table->arena, header->count, sizeof *layout->doubtful);
    if (!layout->doubtful) return error_no_memory(error);
    bool has_rw = false;
    for (size_t i = 0; i < header->count; i++) has_rw |= part_of(&header->columns[i]) == PART_RW;
    for (uint32_t i = 0; i < header->count; i++) {
        PosePart part = part_of(&header->columns[i]);
        if (has_rw && part >= PART_RX && part <= PART_RW) part += PART_QX - PART_RX;
        if (part != PART_COUNT && columns[part] != NO_INDEX)
            return refuse_column(header, i, "stands for the same as one before it; leave one out", error);
        if (part != PART_COUNT) columns[part] = i;
        layout->doubtful[i] = part == PART_COUNT && !is_surely_no_turn(&header->columns[i]);
    }
    bool has_quaternion = count_found(layout, PART_QX, PART_QW) > 0;
    for (PosePart part = 0; part < PART_COUNT; part++)
        if (columns[part] == NO_INDEX && (part <= PART_Z || (part >= PART_QX && has_quaternion)))
            return refuse_lack(header, part, error);
    if (has_quaternion || count_found(layout, PART_RX, PART_RZ) == 3) layout->doubtful = NULL;
    layout->width = header->count;
    return true;
}

static bool check_doubtful(const Table *table, const TableHeader *header, const PoseLayout *layout,
                           Error *error) {
    for (size_t i = 0; layout->doubtful && i < header->count; i++)
        if (layout->doubtful[i] && may_be_turn(&header->columns[i], table_cell(&table->row, i)))
            return refuse_column(header, i,
                                 "is not understood, and may be a turn; a path has " KNOWN_COLUMNS
                                 ", so rename it or leave it out",
                                 error);
    return true;
}

// Words of comments that may list the columns, though they are no header.
typedef struct NameList {
    uint32_t words, names;
    uint32_t rank; // the least that the next name may have: twice its part, and one less for "position" or
                   // "rotation"
    bool astray, has_axis, has_direction;
} NameList;

// False for a word that no column is called.
static bool add_name(NameList *list, Span word) {
    char name[32] = {0};
    for (size_t i = 0, length = 0; i < word.length && length + 1 < sizeof name; i++)
        if (isalnum((unsigned char)word.text[i]) || !isascii(word.text[i]))
            name[length++] = (char)tolower((unsigned char)word.text[i]);
    PosePart part = part_named(name);
    uint32_t axis, rank = 2 * part;
    list->words++;
    if (columns_name_is(name, "pos position location translation")) rank = 2 * PART_X - 1;
    if (columns_name_is(name, "rot rotation orientation quat quaternion")) rank = 2 * PART_RX - 1;
    if (rank < 2 * PART_COUNT) {
        list->astray |= rank < list->rank;
        list->rank = rank + 1;
        list->has_axis |= part >= PART_X && part <= PART_Z;
    } else if (columns_name_is(name, "east north up down west south easting northing height altitude lat lon "
                                     "latitude longitude")) {
        list->has_direction = true;
    } else if (columns_name_is(
                   name,
                   "frame step index id timestamp w wxyz vel velocity speed acceleration force " TURN_NAMES) ||
               has_stem(name, "v vel velocity a acc accel f w", "xyz", &axis)) {
        list->astray = true;
    } else {
        return false;
    }
    list->names++;
    return true;
}

// "x east, y up" only explains the axes.
static bool tells_another_order(const NameList *list) {
    enum { MORE_THAN_CHANCE = 3 };
    return list->words >= MORE_THAN_CHANCE && list->names > 1 &&
           (list->astray || list->names < list->words || (list->has_direction && !list->has_axis));
}

// Names may stand side by side in a line, between its commas, or each on a line of its own as in "2: z".
static bool lists_another_order(const TableRow *row, size_t columns, NameList *lines) {
    NameList run = {0}, whole = {0};
    Span first = {"", 0};
    bool numbered = false, prose = table_row_is_prose(row);
    size_t commas = 0;
    for (size_t i = 0; i < row->text.length; i++) commas += strchr(",;|", row->text.text[i]) != NULL;
    for (Span rest = row->text, word; titles_word(&rest, &word);) {
        double value;
        if (scan_is_number(word, &value)) {
            numbered |= !whole.words;
            prose = true;
            continue;
        }
        Span after = rest, next = {0};
        if (scan_equals(word, "in") && titles_word(&after, &next) && columns_is_unit(next)) continue;
        prose |= scan_equals(word, "in") && next.length;
        if (scan_is_listed(word, "and col column columns format fields - m/s") ||
            (columns_is_unit(word) && !scan_is_listed(word, "in seconds")))
            continue;
        if (!whole.words) first = word;
        add_name(&whole, word);
        if (!add_name(&run, word)) run = (NameList){0};
        if (tells_another_order(&run)) return true;
    }
    if (whole.words == 1 ? numbered || whole.names : numbered && whole.words) add_name(lines, first);
    bool listed = whole.words == commas + 1;
    bool unknown = whole.words == columns && whole.names < 2;
    return tells_another_order(lines) || (listed && tells_another_order(&whole)) ||
           (unknown && (listed || !prose));
}

static bool check_comments(const Table *table, Error *error) {
    NameList lines = {0};
    for (size_t i = 0; i < table->headings.count; i++) {
        const TableRow *row = &table->headings.items[i].row;
        if (lists_another_order(row, table->row.cells.count, &lines))
            return error_set(error, ERROR_INPUT,
                             "line %u seems to name the columns, but is not understood; remove it if it is a "
                             "title, or put a header just "
                             "above the numbers, with " KNOWN_COLUMNS,
                             row->line);
    }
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
                              : check_comments(&table, error) && lay_out_by_order(&table, &layout, error)) &&
                read_units(&table, &header, &layout, error);
    while (fine && table_next_row(&table, error))
        fine = check_doubtful(&table, &header, &layout, error) && read_key(&table, &layout, poses, error);
    poses->has_turn = count_found(&layout, PART_RX, PART_QW) > 0;
    table_close(&table);
    return error->kind == ERROR_NONE;
}
