// A team: sheets that take an iteration together, stage by stage, with each tile a task.
#pragma once

#include "sim/cloth/sheet.h"

typedef struct Team {
    Sheet *const *sheets;
    size_t sheet_count;
    TileWork *const *tiles; // all of theirs; NULL for a lone sheet on the caller's thread
    size_t tile_count;
    Tasks *tasks;
} Team;

typedef void TileStage(TileWork *work);

void team_run(const Team *team, TileStage *stage);

// Keeps each sheet from itself.
void team_collide_self(const Team *team);

// The pairs of sheets that may touch in an iteration.
typedef struct Meetings {
    ARRAY(Meeting) list;
    Hierarchy tree; // of all sheets
    uint32_t *order, *ranks;
    IndexArray found;
} Meetings;

// Both return false when memory runs out. `sheets` are all of the scene's.
bool meetings_create(Meetings *meetings, const Sheet *sheets, uint32_t count, Arena *arena);
// Keeps the team's sheets from each other.
bool team_collide_sheets(const Team *team, Meetings *meetings, Sheet *sheets, uint32_t count);
void meetings_free(Meetings *meetings);
