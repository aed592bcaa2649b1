// A shape on a mesh or heightfield, and the contacts that it gathers there. For *_wide.c files.
#pragma once

#include "sim/collision/narrow/shape_pair.h"
#include "sim/collision/narrow/sheet.h"

typedef enum MeshSide { SIDE_UNKNOWN, SIDE_INSIDE, SIDE_OUTSIDE } MeshSide;

// Places are from the shape's origin, along the sheet's axes. An `up` is a unit vector from sheet to shape.
typedef struct SurfaceVisit {
    ShapePair *shapes;
    NarrowScratch *scratch;
    SurfaceFrame sheet;
    Solid body;
    Quat turn;   // the body's rotation
    Vec3 travel; // of the body over the sheet
    Vec3 center; // of its volume, if it is convex
    float margin, slop;
    float graze;    // the height of an edge that it passes over
    float directed; // the part of the margin that only matters in the direction of travel
    bool skims;     // the shape is a polyhedron that is taken to be no deeper in the surface than DEEP_SLOPS
    bool deep;      // that has proved wrong
    MeshSide side;  // of a closed mesh, on which its centre is
} SurfaceVisit;

void WIDE(visit_start)(SurfaceVisit *visit, ShapePair *shapes);
// Groups the contacts into manifolds, along the world's axes.
void WIDE(visit_finish)(SurfaceVisit *visit);

// A fast shape passes over many triangles that it is not closing on, and each would cost the solver a patch.
WIDE_INLINE float visit_margin(const SurfaceVisit *visit, Vec3 up) {
    return visit->margin - visit->directed + float_clamp(-vec3_dot(visit->travel, up), 0, visit->directed);
}

WIDE_INLINE void visit_add(SurfaceVisit *visit, uint32_t triangle, Vec3 up, ManifoldPoint point) {
    NarrowScratch *scratch = visit->scratch;
    if (!scratch_check(scratch, ARRAY_RESERVE(scratch->contacts, scratch->contacts.count + 1))) return;
    SurfaceContact *contact = &scratch->contacts.items[scratch->contacts.count++];
    contact->point.position = point.position;
    contact->point.separation = point.separation;
    contact->normal = vec3_negate(up);
    contact->material = sheet_material(&visit->sheet, triangle);
    contact->patch = NO_INDEX;
}

// Makes contacts of the scratch's points, but for those deeper than `floor`.
WIDE_INLINE void visit_add_points(SurfaceVisit *visit, uint32_t triangle, Vec3 up, float floor) {
    const PointArray *points = &visit->scratch->points;
    for (size_t i = 0; i < points->count; i++)
        if (points->items[i].separation >= floor) visit_add(visit, triangle, up, points->items[i]);
}

// When the nearest way out of a triangle is through its neighbour, it pushes along another direction instead.
// A much greater depth in that direction belongs to a part of the shape that is beside the surface, not in it.
WIDE_INLINE float visit_floor(const SurfaceVisit *visit, float nearest_gap) {
    return 3 * float_min(nearest_gap, 0) - visit->slop;
}

// Whether a contact along `up` is needless, because one of the axes keeps the shapes apart throughout the
// travel although the contact would stop it, or because they meet only at a corner. A contact that may be
// bearing weight is turned to such an axis instead. Unused axes are zero.
WIDE_INLINE bool visit_passes_by(const SurfaceVisit *visit, Wide3 axes, Wide gaps, Vec3 *up, float gap) {
    Wide approaches = -wide3_dot(axes, wide3_splat(visit->travel)), cosines = wide3_dot(axes, wide3_splat(*up));
    float approach = -vec3_dot(visit->travel, *up);
    WideMask clear = wide_greater(gaps - wide_max(approaches, WIDE_ZERO), wide_splat(-visit->graze)) &
                     wide_greater(wide3_dot(axes, axes), WIDE_ZERO);
    if (wide_any(clear & wide_less(wide_abs(cosines), wide_splat(CORNER_COSINE)))) return true;
    clear &= wide_less(approaches, wide_splat(GRAZE_SLOWER * approach));
    if (!wide_any(clear) || !shape_pair_is_blocked(visit->shapes->pair, approach, gap, visit->slop))
        return false;
    int lane = first_lane(wide_mask_bits(clear));
    if (!shape_pair_may_bear(gap, visit->slop) || cosines[lane] < GRAZE_TURN_COSINE) return true;
    *up = wide3_lane(axes, lane);
    return false;
}

// Adds the contacts of a box, hull or cylinder with a whole triangle, edges and all. `up` is its normal on the
// shape's side, and `gap` the shape's height above its plane. Only the edges in the bits of `edges` are tried.
void WIDE(facet_collide)(SurfaceVisit *visit, const SurfaceFacet *facet, const Vec3 *up, float gap,
                         uint32_t edges);
// Adds the contact of a sphere or capsule with an edge of a triangle.
void WIDE(facet_collide_round)(SurfaceVisit *visit, const FacetBlock *block, int lane, int edge, const Vec3 *up,
                               const ManifoldPoint *nearest);
