// Names, memory, sorting, hashes and errors.
#include <criterion/criterion.h>
#include <math.h>

#include "sim/base/error.h"
#include "sim/base/hash.h"
#include "sim/base/names.h"
#include "sim/base/sort.h"

Test(base_names, the_order_is_natural_and_total) {
    static const char *const rising[] = {"",
                                         "1",
                                         "a",
                                         "a/b",
                                         "a0",
                                         "a02",
                                         "a2",
                                         "a2b",
                                         "a10",
                                         "a99999999999999999999998",
                                         "a99999999999999999999999",
                                         "a_9",
                                         "a_10",
                                         "b",
                                         "\xc3\xa9"};
    for (size_t i = 0; i < COUNT_OF(rising); i++) {
        for (size_t k = 0; k < COUNT_OF(rising); k++) {
            int order = names_compare(rising[i], rising[k]);
            cr_expect((order < 0) == (i < k) && (order > 0) == (i > k), "%s and %s", rising[i], rising[k]);
        }
    }
}

Test(base_names, globs_match_whole_names) {
    cr_expect(names_match("*", "") && names_match("car*", "car/wheel_1") && names_match("*a*b", "aXbab"));
    cr_expect(names_match("caf?", "caf\xc3\xa9") && names_match("a**", "a"));
    cr_expect(!names_match("car", "cart") && !names_match("?", "") && !names_match("*a*b", "aXba"));
    cr_expect(!names_match("caf??", "caf\xc3\xa9"));
}

Test(base_memory, an_array_stays_aligned_and_whole_as_it_grows) {
    IndexArray array = {0};
    bool sound = true;
    for (uint32_t i = 0; i < 5000; i++)
        sound &= ARRAY_PUSH(array, 3 * i) && (uintptr_t)array.items % MEMORY_ALIGNMENT == 0;
    cr_expect_not(ARRAY_RESERVE(array, SIZE_MAX / 2));
    for (uint32_t i = 0; i < array.count; i++) sound &= array.items[i] == 3 * i;
    cr_expect(sound && array.count == 5000);
    ARRAY_FREE(array);
    cr_expect_null(memory_allocate(SIZE_MAX / 2, 4));
}

Test(base_memory, an_arena_gives_zeroed_blocks_that_do_not_overlap) {
    Arena arena = {0};
    unsigned char *blocks[200];
    bool sound = true;
    for (size_t i = 0; i < COUNT_OF(blocks); i++) {
        blocks[i] = arena_allocate(&arena, i * i + 1, i % 2 ? 32 : 1);
        cr_assert_not_null(blocks[i]);
        sound &= !blocks[i][0] && !blocks[i][i * i] && (i % 2 == 0 || (uintptr_t)blocks[i] % 32 == 0);
        memset(blocks[i], (int)i, i * i + 1);
    }
    for (size_t i = 0; i < COUNT_OF(blocks); i++) sound &= blocks[i][0] == i && blocks[i][i * i] == i;
    cr_expect(sound);
    cr_expect_str_eq(arena_copy_text(&arena, "text"), "text");
    cr_expect_null(arena_allocate(&arena, SIZE_MAX / 2, 4));
    arena_free(&arena);
}

Test(base_sort, a_tail_is_merged_into_what_is_sorted) {
    uint64_t seed = 1;
    for (size_t sorted = 0; sorted <= 40; sorted += 4) {
        IndexArray array = {0};
        int counts[16] = {0};
        bool sound = true;
        for (size_t i = 0; i < 40; i++) sound &= ARRAY_PUSH(array, (uint32_t)(random_next(&seed) % 16));
        for (size_t i = 0; i < array.count; i++) counts[array.items[i]]++;
        sort_indices(array.items, sorted);
        sound &= sort_merge_tail(&array, sorted) && array.count == 40;
        for (size_t i = 0; i < array.count; i++)
            sound &= counts[array.items[i]]-- > 0 && (i == 0 || array.items[i - 1] <= array.items[i]);
        cr_expect(sound, "with %zu sorted", sorted);
        ARRAY_FREE(array);
    }
}

Test(base_sort, records_go_with_their_keys) {
    uint64_t records[][2] = {{5, 1}, {UINT64_MAX, 3}, {1ULL << 40, 2}, {0, 0}};
    sort_by_key(records, COUNT_OF(records), sizeof records[0]);
    for (size_t i = 0; i < COUNT_OF(records); i++) cr_expect_eq(records[i][1], i);
}

Test(base_hash, every_bit_and_the_length_count) {
    unsigned char bytes[21] = {0};
    uint64_t plain = hash_bytes(0, bytes, sizeof bytes);
    for (size_t bit = 0; bit < 8 * sizeof bytes; bit++) {
        bytes[bit / 8] = (unsigned char)(1U << bit % 8);
        cr_expect_neq(hash_bytes(0, bytes, sizeof bytes), plain);
        bytes[bit / 8] = 0;
    }
    cr_expect_neq(hash_bytes(0, bytes, sizeof bytes - 1), plain);
}

Test(base_hash, random_numbers_are_those_of_splitmix64_and_fill_their_range) {
    uint64_t state = 0;
    cr_expect_eq(random_next(&state), 0xe220a8397b1dcdafU);
    int counts[4] = {0};
    for (int i = 0; i < 40000; i++) counts[(int)floor(random_between(&state, -1, 3)) + 1]++;
    for (int i = 0; i < 4; i++) cr_expect_lt(abs(counts[i] - 10000), 400);
}

Test(base_error, a_message_may_quote_the_one_that_it_replaces) {
    Error error = {0};
    cr_expect_not(error_set(&error, ERROR_RUN, "cause %d", 7));
    error_set(&error, ERROR_INPUT, "place: %s", error_message(&error));
    cr_expect_str_eq(error_message(&error), "place: cause 7");
    cr_expect_eq(error.kind, ERROR_INPUT);
    cr_expect_not(error_no_memory(&error));
    cr_expect_str_eq(error_message(&error), "out of memory");
    error_clear(&error);
    cr_expect_eq(error.kind, ERROR_NONE);
}
