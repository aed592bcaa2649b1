#include "formats/scenario/reader.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_COMPARED_WORD = 96, LONGEST_SHOWN_LINE = 4096 };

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

__attribute__((format(printf, 2, 0))) static char *format_into(Arena *arena, const char *format,
                                                               va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(NULL, 0, format, again);
    va_end(again);
    char *text = length < 0 ? NULL : arena_allocate(arena, (size_t)length + 1, 1);
    if (text) vsnprintf(text, (size_t)length + 1, format, arguments);
    return text;
}

const char *reader_format(Reader *reader, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *text = format_into(&reader->arena, format, arguments);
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
    const Source *source = &reader->sources.items[place->source];
    Diagnostic diagnostic = {.warning = warning, .file = arena_copy_text(arena, source->name)};
    Complaint complaint = {*place, format, warning};
    if (++*count > LIMIT_DIAGNOSTICS) {
        diagnostic.message =
            warning ? "there are more warnings than are shown" : "there are more errors than are shown";
        complaint.place = (Node){.line = UINT32_MAX};
    } else {
        diagnostic.line = place->line;
        diagnostic.column = place->column;
        diagnostic.message = format_into(arena, format, arguments);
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

const char *nearest_hint(Reader *reader, const Nearest *nearest) {
    return nearest->best ? reader_format(reader, "; did you mean '%s'?", nearest->best) : "";
}
