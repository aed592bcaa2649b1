#include "formats/asset/image.h"

#include <math.h>
#include <png.h>
#include <string.h>

#include "formats/file.h"

enum { SIGNATURE_BYTES = 8, BEST_DEFLATE_RATIO = 1032 };

// It lives outside the function that calls setjmp, so that libpng's jump cannot lose what is in it.
typedef struct Decoder {
    Bytes rest;
    Image *image;
    Error *error;
    png_bytep rows;
    bool out_of_memory;
} Decoder;

void image_free(Image *image) {
    free(image->greys);
    free(image->indices);
    *image = (Image){0};
}

bool image_is_png(Bytes bytes) {
    return bytes.size >= SIGNATURE_BYTES && png_sig_cmp((png_const_bytep)bytes.data, 0, SIGNATURE_BYTES) == 0;
}

bool image_is_r16(const char *path) { return file_has_ending(path, ".r16") || file_has_ending(path, ".raw"); }

static bool allocate(Image *image, uint32_t width, uint32_t height, Error *error) {
    if (width > IMAGE_LIMIT_SIDE || height > IMAGE_LIMIT_SIDE || (uint64_t)width * height > IMAGE_LIMIT_PIXELS)
        return error_set(error, ERROR_INPUT, "%u by %u passes the limit of %d pixels, or %d a side", width,
                         height, IMAGE_LIMIT_PIXELS, IMAGE_LIMIT_SIDE);
    *image = (Image){.width = width,
                     .height = height,
                     .levels = IMAGE_WHITE,
                     .greys = calloc((size_t)width * height + 1, sizeof(uint16_t))};
    return image->greys || error_no_memory(error);
}

static void on_error(png_structp png, png_const_charp message) {
    Decoder *decoder = png_get_error_ptr(png);
    if (decoder->out_of_memory)
        error_no_memory(decoder->error);
    else
        error_set(decoder->error, ERROR_INPUT, "the PNG is damaged: %s", message);
    png_longjmp(png, 1);
}

// Warnings are about chunks that have no bearing on the samples.
static void on_warning(png_structp png, png_const_charp message) {
    (void)png;
    (void)message;
}

static png_voidp on_allocate(png_structp png, png_alloc_size_t size) {
    void *block = malloc(size);
    if (!block) ((Decoder *)png_get_mem_ptr(png))->out_of_memory = true;
    return block;
}

static void on_free(png_structp png, png_voidp block) {
    (void)png;
    free(block);
}

static void on_read(png_structp png, png_bytep into, size_t size) {
    Decoder *decoder = png_get_io_ptr(png);
    if (size > decoder->rest.size) png_error(png, "it is cut short");
    memcpy(into, decoder->rest.data, size);
    decoder->rest = (Bytes){decoder->rest.data + size, decoder->rest.size - size};
}

// The weights are those of Rec. 709, and sum to 2^15, so that a grey stays as it is.
static uint16_t luminance(uint64_t red, uint64_t green, uint64_t blue) {
    return (uint16_t)((6966 * red + 23436 * green + 2366 * blue) >> 15);
}

static void convert_row(uint16_t *greys, png_const_bytep row, uint32_t width, bool colored) {
    for (uint32_t i = 0; i < width; i++, row += colored ? 6 : 2)
        greys[i] = colored ? luminance(bytes_unsigned(row, 2, true), bytes_unsigned(row + 2, 2, true),
                                       bytes_unsigned(row + 4, 2, true))
                           : (uint16_t)bytes_unsigned(row, 2, true);
}

static bool decode_palette(Decoder *decoder, png_structp png, png_infop info) {
    enum { TO_WHITE = IMAGE_WHITE / UINT8_MAX };
    Image *image = decoder->image;
    size_t pixels = (size_t)image->width * image->height;
    png_colorp palette = NULL;
    int count = 0;
    png_get_PLTE(png, info, &palette, &count);
    png_set_packing(png);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    image->levels = UINT8_MAX;
    image->indices = calloc(pixels + 1, 1);
    if (!image->indices) return error_no_memory(decoder->error);
    for (int pass = 0; pass < passes; pass++)
        for (size_t row = 0; row < image->height; row++)
            png_read_row(png, image->indices + row * image->width, NULL);
    png_read_end(png, NULL);
    for (size_t i = 0; i < pixels; i++) {
        if (image->indices[i] >= count) png_error(png, "a pixel is not in its palette");
        png_color color = palette[image->indices[i]];
        image->greys[i] = luminance((uint64_t)TO_WHITE * color.red, (uint64_t)TO_WHITE * color.green,
                                    (uint64_t)TO_WHITE * color.blue);
        image->colored_palette |= color.red != color.green || color.red != color.blue;
    }
    return true;
}

