// Sorts a call's pairs by the kinds of their shapes, and hands each kind to its test.
#include <assert.h>

#include "sim/collision/narrow/shape_pair.h"

// Pairs of two families are a group. Those with a polyhedron and no rounder shape than a capsule are split
// further, by what they remember.
enum {
    GROUP_COUNT = FAMILY_COUNT * FAMILY_COUNT,
    RESUMPTIONS = 3,
    ROUTE_COUNT = GROUP_COUNT + 2 * RESUMPTIONS
};

static LaneTest *const RESUMING_TESTS[RESUMPTIONS] = {WIDE(resume_axis), WIDE(resume_face), WIDE(resume_edges)};
static const uint8_t RESUMING[8] = {[MEMORY_FIRST_FACE] = 1, [MEMORY_SECOND_FACE] = 1, [MEMORY_EDGES] = 2};

typedef struct Test {
    ShapePairTest *one;
    LaneTest *eight;
} Test;

// Of a pair, the shape of the earlier family comes first. Open surfaces and planes cannot be dynamic, and have
// no test against each other.
static const Test TESTS[FAMILY_COUNT][FAMILY_COUNT] = {
    [FAMILY_ROUND][FAMILY_ROUND] = {.eight = WIDE(collide_rounds)},
    [FAMILY_ROUND][FAMILY_POLYHEDRON] = {.one = WIDE(collide_round_polyhedron)},
    [FAMILY_ROUND][FAMILY_CYLINDER] = {.one = WIDE(collide_any_convex)},
    [FAMILY_ROUND][FAMILY_PLANE] = {.one = WIDE(collide_plane)},
    [FAMILY_POLYHEDRON][FAMILY_POLYHEDRON] = {.one = WIDE(collide_polyhedra)},
    [FAMILY_POLYHEDRON][FAMILY_CYLINDER] = {.one = WIDE(collide_any_convex)},
    [FAMILY_POLYHEDRON][FAMILY_PLANE] = {.one = WIDE(collide_plane)},
    [FAMILY_CYLINDER][FAMILY_CYLINDER] = {.one = WIDE(collide_any_convex)},
    [FAMILY_CYLINDER][FAMILY_PLANE] = {.one = WIDE(collide_plane)},
    [FAMILY_CLOSED_MESH][FAMILY_PLANE] = {.one = WIDE(collide_plane)},
    [FAMILY_ROUND][FAMILY_CLOSED_MESH] = {WIDE(collide_surface), WIDE(fetch_surfaces)},
    [FAMILY_ROUND][FAMILY_SURFACE] = {WIDE(collide_surface), WIDE(fetch_surfaces)},
    [FAMILY_POLYHEDRON][FAMILY_CLOSED_MESH] = {WIDE(collide_surface), WIDE(fetch_surfaces)},
    [FAMILY_POLYHEDRON][FAMILY_SURFACE] = {WIDE(collide_surface), WIDE(fetch_surfaces)},
    [FAMILY_CYLINDER][FAMILY_CLOSED_MESH] = {WIDE(collide_surface), WIDE(fetch_surfaces)},
    [FAMILY_CYLINDER][FAMILY_SURFACE] = {WIDE(collide_surface), WIDE(fetch_surfaces)},
    [FAMILY_CLOSED_MESH][FAMILY_CLOSED_MESH] = {.one = WIDE(collide_meshes)},
    [FAMILY_CLOSED_MESH][FAMILY_SURFACE] = {.one = WIDE(collide_meshes)},
};

// A box is cut down to this many times the size of the other shape, so that floats serve against any floor.
#define CROP_REACHES 64.0F

static double crop_side(float *half, double place, float most) {
    double room = *half > most ? (double)*half - (double)most : 0;
    *half = float_min(*half, most);
    return place > room ? room : place < -room ? -room : place;
}

// Replaces b with its part within `most` of a.
static void crop_box(NarrowPair *pair, Geometry *part, float most) {
    Vec3 half = pair->b->half_size;
    DVec3 place = quat_rotate_far(quat_inverse(pair->orientation_b), dvec3_scale(pair->offset, -1)), center;
    center.x = crop_side(&half.x, place.x, most);
    center.y = crop_side(&half.y, place.y, most);
    center.z = crop_side(&half.z, place.z, most);
    *part = geometry_box(half);
    pair->b = part;
    pair->offset = dvec3_add(pair->offset, quat_rotate_far(pair->orientation_b, center));
}

