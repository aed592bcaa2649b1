// A pair as the tests see it, and the tests themselves. For *_wide.c files.
#pragma once

#include <assert.h>

#include "sim/collision/narrow/feature.h"
#include "sim/collision/narrow/patch.h"
#include "sim/geometry/operations.h"

// Two separations within this share of the slop are as good as each other.
#define TOLERANCE_SHARE 0.05F
// An overlap of more than this many slops is deep: the way out that is nearest locally may not be the best.
#define DEEP_SLOPS 2.0F
// Two directions with less than this cosine between them make a corner.
#define CORNER_COSINE 0.1F
// A direction is a way past a contact only if the shapes close along it this much more slowly.
#define GRAZE_SLOWER 0.25F
// A contact that may be bearing weight is kept if that way is within this cosine of its normal.
#define GRAZE_TURN_COSINE 0.95F

// A shape that moves by this many slops in a step skims what it touches.
#define SKIMMING_MOTION 50.0F

// The first shape is of the simpler kind, and is at the origin. Axes are the world's.
typedef struct ShapePair {
    NarrowScratch *scratch;
    const NarrowPair *pair; // with `a` the first
    Solid first, second;
    float margin, slop;
    float clearance; // for the result
} ShapePair;

// Each appends the pair's manifolds to the scratch's.
typedef void ShapePairTest(ShapePair *shapes);
ShapePairTest WIDE(collide_round_polyhedron), WIDE(collide_polyhedra), WIDE(collide_any_convex),
    WIDE(collide_plane), WIDE(collide_surface), WIDE(collide_meshes);

// Up to eight pairs with the same test. The spare lanes repeat the first.
typedef struct PairBatch {
    const NarrowPair *pairs[LANES];
    NarrowResult *results[LANES];
    uint32_t count;
    Wide3 axes; // from the first shape to the second, as the remembered features have them
} PairBatch;

// Each tests a batch at once, and fills its results. Returns a bit for each pair that it could not settle.
typedef uint32_t LaneTest(NarrowScratch *scratch, PairBatch *batch);
LaneTest WIDE(collide_rounds), WIDE(resume_axis), WIDE(resume_face), WIDE(resume_edges);
// Settles none, but asks the memory for the triangles that they remember.
LaneTest WIDE(fetch_surfaces);
// Has pairs of polyhedra remember the features that seem nearest, and fills no results. Returns those that need
// their full test whatever those are.
LaneTest WIDE(find_features);

// A slop that is a fair part of a shape's thickness would let thin shapes slip past each other, and one under
// the rounding of its size is no slop at all.
#define THINNEST_SLOPS 4.0F
#define LEAST_SLOP_SHARE 2e-5F

WIDE_INLINE float shape_pair_slop(const NarrowPair *pair) {
    float thin_a = pair->a->thickness > 0 ? pair->a->thickness : INFINITY;
    float thin_b = pair->b->thickness > 0 ? pair->b->thickness : INFINITY;
    float slop = float_min(pair->slop, float_min(thin_a, thin_b) / THINNEST_SLOPS);
    return float_max(slop, LEAST_SLOP_SHARE * float_min(pair->a->reach, pair->b->reach));
}

WIDE_INLINE void shape_pair_start(ShapePair *shapes, NarrowScratch *scratch, const NarrowPair *pair) {
    scratch->bearing = pair->bearing;
    assert(geometry_family(pair->a) <= geometry_family(pair->b));
    shapes->scratch = scratch;
    shapes->pair = pair;
    solid_place(&shapes->first, pair->a, pair->orientation_a, vec3_splat(0));
    solid_place(&shapes->second, pair->b, pair->orientation_b, vec3_from(pair->offset));
    shapes->margin = pair->margin;
    shapes->slop = shape_pair_slop(pair);
    shapes->clearance = 0;
    scratch->points.count = 0;
}

// Whether a contact would stop a motion that may be a graze. A slow motion is the trembling of a pile, in which
// no contact may come and go.
WIDE_INLINE bool shape_pair_is_blocked(const NarrowPair *pair, float approach, float separation, float slop) {
    float least = (1 - pair->brevity) * slop / 4;
    return approach > float_max(separation, least / 16) &&
           separation > -DEEP_SLOPS * float_max(slop, pair->give) &&
           vec3_length_squared(pair->motion) > least * least;
}

WIDE_INLINE bool shape_pair_may_bear(float separation, float slop) {
    return separation <= 2 * TOLERANCE_SHARE * slop;
}

// Adds the manifold of two convex shapes from the scratch's points, unless they only graze each other.
void WIDE(shape_pair_finish)(ShapePair *shapes, const Vec3 *normal, float separation);

// Adds the nearest point that a search found, if clipping, which reached `deepest`, has missed it.
WIDE_INLINE void shape_pair_add_witness(NarrowScratch *scratch, ManifoldPoint witness, float deepest,
                                        float slop) {
    if (deepest > witness.separation + TOLERANCE_SHARE / 5 * slop)
        scratch_add_point(scratch, witness.position, witness.separation);
}

// What NarrowCache.words[3] says that the other words hold.
typedef enum Memory { MEMORY_NONE, MEMORY_AXIS, MEMORY_FIRST_FACE, MEMORY_SECOND_FACE, MEMORY_EDGES } Memory;

WIDE_INLINE void cache_remember_axis(NarrowCache *cache, Vec3 axis) {
    memcpy(cache->words, &axis, sizeof axis);
    cache->words[3] = MEMORY_AXIS;
}

WIDE_INLINE void shape_pair_remember_axis(ShapePair *shapes, Vec3 axis, float gap) {
    shapes->clearance = gap > shapes->margin ? gap : 0;
    cache_remember_axis(shapes->pair->cache, axis);
}

// For edges, `index` is the first shape's.
WIDE_INLINE void shape_pair_remember(const ShapePair *shapes, Memory kind, uint32_t index,
                                     uint32_t other_index) {
    uint32_t *words = shapes->pair->cache->words;
    words[0] = index;
    words[1] = other_index;
    words[2] = 0;
    words[3] = kind;
}

// Whether the axis that last parted the shapes, or else the line between them, still does.
WIDE_INLINE bool shape_pair_still_apart(ShapePair *shapes) {
    const NarrowCache *cache = shapes->pair->cache;
    Vec3 axis;
    if (cache->words[3] == MEMORY_AXIS)
        memcpy(&axis, cache->words, sizeof axis);
    else if (cache->words[3] == MEMORY_NONE)
        axis = vec3_normalize_or(shapes->second.position, (Vec3){0, 1, 0});
    else
        return false;
    float gap = solid_gap(&shapes->first, &shapes->second, axis);
    if (gap > shapes->margin) shapes->clearance = gap;
    return gap > shapes->margin;
}
