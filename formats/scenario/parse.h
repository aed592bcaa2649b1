// Reads YAML text into a tree, within the limits, with aliases and << merges applied.
#pragma once

#include "formats/scenario/reader.h"

// Adds a source, and gives the place that stands for the whole of it.
bool parse_add_source(Reader *reader, SourceText source, Node *place);
// An empty document gives a null.
bool parse_source(Reader *reader, uint32_t source, Node *root);
// Counts values that are used once more against the limit.
bool parse_count_repeats(Reader *reader, const Node *place, uint32_t count);
