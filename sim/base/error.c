#include "sim/base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

bool error_set(Error *error, ErrorKind kind, const char *format, ...) {
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0) return error_no_memory(error);
    error_clear(error);
    *error = (Error){kind, text};
    return false;
}

bool error_no_memory(Error *error) {
    error_clear(error);
    error->kind = ERROR_RUN;
    return false;
}

const char *error_message(const Error *error) {
    if (error->text) return error->text;
    return error->kind == ERROR_NONE ? "no error" : "out of memory";
}

void error_clear(Error *error) {
    free(error->text);
    *error = (Error){0};
}
