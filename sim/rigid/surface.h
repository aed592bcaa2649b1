// Which bodies meet, and how: layers, materials and contact rules.
#pragma once

#include "sim/constraints/patch.h"

// The friction or restitution of two materials that meet.
float surface_combine(Combine mode_a, Combine mode_b, float a, float b);
// `sense` is 1 if the rule's first side is the surface's first, and else -1.
void surface_apply_rule(Surface *surface, const ContactRule *rule, float sense);
// Whether layers or a rule let two bodies pass through each other.
bool surface_is_ignored(const Scene *scene, uint32_t body_a, uint32_t body_b);
// `cell_material` picks the material of whichever part is a heightfield with a map.
Surface surface_between(const Scene *scene, uint32_t part_a, uint32_t part_b, uint32_t cell_material);
