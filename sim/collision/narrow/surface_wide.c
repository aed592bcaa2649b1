// A convex shape against a mesh or heightfield, with eight triangles across the lanes.
// Where the surface is flat or hollow, only the shape's own corners can touch it, and each meets a triangle's
// plane. Only ridges, borders and deep overlaps need more, and inner edges are never asked at all.
#include "sim/collision/cast_surface.h"
#include "sim/collision/narrow/nearby.h"
#include "sim/collision/narrow/segment.h"
#include "sim/collision/narrow/view.h"

// An edge that bends by less than this sine is flat.
#define FLAT_SINE 5e-4F
// A ridge that bends by less than this sine, 20 degrees, is gentle.
#define GENTLE_SINE 0.35F
// A hull with more faces is quicker to search than to try against ridges.
enum { MOST_SKIMMING_FACES = 256 };
// Contacts whose normals are within about 3 degrees share a patch; for a sphere, which would then stand on a
// flat foot, within 1.
#define ALIKE_COSINE 0.9986F
#define SPHERE_ALIKE_COSINE 0.99985F
// At most this share of the margin is taken to be there for the travel.
#define DIRECTED_SHARE 0.8F
// A capsule's shaft keeps its contact with an edge when it leans this far off it, or it would rock.
#define SHAFT_LEEWAY 0.15F
// A shape that is above a plane which leans this much from a triangle's edge is clear of that edge.
#define LEAN 0.3F

void WIDE(visit_start)(SurfaceVisit *visit, ShapePair *shapes) {
    const NarrowPair *pair = shapes->pair;
    Quat back = quat_inverse(pair->orientation_b);
    DVec3 origin = dvec3_scale(pair->offset, -1);
    if (!vec3_is_zero(quat_vector(back))) origin = quat_rotate_far(back, origin);
    WIDE(sheet_start)(&visit->sheet, pair->b, &origin);
    visit->shapes = shapes;
    visit->scratch = shapes->scratch;
    visit->turn = quat_mul(back, pair->orientation_a);
    solid_place(&visit->body, pair->a, visit->turn, vec3_splat(0));
    visit->travel = mat3_apply_transposed(shapes->second.rotation, vec3_negate(pair->motion));
    visit->margin = shapes->margin;
    visit->slop = shapes->slop;
    visit->graze = float_max(shapes->slop, pair->give);
    visit->directed = float_min(vec3_length(visit->travel), DIRECTED_SHARE * visit->margin);
    visit->skims = visit->deep = false;
    visit->side = SIDE_UNKNOWN;
    visit->scratch->contacts.count = 0;
}

// A push on a round side goes through the shape's axis. Points that came with another normal are moved aside to
// where the patch's does, or the shape's roll would seem to press them down.
static void align_with_axis(const Solid *body, Manifold *manifold) {
    Vec3 normal = manifold->normal, across = vec3_cross(body->rotation.y, normal);
    bool ball = body->geometry->half_length == 0;
    if (body->geometry->radius == 0 || (!ball && vec3_length_squared(across) < 1 - END_COSINE * END_COSINE))
        return;
    across = vec3_normalize_or(across, across);
    for (ManifoldPoint *point = manifold->points; point < manifold->points + manifold->count; point++)
        point->position = ball ? vec3_scale(normal, vec3_dot(point->position, normal))
                               : vec3_add_scaled(point->position, across, -vec3_dot(point->position, across));
}

