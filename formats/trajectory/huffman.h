// Writes raw deflate data (RFC 1951) for bytes in which only frequencies and runs can be used. It does what
// zlib's Z_RLE does several times as fast, as it looks for runs a word at a time and keeps no window.
// It is kept because with zlib a run that records every step of a large cloth takes a fifth longer.
#pragma once

#include "formats/text.h"

// Appends to `out`, which fails when memory runs out. `size` is not 0.
void huffman_deflate(const uint8_t *bytes, size_t size, Text *out);
