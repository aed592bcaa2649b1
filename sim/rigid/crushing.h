// Pieces that a blow knocks out of their glue, and that crush their neighbours' edges on the way out.
#pragma once

#include "sim/rigid/pairs.h"

// Notes the pieces of a bond that has given way in their last stride, if that has knocked them away.
void crushing_note_break(Rigid *rigid, uint32_t joint);
// Widens the gaps in a pair's manifolds by what is crushed between its parts. `size` is the pair's.
void crushing_widen_gaps(const Rigid *rigid, Pair *pair, float size, Manifold *manifolds, uint32_t count);
