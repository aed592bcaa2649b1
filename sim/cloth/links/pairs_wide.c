#include "sim/cloth/links/pairs.h"

#include "sim/cloth/points_wide.h"
#include "sim/cloth/sheet.h"

// Cloths that start too near each other part no faster than this, in metres a second.
#define PARTING_SPEED 2.0F

// Pairs this many distances apart become contacts too, as others may push them together. So heaps lie still.
#define CONTACT_REACH 1.06F
// A pair is fast when it moves by more than this share of its distance in an iteration.
#define FAST_SHARE 0.6F
// Particles fewer edges apart than this overtake each other when cloth crumples. Their links put them right,
// and sending them back would tie knots.
#define STRANGER_EDGES 6.0F

enum { BLOCK_PAIRS = LANES * LANES, LISTED_AT_ONCE = 4 };
// Successive contacts share a particle and would wait for each other, so a pass strides through them.
enum { CONTACT_STRIDE = 7 };

// A particle's record, or half a contact.
typedef float Row __attribute__((vector_size(16), aligned(4), may_alias));
typedef int32_t RowBits __attribute__((vector_size(16)));

void WIDE(pairs_bound_tile)(const TileWork *work, ParticleTree *particles) {
    const MeshPatch *patches = work->sheet->mesh->patches.items;
    for (const MeshPatch *patch = patches + work->tile->patches.begin;
         patch < patches + work->tile->patches.end; patch++)
        for (size_t i = 0; i < patch->count; i++) {
            Wide3 places = points_load(particles->places, patch_particle(patch, i));
            box_tree_set(&particles->tree, patch->rank * LANES + (uint32_t)i,
                         wide_bounds(wide_first_lanes((int32_t)patch->lanes), places, places));
        }
}

// Bit 8 i + k is set when particle `first` + i is within reach of lane k.
WIDE_INLINE uint64_t near_bits(Points points, uint32_t first, Wide3 others, float reach) {
    uint64_t bits = 0;
    Wide outside = wide_splat(-reach * reach);
#pragma GCC unroll 8
    for (size_t i = 0; i < LANES; i++) {
        Wide3 gap =
            wide3_sub(others, (Wide3){wide_splat((points.x + first)[i]), wide_splat((points.y + first)[i]),
                                      wide_splat((points.z + first)[i])});
        Wide excess = wide_fma(gap.z, gap.z, wide_fma(gap.y, gap.y, wide_fma(gap.x, gap.x, outside)));
        bits |= (uint64_t)wide_mask_bits(wide_less(excess, WIDE_ZERO)) << (i * LANES);
    }
    return bits;
}

WIDE_INLINE Bounds reach_of(const SheetPair *sheet_pair, Bounds box) {
    return bounds_grow((Bounds){vec3_sub(box.low, sheet_pair->offset), vec3_sub(box.high, sheet_pair->offset)},
                       sheet_pair->reach);
}

// Bit 8 i + k is set when the boxes of block i of one patch and block k of the other are within reach.
WIDE_INLINE uint64_t near_blocks(const SheetPair *sheet_pair, const MeshPatch *a, const MeshPatch *b) {
    const BoxNode *own = box_tree_leaf(&sheet_pair->particles_a->tree, a->rank),
                  *other = box_tree_leaf(&sheet_pair->particles_b->tree, b->rank);
    Wide3 low = wide3_add(other->low, wide3_splat(vec3_sub(sheet_pair->offset, vec3_splat(sheet_pair->reach))));
    Wide3 high =
        wide3_add(other->high, wide3_splat(vec3_add(sheet_pair->offset, vec3_splat(sheet_pair->reach))));
    uint64_t bits = 0;
#pragma GCC unroll 8
    for (int i = 0; i < LANES; i++)
        bits |= (uint64_t)wide_mask_bits(
                    wide_bounds_overlap(low, high, (Bounds){wide3_lane(own->low, i), wide3_lane(own->high, i)}))
                << (i * LANES);
    return bits;
}

