// Sorts a mesh's links by tile and phase, then into sets that share no particle, and those into batches of 8.
#include "sim/cloth/cook.h"

// As on a grid, an iteration ends on the phases that hold the cloth's length.
static const ClothPhaseKind PHASE_ORDER[PHASE_COUNT] = {PHASE_BENDING, PHASE_SHEARING, PHASE_HORIZONTAL,
                                                        PHASE_VERTICAL};

static void put_link(const ClothMesh *mesh, LinkBatch *batch, uint32_t lane, ClothLink link) {
    float rest = vec3_distance(points_get(mesh->rest, link.a), points_get(mesh->rest, link.b));
    for (uint32_t end = lane ? lane + 1 : LANES; lane < end; lane++) {
        batch->a[lane] = link.a;
        batch->b[lane] = link.b;
        batch->rest[lane] = rest;
    }
}

// Takes set after set out of the links, each as large as it greedily can be. `marks` holds, for each particle,
// the number of the last run that touched it.
static bool add_sets(ClothMesh *mesh, ClothLink *links, size_t count, uint32_t *marks) {
    for (uint32_t sets = 1; count; sets++) {
        LinkRun run = {RUN_LISTED, links[0].phase, (uint32_t)mesh->batches.count, 0};
        uint32_t mark = (uint32_t)mesh->runs.count + 1, taken = 0;
        size_t left = 0;
        for (size_t i = 0; i < count; i++) {
            ClothLink link = links[i];
            if (marks[link.a] == mark || marks[link.b] == mark) {
                links[left++] = link;
                continue;
            }
            marks[link.a] = marks[link.b] = mark;
            if (taken % LANES == 0 && !ARRAY_PUSH(mesh->batches, (LinkBatch){0})) return false;
            put_link(mesh, &mesh->batches.items[mesh->batches.count - 1], taken++ % LANES, link);
        }
        run.b = (uint32_t)mesh->batches.count;
        if (!ARRAY_PUSH(mesh->runs, run)) return false;
        if (sets > mesh->set_counts[run.phase]) mesh->set_counts[run.phase] = sets;
        count = left;
    }
    return true;
}

// Groups go by tile, then inside before seam, then by phase.
static size_t group_of(const uint32_t *tile_of, ClothLink link) {
    size_t a = tile_of[link.a / LANES], b = tile_of[link.b / LANES];
    return (a + b) * PHASE_COUNT + link.phase;
}

static bool batch_links(ClothMesh *mesh, const ClothLinkArray *links, Arena *scratch) {
    size_t groups = mesh->tiles.count * 2 * PHASE_COUNT;
    uint32_t *tile_of = arena_allocate(scratch, mesh->block_count, sizeof *tile_of);
    uint32_t *marks = arena_allocate(scratch, (size_t)mesh->block_count * LANES, sizeof *marks);
    size_t *starts = arena_allocate(scratch, groups + 2, sizeof *starts);
    ClothLink *sorted = arena_allocate(scratch, links->count, sizeof *sorted);
    if (!tile_of || !marks || !starts || !sorted) return false;
    for (uint32_t block = 0, tile = 0; block < mesh->block_count; block++)
        tile_of[block] = tile += block == mesh->tiles.items[tile].blocks.end;
    for (size_t i = 0; i < links->count; i++) starts[group_of(tile_of, links->items[i]) + 2]++;
    for (size_t i = 0; i < groups; i++) starts[i + 2] += starts[i + 1];
    for (size_t i = 0; i < links->count; i++)
        sorted[starts[group_of(tile_of, links->items[i]) + 1]++] = links->items[i];
    for (size_t owner = 0; owner < 2 * mesh->tiles.count; owner++) {
        Tile *tile = &mesh->tiles.items[owner / 2];
        IndexSpan *runs = owner % 2 ? &tile->seam : &tile->inner;
        runs->begin = (uint32_t)mesh->runs.count;
        for (size_t i = 0; i < PHASE_COUNT; i++) {
            const size_t *start = &starts[owner * PHASE_COUNT + PHASE_ORDER[i]];
            if (!add_sets(mesh, sorted + start[0], start[1] - start[0], marks)) return false;
        }
        runs->end = (uint32_t)mesh->runs.count;
    }
    return true;
}

bool cook_batch_links(ClothMesh *mesh, const ClothLinkArray *links) {
    for (size_t i = 0; i < links->count; i++) mesh->link_counts[links->items[i].phase]++;
    Arena scratch = {0};
    bool done = batch_links(mesh, links, &scratch);
    arena_free(&scratch);
    return done;
}
