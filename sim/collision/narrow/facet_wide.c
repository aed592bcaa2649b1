// One convex shape against one triangle, where the triangle's edges or the depth of the overlap matter.
#include "sim/collision/distance.h"
#include "sim/collision/narrow/edges.h"
#include "sim/collision/narrow/visit.h"

// Beyond this many faces, the general search is quicker than trying each.
enum { MOST_FACES = 256 };

// The best way to part the shape from the triangle.
typedef struct Parting {
    Vec3 up;
    float gap;
    bool has_witness;
    Vec3 witness; // the shape's nearest point
} Parting;

// The directions along which a shape may slide past a triangle: its normal, the shape's axes, and those that
// are square to the travel and to an edge or nearest to `up`.
static bool slides_past(const SurfaceVisit *visit, const SurfaceFacet *facet, Vec3 *up, float gap) {
    Wide3 axes = wide3_splat(facet->normal);
    const Vec3 *corners = facet->corners;
    const Mat3 *rotation = &visit->body.rotation;
    for (int k = 0; k < 3; k++)
        wide3_set_lane(&axes, k, vec3_cross(vec3_sub(corners[(k + 1) % 3], corners[k]), visit->travel));
    wide3_set_lane(&axes, 3, vec3_cross(vec3_cross(visit->travel, *up), visit->travel));
    wide3_set_lane(&axes, 4, rotation->x);
    wide3_set_lane(&axes, 5, rotation->y);
    wide3_set_lane(&axes, 6, rotation->z);
    axes = wide3_unit_or_zero(axes);
    WideMask backwards = wide_less(wide3_dot(axes, wide3_splat(visit->center)), corners_highest(corners, axes));
    axes = wide3_select(backwards, wide3_negate(axes), axes);
    return visit_passes_by(visit, axes, solid_lowest(&visit->body, axes) - corners_highest(corners, axes), up,
                           gap);
}

void WIDE(facet_collide_round)(SurfaceVisit *visit, const FacetBlock *block, int lane, int edge, const Vec3 *up,
                               const ManifoldPoint *nearest) {
    const Geometry *geometry = visit->body.geometry;
    uint32_t triangle = (uint32_t)block->indices[lane];
    if (shape_pair_is_blocked(visit->shapes->pair, -vec3_dot(visit->travel, *up), nearest->separation,
                              visit->slop)) {
        SurfaceFacet facet;
        facet_from_lane(&facet, block, lane);
        Vec3 turned = *up;
        if (slides_past(visit, &facet, &turned, nearest->separation)) return;
        Vec3 position = vec3_add_scaled(nearest->position, vec3_sub(*up, turned), geometry->radius);
        visit_add(visit, triangle, turned, (ManifoldPoint){position, nearest->separation});
        if (!vec3_is_zero(vec3_sub(*up, turned))) return;
    } else {
        visit_add(visit, triangle, *up, *nearest);
    }
    if (geometry->half_length == 0) return;
    Vec3 core[2] = {solid_end(&visit->body, -1), solid_end(&visit->body, 1)}, down = vec3_negate(*up);
    Vec3 ends[2] = {wide3_lane(block->corners[edge], lane), wide3_lane(block->corners[(edge + 1) % 3], lane)};
    visit->scratch->points.count = 0;
    WIDE(feature_add_parallel)
    (visit->scratch, core, geometry->radius, ends, 0, &down, visit_margin(visit, *up));
    visit_add_points(visit, triangle, *up, -INFINITY);
}

static void part_by_search(const SurfaceVisit *visit, const SurfaceFacet *facet, Parting *best) {
    ConvexShape body = distance_shape(visit->body.geometry, (DVec3){0}, visit->turn);
    ConvexShape triangle = distance_triangle(dvec3_from(facet->corners[0]), dvec3_from(facet->corners[1]),
                                             dvec3_from(facet->corners[2]));
    Separation found = distance_within(body, triangle, (double)visit->margin);
    *best = (Parting){vec3_negate(vec3_from(found.normal)), (float)found.distance, true, vec3_from(found.on_a)};
}

// `corners` are in the hull's frame, as is the direction that this gives.
static void part_by_faces(const Hull *hull, const Vec3 corners[3], Parting *best) {
    Largest largest = largest_start();
    for (uint32_t i = 0; i < geometry_blocks(hull->face_count); i++) {
        const Wide4 *planes = &hull->face_blocks[i];
        largest_offer(&largest, -corners_highest(corners, wide3_negate(wide3_from4(*planes))) - planes->w, i);
    }
    Extreme face = largest_result(&largest, hull->face_count);
    *best = (Parting){.up = vec3_negate(hull->faces[face.index].normal), .gap = face.value};
}

