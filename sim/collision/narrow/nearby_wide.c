// Most triangles under a shape's box are far from the shape. A pair with a mesh also remembers which were
// within some clearance, and leaves the tree alone until it may have moved by that much (Verlet 1967).
#include "sim/collision/narrow/nearby.h"
#include "sim/collision/narrow/view.h"
#include "sim/geometry/box_tree_lanes.h"

// A list is made for a way of this many margins, or this share of a triangle's width if that is more. The last
// is the most, as a share of the shape's reach.
static const float SPARE_MARGINS = 1, SPARE_WIDTH_SHARE = 0.15F, SPARE_REACH_SHARE = 0.5F;
// A point of contact may be this many slops beside its triangle.
static const float BESIDE_SLOPS = 2;
// A mesh of fewer triangles stays in the processor's cache.
enum { CACHED_TRIANGLES = 4096 };

// A mesh's triangles are in the order of its tree, so near ones fall into few runs. The cache has two words for
// each: its number, and a bit for each triangle in it. A run with no bits ends the list.
enum { RUN_LENGTH = 32, MOST_RUNS = NARROW_CACHE_WORDS / 2, MOST_LISTED = MOST_RUNS * RUN_LENGTH };
#define TOO_MANY_RUNS UINT32_MAX

WIDE_INLINE Wide lowest_corner(const Wide3 corners[3], Wide3 direction) {
    return wide_min(wide_min(wide3_dot(corners[0], direction), wide3_dot(corners[1], direction)),
                    wide3_dot(corners[2], direction));
}

// A corner that has gone through the surface is found by the triangle over it. So the hull counts as drawn up
// from there by its `depth`.
WIDE_INLINE WideMask beyond_faces(const Solid *body, const FacetBlock *block, Wide3 up, Wide depth,
                                  float clear) {
    WideMat3 rotation = wide_mat3_splat(body->rotation);
    Wide3 corners[3], rise = wide3_scale(wide_mat3_apply_transposed(rotation, up), depth);
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) corners[k] = wide_mat3_apply_transposed(rotation, block->corners[k]);
    Wide highest = wide_splat(-INFINITY);
    for (const HullFace *face = body->hull->faces; face < body->hull->faces + body->hull->face_count; face++) {
        Wide3 normal = wide3_splat(face->normal);
        highest = wide_max(lowest_corner(corners, normal) - face->offset -
                               wide_max(wide3_dot(rise, normal), WIDE_ZERO),
                           highest);
    }
    return wide_greater(highest, wide_splat(clear));
}

// Along the way from the shape's axis to the middle of each triangle.
WIDE_INLINE WideMask beyond_axis(const Solid *body, const FacetBlock *block, float clear) {
    const Wide3 *corners = block->corners;
    Wide3 axis = wide3_splat(body->rotation.y),
          middle = wide3_scale(wide3_add(wide3_add(corners[0], corners[1]), corners[2]), wide_splat(1.0F / 3));
    Wide half = wide_splat(body->geometry->half_length);
    Wide3 way =
        wide3_unit_or_zero(wide3_sub_scaled(middle, axis, wide_clamp(wide3_dot(middle, axis), -half, half)));
    return wide_greater(lowest_corner(corners, way) - wide_abs(wide3_dot(axis, way)) * half,
                        wide_splat(body->geometry->radius + clear));
}

// All below a heightfield is solid, so a triangle that the shape is under stays.
WIDE_INLINE WideMask may_be_within(const SurfaceVisit *visit, const FacetBlock *block, float clear) {
    float least_depth = visit->shapes->pair->least_depth;
    const Solid *body = &visit->body;
    WideMask behind = wide_less(
        wide3_dot(block->normal, wide3_sub(wide3_splat(visit->center), block->corners[0])), WIDE_ZERO);
    Wide3 up = wide3_select(behind, wide3_negate(block->normal), block->normal);
    Wide gap = solid_lowest(body, up) - wide3_dot(up, block->corners[0]);
    WideMask near = block->used & wide_less_equal(gap, wide_splat(least_depth > 0 ? -least_depth : clear));
    if (wide_any(near))
        near &= ~(body->hull ? beyond_faces(body, block, up, wide_max(-gap, WIDE_ZERO), clear)
                             : beyond_axis(body, block, clear));
    if (visit->sheet.geometry->heightfield) near |= block->used & behind;
    return near;
}

