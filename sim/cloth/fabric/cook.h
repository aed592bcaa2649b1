// A fabric's mesh while it is cooked. Vertices are counted within the cloth.
#pragma once

#include "sim/cloth/fabric/state.h"

typedef struct CookedTriangle {
    uint32_t sources[3];   // its corners in the surface
    uint32_t partners[3];  // for the edge opposite each corner: 3 times the other triangle, plus its edge; or
                           // NO_INDEX
    uint32_t rank;         // its leaf times LANES, plus its lane
    float area, height;    // the height is the least
    float softness;        // under 1 for a sliver
    float stiffness[3][3]; // of bending
    bool backwards;        // is the way that pressure pushes it
} CookedTriangle;

typedef struct FabricCook {
    FabricCloth *cloth;
    const ClothSurface *surface;
    Vec3 *rest;
    uint32_t *corners; // three for each triangle
    CookedTriangle *triangles;
    uint32_t triangle_count;
    float *masses, *membrane_bounds, *bending_bounds; // the last two are on each vertex's stiffness
    bool *holdable;                                   // whether anything may ever hold each vertex
    Arena *arena, scratch;
} FabricCook;

// A corner's number in the kernels.
static inline uint32_t cook_corner_rank(const FabricCook *cook, uint32_t corner) {
    uint32_t rank = cook->triangles[corner / 3].rank;
    return (rank / LANES * 3 + corner % 3) * LANES + rank % LANES;
}

// Finds the side of each triangle that pressure acts on. False when memory runs out.
bool cook_pressure(FabricCook *cook);
// Fills in the lanes of the material, and the numbers of the vertices. False when memory runs out.
bool cook_material(FabricCook *cook);
