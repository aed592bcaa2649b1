// The stages of cooking a mesh. Each returns false when memory runs out.
#pragma once

#include "sim/cloth/mesh.h"

// Fills in the particles once particle_of and block_count are known. `welded` has for each vertex the one that
// stands for it, and is NULL if each stands for itself.
bool cook_place_particles(ClothMesh *mesh, const ClothSurface *surface, const uint32_t *welded);

bool cook_grid(ClothMesh *mesh, const ClothSurface *surface);

// Where a triangle came from.
typedef struct TriangleSource {
    uint32_t corners[3]; // in ClothSurface.corners
    uint32_t quad;       // the face, if it has four corners; else NO_INDEX
} TriangleSource;

// Leaves a mesh with no particles when no face has an area.
bool cook_mesh(ClothMesh *mesh, const ClothSurface *surface, Vec3 down);

// For a fabric. The first takes triangles of welded vertices, welds further, and lists the riders; the last
// gives those their triangles of particles.
bool cook_collapse_rows(ClothMesh *mesh, const ClothSurface *surface, uint32_t *welded);
bool cook_find_repeats(ClothMesh *mesh, const ClothSurface *surface, const uint32_t *welded);
void cook_seat_riders(ClothMesh *mesh, Incidence around);

typedef struct ClothLink {
    uint32_t a, b;
    ClothPhaseKind phase;
} ClothLink;

typedef ARRAY(ClothLink) ClothLinkArray;

// Finds a mesh's links and tells their phases apart.
bool cook_find_links(const ClothMesh *mesh, const ClothSurface *surface, const TriangleSource *sources,
                     Incidence around, Vec3 down, ClothLinkArray *links);
// Sorts them into runs and batches.
bool cook_batch_links(ClothMesh *mesh, const ClothLinkArray *links);
