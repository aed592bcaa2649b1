#include "formats/asset/texture.h"

#include <png.h>
#include <string.h>
#include <turbojpeg.h>
#include <zlib.h>

enum { JPEG_QUALITY = 88 };

static bool starts_with(LookImage image, const char *signature) {
    return image.size >= strlen(signature) && memcmp(image.bytes, signature, strlen(signature)) == 0;
}

const char *texture_ending(LookImage image) {
    return starts_with(image, "\x89PNG") ? "png" : starts_with(image, "\xff\xd8\xff") ? "jpg" : NULL;
}

// After the signature, each chunk has a length, a type, its data, and a checksum of those two.
static bool has_whole_chunks(LookImage image) {
    enum { SIGNATURE = 8, WORD = 4, AROUND_DATA = 12 };
    for (size_t at = SIGNATURE; at + AROUND_DATA <= image.size;) {
        const uint8_t *type = image.bytes + at + WORD;
        uint32_t length = png_get_uint_32(image.bytes + at);
        if (length > image.size - at - AROUND_DATA) return false;
        if (memcmp(type, "IEND", WORD) == 0) return true;
        if (memcmp(type, "IDAT", WORD) == 0 &&
            crc32(0, type, WORD + length) != png_get_uint_32(type + WORD + length))
            return false;
        at += (size_t)length + AROUND_DATA;
    }
    return false;
}

// Each gives 0 for a damaged image.
static uint64_t count_png_pixels(LookImage image) {
    png_image png = {.version = PNG_IMAGE_VERSION};
    bool read = has_whole_chunks(image) && png_image_begin_read_from_memory(&png, image.bytes, image.size);
    png_image_free(&png);
    return read ? (uint64_t)png.width * png.height : 0;
}

static uint64_t count_jpeg_pixels(LookImage image) {
    tjhandle jpeg = tjInitDecompress();
    int width = 0, height = 0, sampling, space;
    bool read =
        jpeg && tjDecompressHeader3(jpeg, image.bytes, image.size, &width, &height, &sampling, &space) == 0;
    if (jpeg) tjDestroy(jpeg);
    return read ? (uint64_t)width * (uint64_t)height : 0;
}

const char *texture_fault(LookImage image) {
    if (!texture_ending(image)) return "it is neither PNG nor JPEG";
    uint64_t pixels = (starts_with(image, "\x89PNG") ? count_png_pixels : count_jpeg_pixels)(image);
    return !pixels                         ? "it is damaged or cut short"
           : pixels > TEXTURE_LIMIT_PIXELS ? "it has more pixels than 16384 by 16384"
                                           : NULL;
}

static bool allocate(TexturePixels *pixels, uint32_t width, uint32_t height, size_t channels) {
    size_t count = (size_t)width * height;
    *pixels =
        (TexturePixels){width, height, count && count <= TEXTURE_LIMIT_PIXELS ? calloc(count, channels) : NULL};
    return pixels->bytes != NULL;
}

// Asked for without alpha, libpng would blend the colours with black.
static bool decode_png(TexturePixels *pixels, LookImage image) {
    png_image png = {.version = PNG_IMAGE_VERSION};
    bool read = png_image_begin_read_from_memory(&png, image.bytes, image.size);
    png.format = PNG_FORMAT_RGBA;
    png.flags |= PNG_IMAGE_FLAG_16BIT_sRGB;
    read = read && allocate(pixels, png.width, png.height, TEXTURE_CHANNELS + 1) &&
           png_image_finish_read(&png, NULL, pixels->bytes, 0, NULL);
    for (size_t i = 0; read && i < (size_t)png.width * png.height; i++)
        memmove(pixels->bytes + i * TEXTURE_CHANNELS, pixels->bytes + i * (TEXTURE_CHANNELS + 1),
                TEXTURE_CHANNELS);
    png_image_free(&png);
    return read;
}

static bool decode_jpeg(TexturePixels *pixels, LookImage image) {
    tjhandle jpeg = tjInitDecompress();
    int width = 0, height = 0, sampling, space;
    bool read = jpeg &&
                tjDecompressHeader3(jpeg, image.bytes, image.size, &width, &height, &sampling, &space) == 0 &&
                allocate(pixels, (uint32_t)width, (uint32_t)height, TEXTURE_CHANNELS) &&
                (tjDecompress2(jpeg, image.bytes, image.size, pixels->bytes, width, 0, height, TJPF_RGB,
                               TJFLAG_LIMITSCANS) == 0 ||
                 tjGetErrorCode(jpeg) == TJERR_WARNING);
    if (jpeg) tjDestroy(jpeg);
    return read;
}

bool texture_decode(TexturePixels *pixels, LookImage image) {
    *pixels = (TexturePixels){0};
    if ((starts_with(image, "\x89PNG") ? decode_png : decode_jpeg)(pixels, image)) return true;
    free(pixels->bytes);
    *pixels = (TexturePixels){0};
    return false;
}

bool texture_halve(TexturePixels *half, const TexturePixels *whole) {
    if (!allocate(half, (whole->width + 1) / 2, (whole->height + 1) / 2, TEXTURE_CHANNELS)) return false;
    uint8_t *to = half->bytes;
    for (uint32_t y = 0; y < half->height; y++)
        for (uint32_t x = 0; x < half->width; x++)
            for (size_t c = 0; c < TEXTURE_CHANNELS; c++) {
                uint32_t sum = 2;
                for (uint32_t i = 0; i < 4; i++) {
                    size_t row = count_min(2 * y + i / 2, whole->height - 1),
                           column = count_min(2 * x + i % 2, whole->width - 1);
                    sum += whole->bytes[(row * whole->width + column) * TEXTURE_CHANNELS + c];
                }
                *to++ = (uint8_t)(sum / 4);
            }
    return true;
}

void texture_add_jpeg(Text *bytes, const TexturePixels *pixels) {
    tjhandle jpeg = tjInitCompress();
    unsigned char *file = NULL;
    unsigned long size = 0;
    if (jpeg && tjCompress2(jpeg, pixels->bytes, (int)pixels->width, 0, (int)pixels->height, TJPF_RGB, &file,
                            &size, TJSAMP_444, JPEG_QUALITY, 0) == 0)
        text_add_bytes(bytes, file, size);
    else
        bytes->failed = true;
    tjFree(file);
    if (jpeg) tjDestroy(jpeg);
}
