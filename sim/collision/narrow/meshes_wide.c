// A concave mesh against a mesh or heightfield, triangle against triangle. Of the axes that part two
// triangles, it takes the best that both surfaces admit, so the inner edges of neither cause bumps.
//
// Of the many triangles within the margin of one, few are tried. Two surfaces first touch where they face each
// other, and the way between them is along their normals. Any other pair has a nearer one beside it, and counts
// only once its triangles cross.
#include "sim/collision/narrow/edges.h"
#include "sim/collision/narrow/visit.h"
#include "sim/geometry/box_tree_lanes.h"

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
    Vec3 corners[3], normal, backing, outward[3];
    MeshLean lean;
} BodyTriangle;

typedef struct Axes {
    Wide3 ups[AXIS_BLOCKS];
    Wide gaps[AXIS_BLOCKS];
} Axes;

WIDE_INLINE Wide piece_lowest(const BodyTriangle *piece, Wide3 ups) {
    return wide_min(-corners_highest(piece->corners, wide3_negate(ups)),
                    wide3_dot(ups, wide3_splat(piece->backing)));
}

// Lane i takes the vector in the lane that `lanes` gives it.
WIDE_INLINE Wide3 pick(Wide3 from, WideInt lanes) {
    return (Wide3){wide_permute(from.x, lanes), wide_permute(from.y, lanes), wide_permute(from.z, lanes)};
}

// In the first three lanes.
WIDE_INLINE Wide3 lanes_of(const Vec3 vectors[3]) {
    return wide3_select(wide_first_lanes(1), wide3_splat(vectors[0]),
                        wide3_select(wide_first_lanes(2), wide3_splat(vectors[1]), wide3_splat(vectors[2])));
}

WIDE_INLINE Wide3 edges_of(const Vec3 corners[3]) {
    Wide3 lanes = lanes_of(corners);
    return wide3_sub(pick(lanes, (WideInt){1, 2, 0}), lanes);
}

// Square to both edges, and out of the sheet's triangle; zero if they are parallel.
WIDE_INLINE Wide3 crossing_axes(Wide3 edges, Wide3 outward, Wide3 own) {
    Wide3 ups = wide3_cross(edges, own);
    return wide3_keep(
        wide_greater_equal(wide3_dot(ups, ups), 1e-6F * wide3_dot(edges, edges) * wide3_dot(own, own)),
        wide3_select(wide_less(wide3_dot(ups, outward), WIDE_ZERO), wide3_negate(ups), ups));
}

