// The columns of a trajectory's tables, for all that name them: dumps, measures, plots and controllers.
#pragma once

#include "sim/scene.h"

typedef enum RowTable {
    ROWS_BODIES,
    ROWS_CLOTH,
    ROWS_JOINTS,
    ROWS_CONTACTS,
    ROWS_EVENTS,
    ROWS_QUERIES,
    ROWS_TOTALS,
    ROWS_SOLVER,
    ROWS_SKIN,
    ROW_TABLE_COUNT
} RowTable;

// Ends with NULL.
extern const char *const ROW_TABLE_NAMES[];

typedef struct RowColumn {
    const char *name;
    const char *unit;       // "" for a bare number, and NULL for a column of text
    const char *hinge_unit; // where it is another for a revolute joint
} RowColumn;

// Those after the step and the time.
typedef struct RowColumns {
    const RowColumn *items;
    uint32_t count;
} RowColumns;

RowColumns row_columns(RowTable table);
// NO_INDEX if the table has none of that name.
uint32_t row_columns_find(RowTable table, const char *name);
// The joint is the row's, and NULL in the other tables.
const char *row_column_unit(const RowColumn *column, const SceneJoint *joint);
// Whether that joint's cell in a column of the joints' table can have a number.
bool row_column_suits(uint32_t column, const SceneJoint *joint);
// Whether it tells of the step before, as loads and the solver's figures do, and so has a mere 0 at step 0.
bool row_column_needs_step(RowTable table, uint32_t column);
