// The content of a file in memory, and its conversion to one kind of text.
//
// The readers in this folder fail with the cause alone ("line 3: ..."); the caller adds the file's name.
#pragma once

#include "sim/base/error.h"
#include "sim/base/memory.h"

enum { ASSET_LIMIT_BYTES = 1 << 30 };

// A zero byte follows the content. It is empty after a failure.
typedef struct Bytes {
    char *data;
    size_t size;
} Bytes;

// A pipe or a device is refused unless `allow_stream`, as it might never end.
bool bytes_read_file(Bytes *bytes, const char *path, size_t limit, bool allow_stream, Error *error);
bool bytes_copy(Bytes *bytes, const void *data, size_t size, size_t limit, Error *error);
void bytes_free(Bytes *bytes);

// Turns UTF-16 or UTF-8 with any line ends into UTF-8 with \n, and no byte order mark. A byte that is no part
// of a UTF-8 character is read as Windows-1252.
bool bytes_decode_text(Bytes *bytes, Error *error);

// A whole number of up to 8 bytes.
static inline uint64_t bytes_unsigned(const void *from, size_t size, bool big_endian) {
    const unsigned char *next = from;
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++) value = value << 8 | next[big_endian ? i : size - 1 - i];
    return value;
}

static inline float bytes_float(const void *from, bool big_endian) {
    union {
        uint32_t bits;
        float value;
    } word = {(uint32_t)bytes_unsigned(from, sizeof(float), big_endian)};
    return word.value;
}
