// Cooks a grid. Its particles are stored row by row, so that every link is found by an offset.
#include "sim/cloth/cook.h"

// A seam reaches 6 rows into each tile, and must not meet the next seam. Fewer blocks are not worth a task.
enum { TILE_LEAST_ROWS = 16, TILE_LEAST_BLOCKS = 192, ROW_PERIOD = 4 };

// The grid as it is stored: turned on its side if that leaves fewer lanes spare.
typedef struct Lattice {
    uint32_t columns, rows, pitch; // the pitch is a row's blocks
    bool turned;
    float along, across; // spacings
} Lattice;

// One set of links: on each row r with r % period in [first, first + width), and the row `reach` below.
typedef struct GridSet {
    RunShape shape;
    uint32_t period, first, width, reach;
} GridSet;

// The soft phases come first, so that an iteration ends on the ones that hold the cloth's length.
static const GridSet SETS[] = {
    {RUN_SKIP_ALONG_EVEN, 2, 0, 1, 1}, {RUN_SKIP_ALONG_ODD, 2, 0, 1, 1}, {RUN_SKIP_ACROSS, 4, 0, 2, 2},
    {RUN_SKIP_ACROSS, 4, 2, 2, 2},     {RUN_FALLING, 2, 0, 1, 1},        {RUN_RISING, 2, 0, 1, 1},
    {RUN_FALLING, 2, 1, 1, 1},         {RUN_RISING, 2, 1, 1, 1},         {RUN_ALONG_EVEN, 2, 0, 1, 1},
    {RUN_ALONG_ODD, 2, 0, 1, 1},       {RUN_ACROSS, 2, 0, 1, 1},         {RUN_ACROSS, 2, 1, 1, 1},
};

// The rightmost column that each lane's link touches, counted from the block's first.
static const uint32_t LAST_COLUMNS[RUN_LISTED][LANES] = {
    [RUN_ALONG_EVEN] = {1, 3, 1, 3, 5, 7, 5, 7},      [RUN_ALONG_ODD] = {2, 4, 2, 4, 6, 8, 6, 8},
    [RUN_SKIP_ALONG_EVEN] = {2, 3, 2, 3, 6, 7, 6, 7}, [RUN_SKIP_ALONG_ODD] = {4, 5, 4, 5, 8, 9, 8, 9},
    [RUN_ACROSS] = {0, 1, 2, 3, 4, 5, 6, 7},          [RUN_SKIP_ACROSS] = {0, 1, 2, 3, 4, 5, 6, 7},
    [RUN_FALLING] = {1, 2, 3, 4, 5, 6, 7, 8},         [RUN_RISING] = {1, 2, 3, 4, 5, 6, 7, 8},
};

static uint32_t blocks_for(uint32_t count) { return (count + LANES - 1) / LANES; }
static bool lies_along(RunShape shape) { return shape < RUN_ACROSS; }

static Lattice lay_out(const ClothSurface *surface) {
    uint32_t columns = surface->grid_columns + 1, rows = surface->grid_rows + 1;
    const Vec3 *vertices = surface->vertices;
    float width = vec3_distance(vertices[0], vertices[columns - 1]) / (float)(columns - 1);
    float height = vec3_distance(vertices[0], vertices[(size_t)(rows - 1) * columns]) / (float)(rows - 1);
    // Upright is worth some spare lanes: the vertical links, which bear the weight, are then solved last.
    if (4 * (uint64_t)blocks_for(rows) * columns < 3 * (uint64_t)blocks_for(columns) * rows)
        return (Lattice){rows, columns, blocks_for(rows), true, height, width};
    return (Lattice){columns, rows, blocks_for(columns), false, width, height};
}

static ClothPhaseKind phase_of(Lattice lattice, RunShape shape) {
    if (shape == RUN_FALLING || shape == RUN_RISING) return PHASE_SHEARING;
    if (shape != RUN_ALONG_EVEN && shape != RUN_ALONG_ODD && shape != RUN_ACROSS) return PHASE_BENDING;
    return lies_along(shape) == lattice.turned ? PHASE_VERTICAL : PHASE_HORIZONTAL;
}

