// A trajectory's tables as rows of CSV or of JSON, in the units that users read: degrees for angles.
#pragma once

#include <stdio.h>

#include "formats/row_columns.h"
#include "formats/trajectory/reader.h"
#include "formats/trajectory/selection.h"

typedef enum RowFormat { ROWS_CSV, ROWS_JSONL } RowFormat;

// Ends with NULL.
extern const char *const ROW_FORMAT_NAMES[];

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

// A number, or else NaN with the text of a name. A blank has neither.
typedef struct RowCell {
    double number;
    const char *text;
} RowCell;

// Gets a cell for each of the table's row_columns.
typedef void RowVisitor(void *context, const RowCell *cells);

// A writer that hands each row over, with its numbers as they are, and prints nothing.
RowWriter *rows_create_visitor(RowTable table, const TrajectoryHeader *header, const Selection *selection,
                               RowVisitor *visit, void *context);
// A failed write shows in the stream's error flag.
void rows_add_step(RowWriter *writer, const TrajectoryStep *step);
// Writes what is left and frees the writer. False if memory ran out at any time.
bool rows_finish(RowWriter *writer);
