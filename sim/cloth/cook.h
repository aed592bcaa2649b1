// The stages of cooking a mesh. Each returns false when memory runs out.
#pragma once

#include "sim/cloth/mesh.h"

// Fills in the particles once particle_of and block_count are known.
bool cook_place_particles(ClothMesh *mesh, const ClothSurface *surface);

bool cook_grid(ClothMesh *mesh, const ClothSurface *surface);

// Where a triangle came from.
typedef struct TriangleSource {
    uint32_t corners[3]; // in ClothSurface.corners
    uint32_t quad;       // the face, if it has four corners; else NO_INDEX
} TriangleSource;

// Leaves a mesh with no particles when no face has an area.
bool cook_mesh(ClothMesh *mesh, const ClothSurface *surface, Vec3 down);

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