// Returns the widest gap.
WIDE_INLINE float measure_axes(Axes *axes, const SurfaceVisit *visit, const BodyTriangle *piece,
                               const SurfaceFacet *facet) {
    const Vec3 faces[3] = {facet->normal, vec3_scale(facet->normal, visit->sheet.geometry->mesh ? -1 : 0),
                           vec3_negate(piece->normal)};
    const WideInt first_three = {0, 0, 0, 0, 1, 2, 0, 1}, of_sheet[2] = {{0, 0, 0, 0, 1, 1, 1, 2}, {2, 2}},
                  of_body[2] = {{0, 0, 1, 2, 0, 1, 2, 0}, {1, 2}};
    Wide3 edges = edges_of(facet->corners), own = edges_of(piece->corners), outward = lanes_of(facet->outward),
          inward = wide3_negate(lanes_of(piece->outward));
    axes->ups[0] = wide3_select(
        wide_first_lanes(AXIS_SHEET_EDGES), lanes_of(faces),
        wide3_select(wide_first_lanes(AXIS_BODY_EDGES), pick(outward, first_three), pick(inward, first_three)));
    for (int i = 0; i < 2; i++)
        axes->ups[i + 1] = wide3_unit_or_zero(
            crossing_axes(pick(edges, of_sheet[i]), pick(outward, of_sheet[i]), pick(own, of_body[i])));
    axes->ups[1] = wide3_select(wide_first_lanes(AXIS_CROSSINGS - LANES),
                                wide3_splat(vec3_negate(piece->outward[2])), axes->ups[1]);
    axes->ups[2] = wide3_keep(wide_first_lanes(2), axes->ups[2]);
    for (int i = 0; i < AXIS_BLOCKS; i++) {
        Wide3 ups = axes->ups[i];
        axes->gaps[i] =
            wide_select(wide_greater(wide3_dot(ups, ups), WIDE_ZERO),
                        piece_lowest(piece, ups) - corners_highest(facet->corners, ups), wide_splat(-INFINITY));
    }
    return wide_largest(wide_max(wide_max(axes->gaps[0], axes->gaps[1]), axes->gaps[2]));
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
    float widest = measure_axes(&axes, visit, piece, facet);
    Wide scores[AXIS_BLOCKS] = {axes.gaps[0], axes.gaps[1], axes.gaps[2]};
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

// What every part of the body is searched with.
typedef struct MeshVisit {
    SurfaceVisit visit;
    SurfaceFrame own;
    float backing;
    float leeway; // the chord by which two may miss facing each other: they can turn so far within the margin
} MeshVisit;

// Triangles of the sheet, with their MeshLean.
typedef struct LeaningBlock {
    FacetBlock facets;
    Wide across[3], chord;
} LeaningBlock;

// Six triangles meet at a sample of a heightfield, so the normals there are within three of its largest bend of
// those of a triangle that has that.
static void load_leaning(const MeshVisit *meshes, uint32_t from, uint32_t count, LeaningBlock *block) {
    const SurfaceFrame *sheet = &meshes->visit.sheet;
    WIDE(sheet_load)(sheet, meshes->visit.scratch, from, count, &block->facets);
    WIDE(sheet_load_edges)(sheet, &block->facets);
    Wide4 leans;
    if (sheet->geometry->mesh) {
        float *rows[LANES];
        for (int lane = 0; lane < LANES; lane++)
            rows[lane] = (float *)&sheet->geometry->mesh->leans[block->facets.indices[lane]];
        leans = wide_load_rows(rows, 0);
    } else {
        Wide bend = WIDE_ZERO;
        for (int k = 0; k < 3; k++) {
            Wide run = wide3_dot(block->facets.wings[k], block->facets.outward[k]),
                 rise = wide_abs(wide3_dot(block->facets.wings[k], block->facets.normal));
            bend = wide_max(
                bend, wide_select(wide_greater(run, WIDE_ZERO), 3 * rise / run, wide_splat(MESH_ANY_WAY)));
        }
        leans = (Wide4){bend, bend, bend, wide_min(bend, wide_splat(MESH_ANY_WAY))};
    }
    *block->across = leans.x;
    block->across[1] = leans.y;
    block->across[2] = leans.z;
    block->chord = leans.w;
}

// Whether cones may face one of the body's, from either side.
WIDE_INLINE WideMask may_face(Wide3 axes, Wide chords, Vec3 axis, float chord) {
    Wide most = chords + chord;
    return wide_less_equal(2 - 2 * wide_abs(wide3_dot(axes, wide3_splat(axis))), most * most);
}

// The least and the greatest dot product of corners with a direction.
typedef struct Shadow {
    Wide low, high;
} Shadow;

WIDE_INLINE Shadow shadow_of(const Wide3 corners[3], Wide3 direction, Wide3 origin) {
    Wide a = wide3_dot(corners[0], direction), b = wide3_dot(corners[1], direction),
         c = wide3_dot(corners[2], direction), level = wide3_dot(origin, direction);
    return (Shadow){wide_min(wide_min(a, b), c) - level, wide_max(wide_max(a, b), c) - level};
}

// The longest way within a cone from a triangle to another, which has these heights over it.
WIDE_INLINE Wide longest_way(const MeshVisit *meshes, Shadow heights, Wide chord) {
    Wide widened = chord + meshes->leeway, cosine = wide_max(1 - widened * widened / 2, wide_splat(1e-9F));
    return wide_min(wide_max(heights.high, -heights.low) / cosine,
                    wide_splat(float_max(meshes->visit.margin, meshes->backing)));
}

WIDE_INLINE WideMask may_touch(const MeshVisit *meshes, const BodyTriangle *piece, const LeaningBlock *block) {
    const FacetBlock *facets = &block->facets;
    const Wide3 corners[3] = {wide3_splat(piece->corners[0]), wide3_splat(piece->corners[1]),
                              wide3_splat(piece->corners[2])};
    Shadow above = shadow_of(corners, facets->normal, facets->corners[0]),
           ahead = shadow_of(facets->corners, wide3_splat(piece->normal), corners[0]);
    Wide slop = wide_splat(meshes->visit.slop);
    Wide backed = wide_min(
        above.low, wide3_dot(facets->normal, wide3_sub(wide3_splat(piece->backing), facets->corners[0])));
    WideMask cross =
        wide_less(wide_max(wide_max(above.low, -above.high), wide_max(ahead.low, -ahead.high)), WIDE_ZERO);
    WideMask near =
        facets->used & wide_less_equal(wide_max(backed, ahead.low), wide_splat(meshes->visit.margin)) &
        (cross | may_face(facets->normal, block->chord, piece->normal, piece->lean.chord + meshes->leeway));
    if (!wide_any(near)) return near;
    Wide from_sheet = longest_way(meshes, above, block->chord),
         from_body = longest_way(meshes, ahead, wide_splat(piece->lean.chord));
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++)
        near &= wide_less_equal(shadow_of(corners, facets->outward[k], facets->corners[k]).low,
                                wide_fma(from_sheet, block->across[k] + meshes->leeway, slop)) &
                wide_less_equal(shadow_of(facets->corners, wide3_splat(piece->outward[k]), corners[k]).low,
                                wide_fma(from_body, wide_splat(piece->lean.across[k] + meshes->leeway), slop));
    return near;
}

