// Eight triangles of a mesh or heightfield as a convex shape sees them. For *_wide.c files.
#pragma once

#include "sim/collision/narrow/visit.h"

typedef struct View {
    FacetBlock block;
    Wide3 up;
    Wide level;        // dot(up, point) in the triangle's plane
    Wide approach;     // of the shape towards the plane
    Wide margin, gap;  // the gap is the shape's height above the plane
    Wide limits[3];    // dot(outward, point) on each edge
    Wide bends[3];     // the sine of the angle by which the surface falls away at each edge
    WideMask proud[3]; // the edge is a ridge or a border
    WideMask live;     // the triangle may be within the margin
    WideMask gentle;   // it is live, its ridges are all slight, and the shape is a polyhedron that skims them
    bool sunk;         // the shape's centre is under the surface
} View;

WIDE_INLINE Wide view_beyond_edge(const View *view, int k, Wide3 point) {
    return wide3_dot(view->block.outward[k], point) - view->limits[k];
}

// As visit_margin, for the shape's approach along eight directions.
WIDE_INLINE Wide view_margin(const SurfaceVisit *visit, Wide approach) {
    return visit->margin - visit->directed + wide_clamp(approach, WIDE_ZERO, wide_splat(visit->directed));
}

// The ridges of the gentle triangles, packed until they fill the lanes. Each has a float in every row.
enum {
    RIDGE_START,
    RIDGE_WAY = 3,
    RIDGE_UP = 6,
    RIDGE_OUTWARD = 9,
    RIDGE_BEND = 12,
    RIDGE_TRIANGLE,
    RIDGE_CORNER,
    RIDGE_ROWS
};

typedef struct Ridges {
    float rows[RIDGE_ROWS][2 * LANES];
    uint32_t count, peak_count;
    Vec3 bias;   // a ridge belongs to the triangle that this direction leaves by it
    Wide3 peaks; // the last that were tried
} Ridges;

// These add the contacts of a polyhedron's edges and faces with those ridges and their peaks.
void WIDE(ridges_start)(Ridges *ridges, const SurfaceVisit *visit);
void WIDE(ridges_add)(Ridges *ridges, SurfaceVisit *visit, const View *view);
void WIDE(ridges_finish)(Ridges *ridges, SurfaceVisit *visit);
