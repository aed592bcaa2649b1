// One frame of a stage as a Wavefront OBJ file: its cloths first, then its bodies part by part, and then its
// characters.
#pragma once

#include "formats/export/stage.h"
#include "formats/file.h"

// With `one_object`, names are groups, so that importers keep the vertices together and in order. Without
// it, bodies that are disabled are left out. `path` is what its MTL file is named after.
bool obj_write(Stage *stage, bool one_object, const char *path, TextStream *stream);
