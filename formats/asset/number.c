#include "formats/asset/number.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    KEPT_DIGITS = 780, // no later digit can change how a double rounds, except by not being zero
    EXACT_DIGITS = 15, // fit a double
    EXACT_POWER = 22,  // the largest power of ten that does
    LARGEST_EXPONENT = 100000000,
};

// The value is digits * 10^exponent.
typedef struct Decimal {
    char digits[KEPT_DIGITS + sizeof "1e-9223372036854775808"];
    int count;
    int64_t exponent;
    uint64_t whole; // the digits, while they are few
} Decimal;

static bool is_digit(char c) { return c >= '0' && c <= '9'; }

static const char *read_digits(const char *next, const char *end, Decimal *decimal) {
    for (; next < end && is_digit(*next); next++) {
        if (decimal->count == 0 && *next == '0') continue;
        if (decimal->count < EXACT_DIGITS) decimal->whole = decimal->whole * 10 + (uint64_t)(*next - '0');
        if (decimal->count <= KEPT_DIGITS) {
            decimal->digits[decimal->count++] = *next;
            continue;
        }
        decimal->exponent++;
        if (*next != '0') decimal->digits[KEPT_DIGITS] = '1';
    }
    return next;
}

// NULL if it has no digits.
static const char *read_exponent(const char *next, const char *end, Decimal *decimal) {
    bool negative = next < end && *next == '-';
    if (next < end && (*next == '-' || *next == '+')) next++;
    const char *start = next;
    int64_t exponent = 0;
    for (; next < end && is_digit(*next); next++)
        if (exponent < LARGEST_EXPONENT) exponent = exponent * 10 + (*next - '0');
    decimal->exponent += negative ? -exponent : exponent;
    return next == start ? NULL : next;
}

// Where both factors are exact, one rounding gives the right answer (Clinger, 1990). Otherwise strtod does,
// from a text with no decimal mark for a locale to disagree on.
static double to_double(Decimal *decimal) {
    static const double powers[EXACT_POWER + 1] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                   1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                                   1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    int64_t exponent = decimal->exponent;
    if (decimal->count == 0) return 0;
    if (decimal->count <= EXACT_DIGITS && exponent >= -EXACT_POWER && exponent <= EXACT_POWER)
        return exponent < 0 ? (double)decimal->whole / powers[-exponent]
                            : (double)decimal->whole * powers[exponent];
    snprintf(decimal->digits + decimal->count, sizeof decimal->digits - (size_t)decimal->count, "e%lld",
             (long long)exponent);
    return strtod(decimal->digits, NULL);
}

bool number_read(const char *text, size_t length, char mark, double *value) {
    const char *end = text + length, *start = text + (length && (*text == '-' || *text == '+'));
    Decimal decimal;
    decimal.count = 0;
    decimal.exponent = 0;
    decimal.whole = 0;
    const char *next = read_digits(start, end, &decimal);
    bool has_digits = next > start;
    if (next < end && *next == mark) {
        const char *fraction = next + 1;
        next = read_digits(fraction, end, &decimal);
        decimal.exponent -= next - fraction;
        has_digits |= next > fraction;
    }
    if (next < end && (*next == 'e' || *next == 'E')) next = read_exponent(next + 1, end, &decimal);
    if (!has_digits || next != end) return false;
    double size = to_double(&decimal);
    *value = *text == '-' && size != 0 ? -size : size;
    return true;
}
