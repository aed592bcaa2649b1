// Carries values to or from a trajectory's bytes. One function lists a structure's fields for both directions.
#pragma once

#include <string.h>

#include "formats/text.h"
#include "sim/math/vector.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "numbers are copied as they are");

#define TAG(a, b, c, d) ((uint32_t)(a) | (uint32_t)(b) << 8 | (uint32_t)(c) << 16 | (uint32_t)(d) << 24)

// It writes when it has `out`, and then changes nothing that it is given. Once reading has gone wrong it gives
// zeros, so one check at the end is enough.
typedef struct Wire {
    Text *out;
    const uint8_t *next, *end;
    Arena *arena; // for the names and arrays that are read
    bool damaged, no_memory;
} Wire;

static inline Wire wire_reading(const void *bytes, size_t size) {
    const uint8_t *first = size ? bytes : (const void *)"";
    return (Wire){.next = first, .end = first + size};
}

static inline size_t wire_left(const Wire *wire) { return (size_t)(wire->end - wire->next); }
static inline bool wire_is_sound(const Wire *wire) { return !wire->damaged && !wire->no_memory; }

// When reading, marks the wire as damaged unless the condition holds. Returns whether it is still sound.
static inline bool wire_require(Wire *wire, bool condition) {
    if (!condition && !wire->out) wire->damaged = true;
    return wire_is_sound(wire);
}

// Marks the wire as out of memory unless it was `granted`. Returns whether it is still sound.
static inline bool wire_allocated(Wire *wire, bool granted) {
    if (!granted) wire->no_memory = true;
    return wire_is_sound(wire);
}

// Passes the failures of a part on to the whole.
static inline bool wire_join(Wire *wire, const Wire *part) {
    wire_require(wire, !part->damaged);
    return wire_allocated(wire, !part->no_memory);
}

void wire_bytes(Wire *wire, void *bytes, size_t size);
// For numbers, and for structures of numbers that have no padding.
#define WIRE_VALUE(wire, value) wire_bytes(wire, &(value), sizeof(value))
// One byte.
void wire_flag(Wire *wire, bool *flag);
// Four bytes, for an index or an enumeration, which must be below `limit`.
void wire_below(Wire *wire, void *value, size_t limit);
// The same, where NO_INDEX is allowed too.
void wire_optional(Wire *wire, uint32_t *value, size_t limit);
// Floats that must be finite.
void wire_floats(Wire *wire, void *floats, size_t size);
#define WIRE_FLOATS(wire, value) wire_floats(wire, &(value), sizeof(value))
void wire_place(Wire *wire, DVec3 *place);
void wire_pose(Wire *wire, WorldPose *pose);
void wire_name(Wire *wire, const char **name);

// `items` is the address of the array's pointer; the count is known already.
void wire_array(Wire *wire, void *items, uint64_t count, size_t size);
void wire_float_array(Wire *wire, void *items, uint64_t count, size_t size);
void wire_index_array(Wire *wire, void *items, uint64_t count, size_t limit);

// A block is its size and then its bytes; a section is a tag and then a block.
// Writing: begin returns the mark that end takes.
size_t wire_begin_block(Text *out);
size_t wire_begin_section(Text *out, uint32_t tag);
void wire_end(Text *out, size_t mark);
// Reading: each gives a wire over the bytes. A section that is not there is empty.
Wire wire_block(Wire *wire);
Wire wire_section(Wire *sections, uint32_t tag);
