// A box, hull, sphere or capsule against a box or hull, eight pairs at a time, from what each pair remembers.
// The remembered face or edges give a direction. It is still the best if it parts the shapes, or if a pair of
// points is as far apart as the shapes' shadows on it. The few pairs where it is not are left to a search.
#include "sim/collision/narrow/overlap_lanes.h"
#include "sim/collision/narrow/segment.h"
#include "sim/collision/narrow/shape_lanes.h"

// A pair that parts by less than this many margins is likely to meet again with the same features.
#define FORGETTING_MARGINS 2
// A round shape's direction is exact as long as its core is outside, which this share of its radius ensures.
#define SUNK_SHARE 0.9F

// `up` leads from the window's shape to the subject's.
typedef struct ResumedPairs {
    NarrowScratch *scratch;
    PairBatch *batch;
    PairLanes lanes;
    Shapes window, subject;
    WideMask window_is_first;
    WideInt memory, index, other_index;
    Wide3 up;
    Wide gap;
} ResumedPairs;

// The window belongs to the second shape, unless a face of the first is remembered.
WIDE_INLINE void start_meeting(ResumedPairs *resumed, NarrowScratch *scratch, PairBatch *batch) {
    PairLanes *lanes = &resumed->lanes;
    pair_lanes_load(lanes, batch);
    float *caches[LANES], *windows[LANES], *subjects[LANES];
#pragma GCC unroll 8
    for (int lane = 0; lane < LANES; lane++) {
        float *both[] = {lanes->a[lane], lanes->b[lane]};
        bool first = batch->pairs[lane]->cache->words[3] == MEMORY_FIRST_FACE;
        caches[lane] = (float *)batch->pairs[lane]->cache->words;
        windows[lane] = both[!first];
        subjects[lane] = both[first];
    }
    Wide4 words = wide_load_rows(caches, 0);
    WideMask first = wide_int_equal((WideInt)words.w, wide_int_splat(MEMORY_FIRST_FACE));
    resumed->scratch = scratch;
    resumed->batch = batch;
    resumed->window_is_first = first;
    resumed->index = (WideInt)words.x;
    resumed->other_index = (WideInt)words.y;
    resumed->memory = (WideInt)words.w;
    resumed->up = wide3_negate(wide3_from4(words));
    load_shapes(&resumed->window, scratch, windows,
                wide4_select(first, lanes->orientation_a, lanes->orientation_b),
                wide3_keep(~first, lanes->offset));
    load_shapes(&resumed->subject, scratch, subjects,
                wide4_select(first, lanes->orientation_b, lanes->orientation_a),
                wide3_keep(first, lanes->offset));
    lanes->slop = shapes_slop(&resumed->window, &resumed->subject, lanes->slop);
}

// The shapes' greatest dot products with the directions.
WIDE_INLINE Wide shapes_extent(const Shapes *shapes, Wide3 direction) {
    Wide3 local = wide_mat3_apply_transposed(shapes->rotation, direction);
    Wide extent = wide3_dot(wide3_abs(local), shapes->scale) + shapes->radius;
    if (wide_any(shapes->is_hull))
        extent = wide_select(shapes->is_hull, hulls_extent(shapes->hulls, local, shapes->is_hull), extent);
    return extent + wide3_dot(shapes->position, direction);
}

WIDE_INLINE void measure_gap(ResumedPairs *resumed) {
    resumed->gap = -shapes_extent(&resumed->subject, wide3_negate(resumed->up)) -
                   shapes_extent(&resumed->window, resumed->up);
}

// Settles the pairs that are apart, and returns the others.
WIDE_INLINE WideMask settle_apart(const ResumedPairs *resumed) {
    PairBatch *batch = resumed->batch;
    batch->axes = wide3_select(resumed->window_is_first, resumed->up, wide3_negate(resumed->up));
    WideMask apart = wide_greater(resumed->gap, resumed->lanes.margin);
    Wide clearance = wide_keep(apart, resumed->gap);
    for (uint32_t lane = 0; lane < batch->count; lane++) batch->results[lane]->clearance = clearance[lane];
    return ~apart & wide_first_lanes((int32_t)batch->count);
}

uint32_t WIDE(resume_axis)(NarrowScratch *scratch, PairBatch *batch) {
    ResumedPairs resumed;
    start_meeting(&resumed, scratch, batch);
    Wide3 between =
        wide3_scale(resumed.lanes.offset, -wide_inverse_or_zero(wide3_length(resumed.lanes.offset)));
    resumed.up = wide3_select(wide_int_equal(resumed.memory, wide_int_splat(MEMORY_AXIS)), resumed.up, between);
    measure_gap(&resumed);
    return wide_mask_bits(settle_apart(&resumed));
}

