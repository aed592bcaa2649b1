#include "formats/trajectory/huffman.h"

#include "formats/trajectory/bits.h"
#include "sim/base/sort.h"

// Deflate's alphabet: the bytes, the end of a block, and the lengths of a repeat.
enum { END_OF_BLOCK = 256, FIRST_LENGTH = 257, SYMBOLS = 286, SHORTEST_LENGTH = 3, LONGEST_RUN = 256 };

enum {
    WORD = sizeof(uint64_t),
    LONGEST_CODE = 14,     // so that four fit one field of the bit writer
    BLOCK_BYTES = 1 << 16, // each block has a code of its own, which takes 155 bytes to describe
    BLOCK_ROOM = BLOCK_BYTES * LONGEST_CODE / 8 + 256,
    SYMBOL_BITS = 9,
};

typedef struct Code {
    uint16_t bits[SYMBOLS]; // in the order in which they are written
    uint8_t lengths[SYMBOLS];
} Code;

// A repeat's length as a symbol, and the bits that follow it.
typedef struct Length {
    uint32_t symbol, extra, extra_width;
} Length;

// Four symbols share each power of two.
static Length length_of(size_t run) {
    uint32_t excess = (uint32_t)run - SHORTEST_LENGTH, width = 31 - (uint32_t)__builtin_clz(excess) - 2;
    return (Length){FIRST_LENGTH + 4 * width + (excess >> width), excess & ((1U << width) - 1), width};
}

// The bytes from `at`, in whole words, that repeat the one before them.
static inline size_t run_at(const uint8_t *bytes, size_t at, size_t size) {
    size_t run = 0;
    while (at > 0 && run < LONGEST_RUN && at + run + WORD <= size &&
           memcmp(bytes + at + run, bytes + at + run - 1, WORD) == 0)
        run += WORD;
    return run;
}

static void count_symbols(const uint8_t *bytes, size_t size, uint32_t *counts) {
    // Neighbours count apart, so that equal bytes do not wait for each other.
    uint32_t shares[4][SYMBOLS] = {[0][END_OF_BLOCK] = 1};
    size_t at = 0;
    while (at + WORD <= size) {
        size_t run = run_at(bytes, at, size);
        if (run) shares[0][length_of(run).symbol]++;
        for (const uint8_t *four = bytes + at; !run && four < bytes + at + WORD; four += 4) {
            shares[0][four[0]]++;
            shares[1][four[1]]++;
            shares[2][four[2]]++;
            shares[3][four[3]]++;
        }
        at += run ? run : WORD;
    }
    for (; at < size; at++) shares[0][bytes[at]]++;
    for (size_t i = 0; i < SYMBOLS; i++) counts[i] = shares[0][i] + shares[1][i] + shares[2][i] + shares[3][i];
}

// Huffman's method on leaves in rising order, each a count above its symbol, with no count below `least`.
// Returns the longest length.
static uint32_t find_lengths(const uint32_t *leaves, uint32_t count, uint32_t least, uint8_t *lengths) {
    uint32_t weights[2 * SYMBOLS] = {0}, parents[2 * SYMBOLS] = {0}, depths[2 * SYMBOLS] = {0};
    for (uint32_t i = 0; i < count; i++)
        weights[i] = leaves[i] >> SYMBOL_BITS < least ? least : leaves[i] >> SYMBOL_BITS;
    uint32_t leaf = 0, branch = count, root = 2 * count - 2;
    for (uint32_t node = count; node <= root; node++)
        for (int side = 0; side < 2; side++) {
            bool takes_leaf = leaf < count && (branch == node || weights[leaf] <= weights[branch]);
            uint32_t child = takes_leaf ? leaf++ : branch++;
            weights[node] += weights[child];
            parents[child] = node;
        }
    for (uint32_t node = root; node-- > 0;) depths[node] = depths[parents[node]] + 1;
    for (uint32_t i = 0; i < count; i++) lengths[leaves[i] % (1 << SYMBOL_BITS)] = (uint8_t)depths[i];
    return depths[0];
}

static uint32_t reversed(uint32_t bits, uint32_t width) {
    uint32_t result = 0;
    for (uint32_t i = 0; i < width; i++) result = result << 1 | (bits >> i & 1);
    return result;
}

