#include "sim/base/names.h"

#include <string.h>

static bool is_digit(char c) { return c >= '0' && c <= '9'; }

// Moves both past their numbers.
static int compare_numbers(const char **a, const char **b) {
    while (**a == '0') ++*a;
    while (**b == '0') ++*b;
    int order = 0;
    for (; is_digit(**a) && is_digit(**b); ++*a, ++*b)
        if (!order) order = **a - **b;
    return is_digit(**a) ? 1 : is_digit(**b) ? -1 : order;
}

int names_compare(const char *a, const char *b) {
    const char *left = a, *right = b;
    while (*left || *right) {
        int order = is_digit(*left) && is_digit(*right) ? compare_numbers(&left, &right)
                                                        : (unsigned char)*left++ - (unsigned char)*right++;
        if (order) return order;
    }
    return strcmp(a, b);
}

static const char *next_character(const char *text) {
    do text++;
    while (((unsigned char)*text & 0xc0) == 0x80);
    return text;
}

// On a mismatch only the latest star needs to take one more character.
bool names_match(const char *glob, const char *name) {
    const char *after_star = NULL, *star_end = NULL;
    while (*name) {
        if (*glob == '*') {
            after_star = ++glob;
            star_end = name;
        } else if (*glob == '?' || *glob == *name) {
            name = *glob++ == '?' ? next_character(name) : name + 1;
        } else if (after_star) {
            glob = after_star;
            name = star_end = next_character(star_end);
        } else {
            return false;
        }
    }
    return glob[strspn(glob, "*")] == '\0';
}

bool names_match_any(const char *const *globs, size_t count, const char *name) {
    for (size_t i = 0; i < count; i++)
        if (names_match(globs[i], name)) return true;
    return false;
}