WIDE_INLINE Wide3 shapes_normal(const Shapes *shapes, const HullFace *const faces[LANES]) {
    return wide_mat3_apply(shapes->rotation, wide3_from4(wide_load_rows((float *const *)faces, 0)));
}

WIDE_INLINE Segments shapes_core(const Shapes *shapes) {
    Wide3 half = wide3_scale(shapes->rotation.y, shapes->scale.y);
    return (Segments){wide3_sub(shapes->position, half), wide3_add(half, half)};
}

// A face with too many corners is cut short; the caller leaves its pair to the search.
static void outline_of_faces(OutlineLanes *outline, const Shapes *shapes, const HullFace *const faces[LANES],
                             const WideMat3 *view) {
    uint32_t most = 0;
#pragma GCC unroll 8
    for (int lane = 0; lane < LANES; lane++) {
        outline->counts[lane] = (int32_t)faces[lane]->count;
        most = faces[lane]->count > most ? faces[lane]->count : most;
    }
    outline->most = most < OUTLINE_CORNERS ? (int)most : OUTLINE_CORNERS;
    outline->normal = wide_mat3_apply_transposed(*view, shapes_normal(shapes, faces));
    for (uint32_t k = 0; k < (uint32_t)outline->most; k++) {
        float *vertices[LANES];
#pragma GCC unroll 8
        for (int lane = 0; lane < LANES; lane++) {
            const Hull *hull = shapes->hulls[lane];
            vertices[lane] =
                (float *)&hull->vertices[hull->corners[faces[lane]->first + k * (k < faces[lane]->count)]];
        }
        outline->corners[k] = wide_mat3_apply_transposed(*view, shapes_point(shapes, vertices));
    }
    outline->corners[outline->most] = outline->corners[0];
}

WIDE_INLINE void outline_of_cores(OutlineLanes *outline, const Shapes *shapes, const WideMat3 *view) {
    Segments core = shapes_core(shapes);
    outline->corners[0] = outline->corners[2] = wide_mat3_apply_transposed(*view, core.start);
    outline->corners[1] = wide_mat3_apply_transposed(*view, wide3_add(core.start, core.way));
    outline->normal = WIDE3_ZERO;
    outline->counts = wide_int_splat(outline->most = 2);
}

// A contact that stops the motion may be a graze, which is for shape_pair_finish to say.
static void review_graze(NarrowScratch *scratch, const NarrowPair *pair, const Manifold *manifold, float gap,
                         NarrowResult *result) {
    ShapePair shapes;
    shape_pair_start(&shapes, scratch, pair);
    for (uint32_t i = 0; i < manifold->count; i++)
        scratch_add_point(scratch, manifold->points[i].position, manifold->points[i].separation);
    Vec3 normal = manifold->normal;
    size_t first = scratch->manifolds->count;
    WIDE(shape_pair_finish)(&shapes, &normal, gap);
    *result = (NarrowResult){(uint32_t)first, (uint32_t)(scratch->manifolds->count - first), 0};
}

// Each lane gets a manifold's room, whether it uses it or not.
WIDE_INLINE void write_manifolds(const ResumedPairs *resumed, const ChosenLanes *chosen, const WideMat3 *view,
                                 WideMask touching) {
    ManifoldArray *manifolds = resumed->scratch->manifolds;
    size_t first = manifolds->count;
    if (!scratch_check(resumed->scratch, ARRAY_RESIZE(*manifolds, first + LANES))) return;
    float *rows[LANES];
    for (uint32_t lane = 0; lane < LANES; lane++) {
        rows[lane] = (float *)&manifolds->items[first + lane];
        manifolds->items[first + lane].cell_material = 0;
    }
    for (size_t i = 0; i < MANIFOLD_POINTS; i++) {
        Wide4 point = chosen->points[i];
        point.z += wide_keep(~resumed->window_is_first, point.w);
        wide_store_rows(rows, 4 * i, wide4_from3(wide_mat3_apply(*view, wide3_from4(point)), point.w));
    }
    Wide3 normal = resumed->batch->axes;
    wide_store_rows(rows, offsetof(Manifold, normal) / sizeof(float), wide4_from3(normal, (Wide)chosen->count));
    const PairBatch *batch = resumed->batch;
    for (uint32_t lane = 0; lane < batch->count; lane++) {
        batch->results[lane]->first = (uint32_t)first + lane;
        batch->results[lane]->count = (uint32_t)touching[lane] & 1;
    }
    // As shape_pair_is_blocked, but for its least approach; and all that skim.
    Wide3 motion = resumed->lanes.motion;
    Wide slop = resumed->lanes.slop, least = (1.0F - WIDE_OF(batch->pairs, brevity)) * slop / 4;
    WideMask blocked = wide_greater(-wide3_dot(motion, normal), wide_max(resumed->gap, WIDE_ZERO)) &
                       wide_greater(resumed->gap, -DEEP_SLOPS * wide_max(slop, WIDE_OF(batch->pairs, give))) &
                       wide_greater(wide3_dot(motion, motion), least * least);
    blocked |= wide_greater(wide3_dot(motion, motion), SKIMMING_MOTION * SKIMMING_MOTION * slop * slop);
    FOR_EACH_LANE(lane, touching & blocked)
    review_graze(resumed->scratch, batch->pairs[lane], &manifolds->items[first + (size_t)lane],
                 resumed->gap[lane], batch->results[lane]);
}

