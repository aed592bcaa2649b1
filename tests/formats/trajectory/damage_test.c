// No change to a file passes for a whole file, and none makes the reader misbehave.
#include <criterion/criterion.h>

#include "formats/file.h"
#include "formats/trajectory/layout.h"
#include "formats/trajectory/pack.h"
#include "formats/trajectory/reader.h"
#include "sim/base/hash.h"
#include "tests/support/recording.h"

typedef struct Reading {
    uint32_t steps, failures;
} Reading;

static Recording *recording;
static char *bytes;
static size_t size;
static const char *copy;

static void record(uint32_t steps, uint32_t bodies, uint32_t cells) {
    RecordingPlan plan = {.steps = steps,
                          .every = 1,
                          .bodies = bodies,
                          .cells = cells,
                          .precision = 1e-3,
                          .noise = 0.002,
                          .spin = 1};
    recording = recording_create(plan);
    bytes = recording_load(recording, recording_write(recording, "whole.traj"), &size);
    copy = recording_path(recording, "copy.traj");
}

static void tear_down(void) { recording_free(recording); }

static void count_failure(Reading *reading, Error *error) {
    if (error->kind != ERROR_INPUT || !strstr(error_message(error), copy))
        cr_assert_fail("%s", error_message(error));
    error_clear(error);
    reading->failures++;
}

static Reading read_bytes(const void *content, size_t length) {
    Reading reading = {0};
    Error error = {0};
    (void)remove(copy);
    if (!file_save(copy, content, length, &error)) cr_assert_fail("%s", error_message(&error));
    TrajectoryReader *reader = trajectory_reader_open(copy, TRAJECTORY_EVERYTHING, &error);
    if (!reader) count_failure(&reading, &error);
    const TrajectoryStep *step;
    for (ReadResult result; reader && (result = trajectory_reader_next(reader, &step, &error)) != READ_END;) {
        if (result == READ_FAILED) count_failure(&reading, &error);
        reading.steps += result == READ_STEP;
    }
    trajectory_reader_close(reader);
    return reading;
}

static size_t record_end(size_t offset) {
    uint64_t length;
    memcpy(&length, bytes + offset + sizeof(uint32_t), sizeof length);
    return offset + RECORD_HEAD_BYTES + length + CHECKSUM_BYTES;
}

static void seal(char *record, size_t length) {
    uint32_t checksum = layout_checksum(record, length - CHECKSUM_BYTES);
    memcpy(record + length - CHECKSUM_BYTES, &checksum, sizeof checksum);
}

TestSuite(trajectory_damage, .fini = tear_down);

Test(trajectory_damage, every_cut_and_every_flipped_byte_is_found) {
    record(2, 2, 1);
    cr_assert_eq(read_bytes(bytes, size).failures, 0);
    size_t missed = 0;
    for (size_t i = 0; i < size; i++) {
        missed += !read_bytes(bytes, i).failures;
        bytes[i] = (char)(bytes[i] ^ 1 << i % 8);
        missed += !read_bytes(bytes, size).failures;
        bytes[i] = (char)(bytes[i] ^ 1 << i % 8);
    }
    cr_assert_eq(missed + !read_bytes(bytes, size + 1).failures, 0);
}

Test(trajectory_damage, the_whole_chunks_are_still_read) {
    record(199, 7, 3);
    size_t second_slice = record_end(record_end(FIRST_RECORD_OFFSET));
    Reading cut = read_bytes(bytes, second_slice + 100);
    cr_assert(cut.steps == CHUNK_FRAMES && cut.failures == 1);
    bytes[second_slice + 100] ^= 1;
    Reading flipped = read_bytes(bytes, size);
    cr_assert(flipped.steps == 200 - CHUNK_FRAMES && flipped.failures == 1);
}

Test(trajectory_damage, a_missing_slice_is_found) {
    record(199, 2, 1);
    size_t second = record_end(record_end(FIRST_RECORD_OFFSET)), third = record_end(second);
    memcpy(bytes + second, "SKIP", sizeof(uint32_t));
    seal(bytes + second, third - second);
    cr_assert_eq(read_bytes(bytes, size).failures, 1);
}

// Under the sanitizers, these two show that nothing but the checks keeps the reader in bounds.
Test(trajectory_damage, false_slices_with_true_checksums_are_survived) {
    record(6, 33, 5);
    size_t start = record_end(FIRST_RECORD_OFFSET), end = record_end(start);
    uint64_t seed = 1;
    uint32_t refused = 0;
    for (int round = 0; round < 600; round++) {
        size_t at = start + random_next(&seed) % (end - start);
        char old = bytes[at];
        bytes[at] = (char)random_next(&seed);
        seal(bytes + start, end - start);
        refused += read_bytes(bytes, size).failures > 0;
        bytes[at] = old;
    }
    cr_assert_gt(refused, 100);
}

Test(trajectory_damage, false_headers_with_true_checksums_are_survived) {
    record(0, 6, 1);
    size_t end = record_end(FIRST_RECORD_OFFSET), start = FIRST_RECORD_OFFSET + RECORD_HEAD_BYTES;
    Wire packed = wire_reading(bytes + start, end - start);
    Text sections = {0}, file = {0};
    Packer packer = {0};
    cr_assert(unpack_bytes(&packed, &sections));
    uint32_t refused = 0;
    for (size_t at = 0; at < sections.count; at++) {
        sections.items[at] ^= 0x7f;
        file.count = 0;
        text_add_bytes(&file, bytes, start);
        pack_bytes(&packer, PACK_TEXT, &sections, &file);
        wire_end(&file, start);
        text_add(&file, "CRC.");
        seal(file.items + FIRST_RECORD_OFFSET, file.count - FIRST_RECORD_OFFSET);
        text_add_bytes(&file, bytes + end, size - end);
        refused += read_bytes(file.items, file.count).steps == 0;
        sections.items[at] ^= 0x7f;
    }
    cr_assert(refused > sections.count / 10 && refused < sections.count);
    packer_free(&packer);
    text_free(&sections);
    text_free(&file);
}

Test(trajectory_damage, records_and_sections_of_a_later_topple_are_passed_over) {
    record(3, 2, 1);
    size_t start = record_end(FIRST_RECORD_OFFSET), end = record_end(start);
    Text file = {0};
    text_add_bytes(&file, bytes, end - CHECKSUM_BYTES);
    for (int i = 0; i < 2; i++) {
        // First a section at the end of the slice, and then a record after it.
        size_t mark = wire_begin_section(&file, TAG('N', 'E', 'W', 'S')),
               record = i ? mark - RECORD_HEAD_BYTES : start;
        text_add(&file, "from the future");
        wire_end(&file, mark);
        wire_end(&file, record + RECORD_HEAD_BYTES);
        text_add(&file, "CRC.");
        seal(file.items + record, file.count - record);
    }
    uint64_t index = file.count;
    text_add_bytes(&file, bytes + end, size - end - TRAILER_BYTES);
    text_add_bytes(&file, &index, sizeof index);
    Reading reading = read_bytes(file.items, file.count);
    cr_assert(reading.steps == 4 && reading.failures == 0);
    text_free(&file);
}
