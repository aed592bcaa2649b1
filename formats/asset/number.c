#include "formats/asset/number.h"

#include <stdlib.h>
#include <string.h>

static bool read_with_point(const char *text, size_t length, double *value) {
    char *end;
    if (length == 0 || strspn(text, "0123456789.+-eE") < length) return false;
    *value = strtod(text, &end) + 0.0; // -0 becomes 0
    return end == text + length;
}

bool number_read(const char *text, size_t length, char mark, double *value) {
    const char *found = mark == '.' ? NULL : memchr(text, mark, length);
    if (!found) return (mark == '.' || !memchr(text, '.', length)) && read_with_point(text, length, value);
    char *copy = strndup(text, length);
    if (copy) copy[found - text] = '.';
    bool read = copy && read_with_point(copy, length, value);
    free(copy);
    return read;
}
