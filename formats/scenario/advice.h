// Guesses what a user meant by a key or value that is refused. Each piece of advice ends a message: it starts
// with "; ", or is "".
#pragma once

#include "formats/scenario/key.h"
#include "formats/scenario/reader.h"

// A mapping as it was written, with the key that holds it and the key that holds that one, which may be NULL.
typedef struct Setting {
    const Key *outer, *holder;
    const Node *mapping;
} Setting;

// For a key that the mapping may not have, followed by its value. `meant` gets the likely key, or NULL.
const char *advice_for_key(Reader *reader, Setting setting, const Node *pair, const Key **meant);
const char *advice_for_number(const Node *value);
const char *advice_for_tuple(const Key *key, const Node *value);
// Shows the form of the section that `holder` takes.
const char *advice_for_section(Reader *reader, const Key *holder);
// For characters that word processors and web pages put in place of plain ones.
const char *advice_for_characters(const char *text, size_t length);

// Adds a word to "a, b, c".
const char *advice_list(Reader *reader, const char *list, const char *word);
