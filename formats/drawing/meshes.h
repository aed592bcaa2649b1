// The meshes that exports, pictures and pages draw: those of the shapes, and those of cloth.
#pragma once

#include "sim/geometry/tessellation.h"
#include "sim/scene.h"

// A cloth's rest shape, with its vertices in their order and its faces split into fans.
bool tessellate_surface(Tessellation *result, const ClothSurface *surface);
// For each vertex the first one at the same place, so that a seam is shaded smoothly. For free(), or NULL.
uint32_t *tessellate_find_twins(const Vec3 *vertices, uint32_t count);
