#include "tests/support/assets.h"

#include <criterion/criterion.h>
#include <png.h>
#include <string.h>

#include "formats/file.h"

void assets_add(Bytes *bytes, const void *data, size_t size) {
    char *larger = realloc(bytes->data, bytes->size + size + 1);
    if (!larger) abort();
    memcpy(larger + bytes->size, data, size);
    *bytes = (Bytes){larger, bytes->size + size};
    larger[bytes->size] = '\0';
}

void assets_add_whole(Bytes *bytes, uint64_t value, size_t size, bool big_endian) {
    for (size_t i = 0; i < size; i++)
        assets_add(bytes, &(uint8_t){(uint8_t)(value >> 8 * (big_endian ? size - 1 - i : i))}, 1);
}

void assets_add_float(Bytes *bytes, float value, bool big_endian) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    assets_add_whole(bytes, bits, sizeof bits, big_endian);
}

Bytes assets_text(const char *text) {
    Bytes bytes = {0};
    assets_add(&bytes, text, strlen(text));
    return bytes;
}

Bytes assets_utf16(const char *text, bool big_endian, bool with_mark) {
    Bytes bytes = assets_text("");
    if (with_mark) assets_add_whole(&bytes, 0xfeff, 2, big_endian);
    for (const uint8_t *next = (const uint8_t *)text; *next; next++) {
        uint32_t code = *next;
        if (code >= 0x80) code = (code & 0x1f) << 6 | (*++next & 0x3f);
        assets_add_whole(&bytes, code, 2, big_endian);
    }
    return bytes;
}

static void on_write(png_structp png, png_bytep data, size_t size) {
    assets_add(png_get_io_ptr(png), data, size);
}

// Alpha varies, so that a reader that used it would show.
static Bytes png_row(const uint16_t *greys, uint32_t width, PngForm form) {
    bool indexed = form.color_type == PNG_COLOR_TYPE_PALETTE;
    int colors = !indexed && form.color_type & PNG_COLOR_MASK_COLOR ? 3 : 1;
    size_t size = form.depth == 16 ? 2 : 1;
    Bytes row = {0};
    for (uint32_t x = 0; x < width; x++) {
        for (int i = 0; i < colors; i++)
            assets_add_whole(&row, indexed ? UINT8_MAX - greys[x] : greys[x], size, true);
        if (form.color_type & PNG_COLOR_MASK_ALPHA) assets_add_whole(&row, 40 * x, size, true);
    }
    return row;
}

Bytes assets_png(const uint16_t *greys, uint32_t width, uint32_t height, PngForm form) {
    Bytes bytes = {0};
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    png_set_write_fn(png, &bytes, on_write, NULL);
    png_set_IHDR(png, info, width, height, form.depth, form.color_type, form.interlaced, 0, 0);
    png_set_gAMA(png, info, 1 / 2.2);
    png_color palette[UINT8_MAX + 1];
    for (int i = 0; i <= UINT8_MAX; i++) memset(&palette[i], UINT8_MAX - i, sizeof *palette);
    if (form.color_type == PNG_COLOR_TYPE_PALETTE) png_set_PLTE(png, info, palette, COUNT_OF(palette));
    png_write_info(png, info);
    png_set_packing(png);
    for (int passes = png_set_interlace_handling(png); passes > 0; passes--) {
        for (uint32_t y = 0; y < height; y++) {
            Bytes row = png_row(greys + (size_t)y * width, width, form);
            png_write_row(png, (png_bytep)row.data);
            bytes_free(&row);
        }
    }
    png_write_end(png, info);
    png_destroy_write_struct(&png, &info);
    return bytes;
}

Bytes assets_pc2(const float *values, uint32_t frame_count, uint32_t point_count) {
    Bytes bytes = {0};
    assets_add(&bytes, "POINTCACHE2", sizeof "POINTCACHE2");
    assets_add_whole(&bytes, 1, 4, false);
    assets_add_whole(&bytes, point_count, 4, false);
    assets_add_float(&bytes, 0, false);
    assets_add_float(&bytes, 1, false);
    assets_add_whole(&bytes, frame_count, 4, false);
    for (uint32_t i = 0; i < 3 * frame_count * point_count; i++) assets_add_float(&bytes, values[i], false);
    return bytes;
}

Bytes assets_mdd(const float *values, uint32_t frame_count, uint32_t point_count, float interval) {
    Bytes bytes = {0};
    assets_add_whole(&bytes, frame_count, 4, true);
    assets_add_whole(&bytes, point_count, 4, true);
    for (uint32_t i = 0; i < frame_count; i++) assets_add_float(&bytes, (float)i * interval, true);
    for (uint32_t i = 0; i < 3 * frame_count * point_count; i++) assets_add_float(&bytes, values[i], true);
    return bytes;
}

void assets_save(const char *path, Bytes bytes) {
    Error error = {0};
    cr_assert(file_save(path, bytes.data, bytes.size, &error), "%s", error_message(&error));
    bytes_free(&bytes);
}