// Moves the chosen of eight entries to an earlier place, and leaves those after the eight as they are.
WIDE_INLINE void pack_entries(uint32_t *entries, uint32_t to, uint32_t from, WideInt order) {
    wide_store((float *)entries + to, wide_permute(wide_load((const float *)entries + from), order));
}

// Drops the listed triangles that are surely further off than `clear`.
static uint32_t drop_far(const SurfaceVisit *visit, uint32_t count, float clear) {
    NarrowScratch *scratch = visit->scratch;
    uint32_t kept = 0;
    // The next block is loaded before this one is judged, so that neither waits for the other.
    FacetBlock blocks[2];
    if (count) WIDE(sheet_load)(&visit->sheet, scratch, 0, count, &blocks[0]);
    for (uint32_t from = 0, own = 0; from < count; from += LANES, own = !own) {
        if (from + LANES < count) WIDE(sheet_load)(&visit->sheet, scratch, from + LANES, count, &blocks[!own]);
        uint32_t bits = wide_mask_bits(may_be_within(visit, &blocks[own], clear));
        pack_entries(scratch->triangles.items, kept, from, lanes_in(bits));
        if (visit->sheet.geometry->heightfield) pack_entries(scratch->rows.items, kept, from, lanes_in(bits));
        kept += (uint32_t)__builtin_popcount(bits);
    }
    return kept;
}

// The shape's box, with more room on each of its sides: first the low ones.
WIDE_INLINE Bounds box_of(const SurfaceVisit *visit, Wide3 sides, Wide room) {
    Wide lowest = solid_lowest(&visit->body, sides) - room;
    return (Bounds){{lowest[0], lowest[1], lowest[2]}, {-lowest[3], -lowest[4], -lowest[5]}};
}

#define BOX_SIDES ((Wide3){{1, 0, 0, -1, 0, 0}, {0, 1, 0, 0, -1, 0}, {0, 0, 1, 0, 0, -1}})

uint32_t WIDE(nearby_gather_all)(SurfaceVisit *visit) {
    Bounds box =
        box_of(visit, BOX_SIDES, view_margin(visit, -wide3_dot(BOX_SIDES, wide3_splat(visit->travel))));
    return WIDE(sheet_gather)(&visit->sheet, visit->scratch, &box);
}

static void remember_list(NarrowCache *cache, const uint32_t *triangles, uint32_t count) {
    uint32_t *words = memset(cache->words, 0, sizeof cache->words);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t run = triangles[i] / RUN_LENGTH, at = 0;
        while (at < NARROW_CACHE_WORDS && words[at + 1] && words[at] != run) at += 2;
        if (at == NARROW_CACHE_WORDS) {
            words[0] = TOO_MANY_RUNS;
            return;
        }
        words[at] = run;
        words[at + 1] |= 1U << triangles[i] % RUN_LENGTH;
    }
}

static uint32_t make_list(SurfaceVisit *visit, NarrowCache *cache, float needed) {
    float width = visit->sheet.geometry->mesh->triangle_width,
          clear = needed + float_min(float_max(SPARE_MARGINS * visit->margin, SPARE_WIDTH_SHARE * width),
                                     SPARE_REACH_SHARE * visit->body.geometry->reach);
    Bounds box = box_of(visit, BOX_SIDES, wide_splat(clear));
    uint32_t count = drop_far(visit, WIDE(sheet_gather)(&visit->sheet, visit->scratch, &box), clear);
    cache->place = (Pose){visit->sheet.coarse, visit->turn};
    cache->clear = clear - 0x1p-22F * vec3_length(visit->sheet.coarse);
    remember_list(cache, visit->scratch->triangles.items, count);
    return count;
}

WIDE_INLINE uint32_t recall_list(const NarrowCache *cache, uint32_t *triangles) {
    uint32_t count = 0;
    for (const uint32_t *run = cache->words; run < cache->words + NARROW_CACHE_WORDS && run[1]; run += 2)
        FOR_EACH_BIT(place, run[1]) triangles[count++] = run[0] * RUN_LENGTH + (uint32_t)place;
    return count;
}

