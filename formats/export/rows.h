// A trajectory's tables as rows of CSV or of JSON, in the units that users read: degrees for angles.
#pragma once

#include <stdio.h>

#include "formats/trajectory/reader.h"
#include "formats/trajectory/selection.h"

typedef enum RowTable {
    ROWS_BODIES,
    ROWS_CLOTH,
    ROWS_JOINTS,
    ROWS_CONTACTS,
    ROWS_EVENTS,
    ROWS_QUERIES,
    ROWS_TOTALS,
    ROWS_SOLVER,
    ROW_TABLE_COUNT
} RowTable;
typedef enum RowFormat { ROWS_CSV, ROWS_JSONL } RowFormat;

// Each ends with NULL.
extern const char *const ROW_TABLE_NAMES[], *const ROW_FORMAT_NAMES[];

// The parts of a frame that a reader must decode for the table.
uint32_t rows_parts(RowTable table);
// Whether only the recorded steps have rows.
bool rows_need_frames(RowTable table);
// False for a table that the scenario's `record` left out.
bool rows_are_recorded(RowTable table, const Scene *scene);

typedef struct RowWriter RowWriter;

// Starts with the line of column names, for CSV. NULL when memory runs out.
RowWriter *rows_create(RowTable table, RowFormat format, const TrajectoryHeader *header,
                       const Selection *selection, FILE *stream);
// A failed write shows in the stream's error flag.
void rows_add_step(RowWriter *writer, const TrajectoryStep *step);
// Writes what is left and frees the writer. False if memory ran out at any time.
bool rows_finish(RowWriter *writer);