void WIDE(visit_finish)(SurfaceVisit *visit) {
    if (!visit->scratch->contacts.count) return;
    ManifoldArray *manifolds = visit->scratch->manifolds;
    size_t first = manifolds->count;
    const Mat3 *rotation = &visit->shapes->second.rotation;
    Bearing *bearing = &visit->scratch->bearing;
    for (uint32_t i = 0; i < bearing->count; i++)
        bearing->points[i] = mat3_apply_transposed(*rotation, bearing->points[i]);
    patch_add_groups(visit->scratch,
                     visit->body.geometry->kind == GEOMETRY_SPHERE ? SPHERE_ALIKE_COSINE : ALIKE_COSINE,
                     visit->slop);
    for (Manifold *manifold = manifolds->items + first; manifold < manifolds->items + manifolds->count;
         manifold++) {
        align_with_axis(&visit->body, manifold);
        manifold->normal = mat3_apply(*rotation, manifold->normal);
        for (uint32_t i = 0; i < manifold->count; i++)
            manifold->points[i].position = mat3_apply(*rotation, manifold->points[i].position);
    }
}

// Where a point of the shape is over a triangle now, or will be when it reaches its plane. Triangles overlap a
// little at inner edges, so that nothing slips between them, and stop `inset` short of proud ones. Gentle ones
// cover the wedge over a ridge.
WIDE_INLINE WideMask is_over(const SurfaceVisit *visit, const View *view, Wide3 point, Wide gaps, float inset) {
    WideMask now = view->live,
             later = view->live & wide_greater(gaps, WIDE_ZERO) & wide_less(gaps, view->approach);
    Wide overlap = visit->slop - wide_min(gaps, WIDE_ZERO), room[3];
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        Wide wedge =
            wide_fma(wide_max(gaps, WIDE_ZERO), view->bends[k], wide_splat(TOLERANCE_SHARE * visit->slop));
        room[k] = wide_select(view->proud[k], wide_select(view->gentle, wedge, wide_splat(-inset)), overlap) -
                  view_beyond_edge(view, k, point);
        now &= wide_greater_equal(room[k], WIDE_ZERO);
    }
    if (!wide_any(later)) return now;
        // It lands after gaps / approach of the travel.
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++)
        later &= wide_less_equal(wide3_dot(view->block.outward[k], wide3_splat(visit->travel)) * gaps,
                                 room[k] * view->approach);
    return now | later;
}

WIDE_INLINE void add_lanes(SurfaceVisit *visit, const View *view, WideMask mask, Wide3 positions, Wide gaps) {
    FOR_EACH_LANE(lane, mask)
    visit_add(visit, (uint32_t)view->block.indices[lane], wide3_lane(view->up, lane),
              (ManifoldPoint){wide3_lane(positions, lane), gaps[lane]});
}

// A corner that is deep under a triangle may have come in from the side, so it is left to the full test.
WIDE_INLINE void offer_corners(SurfaceVisit *visit, const View *view, WideMask mask, const Wide3 *corners) {
    Wide gaps = wide3_dot(view->up, *corners) - view->level;
    mask &= wide_less_equal(gaps, view->margin);
    WideMask deep = wide_less(gaps, wide_splat(view->sunk ? -INFINITY : -DEEP_SLOPS * visit->slop));
    mask &= ~deep | view->gentle;
    if (!wide_any(mask)) return;
    mask &= is_over(visit, view, *corners, gaps, view->sunk ? 0 : visit->graze);
    if (!wide_any(mask)) return;
    visit->deep |= wide_any(mask & deep);
    add_lanes(visit, view, mask, *corners, gaps);
}

static void offer_hull(SurfaceVisit *visit, const View *view) {
    const Hull *hull = visit->body.hull;
    WideMat3 rotation = wide_mat3_splat(visit->body.rotation);
    Wide3 up = wide_mat3_apply_transposed(rotation, view->up);
    Wide highest = wide_select(view->live, view->margin, wide_splat(-INFINITY));
    for (uint32_t from = 0; from < hull->vertex_count; from += 32) {
        uint32_t low = 0, count = hull->vertex_count - from < 32 ? hull->vertex_count - from : 32;
        for (uint32_t i = 0; i < count; i++) {
            Wide height = wide3_dot(up, wide3_splat(hull->vertices[from + i])) - view->level;
            low |= (uint32_t)wide_any(wide_less_equal(height, highest)) << i;
        }
        for (; low; low &= low - 1) {
            Wide3 corner =
                wide_mat3_apply(rotation, wide3_splat(hull->vertices[from + (uint32_t)__builtin_ctz(low)]));
            offer_corners(visit, view, view->live, &corner);
        }
    }
}

