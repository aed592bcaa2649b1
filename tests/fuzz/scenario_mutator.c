// Changed bytes nearly always spoil the YAML. So that scenes get built too, most mutations swap one number.
#include "sim/base/hash.h"
#include "sim/base/memory.h"

#include <string.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);

static bool is_in_number(uint8_t byte) { return byte && strchr("0123456789.-e", byte); }

static bool starts_number(const uint8_t *data, size_t at) {
    return data[at - 1] && strchr(" [", data[at - 1]) && data[at] >= '0' && data[at] <= '9';
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
    static const char *const numbers[] = {"0",   "1",   "2",   "3",    "-1",   "0.5",  "90",    "180",  "255",
                                          "1e6", "1e9", "4e9", "1e15", "-1e6", "1e-6", "1e-12", "1e-40"};
    uint64_t choice = hash_mix(seed + HASH_STRIDE);
    size_t start = size ? 1 + (choice >> 32) % size : 0;
    while (start < size && !starts_number(data, start)) start++;
    size_t end = start;
    while (end < size && is_in_number(data[end])) end++;
    const char *number = numbers[(choice >> 8) % COUNT_OF(numbers)];
    size_t length = strlen(number), new_size = size - (end - start) + length;
    if (choice % 4 == 0 || start == end || new_size > room) return LLVMFuzzerMutate(data, size, room);
    memmove(data + start + length, data + end, size - end);
    for (size_t i = 0; i < length; i++) data[start + i] = (uint8_t)number[i];
    return new_size;
}
