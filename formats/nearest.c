#include "formats/nearest.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

enum { LONGEST_COMPARED_WORD = 96 };

static size_t smaller(size_t a, size_t b) { return a < b ? a : b; }

// Letters added, dropped, changed or swapped with a neighbour. Case costs nothing.
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length) {
    size_t rows[3][LONGEST_COMPARED_WORD + 1] = {{0}};
    for (size_t j = 0; j <= b_length; j++) rows[0][j] = j;
    for (size_t i = 1; i <= a_length; i++) {
        size_t *row = rows[i % 3], *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        row[0] = i;
        for (size_t j = 1; j <= b_length; j++) {
            bool differs = tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[j - 1]);
            row[j] = smaller(smaller(above[j], row[j - 1]) + 1, above[j - 1] + differs);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                row[j] = smaller(row[j], two_above[j - 2] + 1);
        }
    }
    return rows[a_length % 3][b_length];
}

void nearest_offer(Nearest *nearest, const char *candidate) {
    size_t length = strlen(nearest->word), other = strlen(candidate);
    if (length > LONGEST_COMPARED_WORD || other > LONGEST_COMPARED_WORD) return;
    size_t allowed = (length + 2) / 3, distance = edit_distance(nearest->word, length, candidate, other);
    // A part of a word, as `friction` is of `static_friction`, is the last resort.
    if (distance > allowed && smaller(length, other) >= 3 &&
        (strstr(candidate, nearest->word) || strstr(nearest->word, candidate)))
        allowed = distance;
    if (distance > allowed || (nearest->best && distance >= nearest->distance)) return;
    nearest->best = candidate;
    nearest->distance = distance;
}