// Each rim's lowest point; and for an end that faces the triangle, fixed points round its rim.
static void offer_cylinder(SurfaceVisit *visit, const View *view) {
    const Geometry *geometry = visit->body.geometry;
    Wide3 axis = wide3_splat(visit->body.rotation.y);
    Wide cosine = wide3_dot(axis, view->up);
    Wide3 down = wide3_cross(wide3_cross(view->up, axis), axis),
          rim = wide3_scale(wide3_unit_or_zero(down), wide_splat(geometry->radius));
    WideMask leans = wide_greater(wide3_length(down) * geometry->radius, wide_splat(visit->slop / 2));
    for (int end = -1; end <= 1; end += 2) {
        Vec3 center = solid_end(&visit->body, (float)end);
        Wide3 lowest = wide3_add(wide3_splat(center), rim);
        offer_corners(visit, view, view->live & leans, &lowest);
        WideMask faces = view->live & wide_less(cosine * (float)end, wide_splat(-END_COSINE));
        for (uint32_t i = 0; i < RIM_CORNERS && wide_any(faces); i++) {
            Wide3 corner = wide3_splat(vec3_add_scaled(
                center, mat3_apply(visit->body.rotation, WIDE(feature_rim_corner)(i)), geometry->radius));
            offer_corners(visit, view, faces, &corner);
        }
    }
}

// Whether the shape is within the margin of the triangles' planes, somewhere on the `side` of an edge (1 for
// outside, -1 for inside) or within the margin of it.
WIDE_INLINE WideMask reaches_side(const SurfaceVisit *visit, const View *view, int k, float side) {
    Wide lean = wide_splat(side * LEAN);
    Wide height = solid_lowest(&visit->body, wide3_sub_scaled(view->up, view->block.outward[k], lean)) -
                  wide_fnma(view->limits[k], lean, view->level);
    return wide_less_equal(height, view->margin + LEAN * float_max(visit->margin, visit->slop));
}

static void offer_whole_triangles(SurfaceVisit *visit, const View *view) {
    WideMask live = view->live & ~view->gentle;
    if (!wide_any(live)) return;
    WideMask deep = live & wide_less(view->gap, wide_splat(-DEEP_SLOPS * visit->slop));
    WideInt edges = deep & 7;
    for (int k = 0; k < 3; k++) {
        WideMask proud = view->proud[k] & live & ~deep;
        if (wide_any(proud)) edges |= proud & reaches_side(visit, view, k, 1) & wide_int_splat(1 << k);
    }
    WideMask chosen = ~wide_int_equal(edges, wide_int_splat(0));
    for (int k = 0; k < 3 && wide_any(chosen); k++) chosen &= reaches_side(visit, view, k, -1);
    FOR_EACH_LANE(lane, chosen) {
        SurfaceFacet facet;
        Vec3 up = wide3_lane(view->up, lane);
        facet_from_lane(&facet, &view->block, lane);
        WIDE(facet_collide)(visit, &facet, &up, view->gap[lane], (uint32_t)edges[lane]);
    }
}

WIDE_INLINE void offer_round_end(SurfaceVisit *visit, const View *view, Vec3 end) {
    float radius = visit->body.geometry->radius;
    Wide3 core = wide3_splat(end), entry = core;
    Wide rise = wide3_dot(view->up, core), heights = rise - view->level, gaps = heights - radius;
    WideMask near = view->live & wide_less_equal(gaps, view->margin), under = wide_less(heights, WIDE_ZERO);
    if (!wide_any(near)) return;
    // An end that is through the plane belongs to the triangle that the core has pierced.
    if (!view->sunk && wide_any(under & near))
        entry = wide3_select(under, wide3_scale(core, view->level / rise), core);
    WideMask over =
        is_over(visit, view, entry, view->sunk ? wide_min(heights, WIDE_ZERO) : wide_max(gaps, WIDE_ZERO), 0);
    add_lanes(visit, view, near & over, wide3_sub_scaled(core, view->up, wide_splat(radius)), gaps);
}

