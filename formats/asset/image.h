// Reads grey images: PNG of any kind, and raw 16-bit samples.
#pragma once

#include "formats/asset/bytes.h"

enum {
    IMAGE_WHITE = UINT16_MAX,
    IMAGE_LIMIT_SIDE = 65537,
    IMAGE_LIMIT_PIXELS = 16385 * 16385,
    IMAGE_LIMIT_R16_BYTES = 2 * IMAGE_LIMIT_PIXELS
};

// Values are as stored, with no gamma. Colour gives its luminance, and alpha is ignored.
typedef struct Image {
    uint32_t width, height;
    uint32_t levels;      // the file's own value for white
    uint16_t *greys;      // from the top row down, scaled to IMAGE_WHITE
    uint8_t *indices;     // into the palette, likewise; NULL for an image without one
    bool colored_palette; // some pixel of such an image is no grey
} Image;

// Call image_free whatever these return.
bool image_read_png(Image *image, Bytes bytes, Error *error);
// Little-endian. With a width of 0 the image is square.
bool image_read_r16(Image *image, Bytes bytes, uint32_t width, uint32_t height, Error *error);
void image_free(Image *image);

bool image_is_png(Bytes bytes);
// Raw samples have no signature, so the ending tells.
bool image_is_r16(const char *path);
// From 0 to 1, blended between the four nearest pixels and clamped at the edges. The top row is at v = 1.
double image_sample(const Image *image, double u, double v);
