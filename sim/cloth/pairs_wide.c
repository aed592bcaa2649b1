#include "sim/cloth/pairs.h"

#include "sim/cloth/points_wide.h"
#include "sim/cloth/sheet.h"

// Cloths that start too near each other part no faster than this, in metres a second.
#define PARTING_SPEED 2.0F

// A pair is fast when it moves by more than this share of its distance in an iteration.
#define FAST_SHARE 0.6F
// Particles fewer edges apart than this overtake each other when cloth crumples. Their links put them right,
// and sending them back would tie knots.
#define STRANGER_EDGES 6.0F

enum { BLOCK_PAIRS = LANES * LANES };

void WIDE(pairs_bound_tile)(const TileWork *work, Crowd *crowd) {
    const Patch *patches = work->sheet->fabric->patches.items;
    for (const Patch *patch = patches + work->tile->patches.begin; patch < patches + work->tile->patches.end;
         patch++)
        for (size_t i = 0; i < patch->count; i++) {
            Wide3 places = points_load(crowd->places, patch_particle(patch, i));
            hierarchy_set(&crowd->tree, (size_t)patch->rank * LANES + i,
                          wide_bounds(wide_first_lanes((int32_t)patch->lanes), places, places));
        }
}

// Bit 8 i + k is set when particle `first` + i is within reach of lane k.
WIDE_INLINE uint64_t near_bits(Points points, uint32_t first, Wide3 others, float reach) {
    uint64_t bits = 0;
#pragma GCC unroll 8
    for (uint32_t i = 0; i < LANES; i++) {
        Wide3 gap = wide3_sub(others, wide3_splat(points_get(points, first + i)));
        bits |= (uint64_t)wide_mask_bits(wide_less(wide3_dot(gap, gap), wide_splat(reach * reach)))
                << (i * LANES);
    }
    return bits;
}

// `a` and `b` are the blocks' first particles.
WIDE_INLINE void list_blocks(const Meeting *meeting, uint32_t a, uint32_t b, uint64_t wanted, PairList *pairs) {
    Wide3 others = wide3_add(points_load(meeting->crowd_b->places, b), wide3_splat(meeting->offset));
    uint64_t bits = wanted & near_bits(meeting->crowd_a->places, a, others, meeting->reach);
    if (!bits) return;
    if (meeting->a == meeting->b) {
        Points rest = meeting->a->fabric->rest;
        bits &= ~near_bits(rest, a, points_load(rest, b), meeting->rest_reach);
    }
    size_t count = pairs->a.count;
    for (; bits; bits &= bits - 1, count++) {
        uint32_t bit = (uint32_t)__builtin_ctzll(bits);
        pairs->a.items[count] = a + bit / LANES;
        pairs->b.items[count] = b + bit % LANES;
    }
    pairs->a.count = pairs->b.count = count;
}

WIDE_INLINE Bounds reach_of(const Meeting *meeting, Bounds box) {
    return bounds_grow((Bounds){vec3_sub(box.low, meeting->offset), vec3_sub(box.high, meeting->offset)},
                       meeting->reach);
}

static bool list_patches(const Meeting *meeting, const Patch *a, const Patch *b, PairList *pairs) {
    const uint64_t every_row = 0x0101010101010101U, above_diagonal = 0x0080c0e0f0f8fcfeU;
    if (!pairs_make_room(pairs, (size_t)a->count * b->count * BLOCK_PAIRS)) return false;
    const HierarchyNode *node = &meeting->crowd_b->tree.nodes[b->rank];
    uint64_t wanted = (every_row >> (LANES - a->lanes) * LANES) * ((1U << b->lanes) - 1);
    bool same = a == b && meeting->a == meeting->b;
    for (uint32_t i = 0; i < a->count; i++) {
        Bounds box = reach_of(meeting, hierarchy_get(&meeting->crowd_a->tree, (size_t)a->rank * LANES + i));
        uint32_t blocks = wide_mask_bits(wide_bounds_overlap(node->low, node->high, box));
        if (same) blocks &= ~0U << i;
        while (blocks) {
            uint32_t k = (uint32_t)next_lane(&blocks);
            list_blocks(meeting, (a->first + i * a->stride) * LANES, (b->first + k * b->stride) * LANES,
                        same && i == k ? wanted & above_diagonal : wanted, pairs);
        }
    }
    return true;
}

bool WIDE(pairs_find)(const Meeting *meeting, TileWork *work, PairList *pairs) {
    const Fabric *other = meeting->b->fabric;
    const Hierarchy *tree = &meeting->crowd_a->tree;
    pairs->a.count = pairs->b.count = 0;
    for (uint32_t index = work->tile->patches.begin; index < work->tile->patches.end; index++) {
        const Patch *patch = &meeting->a->fabric->patches.items[index];
        Bounds box =
            reach_of(meeting, hierarchy_get(tree, (size_t)tree->level_starts[1] * LANES + patch->rank));
        if (!WIDE(hierarchy_query)(&meeting->crowd_b->tree, box, 1, &work->found)) return false;
        for (size_t i = 0; i < work->found.count; i++) {
            uint32_t near = other->patch_order[work->found.items[i]];
            if (meeting->a == meeting->b && near < index) continue;
            if (!list_patches(meeting, patch, &other->patches.items[near], pairs)) return false;
        }
    }
    return pairs_end_list(pairs);
}

