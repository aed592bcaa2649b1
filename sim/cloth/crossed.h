// Which of a scene's fabrics start with an edge through a triangle.
#pragma once

#include "sim/base/sort.h"
#include "sim/cloth/crossing.h"
#include "sim/scene.h"

// Lists the pairs of fabrics that meet each other and start crossed, each once, with the lower index in the
// upper half. False when memory runs out.
bool cloths_find_crossed(const Scene *scene, KeyArray *pairs);