// Lists the sheet's triangles that a node of the body's tree may touch, but no more than is `enough`. Its box
// is along the sheet's axes.
static uint32_t find_facing(MeshVisit *meshes, const BoxNode *own, Bounds box, uint32_t enough) {
    SurfaceVisit *visit = &meshes->visit;
    Vec3 axis = {0, 1, 0}, zero = {0}, one = vec3_splat(1);
    float chord = MESH_ANY_WAY;
    if (own->slot != NO_INDEX) {
        const Wide4 *cones = &meshes->own.geometry->mesh->cones[own->slot / LANES];
        axis = mat3_apply(visit->body.rotation, wide3_lane(wide3_from4(*cones), (int)(own->slot % LANES)));
        chord = cones->w[own->slot % LANES] + meshes->leeway;
    }
    Vec3 up = vec3_min(vec3_max(vec3_add(vec3_splat(chord), axis), zero), one),
         down = vec3_min(vec3_max(vec3_sub(vec3_splat(chord), axis), zero), one);
    box = bounds_grow(box, visit->slop);
    Bounds reach = {
        vec3_sub(box.low, vec3_max(vec3_scale(down, visit->margin), vec3_scale(up, meshes->backing))),
        vec3_add(box.high, vec3_max(vec3_scale(up, visit->margin), vec3_scale(down, meshes->backing)))};
    const Mesh *mesh = visit->sheet.geometry->mesh;
    if (!mesh) return WIDE(sheet_gather)(&visit->sheet, visit->scratch, &reach);
    WideBounds near = wide_bounds_splat(bounds_at(visit->sheet.origin, reach)),
               inside = wide_bounds_splat(bounds_at(visit->sheet.origin, box));
    IndexArray *found = &visit->scratch->triangles;
    uint32_t stack[BOX_TREE_STACK];
    found->count = stack[0] = 0;
    for (uint32_t waiting = 1; waiting && found->count < enough;) {
        const Wide4 *cones = &mesh->cones[stack[--waiting]];
        const BoxNode *node = &mesh->tree.nodes[stack[waiting]];
        if (!scratch_check(visit->scratch, ARRAY_RESERVE(*found, found->count + 2 * (size_t)LANES))) return 0;
        FOR_EACH_LANE(
            lane, box_node_overlaps(node, inside) |
                      (box_node_overlaps(node, near) & may_face(wide3_from4(*cones), cones->w, axis, chord)))
        *(node->leaf ? &found->items[found->count++] : &stack[waiting++]) = node->children[lane];
    }
    return (uint32_t)found->count;
}

