// Turns candidate points into manifolds of at most four.
#pragma once

#include "sim/collision/narrow/scratch.h"

// Among level points, rounding would choose a different four at each step, and the solver would lose their
// impulses. So depths within this share of the slop count as equal, and are judged on a slight, fixed slope.
#define PATCH_LEVEL_SHARE 0.1F
#define PATCH_SLOPE ((Vec3){7.3e-4F, 4.1e-4F, 2.3e-4F})
// Of points that add as much, the one further up the slope wins: its rise squared, times this, counts as
// distance squared. For the last point, that share of its distance from the third does, which evens them out.
#define PATCH_PREFERENCE 3e4F
#define PATCH_EVENING_SHARE 0.02F
// A point deeper than the chosen ones by this share of the slop must be kept.
#define PATCH_DEEPER_SHARE 0.15F

// Appends a manifold of the scratch's points, unless there are none. It keeps the deepest and those that span
// the most area; of points within `slop` of each other, one.
void patch_add(NarrowScratch *scratch, const Vec3 *normal, uint32_t material, float slop);

// Appends a manifold for each group of the scratch's contacts that share a material and whose normals have a
// cosine above `alike`.
void patch_add_groups(NarrowScratch *scratch, float alike, float slop);
