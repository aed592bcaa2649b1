// Particles against a mesh's triangles, which have two sides. A particle stays on the side it came from.
#include "sim/cloth/links/contact_wide.h"

// In a corner, one push leads to the next.
enum { MOST_PUSHES = 4 };
// A triangle's weights reach this far past its edges, so that no path finds a crack between two.
#define EDGE_OVERLAP 1e-3F
// A particle that starts on a face counts as in front of it.
#define FRONT_BIAS (0.1F * CLOTH_LEAST_CLEARANCE)

// For each lane, the first triangle that it crossed, or else the nearest within the thickness.
typedef struct FacetSearch {
    Wide3 before, now;
    float thickness;
    Wide rank; // a crossing's time less 2, or a distance
    WideContact contact;
    WideMask crowded; // more than one direction pushed, so one push may not do
} FacetSearch;

// A point seen from a triangle: its height, and the weights of corners 1 and 2.
typedef struct Footing {
    Wide height, u, v;
} Footing;

WIDE_INLINE Footing footing_on(const ObstacleFacet *facet, int time, Wide3 point) {
    Wide3 arm = wide3_sub(point, wide3_splat(facet->corners[time][0]));
    return (Footing){wide3_dot(arm, wide3_splat(facet->normals[time])),
                     wide3_dot(arm, wide3_splat(facet->duals[time][0])),
                     wide3_dot(arm, wide3_splat(facet->duals[time][1]))};
}

WIDE_INLINE WideMask is_inside(Wide u, Wide v) {
    return wide_greater_equal(wide_min(wide_min(u, v), 1.0F - u - v), wide_splat(-EDGE_OVERLAP));
}

// The shortest way from the triangle's rim to the point.
WIDE_INLINE Wide3 way_from_rim(const Vec3 corners[3], Wide3 point) {
    Wide3 best = WIDE3_ZERO;
    Wide least = wide_splat(INFINITY);
    for (int k = 0; k < 3; k++) {
        Vec3 side = vec3_sub(corners[(k + 1) % 3], corners[k]);
        Wide3 arm = wide3_sub(point, wide3_splat(corners[k]));
        Wide share = wide_clamp(wide3_dot(arm, wide3_splat(side)) * (1 / vec3_length_squared(side)), WIDE_ZERO,
                                wide_splat(1));
        Wide3 way = wide3_sub_scaled(arm, wide3_splat(side), share);
        Wide squared = wide3_dot(way, way);
        best = wide3_select(wide_less(squared, least), way, best);
        least = wide_min(squared, least);
    }
    return best;
}

WIDE_INLINE Wide3 surface_move(const ObstacleFacet *facet, Wide u, Wide v) {
    Vec3 moves[3];
    for (int k = 0; k < 3; k++) moves[k] = vec3_sub(facet->corners[1][k], facet->corners[0][k]);
    Wide3 move = wide3_add_scaled(wide3_splat(moves[0]), wide3_splat(vec3_sub(moves[1], moves[0])),
                                  wide_clamp(u, WIDE_ZERO, wide_splat(1)));
    return wide3_add_scaled(move, wide3_splat(vec3_sub(moves[2], moves[0])),
                            wide_clamp(v, WIDE_ZERO, wide_splat(1)));
}

WIDE_INLINE void try_facet(FacetSearch *search, const ObstacleFacet *facet, WideMask lanes) {
    const float same_direction = 0.9999F;
    Footing before = footing_on(facet, 0, search->before), now = footing_on(facet, 1, search->now);
    WideMask behind = wide_less(before.height, wide_splat(-FRONT_BIAS));
    Wide height = wide_negate_where(behind, now.height), thickness = wide_splat(search->thickness);
    lanes &= wide_less(height, thickness);
    if (!wide_any(lanes)) return;
    Wide start = wide_abs(before.height), time = start / wide_max(start - height, wide_splat(CLOTH_TINY));
    WideMask crossed =
        lanes & wide_less(height, WIDE_ZERO) &
        is_inside(wide_fma(now.u - before.u, time, before.u), wide_fma(now.v - before.v, time, before.v));
    Wide3 normal = wide3_scale(wide3_splat(facet->normals[1]), wide_negate_where(behind, wide_splat(1)));
    WideMask over = crossed | (is_inside(now.u, now.v) & wide_greater_equal(height, WIDE_ZERO));
    if (wide_any(lanes & ~over)) {
        Wide3 way = way_from_rim(facet->corners[1], search->now);
        Wide distance = wide_sqrt(wide3_dot(way, way) + CLOTH_TINY);
        normal = wide3_select(over, normal, wide3_scale(way, 1.0F / distance));
        height = wide_select(over, height, distance);
        lanes &= wide_less(height, thickness);
        if (!wide_any(lanes)) return;
    }
    WideContact *contact = &search->contact;
    Wide rank = wide_select(crossed, time - 2.0F, height);
    WideMask better = lanes & wide_less(rank, search->rank);
    search->crowded |= crossed | (lanes & contact->hit &
                                  wide_less(wide3_dot(normal, contact->normal), wide_splat(same_direction)));
    search->rank = wide_select(better, rank, search->rank);
    contact->hit |= better;
    contact->normal = wide3_select(better, normal, contact->normal);
    contact->depth = wide_select(better, thickness - height, contact->depth);
    Wide3 travel = wide3_sub(wide3_sub(search->now, search->before), surface_move(facet, now.u, now.v));
    contact->travel = wide3_select(better, travel, contact->travel);
}