// Two blocks, by their first particles, and the pairs between them.
typedef struct BlockPair {
    uint32_t a, b;
    uint64_t bits;
} BlockPair;

// Drops the pairs that are near in the rest shape, and the blocks that have none left.
static size_t drop_neighbours(const SheetPair *sheet_pair, BlockPair *blocks, size_t count) {
    const uint64_t above_diagonal = 0x0080c0e0f0f8fcfeU;
    const Points rest = sheet_pair->a->mesh->rest;
    const float reach = sheet_pair->rest_reach;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        BlockPair pair = blocks[i];
        pair.bits &= ~near_bits(rest, pair.a, points_load(rest, pair.b), reach) &
                     (pair.a == pair.b ? above_diagonal : ~0ULL);
        blocks[kept] = pair;
        kept += pair.bits != 0;
    }
    return kept;
}

// Each stage keeps its results without a branch, as no predictor can guess them.
static bool list_patches(const SheetPair *sheet_pair, const MeshPatch *a, const MeshPatch *b, PairList *pairs) {
    const uint64_t every_row = 0x0101010101010101U, from_diagonal = 0x80c0e0f0f8fcfeffU;
    const uint64_t wanted = (every_row >> (LANES - a->lanes) * LANES) * ((1U << b->lanes) - 1);
    const Points own = sheet_pair->particles_a->places, other = sheet_pair->particles_b->places;
    bool one_cloth = sheet_pair->a == sheet_pair->b;
    BlockPair blocks[BLOCK_PAIRS];
    size_t count = 0;
    for (uint64_t near = near_blocks(sheet_pair, a, b) & (one_cloth && a == b ? from_diagonal : ~0ULL); near;
         near &= near - 1) {
        size_t bit = (size_t)__builtin_ctzll(near);
        BlockPair pair = {(uint32_t)patch_particle(a, bit / LANES), (uint32_t)patch_particle(b, bit % LANES),
                          wanted};
        pair.bits &=
            near_bits(own, pair.a, wide3_add(points_load(other, pair.b), wide3_splat(sheet_pair->offset)),
                      sheet_pair->reach);
        blocks[count] = pair;
        count += pair.bits != 0;
    }
    if (one_cloth && bounds_overlap(bounds_grow(a->rest, sheet_pair->rest_reach), b->rest))
        count = drop_neighbours(sheet_pair, blocks, count);
    if (!count) return true;
    if (!pairs_make_room(pairs, count * BLOCK_PAIRS)) return false;
    uint32_t *firsts = pairs->a.items, *seconds = pairs->b.items;
    size_t listed = pairs->a.count;
    for (const BlockPair *pair = blocks; pair < blocks + count; pair++) {
        uint64_t bits = pair->bits;
        size_t at = listed;
        listed += (size_t)__builtin_popcountll(bits);
        do {
#pragma GCC unroll 4
            for (int i = 0; i < LISTED_AT_ONCE; i++, at++, bits &= bits - 1) {
                uint32_t bit = (uint32_t)__builtin_ctzll(bits | 1ULL << (BLOCK_PAIRS - 1));
                firsts[at] = pair->a + bit / LANES;
                seconds[at] = pair->b + bit % LANES;
            }
        } while (bits);
    }
    pairs->a.count = pairs->b.count = listed;
    return true;
}

// Two patches of one cloth are listed by one of them. Taking turns gives the tiles equal work.
static bool is_listed_by(uint32_t own, uint32_t other) {
    return own == other || (own < other) == ((own ^ other) & 1);
}

bool WIDE(pairs_find)(const SheetPair *sheet_pair, TileWork *work, PairList *pairs) {
    const ClothMesh *other = sheet_pair->b->mesh;
    const BoxTree *tree = &sheet_pair->particles_a->tree;
    pairs->a.count = pairs->b.count = 0;
    for (uint32_t index = work->tile->patches.begin; index < work->tile->patches.end; index++) {
        const MeshPatch *patch = &sheet_pair->a->mesh->patches.items[index];
        Bounds box = reach_of(sheet_pair, box_tree_leaf_bounds(tree, patch->rank));
        if (!WIDE(box_tree_query_ranked)(&sheet_pair->particles_b->tree, box, BOX_LEAVES, &work->found))
            return false;
        for (size_t i = 0; i < work->found.count; i++) {
            uint32_t near = other->patch_order[work->found.items[i]];
            if (sheet_pair->a == sheet_pair->b && !is_listed_by(index, near)) continue;
            if (!list_patches(sheet_pair, patch, &other->patches.items[near], pairs)) return false;
        }
    }
    return pairs_end_list(pairs);
}

