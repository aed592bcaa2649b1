// The materials of a page's looks: their colours, and their colour textures as data URIs.
#pragma once

#include "formats/text.h"
#include "sim/scene.h"

// Appends members of an object, each with a comma after it. `used` has a flag for each look material.
void materials_describe(const Scene *scene, const bool *used, Text *json);
