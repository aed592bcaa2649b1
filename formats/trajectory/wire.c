#include "formats/trajectory/wire.h"

static const uint8_t *take(Wire *wire, uint64_t count, size_t size) {
    if (!wire_require(wire, count <= wire_left(wire) / size)) return NULL;
    const uint8_t *first = wire->next;
    wire->next += count * size;
    return first;
}

void wire_bytes(Wire *wire, void *bytes, size_t size) {
    if (wire->out) {
        text_add_bytes(wire->out, bytes, size);
        return;
    }
    const uint8_t *from = take(wire, size, 1);
    if (from)
        memcpy(bytes, from, size);
    else
        memset(bytes, 0, size);
}

void wire_flag(Wire *wire, bool *flag) {
    uint8_t byte = wire->out && *flag;
    WIRE_VALUE(wire, byte);
    if (!wire->out) *flag = byte != 0;
}

void wire_below(Wire *wire, void *value, size_t limit) {
    uint32_t number;
    wire_bytes(wire, value, sizeof number);
    memcpy(&number, value, sizeof number);
    if (!wire_require(wire, number < limit)) memset(value, 0, sizeof number);
}

void wire_optional(Wire *wire, uint32_t *value, size_t limit) {
    WIRE_VALUE(wire, *value);
    wire_require(wire, *value < limit || *value == NO_INDEX);
}

static void require_finite(Wire *wire, const float *floats, size_t size) {
    for (size_t i = 0; !wire->out && wire_is_sound(wire) && i < size / sizeof *floats; i++)
        wire_require(wire, isfinite(floats[i]));
}

void wire_floats(Wire *wire, void *floats, size_t size) {
    wire_bytes(wire, floats, size);
    require_finite(wire, floats, size);
}

void wire_place(Wire *wire, DVec3 *place) {
    WIRE_VALUE(wire, *place);
    wire_require(wire, isfinite(place->x) && isfinite(place->y) && isfinite(place->z));
}

void wire_pose(Wire *wire, WorldPose *pose) {
    wire_place(wire, &pose->position);
    WIRE_FLOATS(wire, pose->orientation);
}

void wire_name(Wire *wire, const char **name) {
    uint32_t length = wire->out && *name ? (uint32_t)strlen(*name) : 0;
    WIRE_VALUE(wire, length);
    if (wire->out) {
        text_add_bytes(wire->out, *name, length);
        return;
    }
    const uint8_t *from = take(wire, length, 1);
    if (!from || !wire_require(wire, !memchr(from, 0, length))) return;
    char *copy = arena_allocate(wire->arena, (size_t)length + 1, 1);
    if (copy) *name = memcpy(copy, from, length);
    wire_allocated(wire, copy != NULL);
}

// Returns the items, or NULL when they could not be read.
static const void *carry_array(Wire *wire, void *items, uint64_t count, size_t size) {
    const void *first;
    if (wire->out) {
        memcpy(&first, items, sizeof first);
        text_add_bytes(wire->out, first, count * size);
        return first;
    }
    const uint8_t *from = take(wire, count, size);
    first = from ? arena_copy(wire->arena, from, count, size) : NULL;
    wire_allocated(wire, first || !from);
    memcpy(items, &first, sizeof first);
    return first;
}

void wire_array(Wire *wire, void *items, uint64_t count, size_t size) { carry_array(wire, items, count, size); }

void wire_float_array(Wire *wire, void *items, uint64_t count, size_t size) {
    const float *floats = carry_array(wire, items, count, size);
    if (floats) require_finite(wire, floats, count * size);
}

void wire_index_array(Wire *wire, void *items, uint64_t count, size_t limit) {
    const uint32_t *indices = carry_array(wire, items, count, sizeof *indices);
    for (uint64_t i = 0; indices && !wire->out && i < count; i++) wire_require(wire, indices[i] < limit);
}

size_t wire_begin_block(Text *out) {
    uint64_t size = 0;
    text_add_bytes(out, &size, sizeof size);
    return out->count;
}

size_t wire_begin_section(Text *out, uint32_t tag) {
    text_add_bytes(out, &tag, sizeof tag);
    return wire_begin_block(out);
}

void wire_end(Text *out, size_t mark) {
    uint64_t size = out->count - mark;
    if (!out->failed) memcpy(out->items + mark - sizeof size, &size, sizeof size);
}

Wire wire_block(Wire *wire) {
    uint64_t size = 0;
    WIRE_VALUE(wire, size);
    const uint8_t *first = take(wire, size, 1);
    Wire block = wire_reading(first, first ? size : 0);
    block.arena = wire->arena;
    block.damaged = !first;
    return block;
}

Wire wire_section(Wire *sections, uint32_t tag) {
    Wire rest = *sections;
    while (wire_left(&rest) && wire_is_sound(&rest)) {
        uint32_t found = 0;
        WIRE_VALUE(&rest, found);
        Wire block = wire_block(&rest);
        if (found == tag) return block;
    }
    wire_join(sections, &rest);
    rest.next = rest.end;
    return rest;
}
