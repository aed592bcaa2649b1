// What every stage of loading shares: the source files, scratch memory and the diagnostics.
#pragma once

#include "formats/nearest.h"
#include "formats/scenario/limits.h"
#include "formats/scenario/node.h"
#include "formats/scenario/scenario.h"

typedef struct SourceText {
    const char *name; // in messages
    const char *path; // other files are found from it
    const char *text; // UTF-8 with \n line ends
} SourceText;

// The same complaint about the same place is made once, however often a kit or an alias repeats it.
typedef struct Complaint {
    Node place;
    const char *format;
    bool warning;
} Complaint;

typedef struct Reader {
    Scenario *scenario;
    Arena arena; // lasts until loading ends
    ARRAY(SourceText) sources;
    ARRAY(Complaint) complaints; // one for each diagnostic
    struct {
        struct SweptValue *items;
        size_t count;
    } swept; // see units.h
    uint32_t least_steps;
    uint64_t repeated_values;
    uint32_t error_count, warning_count;
    bool out_of_memory, stopped; // stopped: a limit is passed
    bool names_lost; // an entry was refused with its name, so a name that is missing may be no further mistake
} Reader;

// Both return false, so that a caller can `return reader_error(...)`. A place on line 0 is the whole file.
bool reader_error(Reader *reader, const Node *place, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
bool reader_no_memory(Reader *reader);
void reader_warn(Reader *reader, const Node *place, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
// Reports "SUBJECT: CAUSE" or the lack of memory, and clears the error. Returns false.
bool reader_pass_on(Reader *reader, const Node *place, const char *subject, Error *error);
// Whether the place has an error already, so that the work for another can be saved.
bool reader_has_blamed(const Reader *reader, const Node *place);
// Whether there is no use in looking for more mistakes.
bool reader_gave_up(const Reader *reader);

// These take from the scratch arena, and note it when memory runs out. Text is then "".
void *reader_allocate(Reader *reader, size_t count, size_t size);
const char *reader_format(Reader *reader, const char *format, ...) __attribute__((format(printf, 2, 3)));
// Gives a list or mapping items of its own, with room for `extra` more entries or pairs.
bool reader_own_items(Reader *reader, Node *node, uint32_t extra);
// The file that a scalar names, as a path from the working folder.
const char *reader_path(Reader *reader, const Node *name);

// Puts the diagnostics in the order of their places, and frees the rest.
ErrorKind reader_finish(Reader *reader);

// "; did you mean 'BEST'?", or "" when nothing is near.
const char *nearest_hint(Reader *reader, const Nearest *nearest);
