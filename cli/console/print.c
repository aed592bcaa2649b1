#include "cli/console/print.h"

#include <errno.h>
#include <stdarg.h>
#include <string.h>
#include <unistd.h>

bool print_is_terminal(FILE *stream) {
    const char *terminal = getenv("TERM");
    return isatty(fileno(stream)) && !(terminal && strcmp(terminal, "dumb") == 0);
}

static bool has_color(FILE *stream) {
    const char *refusal = getenv("NO_COLOR");
    return !(refusal && *refusal) && print_is_terminal(stream);
}

void print_inked(FILE *stream, Ink ink, const char *text) {
    static const char *const codes[] = {[INK_RED] = "1;31", [INK_GREEN] = "1;32", [INK_YELLOW] = "1;33"};
    if (has_color(stream))
        fprintf(stream, "\033[%sm%s\033[0m", codes[ink], text);
    else
        fputs(text, stream);
}

static void print_severity(FILE *stream, bool warning) {
    print_inked(stream, warning ? INK_YELLOW : INK_RED, warning ? "warning: " : "error: ");
}

__attribute__((format(printf, 2, 0))) static void print_message(bool warning, const char *format,
                                                                va_list arguments) {
    fputs("topple: ", stderr);
    print_severity(stderr, warning);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
}

Status print_error(Status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_message(false, format, arguments);
    va_end(arguments);
    return status;
}

void print_warning(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_message(true, format, arguments);
    va_end(arguments);
}

void print_warnings(Text *warnings) {
    for (const char *line = text_string(warnings); *line;) {
        int length = (int)strcspn(line, "\n");
        print_warning("%.*s", length, line);
        line += length + (line[length] != '\0');
    }
}

Status print_failure(Error *error) {
    Status status = status_of(error->kind);
    print_error(status, "%s", error_message(error));
    error_clear(error);
    return status;
}

Status print_no_memory(void) { return print_error(STATUS_FAILED, "out of memory"); }

static void print_span(FILE *stream, const char *begin, const char *end) {
    for (; begin < end; begin++) fputc((unsigned char)*begin < ' ' || *begin == '\x7f' ? '?' : *begin, stream);
}

void print_plain(FILE *stream, const char *text) { print_span(stream, text, text + strlen(text)); }

static void print_message_line(FILE *stream, const char *line, const char *end) {
    static const char *const marks[] = {": error: ", ": warning: "};
    // A line that starts with a space quotes the user's file.
    for (size_t i = 0; i < COUNT_OF(marks) && *line != ' '; i++) {
        const char *mark = memmem(line, (size_t)(end - line), marks[i], strlen(marks[i]));
        if (!mark) continue;
        print_span(stream, line, mark + 2);
        print_severity(stream, i == 1);
        line = mark + strlen(marks[i]);
        break;
    }
    print_span(stream, line, end);
    fputc('\n', stream);
}

void print_messages(FILE *stream, const char *indent, Text *messages) {
    for (const char *line = messages->count ? text_string(messages) : ""; *line;) {
        const char *end = strchrnul(line, '\n');
        fputs(indent, stream);
        print_message_line(stream, line, end);
        line = end + (*end == '\n');
    }
    if (messages->failed) print_no_memory();
}

void print_count(FILE *stream, size_t count, const char *one, const char *several) {
    fprintf(stream, "%zu %s", count, count == 1 ? one : several);
}

void print_size(FILE *stream, uint64_t bytes) {
    static const char *const units[] = {"B", "kB", "MB", "GB", "TB"};
    double size = (double)bytes;
    size_t unit = 0;
    for (; size >= 1000 && unit + 1 < COUNT_OF(units); unit++) size /= 1000;
    fprintf(stream, "%.*f %s", unit ? 1 : 0, size, units[unit]);
}

Status print_finish(Status status) {
    bool flushed = fflush(stdout) == 0;
    if (flushed && !ferror(stdout)) return status;
    // A reader that has seen enough, such as `head`, is not worth a message. An earlier failure has lost its
    // errno, but of all outputs only a pipe or a socket cannot seek.
    int cause = flushed ? 0 : errno;
    if (cause == EPIPE || (flushed && lseek(STDOUT_FILENO, 0, SEEK_CUR) < 0 && errno == ESPIPE))
        return STATUS_FAILED;
    return print_error(STATUS_FAILED, "cannot write to standard output%s%s", cause ? ": " : "",
                       cause ? strerror(cause) : "");
}
