// Fields of up to 56 bits, packed from the low bit of each byte up.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

// Both touch this many bytes from the one that they are at, so a buffer needs that much to spare.
enum { BITS_SLACK = sizeof(uint64_t) };

typedef struct BitWriter {
    uint8_t *next;
    uint64_t pending; // the `count` bits, fewer than 8, of the byte at `next`
    uint32_t count;
} BitWriter;

// The value must fit its width.
static inline void bits_put(BitWriter *writer, uint64_t value, uint32_t width) {
    writer->pending |= value << writer->count;
    writer->count += width;
    memcpy(writer->next, &writer->pending, sizeof writer->pending);
    writer->next += writer->count / 8;
    writer->pending >>= writer->count & ~7U;
    writer->count %= 8;
}

// Reading past `limit` stays inside the buffer, and shows afterwards as a position beyond it.
typedef struct BitReader {
    const uint8_t *bytes;
    size_t position, limit; // in bits
} BitReader;

static inline uint64_t bits_get(BitReader *reader, uint32_t width) {
    size_t position = reader->position < reader->limit ? reader->position : reader->limit;
    uint64_t word;
    memcpy(&word, reader->bytes + position / 8, sizeof word);
    reader->position += width;
    return word >> position % 8 & (((uint64_t)1 << width) - 1);
}
