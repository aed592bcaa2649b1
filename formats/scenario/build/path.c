// Makes the path of a kinematic body, from keys or from a table.
#include "formats/scenario/build/builder.h"

#include "formats/asset/table.h"

#include <string.h>

typedef enum Column {
    COLUMN_TIME,
    COLUMN_X,
    COLUMN_Y,
    COLUMN_Z,
    COLUMN_RX,
    COLUMN_RY,
    COLUMN_RZ,
    COLUMN_QX,
    COLUMN_QY,
    COLUMN_QZ,
    COLUMN_QW,
    COLUMN_COUNT
} Column;

static const char *const column_names[COLUMN_COUNT][3] = {
    {"time", "t", "seconds"},          {"x", "px", "position_x"},         {"y", "py", "position_y"},
    {"z", "pz", "position_z"},         {"rx", "rot_x", "rotation_x"},     {"ry", "rot_y", "rotation_y"},
    {"rz", "rot_z", "rotation_z"},     {"qx", "quat_x", "orientation_x"}, {"qy", "quat_y", "orientation_y"},
    {"qz", "quat_z", "orientation_z"}, {"qw", "quat_w", "orientation_w"},
};

typedef struct Keys {
    ARRAY(PathKey) list;
    bool has_position, has_turn;
} Keys;

// Where in a row each value stands, or NO_INDEX.
typedef struct Layout {
    uint32_t columns[COLUMN_COUNT];
    size_t width; // of every row, where there is no header to go by
} Layout;

static bool keys_from_list(Builder *builder, const PathSpec *spec, Keys *keys) {
    for (uint32_t i = 0; i < spec->keys.count; i++) {
        const PathKeySpec *key = &spec->keys.items[i];
        if (i > 0 && key->time <= spec->keys.items[i - 1].time)
            return reader_error(builder->reader, PLACE(key, time),
                                "each key must come later than the one before it");
        if (i > 0 && !GIVEN(key, position) && dvec3_length(key[-1].position) > 0)
            reader_warn(builder->reader, key->node,
                        "this key has no 'position', so the body goes to the origin; repeat the last to stay");
        keys->has_position |= GIVEN(key, position);
        keys->has_turn |= TURN_GIVEN(key);
        if (!ARRAY_PUSH(keys->list, (PathKey){key->time, POSE_OF(key)}))
            return reader_no_memory(builder->reader);
    }
    return true;
}

static uint32_t count_found(const Layout *layout, Column first, Column last) {
    uint32_t count = 0;
    for (Column column = first; column <= last; column++) count += layout->columns[column] != NO_INDEX;
    return count;
}

// By the header if it names the time and the place, and accounts for a turn. Else by the number of columns.
static bool find_layout(const Table *table, Layout *layout, Error *error) {
    enum { PLAIN = 4, WITH_ROTATION = 7, WITH_QUATERNION = 8 };
    size_t width = table->cells.count;
    bool known_width = width == PLAIN || width == WITH_ROTATION || width == WITH_QUATERNION, in_order = true;
    *layout = (Layout){0};
    for (Column column = 0; column < COLUMN_COUNT; column++) {
        layout->columns[column] =
            table_find_column(table, column_names[column], COUNT_OF(column_names[column]));
        in_order &= layout->columns[column] == NO_INDEX ||
                    layout->columns[column] == column - (column >= COLUMN_QX ? 3 : 0);
    }
    uint32_t quaternion = count_found(layout, COLUMN_QX, COLUMN_QW),
             rotation = count_found(layout, COLUMN_RX, COLUMN_RZ);
    if (count_found(layout, COLUMN_TIME, COLUMN_Z) == PLAIN && quaternion % 4 == 0) {
        if (quaternion || rotation || width < WITH_ROTATION) return true;
        return error_set(error, ERROR_INPUT,
                         "its header names no turn among its %zu columns; call them rx, ry, rz or qx, qy, qz, "
                         "qw, or leave them out",
                         width);
    }
    if (!known_width || !in_order)
        return error_set(error, ERROR_INPUT,
                         "line %u: a path's columns are time, x, y, z, and perhaps rx, ry, rz or qx, qy, qz, "
                         "qw; in that order, or named so in a header",
                         table->lines.number);
    layout->width = width;
    for (Column column = 0; column < COLUMN_COUNT; column++) {
        bool there = column <= COLUMN_Z || width == (column < COLUMN_QX ? WITH_ROTATION : WITH_QUATERNION);
        layout->columns[column] = !there ? NO_INDEX : column >= COLUMN_QX ? column - 3 : column;
    }
    return true;
}

