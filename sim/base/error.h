// A failure and its message, returned to the caller. Only cli prints one.
#pragma once

#include <stdbool.h>

typedef enum ErrorKind {
    ERROR_NONE,
    ERROR_INPUT, // what the user gave is wrong or damaged
    ERROR_RUN,   // the work itself failed: no memory, a full disk, a state that is not finite
} ErrorKind;

// Starts zeroed. Owns its text until error_clear.
typedef struct Error {
    ErrorKind kind;
    char *text;
} Error;

// Both replace what the error held and return false, so that a caller can `return error_set(...)`.
// The arguments may include error_message(error), to put the place in front of a cause.
bool error_set(Error *error, ErrorKind kind, const char *format, ...) __attribute__((format(printf, 3, 4)));
bool error_no_memory(Error *error);

const char *error_message(const Error *error);
void error_clear(Error *error);
