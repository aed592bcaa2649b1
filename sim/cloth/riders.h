// Riders have no contact of their own. Where one would make triangles cross, it is shown at its particle.
#pragma once

#include "sim/cloth/sheet.h"

// For sheets that have just been observed. It changes only what is seen. False when memory runs out.
bool riders_draw_in(ClothSheet *sheets, uint32_t count);