static void offer_round_edge(SurfaceVisit *visit, const View *view, int k) {
    const FacetBlock *block = &view->block;
    float radius = visit->body.geometry->radius;
    SegmentPoints nearest =
        segments_nearest(segments_splat(solid_end(&visit->body, -1), solid_end(&visit->body, 1)),
                         segments_between(block->corners[k], block->corners[(k + 1) % 3]));
    Wide distance = wide_sqrt(nearest.squared), gaps = distance - radius, s = nearest.along_first,
         t = nearest.along_second;
    Wide3 up = wide3_scale(nearest.gap, -wide_inverse_or_zero(distance));
    Wide leeway = wide_select(wide_greater(s * (1.0F - s), WIDE_ZERO) &
                                  wide_int_splat(visit->body.geometry->half_length > 0 ? -1 : 0),
                              wide_splat(SHAFT_LEEWAY), wide_splat(FLAT_SINE));
    WideMask on_edge = wide_greater(t * (1.0F - t), WIDE_ZERO);
    WideMask clears_wing =
        wide_less_equal(wide3_dot(up, block->wings[k]), leeway * wide3_length(block->wings[k]));
    WideMask found = view->live & view->proud[k] & wide_less_equal(gaps, wide_splat(visit->margin)) &
                     wide_greater(distance, wide_splat(radius * 1e-4F)) &
                     (~on_edge | (clears_wing & wide_greater_equal(wide3_dot(up, block->outward[k]), -leeway)));
    FOR_EACH_LANE(lane, found) {
        Vec3 direction = wide3_lane(up, lane);
        ManifoldPoint point = {vec3_add_scaled(wide3_lane(nearest.on_first, lane), direction, -radius),
                               gaps[lane]};
        int corner = t[lane] > 0 ? (k + 1) % 3 : k;
        if (point.separation <= visit_margin(visit, direction) &&
            (on_edge[lane] ||
             WIDE(sheet_is_peak)(&visit->sheet, (uint32_t)block->indices[lane], corner, &direction)))
            WIDE(facet_collide_round)(visit, block, lane, k, &direction, &point);
    }
}

// No point of the core is nearer to an edge's line than its least height and its least way to the side make it.
static void offer_round(SurfaceVisit *visit, const View *view) {
    const Geometry *geometry = visit->body.geometry;
    offer_round_end(visit, view, solid_end(&visit->body, -1));
    if (geometry->half_length > 0) offer_round_end(visit, view, solid_end(&visit->body, 1));
    if (view->sunk) return;
    Wide3 half = wide3_splat(solid_end(&visit->body, 1));
    Wide height = wide_max(view->gap + geometry->radius, WIDE_ZERO),
         reach = wide_splat(geometry->radius + visit->margin);
    Wide room = wide_fnma(height, height, reach * reach);
    for (int k = 0; k < 3; k++) {
        Wide aside = wide_abs(view->limits[k]) - wide_abs(wide3_dot(view->block.outward[k], half));
        if (wide_any(view->live & view->proud[k] & wide_less_equal(aside * wide_abs(aside), room)))
            offer_round_edge(visit, view, k);
    }
}

