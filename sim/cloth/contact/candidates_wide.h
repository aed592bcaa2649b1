// Finds the pairs of a chunk's elements and of another surface's whose boxes meet.
//
// The trees are walked level by level, so that a team can share the work and still keep one order: by surface,
// by the chunk's branch, by the other's leaf, by its own leaf, and by their lanes.
#pragma once

#include "sim/cloth/contact/rows_wide.h"

// Of the 64 pairs of a leaf's lanes, those whose second is after the first.
#define UPPER_TRIANGLE 0x0080c0e0f0f8fcfeU
// A candidate is the number of a visit times this, plus its own lane times LANES, plus the other's.
enum { LEAF_PAIRS = LANES * LANES };

typedef struct Search {
    const ContactSpace *space;
    GLOBAL ContactChunk *chunk;
    Team team;
    GLOBAL ContactScratch *scratch;
    IndexSpan surfaces; // those of them that the chunk meets, but its own cloth only alone
    bool same_cloth;
    uint32_t side; // of the scratch's visits
} Search;

// Of a node's lanes from `first` on.
WIDE_INLINE WideMask node_meets(GLOBAL const BoxNode *node, int first, Bounds box) {
    return wide_less_equal(LANES_FROM(node->low.x, first), wide_splat(box.high.x)) &
           wide_less_equal(wide_splat(box.low.x), LANES_FROM(node->high.x, first)) &
           wide_less_equal(LANES_FROM(node->low.y, first), wide_splat(box.high.y)) &
           wide_less_equal(wide_splat(box.low.y), LANES_FROM(node->high.y, first)) &
           wide_less_equal(LANES_FROM(node->low.z, first), wide_splat(box.high.z)) &
           wide_less_equal(wide_splat(box.low.z), LANES_FROM(node->high.z, first));
}

WIDE_INLINE uint32_t lanes_that_meet(GLOBAL const BoxNode *node, Bounds box) {
    uint32_t bits = 0;
    EACH_OF_FEW
    for (int first = 0; first < LANES; first += WIDE_WIDTH)
        bits |= wide_mask_bits(node_meets(node, first, box)) << first;
    return bits;
}

WIDE_INLINE GLOBAL const BoxNode *branch_of(GLOBAL const BoxTree *tree, uint32_t leaf) {
    return &tree->nodes[box_tree_leaf(tree, leaf)->slot / LANES];
}

// The bits under a count, which may be any.
WIDE_INLINE uint32_t first_bits(int32_t count) {
    return count <= 0 ? 0 : (1U << count_min((uint32_t)count, LANES)) - 1;
}

// One walk of the other's tree serves the eight leaves of a branch.
static void start_visits(Search *search, ElementKind own_kind, ElementKind other_kind) {
    const ContactSpace *space = search->space;
    GLOBAL const ContactChunk *chunk = search->chunk;
    GLOBAL const BoxTree *tree = &chunk->layer->elements[own_kind].tree;
    IndexSpan leaves = chunk->leaves[own_kind];
    uint32_t rank = chunk->layer->rank, first = leaves.begin / LANES,
             branches = leaves.end > leaves.begin ? batches_of(leaves.end) - first : 0,
             count = branches * (search->surfaces.end - search->surfaces.begin);
    search->side = 0;
    TEAM_CLEAR(search->scratch->visits[0]);
    ALL_ITEMS (i, 0, count) {
        uint32_t surface = search->surfaces.begin + team_within(i, count) / branches;
        Visit visit = {.leaf = (first + i % branches) * LANES,
                       .other = &space->surfaces.items[surface][other_kind]};
        uint32_t slot = branch_of(tree, visit.leaf)->slot;
        visit.box = slot == NO_INDEX ? chunk->cover : box_node_lane(&tree->nodes[slot / LANES], slot % LANES);
        // One that is not finite would meet the empty lanes too.
        bool starts = team_has(i, count) && bounds_overlap(visit.box, space->covers.items[surface]) &&
                      (surface == rank) == search->same_cloth && visit.other->leaf_count &&
                      space_terms(space, rank, surface)->meets &&
                      isfinite(vec3_length_squared(vec3_sub(visit.box.high, visit.box.low)));
        uint32_t place = TEAM_APPEND(search->team, search->scratch->visits[0], starts);
        if (starts && place != NO_INDEX) search->scratch->visits[0].items[place] = visit;
    }
    team_sync();
}

// The chunk's leaves in a visit's branch that meet the other's leaf. Two edges of one cloth are a pair once.
WIDE_INLINE uint32_t own_leaves_met(const Search *search, ElementKind own_kind, bool halved, Visit visit) {
    IndexSpan leaves = search->chunk->leaves[own_kind];
    uint32_t found = visit.node - visit.other->tree.first_leaf,
             end = halved ? count_min(leaves.end, found + 1) : leaves.end;
    return lanes_that_meet(branch_of(&search->chunk->layer->elements[own_kind].tree, visit.leaf),
                           box_tree_leaf_bounds(&visit.other->tree, found)) &
           first_bits((int32_t)end - (int32_t)visit.leaf) &
           ~first_bits((int32_t)leaves.begin - (int32_t)visit.leaf);
}

