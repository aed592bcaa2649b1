// Deflates and inflates. Packed bytes are their original size and then a block of raw deflate data.
#pragma once

#include "formats/trajectory/wire.h"

typedef enum Packing {
    PACK_TEXT,  // for bytes in which strings come again
    PACK_NOISE, // for bytes in which only runs and frequencies can be used; several times as fast
    PACKING_COUNT,
} Packing;

// Keeps zlib's memory from call to call. Starts zeroed, and serves one thread.
typedef struct Packer {
    struct z_stream_s *streams[PACKING_COUNT];
} Packer;

// Appends to `out`, which fails when memory runs out or `bytes` has failed.
void pack_bytes(Packer *packer, Packing packing, const Text *bytes, Text *out);
void packer_free(Packer *packer);

// Replaces the content of `bytes`. Returns whether the wire is still sound.
bool unpack_bytes(Wire *wire, Text *bytes);
