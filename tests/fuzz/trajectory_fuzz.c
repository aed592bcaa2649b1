#include "tests/fuzz/fuzz.h"

#include "formats/trajectory/layout.h"
#include "formats/trajectory/reader.h"

#include <sys/mman.h>
#include <unistd.h>

// A small file may rightly hold a very long run.
enum { MOST_READS = 500 };

// Without the right checksums, a changed record would never be decoded.
static void mend_checksums(Bytes file) {
    for (size_t at = FIRST_RECORD_OFFSET; at + RECORD_HEAD_BYTES + CHECKSUM_BYTES <= file.size;) {
        uint64_t length = bytes_unsigned(file.data + at + sizeof(uint32_t), sizeof length, false);
        if (length > file.size - at - RECORD_HEAD_BYTES - CHECKSUM_BYTES) return;
        uint32_t sum = layout_checksum(file.data + at, RECORD_HEAD_BYTES + length);
        at += RECORD_HEAD_BYTES + length;
        for (int i = 0; i < CHECKSUM_BYTES; i++, sum >>= 8) file.data[at++] = (char)sum;
    }
}

static void read_steps(TrajectoryReader *reader) {
    const TrajectoryStep *step;
    Error error = {0};
    for (int i = 0; i < MOST_READS && trajectory_reader_next(reader, &step, &error) != READ_END; i++)
        error_clear(&error);
    error_clear(&error);
}

static void read_file(const char *path) {
    Error error = {0};
    TrajectoryReader *reader = trajectory_reader_open(path, TRAJECTORY_EVERYTHING, &error);
    if (!fuzz_outcome(reader != NULL, &error)) return;
    fuzz_outcome(trajectory_reader_summary(reader, &error) != NULL, &error);
    fuzz_outcome(trajectory_reader_verify(reader, &error), &error);
    read_steps(reader);
    trajectory_reader_seek(reader, CHUNK_FRAMES + 1);
    read_steps(reader);
    trajectory_reader_close(reader);
}

// One input in four keeps its checksums as they are, to try the recovery from damage.
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Bytes bytes = fuzz_bytes(data, size);
    if (layout_checksum(data, size) % 4) mend_checksums(bytes);
    int file = memfd_create("input.traj", 0);
    fuzz_require(file >= 0 && write(file, bytes.data, size) == (ssize_t)size, "the input can be written");
    char path[64];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    read_file(path);
    close(file);
    bytes_free(&bytes);
    return 0;
}
