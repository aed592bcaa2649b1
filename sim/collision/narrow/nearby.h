// Chooses the triangles of a mesh or heightfield that a convex shape is to be tried against. For *_wide.c
// files.
#pragma once

#include "sim/collision/narrow/visit.h"

// Each lists triangles in the scratch, and counts them. The first gives all under the shape's box, and the
// second enough of them for a shape whose centre has not sunk.
uint32_t WIDE(nearby_gather_all)(SurfaceVisit *visit);
uint32_t WIDE(nearby_gather)(SurfaceVisit *visit);
