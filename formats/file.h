// Writes files so that none is ever seen half written: under a temporary name first, renamed when whole.
// Failures to write are ERROR_RUN, and their messages name the file.
#pragma once

#include <stdio.h>

#include "formats/text.h"
#include "sim/base/error.h"

// Starts zeroed. A device or a pipe is written directly, and a symbolic link is followed.
typedef struct OutputFile {
    FILE *stream;
    char *path;      // where it will be
    char *temporary; // where it is now; NULL while it has no name
    bool direct, lasting;
    bool durable;  // committing waits until it and its name are on the disk; a lasting file starts so
    uint64_t size; // of what file_write has been given
} OutputFile;

// Also makes the folders that lead to it. On failure there is nothing to discard.
bool file_create(OutputFile *file, const char *path, Error *error);
// The same under the name `work_path`, where it outlasts a kill or file_discard. What is there already stays
// until file_truncate.
bool file_create_lasting(OutputFile *file, const char *path, const char *work_path, Error *error);
// A file in the folder of `path` that is only ever discarded.
bool file_create_scratch(OutputFile *file, const char *path, Error *error);
bool file_truncate(OutputFile *file, uint64_t size, Error *error);

bool file_write(OutputFile *file, const void *bytes, size_t size, Error *error);
// Writes the text and empties it. Fails if the text has run out of memory.
bool file_write_text(OutputFile *file, Text *text, Error *error);
// Writes the content of the file `from`.
bool file_append(OutputFile *file, const char *from, Error *error);
// For a file that is filled out of order, or read back as scratch space. They leave `size` alone.
bool file_write_at(OutputFile *file, uint64_t offset, const void *bytes, size_t size, Error *error);
bool file_read_at(OutputFile *file, uint64_t offset, void *bytes, size_t size, Error *error);
// Waits until all that was written is on the disk.
bool file_sync(OutputFile *file, Error *error);

// Gives the file its name, or failing that discards it. Either way it is closed.
bool file_commit(OutputFile *file, Error *error);
// The same under another name in the same folder.
bool file_commit_as(OutputFile *file, const char *path, Error *error);
// Leaves whatever was at the path untouched. Harmless on a zeroed or closed file.
void file_discard(OutputFile *file);

// Text on its way to a file, for writers with too many steps to check each. After a failure, which sets the
// error, the text is dropped.
typedef struct TextStream {
    OutputFile file;
    Text text;
    Error *error;
    bool failed;
} TextStream;

// Writes the text and empties it. Returns whether all has gone well so far.
bool text_stream_flush(TextStream *stream);
// Does so once enough has gathered.
void text_stream_drain(TextStream *stream);
// Discards the file unless it has been committed.
void text_stream_free(TextStream *stream);

// Creates, writes and commits.
bool file_save(const char *path, const void *bytes, size_t size, Error *error);
bool file_save_text(const char *path, const Text *text, Error *error);
bool file_copy(const char *from, const char *to, Error *error);

// It need not be there.
bool file_remove(const char *path, Error *error);

// Tells one content from another.
typedef struct FileDigest {
    uint64_t size;
    uint32_t checksum; // CRC-32
} FileDigest;

FileDigest file_digest_bytes(const void *bytes, size_t size);
bool file_digest(const char *path, FileDigest *digest, Error *error);
// Of what file_write has been given.
bool file_digest_so_far(OutputFile *file, FileDigest *digest, Error *error);

// Makes a folder and all that lead to it.
bool file_make_folders(const char *folder, Error *error);
// The last part of a path, and the ending of that with its dot ("" for none). Both point into the path.
const char *file_base_name(const char *path);
const char *file_ending(const char *path);
// In either case.
bool file_has_ending(const char *path, const char *ending);
