#include "formats/trajectory/records.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

static bool unreadable(const RecordFile *file, Error *error) {
    return error_set(error, ERROR_INPUT, "%s: cannot read it: %s", file->path, strerror(errno));
}

static bool cut_short(const RecordFile *file, Error *error) {
    return error_set(error, ERROR_INPUT,
                     "%s: the dump is cut short or damaged: it ends without warning after %" PRIu64 " bytes",
                     file->path, file->size);
}

static bool read_at(const RecordFile *file, uint64_t offset, void *bytes, size_t size, Error *error) {
    if (offset > file->size || size > file->size - offset) return cut_short(file, error);
    for (size_t done = 0; done < size;) {
        ssize_t count = pread(file->descriptor, (char *)bytes + done, size - done, (off_t)(offset + done));
        if (count == 0) return cut_short(file, error);
        if (count < 0 && errno != EINTR) return unreadable(file, error);
        if (count > 0) done += (size_t)count;
    }
    return true;
}

bool record_file_open(RecordFile *file, const char *path, Error *error) {
    struct stat status;
    char magic[MAGIC_BYTES];
    *file = (RecordFile){.path = strdup(path), .descriptor = -1};
    if (!file->path) return error_no_memory(error);
    // Opening a pipe would otherwise wait for its writer.
    file->descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file->descriptor < 0 || fstat(file->descriptor, &status) != 0) return unreadable(file, error);
    if (!S_ISREG(status.st_mode))
        return error_set(error, ERROR_INPUT, "%s: a dump must be an ordinary file", path);
    file->size = (uint64_t)status.st_size;
    if (!file->size) return error_set(error, ERROR_INPUT, "%s: the file is empty", path);
    size_t length = file->size < MAGIC_BYTES ? file->size : MAGIC_BYTES;
    if (!read_at(file, 0, magic, length, error)) return false;
    if (memcmp(magic, TRAJECTORY_MAGIC, length) != 0)
        return error_set(error, ERROR_INPUT, "%s: not a topple dump, or one whose first bytes are damaged",
                         path);
    if (!read_at(file, MAGIC_BYTES, &file->version, sizeof file->version, error)) return false;
    if (file->version >= 1 && file->version <= TRAJECTORY_VERSION) return true;
    return error_set(error, ERROR_INPUT,
                     "%s: the dump has format version %u, so it is damaged or needs a newer topple (this one "
                     "reads up to %d)",
                     path, file->version, TRAJECTORY_VERSION);
}

void record_file_close(RecordFile *file) {
    if (file->descriptor >= 0) close(file->descriptor);
    free(file->path);
    *file = (RecordFile){.descriptor = -1};
}

bool record_read(const RecordFile *file, uint64_t offset, Text *buffer, Record *record, Error *error) {
    char head[RECORD_HEAD_BYTES] = {0};
    uint64_t size;
    uint32_t checksum;
    if (!read_at(file, offset, head, sizeof head, error)) return false;
    memcpy(&record->tag, head, sizeof record->tag);
    memcpy(&size, head + sizeof record->tag, sizeof size);
    if (size > file->size - offset) return cut_short(file, error);
    size_t covered = RECORD_HEAD_BYTES + size;
    buffer->count = 0;
    char *bytes = text_room(buffer, covered + CHECKSUM_BYTES);
    if (!bytes) return error_no_memory(error);
    if (!read_at(file, offset, bytes, covered + CHECKSUM_BYTES, error)) return false;
    memcpy(&checksum, bytes + covered, sizeof checksum);
    record->end = offset + covered + CHECKSUM_BYTES;
    record->content = wire_reading(bytes + RECORD_HEAD_BYTES, size);
    return checksum == layout_checksum(bytes, covered) ||
           error_set(error, ERROR_INPUT,
                     "%s: the dump is damaged: bytes %" PRIu64 " to %" PRIu64 " do not match their checksum",
                     file->path, offset, record->end - 1);
}

bool record_read_index(const RecordFile *file, TrajectoryIndex *index, uint64_t *offset, Error *error) {
    Text buffer = {0};
    Record record = {0};
    uint64_t end = file->size - TRAILER_BYTES;
    bool found = read_at(file, end, offset, sizeof *offset, error) &&
                 record_read(file, *offset, &buffer, &record, error);
    if (found) {
        if (wire_require(&record.content, record.tag == RECORD_INDEX && record.end == end))
            wire_index(&record.content, index);
        found = wire_is_sound(&record.content) || record_failure(file, *offset, &record.content, error);
    }
    text_free(&buffer);
    index->summary.bytes = file->size;
    if (found || error->kind != ERROR_INPUT) return found;
    return error_set(error, ERROR_INPUT, "%s: the dump is cut short or damaged: it does not end with its index",
                     file->path);
}

bool record_failure(const RecordFile *file, uint64_t offset, const Wire *wire, Error *error) {
    if (wire->no_memory) return error_no_memory(error);
    return error_set(error, ERROR_INPUT, "%s: the dump is damaged: the record at byte %" PRIu64 " is not valid",
                     file->path, offset);
}
