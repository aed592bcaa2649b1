// A surface cooked into particles and links, in the order that the solver wants. It is constant, and
// cloths with equal surfaces share one.
//
// Particles lie in blocks of 8 neighbours, blocks in patches, and patches in tiles. A tile is a band across the
// cloth that borders only the tiles before and after it; it is one thread's task, and fits in its cache.
#pragma once

#include "sim/cloth/points.h"
#include "sim/scene/cloth.h"

enum { PATCH_BLOCKS = LANES };

// Up to PATCH_BLOCKS blocks that are culled together. Each has particles in its first `lanes` lanes.
typedef struct MeshPatch {
    uint32_t first, stride, count, lanes;
    IndexSpan triangles; // whose lowest particle is here
    Bounds rest;         // of its particles
    uint32_t rank;       // in ClothMesh.patch_order
} MeshPatch;

// The first particle of one of its blocks.
static inline size_t patch_particle(const MeshPatch *patch, size_t block) {
    return (patch->first + block * patch->stride) * LANES;
}

// `inner` runs stay inside the tile. `seam` runs come after all of those, and reach into the next tile.
typedef struct Tile {
    IndexSpan blocks, patches, inner, seam;
} Tile;

// How a run's links lie. A grid's particles are stored row by row, and need no indices.
typedef enum RunShape {
    RUN_ALONG_EVEN, // columns 0-1, 2-3, ... of both rows
    RUN_ALONG_ODD,
    RUN_SKIP_ALONG_EVEN, // columns 0-2, 1-3, 4-6, ... of both rows
    RUN_SKIP_ALONG_ODD,
    RUN_ACROSS, // from one row to the other
    RUN_SKIP_ACROSS,
    RUN_FALLING, // and one column on
    RUN_RISING,
    RUN_LISTED, // a mesh's
} RunShape;

// Links of one phase that share no particle. `a` and `b` are two rows' first blocks, or a span of batches.
typedef struct LinkRun {
    RunShape shape;
    ClothPhaseKind phase;
    uint32_t a, b;
} LinkRun;

// Spare lanes repeat the first link.
typedef struct LinkBatch {
    uint32_t a[LANES], b[LANES];
    Wide rest;
} LinkBatch;

// What all of a grid's runs of one shape have in common.
typedef struct RunPattern {
    float rest;
    uint32_t blocks;
    const WideMask *masks; // the lanes that hold a link, block by block
} RunPattern;

typedef struct ClothEdge {
    uint32_t a, b;
} ClothEdge;

// A particle's normal lies along (right - left) x (up - down).
typedef struct NormalStencil {
    WideInt left, right, down, up;
} NormalStencil;

// A vertex of a fabric that is too near to its particle to be one itself, and keeps its place on a triangle.
typedef struct Rider {
    uint32_t vertex, others[2];
    Vec3 place; // shares of the ways to the other two particles, and metres along the normal
} Rider;

typedef struct ClothMesh {
    bool is_grid, has_links;
    uint32_t particle_count, block_count, vertex_count;
    uint32_t *particle_of; // for each vertex of the surface; NO_INDEX when no face uses it
    uint32_t *vertex_of;   // for each lane, its own vertex; NO_INDEX for a spare lane
    bool *repeats; // for each face of a fabric's mesh, whether an earlier one has its corners; else NULL
    ARRAY(Rider) riders;
    Points rest;
    float *areas;
    NormalStencil *stencils;
    Bounds bounds;
    float shortest_edge, mean_edge, longest_edge;

    ARRAY(Tile) tiles;
    ARRAY(MeshPatch) patches;
    uint32_t *patch_order;     // neighbours together
    ARRAY(Triangle) triangles; // a fabric has its own
    ARRAY(ClothEdge) edges;    // the vertical and horizontal links

    ARRAY(LinkRun) runs;
    ARRAY(LinkBatch) batches;
    RunPattern patterns[RUN_LISTED];
    uint32_t link_counts[PHASE_COUNT], set_counts[PHASE_COUNT];
    Arena arena;
} ClothMesh;

// `down` is gravity's direction in the surface's frame, or zero. Free the mesh even when this fails.
bool cloth_mesh_cook(ClothMesh *mesh, const ClothSurface *surface, Vec3 down, bool has_links, Error *error);
void cloth_mesh_free(ClothMesh *mesh);

// The mean height of its triangles, by area.
float cloth_usual_height(const ClothSurface *surface);

// The triangles around each particle: those of particle i are items[starts[i]] up to items[starts[i + 1]].
typedef struct Incidence {
    uint32_t *starts, *items;
} Incidence;

bool cloth_mesh_incidence(Incidence *incidence, const Triangle *triangles, size_t count, size_t particles,
                          Arena *arena);

// Makes the lanes outside `used` run on from the first, if the used ones do, or else repeat the first used one.
void cloth_mesh_fill_spare_lanes(WideInt *indices, uint32_t used);
