// The pixels of the PNG and JPEG images that materials have.
#pragma once

#include "formats/text.h"
#include "sim/scene/look.h"

enum { TEXTURE_CHANNELS = 3, TEXTURE_LIMIT_PIXELS = 16384 * 16384 };

// Bytes of red, green and blue in sRGB, from the top row down.
typedef struct TexturePixels {
    uint32_t width, height;
    uint8_t *bytes; // for free()
} TexturePixels;

// "png" or "jpg", by its first bytes; or NULL.
const char *texture_ending(LookImage image);
// What is wrong with it, as far as can be told without decoding it; or NULL.
const char *texture_fault(LookImage image);
// Alpha is dropped. False for an image that is damaged or too large, and when memory runs out.
bool texture_decode(TexturePixels *pixels, LookImage image);
// Half as wide and as high, down to one pixel. False when memory runs out.
bool texture_halve(TexturePixels *half, const TexturePixels *whole);
void texture_add_jpeg(Text *bytes, const TexturePixels *pixels);
