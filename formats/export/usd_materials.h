// The names of prims, and materials as UsdPreviewSurface networks.
#pragma once

#include "formats/export/stage.h"

// Opens a prim that lies so many levels deep. `number` tells it from those whose names turn out the same.
typedef struct UsdPrim {
    const char *type, *name;
    size_t number;
    int depth;
    bool namesake, binds; // a sibling has its name; it will be bound to a material
} UsdPrim;

void usd_begin_prim(Text *text, UsdPrim prim);

// Inside the prim World.
void usd_add_materials(Text *text, const Stage *stage);
// A line in a prim that `binds`.
void usd_add_binding(Text *text, const Stage *stage, int depth, uint32_t paint);