static void place_piece(const MeshVisit *meshes, const FacetBlock *block, int lane, BodyTriangle *piece) {
    const Mat3 *rotation = &meshes->visit.body.rotation;
    piece->sheet = &meshes->own;
    facet_from_lane(&piece->own, block, lane);
    piece->lean = meshes->own.geometry->mesh->leans[piece->own.index];
    piece->normal = mat3_apply(*rotation, piece->own.normal);
    piece->backing = vec3_scale(piece->normal, -meshes->backing);
    for (int k = 0; k < 3; k++) {
        piece->corners[k] = mat3_apply(*rotation, piece->own.corners[k]);
        piece->outward[k] = mat3_apply(*rotation, piece->own.outward[k]);
        piece->backing = vec3_add_scaled(piece->backing, piece->corners[k], 1.0F / 3);
    }
}

// Against the `count` triangles that the scratch lists.
static void collide_leaf(MeshVisit *meshes, const BoxNode *leaf, uint32_t count) {
    FacetBlock own;
    BodyTriangle pieces[LANES];
    for (uint32_t lane = 0; lane < LANES; lane++)
        own.indices[lane] = (int32_t)leaf->children[lane < leaf->count ? lane : 0];
    WIDE(sheet_load_mesh)(&meshes->own, &own);
    WIDE(sheet_load_edges)(&meshes->own, &own);
    for (uint32_t lane = 0; lane < leaf->count; lane++) place_piece(meshes, &own, (int)lane, &pieces[lane]);
    for (uint32_t from = 0; from < count; from += LANES) {
        LeaningBlock block;
        load_leaning(meshes, from, count, &block);
        for (const BodyTriangle *piece = pieces; piece < pieces + leaf->count; piece++) {
            FOR_EACH_LANE(lane, may_touch(meshes, piece, &block)) {
                SurfaceFacet facet;
                facet_from_lane(&facet, &block.facets, lane);
                collide_triangles(&meshes->visit, piece, &facet);
            }
        }
    }
}

// Around the boxes of a node's lanes, once they are turned.
WIDE_INLINE Bounds turned_bounds(const BoxNode *node, const Mat3 *rotation) {
    Wide half = wide_splat(0.5F);
    Wide3 center =
              wide_mat3_apply(wide_mat3_splat(*rotation), wide3_scale(wide3_add(node->low, node->high), half)),
          size = wide_mat3_apply(wide_mat3_splat(mat3_abs(*rotation)),
                                 wide3_scale(wide3_sub(node->high, node->low), half));
    return wide_bounds_join((WideBounds){wide3_sub(center, size), wide3_add(center, size)},
                            wide_first_lanes((int32_t)node->count));
}

void WIDE(collide_meshes)(ShapePair *shapes) {
    const Geometry *body = shapes->pair->a;
    MeshVisit meshes;
    WIDE(visit_start)(&meshes.visit, shapes);
    WIDE(sheet_start)(&meshes.own, body, &(DVec3){0});
    meshes.backing = float_min(body->thickness, BACKING_SHARE * body->reach);
    meshes.leeway = SHEET_LEEWAY + shapes->margin / float_min(body->reach, shapes->pair->b->reach);
    uint32_t stack[BOX_TREE_STACK] = {0}, waiting = 1;
    while (waiting) {
        const BoxNode *node = &body->mesh->tree.nodes[stack[--waiting]];
        uint32_t count = find_facing(&meshes, node, turned_bounds(node, &meshes.visit.body.rotation),
                                     node->leaf ? UINT32_MAX : 1);
        if (count && node->leaf) collide_leaf(&meshes, node, count);
        for (uint32_t lane = 0; count && !node->leaf && lane < node->count; lane++)
            stack[waiting++] = node->children[lane];
    }
    WIDE(visit_finish)(&meshes.visit);
}
