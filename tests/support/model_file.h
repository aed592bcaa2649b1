// Writes small glTF files for tests, in a COMMAND_SUITE's folder. JSON is written with ' for ".
#pragma once

#include "formats/text.h"
#include "tests/support/assets.h"

enum {
    COMPONENT_BYTE = 5120,
    COMPONENT_UNSIGNED_BYTE,
    COMPONENT_SHORT,
    COMPONENT_UNSIGNED_SHORT,
    COMPONENT_FLOAT = 5126
};

// Starts zeroed.
typedef struct ModelFile {
    Bytes data;
    Text views, accessors;
    int view_count, accessor_count;
} ModelFile;

// Each returns the index of what it adds. `more` are members to add to it, each with a comma before it.
int model_file_view(ModelFile *file, int component, const double *values, size_t count, const char *more);
int model_file_raw_accessor(ModelFile *file, const char *members);
// With a view of its own. `type` is as in glTF.
int model_file_accessor(ModelFile *file, const char *type, int component, const double *values, size_t count,
                        const char *more);
#define NUMBERS(...) (const double[]){__VA_ARGS__}, sizeof((const double[]){__VA_ARGS__}) / sizeof(double)
#define FLOATS(file, type, ...) model_file_accessor(file, type, COMPONENT_FLOAT, NUMBERS(__VA_ARGS__), "")
#define WHOLES(file, type, ...)                                                                                \
    model_file_accessor(file, type, COMPONENT_UNSIGNED_SHORT, NUMBERS(__VA_ARGS__), "")

// A .gltf file gets its data in "NAME data.bin". `members` are all but the asset, buffers, views and accessors.
// Frees the file.
void model_file_save(ModelFile *file, const char *path, const char *members);
