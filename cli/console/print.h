// Exit statuses, and the messages that go to standard error.
#pragma once

#include <stdio.h>

#include "formats/scenario/scenario.h"
#include "formats/text.h"

// Of several, the highest is the program's.
typedef enum Status {
    STATUS_OK,
    STATUS_DIFFERENT, // a difference, a missing golden or a failed expectation
    STATUS_BAD_INPUT, // wrong usage, a wrong scenario or a damaged dump
    STATUS_FAILED,    // the work itself failed
} Status;

static inline Status status_worse(Status a, Status b) { return a > b ? a : b; }

static inline Status status_of(ErrorKind kind) {
    return kind == ERROR_NONE ? STATUS_OK : kind == ERROR_INPUT ? STATUS_BAD_INPUT : STATUS_FAILED;
}

// Each prints "topple: error: …" and returns a status, so that a command can end with it.
Status print_error(Status status, const char *format, ...) __attribute__((format(printf, 2, 3)));
// Clears the error too.
Status print_failure(Error *error);
Status print_no_memory(void);

void print_warning(const char *format, ...) __attribute__((format(printf, 1, 2)));
// One for each line.
void print_warnings(Text *warnings);

// Prints lines of messages after an indent, with their severities in colour and no control characters.
void print_messages(FILE *stream, const char *indent, Text *messages);

typedef enum Ink { INK_RED, INK_GREEN, INK_YELLOW } Ink;

// Whether it is a terminal that takes escape codes.
bool print_is_terminal(FILE *stream);
// In colour on such a terminal, unless NO_COLOR is set.
void print_inked(FILE *stream, Ink ink, const char *text);
// With ? for each control character.
void print_plain(FILE *stream, const char *text);

// "1 body" or "2 bodies".
void print_count(FILE *stream, size_t count, const char *one, const char *several);
// "512 B", "3.4 kB" and so on.
void print_size(FILE *stream, uint64_t bytes);

// Flushes standard output, and turns a write that failed at any time into STATUS_FAILED.
Status print_finish(Status status);
