// Particles that must keep apart: those of one cloth, or of two. Near pairs are found through trees of blocks.
#pragma once

#include "sim/cloth/points.h"
#include "sim/geometry/box_tree.h"

typedef struct ClothSheet ClothSheet;
typedef struct TileWork TileWork;

// The particles of a cloth at some time. A leaf of the tree is a patch, by rank, and its lanes are
// the patch's blocks.
typedef struct ParticleTree {
    Points places;
    BoxTree tree;
} ParticleTree;

// Two cloths that meet, or one twice.
typedef struct SheetPair {
    ClothSheet *a, *b;
    const ParticleTree *particles_a, *particles_b;
    Vec3 offset;      // from a's origin to b's
    float distance;   // that they keep
    float reach;      // pairs nearer than this are listed,
    float rest_reach; // unless they are nearer than this in the rest shape
    float stiffness;
    bool rigid; // its setting asks for no compliance
} SheetPair;

// A whole block of spare entries follows the last.
typedef struct PairList {
    IndexArray a, b;
} PairList;

// Particle a must be at least `distance` beyond b along the normal. Two rows of four numbers.
typedef struct PairContact {
    uint32_t a, b;
    float share_a, share_b; // of an overlap, that each moves by
    Vec3 normal;
    float distance;
} PairContact;

typedef ARRAY(PairContact) PairContactArray;

// Sets the boxes of a tile's blocks from the particles' places.
WIDE_DECLARE(void, pairs_bound_tile, (const TileWork *work, ParticleTree *particles));
// Replaces the list with the near pairs that have their first particle in the tile. False when memory runs out.
WIDE_DECLARE(bool, pairs_find, (const SheetPair *sheet_pair, TileWork *work, PairList *pairs));
// Appends the listed pairs that touch, or that passed each other in this iteration, as the records have them.
WIDE_DECLARE(bool, pairs_test,
             (const SheetPair *sheet_pair, TileWork *work, const PairList *pairs, PairContactArray *contacts));

// Moves the particles of some contacts apart, in the records.
WIDE_DECLARE(void, pairs_part,
             (const SheetPair *sheet_pair, const PairContact *contacts, size_t begin, size_t end));

// Makes room for more pairs, and for the spare entries.
static inline bool pairs_make_room(PairList *pairs, size_t more) {
    size_t room = pairs->a.count + more + LANES;
    return ARRAY_RESERVE(pairs->a, room) && ARRAY_RESERVE(pairs->b, room);
}

// Writes the spare entries. False when memory runs out.
static inline bool pairs_end_list(PairList *pairs) {
    if (!pairs_make_room(pairs, 0)) return false;
    for (size_t i = pairs->a.count; i < pairs->a.count + LANES; i++) pairs->a.items[i] = pairs->b.items[i] = 0;
    return true;
}

static inline void pairs_free(PairList *pairs) {
    ARRAY_FREE(pairs->a);
    ARRAY_FREE(pairs->b);
}
