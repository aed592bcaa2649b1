// Which bodies meet, and how: layers, materials and contact rules.
#pragma once

#include "sim/constraints/patch.h"

// Whether layers or a rule let two bodies pass through each other.
bool surface_is_ignored(const Scene *scene, uint32_t body_a, uint32_t body_b);
// `cell_material` picks the material of whichever part is a heightfield with a map.
Surface surface_between(const Scene *scene, uint32_t part_a, uint32_t part_b, uint32_t cell_material);
