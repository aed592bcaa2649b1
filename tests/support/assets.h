// Makes the content of asset files for tests. Each result is for bytes_free.
#pragma once

#include "formats/asset/bytes.h"

Bytes assets_text(const char *text);
// Text of ASCII and two-byte UTF-8, as UTF-16.
Bytes assets_utf16(const char *text, bool big_endian, bool with_mark);

// `color_type` is libpng's. A palette is of all 256 greys, backwards.
typedef struct PngForm {
    int color_type, depth;
    bool interlaced;
} PngForm;

// The greys are in the range of the depth.
Bytes assets_png(const uint16_t *greys, uint32_t width, uint32_t height, PngForm form);
// A PC2 or MDD file of x, y and z for each point of each frame. An MDD file's frames are `interval` s apart.
Bytes assets_pc2(const float *values, uint32_t frame_count, uint32_t point_count);
Bytes assets_mdd(const float *values, uint32_t frame_count, uint32_t point_count, float interval);

void assets_add(Bytes *bytes, const void *data, size_t size);
void assets_add_whole(Bytes *bytes, uint64_t value, size_t size, bool big_endian);
void assets_add_float(Bytes *bytes, float value, bool big_endian);
// Frees the bytes.
void assets_save(const char *path, Bytes bytes);