// What the remembered features lead to. Only edges have a witness, their nearest point on the subject's core.
typedef struct Features {
    const HullFace *window[LANES], *subject[LANES];
    WideMask has_witness;
    Wide3 witness;
} Features;

// Makes the manifolds of the `near` pairs. Returns those whose features have proved not to be the nearest.
static WideMask touch(const ResumedPairs *resumed, const Features *features, bool round, const WideMask *near) {
    Wide3 across = wide3_perpendicular(resumed->up);
    WideMat3 view = {across, wide3_cross(resumed->up, across), resumed->up};
    OutlineLanes window, subject;
    outline_of_faces(&window, &resumed->window, features->window, &view);
    if (round)
        outline_of_cores(&subject, &resumed->subject, &view);
    else
        outline_of_faces(&subject, &resumed->subject, features->subject, &view);
    Wide slop = resumed->lanes.slop, radius = resumed->subject.radius, gap = resumed->gap;
    OverlapLanes overlap;
    overlap_find(&overlap, &subject, &window, radius, resumed->lanes.margin, slop);
    Wide3 witness = wide_mat3_apply_transposed(view, features->witness);
    overlap_add(&overlap,
                features->has_witness & wide_greater(overlap.deepest, gap + TOLERANCE_SHARE / 5 * slop),
                (Wide4){witness.x, witness.y, witness.z - radius - gap, gap});
    WideInt most = wide_int_splat(OUTLINE_CORNERS);
    WideMask proved = wide_less_equal(overlap.deepest, gap + 2 * TOLERANCE_SHARE * slop) &
                      wide_greater_equal(gap, -wide_max(DEEP_SLOPS * slop, SUNK_SHARE * radius)) &
                      wide_greater(window.normal.z, wide_splat(UPRIGHT_COSINE)) &
                      ~wide_int_less(most, window.counts) & ~wide_int_less(most, subject.counts);
    ChosenLanes chosen;
    overlap_choose(&chosen, &overlap, slop);
    write_manifolds(resumed, &chosen, &view, *near & proved);
    return *near & ~proved;
}

WIDE_INLINE void forget_far_features(const ResumedPairs *resumed) {
    FOR_EACH_LANE(lane, wide_greater(resumed->gap, FORGETTING_MARGINS * resumed->lanes.margin))
    cache_remember_axis(resumed->batch->pairs[lane]->cache, wide3_lane(resumed->batch->axes, lane));
}

// Finds the face that each subject turns to the window, and returns its least height along `up`.
WIDE_INLINE Wide find_facing_faces(const ResumedPairs *resumed, Features *features) {
    const Shapes *shapes = &resumed->subject;
    Wide3 down = wide_mat3_apply_transposed(shapes->rotation, wide3_negate(resumed->up));
    Wide3 stretched = wide3_mul(down, shapes->scale);
    Wide reach = wide_select(shapes->is_hull, shapes->reach, wide_splat(1));
    Largest lowest = hulls_furthest_vertex(shapes->hulls, stretched, wide_int_splat(-1));
    for (int lane = 0; lane < LANES; lane++) {
        const Hull *hull = shapes->hulls[lane];
        features->subject[lane] = &hull->faces[hull_facing_face(hull, (uint32_t)lowest.indices[lane],
                                                                wide3_lane(down, lane), reach[lane])];
    }
    return wide3_dot(shapes->position, resumed->up) - lowest.values;
}

