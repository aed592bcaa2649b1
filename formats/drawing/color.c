#include "formats/drawing/color.h"

#include "sim/math/functions.h"

// The sRGB transfer function.
static float linear_of(uint32_t byte) {
    double value = (byte & UINT8_MAX) / (double)UINT8_MAX;
    return (float)fmin(1, value <= 0.04045 ? value / 12.92 : math_power((value + 0.055) / 1.055, 2.4));
}

Vec3 color_linear(uint32_t color) {
    return (Vec3){linear_of(color >> 16), linear_of(color >> 8), linear_of(color)};
}