static FacetSearch search_block(const TileWork *work, size_t first, WideMask lanes, float thickness) {
    const ClothSheet *sheet = work->sheet;
    FacetSearch search = {.before = points_load(sheet->starts, first),
                          .now = points_load(sheet->position, first),
                          .thickness = thickness,
                          .rank = wide_splat(INFINITY)};
    Wide3 margin = wide3_splat(vec3_splat(thickness));
    Wide3 low = wide3_sub(wide3_min(search.before, search.now), margin),
          high = wide3_add(wide3_max(search.before, search.now), margin);
    const ObstacleFacet *facets = work->obstacles.facets.items;
    for (const ObstacleFacet *facet = facets; facet < facets + work->obstacles.facets.count; facet++) {
        WideMask near = lanes & wide_bounds_overlap(low, high, facet->bounds);
        if (wide_any(near)) try_facet(&search, facet, near);
    }
    return search;
}

// The first push of a patch is made with the facets around its way; as that may lead to others, they are found
// again for each further one.
float WIDE(facets_collide)(TileWork *work, const Obstacle *obstacle, const MeshPatch *patch) {
    const ClothSheet *sheet = work->sheet;
    float thickness = float_max(sheet->source->thickness, CLOTH_LEAST_CLEARANCE);
    WideMask lanes[PATCH_BLOCKS];
    for (size_t i = 0; i < patch->count; i++)
        lanes[i] = wide_greater(wide_load(sheet->inverse_masses + patch_particle(patch, i)), WIDE_ZERO);
    Wide deepest = WIDE_ZERO;
    for (int push = 0; push <= MOST_PUSHES; push++) {
        Bounds box = BOUNDS_EMPTY;
        bool deep = false;
        for (size_t i = 0; i < patch->count; i++) {
            if (!wide_any(lanes[i])) continue;
            size_t first = patch_particle(patch, i);
            FacetSearch search = search_block(work, first, lanes[i], thickness);
            WideMask crossed = wide_less(search.rank, WIDE_ZERO);
            lanes[i] = search.crowded;
            if (!wide_any(search.contact.hit)) continue;
            if (push == MOST_PUSHES) {
                // What still crosses a face is wedged, and stays with the surface.
                points_store(sheet->position, first,
                             wide3_sub(search.now, wide3_keep(crossed, search.contact.travel)));
                continue;
            }
            Wide3 shift = wide3_sub(points_load(sheet->previous, first), search.before);
            search.contact.travel = wide3_sub(search.contact.travel, shift);
            contact_respond(work, first, search.contact);
            deepest = wide_max(deepest, search.contact.depth);
            Wide3 now = points_load(sheet->position, first);
            box = bounds_join(
                box, wide_bounds(lanes[i], wide3_min(now, search.before), wide3_max(now, search.before)));
            deep |= wide_any(crossed);
        }
        if (!(box.low.x <= box.high.x)) break;
        if (deep)
            work->out_of_memory |=
                !obstacles_find_facets(&work->obstacles, sheet, obstacle, bounds_grow(box, thickness));
    }
    return wide_largest(deepest);
}

void WIDE(facets_add_crossing)(const TileWork *work, size_t first, WideMask *lanes) {
    *lanes |= wide_less(search_block(work, first, ~*lanes, CLOTH_LEAST_CLEARANCE).rank, WIDE_ZERO);
}
