// A batch: sheets that take an iteration together, stage by stage, with each tile a task.
#pragma once

#include "sim/cloth/sheet.h"

typedef struct SheetBatch {
    ClothSheet *const *sheets;
    size_t sheet_count;
    TileWork *const *tiles; // all of theirs; NULL for a lone sheet on the caller's thread
    size_t tile_count;
    Tasks *tasks;
} SheetBatch;

typedef void TileStage(TileWork *work);

void batch_run(const SheetBatch *batch, TileStage *stage);

// Keeps each sheet from itself.
void batch_collide_self(const SheetBatch *batch);

// The pairs of sheets that may touch in an iteration.
typedef struct SheetPairs {
    ARRAY(SheetPair) list;
    BoxTree tree;    // of all sheets
    uint32_t *ranks; // of each sheet in the tree
    IndexArray found;
} SheetPairs;

// Both return false when memory runs out. `sheets` are all of the scene's.
bool sheet_pairs_create(SheetPairs *sheet_pairs, const ClothSheet *sheets, uint32_t count, Arena *arena);
// Keeps the batch's sheets from each other.
bool batch_collide_sheets(const SheetBatch *batch, SheetPairs *sheet_pairs, ClothSheet *sheets, uint32_t count);
void sheet_pairs_free(SheetPairs *sheet_pairs);
