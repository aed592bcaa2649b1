// A growing buffer of text or bytes, with the escaping that keeps a user's text from becoming markup.
#pragma once

#include <stdarg.h>

#include "sim/base/memory.h"

// Starts zeroed. When memory runs out `failed` is set and stays set, so one check at the end is enough.
typedef struct Text {
    char *items;
    size_t count, capacity;
    bool failed;
} Text;

void text_free(Text *text);
// The content with a closing NUL, valid until the next change; "" if it has failed.
const char *text_string(Text *text);
// Room for `size` more bytes at the end, or NULL. The caller adds what it uses to `count`.
char *text_room(Text *text, size_t size);

void text_add(Text *text, const char *string);
void text_add_bytes(Text *text, const void *bytes, size_t size);
void text_format(Text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));

// A string of its own in the arena, or NULL.
char *text_format_into(Arena *arena, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));
// The place after so many characters of UTF-8, or the end.
const char *text_skip_characters(const char *text, size_t count);

static inline void text_add_char(Text *text, char character) {
    if (text->count < text->capacity || text_room(text, 1)) text->items[text->count++] = character;
}

void text_add_integer(Text *text, uint64_t value);
// Sixteen hexadecimal digits.
void text_add_hash(Text *text, uint64_t hash);

// As `decimals`: enough digits to read back the same float, or the same double.
enum { TEXT_EXACT_FLOAT = -1, TEXT_EXACT_DOUBLE = -2 };

// Rounded to that many decimals however large it is, without trailing zeros and never as -0.
// A value that is not finite gives nan, inf or -inf, which JSON does not have.
void text_add_number(Text *text, double value, int decimals);
// The decimals that show every multiple of a positive `quantum`.
int text_decimals(double quantum);

// One field, quoted where it must be. A leading = + - @, tab or return gets a ' first, so it is no formula.
void text_add_csv(Text *text, const char *string);
// A string with its quotes. It holds no < > or &, so it may stand in a script element too.
// Here and below, bytes that are not UTF-8 become U+FFFD.
void text_add_json(Text *text, const char *string);
// For content or a quoted attribute of XML or HTML. Characters that XML forbids become U+FFFD.
void text_add_xml(Text *text, const char *string);
// With control characters replaced by ?, for a terminal or a format of lines.
void text_add_printable(Text *text, const char *string);
