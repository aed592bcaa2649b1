// Turns a URDF file into the sets of a kit, as if they had been written at the places of its elements.
#pragma once

#include "formats/scenario/reader.h"

bool robot_is_path(const char *path);
// Reads the file that the kit names, and takes `base` and `packages` out of the kit, whose items must be its
// own.
bool robot_read(Reader *reader, Node *kit, Node *fragment);