static bool make_patterns(ClothMesh *mesh, Lattice lattice) {
    float along = lattice.along, across = lattice.across, diagonal = sqrtf(along * along + across * across);
    const float rests[RUN_LISTED] = {along,  along,      2 * along, 2 * along,
                                     across, 2 * across, diagonal,  diagonal};
    for (int shape = 0; shape < RUN_LISTED; shape++) {
        WideMask *masks = arena_allocate(&mesh->arena, lattice.pitch, sizeof *masks);
        if (!masks) return false;
        mesh->patterns[shape] = (RunPattern){.rest = rests[shape], .masks = masks};
        for (uint32_t block = 0; block < lattice.pitch; block++)
            for (int lane = 0; lane < LANES; lane++) {
                if (block * LANES + LAST_COLUMNS[shape][lane] >= lattice.columns) continue;
                masks[block][lane] = -1;
                mesh->patterns[shape].blocks = block + 1;
            }
    }
    return true;
}

// An even number of tiles shares out well among threads.
static bool make_tiles(ClothMesh *mesh, Lattice lattice) {
    uint32_t count = count_min(lattice.rows / TILE_LEAST_ROWS, mesh->block_count / TILE_LEAST_BLOCKS) & ~1U;
    if (!count) count = 1;
    for (uint32_t index = 0, top = 0; index < count; index++) {
        uint32_t bottom = (uint32_t)((uint64_t)lattice.rows * (index + 1) / count);
        if (index + 1 < count) bottom -= bottom % ROW_PERIOD;
        Tile tile = {.blocks = {top * lattice.pitch, bottom * lattice.pitch},
                     .patches.begin = (uint32_t)mesh->patches.count};
        for (uint32_t left = (bottom - top + PATCH_BLOCKS - 1) / PATCH_BLOCKS; left > 0; left--) {
            uint32_t height = (bottom - top) / left;
            for (uint32_t block = 0; block < lattice.pitch; block++) {
                MeshPatch patch = {.first = top * lattice.pitch + block,
                                   .stride = lattice.pitch,
                                   .count = height,
                                   .lanes = count_min(lattice.columns - block * LANES, LANES)};
                if (!ARRAY_PUSH(mesh->patches, patch)) return false;
            }
            top += height;
        }
        tile.patches.end = (uint32_t)mesh->patches.count;
        if (!ARRAY_PUSH(mesh->tiles, tile)) return false;
    }
    return true;
}

// A run waits for the seam if it leaves its tile, or follows one that waits, so the result is that of solving
// set after set over the whole grid. `owners` gets 2 t for tile t or 2 t + 1 for its seam, row by row.
static void assign_runs(const ClothMesh *mesh, Lattice lattice, GridSet set, uint32_t *waiting,
                        uint32_t *owners) {
    for (uint32_t row = 0, tile = 0; row < lattice.rows; row++) {
        if (row * lattice.pitch >= mesh->tiles.items[tile].blocks.end) tile++;
        owners[row] = NO_INDEX;
        if (row % set.period - set.first >= set.width || !mesh->patterns[set.shape].blocks) continue;
        if (row + set.reach >= lattice.rows && !lies_along(set.shape)) continue;
        uint32_t other = count_min(row + set.reach, lattice.rows - 1);
        // The last store of a shifted run may spill into the row after.
        bool leaves =
            tile + 1 < mesh->tiles.count && (other + 1) * lattice.pitch >= mesh->tiles.items[tile].blocks.end;
        uint32_t seam = leaves ? 2 * tile + 1 : waiting[row] | waiting[other];
        owners[row] = seam ? seam : 2 * tile;
        waiting[row] = waiting[other] = seam;
    }
}

static bool list_runs(ClothMesh *mesh, Lattice lattice, const uint32_t *owners, uint32_t owner) {
    Tile *tile = &mesh->tiles.items[owner / 2];
    uint32_t top = tile->blocks.begin / lattice.pitch;
    uint32_t bottom = count_min(tile->blocks.end / lattice.pitch + TILE_LEAST_ROWS, lattice.rows);
    IndexSpan span = {.begin = (uint32_t)mesh->runs.count};
    for (size_t s = 0; s < COUNT_OF(SETS); s++)
        for (uint32_t row = top; row < bottom; row++) {
            if (owners[s * lattice.rows + row] != owner) continue;
            LinkRun run = {SETS[s].shape, phase_of(lattice, SETS[s].shape), row * lattice.pitch,
                           count_min(row + SETS[s].reach, lattice.rows - 1) * lattice.pitch};
            if (!ARRAY_PUSH(mesh->runs, run)) return false;
        }
    span.end = (uint32_t)mesh->runs.count;
    *(owner % 2 ? &tile->seam : &tile->inner) = span;
    return true;
}

