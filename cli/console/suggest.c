#include "cli/console/suggest.h"

#include <stdbool.h>
#include <string.h>

// No command, flag or choice is this long, so a longer word is near none of them.
enum { LONGEST_WORD = 40 };

static size_t smaller(size_t a, size_t b) { return a < b ? a : b; }

// The insertions, deletions, replacements and swaps of neighbours that turn one into the other.
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length) {
    size_t cost[LONGEST_WORD + 1][LONGEST_WORD + 1];
    for (size_t i = 0; i <= a_length; i++) cost[i][0] = i;
    for (size_t j = 0; j <= b_length; j++) cost[0][j] = j;
    for (size_t i = 1; i <= a_length; i++) {
        for (size_t j = 1; j <= b_length; j++) {
            size_t best = smaller(cost[i - 1][j], cost[i][j - 1]) + 1;
            best = smaller(best, cost[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = smaller(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[a_length][b_length];
}

void suggestion_consider(Suggestion *suggestion, const char *word) {
    size_t typed = suggestion->length, length = strlen(word);
    if (!typed || typed > LONGEST_WORD || length > LONGEST_WORD) return;
    bool is_start = typed > 2 && strncmp(word, suggestion->typed, typed) == 0;
    size_t distance = is_start ? 1 : edit_distance(suggestion->typed, typed, word, length);
    if (distance > (length + 2) / 3 || (suggestion->best && distance >= suggestion->distance)) return;
    suggestion->best = word;
    suggestion->distance = distance;
}
