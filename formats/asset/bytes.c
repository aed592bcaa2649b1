#include "formats/asset/bytes.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FIRST_STREAM_BYTES = 1 << 16 };

void bytes_free(Bytes *bytes) {
    free(bytes->data);
    *bytes = (Bytes){0};
}

static bool refuse_size(size_t limit, Error *error) {
    return error_set(error, ERROR_INPUT, "the file passes the limit of %zu MiB", limit >> 20);
}

static bool refuse_errno(Error *error) {
    return errno == ENOMEM ? error_no_memory(error) : error_set(error, ERROR_INPUT, "%s", strerror(errno));
}

static bool read_all(Bytes *bytes, int file, size_t limit, bool allow_stream, Error *error) {
    struct stat status;
    if (fstat(file, &status) != 0) return refuse_errno(error);
    if (S_ISDIR(status.st_mode)) return error_set(error, ERROR_INPUT, "it is a folder");
    if (!S_ISREG(status.st_mode) && !allow_stream)
        return error_set(error, ERROR_INPUT, "it is not an ordinary file");
    if ((uint64_t)status.st_size > limit) return refuse_size(limit, error);
    for (size_t room = 0;;) {
        if (bytes->size == room) {
            room = room ? 2 * room : status.st_size ? (size_t)status.st_size + 1 : FIRST_STREAM_BYTES;
            char *larger = realloc(bytes->data, room);
            if (!larger) return error_no_memory(error);
            bytes->data = larger;
        }
        ssize_t got = read(file, bytes->data + bytes->size, room - bytes->size);
        if (got == 0) break;
        if (got < 0 && errno != EINTR) return refuse_errno(error);
        if (got > 0) bytes->size += (size_t)got;
        if (bytes->size > limit) return refuse_size(limit, error);
    }
    bytes->data[bytes->size] = '\0';
    return true;
}

bool bytes_read_file(Bytes *bytes, const char *path, size_t limit, bool allow_stream, Error *error) {
    *bytes = (Bytes){0};
    int file = open(path, O_RDONLY | O_CLOEXEC | (allow_stream ? 0 : O_NONBLOCK));
    if (file < 0) return refuse_errno(error);
    bool whole = read_all(bytes, file, limit, allow_stream, error);
    close(file);
    if (!whole) bytes_free(bytes);
    return whole;
}

bool bytes_copy(Bytes *bytes, const void *data, size_t size, size_t limit, Error *error) {
    *bytes = (Bytes){0};
    if (size > limit) return refuse_size(limit, error);
    char *copy = malloc(size + 1);
    if (!copy) return error_no_memory(error);
    if (size) memcpy(copy, data, size);
    copy[size] = '\0';
    *bytes = (Bytes){copy, size};
    return true;
}
