#include "formats/file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum { FILE_MODE = 0666, FOLDER_MODE = 0777, PERMISSION_BITS = 0777, BLOCK_BYTES = 1 << 16 };
// Threads of one process may write in one folder, and a killed process may have had this one's number.
enum { NAME_ATTEMPTS = 100000 };

// Call it straight after the system call that failed.
static bool cannot(Error *error, const char *verb, const char *path) {
    if (errno == ENOMEM) return error_no_memory(error);
    return error_set(error, ERROR_RUN, "cannot %s %s: %s", verb, path, strerror(errno));
}

const char *file_base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *file_ending(const char *path) {
    const char *dot = strrchr(file_base_name(path), '.');
    return dot ? dot : path + strlen(path);
}

bool file_has_ending(const char *path, const char *ending) {
    return strcasecmp(file_ending(path), ending) == 0;
}

static bool make_folder(const char *path, Error *error) {
    struct stat status;
    if (mkdir(path, FOLDER_MODE) == 0) return true;
    int cause = errno;
    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode)) return true;
    errno = cause == EEXIST ? ENOTDIR : cause;
    return cannot(error, "make the folder", path);
}

bool file_make_folders(const char *folder, Error *error) {
    char *path = strdup(folder);
    if (!path) return error_no_memory(error);
    bool made = true;
    for (size_t end = 1, length = strlen(path); made && end <= length; end++) {
        if ((path[end] && path[end] != '/') || path[end - 1] == '/') continue;
        path[end] = '\0';
        made = make_folder(path, error);
        path[end] = folder[end];
    }
    free(path);
    return made;
}

// Finds a free temporary name, and puts there a link to `source` or, with NULL, a new file.
// Returns the new file's descriptor, 0 for a link, or -1.
static int claim_name(OutputFile *file, const char *source) {
    int folder_length = (int)(file_base_name(file->path) - file->path);
    for (int attempt = 0; attempt < NAME_ATTEMPTS; attempt++) {
        char *name;
        if (asprintf(&name, "%.*s.topple-%d-%d.tmp", folder_length, file->path, (int)getpid(), attempt) < 0)
            break;
        int result = source ? linkat(AT_FDCWD, source, AT_FDCWD, name, AT_SYMLINK_FOLLOW)
                            : open(name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, FILE_MODE);
        if (result >= 0) {
            file->temporary = name;
            return result;
        }
        free(name);
        if (errno != EEXIST) break;
    }
    return -1;
}

// A file without a name leaves nothing behind when the process is killed. Not every file system has them.
static int open_temporary(OutputFile *file, const char *folder) {
    bool can_link = access("/proc/self/fd", X_OK) == 0;
    int descriptor = can_link ? open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, FILE_MODE) : -1;
    return descriptor >= 0 ? descriptor : claim_name(file, NULL);
}

static bool open_stream(OutputFile *file, const char *work_path, Error *error) {
    char *copy = strdup(file->path);
    if (!copy) return error_no_memory(error);
    const char *folder = dirname(copy);
    bool opened = file_make_folders(folder, error);
    if (opened) {
        int descriptor = file->direct ? open(file->path, O_WRONLY | O_CLOEXEC)
                         : work_path  ? open(work_path, O_RDWR | O_CREAT | O_CLOEXEC, FILE_MODE)
                                      : open_temporary(file, folder);
        file->stream = descriptor < 0 ? NULL : fdopen(descriptor, "wb");
        if (!file->stream) opened = cannot(error, "write", file->path);
        if (!file->stream && descriptor >= 0) close(descriptor);
    }
    free(copy);
    return opened;
}

