// Finds the word that a misspelt one is nearest to.
#pragma once

#include <stddef.h>

// Start it as {.word = ...}, and offer each candidate.
typedef struct Nearest {
    const char *word, *best;
    size_t distance;
} Nearest;

void nearest_offer(Nearest *nearest, const char *candidate);