static bool make_runs(ClothMesh *mesh, Lattice lattice) {
    uint32_t *waiting = memory_allocate(lattice.rows, sizeof *waiting);
    uint32_t *owners = memory_allocate(COUNT_OF(SETS) * lattice.rows, sizeof *owners);
    bool done = waiting && owners;
    for (size_t s = 0; done && s < COUNT_OF(SETS); s++) {
        assign_runs(mesh, lattice, SETS[s], waiting, owners + s * lattice.rows);
        if (SETS[s].first < lattice.rows && owners[s * lattice.rows + SETS[s].first] != NO_INDEX)
            mesh->set_counts[phase_of(lattice, SETS[s].shape)]++;
    }
    for (uint32_t owner = 0; done && owner < 2 * mesh->tiles.count; owner++)
        done = list_runs(mesh, lattice, owners, owner);
    free(waiting);
    free(owners);
    return done;
}

static bool connect(ClothMesh *mesh, uint32_t columns, uint32_t rows) {
    if (!ARRAY_RESERVE(mesh->edges, 2 * (size_t)columns * rows)) return false;
    for (uint32_t vertex = 0, column = 0; vertex < columns * rows; vertex++) {
        const uint32_t *at = mesh->particle_of + vertex;
        bool has_right = column + 1 < columns, has_below = vertex + columns < columns * rows;
        NormalStencil *stencil = &mesh->stencils[*at / LANES];
        uint32_t lane = *at % LANES;
        stencil->left[lane] = (int32_t)(column ? at[-1] : *at);
        column = has_right ? column + 1 : 0;
        stencil->right[lane] = (int32_t)at[has_right];
        stencil->down[lane] = (int32_t)at[has_below ? columns : 0];
        stencil->up[lane] = (int32_t)(vertex >= columns ? *(at - columns) : *at);
        if (has_right && !ARRAY_PUSH(mesh->edges, (ClothEdge){*at, at[1]})) return false;
        if (has_below && !ARRAY_PUSH(mesh->edges, (ClothEdge){*at, at[columns]})) return false;
        if (mesh->has_links && has_right && has_below &&
            !(ARRAY_PUSH(mesh->triangles, (Triangle){{*at, at[columns], at[columns + 1]}}) &&
              ARRAY_PUSH(mesh->triangles, (Triangle){{*at, at[columns + 1], at[1]}})))
            return false;
    }
    if (!mesh->has_links) return true;
    mesh->link_counts[PHASE_VERTICAL] = columns * (rows - 1);
    mesh->link_counts[PHASE_HORIZONTAL] = (columns - 1) * rows;
    mesh->link_counts[PHASE_SHEARING] = 2 * (columns - 1) * (rows - 1);
    mesh->link_counts[PHASE_BENDING] = columns * (rows - 2) + (columns - 2) * rows;
    return true;
}

bool cook_grid(ClothMesh *mesh, const ClothSurface *surface) {
    Lattice lattice = lay_out(surface);
    uint32_t columns = surface->grid_columns + 1, row_length = lattice.pitch * LANES;
    mesh->block_count = lattice.rows * lattice.pitch;
    for (uint32_t vertex = 0; vertex < surface->vertex_count; vertex++) {
        uint32_t row = vertex / columns, column = vertex % columns;
        mesh->particle_of[vertex] = lattice.turned ? column * row_length + row : row * row_length + column;
    }
    return cook_place_particles(mesh, surface, NULL) && connect(mesh, columns, surface->grid_rows + 1) &&
           make_patterns(mesh, lattice) && make_tiles(mesh, lattice) &&
           (!mesh->has_links || make_runs(mesh, lattice));
}
