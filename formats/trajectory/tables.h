// The tables of a slice: rows of a fixed size, which are split into byte planes and deflated.
#pragma once

#include "formats/trajectory/pack.h"
#include "formats/trajectory/trajectory.h"

// A row is its step and then a step's hash, a frame's Totals, an Event, a QueryHit, a ContactState, the
// index of a static body that is disabled in the frame, an Excursion, a JointLoad, or a SolverReport.
typedef enum TableKind {
    TABLE_HASHES,
    TABLE_TOTALS,
    TABLE_EVENTS,
    TABLE_HITS,
    TABLE_CONTACTS,
    TABLE_DISABLED,
    TABLE_EXCURSIONS,
    TABLE_LOADS,
    TABLE_SOLVER,
    TABLE_COUNT
} TableKind;

// Starts zeroed.
typedef struct SliceTable {
    Text rows, planes;
    uint32_t row_size;
    size_t taken; // bytes of the rows that have been read
} SliceTable;

void slice_table_free(SliceTable *table);

// Adds `count` items of the kind's type.
void slice_table_add(SliceTable *table, TableKind kind, uint32_t step, const void *items, size_t count,
                     const Scene *scene);
// Appends the table's section, unless it has no rows, and empties it.
void slice_table_pack(SliceTable *table, TableKind kind, Packer *packer, Text *out);

// Replaces the rows with those among a slice's sections.
void slice_table_unpack(SliceTable *table, TableKind kind, Wire *sections);
// The step of the next row, or NO_INDEX.
uint32_t slice_table_next_step(const SliceTable *table);
// Reads the next row into `item`. False if it refers to something that the scene does not have.
bool slice_table_take(SliceTable *table, TableKind kind, void *item, const Scene *scene);
