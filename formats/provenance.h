// What a run was made from. A dump keeps it, so that no export replaces an input and a check can name an edit.
#pragma once

#include "formats/file.h"

// Names are paths from the scenario's folder, unless the scenario gives one from the root.
typedef struct InputFile {
    const char *name;
    FileDigest digest;
} InputFile;

typedef struct InputValue {
    const char *key;   // as --set takes it
    const char *value; // a long list is given by its length and a checksum
    const char *file;  // that it is written in, or "--set"
} InputValue;

// Starts zeroed, and does not own its text.
typedef struct Provenance {
    // A golden has its scenario's path from its own folder. Another dump has at most the base name.
    const char *scenario;
    ARRAY(InputFile) files;   // all but those of YAML, by name
    ARRAY(InputValue) values; // those that are written, by key; only a golden has them
} Provenance;

void provenance_free(Provenance *provenance);

// Writes the files that are named as a plot may be: NAME:SIZE:CHECKSUM, with a bar between each two.
void provenance_write_images(const Provenance *provenance, Text *text);
// Adds the files of such a list, and cuts it into their names. False when memory runs out.
bool provenance_read_images(Provenance *provenance, char *list);

// Whether the file has an input's content, or lies where an input does beside a scenario of that name.
// False too when the error is set.
bool provenance_has_file(const Provenance *provenance, const char *path, Error *error);
// Fails if it does.
bool provenance_spare(const Provenance *provenance, const char *output, Error *error);