static bool read_key(Table *table, const Layout *layout, Keys *keys, Error *error) {
    uint32_t line = table->lines.number;
    if (layout->width ? table->cells.count != layout->width : table->cells.count > table->header.count)
        return error_set(error, ERROR_INPUT, "the table is ragged: line %u has %zu columns", line,
                         table->cells.count);
    double values[COLUMN_COUNT] = {0};
    for (Column column = 0; column < COLUMN_COUNT; column++)
        if (layout->columns[column] != NO_INDEX &&
            !table_number(table, layout->columns[column], &values[column], error))
            return false;
    PathKey key = {values[COLUMN_TIME],
                   {{values[COLUMN_X], values[COLUMN_Y], values[COLUMN_Z]},
                    quat_from_degrees((DVec3){values[COLUMN_RX], values[COLUMN_RY], values[COLUMN_RZ]})}};
    if (layout->columns[COLUMN_QW] != NO_INDEX) {
        Quat turn = {(float)values[COLUMN_QX], (float)values[COLUMN_QY], (float)values[COLUMN_QZ],
                     (float)values[COLUMN_QW]};
        if (quat_dot(turn, turn) < 1e-12F)
            return error_set(error, ERROR_INPUT, "line %u: the quaternion is zero", line);
        key.pose.orientation = quat_normalize(turn);
    }
    if (key.time < 0 || (keys->list.count && key.time <= keys->list.items[keys->list.count - 1].time))
        return error_set(error, ERROR_INPUT,
                         "line %u: times must start at 0 or later, and rise from row to row", line);
    keys->has_position = true;
    keys->has_turn = count_found(layout, COLUMN_RX, COLUMN_QW) > 0;
    return ARRAY_PUSH(keys->list, key) || error_no_memory(error);
}

static bool keys_from_file(Builder *builder, FileUse file, Keys *keys) {
    Bytes bytes;
    Table table = {0};
    Layout layout = {0};
    Error error = {0};
    if (!build_read_file(builder, file, &bytes)) return false;
    bool fine = bytes_decode_text(&bytes, &error) && table_open(&table, bytes.data, 0, &error);
    while (fine && table_next_row(&table, &error))
        fine = (keys->list.count || find_layout(&table, &layout, &error)) &&
               read_key(&table, &layout, keys, &error);
    table_close(&table);
    bytes_free(&bytes);
    return error.kind == ERROR_NONE || build_refuse_file(builder, file, &error);
}

// A position or a turn that no key gives stays the body's own.
bool build_path(Builder *builder, const char *owner, const BodySpec *body, ScenePath *path) {
    const PathSpec *spec = body->path;
    if (!vec3_is_zero(body->velocity) || !vec3_is_zero(body->angular_velocity))
        return reader_error(builder->reader, spec->node,
                            "'%s' has a path, which sets its velocity; give one or the other", owner);
    Keys keys = {0};
    bool fine = spec->file ? keys_from_file(builder, (FileUse){PLACE(spec, file), owner}, &keys)
                           : keys_from_list(builder, spec, &keys);
    if (fine && keys.list.count == 0)
        fine = reader_error(builder->reader, spec->node, "the path of '%s' has no keys", owner);
    WorldPose own = POSE_OF(body);
    for (size_t i = 0; i < keys.list.count; i++) {
        if (!keys.has_position) keys.list.items[i].pose.position = own.position;
        if (!keys.has_turn) keys.list.items[i].pose.orientation = own.orientation;
    }
    const PathKey *kept =
        fine ? build_copy_items(builder, keys.list.items, keys.list.count, sizeof *kept) : NULL;
    if (kept)
        *path = (ScenePath){kept, (uint32_t)keys.list.count, spec->interpolation == INTERPOLATION_SMOOTH,
                            spec->loop};
    ARRAY_FREE(keys.list);
    return kept != NULL;
}
