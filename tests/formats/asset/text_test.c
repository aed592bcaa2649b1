// Numbers are read exactly, and text in every usual encoding gives the same UTF-8.
#include "formats/asset/number.h"
#include "tests/support/assets.h"

#include <criterion/criterion.h>
#include <string.h>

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
    expect_decoded(assets_text("Höhe \xb0 \x81 旗"), "Höhe ° \uFFFD 旗");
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
