// Numbers as printf gives them, and names that stay text.
#include "formats/text.h"

#include <criterion/criterion.h>
#include <math.h>

#include "sim/base/hash.h"

static Text text;

static void tear_down(void) { text_free(&text); }

static const char *number(double value, int decimals) {
    text.count = 0;
    text_add_number(&text, value, decimals);
    return text_string(&text);
}

static const char *escaped(void (*add)(Text *, const char *), const char *string) {
    text.count = 0;
    add(&text, string);
    return text_string(&text);
}

TestSuite(text_buffer, .fini = tear_down);

Test(text_buffer, numbers_keep_their_decimals_however_large) {
    const struct {
        double value;
        int decimals;
        const char *right;
    } cases[] = {{0, 5, "0"},
                 {-1e-7, 5, "0"},
                 {-1e-40, 30, "0"},
                 {100, 0, "100"},
                 {-1.5, 5, "-1.5"},
                 {0.00012, 5, "0.00012"},
                 {0.999996, 5, "1"},
                 {100000.00001, 5, "100000.00001"},
                 {1e20, 5, "100000000000000000000"},
                 {0.1F, TEXT_EXACT_FLOAT, "0.1"},
                 {0.1, TEXT_EXACT_DOUBLE, "0.1"},
                 {-INFINITY, 2, "-inf"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        cr_assert_str_eq(number(cases[i].value, cases[i].decimals), cases[i].right);
}

Test(text_buffer, exact_numbers_read_back_the_same) {
    uint64_t seed = 7;
    int wrong = 0;
    for (int i = 0; i < 20000; i++) {
        double value = random_between(&seed, -1, 1);
        value *= pow(10, random_between(&seed, -30, 30));
        wrong += strtod(number(value, TEXT_EXACT_DOUBLE), NULL) != value;
        wrong += (float)strtod(number((float)value, TEXT_EXACT_FLOAT), NULL) != (float)value;
    }
    cr_assert_eq(wrong, 0);
}

Test(text_buffer, decimals_show_every_multiple) {
    const double quanta[] = {1e-5, 10 * 1e-5, 1000 * 1e-5, 0.25, 1, 100, 2e-12};
    const int right[] = {5, 4, 2, 2, 0, 0, 12};
    for (size_t i = 0; i < COUNT_OF(quanta); i++)
        cr_assert_eq(text_decimals(quanta[i]), right[i], "%g", quanta[i]);
}

Test(text_buffer, names_stay_text) {
    cr_assert_str_eq(escaped(text_add_csv, "plain é"), "plain é");
    cr_assert_str_eq(escaped(text_add_csv, "=1,\"a\""), "\"'=1,\"\"a\"\"\"");
    cr_assert_str_eq(escaped(text_add_csv, "@x"), "'@x");
    cr_assert_str_eq(escaped(text_add_json, "</a>\"\\\né"), "\"\\u003c/a\\u003e\\\"\\\\\\né\"");
    cr_assert_str_eq(escaped(text_add_xml, "<a b='&'>\x01"), "&lt;a b=&#39;&amp;&#39;&gt;\xef\xbf\xbd");
    cr_assert_str_eq(escaped(text_add_printable, "a\x1b[0m\n"), "a?[0m?");
    cr_assert_str_eq(escaped(text_add_printable, "\xc0\xaf\xe2"), "\xef\xbf\xbd\xef\xbf\xbd\xef\xbf\xbd");
}