WIDE_INLINE Wide4 load_records(float *records, const uint32_t *particles) {
    float *rows[LANES];
    records_find(rows, records, particles);
    return wide_load_rows(rows, 0);
}

WIDE_INLINE Wide3 gap_between(const SheetPair *sheet_pair, Wide4 a, Wide4 b) {
    return wide3_sub(wide3_sub(wide3_from4(a), wide3_from4(b)), wide3_splat(sheet_pair->offset));
}

WIDE_INLINE uint32_t lanes_left(size_t count) { return count < LANES ? (1U << count) - 1 : (1U << LANES) - 1; }

// Keeps the pairs that nearly touch, and those that are fast and near enough to have passed each other.
static void sift(const SheetPair *sheet_pair, const PairList *pairs, PairList *kept) {
    const float distance = sheet_pair->distance;
    uint32_t *firsts = kept->a.items, *seconds = kept->b.items;
    size_t count = 0;
    for (size_t first = 0; first < pairs->a.count; first += LANES) {
        const uint32_t *a = pairs->a.items + first, *b = pairs->b.items + first;
        Wide4 at_a = load_records(sheet_pair->a->records, a), at_b = load_records(sheet_pair->b->records, b);
        Wide3 gap = gap_between(sheet_pair, at_a, at_b);
        Wide moves = at_a.w + at_b.w;
        Wide reach =
            CONTACT_REACH * distance + wide_keep(wide_greater(moves, wide_splat(FAST_SHARE * distance)), moves);
        uint32_t bits =
            wide_mask_bits(wide_less(wide3_dot(gap, gap), reach * reach)) & lanes_left(pairs->a.count - first);
#pragma GCC unroll 8
        for (int lane = 0; lane < LANES; lane++) {
            firsts[count] = a[lane];
            seconds[count] = b[lane];
            count += bits >> lane & 1;
        }
    }
    kept->a.count = kept->b.count = count;
}

// Where a pair that goes from `before` by `way` first comes within the distance; else where it ends.
WIDE_INLINE Wide3 first_touch(Wide3 before, Wide3 way, float distance) {
    Wide outside = wide3_dot(before, before) - distance * distance, closing = -wide3_dot(before, way);
    Wide square = wide_fnma(wide3_dot(way, way), outside, closing * closing);
    Wide time = wide_max(outside, WIDE_ZERO) /
                wide_max(closing + wide_sqrt(wide_max(square, WIDE_ZERO)), wide_splat(CLOTH_TINY));
    return wide3_add_scaled(
        before, way, wide_select(wide_less(square, WIDE_ZERO), wide_splat(1), wide_min(time, wide_splat(1))));
}

WIDE_INLINE WideMask are_strangers(const ClothMesh *mesh, const uint32_t *a, const uint32_t *b) {
    WideInt first, second;
    memcpy(&first, a, sizeof first);
    memcpy(&second, b, sizeof second);
    Wide3 gap = wide3_sub(points_pick(mesh->rest, first), points_pick(mesh->rest, second));
    float reach = STRANGER_EDGES * mesh->mean_edge;
    return wide_greater(wide3_dot(gap, gap), wide_splat(reach * reach));
}