// There are at least two symbols: a byte and the end.
static void make_code(const uint32_t *counts, Code *code) {
    uint32_t leaves[SYMBOLS], count = 0, next[LONGEST_CODE + 2] = {0};
    for (uint32_t symbol = 0; symbol < SYMBOLS; symbol++)
        if (counts[symbol]) leaves[count++] = counts[symbol] << SYMBOL_BITS | symbol;
    sort_indices(leaves, count);
    *code = (Code){0};
    // Overstating the rarest symbols makes the tree shallower.
    for (uint32_t least = 1; find_lengths(leaves, count, least, code->lengths) > LONGEST_CODE;) least *= 4;

    // Deflate's codes follow from their lengths: they rise with the length, and then with the symbol.
    for (uint32_t symbol = 0; symbol < SYMBOLS; symbol++) next[code->lengths[symbol] + 1]++;
    next[1] = 0;
    for (uint32_t length = 2; length <= LONGEST_CODE; length++)
        next[length] = (next[length - 1] + next[length]) << 1;
    for (uint32_t symbol = 0; symbol < SYMBOLS; symbol++)
        code->bits[symbol] = (uint16_t)reversed(next[code->lengths[symbol]]++, code->lengths[symbol]);
}

// The lengths go as plain 4-bit numbers, and the only distance is 1, with a code of one bit.
static void put_block_head(BitWriter *writer, const Code *code, bool last) {
    enum { DYNAMIC_BLOCK = 2, LENGTH_SYMBOLS = 19, FEWEST_LENGTH_SYMBOLS = 4, REPEAT_SYMBOLS = 3, WIDTH = 4 };
    bits_put(writer, last, 1);
    bits_put(writer, DYNAMIC_BLOCK, 2);
    bits_put(writer, SYMBOLS - FIRST_LENGTH, 5);
    bits_put(writer, 0, 5);
    bits_put(writer, LENGTH_SYMBOLS - FEWEST_LENGTH_SYMBOLS, 4);
    for (uint32_t i = 0; i < LENGTH_SYMBOLS; i++) bits_put(writer, i < REPEAT_SYMBOLS ? 0 : WIDTH, 3);
    for (uint32_t i = 0; i < SYMBOLS; i++) bits_put(writer, reversed(code->lengths[i], WIDTH), WIDTH);
    bits_put(writer, reversed(1, WIDTH), WIDTH);
}

static inline void put_symbol(BitWriter *writer, const Code *code, uint32_t symbol) {
    bits_put(writer, code->bits[symbol], code->lengths[symbol]);
}

static inline void put_four(BitWriter *writer, const Code *code, const uint8_t *four) {
    uint32_t first = code->lengths[four[0]], third = code->lengths[four[2]];
    uint64_t low = code->bits[four[0]] | (uint32_t)code->bits[four[1]] << first;
    uint64_t high = code->bits[four[2]] | (uint32_t)code->bits[four[3]] << third;
    uint32_t low_width = first + code->lengths[four[1]];
    bits_put(writer, low | high << low_width, low_width + third + code->lengths[four[3]]);
}

// The writer is passed by value to keep it in registers.
static BitWriter put_symbols(BitWriter writer, const Code *code, const uint8_t *bytes, size_t size) {
    size_t at = 0;
    while (at + WORD <= size) {
        size_t run = run_at(bytes, at, size);
        if (run) {
            Length length = length_of(run);
            put_symbol(&writer, code, length.symbol);
            bits_put(&writer, length.extra, length.extra_width + 1); // and the distance's 0
        } else {
            put_four(&writer, code, bytes + at);
            put_four(&writer, code, bytes + at + WORD / 2);
        }
        at += run ? run : WORD;
    }
    for (; at < size; at++) put_symbol(&writer, code, bytes[at]);
    put_symbol(&writer, code, END_OF_BLOCK);
    return writer;
}

void huffman_deflate(const uint8_t *bytes, size_t size, Text *out) {
    BitWriter writer = {0};
    for (size_t blocks = (size + BLOCK_BYTES - 1) / BLOCK_BYTES; blocks > 0; blocks--) {
        size_t share = size / blocks;
        uint32_t counts[SYMBOLS];
        Code code;
        writer.next = (uint8_t *)text_room(out, BLOCK_ROOM);
        if (!writer.next) return;
        count_symbols(bytes, share, counts);
        make_code(counts, &code);
        put_block_head(&writer, &code, blocks == 1);
        writer = put_symbols(writer, &code, bytes, share);
        out->count = (size_t)((char *)writer.next - out->items);
        bytes += share;
        size -= share;
    }
    if (writer.count) text_add_char(out, (char)writer.pending);
}
