// A mesh or heightfield seen from a point near it: its triangles, eight at a time, and the directions in which
// their edges and corners stand proud of their neighbours. For *_wide.c files.
#pragma once

#include "sim/collision/narrow/solid.h"

// Places are from `origin`, along the geometry's axes.
typedef struct SurfaceFrame {
    const Geometry *geometry;
    DVec3 origin;
    Vec3 coarse, fine; // the origin, as a sum of two floats
    // A heightfield's sample in this column and row is at this x and z.
    int32_t column, row;
    float x, z, cell_x, cell_z;
} SurfaceFrame;

// Edge k runs from corner k to the next.
typedef struct FacetBlock {
    WideInt indices, rows;
    WideMask used;
    Wide3 corners[3];
    Wide3 normal; // unit; out of the front
    // These are filled by sheet_load_edges.
    Wide3 outward[3]; // unit, in the triangle's plane
    Wide3 wings[3];   // from the edge to a point of the triangle beyond it; zero if there is none
} FacetBlock;

// One lane of a block.
typedef struct SurfaceFacet {
    uint32_t index;
    Vec3 corners[3], normal, outward[3], wings[3];
} SurfaceFacet;

void WIDE(sheet_start)(SurfaceFrame *sheet, const Geometry *geometry, const DVec3 *origin);
// Lists in the scratch the triangles that may meet a box, and for a heightfield those above it too.
// Returns how many there are.
uint32_t WIDE(sheet_gather)(SurfaceFrame *sheet, NarrowScratch *scratch, const Bounds *box);
// Loads up to eight of the `count` listed triangles, from the one at `from`.
void WIDE(sheet_load)(const SurfaceFrame *sheet, const NarrowScratch *scratch, uint32_t from, uint32_t count,
                      FacetBlock *block);
// Loads the triangles of a mesh whose indices the block has.
void WIDE(sheet_load_mesh)(const SurfaceFrame *sheet, FacetBlock *block);
void WIDE(sheet_load_edges)(const SurfaceFrame *sheet, FacetBlock *block);

// Whether no neighbour reaches further along `up` than the corner does.
bool WIDE(sheet_is_peak)(const SurfaceFrame *sheet, uint32_t triangle, int corner, const Vec3 *up);
// Whether the surface can push along `up` at this facet: whether the part of the facet that reaches furthest
// that way also reaches further than its neighbours. An inner edge or corner does not, and so causes no bump.
bool WIDE(sheet_admits)(const SurfaceFrame *sheet, const SurfaceFacet *facet, const Vec3 *up);

// The sine of the angle by which a direction may miss what an edge or corner admits.
#define SHEET_LEEWAY 0.01F

WIDE_INLINE uint32_t sheet_material(const SurfaceFrame *sheet, uint32_t triangle) {
    const Heightfield *field = sheet->geometry->heightfield;
    return field && field->materials ? field->materials[triangle / 2] : 0;
}

WIDE_INLINE void facet_from_lane(SurfaceFacet *facet, const FacetBlock *block, int lane) {
    facet->index = (uint32_t)block->indices[lane];
    facet->normal = wide3_lane(block->normal, lane);
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        facet->corners[k] = wide3_lane(block->corners[k], lane);
        facet->outward[k] = wide3_lane(block->outward[k], lane);
        facet->wings[k] = wide3_lane(block->wings[k], lane);
    }
}

// Whether the surface ends, or turns by more than 30 degrees, at one of the edges.
WIDE_INLINE bool facet_is_sharp(const SurfaceFacet *facet) {
    bool sharp = false;
    for (int k = 0; k < 3; k++) {
        float rise = vec3_dot(facet->wings[k], facet->normal);
        sharp |= 4 * rise * rise >= vec3_length_squared(facet->wings[k]) ||
                 vec3_dot(facet->wings[k], facet->outward[k]) < 0;
    }
    return sharp;
}

// The greatest dot product of three corners with each of eight directions.
WIDE_INLINE Wide corners_highest(const Vec3 corners[3], Wide3 directions) {
    Wide first = wide3_dot(directions, wide3_splat(corners[0])),
         second = wide3_dot(directions, wide3_splat(corners[1]));
    return wide_max(wide_max(first, second), wide3_dot(directions, wide3_splat(corners[2])));
}
