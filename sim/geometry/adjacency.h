// How the triangles of a mesh join one another. A function that returns false has run out of memory.
#pragma once

#include "sim/geometry/geometry.h"

bool adjacency_find_fans(Mesh *mesh, Arena *arena);
// Needs the fans and the tree. An edge that shares no vertices with another still has a wing if a triangle
// goes on from it, as at a T-junction or a hairline crack.
bool adjacency_find_wings(const Mesh *mesh, Vec3 *wings, bool *has_border);
// Turns over the triangles that are wound against most of those joined to them.
bool adjacency_wind_alike(const Mesh *mesh, Triangle *triangles, Vec3 *wings);
void adjacency_turn_over(Triangle *triangles, Vec3 *wings, uint32_t triangle);
