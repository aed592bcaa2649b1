// Faces that repeat others. A model that is to be seen from both sides often has each face twice.
#pragma once

#include "sim/scene.h"

// For each face, the first whose vertices have the same names, in any order. `names` has one for each vertex.
// The caller frees the result, which is NULL when memory runs out.
uint32_t *repeats_find_originals(const ClothSurface *surface, const uint64_t *names);