static bool decode(Decoder *decoder, png_structp png, png_infop info) {
    Image *image = decoder->image;
    png_set_read_fn(png, decoder, on_read);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_read_info(png, info);
    uint32_t width = png_get_image_width(png, info), height = png_get_image_height(png, info);
    if (!allocate(image, width, height, decoder->error)) return false;
    if (png_get_rowbytes(png, info) * height / BEST_DEFLATE_RATIO > decoder->rest.size)
        png_error(png, "it is cut short");
    if (png_get_color_type(png, info) == PNG_COLOR_TYPE_PALETTE) return decode_palette(decoder, png, info);
    image->levels = (1U << png_get_bit_depth(png, info)) - 1;
    png_set_expand_16(png);
    png_set_strip_alpha(png);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    // An interlaced image comes in passes, each of which adds to every row.
    size_t row_bytes = png_get_rowbytes(png, info), stride = passes > 1 ? row_bytes : 0;
    decoder->rows = calloc(passes > 1 ? height : 1, row_bytes);
    if (!decoder->rows) return error_no_memory(decoder->error);
    for (int pass = 1; pass <= passes; pass++) {
        for (uint32_t row = 0; row < height; row++) {
            png_read_row(png, decoder->rows + row * stride, NULL);
            if (pass == passes)
                convert_row(image->greys + (size_t)row * width, decoder->rows + row * stride, width,
                            png_get_channels(png, info) > 1);
        }
    }
    png_read_end(png, NULL);
    return true;
}

static bool decode_or_fail(Decoder *decoder, png_structp png, png_infop info) {
    if (setjmp(png_jmpbuf(png))) return false;
    return decode(decoder, png, info);
}

bool image_read_png(Image *image, Bytes bytes, Error *error) {
    *image = (Image){0};
    if (!image_is_png(bytes)) return error_set(error, ERROR_INPUT, "it is not a PNG image");
    Decoder decoder = {.rest = bytes, .image = image, .error = error};
    png_structp png = png_create_read_struct_2(PNG_LIBPNG_VER_STRING, &decoder, on_error, on_warning, &decoder,
                                               on_allocate, on_free);
    png_infop info = png ? png_create_info_struct(png) : NULL;
    bool decoded = info ? decode_or_fail(&decoder, png, info) : error_no_memory(error);
    png_destroy_read_struct(&png, &info, NULL);
    free(decoder.rows);
    return decoded;
}

bool image_read_r16(Image *image, Bytes bytes, uint32_t width, uint32_t height, Error *error) {
    *image = (Image){0};
    bool square = width == 0;
    if (square) width = height = (uint32_t)sqrt((double)bytes.size / 2);
    if (2 * (uint64_t)width * height != bytes.size) {
        if (square)
            return error_set(error, ERROR_INPUT,
                             "%zu bytes are no square of 16-bit samples; give its 'samples'", bytes.size);
        return error_set(error, ERROR_INPUT, "%zu bytes are not %u by %u samples of 16 bits", bytes.size, width,
                         height);
    }
    if (!allocate(image, width, height, error)) return false;
    for (size_t i = 0; i < bytes.size / 2; i++)
        image->greys[i] = (uint16_t)bytes_unsigned(bytes.data + 2 * i, 2, false);
    return true;
}

// The pixel before a place from 0 to 1, the one after, and how far it is from the first to the second.
static double locate(double place, uint32_t count, uint32_t pixels[2]) {
    double x = place * count - 0.5, last = count - 1;
    x = x < 0 ? 0 : x > last ? last : x;
    pixels[0] = (uint32_t)x;
    pixels[1] = pixels[0] + (x < last);
    return x - pixels[0];
}

double image_sample(const Image *image, double u, double v) {
    uint32_t columns[2], rows[2];
    double across = locate(u, image->width, columns), down = locate(1 - v, image->height, rows), blends[2];
    for (int i = 0; i < 2; i++) {
        const uint16_t *row = image->greys + (size_t)rows[i] * image->width;
        blends[i] = row[columns[0]] + across * (row[columns[1]] - row[columns[0]]);
    }
    return (blends[0] + down * (blends[1] - blends[0])) / IMAGE_WHITE;
}
