// The directions in which the triangles of a mesh, and the nodes of its tree, can push.
#pragma once

#include "sim/geometry/geometry.h"

// Fills in `leans` and `cones`, once all else is cooked. False when memory runs out.
bool cones_find(Mesh *mesh, Arena *arena);