// A fast pair is sent back the way it came. A slow one parts the shortest way, which lets knots work loose.
static void test_pairs(const SheetPair *sheet_pair, const uint32_t *a, const uint32_t *b, uint32_t lanes,
                       PairContactArray *contacts) {
    Wide4 old_a = load_records(sheet_pair->a->old_records, a),
          old_b = load_records(sheet_pair->b->old_records, b);
    Wide3 now = gap_between(sheet_pair, load_records(sheet_pair->a->records, a),
                            load_records(sheet_pair->b->records, b));
    Wide3 before = gap_between(sheet_pair, old_a, old_b), way = wide3_sub(now, before), touch = now;
    float fast_move = FAST_SHARE * sheet_pair->distance;
    WideMask fast = wide_greater(wide3_dot(way, way), wide_splat(fast_move * fast_move));
    if (sheet_pair->a == sheet_pair->b && wide_any(fast)) fast &= are_strangers(sheet_pair->a->mesh, a, b);
    if (wide_any(fast)) touch = wide3_select(fast, first_touch(before, way, sheet_pair->distance), now);
    Wide3 normal = wide3_scale(touch, wide3_inverse_length(touch));
    Wide distance = wide_splat(sheet_pair->distance);
    if (sheet_pair->a != sheet_pair->b)
        distance = wide_min(distance, wide3_length(before) + PARTING_SPEED * sheet_pair->a->rates.duration);
    Wide share = sheet_pair->stiffness * wide_inverse_or_zero(old_a.w + old_b.w);
    lanes &= wide_mask_bits(wide_less(wide3_dot(normal, now), CONTACT_REACH * distance));
    distance += wide3_dot(normal, wide3_splat(sheet_pair->offset));
    // The lanes that are not wanted go to a spare contact.
    PairContact spare;
    float *rows[LANES];
    size_t count = contacts->count;
#pragma GCC unroll 8
    for (int lane = 0; lane < LANES; lane++) {
        rows[lane] = (float *)(lanes >> lane & 1 ? &contacts->items[count] : &spare);
        count += lanes >> lane & 1;
    }
    Wide4 ends = {.z = old_a.w * share, .w = old_b.w * share};
    memcpy(&ends.x, a, sizeof ends.x);
    memcpy(&ends.y, b, sizeof ends.y);
    wide_store_rows(rows, 0, ends);
    wide_store_rows(rows, 4, wide4_from3(normal, distance));
    contacts->count = count;
}

bool WIDE(pairs_test)(const SheetPair *sheet_pair, TileWork *work, const PairList *pairs,
                      PairContactArray *contacts) {
    PairList *close = &work->close_pairs;
    close->a.count = close->b.count = 0;
    if (!pairs_make_room(close, pairs->a.count)) return false;
    sift(sheet_pair, pairs, close);
    if (!pairs_end_list(close) || !ARRAY_RESERVE(*contacts, contacts->count + close->a.count)) return false;
    for (size_t first = 0; first < close->a.count; first += LANES)
        test_pairs(sheet_pair, close->a.items + first, close->b.items + first,
                   lanes_left(close->a.count - first), contacts);
    return true;
}

WIDE_INLINE void part_pair(const PairContact *contact, Row *a, Row *b) {
    const RowBits first_three = {-1, -1, -1, 0};
    Row normal = (Row)((RowBits)((const Row *)contact)[1] & first_three);
    Row products = normal * (a[contact->a] - b[contact->b]);
    products += __builtin_shufflevector(products, products, 2, 3, 0, 1);
    Row overlap = contact->distance - (products + __builtin_shufflevector(products, products, 1, 0, 3, 2));
    Row push = normal * (Row)((RowBits)overlap & (overlap > 0));
    a[contact->a] += push * contact->share_a;
    b[contact->b] -= push * contact->share_b;
}

// One push leads to the next, so rigid contacts get a second pass.
void WIDE(pairs_part)(const SheetPair *sheet_pair, const PairContact *contacts, size_t begin, size_t end) {
    Row *a = (Row *)sheet_pair->a->records, *b = (Row *)sheet_pair->b->records;
    size_t rounds = sheet_pair->rigid ? 2 * CONTACT_STRIDE : CONTACT_STRIDE;
    for (size_t round = 0; round < rounds; round++)
        for (size_t i = begin + round % CONTACT_STRIDE; i < end; i += CONTACT_STRIDE)
            part_pair(&contacts[i], a, b);
}
