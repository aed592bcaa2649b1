// Names and opens the prims of a USD stage.
#pragma once

#include "formats/text.h"

// Opens a prim that lies so many levels deep. `number` tells it from those whose names turn out the same.
typedef struct UsdPrim {
    const char *type, *name;
    size_t number;
    int depth;
    bool namesake, binds; // a sibling has its name; it will be bound to a material
} UsdPrim;

void usd_begin_prim(Text *text, UsdPrim prim);
// USD takes Unicode's identifiers. Any other name is made into one that ends in two underscores and a number,
// as no other does. Returns whether it was.
bool usd_add_identifier(Text *text, UsdPrim prim);
