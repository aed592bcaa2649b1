#include "cli/console/diagnostics.h"

#include <string.h>

// A longer source line is shown only around the column.
enum { EXCERPT_WIDTH = 120 };

static void add_excerpt(Text *text, const Diagnostic *diagnostic) {
    uint32_t before = diagnostic->column ? diagnostic->column - 1 : 0;
    uint32_t skipped = before >= EXCERPT_WIDTH ? before - EXCERPT_WIDTH / 2 : 0;
    const char *begin = text_skip_characters(diagnostic->source, skipped);
    const char *end = text_skip_characters(begin, EXCERPT_WIDTH);
    const char *lead = skipped ? "..." : "";

    size_t start = text->count;
    text_format(text, " %4u ", diagnostic->line);
    int margin = (int)(text->count - start);
    text_format(text, "| %s", lead);
    // A tab would move the text away from its mark.
    for (const char *next = begin; next < end; next++)
        text_add_bytes(text, (unsigned char)*next < ' ' ? " " : next, 1);
    text_add(text, *end ? "...\n" : "\n");
    if (diagnostic->column)
        text_format(text, "%*s| %*s^\n", margin, "", (int)(before - skipped + strlen(lead)), "");
}

Status diagnostics_describe(Text *messages, const Scenario *scenario, ErrorKind loaded, const char *path) {
    for (size_t i = 0; i < scenario->diagnostics.count; i++) {
        const Diagnostic *diagnostic = &scenario->diagnostics.items[i];
        text_add(messages, diagnostic->file ? diagnostic->file : path);
        if (diagnostic->line) text_format(messages, ":%u", diagnostic->line);
        if (diagnostic->line && diagnostic->column) text_format(messages, ":%u", diagnostic->column);
        text_format(messages, ": %s: %s\n", diagnostic->warning ? "warning" : "error", diagnostic->message);
        if (diagnostic->source) add_excerpt(messages, diagnostic);
    }
    if (loaded == ERROR_RUN) text_format(messages, "%s: error: out of memory\n", path);
    return status_of(loaded);
}

Status diagnostics_print(const Scenario *scenario, ErrorKind loaded, const char *path) {
    Text messages = {0};
    Status status = diagnostics_describe(&messages, scenario, loaded, path);
    print_messages(stderr, "", &messages);
    if (messages.failed) status = STATUS_FAILED;
    text_free(&messages);
    return status;
}
