// The steps and the names that a user picks from a trajectory.
#pragma once

#include "formats/row_columns.h"
#include "formats/trajectory/trajectory.h"

// What the word "last" is, until step_range_settle.
#define STEP_LAST (NO_INDEX - 1)

typedef struct StepRange {
    uint32_t first, last, stride; // both ends count; `last` is NO_INDEX for the file's end
} StepRange;

// Reads FIRST:LAST[:STRIDE], in which any part may be left out, or one STEP. NULL is every step.
bool step_range_parse(StepRange *range, const char *text, Error *error);
void step_range_settle(StepRange *range, uint32_t last_step);

static inline bool step_range_has(StepRange range, uint32_t step) {
    return step >= range.first && step <= range.last && (step - range.first) % range.stride == 0;
}

// A flag for each entry of the scene.
typedef struct Selection {
    bool *bodies, *cloths, *characters, *joints, *queries;
    Arena arena;
} Selection;

// Only rows can be of joints and queries.
typedef enum SelectionUse { SELECT_ROWS, SELECT_SHOWN, SELECT_FOCUS } SelectionUse;

// Picks what any of the globs matches, or everything when there are none. A glob that matches no name is an
// error. Call selection_free whatever it returns.
bool selection_make(Selection *selection, const Scene *scene, SelectionUse use, const char *const *globs,
                    size_t glob_count, Error *error);
void selection_free(Selection *selection);

typedef struct SelectionFlags {
    bool *items;
    size_t count;
} SelectionFlags;

// Those of the entries that a table has rows for. The bodies' stand for the tables that have none of their own.
SelectionFlags selection_flags(const Selection *selection, const Scene *scene, RowTable table);
