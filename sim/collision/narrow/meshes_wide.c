// A concave mesh against a mesh or heightfield, triangle against triangle. Of the axes that part two
// triangles, it takes the best that both surfaces admit, so the inner edges of neither cause bumps.
#include "sim/collision/narrow/edges.h"
#include "sim/collision/narrow/visit.h"

// A triangle of the body is backed by a point this share of its reach inside it, so that one that has gone
// right through the other surface is still pushed back.
#define BACKING_SHARE 0.1F

// The axes' lanes: the sheet's two sides, the body's face, the edges' outward directions, and their pairs.
enum {
    AXIS_FRONT,
    AXIS_BACK,
    AXIS_BODY,
    AXIS_SHEET_EDGES,
    AXIS_BODY_EDGES = 6,
    AXIS_CROSSINGS = 9,
    AXIS_BLOCKS = 3
};

// A triangle of the body.
typedef struct BodyTriangle {
    const SurfaceFrame *sheet; // the body in its own frame
    SurfaceFacet own;          // likewise
    Vec3 corners[3], normal, backing;
} BodyTriangle;

typedef struct Axes {
    Wide3 ups[AXIS_BLOCKS];
    Wide gaps[AXIS_BLOCKS];
} Axes;

static float backing_depth(const Geometry *body) {
    return float_min(body->thickness, BACKING_SHARE * body->reach);
}

WIDE_INLINE Wide piece_lowest(const BodyTriangle *piece, Wide3 ups) {
    return wide_min(-corners_highest(piece->corners, wide3_negate(ups)),
                    wide3_dot(ups, wide3_splat(piece->backing)));
}

static Vec3 edge_of(const Vec3 corners[3], int k) { return vec3_sub(corners[(k + 1) % 3], corners[k]); }

static void set_axis(Axes *axes, int index, Vec3 up) {
    wide3_set_lane(&axes->ups[index / LANES], index % LANES, up);
}

static void measure_axes(Axes *axes, const SurfaceVisit *visit, const BodyTriangle *piece,
                         const SurfaceFacet *facet) {
    *axes = (Axes){0};
    set_axis(axes, AXIS_FRONT, facet->normal);
    if (visit->sheet.geometry->mesh) set_axis(axes, AXIS_BACK, vec3_negate(facet->normal));
    set_axis(axes, AXIS_BODY, vec3_negate(piece->normal));
    for (int k = 0; k < 3; k++) {
        Vec3 edge = vec3_normalize_or(edge_of(facet->corners, k), vec3_splat(0));
        set_axis(axes, AXIS_SHEET_EDGES + k, facet->outward[k]);
        set_axis(axes, AXIS_BODY_EDGES + k, vec3_cross(piece->normal, edge_of(piece->corners, k)));
        for (int own = 0; own < 3; own++) {
            Vec3 other = edge_of(piece->corners, own), up = vec3_cross(edge, other);
            if (vec3_length_squared(up) < 1e-6F * vec3_length_squared(other)) continue;
            set_axis(axes, AXIS_CROSSINGS + 3 * k + own,
                     vec3_dot(up, facet->outward[k]) < 0 ? vec3_negate(up) : up);
        }
    }
    for (int i = 0; i < AXIS_BLOCKS; i++) {
        Wide3 ups = axes->ups[i] = wide3_unit_or_zero(axes->ups[i]);
        axes->gaps[i] =
            wide_select(wide_greater(wide3_dot(ups, ups), WIDE_ZERO),
                        piece_lowest(piece, ups) - corners_highest(facet->corners, ups), wide_splat(-INFINITY));
    }
}

// A face may push any triangle that faces it; otherwise each surface must stand proud that way.
static bool both_admit(const SurfaceVisit *visit, const BodyTriangle *piece, const SurfaceFacet *facet,
                       uint32_t axis, Vec3 up) {
    Vec3 down = mat3_apply_transposed(visit->body.rotation, vec3_negate(up));
    float own_facing = -vec3_dot(piece->normal, up), facing = vec3_dot(facet->normal, up);
    if (axis <= AXIS_BACK)
        return own_facing > END_COSINE ||
               (own_facing > -END_COSINE && WIDE(sheet_admits)(piece->sheet, &piece->own, &down));
    if (axis == AXIS_BODY && facing > END_COSINE) return true;
    return own_facing > -END_COSINE && (visit->sheet.geometry->mesh || facing > -SHEET_LEEWAY) &&
           WIDE(sheet_admits)(&visit->sheet, facet, &up) &&
           (axis == AXIS_BODY || WIDE(sheet_admits)(piece->sheet, &piece->own, &down));
}

static void touch(SurfaceVisit *visit, const BodyTriangle *piece, const SurfaceFacet *facet, const Axes *axes,
                  uint32_t axis) {
    Vec3 up = wide3_lane(axes->ups[axis / LANES], (int)(axis % LANES));
    float gap = axes->gaps[axis / LANES][axis % LANES], margin = visit_margin(visit, up);
    if (gap > margin) return;
    if (facet_is_sharp(facet) && facet_is_sharp(&piece->own))
        for (int i = 0; i < AXIS_BLOCKS; i++)
            if (visit_passes_by(visit, axes->ups[i], axes->gaps[i], &up, gap)) return;
    Vec3 down = vec3_negate(up);
    Feature own, other;
    WIDE(feature_of_triangle)(&own, piece->corners, &piece->normal);
    WIDE(feature_of_triangle)(&other, facet->corners, &facet->normal);
    float deepest = WIDE(feature_clip)(visit->scratch, &own, &other, &down, margin, visit->slop);
    if (axis >= AXIS_CROSSINGS) {
        uint32_t k = (axis - AXIS_CROSSINGS) / 3, i = (axis - AXIS_CROSSINGS) % 3;
        EdgeWitness witness = edges_witness(piece->corners[i], piece->corners[(i + 1) % 3], facet->corners[k],
                                            facet->corners[(k + 1) % 3]);
        ManifoldPoint point = {witness.position, vec3_dot(witness.gap, down)};
        if (witness.crossing && point.separation <= margin)
            shape_pair_add_witness(visit->scratch, point, deepest, visit->slop);
    }
    visit_add_points(visit, facet->index, up, -INFINITY);
}