static void swap_shapes(NarrowPair *pair) {
    const Geometry *geometry = pair->a;
    Quat orientation = pair->orientation_a;
    pair->a = pair->b;
    pair->b = geometry;
    pair->orientation_a = pair->orientation_b;
    pair->orientation_b = orientation;
    pair->offset = dvec3_scale(pair->offset, -1);
    pair->motion = vec3_negate(pair->motion);
}

static void swap_back(Manifold *manifold, Vec3 offset) {
    for (ManifoldPoint *point = manifold->points; point < manifold->points + manifold->count; point++)
        point->position =
            vec3_add_scaled(vec3_add(point->position, offset), manifold->normal, point->separation);
    manifold->normal = vec3_negate(manifold->normal);
}

// The adapted pairs have room for one more.
static const NarrowPair *adapt(NarrowScratch *scratch, const NarrowPair *pair, uint32_t index, bool swap) {
    assert(scratch->adapted.count < scratch->adapted.capacity);
    AdaptedPair *adapted = &scratch->adapted.items[scratch->adapted.count++];
    float most = CROP_REACHES * (pair->a->reach + pair->margin);
    adapted->pair = *pair;
    adapted->index = index;
    adapted->swapped = swap;
    if (pair->b->reach > 2 * most && pair->b->kind == GEOMETRY_BOX)
        crop_box(&adapted->pair, &adapted->part, most);
    if (swap) {
        for (uint32_t i = 0; i < pair->bearing.count; i++)
            adapted->pair.bearing.points[i] =
                vec3_sub(pair->bearing.points[i], vec3_from(adapted->pair.offset));
        swap_shapes(&adapted->pair);
    }
    return &adapted->pair;
}

WIDE_INLINE RoutedPair route_pair(NarrowScratch *scratch, const NarrowPair *pair, uint32_t index) {
    uint32_t a = geometry_family(pair->a), b = geometry_family(pair->b), first = a < b ? a : b,
             second = a + b - first;
    uint32_t routes[] = {first * FAMILY_COUNT + second,
                         GROUP_COUNT + first * RESUMPTIONS +
                             RESUMING[pair->cache->words[3] % COUNT_OF(RESUMING)]};
    bool vast = (pair->b->kind == GEOMETRY_BOX) & (pair->b->reach > 2 * CROP_REACHES * pair->a->reach);
    return (RoutedPair){((a > b) | vast) ? adapt(scratch, pair, index, a > b) : pair,
                        .route = routes[second == FAMILY_POLYHEDRON]};
}

static void collide_one(NarrowScratch *scratch, const NarrowPair *pair, ShapePairTest *test,
                        NarrowResult *result) {
    size_t first = scratch->manifolds->count;
    ShapePair shapes;
    shape_pair_start(&shapes, scratch, pair);
    test(&shapes);
    result->first = (uint32_t)first;
    result->count = (uint32_t)(scratch->manifolds->count - first);
    result->clearance = shapes.clearance;
}

static Test test_of(uint32_t route) {
    if (route < GROUP_COUNT) return TESTS[route / FAMILY_COUNT][route % FAMILY_COUNT];
    route -= GROUP_COUNT;
    return (Test){TESTS[route / RESUMPTIONS][FAMILY_POLYHEDRON].one, RESUMING_TESTS[route % RESUMPTIONS]};
}

WIDE_INLINE void fill_batch(PairBatch *batch, const NarrowScratch *scratch, const uint32_t *chosen,
                            uint32_t count, NarrowResult *results) {
    batch->count = count < LANES ? count : LANES;
#pragma GCC unroll 8
    for (uint32_t lane = 0; lane < LANES; lane++) {
        uint32_t index = chosen[lane * (lane < count)];
        batch->pairs[lane] = scratch->routed.items[index].pair;
        batch->results[lane] = &results[index];
    }
}

// Two boxes are as quick to test in full.
static bool suits_search(const NarrowPair *pair) {
    return (pair->a->hull || pair->b->hull) && !geometry_is_round(pair->a);
}

// `lost` takes the unsettled pairs that suit a search for new features, if it is not NULL.
static void collide_route(NarrowScratch *scratch, Test test, const uint32_t *chosen, uint32_t count,
                          NarrowResult *results, IndexArray *lost) {
    for (uint32_t from = 0; from < count; from += LANES) {
        PairBatch batch;
        fill_batch(&batch, scratch, chosen + from, count - from, results);
        uint32_t left = test.eight ? test.eight(scratch, &batch) : (1U << batch.count) - 1;
        for (; left && test.one; left &= left - 1) {
            int lane = __builtin_ctz(left);
            if (lost && suits_search(batch.pairs[lane])) {
                uint32_t index = lost->items[lost->count++] = chosen[from + (uint32_t)lane];
                scratch->routed.items[index].axis = wide3_lane(batch.axes, lane);
            } else {
                collide_one(scratch, batch.pairs[lane], test.one, batch.results[lane]);
            }
        }
    }
}

