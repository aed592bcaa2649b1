// zlib inflates what huffman_deflate writes, and that is close to the entropy of the bytes.
#include "formats/trajectory/huffman.h"

#include <criterion/criterion.h>
#include <zlib.h>

#include "sim/base/hash.h"

enum { LARGEST = 200000 };

static uint8_t bytes[LARGEST], inflated[LARGEST + 1];

// Returns the deflated size.
static size_t round_trip(size_t size) {
    Text out = {0};
    huffman_deflate(bytes, size, &out);
    z_stream stream = {.next_in = (Bytef *)out.items,
                       .avail_in = (uInt)out.count,
                       .next_out = inflated,
                       .avail_out = sizeof inflated};
    cr_assert_eq(inflateInit2(&stream, -MAX_WBITS), Z_OK);
    cr_assert_eq(inflate(&stream, Z_FINISH), Z_STREAM_END, "%zu bytes: %s", size, stream.msg);
    cr_assert(stream.avail_in == 0 && stream.total_out == size && memcmp(bytes, inflated, size) == 0);
    inflateEnd(&stream);
    text_free(&out);
    return stream.total_in;
}

Test(trajectory_huffman, runs_of_every_length_at_every_size) {
    uint64_t seed = 1;
    for (size_t at = 0, length = 1; at + length <= LARGEST; at += length++)
        memset(bytes + at, (uint8_t)random_next(&seed), length);
    for (size_t size = 1; size < LARGEST; size += size / 4 + 1) round_trip(size);
    cr_assert_lt(round_trip(LARGEST), LARGEST / 20);
}

Test(trajectory_huffman, noise_hardly_grows) {
    uint64_t seed = 2;
    for (size_t i = 0; i < LARGEST; i++) bytes[i] = (uint8_t)random_next(&seed);
    cr_assert_lt(round_trip(LARGEST), LARGEST + LARGEST / 100);
}

// Each byte is half as likely as the one below it: two bits of entropy, and a tree deeper than deflate allows.
Test(trajectory_huffman, rare_bytes_get_codes_of_a_legal_length) {
    for (size_t i = 0; i < LARGEST; i++) bytes[i] = (uint8_t)__builtin_ctzll(i + 1);
    cr_assert_lt(round_trip(LARGEST), LARGEST / 4 + LARGEST / 100);
}
