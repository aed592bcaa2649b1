// A list of named facts, put as a table for people or as one line of JSON. Each key is in snake_case.
#pragma once

#include "formats/text.h"

// Starts zeroed but for `json`.
typedef struct Facts {
    bool json;
    Text text;
    size_t count;
} Facts;

// Starts a fact whose value the caller then adds to the text.
void facts_begin(Facts *facts, const char *key);
void facts_add_text(Facts *facts, const char *key, const char *value);
void facts_add_hash(Facts *facts, const char *key, uint64_t hash);
// People are shown the unit too.
void facts_add_number(Facts *facts, const char *key, double value, const char *unit);
// People are not shown a count of 0.
void facts_add_count(Facts *facts, const char *key, uint64_t count);
// Nor a fact that is false.
void facts_add_truth(Facts *facts, const char *key, bool truth);
void facts_end(Facts *facts);