static void part_by_edge(const Hull *hull, Vec3 start, Vec3 end, Vec3 outward, float least, Parting *best) {
    Segments line = segments_splat(start, end);
    Largest largest = largest_start();
    Wide3 normals = WIDE3_ZERO;
    for (uint32_t i = 0; i < geometry_blocks(hull->edge_count); i++) {
        Crossings crossings = edges_cross_line(&hull->edge_blocks[i], line);
        WideMask found =
            crossings.found & wide_less_equal(wide3_dot(crossings.normal, wide3_splat(outward)), WIDE_ZERO);
        Wide gaps = wide_select(found, crossings.gap, wide_splat(-INFINITY));
        normals = wide3_select(wide_greater(gaps, largest.values), crossings.normal, normals);
        largest_offer(&largest, gaps, i);
    }
    if (wide_largest(largest.values) <= least) return;
    Extreme crossing = largest_result(&largest, UINT32_MAX);
    const HullEdge *edge =
        &hull->edges[crossing.index < hull->edge_count ? crossing.index : hull->edge_count - 1];
    EdgeWitness witness = edges_witness(hull->vertices[edge->start], hull->vertices[edge->end], start, end);
    *best = (Parting){vec3_negate(wide3_lane(normals, (int)(crossing.index % LANES))), crossing.value,
                      witness.crossing || crossing.value <= 0, witness.position};
}

static void part_by_axes(const SurfaceVisit *visit, const SurfaceFacet *facet, float plane_gap, uint32_t edges,
                         Parting *best) {
    const Solid *body = &visit->body;
    Vec3 corners[3];
    for (int k = 0; k < 3; k++) corners[k] = mat3_apply_transposed(body->rotation, facet->corners[k]);
    part_by_faces(body->hull, corners, best);
    for (int k = 0; k < 3 && best->gap <= visit->margin; k++) {
        if (!(edges >> k & 1)) continue;
        float least = float_max(best->gap, plane_gap) + (best->has_witness ? 0 : TOLERANCE_SHARE * visit->slop);
        part_by_edge(body->hull, corners[k], corners[(k + 1) % 3],
                     mat3_apply_transposed(body->rotation, facet->outward[k]), least, best);
    }
    best->up = mat3_apply(body->rotation, best->up);
    best->witness = mat3_apply(body->rotation, best->witness);
}

static void touch(SurfaceVisit *visit, const SurfaceFacet *facet, const Parting *parting, float floor) {
    Vec3 up = parting->up;
    float margin = visit_margin(visit, up);
    if (parting->gap > margin ||
        (facet_is_sharp(facet) && slides_past(visit, facet, &up, float_max(parting->gap, floor))))
        return;
    Vec3 down = vec3_negate(up);
    Feature body, triangle;
    WIDE(feature_facing)(&body, &visit->body, &down);
    WIDE(feature_of_triangle)(&triangle, facet->corners, &facet->normal);
    float deepest = WIDE(feature_clip)(visit->scratch, &body, &triangle, &down, margin, visit->slop);
    if (parting->has_witness)
        shape_pair_add_witness(visit->scratch, (ManifoldPoint){parting->witness, parting->gap}, deepest,
                               visit->slop);
    visit_add_points(visit, facet->index, up, floor);
}

void WIDE(facet_collide)(SurfaceVisit *visit, const SurfaceFacet *facet, const Vec3 *up, float gap,
                         uint32_t edges) {
    const Hull *hull = visit->body.hull;
    Parting plane = {.up = *up, .gap = gap}, best;
    // A polyhedron that stays clear of the plane can need no other direction.
    if (hull && gap + float_min(vec3_dot(visit->travel, *up), 0) > -visit->graze) {
        touch(visit, facet, &plane, -INFINITY);
        return;
    }
    if (hull && hull->face_count <= MOST_FACES)
        part_by_axes(visit, facet, gap, edges, &best);
    else
        part_by_search(visit, facet, &best);
    if (best.gap > visit->margin) return;
    if (best.gap <= gap + TOLERANCE_SHARE * visit->slop) {
        plane.has_witness = !hull;
        plane.witness = best.witness;
        touch(visit, facet, &plane, -INFINITY);
    } else if ((visit->sheet.geometry->mesh || vec3_dot(best.up, *up) > -SHEET_LEEWAY) &&
               WIDE(sheet_admits)(&visit->sheet, facet, &best.up)) {
        touch(visit, facet, &best, -INFINITY);
    } else if (best.gap <= 0) {
        touch(visit, facet, &plane, visit_floor(visit, best.gap));
    }
}
