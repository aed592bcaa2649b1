// The files that lie beside a USD or OBJ file whose meshes have materials: their images, and for OBJ an MTL
// file.
#pragma once

#include "formats/export/stage.h"

// `path` is that of the main file. These add a name in its folder, of plain letters only: for bake.obj they are
// bake_obj_0.png and bake.mtl.
void sidecars_add_image_name(Text *text, const Stage *stage, const char *path, uint32_t image);
void sidecars_add_library_name(Text *text, const char *path);
// Of a paint, in OBJ and MTL.
void sidecars_add_paint_name(Text *text, const Stage *stage, uint32_t paint);

// None is written unless all may be: they never replace a file that topple did not write.
bool sidecars_write(const Stage *stage, const char *path, bool with_library, Error *error);
