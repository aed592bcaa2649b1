// One frame of a stage as a Wavefront OBJ file: its cloths first, and then its bodies part by part.
#pragma once

#include "formats/export/stage.h"
#include "formats/file.h"

// With `one_object`, names are groups, so that importers keep the vertices together and in order. Without
// it, bodies that are disabled are left out.
bool obj_write(Stage *stage, bool one_object, TextStream *stream);