// Finds the lost pairs new features, and resumes them from those: faces from the front of the order, and edges
// from its back.
static void collide_lost(NarrowScratch *scratch, NarrowResult *results) {
    uint32_t count = (uint32_t)scratch->lost.count, *order = scratch->order.items, faces = 0, edges = count;
    for (uint32_t from = 0; from < count; from += LANES) {
        const uint32_t *lost = scratch->lost.items + from;
        PairBatch batch;
        fill_batch(&batch, scratch, lost, count - from, results);
        for (uint32_t lane = 0; lane < LANES; lane++)
            wide3_set_lane(&batch.axes, (int)lane,
                           scratch->routed.items[lost[lane * (lane < batch.count)]].axis);
        uint32_t left = WIDE(find_features)(scratch, &batch);
        for (uint32_t lane = 0; lane < batch.count; lane++) {
            if (left >> lane & 1)
                collide_one(scratch, batch.pairs[lane], WIDE(collide_polyhedra), batch.results[lane]);
            else
                order[batch.pairs[lane]->cache->words[3] == MEMORY_EDGES ? --edges : faces++] = lost[lane];
        }
    }
    collide_route(scratch, (Test){WIDE(collide_polyhedra), WIDE(resume_face)}, order, faces, results, NULL);
    collide_route(scratch, (Test){WIDE(collide_polyhedra), WIDE(resume_edges)}, order + edges, count - edges,
                  results, NULL);
}

#ifndef NDEBUG
// A state that is not finite is for the world to report, so a normal that is not a number passes.
static bool results_are_sound(const NarrowResult *results, uint32_t count, const ManifoldArray *manifolds) {
    const float rounding = 1e-2F;
    for (const NarrowResult *result = results; result < results + count; result++)
        for (size_t i = result->first; i < (size_t)result->first + result->count; i++) {
            if (i >= manifolds->count) return false;
            const Manifold *manifold = &manifolds->items[i];
            if (manifold->count == 0 || manifold->count > MANIFOLD_POINTS ||
                fabsf(vec3_length(manifold->normal) - 1) > rounding)
                return false;
        }
    return true;
}
#endif

bool WIDE(narrow_collide)(NarrowScratch *scratch, const NarrowPair *pairs, uint32_t count,
                          NarrowResult *results, ManifoldArray *manifolds) {
    scratch->adapted.count = scratch->lost.count = 0;
    if (!ARRAY_RESERVE(scratch->lost, count) || !ARRAY_RESERVE(scratch->order, count) ||
        !ARRAY_RESERVE(scratch->routed, count) || !ARRAY_RESERVE(scratch->adapted, count))
        return false;
    scratch->manifolds = manifolds;
    scratch->out_of_memory = false;
    RoutedPair *routed = scratch->routed.items;
    uint32_t *order = scratch->order.items, starts[ROUTE_COUNT + 1] = {0};
    for (uint32_t i = 0; i < count; i++) {
        routed[i] = route_pair(scratch, &pairs[i], i);
        assert(routed[i].route < ROUTE_COUNT);
        starts[routed[i].route]++;
    }
    for (uint32_t route = 0; route < ROUTE_COUNT; route++) starts[route + 1] += starts[route];
    for (uint32_t i = count; i-- > 0;) {
        order[--starts[routed[i].route]] = i;
        results[i] = (NarrowResult){0};
    }
    for (uint32_t route = 0; route < ROUTE_COUNT; route++)
        if (starts[route] < starts[route + 1])
            collide_route(scratch, test_of(route), order + starts[route], starts[route + 1] - starts[route],
                          results, route >= GROUP_COUNT ? &scratch->lost : NULL);
    if (scratch->lost.count) collide_lost(scratch, results);
    for (size_t i = 0; i < scratch->adapted.count; i++) {
        const AdaptedPair *adapted = &scratch->adapted.items[i];
        NarrowResult result = results[adapted->index];
        for (uint32_t k = 0; adapted->swapped && k < result.count; k++)
            swap_back(&manifolds->items[result.first + k], vec3_negate(vec3_from(adapted->pair.offset)));
    }
    assert(scratch->out_of_memory || results_are_sound(results, count, manifolds));
    return !scratch->out_of_memory;
}
