// Reads a command line by a command's table of flags.
#pragma once

#include "cli/command.h"

// Starts zeroed. The text belongs to the command line.
typedef struct Arguments {
    void *options;
    TextArray operands;
    bool wants_help;
} Arguments;

// `words` start with the command's name and end with NULL. A program can do this once. Call options_free
// whatever it returns.
bool options_parse(Arguments *arguments, const Command *command, char *const *words, Error *error);
void options_free(Arguments *arguments, const Command *command);

// Digits alone, of a number that fits.
bool options_read_count(const char *text, size_t length, uint32_t *count);
// The value of --size, WIDTH[xHEIGHT]. What it leaves out stays as it is, and so does all for NULL.
bool options_read_size(const char *text, uint32_t *width, uint32_t *height, Error *error);
