#include "formats/trajectory/pack.h"

#define ZLIB_CONST
#include <zlib.h>

#include "formats/trajectory/huffman.h"

enum { RAW_DEFLATE = -MAX_WBITS, MEMORY_LEVEL = 8 };
// zlib counts in 32 bits, and a claimed size is believed only as far as the data bears it out.
enum { PIECE_BYTES = 1 << 20 };

static uInt piece_of(uint64_t size) { return (uInt)(size < PIECE_BYTES ? size : PIECE_BYTES); }

static z_stream *fresh_stream(Packer *packer, Packing packing) {
    z_stream *stream = packer->streams[packing];
    if (stream) return deflateReset(stream) == Z_OK ? stream : NULL;
    stream = calloc(1, sizeof *stream);
    int strategy = packing == PACK_NOISE ? Z_RLE : Z_DEFAULT_STRATEGY;
    if (stream && deflateInit2(stream, Z_BEST_SPEED, Z_DEFLATED, RAW_DEFLATE, MEMORY_LEVEL, strategy) == Z_OK)
        return packer->streams[packing] = stream;
    free(stream);
    return NULL;
}

// Runs deflate or inflate on one piece, from `input` to the end of `output`.
static int advance(z_stream *stream, int (*code)(z_streamp, int), int flush, Wire *input, Text *output,
                   uInt room) {
    stream->next_out = (Bytef *)text_room(output, room);
    if (!stream->next_out) return Z_MEM_ERROR;
    stream->avail_out = room;
    stream->next_in = input->next;
    stream->avail_in = piece_of(wire_left(input));
    int result = code(stream, stream->avail_in == wire_left(input) ? flush : Z_NO_FLUSH);
    input->next = stream->next_in;
    output->count += room - stream->avail_out;
    return result;
}

static void deflate_with_zlib(z_stream *stream, const Text *bytes, Text *out) {
    enum { SMALLEST_ROOM = 256 };
    size_t size = bytes->count;
    Wire input = wire_reading(bytes->items, size);
    int result = stream ? Z_OK : Z_MEM_ERROR;
    while (result == Z_OK)
        result = advance(stream, deflate, Z_FINISH, &input, out, piece_of(size + SMALLEST_ROOM));
    if (result != Z_STREAM_END) out->failed = true;
}

void pack_bytes(Packer *packer, Packing packing, const Text *bytes, Text *out) {
    // Below this, zlib's shorter description of its code is worth its time.
    enum { FEWEST_FOR_HUFFMAN = 8192 };
    uint64_t size = bytes->count;
    text_add_bytes(out, &size, sizeof size);
    size_t mark = wire_begin_block(out);
    if (bytes->failed)
        out->failed = true;
    else if (packing == PACK_NOISE && size >= FEWEST_FOR_HUFFMAN)
        huffman_deflate((const uint8_t *)bytes->items, size, out);
    else
        deflate_with_zlib(fresh_stream(packer, packing), bytes, out);
    wire_end(out, mark);
}

void packer_free(Packer *packer) {
    for (int i = 0; i < PACKING_COUNT; i++) {
        if (packer->streams[i]) deflateEnd(packer->streams[i]);
        free(packer->streams[i]);
    }
    *packer = (Packer){0};
}

bool unpack_bytes(Wire *wire, Text *bytes) {
    uint64_t size = 0;
    WIRE_VALUE(wire, size);
    Wire input = wire_block(wire);
    z_stream stream = {0};
    bytes->count = 0;
    if (!wire_is_sound(wire) || !wire_allocated(wire, inflateInit2(&stream, RAW_DEFLATE) == Z_OK)) return false;
    int result = Z_OK;
    while (result == Z_OK && bytes->count <= size)
        result = advance(&stream, inflate, Z_NO_FLUSH, &input, bytes, piece_of(size - bytes->count) + 1);
    inflateEnd(&stream);
    return wire_allocated(wire, result != Z_MEM_ERROR) &&
           wire_require(wire, result == Z_STREAM_END && bytes->count == size);
}
