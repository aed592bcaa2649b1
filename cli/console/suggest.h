// Finds the word that a mistyped one was meant to be.
#pragma once

#include <stddef.h>

// Starts zeroed but for `typed` and its `length`. `best` stays NULL while no word is near enough.
typedef struct Suggestion {
    const char *typed;
    size_t length;
    const char *best;
    size_t distance;
} Suggestion;

void suggestion_consider(Suggestion *suggestion, const char *word);