// The furthest that the shape's surface can be from where it was. A turn about its axis moves none of it.
WIDE_INLINE float moved_since(const SurfaceVisit *visit, const Pose *place) {
    const Geometry *geometry = visit->body.geometry;
    float swing = visit->body.hull
                      ? 2 * vec3_length(quat_vector(quat_mul(visit->turn, quat_inverse(place->orientation)))) *
                            geometry->reach
                      : vec3_distance(visit->body.rotation.y, mat3_from_quat(place->orientation).y) *
                            (geometry->kind == GEOMETRY_CYLINDER ? geometry->reach : geometry->half_length);
    return vec3_distance(visit->sheet.coarse, place->position) + swing;
}

// A test for deep overlaps alone has a cache that is thrown away, and so makes no list.
static uint32_t gather_from_mesh(SurfaceVisit *visit, float needed) {
    const NarrowPair *pair = visit->shapes->pair;
    IndexArray *triangles = &visit->scratch->triangles;
    bool holds = needed + moved_since(visit, &pair->cache->place) <= pair->cache->clear;
    if (!holds && pair->least_depth == 0) return make_list(visit, pair->cache, needed);
    if (!holds || pair->cache->words[0] == TOO_MANY_RUNS) return WIDE(nearby_gather_all)(visit);
    triangles->count = 0;
    if (!scratch_check(visit->scratch, ARRAY_RESERVE(*triangles, (size_t)MOST_LISTED + LANES))) return 0;
    return recall_list(pair->cache, triangles->items);
}

WIDE_INLINE bool is_large(const Mesh *mesh) { return mesh && mesh->triangle_count > CACHED_TRIANGLES; }

// Only a hull asks often whether a vertex is a peak of its fan.
WIDE_INLINE void fetch_neighbours(const SurfaceVisit *visit, uint32_t count) {
    const Mesh *mesh = visit->sheet.geometry->mesh;
    const uint32_t *triangles = visit->scratch->triangles.items;
    for (uint32_t i = 0; i < count; i++) {
        prefetch_line(&mesh->wings[3 * (size_t)triangles[i]]);
        prefetch_line(&mesh->wings[3 * (size_t)triangles[i] + 3]);
    }
    for (uint32_t i = 0; visit->body.hull && i < count; i++)
        prefetch_line(&mesh->fans[mesh->fan_starts[mesh->triangles[triangles[i]].corners[0]]]);
}

uint32_t WIDE(nearby_gather)(SurfaceVisit *visit) {
    float needed = visit->margin + BESIDE_SLOPS * visit->slop;
    uint32_t count =
        visit->sheet.geometry->mesh ? gather_from_mesh(visit, needed) : WIDE(nearby_gather_all)(visit);
    if (count > LANES) count = drop_far(visit, count, needed);
    if (is_large(visit->sheet.geometry->mesh)) fetch_neighbours(visit, count);
    return count;
}

// Triangles come first, and lead to vertices.
WIDE_INLINE void fetch_run(const NarrowPair *pair, const uint32_t run[2], int stage) {
    const Mesh *mesh = pair->b->mesh;
    const Triangle *triangles = mesh->triangles + (size_t)run[0] * RUN_LENGTH;
    if (stage == 0) {
        uint32_t first = lowest_lane(run[1]), end = RUN_LENGTH - (uint32_t)__builtin_clz(run[1]);
        prefetch_bytes(triangles + first, (end - first) * sizeof *triangles);
        prefetch_line(&triangles[end - 1].corners[2]);
        return;
    }
    FOR_EACH_BIT(place, run[1]) {
        for (int k = 0; k < 3; k++) prefetch_line(&mesh->vertices[triangles[place].corners[k]]);
        if (pair->least_depth == 0) prefetch_line(&mesh->fan_starts[triangles[place].corners[0]]);
    }
}

// Each stage is asked for of all the pairs before any of it is read.
uint32_t WIDE(fetch_surfaces)(NarrowScratch *scratch, PairBatch *batch) {
    (void)scratch;
    for (int stage = 0; stage < 2; stage++)
        for (uint32_t lane = 0; lane < batch->count; lane++) {
            const NarrowPair *pair = batch->pairs[lane];
            if (!is_large(pair->b->mesh)) continue;
            const uint32_t *words = pair->cache->words;
            if (words[0] == TOO_MANY_RUNS) continue;
            for (const uint32_t *run = words; run < words + NARROW_CACHE_WORDS && run[1]; run += 2)
                fetch_run(pair, run, stage);
        }
    return (1U << batch->count) - 1;
}
