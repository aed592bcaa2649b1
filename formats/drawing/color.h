// The colours that pictures and exports agree on.
#pragma once

#include "sim/math/vector.h"

// The light that a colour of 0xrrggbb stands for, from 0 to 1.
Vec3 color_linear(uint32_t color);
// A trigger is seen through.
#define TRIGGER_OPACITY 0.25