bool file_create_lasting(OutputFile *file, const char *path, const char *work_path, Error *error) {
    struct stat status, link;
    bool exists = stat(path, &status) == 0;
    *file = (OutputFile){.direct = exists && !S_ISREG(status.st_mode),
                         .lasting = work_path != NULL,
                         .durable = work_path != NULL};
    bool linked = exists && !file->direct && lstat(path, &link) == 0 && S_ISLNK(link.st_mode);
    file->path = linked ? realpath(path, NULL) : strdup(path);
    if (!file->path) return cannot(error, "write", path);
    bool named = !work_path || (file->temporary = strdup(work_path)) != NULL;
    if (named ? open_stream(file, work_path, error) : error_no_memory(error)) return true;
    file_discard(file);
    return false;
}

bool file_create(OutputFile *file, const char *path, Error *error) {
    return file_create_lasting(file, path, NULL, error);
}

bool file_create_scratch(OutputFile *file, const char *path, Error *error) {
    *file = (OutputFile){.path = strdup(path)};
    if (file->path ? open_stream(file, NULL, error) : error_no_memory(error)) return true;
    file_discard(file);
    return false;
}

bool file_truncate(OutputFile *file, uint64_t size, Error *error) {
    file->size = size;
    if (file->direct) return true;
    return (fseeko(file->stream, (off_t)size, SEEK_SET) == 0 &&
            ftruncate(fileno(file->stream), (off_t)size) == 0) ||
           cannot(error, "write", file->path);
}

bool file_write(OutputFile *file, const void *bytes, size_t size, Error *error) {
    file->size += size;
    return size == 0 || fwrite(bytes, 1, size, file->stream) == size || cannot(error, "write", file->path);
}

bool file_write_text(OutputFile *file, Text *text, Error *error) {
    size_t size = text->count;
    text->count = 0;
    return text->failed ? error_no_memory(error) : file_write(file, text->items, size, error);
}

static bool transfer_at(OutputFile *file, uint64_t offset, char *bytes, size_t size, bool writing,
                        Error *error) {
    if (fflush(file->stream) != 0) return cannot(error, "write", file->path);
    for (size_t done = 0; done < size;) {
        off_t place = (off_t)(offset + done);
        ssize_t count = writing ? pwrite(fileno(file->stream), bytes + done, size - done, place)
                                : pread(fileno(file->stream), bytes + done, size - done, place);
        if (count == 0) errno = EIO;
        if (count <= 0 && errno != EINTR) return cannot(error, writing ? "write" : "read", file->path);
        if (count > 0) done += (size_t)count;
    }
    return true;
}

bool file_write_at(OutputFile *file, uint64_t offset, const void *bytes, size_t size, Error *error) {
    return transfer_at(file, offset, (char *)bytes, size, true, error);
}

bool file_read_at(OutputFile *file, uint64_t offset, void *bytes, size_t size, Error *error) {
    return transfer_at(file, offset, bytes, size, false, error);
}

bool file_sync(OutputFile *file, Error *error) {
    return (fflush(file->stream) == 0 &&
            (file->direct || fsync(fileno(file->stream)) == 0 || errno == EINVAL)) ||
           cannot(error, "write", file->path);
}

static bool give_temporary_name(OutputFile *file) {
    char source[sizeof "/proc/self/fd/-2147483648"];
    (void)snprintf(source, sizeof source, "/proc/self/fd/%d", fileno(file->stream));
    return file->temporary || claim_name(file, source) == 0;
}

// A folder that may not be read cannot be opened for this, and some file systems have nothing to wait for.
static bool sync_folder(const char *path, Error *error) {
    char *copy = strdup(path);
    if (!copy) return error_no_memory(error);
    const char *folder = dirname(copy);
    int descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    bool synced = (descriptor >= 0 && fsync(descriptor) == 0) || errno == EINVAL || errno == EACCES ||
                  cannot(error, "write", folder);
    if (descriptor >= 0) close(descriptor);
    free(copy);
    return synced;
}

