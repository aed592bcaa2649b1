#include "formats/export/receipt.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "formats/asset/bytes.h"
#include "formats/path.h"

#define REPLACE_IT "move or delete it"

// Of "CHECKSUM SIZE ".
enum { NAME_AT = 8 + 1 + 16 + 1 };

static void add_entry(Text *text, const char *path, FileDigest digest) {
    text_format(text, "%08" PRIx32 " %016" PRIx64 " %s", digest.checksum, digest.size, file_base_name(path));
    text_add_char(text, '\0');
}

bool receipt_open(Receipt *receipt, const char *name, Error *error) {
    *receipt = (Receipt){.lock = PTHREAD_MUTEX_INITIALIZER};
    const char *base = file_base_name(name);
    receipt->folder = path_format(&receipt->arena, "%.*s", (int)(base - name), name);
    if (receipt->folder) receipt->path = path_format(&receipt->arena, "%s.%s.topple", receipt->folder, base);
    if (!receipt->path) return error_no_memory(error);
    Bytes bytes = {0};
    if (access(receipt->path, F_OK) == 0 &&
        !bytes_read_file(&bytes, receipt->path, ASSET_LIMIT_BYTES, false, error))
        return error_set(error, error->kind, "cannot read %s: %s", receipt->path, error_message(error));
    receipt->old = bytes.data;
    receipt->old_size = bytes.size;
    for (size_t at = 0; at < bytes.size; at += strlen(bytes.data + at) + 1)
        if (!lookup_set(&receipt->old_entries, bytes.data + at, strlen(bytes.data + at), 0))
            return error_no_memory(error);
    return true;
}

void receipt_free(Receipt *receipt) {
    free(receipt->old);
    lookup_free(&receipt->old_entries);
    lookup_free(&receipt->fresh_names);
    text_free(&receipt->fresh);
    arena_free(&receipt->arena);
    *receipt = (Receipt){0};
}

// False too when the error is set.
static bool is_listed(const Receipt *receipt, const char *path, Error *error) {
    struct stat about;
    FileDigest digest;
    if (!receipt->old_size || stat(path, &about) != 0 || !S_ISREG(about.st_mode) ||
        !file_digest(path, &digest, error))
        return false;
    Text entry = {0};
    add_entry(&entry, path, digest);
    bool listed = entry.failed ? error_no_memory(error)
                               : lookup_find(&receipt->old_entries, entry.items, entry.count - 1) != NO_INDEX;
    text_free(&entry);
    return listed;
}

bool receipt_allows(const Receipt *receipt, const char *path, const char *advice, Error *error) {
    return access(path, F_OK) != 0 || is_listed(receipt, path, error) ||
           (error->kind == ERROR_NONE &&
            error_set(error, ERROR_INPUT, "%s is not known to be as topple wrote it, so it is not replaced; %s",
                      path, advice));
}

static bool list_file(Receipt *receipt, const char *path, FileDigest digest, Error *error) {
    size_t start = receipt->fresh.count;
    add_entry(&receipt->fresh, path, digest);
    const char *name = arena_copy_text(&receipt->arena, file_base_name(path));
    if (receipt->fresh.failed || !name || !lookup_set(&receipt->fresh_names, name, strlen(name), 0))
        return error_no_memory(error);
    FILE *stream = fopen(receipt->path, "abe");
    bool written = stream && fwrite(receipt->fresh.items + start, receipt->fresh.count - start, 1, stream) == 1;
    return (stream && fclose(stream) == 0 && written) ||
           error_set(error, ERROR_RUN, "cannot write %s: %s", receipt->path, strerror(errno));
}

bool receipt_commit(Receipt *receipt, OutputFile *file, Error *error) {
    FileDigest digest;
    if (!file_digest_so_far(file, &digest, error)) return false;
    pthread_mutex_lock(&receipt->lock);
    bool listed = list_file(receipt, file->path, digest, error);
    pthread_mutex_unlock(&receipt->lock);
    return listed && file_commit(file, error);
}

bool receipt_save_text(Receipt *receipt, const char *path, Text *text, Error *error) {
    OutputFile file = {0};
    bool saved = receipt_allows(receipt, path, REPLACE_IT, error) && file_create(&file, path, error) &&
                 file_write_text(&file, text, error) && receipt_commit(receipt, &file, error);
    file_discard(&file);
    return saved;
}

bool receipt_copy(Receipt *receipt, const char *from, const char *to, Error *error) {
    OutputFile file = {0};
    bool copied = receipt_allows(receipt, to, REPLACE_IT, error) && file_create(&file, to, error) &&
                  file_append(&file, from, error) && receipt_commit(receipt, &file, error);
    file_discard(&file);
    return copied;
}

bool receipt_close(Receipt *receipt, const Provenance *inputs, Error *error) {
    for (size_t at = 0; at < receipt->old_size; at += strlen(receipt->old + at) + 1) {
        if (strlen(receipt->old + at) <= NAME_AT) continue;
        const char *name = file_base_name(receipt->old + at + NAME_AT);
        if (lookup_find(&receipt->fresh_names, name, strlen(name)) != NO_INDEX) continue;
        const char *path = path_join(&receipt->arena, receipt->folder, name);
        if (!path) return error_no_memory(error);
        bool stale = is_listed(receipt, path, error) && !(inputs && provenance_has_file(inputs, path, error));
        if (error->kind != ERROR_NONE || (stale && !file_remove(path, error))) return false;
    }
    return !receipt->old_size || file_save_text(receipt->path, &receipt->fresh, error);
}
