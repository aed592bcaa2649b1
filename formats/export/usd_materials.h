// Materials as UsdPreviewSurface networks.
#pragma once

#include "formats/export/stage.h"

// Inside the prim World.
void usd_add_materials(Text *text, const Stage *stage);
// A line in a prim that `binds`.
void usd_add_binding(Text *text, const Stage *stage, int depth, uint32_t paint);
