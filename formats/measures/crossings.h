// Counts where cloth passes through cloth: the pairs of an edge and a triangle that it goes through.
//
// Faces are split into triangles as exports split them. Touching does not count, and the two sides of a seam
// are one edge.
#pragma once

#include "formats/trajectory/trajectory.h"

typedef struct Crossings Crossings;

// Among all the cloths of the header, which outlives it. NULL when memory runs out.
Crossings *crossings_create(const TrajectoryHeader *header, Isa isa);
void crossings_destroy(Crossings *crossings);

// The pairs in which one of these cloths has the edge, the triangle or both. False when memory runs out.
bool crossings_count(Crossings *crossings, const DVec3 *points, IndexSet cloths, size_t *count);
