// Each *_fuzz.c feeds one reader with any bytes, and aborts if the reader breaks a promise of its header.
#pragma once

#include "formats/asset/bytes.h"

#include <stdio.h>

// Called by libFuzzer, or by replay.c.
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline void fuzz_require(bool holds, const char *promise) {
    if (holds) return;
    fprintf(stderr, "broken promise: %s\n", promise);
    abort();
}

static inline Bytes fuzz_bytes(const uint8_t *data, size_t size) {
    Bytes bytes;
    fuzz_require(bytes_copy(&bytes, data, size, ASSET_LIMIT_BYTES, &(Error){0}), "the input fits in memory");
    return bytes;
}

// Returns `succeeded`, and clears the error.
static inline bool fuzz_outcome(bool succeeded, Error *error) {
    fuzz_require(succeeded == (error->kind == ERROR_NONE), "an error is set exactly when a call fails");
    error_clear(error);
    return succeeded;
}