// Only what is inside a closed mesh can meet the back of a face. A shape that slides off its top would else
// trip on the back of its side. A centre that is outside is over the face beyond some ridge.
static void drop_backs(SurfaceVisit *visit, View *view, WideMask backs) {
    const FacetBlock *block = &view->block;
    Wide3 center = wide3_splat(visit->center);
    Wide height = wide3_dot(block->normal, wide3_sub(center, block->corners[0]));
    WideMask beyond = {0};
    for (int k = 0; k < 3; k++) {
        Wide rise = wide3_dot(block->wings[k], block->normal),
             run = wide3_dot(block->wings[k], block->outward[k]);
        beyond |=
            wide_less(rise, WIDE_ZERO) & wide_greater(run * height, rise * view_beyond_edge(view, k, center));
    }
    if (visit->side == SIDE_UNKNOWN && wide_any(beyond & backs))
        visit->side = cast_mesh_contains(visit->sheet.geometry,
                                         dvec3_offset(visit->sheet.origin, visit->center), WIDE_ISA)
                          ? SIDE_INSIDE
                          : SIDE_OUTSIDE;
    if (visit->side == SIDE_OUTSIDE) view->live &= ~(beyond & backs);
}

static void study_edges(SurfaceVisit *visit, View *view) {
    WIDE(sheet_load_edges)(&visit->sheet, &view->block);
    // A shape behind a face of a closed mesh is most likely outside it, beyond an edge that looks hollow.
    const Mesh *mesh = visit->sheet.geometry->mesh;
    WideMask inner = mesh && mesh->closed ? wide_less(wide3_dot(view->up, view->block.normal), WIDE_ZERO)
                                          : wide_int_splat(0);
    view->gentle = view->live & ~inner & wide_int_splat(-visit->skims);
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        Wide3 wing = view->block.wings[k];
        Wide rise = wide3_dot(wing, view->up), run = wide3_dot(wing, view->block.outward[k]);
        rise = wide_select(inner, -wide_abs(rise), rise);
        view->limits[k] = wide3_dot(view->block.outward[k], view->block.corners[k]);
        view->proud[k] =
            wide_less_equal(rise * wide_abs(rise), wide3_dot(wing, wing) * (-FLAT_SINE * FLAT_SINE));
        // The tangent is near enough to the sine, and no less.
        view->bends[k] = -rise / run;
        view->gentle &= ~view->proud[k] | (wide_greater(run, WIDE_ZERO) & wide_less(-rise, GENTLE_SINE * run));
    }
    if (wide_any(inner & view->live)) drop_backs(visit, view, inner & view->live);
}

// How far under the surface a centre may be and still be pushed out. A closed mesh may also be a room.
static float sinking_limit(const SurfaceVisit *visit) {
    const Geometry *sheet = visit->sheet.geometry, *body = visit->body.geometry;
    return sheet->heightfield ? body->reach : sheet->mesh->closed ? body->thickness / 2 : 0;
}

// The normal of the nearest triangle that is straight over or under the centre, if the centre is behind it.
static Vec3 find_way_out(const SurfaceVisit *visit, uint32_t count) {
    float nearest = sinking_limit(visit);
    Vec3 way_out = {0};
    Wide3 center = wide3_splat(visit->center);
    for (uint32_t from = 0; from < count; from += LANES) {
        FacetBlock block;
        WIDE(sheet_load)(&visit->sheet, visit->scratch, from, count, &block);
        Wide3 sight = visit->sheet.geometry->mesh ? block.normal : wide3_splat((Vec3){0, 1, 0});
        WideMask over = block.used;
        for (int k = 0; k < 3; k++) {
            Wide3 side = wide3_sub(block.corners[(k + 1) % 3], block.corners[k]);
            Wide inside = wide3_dot(wide3_cross(side, wide3_sub(center, block.corners[k])), sight);
            over &= wide_greater_equal(inside, wide3_dot(side, side) * -1e-5F);
        }
        Wide heights = wide3_dot(block.normal, wide3_sub(center, block.corners[0]));
        FOR_EACH_LANE(lane, over) {
            if (fabsf(heights[lane]) >= nearest) continue;
            nearest = fabsf(heights[lane]);
            way_out = heights[lane] < 0 ? wide3_lane(block.normal, lane) : vec3_splat(0);
        }
    }
    return way_out;
}

