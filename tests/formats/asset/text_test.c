// Numbers are read exactly, and text in every usual encoding gives the same UTF-8.
#include "formats/asset/number.h"
#include "sim/base/hash.h"
#include "tests/support/assets.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <string.h>

Test(asset_number, agrees_with_strtod) {
    uint64_t state = 1;
    for (int i = 0; i < 20000; i++) {
        char text[64];
        double value, digits = random_between(&state, -10, 10);
        snprintf(text, sizeof text, "%.*fe%d", i % 25, digits, (int)random_between(&state, -40, 40));
        cr_assert(number_read(text, strlen(text), '.', &value) && value == strtod(text, NULL), "%s", text);
    }
}

Test(asset_number, a_digit_far_out_still_breaks_a_tie) {
    char text[1024];
    double value;
    // Halfway between 2^53 and the next double.
    snprintf(text, sizeof text, "9007199254740993.%0900d", 0);
    cr_assert(number_read(text, strlen(text), '.', &value) && value == 0x1p53);
    snprintf(text, sizeof text, "9007199254740993.%0900d", 1);
    cr_assert(number_read(text, strlen(text), '.', &value) && value == 0x1p53 + 2);
}

Test(asset_number, takes_whole_decimal_numbers_only) {
    static const char *const wrong[] = {"",     "-",   ".",   "1e",    "1.5m", "1,5",
                                        "0x10", "nan", "inf", "1_000", " 1",   "--1"};
    double value;
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        cr_expect(!number_read(wrong[i], strlen(wrong[i]), '.', &value), "%s", wrong[i]);
    cr_assert(number_read("010", 3, '.', &value) && value == 10);
    cr_assert(number_read("+,5E1", 5, ',', &value) && value == 5);
}

#define CLEAN "a: café\nb\n"

static void expect_decoded(Bytes bytes, const char *wanted) {
    Error error = {0};
    cr_assert(bytes_decode_text(&bytes, &error), "%s", error_message(&error));
    cr_expect_str_eq(bytes.data, wanted);
    cr_expect_eq(bytes.size, strlen(wanted));
    bytes_free(&bytes);
}

Test(asset_encoding, each_gives_the_same_text) {
    static const char *const forms[] = {CLEAN,          "\xef\xbb\xbf" CLEAN, "a: café\r\nb\r\n",
                                        "a: café\rb\r", "a: caf\xe9\nb\n",    CLEAN "\x1a"};
    for (size_t i = 0; i < COUNT_OF(forms); i++) expect_decoded(assets_text(forms[i]), CLEAN);
    for (int i = 0; i < 4; i++) expect_decoded(assets_utf16("a: café\r\nb\r\n", i & 1, i & 2), CLEAN);
    expect_decoded(assets_text("\x80 5"), "€ 5");
}

Test(asset_encoding, joins_surrogates) {
    Bytes bytes = assets_utf16("a", false, true);
    assets_add(&bytes, "\x3d\xd8\x00\xde", 4);
    expect_decoded(bytes, "a\xf0\x9f\x98\x80");
}

Test(asset_encoding, refuses_what_is_no_text) {
    Bytes inputs[] = {assets_text("text"), assets_utf16("text", false, true)};
    const char *causes[] = {"zero bytes", "cut short"};
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        Error error = {0};
        assets_add(&inputs[i], "", 1);
        cr_assert(!bytes_decode_text(&inputs[i], &error) && strstr(error_message(&error), causes[i]));
        error_clear(&error);
        bytes_free(&inputs[i]);
    }
}