uint32_t WIDE(resume_face)(NarrowScratch *scratch, PairBatch *batch) {
    ResumedPairs resumed;
    Features features;
    start_meeting(&resumed, scratch, batch);
    const Shapes *window = &resumed.window;
    bool round = geometry_is_round(batch->pairs[0]->a);
    for (int lane = 0; lane < LANES; lane++)
        features.window[lane] = &window->hulls[lane]->faces[resumed.index[lane]];
    Wide4 plane = wide_load_rows((float *const *)features.window, 0);
    resumed.up = wide_mat3_apply(window->rotation, wide3_from4(plane));
    Wide level =
        wide_select(window->is_hull, plane.w, wide3_dot(wide3_abs(wide3_from4(plane)), window->scale)) +
        wide3_dot(window->position, resumed.up);
    resumed.gap = (round ? -shapes_extent(&resumed.subject, wide3_negate(resumed.up))
                         : find_facing_faces(&resumed, &features)) -
                  level;
    WideMask near = settle_apart(&resumed);
    forget_far_features(&resumed);
    features.has_witness = wide_int_splat(0);
    features.witness = WIDE3_ZERO;
    return wide_any(near) ? wide_mask_bits(touch(&resumed, &features, round, &near)) : 0;
}

// An edge of each shape, and the faces on its left and right.
typedef struct EdgeLanes {
    Segments line;
    const HullFace *faces[2][LANES];
    Wide3 left, right;
} EdgeLanes;

WIDE_INLINE void load_edges(EdgeLanes *edges, const Shapes *shapes, WideInt indices) {
    float *starts[LANES], *ends[LANES];
#pragma GCC unroll 8
    for (int lane = 0; lane < LANES; lane++) {
        const Hull *hull = shapes->hulls[lane];
        const HullEdge *edge = &hull->edges[indices[lane]];
        starts[lane] = (float *)&hull->vertices[edge->start];
        ends[lane] = (float *)&hull->vertices[edge->end];
        edges->faces[0][lane] = &hull->faces[edge->left];
        edges->faces[1][lane] = &hull->faces[edge->right];
    }
    edges->line = segments_between(shapes_point(shapes, starts), shapes_point(shapes, ends));
    edges->left = shapes_normal(shapes, edges->faces[0]);
    edges->right = shapes_normal(shapes, edges->faces[1]);
}

WIDE_INLINE void choose_beside(const HullFace *faces[LANES], const EdgeLanes *edges, Wide3 direction) {
    WideMask right = wide_less(wide3_dot(wide3_sub(edges->left, edges->right), direction), WIDE_ZERO);
    for (int lane = 0; lane < LANES; lane++) faces[lane] = edges->faces[right[lane] & 1][lane];
}

uint32_t WIDE(resume_edges)(NarrowScratch *scratch, PairBatch *batch) {
    ResumedPairs resumed;
    EdgeLanes window, subject;
    start_meeting(&resumed, scratch, batch);
    bool round = geometry_is_round(batch->pairs[0]->a);
    load_edges(&window, &resumed.window, resumed.other_index);
    if (round)
        subject.line = shapes_core(&resumed.subject);
    else
        load_edges(&subject, &resumed.subject, resumed.index);
    SegmentPoints nearest = segments_nearest(subject.line, window.line);
    Wide s = nearest.along_first, t = nearest.along_second;
    // Edges that cross may have passed through each other, and then only their faces know the way out.
    Wide3 square = wide3_cross(subject.line.way, window.line.way), up = wide3_negate(nearest.gap);
    WideMask inwards = wide_less(wide3_dot(square, wide3_add(window.left, window.right)), WIDE_ZERO);
    if (!round)
        up = wide3_select(wide_greater(s * (1.0F - s) * t * (1.0F - t), WIDE_ZERO),
                          wide3_select(inwards, wide3_negate(square), square), up);
    Wide length = wide3_length(up);
    WideMask aimed = wide_greater(length, wide_splat(1e-15F));
    resumed.up = wide3_select(aimed, wide3_scale(up, 1.0F / length), window.left);
    measure_gap(&resumed);
    WideMask near = settle_apart(&resumed);
    forget_far_features(&resumed);
    Wide separation = -wide3_dot(nearest.gap, resumed.up) - resumed.subject.radius;
    WideMask found =
        near & aimed & wide_less_equal(separation, resumed.gap + TOLERANCE_SHARE * resumed.lanes.slop);
    if (!wide_any(found)) return wide_mask_bits(near);
    Features features;
    features.has_witness = found;
    features.witness = nearest.on_first;
    choose_beside(features.window, &window, resumed.up);
    if (!round) choose_beside(features.subject, &subject, wide3_negate(resumed.up));
    return wide_mask_bits(touch(&resumed, &features, round, &found) | (near & ~found));
}