// Takes the visits down to the other's leaves, and in a last round to the chunk's own.
static void descend(Search *search, ElementKind own_kind, bool halved) {
    GLOBAL ContactScratch *scratch = search->scratch;
    for (bool deeper = true, more = true; team_goes_on(more);) {
        GLOBAL const Visit *from = scratch->visits[search->side].items;
        uint32_t count = (uint32_t)scratch->visits[search->side].count, side = search->side ^= 1;
        bool branches = false;
        TEAM_CLEAR(scratch->visits[side]);
        ALL_ITEMS (i, 0, count) {
            Visit visit = from[team_within(i, count)];
            GLOBAL const BoxNode *node = &visit.other->tree.nodes[visit.node];
            uint32_t first_leaf = visit.other->tree.first_leaf;
            bool opens = visit.node < first_leaf;
            uint32_t bits = !team_has(i, count) ? 0
                            : opens             ? lanes_that_meet(node, visit.box)
                            : deeper            ? 1
                                                : own_leaves_met(search, own_kind, halved, visit);
            uint32_t place =
                TEAM_APPEND(search->team, scratch->visits[side], (uint32_t)__builtin_popcount(bits));
            for (; bits && place != NO_INDEX; bits &= bits - 1) {
                Visit next = visit;
                if (opens) next.node = node->children[__builtin_ctz(bits)];
                if (!deeper) next.leaf += (uint32_t)__builtin_ctz(bits);
                branches |= next.node < first_leaf;
                scratch->visits[side].items[place++] = next;
            }
        }
        more = deeper && count > 0;
        deeper = team_any(search->team, branches);
    }
}

WIDE_INLINE GLOBAL const LaneNodes *leaf_corners(GLOBAL const Elements *elements, ElementKind kind,
                                                 uint32_t leaf) {
    return &elements->corners[(size_t)leaf * (kind + 1)];
}

// The pairs of two leaves' lanes whose boxes meet, and that share no node.
WIDE_INLINE uint64_t meet_leaves(const Search *search, GLOBAL const Visit *visit, ElementKind own_kind,
                                 ElementKind other_kind) {
    GLOBAL const Elements *own = &search->chunk->layer->elements[own_kind];
    uint32_t found = visit->node - visit->other->tree.first_leaf;
    GLOBAL const BoxNode *boxes = box_tree_leaf(&own->tree, visit->leaf),
                         *others = &visit->other->tree.nodes[visit->node];
    GLOBAL const LaneNodes *corners = leaf_corners(own, own_kind, visit->leaf),
                           *other_corners = leaf_corners(visit->other, other_kind, found);
    uint64_t bits = 0;
    for (int first = 0; first < LANES; first += WIDE_WIDTH) {
        EACH_OF_FEW
        for (int lane = 0; lane < LANES; lane++) {
            WideMask met = node_meets(others, first, box_node_lane(boxes, (uint32_t)lane));
            // With eight lanes, a branch costs more than it saves.
            for (uint32_t k = 0; search->same_cloth && (WIDE_WIDTH > 1 || wide_any(met)) && k <= own_kind; k++)
                for (uint32_t j = 0; j <= other_kind; j++)
                    met &= ~wide_int_equal(wide_node_numbers(LANES_FROM(other_corners[j].at, first)),
                                           wide_int_splat((int32_t)corners[k].at[lane]));
            bits |= (uint64_t)wide_mask_bits(met) << (lane * LANES + first);
        }
    }
    return search->same_cloth && own_kind == other_kind && found == visit->leaf ? bits & UPPER_TRIANGLE : bits;
}

// They are left in the scratch's `words`. Gives their number.
WIDE_INLINE uint32_t find_candidates(Search *search, ElementKind own_kind, ElementKind other_kind) {
    GLOBAL ContactScratch *scratch = search->scratch;
    start_visits(search, own_kind, other_kind);
    descend(search, own_kind, search->same_cloth && own_kind == other_kind);
    GLOBAL const Visit *visits = scratch->visits[search->side].items;
    uint32_t count = (uint32_t)scratch->visits[search->side].count;
    if (count > NO_INDEX / LEAF_PAIRS) {
        team_fail(search->team);
        count = 0;
    }
    TEAM_CLEAR(scratch->words);
    ALL_ITEMS (i, 0, count) {
        uint64_t met = team_has(i, count) ? meet_leaves(search, &visits[i], own_kind, other_kind) : 0;
        uint32_t place = TEAM_APPEND(search->team, scratch->words, (uint32_t)__builtin_popcountll(met));
        GLOBAL uint32_t *words = scratch->words.items;
        for (; met && place != NO_INDEX; met &= met - 1)
            words[place++] = i * LEAF_PAIRS + (uint32_t)__builtin_ctzll(met);
    }
    team_sync();
    return (uint32_t)scratch->words.count;
}

// Writes a candidate's corners, `apart` from each other, with the side that has fewer first. Gives the rank of
// the chunk's element.
WIDE_INLINE uint32_t candidate_corners(const Search *search, uint32_t index, ElementKind own_kind,
                                       ElementKind other_kind, uint32_t *corners, uint32_t apart) {
    uint32_t word = search->scratch->words.items[index], lane = word / LANES % LANES;
    GLOBAL const Visit *visit = &search->scratch->visits[search->side].items[word / LEAF_PAIRS];
    GLOBAL const LaneNodes *own =
                               leaf_corners(&search->chunk->layer->elements[own_kind], own_kind, visit->leaf),
                           *other = leaf_corners(visit->other, other_kind,
                                                 visit->node - visit->other->tree.first_leaf);
    bool swapped = own_kind > other_kind;
    uint32_t firsts = (swapped ? other_kind : own_kind) + 1;
    EACH_OF_FEW
    for (uint32_t k = 0; k < UNTANGLER_NODES; k++) {
        if (k > (uint32_t)own_kind + other_kind + 1) break;
        uint32_t corner = k < firsts ? k : k - firsts;
        corners[k * apart] = (k < firsts) != swapped ? own[corner].at[lane] : other[corner].at[word % LANES];
    }
    return visit->leaf * LANES + lane;
}
