// Tells the files that topple wrote unasked from the user's: the frames of a sequence, a cache's mesh, a
// manifest and a report's pages. A hidden file beside them, .NAME.topple, lists each with its size and its
// checksum.
#pragma once

#include <pthread.h>

#include "formats/provenance.h"
#include "formats/scenario/lookup.h"

// Many threads may ask and commit at once.
typedef struct Receipt {
    const char *path, *folder;
    char *old; // entries of "CHECKSUM SIZE NAME", each with a zero byte
    size_t old_size;
    Lookup old_entries, fresh_names;
    Text fresh;
    pthread_mutex_t lock;
    Arena arena;
} Receipt;

// Of the set of files that `name` stands for, all in its folder. Call receipt_free whatever it returns.
bool receipt_open(Receipt *receipt, const char *name, Error *error);
// Harmless on a zeroed one.
void receipt_free(Receipt *receipt);

// Fails unless nothing is at the path, or just what topple once wrote there. `advice` ends the message.
bool receipt_allows(const Receipt *receipt, const char *path, const char *advice, Error *error);
// Lists the file, and only then commits it, so that no kill can leave it unlisted.
bool receipt_commit(Receipt *receipt, OutputFile *file, Error *error);
bool receipt_save_text(Receipt *receipt, const char *path, Text *text, Error *error);
bool receipt_copy(Receipt *receipt, const char *from, const char *to, Error *error);
// Removes the files of the old set that are not in the new, unless they have changed or are among the `inputs`,
// which may be NULL.
bool receipt_close(Receipt *receipt, const Provenance *inputs, Error *error);
