// The parts of cooking a hull that the narrow phase also uses, to treat a box as one.
#pragma once

#include "sim/geometry/geometry.h"

// The hull of a cube of side 2. False when memory runs out.
bool hull_cube(Hull *hull, Arena *arena);
