#include "cli/console/print.h"

#include <errno.h>
#include <stdarg.h>
#include <string.h>
#include <unistd.h>

// A longer source line is shown only around the column.
enum { EXCERPT_WIDTH = 120 };

bool print_is_terminal(FILE *stream) {
    const char *terminal = getenv("TERM");
    return isatty(fileno(stream)) && !(terminal && strcmp(terminal, "dumb") == 0);
}

bool print_has_color(FILE *stream) {
    const char *refusal = getenv("NO_COLOR");
    return !(refusal && *refusal) && print_is_terminal(stream);
}

void print_inked(FILE *stream, bool colored, Ink ink, const char *text) {
    static const char *const codes[] = {
        [INK_BOLD] = "1", [INK_RED] = "1;31", [INK_GREEN] = "1;32", [INK_YELLOW] = "1;33"};
    if (colored)
        fprintf(stream, "\033[%sm%s\033[0m", codes[ink], text);
    else
        fputs(text, stream);
}

static void print_severity(FILE *stream, bool colored, bool warning) {
    print_inked(stream, colored, warning ? INK_YELLOW : INK_RED, warning ? "warning: " : "error: ");
}

__attribute__((format(printf, 2, 0))) static void print_message(bool warning, const char *format,
                                                                va_list arguments) {
    fputs("topple: ", stderr);
    print_severity(stderr, print_has_color(stderr), warning);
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

Status print_failure(Error *error) {
    Status status = error->kind == ERROR_INPUT ? STATUS_BAD_INPUT : STATUS_FAILED;
    print_error(status, "%s", error_message(error));
    error_clear(error);
    return status;
}

Status print_no_memory(void) { return print_error(STATUS_FAILED, "out of memory"); }

static bool continues_character(char byte) { return ((unsigned char)byte & 0xc0) == 0x80; }

static const char *skip_characters(const char *text, uint32_t count) {
    for (; count && *text; count--) do
            text++;
        while (continues_character(*text));
    return text;
}

static void print_excerpt(FILE *stream, const Diagnostic *diagnostic, bool colored) {
    uint32_t before = diagnostic->column ? diagnostic->column - 1 : 0;
    uint32_t skipped = before >= EXCERPT_WIDTH ? before - EXCERPT_WIDTH / 2 : 0;
    const char *begin = skip_characters(diagnostic->source, skipped);
    const char *end = skip_characters(begin, EXCERPT_WIDTH);
    const char *lead = skipped ? "..." : "";

    int margin = fprintf(stream, "%5u ", diagnostic->line);
    fprintf(stream, "| %s", lead);
    // A tab or an escape code would move the text away from its mark.
    for (const char *next = begin; next < end; next++) fputc((unsigned char)*next < ' ' ? ' ' : *next, stream);
    fputs(*end ? "...\n" : "\n", stream);
    if (!diagnostic->column) return;
    fprintf(stream, "%*s| %*s", margin, "", (int)(before - skipped + strlen(lead)), "");
    print_inked(stream, colored, INK_GREEN, "^");
    fputc('\n', stream);
}

void print_diagnostics(FILE *stream, const Scenario *scenario, bool colored) {
    for (size_t i = 0; i < scenario->diagnostics.count; i++) {
        const Diagnostic *diagnostic = &scenario->diagnostics.items[i];
        print_inked(stream, colored, INK_BOLD, diagnostic->file ? diagnostic->file : "topple");
        if (diagnostic->line) fprintf(stream, ":%u", diagnostic->line);
        if (diagnostic->line && diagnostic->column) fprintf(stream, ":%u", diagnostic->column);
        fputs(": ", stream);
        print_severity(stream, colored, diagnostic->warning);
        fprintf(stream, "%s\n", diagnostic->message);
        if (diagnostic->source) print_excerpt(stream, diagnostic, colored);
    }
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