WIDE_INLINE Wide4 load_records(float *records, const uint32_t *particles) {
    float *rows[LANES];
    records_find(rows, records, particles);
    return wide_load_rows(rows, 0);
}

WIDE_INLINE Wide3 gap_between(const Meeting *meeting, Wide4 a, Wide4 b) {
    return wide3_sub(wide3_sub(wide3_from4(a), wide3_from4(b)), wide3_splat(meeting->offset));
}

WIDE_INLINE uint32_t lanes_left(size_t count) { return count < LANES ? (1U << count) - 1 : (1U << LANES) - 1; }

// Keeps the pairs that touch, and those that are fast and near enough to have passed each other.
static void sift(const Meeting *meeting, const PairList *pairs, PairList *kept) {
    const float distance = meeting->distance;
    size_t count = 0;
    for (size_t first = 0; first < pairs->a.count; first += LANES) {
        const uint32_t *a = pairs->a.items + first, *b = pairs->b.items + first;
        Wide4 at_a = load_records(meeting->a->records, a), at_b = load_records(meeting->b->records, b);
        Wide3 gap = gap_between(meeting, at_a, at_b);
        Wide moves = at_a.w + at_b.w;
        Wide reach = distance + wide_keep(wide_greater(moves, wide_splat(FAST_SHARE * distance)), moves);
        uint32_t bits =
            wide_mask_bits(wide_less(wide3_dot(gap, gap), reach * reach)) & lanes_left(pairs->a.count - first);
        for (; bits; count++) {
            int lane = next_lane(&bits);
            kept->a.items[count] = a[lane];
            kept->b.items[count] = b[lane];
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

WIDE_INLINE WideMask are_strangers(const Fabric *fabric, const uint32_t *a, const uint32_t *b) {
    WideInt first, second;
    memcpy(&first, a, sizeof first);
    memcpy(&second, b, sizeof second);
    Wide3 gap = wide3_sub(points_pick(fabric->rest, first), points_pick(fabric->rest, second));
    float reach = STRANGER_EDGES * fabric->mean_edge;
    return wide_greater(wide3_dot(gap, gap), wide_splat(reach * reach));
}

// A fast pair is sent back the way it came. A slow one parts the shortest way, which lets knots work loose.
static void test_pairs(const Meeting *meeting, const uint32_t *a, const uint32_t *b, uint32_t lanes,
                       PairContactArray *contacts) {
    Wide4 old_a = load_records(meeting->a->old_records, a), old_b = load_records(meeting->b->old_records, b);
    Wide3 now =
        gap_between(meeting, load_records(meeting->a->records, a), load_records(meeting->b->records, b));
    Wide3 before = gap_between(meeting, old_a, old_b), way = wide3_sub(now, before), touch = now;
    float fast_move = FAST_SHARE * meeting->distance;
    WideMask fast = wide_greater(wide3_dot(way, way), wide_splat(fast_move * fast_move));
    if (meeting->a == meeting->b && wide_any(fast)) fast &= are_strangers(meeting->a->fabric, a, b);
    if (wide_any(fast)) touch = wide3_select(fast, first_touch(before, way, meeting->distance), now);
    Wide3 normal = wide3_scale(touch, wide3_inverse_length(touch));
    Wide distance = wide_splat(meeting->distance);
    if (meeting->a != meeting->b)
        distance = wide_min(distance, wide3_length(before) + PARTING_SPEED * meeting->a->rates.duration);
    Wide share = meeting->stiffness * wide_inverse_or_zero(old_a.w + old_b.w);
    lanes &= wide_mask_bits(wide_less(wide3_dot(normal, now), distance));
    distance += wide3_dot(normal, wide3_splat(meeting->offset));
    Wide share_a = old_a.w * share, share_b = old_b.w * share;
    while (lanes) {
        int lane = next_lane(&lanes);
        contacts->items[contacts->count++] = (PairContact){
            a[lane], b[lane], wide3_lane(normal, lane), distance[lane], share_a[lane], share_b[lane]};
    }
}

bool WIDE(pairs_test)(const Meeting *meeting, TileWork *work, const PairList *pairs,
                      PairContactArray *contacts) {
    PairList *close = &work->close_pairs;
    close->a.count = close->b.count = 0;
    if (!pairs_make_room(close, pairs->a.count)) return false;
    sift(meeting, pairs, close);
    if (!pairs_end_list(close) || !ARRAY_RESERVE(*contacts, contacts->count + close->a.count)) return false;
    for (size_t first = 0; first < close->a.count; first += LANES)
        test_pairs(meeting, close->a.items + first, close->b.items + first, lanes_left(close->a.count - first),
                   contacts);
    return true;
}
