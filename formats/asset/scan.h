// Walks decoded text by lines and words.
#pragma once

#include "formats/asset/number.h"
#include "sim/base/error.h"
#include "sim/base/memory.h"

typedef struct Span {
    const char *text;
    size_t length;
} Span;

// Start it as {.next = text}.
typedef struct Lines {
    const char *next;
    uint32_t number; // of the line last given, from 1
} Lines;

bool scan_line(Lines *lines, Span *line);
// Takes the first word off `rest`. False when there is none.
bool scan_word(Span *rest, Span *word);
Span scan_trim(Span span);
// In upper or lower case.
bool scan_equals(Span span, const char *text);
// The same for any of the words, which have a space between each two.
bool scan_is_listed(Span span, const char *words);
// For "%.*s" in a message: the length, cut to what is worth showing.
int scan_shown(Span span);

// Reads a word with either decimal mark and either minus sign, as some exporters follow the locale.
bool scan_is_number(Span word, double *value);
// The same, within ASSET_LIMIT_NUMBER. Fails with the line and the word.
bool scan_number(Span word, uint32_t line, double *value, Error *error);
// Sets the error for a word that is no number or too large a one, and returns false.
bool scan_refuse_number(Span word, uint32_t line, Error *error);
// Reads the next three words of a line.
bool scan_three(Span *rest, uint32_t line, float values[3], Error *error);
