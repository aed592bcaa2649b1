#include "formats/row_columns.h"

#include <string.h>

const char *const ROW_TABLE_NAMES[] = {"bodies",  "cloth",  "joints", "contacts", "events",
                                       "queries", "totals", "solver", "skin",     NULL};

// In the order in which formats/export/rows.c fills them.
// clang-format off
#define TEXT(name) {name, NULL, NULL}
#define NUMBER(name, unit) {name, unit, NULL}
#define VECTOR(stem, unit) NUMBER(stem "x", unit), NUMBER(stem "y", unit), NUMBER(stem "z", unit)
#define AXES(ending, along, about) NUMBER("x" ending, along), NUMBER("y" ending, along), NUMBER("z" ending, along), \
    NUMBER("twist" ending, about), NUMBER("swing_y" ending, about), NUMBER("swing_z" ending, about)
#define COLUMNS(...) {(const RowColumn[]){__VA_ARGS__}, COUNT_OF(((const RowColumn[]){__VA_ARGS__}))}

static const RowColumns TABLES[ROW_TABLE_COUNT] = {
    [ROWS_BODIES] = COLUMNS(TEXT("name"), VECTOR("p", "m"), VECTOR("q", ""), NUMBER("qw", ""), VECTOR("v", "m/s"),
                            VECTOR("w", "deg/s"), NUMBER("asleep", "")),
    [ROWS_CLOTH] = COLUMNS(TEXT("name"), NUMBER("vertex", ""), VECTOR("p", "m")),
    [ROWS_JOINTS] = COLUMNS(TEXT("name"), {"position", "m", "deg"}, NUMBER("force", "N"), NUMBER("torque", "N m"),
                            NUMBER("broken", ""), {"velocity", "m/s", "deg/s"}, {"effort", "N", "N m"},
                            VECTOR("f", "N"), VECTOR("t", "N m"), AXES("", "m", "deg"),
                            AXES("_velocity", "m/s", "deg/s"), AXES("_effort", "N", "N m")),
    [ROWS_CONTACTS] = COLUMNS(TEXT("a"), TEXT("b"), VECTOR("p", "m"), VECTOR("n", ""), NUMBER("separation", "m"),
                              NUMBER("impulse", "N s")),
    [ROWS_EVENTS] = COLUMNS(TEXT("type"), TEXT("a"), TEXT("b"), NUMBER("impulse", "N s")),
    [ROWS_QUERIES] = COLUMNS(TEXT("name"), TEXT("hit"), NUMBER("distance", "m"), VECTOR("p", "m"), VECTOR("n", "")),
    [ROWS_TOTALS] = COLUMNS(NUMBER("kinetic", "J"), NUMBER("potential", "J"), NUMBER("awake", ""),
                            NUMBER("contacts", ""), TEXT("hash"), NUMBER("elastic", "J"),
                            VECTOR("momentum_", "kg m/s"), VECTOR("angular_momentum_", "kg m^2/s")),
    [ROWS_SOLVER] = COLUMNS(NUMBER("substeps", ""), NUMBER("residual", ""), NUMBER("overlap", ""),
                            NUMBER("energy_removed", "J"), NUMBER("unmet", ""), TEXT("substeps_body"),
                            TEXT("residual_body"), TEXT("overlap_body"), TEXT("overlap_other"),
                            TEXT("energy_removed_body"), TEXT("unmet_body"), TEXT("unmet_other")),
    [ROWS_SKIN] = COLUMNS(TEXT("name"), NUMBER("vertex", ""), VECTOR("p", "m")),
};
// clang-format on

RowColumns row_columns(RowTable table) { return TABLES[table]; }

uint32_t row_columns_find(RowTable table, const char *name) {
    for (uint32_t i = 0; i < TABLES[table].count; i++)
        if (strcmp(TABLES[table].items[i].name, name) == 0) return i;
    return NO_INDEX;
}

const char *row_column_unit(const RowColumn *column, const SceneJoint *joint) {
    return column->hinge_unit && joint && joint->kind == JOINT_REVOLUTE ? column->hinge_unit : column->unit;
}

bool row_column_suits(uint32_t column, const SceneJoint *joint) {
    enum { POSITION = 1, VELOCITY = 5, EFFORT, REACTION, COORDINATES = REACTION + 6 };
    bool has_axis = joint->kind == JOINT_REVOLUTE || joint->kind == JOINT_PRISMATIC;
    if (column >= COORDINATES)
        return joint->kind == JOINT_D6 && joint->d6.axes[(column - COORDINATES) % AXIS_COUNT].free;
    if (column >= REACTION) return joint->kind != JOINT_GEAR && joint->kind != JOINT_RACK_AND_PINION;
    if (column == POSITION || column == VELOCITY) return has_axis || joint->kind == JOINT_DISTANCE;
    return column != EFFORT || has_axis;
}

// Only forces, torques and impulses have newtons in their units.
bool row_column_needs_step(RowTable table, uint32_t column) {
    const char *unit = TABLES[table].items[column].unit;
    return table == ROWS_SOLVER || (unit && *unit == 'N');
}
