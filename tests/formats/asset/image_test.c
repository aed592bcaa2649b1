// Every kind of PNG gives the same greys, and a wrong size is refused before its memory is used.
#include "formats/asset/image.h"
#include "tests/support/assets.h"

#include <criterion/criterion.h>
#include <png.h>
#include <string.h>
#include <zlib.h>

// Large enough for every pass of an interlaced image.
enum { WIDTH = 9, HEIGHT = 10, PIXELS = WIDTH * HEIGHT };

Test(asset_image, each_kind_of_png_gives_its_stored_values) {
    static const int kinds[][2] = {{PNG_COLOR_TYPE_GRAY, 1},       {PNG_COLOR_TYPE_GRAY, 4},
                                   {PNG_COLOR_TYPE_GRAY, 8},       {PNG_COLOR_TYPE_GRAY, 16},
                                   {PNG_COLOR_TYPE_GRAY_ALPHA, 8}, {PNG_COLOR_TYPE_PALETTE, 8},
                                   {PNG_COLOR_TYPE_RGB, 8},        {PNG_COLOR_TYPE_RGB, 16},
                                   {PNG_COLOR_TYPE_RGBA, 8},       {PNG_COLOR_TYPE_RGBA, 16}};
    for (size_t i = 0; i < 2 * COUNT_OF(kinds); i++) {
        PngForm form = {kinds[i / 2][0], kinds[i / 2][1], i % 2};
        uint32_t white = (1U << form.depth) - 1;
        uint16_t greys[PIXELS];
        for (uint32_t k = 0; k < PIXELS; k++) greys[k] = (uint16_t)(k * 7919 & white);
        Bytes bytes = assets_png(greys, WIDTH, HEIGHT, form);
        Image image;
        cr_assert(image_read_png(&image, bytes, &(Error){0}) && image.width == WIDTH && image.height == HEIGHT);
        for (uint32_t k = 0; k < PIXELS; k++)
            cr_assert_eq(image.greys[k], greys[k] * (IMAGE_WHITE / white), "form %zu, pixel %u", i, k);
        image_free(&image);
        bytes_free(&bytes);
    }
}

static void expect_refusal(Bytes bytes, const char *cause) {
    Image image;
    Error error = {0};
    cr_expect(!image_read_png(&image, bytes, &error) && strstr(error_message(&error), cause),
              "wanted %s, not %s", cause, error_message(&error));
    error_clear(&error);
    image_free(&image);
}

static void claim_size(Bytes png, uint32_t width, uint32_t height) {
    enum { TYPE_AT = 12, WIDTH_AT = 16, HEIGHT_AT = 20, CHECKSUM_AT = 29 };
    png_bytep data = (png_bytep)png.data;
    png_save_uint_32(data + WIDTH_AT, width);
    png_save_uint_32(data + HEIGHT_AT, height);
    png_save_uint_32(data + CHECKSUM_AT, (uint32_t)crc32(0, data + TYPE_AT, CHECKSUM_AT - TYPE_AT));
}

Test(asset_image, a_damaged_or_oversized_png_is_refused) {
    Bytes bytes = assets_png((uint16_t[PIXELS]){1, 2, 3}, WIDTH, HEIGHT, (PngForm){.depth = 8});
    for (size_t size = 0; size < bytes.size; size++)
        expect_refusal((Bytes){bytes.data, size}, size < 8 ? "not a PNG" : "damaged");
    claim_size(bytes, 20000, 20000);
    expect_refusal(bytes, "20000 by 20000 passes the limit");
    claim_size(bytes, IMAGE_LIMIT_SIDE + 1, 1);
    expect_refusal(bytes, "passes the limit");
    claim_size(bytes, 2000, 2000);
    expect_refusal(bytes, "cut short");
    bytes_free(&bytes);
}

Test(asset_image, raw_samples_are_little_endian_and_square_unless_told) {
    Bytes bytes = {(char[]){1, 2, 0, 0, 0, 0, 3, 0, 0, 0, 0, 4}, 12};
    Image image;
    Error error = {0};
    cr_assert(!image_read_r16(&image, bytes, 0, 0, &error) && strstr(error_message(&error), "'samples'"));
    cr_assert(!image_read_r16(&image, bytes, 3, 3, &error) && strstr(error_message(&error), "not 3 by 3"));
    error_clear(&error);
    cr_assert(image_read_r16(&image, bytes, 3, 2, &error));
    cr_expect_arr_eq(image.greys, ((uint16_t[]){0x201, 0, 0, 3, 0, 0x400}), bytes.size);
    image_free(&image);
}

Test(asset_image, a_sample_is_blended_and_clamped_with_the_top_row_at_one) {
    Image image = {2, 2, IMAGE_WHITE, .greys = (uint16_t[]){IMAGE_WHITE, 0, 0, 0}};
    cr_expect_eq(image_sample(&image, -5, 5), 1);
    cr_expect_eq(image_sample(&image, 0.25, 0.75), 1);
    cr_expect_eq(image_sample(&image, 0.5, 0.5), 0.25);
    cr_expect_eq(image_sample(&image, 0, 0), 0);
}
