// Turns a checked tree into the structs of keys/, through libcyaml.
#pragma once

#include "formats/scenario/keys/top.h"
#include "formats/scenario/reader.h"

typedef struct Binding {
    TopSpec *top;
    uint64_t hash; // of the values: neither their spelling nor the order of named entries counts
    const struct cyaml_schema_value *schema;
} Binding;

// Call bind_free whatever it returns, while the reader lasts.
bool bind_scenario(Reader *reader, const Node *root, Binding *binding);
void bind_free(Binding *binding);
