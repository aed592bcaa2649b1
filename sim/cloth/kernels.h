// The 8-lane stages of an iteration, in their order. Each writes only its own tile, unless it says otherwise.
#pragma once

#include "sim/cloth/sheet.h"

// Drag and lift change the particles' last moves. It reads the neighbouring tiles.
WIDE_DECLARE(void, tile_blow, (TileWork * work));
// Moves the particles on, and pulls their tethers.
WIDE_DECLARE(void, tile_integrate, (TileWork * work));
// A mesh's links are solved in its records. The seam's reach into the next tile.
WIDE_DECLARE(void, tile_solve_inside, (TileWork * work, bool rigid_only));
WIDE_DECLARE(void, tile_solve_seam, (TileWork * work, bool rigid_only));
// For a sheet with pairs: brings the positions and the records level, and measures the moves.
WIDE_DECLARE(void, tile_measure_moves, (TileWork * work));
// Takes the positions back from the records, where pairs and a mesh's links are solved.
WIDE_DECLARE(void, tile_read_records, (TileWork * work));
// Max distance and backstop.
WIDE_DECLARE(void, tile_limit, (TileWork * work));
// Particles against obstacles. The first call of an iteration also lists the rods.
WIDE_DECLARE(void, tile_collide, (TileWork * work));
WIDE_DECLARE(void, tile_collide_again, (TileWork * work));

// Edges and faces against rods. It reaches into the next tile.
WIDE_DECLARE(void, tile_catch_rods, (TileWork * work));

// After a step: the hash, the box, and whether all is finite.
WIDE_DECLARE(void, tile_close, (TileWork * work));
// Energy and momenta, about the sheet's origin.
WIDE_DECLARE(void, tile_add_totals, (const TileWork *work, Totals *totals));
// The normals of the places at the step's end.
WIDE_DECLARE(void, sheet_find_normals, (ClothSheet * sheet));
