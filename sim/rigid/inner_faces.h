// The faces of a body's boxes that lie against others of its boxes. They are no part of its surface, and would
// catch what slides over their seams once it has sunk in by more than the slop.
#pragma once

#include "sim/collision/narrow.h"
#include "sim/rigid/pairs.h"

// Fills in `inner_faces` of each part. False when memory runs out.
bool inner_faces_find(Rigid *rigid);
// Leaves out a pair's manifolds that push on such a face, unless they overlap by more than `depth`. Returns how
// many are left.
uint32_t inner_faces_drop(const Rigid *rigid, const Pair *pair, const NarrowPair *shapes, float depth,
                          Manifold *manifolds, uint32_t count);