static void collide_triangles(SurfaceVisit *visit, const BodyTriangle *piece, const SurfaceFacet *facet) {
    Axes axes;
    measure_axes(&axes, visit, piece, facet);
    Wide scores[AXIS_BLOCKS] = {axes.gaps[0], axes.gaps[1], axes.gaps[2]};
    float widest = wide_largest(wide_max(wide_max(scores[0], scores[1]), scores[2]));
    if (widest > visit->margin) return;
    // A face wins a near tie, and the sheet's wins over the body's.
    scores[0] += (Wide){2, 2, 1} * (TOLERANCE_SHARE * visit->slop);
    for (;;) {
        Largest largest = largest_start();
        for (uint32_t i = 0; i < AXIS_BLOCKS; i++) largest_offer(&largest, scores[i], i);
        Extreme best = largest_result(&largest, AXIS_BLOCKS * LANES);
        if (!(best.value >= visit_floor(visit, widest))) return;
        uint32_t block = best.index / LANES, lane = best.index % LANES;
        if (both_admit(visit, piece, facet, best.index, wide3_lane(axes.ups[block], (int)lane))) {
            touch(visit, piece, facet, &axes, best.index);
            return;
        }
        scores[block][lane] = -INFINITY;
    }
}

static void collide_piece(SurfaceVisit *visit, const BodyTriangle *piece) {
    Bounds box = {piece->backing, piece->backing};
    for (int k = 0; k < 3; k++) box = bounds_include(box, piece->corners[k]);
    box = bounds_grow(box, visit->margin);
    uint32_t count = WIDE(sheet_gather)(&visit->sheet, visit->scratch, &box, NULL);
    Wide3 outwards = wide3_splat(piece->normal);
    for (uint32_t from = 0; from < count; from += LANES) {
        FacetBlock block;
        WIDE(sheet_load)(&visit->sheet, visit->scratch, from, count, &block);
        Wide above = piece_lowest(piece, block.normal) - wide3_dot(block.normal, block.corners[0]);
        Wide ahead =
            wide_min(wide_min(wide3_dot(outwards, block.corners[0]), wide3_dot(outwards, block.corners[1])),
                     wide3_dot(outwards, block.corners[2]));
        WideMask near =
            block.used & wide_less_equal(wide_max(above, ahead - vec3_dot(piece->normal, piece->corners[0])),
                                         wide_splat(visit->margin));
        if (wide_any(near)) WIDE(sheet_load_edges)(&visit->sheet, &block);
        FOR_EACH_LANE(lane, near) {
            SurfaceFacet facet;
            facet_from_lane(&facet, &block, lane);
            collide_triangles(visit, piece, &facet);
        }
    }
}

static void collide_leaf(SurfaceVisit *visit, const SurfaceFrame *own, const BoxNode *leaf) {
    FacetBlock block;
    for (uint32_t lane = 0; lane < LANES; lane++)
        block.indices[lane] = (int32_t)leaf->children[lane < leaf->count ? lane : 0];
    WIDE(sheet_load_mesh)(own, &block);
    WIDE(sheet_load_edges)(own, &block);
    for (uint32_t lane = 0; lane < leaf->count; lane++) {
        BodyTriangle piece = {.sheet = own};
        facet_from_lane(&piece.own, &block, (int)lane);
        piece.normal = mat3_apply(visit->body.rotation, piece.own.normal);
        piece.backing = vec3_scale(piece.normal, -backing_depth(own->geometry));
        for (int k = 0; k < 3; k++) {
            piece.corners[k] = mat3_apply(visit->body.rotation, piece.own.corners[k]);
            piece.backing = vec3_add_scaled(piece.backing, piece.corners[k], 1.0F / 3);
        }
        collide_piece(visit, &piece);
    }
}

static bool is_near_sheet(SurfaceVisit *visit, Bounds own) {
    Geometry shell = geometry_box(vec3_scale(vec3_sub(own.high, own.low), 0.5F));
    Bounds box =
        bounds_grow(geometry_bounds(&shell, visit->turn), visit->margin + backing_depth(visit->body.geometry));
    Vec3 center = mat3_apply(visit->body.rotation, vec3_lerp(own.low, own.high, 0.5F));
    box = (Bounds){vec3_add(box.low, center), vec3_add(box.high, center)};
    return WIDE(sheet_gather)(&visit->sheet, visit->scratch, &box, NULL) > 0;
}

void WIDE(collide_meshes)(ShapePair *shapes) {
    SurfaceVisit visit;
    SurfaceFrame own;
    WIDE(visit_start)(&visit, shapes);
    WIDE(sheet_start)(&own, shapes->pair->a, &(DVec3){0});
    uint32_t stack[BOX_TREE_STACK] = {0}, waiting = 1;
    while (waiting) {
        const BoxNode *node = &own.geometry->mesh->tree.nodes[stack[--waiting]];
        if (node->leaf) collide_leaf(&visit, &own, node);
        for (uint32_t lane = 0; !node->leaf && lane < node->count; lane++)
            if (is_near_sheet(&visit, box_node_lane(node, lane))) stack[waiting++] = node->children[lane];
    }
    WIDE(visit_finish)(&visit);
}
