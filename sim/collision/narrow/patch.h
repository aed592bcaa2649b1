// Turns candidate points into manifolds of at most four.
#pragma once

#include "sim/collision/narrow/scratch.h"

// Appends a manifold of the scratch's points, unless there are none. It keeps the deepest and those that span
// the most area; of points within `slop` of each other, one.
void patch_add(NarrowScratch *scratch, const Vec3 *normal, uint32_t material, float slop);

// Appends a manifold for each group of the scratch's contacts that share a material and whose normals have a
// cosine above `alike`.
void patch_add_groups(NarrowScratch *scratch, float alike, float slop);
