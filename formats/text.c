#include "formats/text.h"

#include <float.h>
#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistr.h>

#define REPLACEMENT_CHARACTER "\xef\xbf\xbd"
// Below this a double's rounding is far smaller than a unit of the last decimal.
#define LARGEST_FAST_NUMBER 1e15

enum { NUMBER_BYTES = 40, MOST_DECIMALS = 340 };

static const double POWERS_OF_TEN[] = {1,    1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                       1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

void text_free(Text *text) {
    free(text->items);
    *text = (Text){0};
}

char *text_room(Text *text, size_t size) {
    if (size <= SIZE_MAX / 2 && ARRAY_RESERVE(*text, text->count + size + 1)) return text->items + text->count;
    text->failed = true;
    return NULL;
}

const char *text_string(Text *text) {
    char *end = text_room(text, 1);
    if (!end || text->failed) return "";
    *end = '\0';
    return text->items;
}

void text_add_bytes(Text *text, const void *bytes, size_t size) {
    char *end = size ? text_room(text, size) : NULL;
    if (!end) return;
    memcpy(end, bytes, size);
    text->count += size;
}

void text_add(Text *text, const char *string) { text_add_bytes(text, string, strlen(string)); }

void text_format(Text *text, const char *format, ...) {
    va_list arguments, again;
    va_start(arguments, format);
    va_copy(again, arguments);
    int length = vsnprintf(NULL, 0, format, arguments);
    char *end = length < 0 ? NULL : text_room(text, (size_t)length + 1);
    if (end)
        text->count += (size_t)vsnprintf(end, (size_t)length + 1, format, again);
    else
        text->failed = true;
    va_end(again);
    va_end(arguments);
}

// Prints units / 10^decimals.
static void add_fixed(Text *text, uint64_t units, int decimals, bool negative) {
    char digits[2 * NUMBER_BYTES] = {0}, *end = digits + NUMBER_BYTES, *first = end;
    for (; decimals > 0 && units % 10 == 0; decimals--) units /= 10;
    for (; decimals > 0; decimals--, units /= 10) *--first = (char)('0' + units % 10);
    if (first != end) *--first = '.';
    do *--first = (char)('0' + units % 10);
    while (units /= 10);
    if (negative) *--first = '-';
    char *room = text_room(text, NUMBER_BYTES);
    if (!room) return;
    // A copy of fixed size needs no call.
    memcpy(room, first, NUMBER_BYTES);
    text->count += (size_t)(end - first);
}

void text_add_integer(Text *text, uint64_t value) { add_fixed(text, value, 0, false); }

void text_add_hash(Text *text, uint64_t hash) { text_format(text, "%016" PRIx64, hash); }

static void add_exact_double(Text *text, double value) {
    char digits[NUMBER_BYTES];
    for (int count = DBL_DIG; count <= DBL_DECIMAL_DIG; count++) {
        (void)snprintf(digits, sizeof digits, "%.*g", count, value);
        if (strtod(digits, NULL) == value) break;
    }
    text_add(text, digits);
}

static void add_exact_float(Text *text, float value) {
    double size = (double)fabsf(value);
    for (int decimals = 0; decimals < (int)COUNT_OF(POWERS_OF_TEN); decimals++) {
        double scaled = size * POWERS_OF_TEN[decimals] + 0.5;
        if (scaled >= LARGEST_FAST_NUMBER) break;
        uint64_t units = (uint64_t)(int64_t)scaled;
        if ((float)((double)units / POWERS_OF_TEN[decimals]) != (float)size) continue;
        add_fixed(text, units, decimals, value < 0);
        return;
    }
    text_format(text, "%.*g", FLT_DECIMAL_DIG, (double)value);
}

static void add_long_number(Text *text, double value, int decimals) {
    size_t start = text->count;
    text_format(text, "%.*f", decimals, value);
    if (text->failed || decimals == 0) return;
    while (text->items[text->count - 1] == '0') text->count--;
    if (text->items[text->count - 1] == '.') text->count--;
    if (text->count == start + 2 && memcmp(text->items + start, "-0", 2) == 0)
        text->items[--text->count - 1] = '0';
}

void text_add_number(Text *text, double value, int decimals) {
    bool tabled = decimals >= 0 && decimals < (int)COUNT_OF(POWERS_OF_TEN);
    double scaled = tabled ? fabs(value) * POWERS_OF_TEN[decimals] + 0.5 : HUGE_VAL;
    if (scaled < LARGEST_FAST_NUMBER)
        add_fixed(text, (uint64_t)(int64_t)scaled, decimals, value < 0 && scaled >= 1);
    else if (!isfinite(value))
        text_add(text, isnan(value) ? "nan" : value < 0 ? "-inf" : "inf");
    else if (value == 0)
        text_add_char(text, '0');
    else if (decimals >= 0)
        add_long_number(text, value, decimals);
    else if (decimals == TEXT_EXACT_FLOAT && fabs(value) <= (double)FLT_MAX)
        add_exact_float(text, (float)value);
    else
        add_exact_double(text, value);
}

int text_decimals(double quantum) {
    // A quantum such as 1/3 has no last decimal, so its first six digits must do.
    int decimals = 0;
    for (; decimals < MOST_DECIMALS && quantum < 1e5; decimals++) {
        if (quantum > 0.5 && fabs(quantum - round(quantum)) < 1e-9 * quantum) break;
        quantum *= 10;
    }
    return decimals;
}

void text_add_csv(Text *text, const char *string) {
    bool quoted = strpbrk(string, ",\"\r\n") != NULL;
    if (quoted) text_add_char(text, '"');
    if (*string && strchr("=+-@\t\r", *string)) text_add_char(text, '\'');
    for (; *string; string++) {
        if (*string == '"') text_add_char(text, '"');
        text_add_char(text, *string);
    }
    if (quoted) text_add_char(text, '"');
}

// Adds what stands for the character and returns true, or returns false to keep it.
typedef bool Escape(Text *text, uint32_t code);

// A malformed character is read as U+FFFD.
static void add_escaped(Text *text, const char *string, Escape *escape) {
    for (size_t left = strlen(string), length; left; string += length, left -= length) {
        ucs4_t code;
        length = (size_t)u8_mbtouc(&code, (const uint8_t *)string, left);
        if (code == 0xfffd)
            text_add(text, REPLACEMENT_CHARACTER);
        else if (!escape || !escape(text, code))
            text_add_bytes(text, string, length);
    }
}

// Takes what jansson writes. A script element would end at a </script> inside a string.
static int add_without_markup(const char *json, size_t size, void *text) {
    for (size_t i = 0; i < size; i++) {
        if (json[i] == '<' || json[i] == '>' || json[i] == '&')
            text_format(text, "\\u%04x", json[i]);
        else
            text_add_char(text, json[i]);
    }
    return 0;
}

static bool escape_xml(Text *text, uint32_t code) {
    static const char *const ENTITIES[] = {
        ['"'] = "&quot;", ['&'] = "&amp;", ['\''] = "&#39;", ['<'] = "&lt;", ['>'] = "&gt;", ['\r'] = "&#13;"};
    if (code < COUNT_OF(ENTITIES) && ENTITIES[code])
        text_add(text, ENTITIES[code]);
    else if ((code < ' ' && code != '\n' && code != '\t') || code == 0xfffe || code == 0xffff)
        text_add(text, REPLACEMENT_CHARACTER);
    else
        return false;
    return true;
}

static bool escape_control(Text *text, uint32_t code) {
    bool control = code < ' ' || (code >= 0x7f && code < 0xa0);
    if (control) text_add_char(text, '?');
    return control;
}

void text_add_json(Text *text, const char *string) {
    size_t start = text->count;
    add_escaped(text, string, NULL);
    json_t *value = json_string(text_string(text) + (text->failed ? 0 : start));
    text->count = start;
    if (json_dump_callback(value, add_without_markup, text, JSON_ENCODE_ANY) != 0) text->failed = true;
    json_decref(value);
}

void text_add_xml(Text *text, const char *string) { add_escaped(text, string, escape_xml); }

void text_add_printable(Text *text, const char *string) { add_escaped(text, string, escape_control); }

char *text_format_into(Arena *arena, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(NULL, 0, format, again);
    va_end(again);
    char *text = length < 0 ? NULL : arena_allocate(arena, (size_t)length + 1, 1);
    if (text) vsnprintf(text, (size_t)length + 1, format, arguments);
    return text;
}

const char *text_skip_characters(const char *text, size_t count) {
    for (; count && *text; count--) {
        text++;
        while (((unsigned char)*text & 0xc0) == 0x80) text++;
    }
    return text;
}
