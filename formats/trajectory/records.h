// Reads a trajectory file's records, each only once its size is possible and its checksum holds.
#pragma once

#include "formats/trajectory/layout.h"

typedef struct RecordFile {
    char *path;
    int descriptor;
    uint64_t size;
    uint32_t version;
} RecordFile;

typedef struct Record {
    uint32_t tag;
    uint64_t end; // where the next one starts
    Wire content;
} Record;

// Checks the magic and the version. Call record_file_close whatever it returns.
bool record_file_open(RecordFile *file, const char *path, Error *error);
void record_file_close(RecordFile *file);

// The record's content lies in `buffer`.
bool record_read(const RecordFile *file, uint64_t offset, Text *buffer, Record *record, Error *error);
// Finds the index from the file's end, and gives its offset too.
bool record_read_index(const RecordFile *file, TrajectoryIndex *index, uint64_t *offset, Error *error);

// Sets the error for what went wrong with a wire in the record at `offset`, and returns false.
bool record_failure(const RecordFile *file, uint64_t offset, const Wire *wire, Error *error);
