#include "formats/scenario/reader.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "formats/text.h"

enum { LONGEST_SHOWN_LINE = 4096 };

bool reader_no_memory(Reader *reader) {
    reader->out_of_memory = true;
    return false;
}

bool reader_gave_up(const Reader *reader) {
    return reader->out_of_memory || reader->stopped || reader->error_count > LIMIT_DIAGNOSTICS;
}

void *reader_allocate(Reader *reader, size_t count, size_t size) {
    void *block = arena_allocate(&reader->arena, count, size);
    if (!block) reader_no_memory(reader);
    return block;
}

const char *reader_format(Reader *reader, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *text = text_format_into(&reader->arena, format, arguments);
    va_end(arguments);
    if (!text) reader_no_memory(reader);
    return text ? text : "";
}

bool reader_own_items(Reader *reader, Node *node, uint32_t extra) {
    size_t width = node->kind == NODE_MAPPING ? 2 : 1;
    Node *items = reader_allocate(reader, width * ((size_t)node->count + extra), sizeof *items);
    if (!items) return false;
    if (node->count) memcpy(items, node->items, width * node->count * sizeof *items);
    node->items = items;
    return true;
}

const char *reader_path(Reader *reader, const Node *name) {
    const char *from = reader->sources.items[name->source].path, *slash = strrchr(from, '/');
    int folder_length = slash && name->text[0] != '/' ? (int)(slash + 1 - from) : 0;
    char *path = (char *)reader_format(reader, "%.*s%s", folder_length, from, name->text);
    // A scenario written on Windows parts its folders with backslashes.
    if (*path)
        for (char *next = path + folder_length; (next = strchr(next, '\\'));) *next = '/';
    return path;
}

// NULL when there is no such line, or it is too long to be of help.
static const char *copy_line(Reader *reader, const char *text, uint32_t line) {
    for (uint32_t i = 1; text && i < line; i++) {
        text = strchr(text, '\n');
        if (text) text++;
    }
    size_t length = text && line ? strcspn(text, "\n") : 0;
    if (length == 0 || length > LONGEST_SHOWN_LINE) return NULL;
    char *copy = arena_allocate(&reader->scenario->arena, length + 1, 1);
    if (!copy) reader_no_memory(reader);
    return copy ? memcpy(copy, text, length) : NULL;
}

// A NULL format stands for any error.
static bool was_said(const Reader *reader, const Node *place, const char *format) {
    for (size_t i = 0; i < reader->complaints.count; i++) {
        const Complaint *said = &reader->complaints.items[i];
        bool alike = format ? said->format == format : !said->warning;
        if (alike && !node_precedes(&said->place, place) && !node_precedes(place, &said->place)) return true;
    }
    return false;
}

bool reader_has_blamed(const Reader *reader, const Node *place) { return was_said(reader, place, NULL); }

__attribute__((format(printf, 4, 0))) static void report(Reader *reader, bool warning, const Node *place,
                                                         const char *format, va_list arguments) {
    uint32_t *count = warning ? &reader->warning_count : &reader->error_count;
    if (reader->out_of_memory || *count > LIMIT_DIAGNOSTICS || was_said(reader, place, format)) return;
    Arena *arena = &reader->scenario->arena;
    const SourceText *source = &reader->sources.items[place->source];
    Diagnostic diagnostic = {.warning = warning, .file = arena_copy_text(arena, source->name)};
    Complaint complaint = {*place, format, warning};
    if (++*count > LIMIT_DIAGNOSTICS) {
        diagnostic.message =
            warning ? "there are more warnings than are shown" : "there are more errors than are shown";
        complaint.place = (Node){.line = UINT32_MAX};
    } else {
        diagnostic.line = place->line;
        diagnostic.column = place->column;
        diagnostic.message = text_format_into(arena, format, arguments);
        diagnostic.source = copy_line(reader, source->text, place->line);
    }
    if (!diagnostic.file || !diagnostic.message || !ARRAY_PUSH(reader->complaints, complaint) ||
        !ARRAY_PUSH(reader->scenario->diagnostics, diagnostic))
        reader_no_memory(reader);
}

bool reader_error(Reader *reader, const Node *place, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    report(reader, false, place, format, arguments);
    va_end(arguments);
    return false;
}

void reader_warn(Reader *reader, const Node *place, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    report(reader, true, place, format, arguments);
    va_end(arguments);
}

bool reader_pass_on(Reader *reader, const Node *place, const char *subject, Error *error) {
    if (error->kind == ERROR_RUN) reader_no_memory(reader);
    reader_error(reader, place, "%s: %s", subject, error_message(error));
    error_clear(error);
    return false;
}

// There are few, and equal places must keep their order.
static void sort_diagnostics(Reader *reader) {
    Diagnostic *diagnostics = reader->scenario->diagnostics.items;
    Complaint *complaints = reader->complaints.items;
    for (size_t i = 1; i < reader->scenario->diagnostics.count; i++) {
        Diagnostic diagnostic = diagnostics[i];
        Complaint complaint = complaints[i];
        size_t to = i;
        for (; to > 0 && node_precedes(&complaint.place, &complaints[to - 1].place); to--) {
            diagnostics[to] = diagnostics[to - 1];
            complaints[to] = complaints[to - 1];
        }
        diagnostics[to] = diagnostic;
        complaints[to] = complaint;
    }
}

ErrorKind reader_finish(Reader *reader) {
    sort_diagnostics(reader);
    ARRAY_FREE(reader->sources);
    ARRAY_FREE(reader->complaints);
    arena_free(&reader->arena);
    return reader->out_of_memory ? ERROR_RUN : reader->error_count ? ERROR_INPUT : ERROR_NONE;
}

const char *nearest_hint(Reader *reader, const Nearest *nearest) {
    return nearest->best ? reader_format(reader, "; did you mean '%s'?", nearest->best) : "";
}