// Turns each triangle to the shape's side, or leaves it out. Returns whether the centre may have sunk.
WIDE_INLINE bool face_shape(const SurfaceVisit *visit, View *view, Vec3 way_out) {
    const FacetBlock *block = &view->block;
    Wide heights = wide3_dot(block->normal, wide3_sub(wide3_splat(visit->center), block->corners[0]));
    WideMask behind = wide_less(heights, WIDE_ZERO);
    view->up = block->normal;
    view->live = block->used & ~behind;
    if (view->sunk) {
        view->live |=
            block->used & wide_greater(wide3_dot(block->normal, wide3_splat(way_out)), wide_splat(END_COSINE));
    } else if (visit->sheet.geometry->mesh) {
        view->up = wide3_select(behind, wide3_negate(block->normal), block->normal);
        view->live = block->used;
    }
    view->level = wide3_dot(view->up, block->corners[0]);
    view->approach = -wide3_dot(view->up, wide3_splat(visit->travel));
    view->margin = view_margin(visit, view->approach);
    view->gap = solid_lowest(&visit->body, view->up) - view->level;
    float least_depth = visit->shapes->pair->least_depth;
    view->live &= wide_less_equal(view->gap, least_depth > 0 ? wide_splat(-least_depth) : view->margin);
    return wide_any(block->used & behind & wide_greater(heights, wide_splat(-sinking_limit(visit))));
}

// `way_out` is zero unless the centre has sunk. Returns whether it may have.
static bool visit_triangles(SurfaceVisit *visit, uint32_t count, Vec3 way_out) {
    View view;
    bool doubt = false;
    view.sunk = !vec3_is_zero(way_out);
    Ridges ridges;
    if (visit->skims) WIDE(ridges_start)(&ridges, visit);
    for (uint32_t from = 0; from < count; from += LANES) {
        WIDE(sheet_load)(&visit->sheet, visit->scratch, from, count, &view.block);
        doubt |= face_shape(visit, &view, way_out);
        if (!wide_any(view.live)) continue;
        study_edges(visit, &view);
        if (geometry_is_round(visit->body.geometry)) {
            offer_round(visit, &view);
            continue;
        }
        (visit->body.hull ? offer_hull : offer_cylinder)(visit, &view);
        if (wide_any(view.gentle & (view.proud[0] | view.proud[1] | view.proud[2])))
            WIDE(ridges_add)(&ridges, visit, &view);
        offer_whole_triangles(visit, &view);
    }
    if (visit->skims) WIDE(ridges_finish)(&ridges, visit);
    return doubt;
}

void WIDE(collide_surface)(ShapePair *shapes) {
    SurfaceVisit visit;
    WIDE(visit_start)(&visit, shapes);
    solid_need_hull(&visit.body, &visit.scratch->boxes[0]);
    visit.center =
        visit.body.geometry->hull ? mat3_apply(visit.body.rotation, visit.body.hull->center) : vec3_splat(0);
    uint32_t count = WIDE(nearby_gather)(&visit);
    shapes->clearance = visit.margin - visit.directed;
    if (!count) return;
    visit.skims = visit.body.hull && visit.body.hull->face_count <= MOST_SKIMMING_FACES;
    Vec3 way_out = visit_triangles(&visit, count, vec3_splat(0)) ? find_way_out(&visit, count) : vec3_splat(0);
    if (visit.deep || !vec3_is_zero(way_out)) {
        visit.scratch->contacts.count = 0;
        visit.skims = false;
        visit_triangles(&visit, vec3_is_zero(way_out) ? count : WIDE(nearby_gather_all)(&visit), way_out);
    }
    if (visit.scratch->contacts.count) shapes->clearance = 0;
    WIDE(visit_finish)(&visit);
}
