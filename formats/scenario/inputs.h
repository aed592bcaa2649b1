// Notes what a scenario is made from: the files that it reads, and the values that it gives.
#pragma once

#include "formats/asset/bytes.h"
#include "formats/scenario/reader.h"

// Each notes it in the reader when memory runs out. `content` is NULL for a file of YAML.
bool inputs_note_file(Reader *reader, const char *path, const Bytes *content);
// For a checked tree.
void inputs_note_values(Reader *reader, const Node *root);
// Sorts both, and drops the files that were read twice.
void inputs_sort(Provenance *provenance);