static bool close_and_rename(OutputFile *file, const char *path, Error *error) {
    struct stat old;
    if (fflush(file->stream) != 0 || ferror(file->stream)) return cannot(error, "write", path);
    bool replaces = !file->direct && stat(path, &old) == 0;
    if (replaces) (void)fchmod(fileno(file->stream), old.st_mode & PERMISSION_BITS);
    // Otherwise a power cut can lose nothing that was safe, and the wait is not worth it.
    if ((replaces || file->durable) && !file_sync(file, error)) return false;
    if (!file->direct && !give_temporary_name(file)) return cannot(error, "write", path);
    int closed = fclose(file->stream);
    file->stream = NULL;
    if (closed != 0 || (!file->direct && rename(file->temporary, path) != 0))
        return cannot(error, "write", path);
    free(file->temporary);
    file->temporary = NULL;
    return file->direct || !file->durable || sync_folder(path, error);
}

bool file_commit_as(OutputFile *file, const char *path, Error *error) {
    bool committed = close_and_rename(file, path, error);
    file_discard(file);
    return committed;
}

bool file_commit(OutputFile *file, Error *error) { return file_commit_as(file, file->path, error); }

void file_discard(OutputFile *file) {
    if (file->stream) (void)fclose(file->stream);
    if (file->temporary && !file->lasting) unlink(file->temporary);
    free(file->temporary);
    free(file->path);
    *file = (OutputFile){0};
}

bool text_stream_flush(TextStream *stream) {
    stream->failed = stream->failed || !file_write_text(&stream->file, &stream->text, stream->error);
    stream->text.count = 0;
    return !stream->failed;
}

void text_stream_drain(TextStream *stream) {
    if (stream->text.count >= BLOCK_BYTES) text_stream_flush(stream);
}

void text_stream_free(TextStream *stream) {
    file_discard(&stream->file);
    text_free(&stream->text);
}

bool file_save(const char *path, const void *bytes, size_t size, Error *error) {
    OutputFile file;
    bool saved =
        file_create(&file, path, error) && file_write(&file, bytes, size, error) && file_commit(&file, error);
    file_discard(&file);
    return saved;
}

bool file_save_text(const char *path, const Text *text, Error *error) {
    return text->failed ? error_no_memory(error) : file_save(path, text->items, text->count, error);
}

bool file_append(OutputFile *file, const char *from, Error *error) {
    FILE *source = fopen(from, "rbe");
    if (!source) return cannot(error, "read", from);
    char block[BLOCK_BYTES];
    bool copied = true;
    while (copied && !feof(source)) {
        size_t size = fread(block, 1, sizeof block, source);
        copied = ferror(source) ? cannot(error, "read", from) : file_write(file, block, size, error);
    }
    (void)fclose(source);
    return copied;
}

bool file_copy(const char *from, const char *to, Error *error) {
    OutputFile file;
    bool copied = file_create(&file, to, error) && file_append(&file, from, error) && file_commit(&file, error);
    file_discard(&file);
    return copied;
}

bool file_remove(const char *path, Error *error) {
    return unlink(path) == 0 || errno == ENOENT || cannot(error, "remove", path);
}

FileDigest file_digest_bytes(const void *bytes, size_t size) {
    return (FileDigest){size, (uint32_t)crc32_z(0, bytes, size)};
}

static bool digest_descriptor(int descriptor, const char *path, FileDigest *digest, Error *error) {
    unsigned char block[BLOCK_BYTES];
    *digest = (FileDigest){0};
    for (ssize_t count; (count = pread(descriptor, block, sizeof block, (off_t)digest->size)) != 0;) {
        if (count < 0) return cannot(error, "read", path);
        *digest = (FileDigest){digest->size + (size_t)count,
                               (uint32_t)crc32_z(digest->checksum, block, (size_t)count)};
    }
    return true;
}

bool file_digest(const char *path, FileDigest *digest, Error *error) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) return cannot(error, "read", path);
    bool read = digest_descriptor(descriptor, path, digest, error);
    close(descriptor);
    return read;
}

bool file_digest_so_far(OutputFile *file, FileDigest *digest, Error *error) {
    return (fflush(file->stream) == 0 || cannot(error, "write", file->path)) &&
           digest_descriptor(fileno(file->stream), file->path, digest, error);
}
