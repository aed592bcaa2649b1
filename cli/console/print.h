// Exit statuses, and the messages that go to standard error.
#pragma once

#include <stdio.h>

#include "formats/scenario/scenario.h"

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

// "FILE:LINE:COLUMN: error: …" for each, with its line and a mark under the column.
void print_diagnostics(FILE *stream, const Scenario *scenario, bool colored);

typedef enum Ink { INK_BOLD, INK_RED, INK_GREEN, INK_YELLOW } Ink;

// Whether it is a terminal that takes escape codes, and whether colour is wanted there too.
bool print_is_terminal(FILE *stream);
bool print_has_color(FILE *stream);
void print_inked(FILE *stream, bool colored, Ink ink, const char *text);

// "1 body" or "2 bodies".
void print_count(FILE *stream, size_t count, const char *one, const char *several);
// "512 B", "3.4 kB" and so on.
void print_size(FILE *stream, uint64_t bytes);

// Flushes standard output, and turns a write that failed at any time into STATUS_FAILED.
Status print_finish(Status status);
